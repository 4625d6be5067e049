"""Small view models in, Block Kit out. Pure: no I/O and no clock."""
