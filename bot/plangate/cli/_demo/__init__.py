"""The demo: a stage to run on, and the example agents that use it."""
