"""Small things done to text in every layer."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

_MONTHS = "january february march april may june july august september october november december"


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
    """The day that a date names, with or without a time. None if it has two readings, as `1/2/2027` has."""
    text = text.strip()
    if found := re.match(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?:$|[Tt ]\d\d?:\d\d)", text):
        readings = [(found[1], found[3], found[4])]
    elif found := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", text):
        readings = [(found[4], found[1], found[3]), (found[4], found[3], found[1])]
    elif found := re.fullmatch(
        r"(?i)(?:(\d\d?)(?:st|nd|rd|th)?[ -])?([a-z]{3,9})\.?(?: (\d\d?)(?:st|nd|rd|th)?)?,?[ -](\d{4})", text
    ):
        months = [str(n) for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(found[2].lower())]
        readings = [(found[4], month, found[1] or found[3]) for month in months if bool(found[1]) != bool(found[3])]
    else:
        return None
    days = set()
    for reading in readings:
        with suppress(ValueError):
            days.add(date(*map(int, reading)))
    return days.pop() if len(days) == 1 else None


def shell_line(command: str, *values: str) -> str:
    """A command that is safe to paste, whatever its values hold."""
    from shlex import quote

    return " ".join([command, *map(quote, values)])


def release_of(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d{1,9}", version)[:3])


def is_word_part(char: str) -> bool:
    """A letter or a digit; or a mark, such as the vowel signs of Hindi and Thai."""
    if char.isascii():
        return char.isalnum()
    from unicodedata import category

    return category(char)[0] in "LMN"
