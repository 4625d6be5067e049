"""The Claude Code hook. Its only public door is the command `plangate hook claude-code`."""
