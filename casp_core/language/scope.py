"""The names that a block can see."""

from casp_core.language.syntax import Name
from casp_core.language.types import Type


class Scope:
    def __init__(self, unused: dict[str, Name], parent: "Scope | None" = None) -> None:
        """`unused` is shared by a whole file: it holds each name that was bound and has not yet been read."""
        self._unused, self._parent = unused, parent
        self._bound: dict[str, tuple[str, Type]] = {}

    def child(self) -> "Scope":
        return Scope(self._unused, self)

    def bind(self, name: Name, found: Type, must_be_used: bool = True) -> str:
        """Bind a name, and return a spelling of it that is unique in the file, so that shadowing is harmless."""
        unique = f"{name.text}@{name.span[0]}"
        self._bound[name.text] = unique, found
        if must_be_used and not name.text.startswith("_"):
            self._unused[unique] = name
        return unique

    def look_up(self, name: str) -> tuple[str, Type] | None:
        if found := self._bound.get(name):
            self._unused.pop(found[0], None)
            return found
        return self._parent.look_up(name) if self._parent else None

    def names(self) -> list[str]:
        return [*self._bound, *(self._parent.names() if self._parent else ())]
