"""Plangate against its goals. Run `python -m benchmarks --help`."""
