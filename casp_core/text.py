"""Small things done to text in every layer."""

import re
from collections.abc import Iterable
from datetime import date


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out, so that it cannot steer a terminal or a CI job."""
    # GitHub's runner obeys `##[name]` anywhere in a line.
    text = text.replace("##[", "##\\x5b")
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def suggestion(word: str, known: Iterable[str]) -> str | None:
    """A "did you mean" for a word that is close to a known one."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in sorted(known)}
    close = get_close_matches(word[:200].lower(), spellings, n=1)
    return f"did you mean '{spellings[close[0]]}'?" if close else None


def parse_date(text: str) -> date | None:
    """The day that `YYYY-MM-DD`, with or without a time after it, names."""
    found = re.match(r"(\d{4}-\d\d-\d\d)(?:$|[Tt ]\d\d:\d\d)", text.strip())
    try:
        return date.fromisoformat(found[1]) if found else None
    except ValueError:
        return None


def shell_line(command: str, *values: str) -> str:
    """A command that is safe to paste, whatever its values hold."""
    from shlex import quote

    return " ".join([command, *map(quote, values)])
