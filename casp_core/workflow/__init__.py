"""Everything that writes or decides."""
