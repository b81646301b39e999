"""Edits of the queue, plans and items; shipping; templates."""
