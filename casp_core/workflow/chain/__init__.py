"""continue, next, end and find, and recovery."""
