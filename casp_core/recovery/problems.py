"""What `recover` finds, and what it can do about it."""

from collections.abc import Callable

import attrs

from casp_core.engine.finding import Finding

MOVE_ON, REDO, OURS, THEIRS = CHOICES = ("move-on", "redo", "ours", "theirs")


@attrs.frozen
class Remedy:
    """One way to resolve a problem."""

    summary: str
    apply: Callable[[], object]
    """Problems of one kind may share it, and it then runs once for them all."""
    choice: str | None = None
    """The name that `--choose` must give, where another remedy is as legitimate."""


@attrs.frozen
class Problem:
    """A finding as `recover` puts it, with its remedies."""

    id: str
    summary: str
    remedies: list[Remedy]
    finding: Finding | None = None


@attrs.frozen
class Outcome:
    """A problem, and the remedy that was taken. None if it waits for a choice."""

    problem: Problem
    remedy: Remedy | None


@attrs.frozen
class Recovery:
    """What one run of `recover` did or would do."""

    applied: bool
    outcomes: list[Outcome]
    unresolved: list[Finding]
    """The findings for which there is no remedy."""
    commands: list[str]
    """The ways to go on, of which one is to be run."""

    @property
    def exit_code(self) -> int:
        return int(bool(self.commands or self.unresolved))
