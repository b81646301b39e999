"""Who holds which item or phase, across processes and worktrees."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from casp_core.claims.leases import Caller, Lease, Leases
from casp_core.errors import CaspError
from casp_core.model.items import Item
from casp_core.model.plans import Node
from casp_core.model.project import Project

if TYPE_CHECKING:
    from casp_core.model.change_set import ChangeSet


def _key(node: Node) -> str:
    """By the prompt's file name, which worktrees agree on even when their lists differ."""
    return f"{node.prompt.slug}/{node.id.lower()}" if isinstance(node, Item) else node.slug


class Holds:
    """The leases on a project's items and phases, as one caller sees them."""

    def __init__(self, project: Project, caller: Caller, dry_run: bool = False) -> None:
        self._project, self.caller = project, caller
        self._leases = Leases(project.root, "plan-claims.json", dry_run)
        self._index()

    def _index(self) -> None:
        self._held = {lease.path: lease for lease in self._leases.held}

    @contextmanager
    def changing(self, changes: "ChangeSet | None" = None) -> Iterator["Holds"]:
        """Lock the holds. With a change set, they are saved by its transaction; else when the block ends."""
        with self._leases.along_with(changes) if changes else self._leases.alone():
            self._index()
            yield self

    def on(self, node: Node) -> Lease | None:
        """The hold on open work, whoever has it. A phase's hold covers its items."""
        if not (self._held and node.is_open):
            return None
        return self._held.get(_key(node)) or (self._held.get(node.prompt.slug) if isinstance(node, Item) else None)

    def held(self) -> list[tuple[Node, Lease]]:
        """Each open phase and then each item that somebody holds, with the hold."""
        nodes: list[Node] = [*self._project.queue.open, *self._project.plans.all_items]
        return [(node, lease) for node in nodes if (lease := self.on(node))]

    def holder_of(self, node: Node) -> str | None:
        lease = self.on(node)
        if not lease:
            return None
        return f"{lease.holder}, done in another worktree" if self._done_elsewhere(lease) else lease.holder

    def _done_elsewhere(self, lease: Lease) -> bool:
        return lease.done_in not in (None, self._project.root)

    def against(self, node: Node) -> Lease | None:
        """The hold that keeps the caller from this work, or from any part of it."""
        parts: list[Node] = [node] if isinstance(node, Item) else [node, *self._project.plans.items_of(node)]
        held = filter(None, map(self.on, parts))
        return next((lease for lease in held if not self.caller.owns(lease) or self._done_elsewhere(lease)), None)

    def require_free(self, node: Node) -> None:
        if lease := self.against(node):
            why = str(lease)
            if self._done_elsewhere(lease):
                why = f"{lease.path} is done in {lease.done_in}; merge that branch"
            raise CaspError(f"{why}; `casp plan next` offers other work")

    def take(self, node: Node, ttl: float, done: bool = False) -> Lease:
        """The hold on finished work outlives its process, since other worktrees cannot see the work until it merges."""
        self.require_free(node)
        fields = {"done_in": self._project.root, "pid": None} if done else {}
        lease = self._leases.take(_key(node), self.caller, ttl, **fields)
        self._index()
        return lease

    def release(self, node: Node, whoever: bool = False) -> bool:
        lease = self._held.get(_key(node))
        if lease and not (whoever or self.caller.owns(lease)):
            raise CaspError(f"only its holder can release a claim: {lease}; `casp plan next` offers other work")
        return bool(lease and self._leases.drop([lease]))

    def clear(self) -> list[str]:
        own = [lease for lease in self._leases.held if self.caller.owns(lease) and not lease.done_in]
        return [lease.path for lease in self._leases.drop(own)]
