"""Setting up agents and the git hook, and examining that set-up."""
