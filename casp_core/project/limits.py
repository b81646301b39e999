"""The bounds and spellings that the JSON and YAML readers share."""

import re

FRONTMATTER_LIMIT = 1 << 20
NESTING_LIMIT = 64
ALIAS_LIMIT = 1000
NULL_WORDS = frozenset(("", "~", "null", "Null", "NULL"))


def conflict_line(text: str) -> int | None:
    """The line of the first merge conflict that is not an example inside a code fence."""
    if "<<<<<<<" not in text:
        return None
    fenced, opened = False, None
    for number, line in enumerate(text.split("\n"), 1):
        if opened and re.match(r">{7}( |$)", line):
            return opened
        if line.lstrip(" ").startswith(("```", "~~~")):
            fenced = not fenced
        elif not (fenced or opened) and re.match(r"<{7}( |$)", line):
            opened = number
    return opened
