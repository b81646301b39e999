"""Edits to the order of the work, which keep the chain, the lists and the pointer in step."""

from itertools import pairwise

from casp_core.project.documents import Document
from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError
from casp_core.project.project import Project
from casp_core.project.queue import Phase, declared
from casp_core.workflow.drafting import draft_phase
from casp_core.workflow.naming import id_of, prompt_named


def line_of(project: Project, without: Document | None = None) -> list[Phase]:
    """The open phases, in the order in which they will be worked."""
    head = project.head
    first = [Phase(id_of(project, head), head)] if head and head.is_open else []
    return [phase for phase in (*first, *project.queue.waiting()) if not without or phase.prompt is not without]


def prompt_at(draft: Draft, path: str) -> Document:
    """A prompt as the edits so far have left it."""
    draft.project.prompts  # noqa: B018
    prompt = draft.project.library.get(path)
    assert prompt, f"{path} was just seen or written"
    return prompt


def prompt_for(draft: Draft, phase: Phase) -> Document:
    """A phase's prompt, drafted from the template if it has none."""
    return phase.prompt or prompt_named(draft.project, phase.id) or prompt_at(draft, draft_phase(draft, phase.id))


def point_at(draft: Draft, phase: Phase | None) -> None:
    if not phase:
        draft.set_state(next_phase=None, next_prompt=None)
        return
    prompt = prompt_for(draft, phase)
    draft.set_state(next_phase=phase.id if phase.prompt else id_of(draft.project, prompt), next_prompt=prompt.path)


def file_under(draft: Draft, project: Project, phase: Phase, key: str | None, position: int | None = None) -> None:
    """Make `key` the only list that names the phase. Shipped history is never taken back here."""
    for name in ("phases_queued", "phases_backlog", "phases_shipped"):
        entries = project.state.names(name)
        own = {e for e in entries if e == phase.id or (phase.prompt and project.queue.find(e) is phase.prompt)}
        others = [entry for entry in entries if entry not in own]
        if name == key and (position is not None or not own):
            others.insert(len(others) if position is None else position, phase.id)
            draft.set_state(**{name: others})
        elif own and name not in (key, "phases_shipped"):
            draft.set_state(**{name: others})


def take_out(draft: Draft, prompt: Document, key: str | None = None) -> None:
    """Close the chain over a phase, and file it under `key`. A departing head passes to its successor, or to null."""
    project = draft.project
    queue, upstream = project.queue, declared(prompt)
    for follower in queue.followers.get(prompt, ()):
        if follower is not prompt and any(below.is_open for below in queue.downstream(follower)):
            draft.set_meta(follower.path, next_after=None if queue.predecessor(prompt) is follower else upstream)
    file_under(draft, project, Phase(id_of(project, prompt), prompt), key)
    if prompt is project.head:
        point_at(draft, queue.successor)


def put_in(draft: Draft, path: str, position: int | None = None) -> None:
    """Queue a prompt that is in no chain at a position in the line; by default where it is listed, or else last."""
    prompt, project = prompt_at(draft, path), draft.project
    line, head, phase = line_of(project, without=prompt), project.head, Phase(id_of(project, prompt), prompt)
    if head and (skipped := project.plans.open_predecessor(head)) and skipped is not prompt:
        raise CaspError(f"the head skips {skipped.path}, so the order is not known; `casp recover` mends that")
    if position is None and phase.id in project.state.names("phases_queued") and phase in line_of(project):
        position = line_of(project).index(phase)
    ahead, behind = line[:position], line[len(line) if position is None else position :]
    # A chain cannot pass through a phase that has no prompt. Beyond one, the list alone gives the order.
    if all(other.prompt for other in ahead):
        _chain(draft, project, ahead, phase, behind[0].prompt if behind else None)
    elif declared(prompt):
        draft.set_meta(path, next_after=None)
    queued = [name for name in project.state.names("phases_queued") if project.queue.find(name) is not prompt]
    earlier = {other.id for other in ahead}
    after = max((n + 1 for n, name in enumerate(queued) if name in earlier), default=0)
    file_under(draft, project, phase, "phases_queued", after if behind else len(queued))
    if not project.state.next_prompt or (head and head.is_open and not ahead):
        point_at(draft, (ahead or [phase])[0])


def _chain(draft: Draft, project: Project, ahead: list[Phase], phase: Phase, follower: Document | None) -> None:
    queue, head = project.queue, project.head
    reached = set(queue.order)
    start = [Phase(id_of(project, head), head)] if head and not head.is_open else []
    for before, (_, prompt) in pairwise([*start, *ahead, phase]):
        assert prompt and before.prompt
        if (prompt is phase.prompt or prompt not in reached) and queue.predecessor(prompt) is not before.prompt:
            draft.set_meta(prompt.path, next_after=queue.id_of(before.prompt))
    assert phase.prompt
    if not (start or ahead):
        draft.set_meta(phase.prompt.path, next_after=declared(follower) if follower else _last_shipped(project))
    if follower and (follower in reached or declared(follower)):
        draft.set_meta(follower.path, next_after=queue.id_of(phase.prompt))


def _last_shipped(project: Project) -> str | None:
    """Where a new chain starts, unless that would make a fork."""
    name = next(reversed(project.state.names("phases_shipped")), None)
    prompt = project.queue.find(name) if name else None
    return name if prompt and not any(below.is_open for below in project.queue.downstream(prompt)) else None
