"""The shape of the queue: which prompt answers to a name, and which follows which."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from casp_core.project.documents import OPEN, Document
from casp_core.project.logs import declared_phases, is_placeholder
from casp_core.project.state import State

LISTS = ("phases_shipped", "phases_queued", "phases_backlog")
_NOTHING = frozenset(("", "null", "none", "pending", "tbd", "-", "n/a"))


class Link(NamedTuple):
    """An open prompt's `next_after`."""

    prompt: Document
    """The prompt that declares it."""
    names: str
    """The predecessor, as it is spelled there."""
    target: Document | None
    """The predecessor's prompt, if it has one."""
    resolves: bool
    """Whether it names a prompt, a log or a phase."""


class Fork(NamedTuple):
    """Open prompts that share a predecessor."""

    target: str
    """The predecessor's name."""
    prompts: list[Document]
    """The prompts that follow it."""


class Phase(NamedTuple):
    id: str
    prompt: Document | None


def declared(prompt: Document) -> str | None:
    """The predecessor that a prompt names, unless that is a placeholder."""
    value = prompt.meta.get("next_after")
    name = "" if value is None else str(value).strip()
    return None if name.lower() in _NOTHING or is_placeholder(name) else name


class Queue:
    def __init__(self, state: State, prompts: list[Document], logs: dict[str, Document], head: Document | None) -> None:
        self._state, self._logs = state, logs
        self.head = head
        self.prompts = [*prompts, head] if head and head not in prompts else prompts
        self.open = [prompt for prompt in self.prompts if prompt.status in OPEN]

    @cached_property
    def _names(self) -> dict[str, Document]:
        backwards = self.prompts[::-1]
        names = {prompt.slug: prompt for prompt in backwards}
        names.update({prompt.stem.lower(): prompt for prompt in backwards})
        names.update({prompt.stem: prompt for prompt in backwards})
        return names

    def find(self, name: str) -> Document | None:
        """The prompt that answers to a name; the more exact form wins."""
        return self._names.get(name) or self._names.get(name.lower())

    @cached_property
    def _ids(self) -> dict[Document | None, str]:
        return {self.find(name): name for key in LISTS[::-1] for name in reversed(self._state.names(key))}

    def id_of(self, prompt: Document) -> str:
        """The phase's id: the entry of the state's lists that the prompt answers to, else a name that finds it."""
        return self._ids.get(prompt) or (prompt.slug if self.find(prompt.slug) is prompt else prompt.stem)

    def listed_in(self, key: str) -> set[Document]:
        return {prompt for name in self._state.names(key) if (prompt := self.find(name))}

    def _target(self, name: str) -> Document | None:
        if prompt := self.find(name):
            return prompt
        phases = declared_phases(self._logs[name]) if name in self._logs else []
        return self.find(phases[0]) if len(phases) == 1 else None

    def predecessor(self, prompt: Document) -> Document | None:
        name = declared(prompt)
        return self._target(name) if name else None

    @cached_property
    def followers(self) -> dict[Document, list[Document]]:
        found: dict[Document, list[Document]] = {}
        # Nearly every prompt spells its predecessor's name exactly, and is found with one look-up.
        exact = self._names if _NOTHING.isdisjoint(self._names) else {}
        for prompt in self.prompts:
            name = prompt.meta.get("next_after")
            if target := (type(name) is str and exact.get(name)) or self.predecessor(prompt):
                found.setdefault(target, []).append(prompt)
        return found

    @cached_property
    def _phase_ids(self) -> set[str]:
        state = self._state
        ids = (state.text("current_phase"), state.text("next_phase"), *map(state.names, LISTS[:2]))
        return {name.lower() for entry in ids for name in ([entry] if isinstance(entry, str) else entry)}

    @cached_property
    def links(self) -> list[Link]:
        named = ((prompt, name, self._target(name)) for prompt in self.open if (name := declared(prompt)))
        return [
            Link(prompt, name, target, bool(target) or name in self._logs or name.lower() in self._phase_ids)
            for prompt, name, target in named
        ]

    @cached_property
    def cycles(self) -> list[list[Document]]:
        after: dict[Document | None, Document | None] = {link.prompt: link.target for link in self.links}
        rings = []
        for link in self.links:
            trail: list[Document] = []
            prompt: Document | None = link.prompt
            while prompt and prompt in after:
                trail.append(prompt)
                prompt = after.pop(prompt)
            if prompt in trail:
                ring = trail[trail.index(prompt) :]
                first = ring.index(min(ring, key=lambda member: member.path))
                rings.append(ring[first:] + ring[:first])
        return sorted(rings, key=lambda ring: ring[0].path)

    @cached_property
    def forks(self) -> list[Fork]:
        groups: dict[Document | str, list[Link]] = {}
        for link in self.links:
            if link.resolves:
                groups.setdefault(link.target or link.names.lower(), []).append(link)
        return [
            Fork(self.id_of(key) if isinstance(key, Document) else links[0].names, [link.prompt for link in links])
            for key, links in groups.items()
            if len(links) > 1
        ]

    def downstream(self, *starts: Document) -> Iterator[Document]:
        """The starts, and every prompt chained below them, each once. At a fork, `phases_queued` gives the order."""
        seen, pending = set(starts), list(starts[::-1])
        while pending:
            yield (prompt := pending.pop())
            following = [follower for follower in self.followers.get(prompt, ()) if follower not in seen]
            if len(following) > 1:
                following.sort(key=lambda follower: self._ranks.get(follower, len(self._ranks)))
            seen.update(following)
            pending += following[::-1]

    @cached_property
    def _ranks(self) -> dict[Document | None, int]:
        return {self.find(name): rank for rank, name in enumerate(self._state.names("phases_queued"))}

    @cached_property
    def order(self) -> list[Document]:
        return [prompt for prompt in self.downstream(self.head) if prompt.status in OPEN] if self.head else []

    @cached_property
    def unreachable(self) -> list[Document]:
        # What follows an unreadable prompt may well be in the chain; the unreadable one is the defect.
        unknown = [prompt for prompt in self.prompts if not prompt.has_frontmatter and prompt.error]
        reached = {*self.order, *self.downstream(*unknown)}
        return [link.prompt for link in self.links if link.prompt not in reached]

    def waiting(self) -> Iterator[Phase]:
        """Each open phase after the head, in the order in which it would succeed it."""
        backlog, shipped = self.listed_in("phases_backlog"), set(self._state.names("phases_shipped"))
        queued = [Phase(name, self.find(name)) for name in self._state.names("phases_queued") if name not in shipped]
        begun = [prompt for prompt in self.open if prompt.status == "in-progress" and prompt not in backlog]
        chained = [link for link in self.links if link.prompt not in backlog]
        unchained = {prompt for prompt in self.open if prompt not in backlog}
        # A chain is entered at its top, so that nothing starts before its predecessor.
        tops = [link.prompt for link in chained if link.target not in unchained]
        rest = [*self.downstream(*begun, *tops), *(link.prompt for link in chained)]
        seen: set[Document | str | None] = {self.head}
        for name, prompt in (
            *((None, prompt) for prompt in self.order),
            *queued,
            *((None, prompt) for prompt in rest if prompt not in backlog),
        ):
            if (prompt or name) in seen or (prompt and (not prompt.is_open or prompt.meta.get("deferred"))):
                continue
            seen.add(prompt or name)
            yield Phase(self.id_of(prompt) if prompt else name or "", prompt)

    @cached_property
    def successor(self) -> Phase | None:
        return next(self.waiting(), None)
