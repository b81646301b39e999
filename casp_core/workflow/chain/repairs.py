"""Disagreements between the pointer, the lists and the prompts. No repair drops queued work or invents a log."""

from collections.abc import Iterator
from functools import partial

from casp_core.project.documents import Document
from casp_core.project.draft import Draft
from casp_core.project.project import Project
from casp_core.project.queue import Phase
from casp_core.workflow.chain.problems import MOVE_ON, REDO, Problem, Remedy
from casp_core.workflow.lineup import file_under, point_at, prompt_at, take_out
from casp_core.workflow.logbook import declares
from casp_core.workflow.naming import id_of
from casp_core.workflow.plans.deferral import requeue
from casp_core.workflow.shipping import move_on, ship

_STATUSES = ("queued", "in-progress", "shipped", "archived")


def lost_pointer(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    pointer = project.state.raw.get("next_prompt")
    if pointer is not None and not (isinstance(pointer, str) and (project.head or not pointer.strip())):
        remedy = Remedy("point it at the first open phase, or at nothing if there is none", partial(_repoint, draft))
        yield Problem("pointer.lost", f"next_prompt names no prompt: {pointer}", [remedy])


def _repoint(draft: Draft) -> None:
    draft.set_state(next_prompt=None)
    project = draft.project
    named = project.queue.find(project.state.text("next_phase"))
    point_at(draft, Phase(id_of(project, named), named) if named and named.is_open else project.queue.successor)


def repeated_history(draft: Draft) -> Iterator[Problem]:
    names = draft.project.state.names("phases_shipped")
    if len(unique := list(dict.fromkeys(names))) < len(names):
        remedy = Remedy("keep the first entry of each", partial(draft.set_state, phases_shipped=unique))
        yield Problem("lists.repeated", "phases_shipped has duplicates", [remedy])


def misfiled_phases(draft: Draft) -> Iterator[Problem]:
    """Where a list and a prompt disagree, the prompt is the record."""
    project = draft.project
    queued = [Phase(name, project.queue.find(name)) for name in project.state.names("phases_queued")]
    head = [Phase(id_of(project, project.head), project.head)] if project.head else []
    for phase in dict.fromkeys(head + queued):
        if not (prompt := phase.prompt) or prompt.error:
            continue
        if prompt.status == "shipped" and (phase in queued or phase.id not in project.state.names("phases_shipped")):
            remedy = Remedy("move it to phases_shipped", partial(file_under, draft, project, phase, "phases_shipped"))
        elif prompt.status == "archived":
            remedy = Remedy(
                "take it out of the queue, and pass the pointer on if it has it", partial(take_out, draft, prompt)
            )
        elif prompt in project.plans.deferrals:
            remedy = Remedy("move it to phases_backlog, as its deferral says", partial(_shelve, draft, prompt))
        elif prompt.status not in _STATUSES:
            remedy = Remedy("set its status to queued", partial(requeue, draft, prompt))
        else:
            continue
        standing = "deferred" if prompt.is_open else prompt.status or "without a status"
        yield Problem(
            f"lists.{standing}.{phase.id}", f"{phase.id} is in the queue, but its prompt is {standing}", [remedy]
        )


def _shelve(draft: Draft, prompt: Document) -> None:
    take_out(draft, prompt, "phases_backlog")
    draft.set_meta(prompt.path, next_after=None)


def disputed_phases(draft: Draft) -> Iterator[Problem]:
    """Phases that the history calls shipped, while the queue holds them as open."""
    project = draft.project
    shipped = set(project.state.names("phases_shipped"))
    for name in project.state.names("phases_queued"):
        prompt = project.queue.find(name)
        phase = Phase(project.queue.id_of(prompt) if prompt else name, prompt)
        if phase.id not in shipped or (prompt and not prompt.is_open):
            continue
        redo = Remedy("take it out of phases_shipped, to be done", partial(_unship, draft, project, phase), REDO)
        settle = partial(ship, draft, phase) if prompt else partial(file_under, draft, project, phase, "phases_shipped")
        accept = Remedy("accept that it has shipped, and take it out of the queue", settle, MOVE_ON)
        logged = any(declares(project, log, phase) for log in project.logs.values())
        if prompt:
            remedies = [accept, redo] if logged else [redo._replace(choice=None)]
        else:
            remedies = [accept._replace(choice=None)] if logged else [accept, redo]
        yield Problem(
            f"lists.disputed.{name}",
            f"{name} is listed as queued and as shipped",
            remedies,
            (f"queue.contradiction.{name}",),
        )


def _unship(draft: Draft, project: Project, phase: Phase) -> None:
    draft.set_state(phases_shipped=[name for name in project.state.names("phases_shipped") if name != phase.id])


def finished_head(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    if (head := project.head) and head.status == "shipped":
        phase, waiting = Phase(id_of(project, head), head), project.queue.successor
        remedies = [
            Remedy(
                f"point at {waiting.id if waiting else 'nothing'}", partial(move_on, draft, project, phase), MOVE_ON
            ),
            Remedy(f"queue {phase.id} again, to redo it on purpose", partial(_redo, draft, project, phase), REDO),
        ]
        yield Problem(
            f"pointer.shipped.{phase.id}", f"the head, {phase.id}, has shipped", remedies, ("next_prompt.status",)
        )


def _redo(draft: Draft, project: Project, phase: Phase) -> None:
    assert phase.prompt
    _unship(draft, project, phase)
    requeue(draft, phase.prompt)
    file_under(draft, project, phase, "phases_queued", 0)


def skipped_work(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    trail = [project.head] if project.head else []
    while trail and (before := project.plans.open_predecessor(trail[-1])):
        if before in trail:
            return
        trail.append(before)
    if len(trail) > 1:
        phase = Phase(id_of(project, trail[-1]), trail[-1])
        remedy = Remedy(f"point at {phase.id}", partial(point_at, draft, phase))
        yield Problem(f"pointer.skips.{phase.id}", f"the head skips {phase.id}, which is still open", [remedy])


def missing_head(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    if not project.state.next_prompt and (waiting := project.queue.successor):
        remedy = Remedy(f"point at {waiting.id}", partial(point_at, draft, waiting))
        yield Problem(f"pointer.missing.{waiting.id}", f"there is no head, but {waiting.id} is waiting", [remedy])


def abandoned_head(draft: Draft) -> Iterator[Problem]:
    git, head = draft.project.git, draft.project.head
    if not (head and head.status == "in-progress" and (branch := head.meta.get("branch")) and git.head):
        return
    refs = git.git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").splitlines()
    if not any(ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] == branch for ref in refs):
        remedy = Remedy("make it queued again, keeping the items that are done", partial(_abandon, draft, head.path))
        yield Problem(
            f"head.abandoned.{head.slug}", f"{head.slug} was begun on the branch {branch}, which is gone", [remedy]
        )


def _abandon(draft: Draft, path: str) -> None:
    requeue(draft, prompt_at(draft, path))
    draft.unset_meta(path, "branch")
