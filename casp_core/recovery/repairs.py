"""Disagreements between the pointer, the lists and the prompts. No repair drops queued work or invents a log."""

from collections.abc import Iterator
from functools import partial

from casp_core.errors import CaspError
from casp_core.git import refs
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.logs import declared_phases
from casp_core.model.project import Project
from casp_core.model.queue import Phase
from casp_core.planning.deferral import move_to_backlog, requeue
from casp_core.planning.queue_edits import move_all_to_list, point_at, prompt_at, unlink
from casp_core.planning.shipping import move_on, ship
from casp_core.recovery.problems import MOVE_ON, REDO, Problem, Remedy


def lost_pointer(changes: ChangeSet) -> Iterator[Problem]:
    project, pointer = changes.project, changes.project.state.raw.get("next_prompt")
    head = project.head if isinstance(pointer, str) else None
    is_blank = pointer is None or (isinstance(pointer, str) and not pointer.strip())
    # Any file can be pointed at, and a README or a log must not be made into a prompt.
    is_prompt = head and (head.status or head.conflict_line or head in project.prompts)
    if not (is_blank or is_prompt):
        remedy = Remedy("point it at the first open phase, or at nothing if there is none", partial(_repoint, changes))
        yield Problem("pointer.lost", f"next_prompt names no prompt: {pointer}", [remedy])


def _repoint(changes: ChangeSet) -> None:
    changes.set_state(next_prompt=None)
    queue = changes.project.queue
    named = queue.find(changes.project.state.text("next_phase"))
    point_at(changes, queue.phase_of(named) if named and named.is_open else queue.successor)


def repeated_history(changes: ChangeSet) -> Iterator[Problem]:
    names = changes.project.state.names("phases_shipped")
    unique = list(dict.fromkeys(names))
    if unique != names:
        remedy = Remedy("keep the first entry of each", partial(changes.set_state, phases_shipped=unique))
        yield Problem("lists.repeated", "phases_shipped has duplicates", [remedy])


def misfiled_phases(changes: ChangeSet) -> Iterator[Problem]:
    """Where a list and a prompt disagree, the prompt is the record."""
    remedies = {
        "shipped": ("move it to phases_shipped", _file_as_shipped),
        "archived": ("take it out of the lists, and pass the pointer on if it has it", unlink),
        "deferred": ("move it to phases_backlog, as its deferral says", move_to_backlog),
    }
    groups: dict[str, dict[Document, str]] = {}
    for prompt, standing, where in _misfiled(changes.project):
        groups.setdefault(standing, {}).setdefault(prompt, where)
    queue = changes.project.queue
    for standing, prompts in groups.items():
        summary, mend = remedies.get(standing, ("set its status to queued", _requeue_all))
        remedy = Remedy(summary, partial(mend, changes, [prompt.path for prompt in prompts]))
        for prompt, where in prompts.items():
            name = queue.id_of(prompt)
            yield Problem(f"lists.{standing}.{name}", f"{name} is in {where}, but its prompt is {standing}", [remedy])


def _misfiled(project: Project) -> Iterator[tuple[Document, str, str]]:
    """Each prompt that does not belong where it is, with what it says of itself and where that is."""
    queue, head = project.queue, project.head
    queued = [phase.prompt for phase in queue.listed("phases_queued") if phase.prompt]
    # A shipped head that the history names only waits for its session to be closed.
    if head and not (head.status == "shipped" and queue.id_of(head) in project.state.names("phases_shipped")):
        queued.insert(0, head)
    for prompt in queued:
        if prompt in project.plans.deferrals:
            yield prompt, "deferred", "the queue"
        elif not (prompt.is_open or prompt.error):
            yield prompt, prompt.status or "without a status", "the queue"
    for _, shelved in queue.listed("phases_backlog"):
        if shelved and shelved.status in ("shipped", "archived"):
            yield shelved, shelved.status, "the backlog"


def _file_as_shipped(changes: ChangeSet, paths: list[str]) -> None:
    phases = [changes.project.queue.phase_of(prompt_at(changes, path)) for path in paths]
    move_all_to_list(changes, changes.project, phases, "phases_shipped")


def _requeue_all(changes: ChangeSet, paths: list[str]) -> None:
    for prompt in [prompt_at(changes, path) for path in paths]:
        requeue(changes, prompt)


def disputed_phases(changes: ChangeSet) -> Iterator[Problem]:
    """Phases that the history calls shipped, while the queue or their own prompt holds them as open."""
    project, queue = changes.project, changes.project.queue
    queued = {phase.key for phase in (*queue.open_phases, *queue.listed("phases_queued"))}
    shipped = {phase.key: phase for phase in queue.listed("phases_shipped")}.values()
    disputed = [phase for phase in shipped if (phase.prompt.is_open if phase.prompt else phase.key in queued)]
    if not disputed:
        return
    logged = {queue.find(name) or name for log in project.logs.values() for name in declared_phases(log)}
    groups: dict[tuple[tuple[str, ...], bool], list[Phase]] = {}
    for phase in disputed:
        ways = _ways_to_settle(project, phase, phase.key in logged)
        # History that no queue disputes is never taken back unasked.
        needs_a_choice = len(ways) > 1 or phase.key not in queued
        groups.setdefault((ways, needs_a_choice), []).append(phase)
    mends = {
        MOVE_ON: ("accept that it has shipped", _accept),
        REDO: ("move it from phases_shipped to the queue, to be done", _queue_again),
    }
    for (ways, needs_a_choice), phases in groups.items():
        names = [phase.id for phase in phases]
        remedies = [
            Remedy(summary, partial(mend, changes, names), way if needs_a_choice else None)
            for way, (summary, mend) in mends.items()
            if way in ways
        ]
        for name in names:
            summary = f"{name} is listed as shipped, but is still open"
            yield Problem(f"lists.disputed.{name}", summary, remedies, (f"queue.contradiction.{name}",))


def _ways_to_settle(project: Project, phase: Phase, is_logged: bool) -> tuple[str, ...]:
    if not phase.prompt:
        return (MOVE_ON,) if is_logged else (MOVE_ON, REDO)
    return (MOVE_ON, REDO) if is_logged and _can_ship(project, phase) else (REDO,)


def _can_ship(project: Project, phase: Phase) -> bool:
    """A resolution that `ship` would refuse is not offered."""
    try:
        ship(ChangeSet(project), phase)
    except CaspError:
        return False
    return True


def _accept(changes: ChangeSet, names: list[str]) -> None:
    project = changes.project
    phases = [Phase(name, project.queue.find(name)) for name in names]
    move_all_to_list(changes, project, phases, "phases_shipped")
    for name in (phase.id for phase in phases if phase.prompt):
        ship(changes, Phase(name, changes.project.queue.find(name)))


def _queue_again(changes: ChangeSet, names: list[str]) -> None:
    project = changes.project
    move_all_to_list(changes, project, [Phase(name, project.queue.find(name)) for name in names], "phases_queued")
    _unship(changes, names)


def _unship(changes: ChangeSet, names: list[str]) -> None:
    queue = changes.project.queue
    gone = {queue.find(name) or name for name in names}
    changes.set_state(phases_shipped=[phase.id for phase in queue.listed("phases_shipped") if phase.key not in gone])


def finished_head(changes: ChangeSet) -> Iterator[Problem]:
    project, head = changes.project, changes.project.head
    if head and head.status == "shipped":
        phase, waiting = project.queue.phase_of(head), project.queue.successor
        onward = waiting.id if waiting else "nothing"
        remedies = [
            Remedy(f"point at {onward}", partial(move_on, changes, project, phase), MOVE_ON),
            Remedy(f"queue {phase.id} again, to redo it on purpose", partial(_redo, changes, phase.id, head), REDO),
        ]
        summary = f"the head, {phase.id}, has shipped"
        yield Problem(f"pointer.shipped.{phase.id}", summary, remedies, ("next_prompt.status",))


def _redo(changes: ChangeSet, name: str, head: Document) -> None:
    queued = changes.project.state.names("phases_queued")
    _unship(changes, [name])
    requeue(changes, head)
    changes.set_state(phases_queued=[name, *queued])


def skipped_work(changes: ChangeSet) -> Iterator[Problem]:
    project = changes.project
    first, seen = project.head, set()
    while first and (before := project.plans.open_predecessor(first)):
        if before in seen:
            return
        seen.add(before)
        first = before
    if first and first is not project.head:
        phase = project.queue.phase_of(first)
        remedy = Remedy(f"point at {phase.id}", partial(point_at, changes, phase))
        yield Problem(f"pointer.skips.{phase.id}", f"the head skips {phase.id}, which is still open", [remedy])


def missing_head(changes: ChangeSet) -> Iterator[Problem]:
    project = changes.project
    if not project.state.next_prompt and (waiting := project.queue.successor):
        remedy = Remedy(f"point at {waiting.id}", partial(point_at, changes, waiting))
        yield Problem(f"pointer.missing.{waiting.id}", f"there is no head, but {waiting.id} is waiting", [remedy])


def abandoned_head(changes: ChangeSet) -> Iterator[Problem]:
    git, head = changes.project.git, changes.project.head
    if not (head and head.status == "in-progress" and head.meta.get("branch") and git.head):
        return
    branch = head.meta["branch"]
    if branch not in refs.branch_names(git):
        remedy = Remedy("make it queued again, keeping the items that are done", partial(_abandon, changes, head))
        summary = f"{head.slug} was begun on the branch {branch}, which is gone"
        yield Problem(f"head.abandoned.{head.slug}", summary, [remedy])


def _abandon(changes: ChangeSet, head: Document) -> None:
    requeue(changes, head)
    changes.unset_meta(head.path, "branch")
