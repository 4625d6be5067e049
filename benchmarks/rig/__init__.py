"""What the measures share: processes, load, ledgers and reports."""
