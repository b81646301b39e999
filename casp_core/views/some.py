"""Bounded lists."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

MOST_ROWS = 200
_T = TypeVar("_T")
_U = TypeVar("_U")


class Some(NamedTuple, Generic[_T]):
    """The first rows of a list, and how long the whole is."""

    rows: list[_T]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.rows)

    def map(self, change: Callable[[_T], _U]) -> "Some[_U]":
        return Some(list(map(change, self.rows)), self.total)


def some(rows: list[_T], most: int = MOST_ROWS) -> Some[_T]:
    return Some(rows[:most], len(rows))
