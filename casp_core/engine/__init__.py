"""Plugins, facts, settings, and running the rules."""
