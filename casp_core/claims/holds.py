"""Who holds which item or phase, across processes and worktrees."""

from typing import Any

from casp_core.claims.leases import Caller, Leases, describe, holder
from casp_core.errors import CaspError
from casp_core.model.items import Item
from casp_core.model.plans import Node
from casp_core.model.project import Project

Row = dict[str, Any]
_DONE_IN = "done_in"


def _key(node: Node) -> str:
    """By the prompt's file name, which worktrees agree on even when their lists differ."""
    return f"{node.prompt.slug}/{node.id.lower()}" if isinstance(node, Item) else node.slug


class Holds:
    """Change it inside a `with` block, which locks the file."""

    def __init__(self, project: Project, caller: Caller, dry_run: bool = False) -> None:
        self._project, self.caller = project, caller
        self._leases = Leases(project.root, "plan-claims.json", dry_run)
        self._index()

    def _index(self) -> None:
        self._rows = {row["path"]: row for row in self._leases.rows}

    def __enter__(self) -> "Holds":
        self._leases.__enter__()
        self._index()
        return self

    def __exit__(self, *failure: object) -> None:
        self._leases.__exit__(*failure)

    def on(self, node: Node) -> Row | None:
        """The hold on open work, whoever has it. A phase's hold covers its items."""
        if not (self._rows and node.is_open):
            return None
        return self._rows.get(_key(node)) or (self._rows.get(node.prompt.slug) if isinstance(node, Item) else None)

    def held(self) -> list[tuple[Node, Row]]:
        """Each open phase and then each item that somebody holds, with the hold."""
        nodes: list[Node] = [*self._project.queue.open, *self._project.plans.all_items]
        return [(node, row) for node in nodes if (row := self.on(node))]

    def holder_of(self, node: Node) -> str | None:
        row = self.on(node)
        if not row:
            return None
        return f"{holder(row)}, done in another worktree" if self._done_elsewhere(row) else holder(row)

    def _done_elsewhere(self, row: Row) -> bool:
        return bool(row.get(_DONE_IN, self._project.root) != self._project.root)

    def against(self, node: Node) -> Row | None:
        """The hold that keeps the caller from this work, or from any part of it."""
        parts: list[Node] = [node] if isinstance(node, Item) else [node, *self._project.plans.items_of(node)]
        rows = filter(None, map(self.on, parts))
        return next((row for row in rows if not self.caller.owns(row) or self._done_elsewhere(row)), None)

    def require_free(self, node: Node) -> None:
        if row := self.against(node):
            why = describe(row)
            if self._done_elsewhere(row):
                why = f"{row['path']} is done in {row[_DONE_IN]}; merge that branch"
            raise CaspError(f"{why}; `casp plan next` offers other work")

    def take(self, node: Node, ttl: float, done: bool = False) -> Row:
        """The hold on finished work outlives its process, since other worktrees cannot see the work until it merges."""
        self.require_free(node)
        fields = {_DONE_IN: self._project.root, "pid": None} if done else {}
        row = self._leases.take(_key(node), self.caller, ttl, **fields)
        self._index()
        return row

    def release(self, node: Node, whoever: bool = False) -> bool:
        row = self._rows.get(_key(node))
        if row and not (whoever or self.caller.owns(row)):
            raise CaspError(f"only its holder can release a claim: {describe(row)}; `casp plan next` offers other work")
        return bool(row and self._leases.drop([row]))

    def clear(self) -> list[str]:
        own = [row for row in self._leases.rows if self.caller.owns(row) and _DONE_IN not in row]
        return [row["path"] for row in self._leases.drop(own)]
