"""Results as text, JSON, CI formats and HTML."""
