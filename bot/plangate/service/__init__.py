"""What Plangate does with its ledger. It knows a Transport, and nothing of Slack."""
