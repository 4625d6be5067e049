"""The program behind action.yml, which is its only public door."""
