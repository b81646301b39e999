"""The stage, the four verbs, and the discovery of work."""
