"""GitHub as a place to decide: the card is a comment on an issue or a pull request."""
