"""Telling marks that count from those that a Markdown file only quotes."""

import re

_FENCE = r"(?m)^ *+(`{3,}|~{3,})(.*)"


def unquoted(pattern: str, text: str) -> list[re.Match[str]]:
    """The matches that are not inside a closed code fence."""
    spans, opening, start = [], "", 0
    for found in re.finditer(_FENCE, text):
        mark, rest = found.groups()
        if not opening:
            opening, start = "" if mark[0] == "`" and "`" in rest else mark, found.start()
        elif mark.startswith(opening) and not rest.strip():
            spans.append((start, found.end()))
            opening = ""
    kept, spans = [], spans[::-1]
    for found in re.finditer(pattern, text):
        while spans and spans[-1][1] <= found.start():
            spans.pop()
        if not spans or found.start() < spans[-1][0]:
            kept.append(found)
    return kept


def conflict_line(text: str) -> int | None:
    """The line of the first merge conflict that is not an example."""
    markers = unquoted(r"(?m)^<{7}(?= |\r?$)", text) if "<<<<<<<" in text else []
    return text.count("\n", 0, markers[0].start()) + 1 if markers else None
