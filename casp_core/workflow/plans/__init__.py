"""Shared work plans: views and edits of the one queue."""
