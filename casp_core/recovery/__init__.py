"""A remedy for each rule code; merging; rewritten commits."""
