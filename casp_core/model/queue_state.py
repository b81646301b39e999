"""The pointer and the lists. No other module reads or writes them by key."""

from collections.abc import Callable
from typing import Any, NamedTuple

from casp_core.model.state import State

SHIPPED, QUEUED, BACKLOG = LISTS = ("phases_shipped", "phases_queued", "phases_backlog")
POINTER_KEYS = ("current_phase", "next_phase", "next_prompt")


class AsWritten(NamedTuple):
    """The pointer and the lengths of the lists, however ill-typed, for showing a state that fails."""

    current_phase: object
    next_phase: object
    next_prompt: object
    shipped: int
    queued: int


class QueueState:
    """Where the work stands. Reading a claim that is ill-typed or missing raises `Unavailable`."""

    def __init__(self, state: State) -> None:
        self._state = state

    @property
    def pointer(self) -> str | None:
        """The head's path."""
        return self._state.path("next_prompt")

    @property
    def usable_pointer(self) -> str | None:
        """The head's path, or None where `pointer` would raise."""
        return self.pointer if isinstance(self._state.raw.get("next_prompt"), str) else None

    @property
    def next_phase(self) -> str:
        """The name given to the head, or nothing."""
        return self._state.text("next_phase")

    @property
    def current_phase(self) -> str:
        """The phase that was last worked on."""
        return self._state.text("current_phase")

    @property
    def last_session_id(self) -> str:
        return self._state.text("last_session_id")

    def names(self, list_name: str) -> list[str]:
        return self._state.names(list_name)

    @property
    def shipped(self) -> list[str]:
        return self.names(SHIPPED)

    @property
    def queued(self) -> list[str]:
        return self.names(QUEUED)

    @property
    def backlog(self) -> list[str]:
        return self.names(BACKLOG)

    @property
    def usable_lists(self) -> list[str]:
        """The lists that can be read."""
        keys = self._state.keys
        return [name for name in LISTS if keys[name].well_typed and not keys[name].missing]

    @property
    def as_written(self) -> AsWritten:
        current, phase, prompt, *lists = map(self._state.raw.get, (*POINTER_KEYS, SHIPPED, QUEUED))
        return AsWritten(current, phase, prompt, *(len(names) if isinstance(names, list) else 0 for names in lists))

    @staticmethod
    def pointing_at(phase: str | None, path: str | None) -> dict[str, Any]:
        return {"next_phase": phase, "next_prompt": path}

    def as_claims(self) -> dict[str, Any]:
        """The pointer and the lists under the state file's keys."""
        pointer = self.current_phase, self.next_phase or None, self.pointer
        return dict(zip(POINTER_KEYS, pointer, strict=True)) | {name: self.names(name) for name in LISTS}


class QueueStateEditor:
    """Writes the pointer and the lists into a change set."""

    def __init__(self, set_state: Callable[..., None]) -> None:
        self._set = set_state

    def point_at(self, phase: str | None, path: str | None) -> None:
        self._set(**QueueState.pointing_at(phase, path))

    def name_head(self, phase: str) -> None:
        self._set(next_phase=phase)

    def set_current(self, phase: str) -> None:
        self._set(current_phase=phase)

    def set_list(self, list_name: str, names: list[str]) -> None:
        self._set(**{list_name: names})


def first_claims(current: str, phase: str | None = None, path: str | None = None) -> dict[str, Any]:
    """The pointer and the lists of a project in which nothing has shipped."""
    claims = {"current_phase": current, "next_phase": phase, "next_prompt": path, SHIPPED: list[str]()}
    return claims | {QUEUED: [phase]} if phase else claims
