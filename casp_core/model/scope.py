"""The paths that work on a phase or a plan may touch."""

from typing import NamedTuple

from casp_core.globs import matches_glob
from casp_core.model.documents import Document
from casp_core.model.logs import texts
from casp_core.text import suggestion

KEYS = ("only", "never")


class Scope(NamedTuple):
    """Globs. One that names a folder covers all that is in it."""

    only: list[str]
    never: list[str]

    def forbids(self, path: str, by_name: bool = False) -> str | None:
        """Why the path may not be touched. With `by_name`, only `never` counts."""
        if glob := _covering(self.never, path):
            return f"never {glob}"
        return f"only {', '.join(self.only)}" if self.only and not by_name and not _covering(self.only, path) else None


NO_SCOPE = Scope([], [])


def _covering(globs: list[str], path: str) -> str | None:
    return next((glob for glob in globs if matches_glob(path, f"{glob.strip('/')}/**")), None)


def _given(document: Document) -> dict[str, object]:
    """A `scope` that is no map is a key of the team's own."""
    value = document.meta.get("scope")
    return {key.strip().lower(): globs for key, globs in value.items()} if isinstance(value, dict) else {}


def scope_of(document: Document) -> Scope | None:
    given = _given(document)
    scope = Scope(*(texts(given.get(key)) for key in KEYS))
    return scope if scope.only or scope.never else None


def scope_fault(document: Document) -> str | None:
    given = _given(document)
    for key, globs in given.items():
        if key not in KEYS and (suggestion(key, KEYS) or given.keys() & KEYS):
            return f"a scope has the keys only and never, not '{key}'"
        if key in KEYS and not all(isinstance(g, str | None) for g in (globs if isinstance(globs, list) else [globs])):
            return f"a scope's {key} is a list of globs"
    return None
