"""The rules, as pure code: no I/O, no clock of its own and no Slack."""
