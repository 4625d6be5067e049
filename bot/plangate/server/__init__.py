"""Settings and wiring: starts and stops everything."""
