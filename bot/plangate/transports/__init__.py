"""The places where people decide."""
