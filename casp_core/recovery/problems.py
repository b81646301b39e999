"""What `recover` finds, and what it can do about it."""

from collections.abc import Callable
from typing import NamedTuple

MOVE_ON, REDO, OURS, THEIRS = CHOICES = ("move-on", "redo", "ours", "theirs")


class Remedy(NamedTuple):
    summary: str
    apply: Callable[[], object]
    """Problems of one kind may share it, and it then runs once for them all."""
    choice: str | None = None
    """The name that `--choose` must give, where another remedy is as legitimate."""


class Problem(NamedTuple):
    id: str
    summary: str
    remedies: list[Remedy]
    explains: tuple[str, ...] = ()
    """The ids of the findings that it accounts for."""
