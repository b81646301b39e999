"""Changing one value in a JSON text while every other byte stays."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]
_SPACE = re.compile(r"[\ufeff \t\r\n]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    value: Any
    start: int
    """Where its key starts; in a list, its value."""
    value_start: int
    end: int


class _Container:
    """The members of the object or list at a place, and the spacing that it uses."""

    def __init__(self, text: str, place: Place) -> None:
        self.text, self.start = text, _skip(text, 0)
        for key in place:
            self._scan()
            self.start = self.members[key].value_start
        self._scan()

    def _scan(self) -> None:
        text, at = self.text, _skip(self.text, self.start + 1)
        self.members: dict[str | int, _Member] = {}
        while text[at] not in "]}":
            key, start = len(self.members), at
            if text[self.start] == "{":
                key, at = _decode(text, at)
                at = _skip(text, _skip(text, at) + 1)
            value, end = _decode(text, at)
            self.members[key] = _Member(key, value, start, at, end)
            at = _skip(text, end)
            at = _skip(text, at + 1) if text[at] == "," else at
        self.end, self.rows = at + 1, list(self.members.values())

    @property
    def lead(self) -> str:
        return self.text[self.start + 1 : self.rows[0].start] if self.rows else ""

    @property
    def separator(self) -> str:
        return self.text[self.rows[0].end : self.rows[1].start] if len(self.rows) > 1 else f",{self.lead or ' '}"

    def spell(self, value: Any) -> str:
        """A new value, indented as this container's members are."""
        line = re.search(r"\r?\n[ \t]*\Z", self.lead)
        step = re.search(r"\n([ \t]+)\S", self.text)
        text = json.dumps(value, ensure_ascii=False, indent=(step[1] if step else 2) if line else None)
        return text.replace("\n", line[0]) if line else text


def _skip(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]


def put(text: str, place: Place, value: Any) -> str:
    """Set a key of an object. The text must be valid JSON."""
    parent = _Container(text, place[:-1])
    if not (old := parent.members.get(place[-1])):
        at = parent.rows[-1].end if parent.rows else parent.start + 1
        colon = (
            re.search(r"\s*:\s*\Z", text[parent.rows[0].start : parent.rows[0].value_start]) if parent.rows else None
        )
        entry = f"{parent.spell(place[-1])}{colon[0] if colon else ': '}{parent.spell(value)}"
        return text[:at] + parent.separator * bool(parent.rows) + entry + text[at:]
    if json.dumps(old.value) == json.dumps(value):
        return text
    if isinstance(old.value, list) and isinstance(value, list) and old.value and value:
        return _relist(_Container(text, place), value)
    return text[: old.value_start] + parent.spell(value) + text[old.end :]


def _relist(old: _Container, values: list[Any]) -> str:
    text = old.text
    spellings = {repr(row.value): text[row.start : row.end] for row in old.rows}
    elements = old.separator.join(spellings.get(repr(value)) or old.spell(value) for value in values)
    return text[: old.rows[0].start] + elements + text[old.rows[-1].end :]


def delete(text: str, place: Place) -> str:
    parent = _Container(text, place[:-1])
    if not (old := parent.members.get(place[-1])):
        return text
    if position := parent.rows.index(old):
        return text[: parent.rows[position - 1].end] + text[old.end :]
    return text[: old.start] + text[parent.rows[1].start if len(parent.rows) > 1 else old.end :]


def line_of(text: str, place: Place) -> int:
    return text.count("\n", 0, _Container(text, place[:-1]).members[place[-1]].start) + 1
