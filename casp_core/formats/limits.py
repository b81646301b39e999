"""The bounds and spellings that the JSON and YAML readers share."""

FRONTMATTER_LIMIT = 1 << 20
NESTING_LIMIT = 64
TOO_DEEP = f"it is over the nesting limit of {NESTING_LIMIT}"
ALIAS_LIMIT = 1000
EXPANSION_LIMIT = 8 << 20
MOST_FAULTS = 20
"""How many malformed entries of one file are reported at a time."""
NULL_WORDS = frozenset(("", "~", "null", "Null", "NULL"))
