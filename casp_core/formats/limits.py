"""The bounds and spellings that the JSON and YAML readers share."""

import re

FRONTMATTER_LIMIT = 1 << 20
NESTING_LIMIT = 64
TOO_DEEP = f"it is over the nesting limit of {NESTING_LIMIT}"
ALIAS_LIMIT = 1000
EXPANSION_LIMIT = 8 << 20
MOST_FAULTS = 20
"""How many malformed entries of one file are reported at a time."""
NULL_WORDS = frozenset(("", "~", "null", "Null", "NULL"))
_FENCE_OR_MARKER = r"(?m)^(?: *+(`{3,}|~{3,})(.*)|<{7}(?= |\r?$))"


def conflict_line(text: str) -> int | None:
    """The line of the first merge conflict that is not an example inside a closed code fence."""
    if "<<<<<<<" not in text:
        return None
    fence, first = "", None
    for found in re.finditer(_FENCE_OR_MARKER, text):
        mark, rest = found.groups()
        if not mark:
            first = first or found
            if not fence:
                break
        elif not fence:
            fence = "" if mark[0] == "`" and "`" in rest else mark
        elif mark.startswith(fence) and not rest.strip():
            fence, first = "", None
    return text.count("\n", 0, first.start()) + 1 if first else None
