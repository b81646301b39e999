"""Edits to the order of the work, which keep the chain, the lists and the pointer in step.

Each takes many phases at once, because every edit makes the next reader load the whole project again.
"""

from collections.abc import Callable, Collection, Iterable

from casp_core.errors import CaspError
from casp_core.model.change_set import Draft
from casp_core.model.documents import Document
from casp_core.model.project import Project
from casp_core.model.queue import LISTS, Phase, Queue, declared
from casp_core.planning.drafting import draft_phase
from casp_core.planning.naming import prompt_named


def prompt_at(draft: Draft, path: str) -> Document:
    """A prompt as the edits so far have left it."""
    if not (prompt := draft.project.library.get(path)):
        raise CaspError(f"the project has no prompt at {path}")
    return prompt


def prompt_for(draft: Draft, phase: Phase) -> Document:
    """A phase's prompt, drafted from the template if it has none."""
    return phase.prompt or prompt_named(draft.project, phase.id) or prompt_at(draft, draft_phase(draft, phase.id))


def point_at(draft: Draft, phase: Phase | None) -> None:
    if not phase:
        draft.set_state(next_phase=None, next_prompt=None)
        return
    prompt = prompt_for(draft, phase)
    name = phase.id if phase.prompt else draft.project.queue.id_of(prompt)
    draft.set_state(next_phase=name, next_prompt=prompt.path)


def file_under(draft: Draft, project: Project, phase: Phase, key: str | None) -> None:
    file_all_under(draft, project, [phase], key)


def file_all_under(draft: Draft, project: Project, phases: list[Phase], key: str | None) -> None:
    """Make `key` the only list that names the phases. Shipped history is never taken back here."""
    moving = {phase.id: phase for phase in phases} | {phase.key: phase for phase in phases}
    for name in LISTS:
        entries = {entry: moving.get(entry.id) or moving.get(entry.key) for entry in project.queue.listed(name)}
        listed = set(entries.values())
        if name == key:
            if missing := [phase.id for phase in phases if phase not in listed]:
                draft.set_state(**{name: project.state.names(name) + missing})
        elif name != "phases_shipped" and any(listed):
            draft.set_state(**{name: [entry.id for entry, phase in entries.items() if not phase]})


def take_out(draft: Draft, paths: Iterable[str], key: str | None = None) -> None:
    """Close the chain over prompts, and file them under `key`. A departing head passes to its successor, or to null."""
    project, queue = draft.project, draft.project.queue
    leaving = dict.fromkeys(prompt_at(draft, path) for path in paths)
    for prompt in leaving:
        for follower in queue.followers.get(prompt, ()):
            if follower not in leaving and _leads_to_open_work(queue, follower):
                draft.set_meta(follower.path, next_after=_upstream(queue, follower, leaving))
    file_all_under(draft, project, [Phase(queue.lasting_id(prompt), prompt) for prompt in leaving], key)
    if project.head in leaving:
        point_at(draft, next((phase for phase in queue.waiting() if phase.prompt not in leaving), None))


def _leads_to_open_work(queue: Queue, prompt: Document) -> bool:
    return any(below.is_open for below in queue.downstream(prompt))


def _upstream(queue: Queue, follower: Document, leaving: Collection[Document]) -> str | None:
    """The name of the first thing above a prompt that stays. In a ring that is the prompt itself, and so nothing."""
    last, seen = follower, {follower}
    while (before := queue.predecessor(last)) and before in leaving and before not in seen:
        last = before
        seen.add(last)
    return None if before in seen else declared(last)


def put_in(draft: Draft, path: str, position: int | None = None, name: str | None = None) -> None:
    """Queue a prompt that is in no chain at a position in the line; by default where it is listed, or else last.

    Only the lists hold a phase's id, so one that was taken out of them is given its `name` again.
    """
    queue, prompt = draft.project.queue, prompt_at(draft, path)
    phase = Phase(name or queue.id_of(prompt), prompt)
    line = [other for other in queue.line if other.prompt is not prompt]
    if position is None:
        has_a_place = phase.prompt in queue.listed_in("phases_queued") and phase in queue.line
        position = queue.line.index(phase) if has_a_place else len(line)
    line.insert(position, phase)
    arrange(draft, line, {phase})


def arrange(draft: Draft, line: list[Phase], newcomers: set[Phase]) -> None:
    """Write a line that is the present one with newcomers among it. They are in no chain, or only in their own."""
    project, head = draft.project, draft.project.head
    skipped = project.plans.open_predecessor(head) if head else None
    arriving = {phase.prompt for phase in newcomers if phase.prompt}
    if skipped and skipped not in arriving:
        raise CaspError(f"the head skips {skipped.path}, so the order is not known; `casp recover` mends that")
    _chain(draft, project, line, arriving)
    file_all_under(draft, project, list(newcomers), None)
    draft.set_state(phases_queued=_queued_list(project, line, newcomers))
    if not project.state.next_prompt or (head and head.is_open and line[0] in newcomers):
        point_at(draft, line[0])


def _queued_list(project: Project, line: list[Phase], newcomers: set[Phase]) -> list[str]:
    """`phases_queued` as it stands, with each newcomer behind everything that is ahead of it in the line."""
    arriving = {phase.key for phase in newcomers}
    staying = [entry for entry in project.queue.listed("phases_queued") if entry.key not in arriving]
    ranks = {entry.key: rank for rank, entry in enumerate(staying)}
    placed = [(rank, entry.id) for rank, entry in enumerate(staying)]
    last_old = max((n for n, phase in enumerate(line) if phase not in newcomers), default=-1)
    rank = -1
    for n, phase in enumerate(line):
        rank = len(staying) if n > last_old else max(rank, ranks.get(phase.key, -1))
        if phase in newcomers:
            placed.append((rank, phase.id))
    # The sort is stable, so a newcomer follows the entry whose rank it shares.
    return [name for _, name in sorted(placed, key=lambda entry: entry[0])]


def _chain(draft: Draft, project: Project, line: list[Phase], newcomers: set[Document]) -> None:
    """Link each newcomer to what precedes it, and with it whatever ahead of it the chain does not yet reach."""
    queue, head, reached = project.queue, project.head, set(project.queue.order)
    # A chain cannot pass through a phase that has no prompt. Beyond one, the list alone gives the order.
    gap = next((n for n, phase in enumerate(line) if not phase.prompt), len(line))
    prompts = [phase.prompt for phase in line[:gap] if phase.prompt]
    for prompt in newcomers.difference(prompts):
        if declared(prompt):
            draft.set_meta(prompt.path, next_after=None)
    last = max((n for n, prompt in enumerate(prompts) if prompt in newcomers), default=-1)
    before = head if head and not head.is_open else None
    for n, prompt in enumerate(prompts):
        if n <= last:
            needs_link = prompt in newcomers or before in newcomers or prompt not in reached
        else:
            needs_link = before in newcomers and (prompt in reached or declared(prompt) is not None)
        if needs_link and before and queue.predecessor(prompt) is not before:
            draft.set_meta(prompt.path, next_after=queue.link_name(before))
        elif prompt in newcomers and not before:
            displaced = next((other for other in prompts if other not in newcomers), None)
            draft.set_meta(prompt.path, next_after=declared(displaced) if displaced else _last_shipped(project))
        before = prompt


def _last_shipped(project: Project) -> str | None:
    """Where a new chain starts, unless that would make a fork."""
    queue, shipped = project.queue, project.state.names("phases_shipped")
    prompt = queue.find(shipped[-1]) if shipped else None
    return queue.link_name(prompt) if prompt and not _leads_to_open_work(queue, prompt) else None


def in_order(prompts: list[Document], needs: Callable[[Document], Iterable[Document | None]]) -> list[Document]:
    """The prompts as they are given, but each behind those among them that it needs."""
    unseen, ordered = set(prompts), []
    for start in prompts:
        trail = [start] if start in unseen else []
        while trail:
            unseen.discard(trail[-1])
            if needed := next((other for other in needs(trail[-1]) if other in unseen), None):
                trail.append(needed)
            else:
                ordered.append(trail.pop())
    return ordered
