"""Readers and editors of JSON, YAML, frontmatter and Markdown."""
