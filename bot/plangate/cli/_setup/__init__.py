"""Setting up a real workspace, and checking the set-up."""
