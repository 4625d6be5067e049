"""The web page on which people read the sandbox and act in it."""
