"""Remedies for a pointer that is not at the work to do next."""

from collections.abc import Iterator
from functools import partial

from casp_core.engine.finding import Finding
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.queue_state import QUEUED
from casp_core.planning.deferral import requeue
from casp_core.planning.queue_edits import point_at
from casp_core.planning.shipping import move_on
from casp_core.recovery.list_remedies import refile, unship
from casp_core.recovery.problems import MOVE_ON, REDO, Problem, Remedy


def lost_pointer(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    pointer = changes.project.queue_state.as_written.next_prompt
    remedy = Remedy("point it at the first open phase, or at nothing if there is none", partial(_repoint, changes))
    yield Problem("pointer.lost", f"next_prompt names no prompt: {pointer}", [remedy])


def _repoint(changes: ChangeSet) -> None:
    name = changes.project.queue_state.next_phase
    changes.queue_state.point_at(name or None, None)
    queue = changes.project.queue
    named = queue.find(name)
    point_at(changes, queue.phase_of(named) if named and named.is_open else queue.successor)


def unusable_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    """Any file can be pointed at, and a README or a log must not be made into a prompt."""
    head = changes.project.head
    if head and not head.conflict_line:
        if not (head.status or head in changes.project.prompts):
            yield from lost_pointer(changes, findings)
        elif not head.error:
            yield from refile(changes, [head])


def deferred_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    return refile(changes, [head] if (head := changes.project.head) else [])


def closed_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    project, head = changes.project, changes.project.head
    if not head:
        return
    phase, waiting = project.queue.phase_of(head), project.queue.successor
    if head.status != "shipped" or phase.id not in project.queue_state.shipped:
        yield from unusable_head(changes, findings)
        return
    remedies = [
        Remedy(f"point at {waiting.id if waiting else 'nothing'}", partial(move_on, changes, project, phase), MOVE_ON),
        Remedy(f"queue {phase.id} again, to redo it on purpose", partial(_redo, changes, phase.id, head), REDO),
    ]
    yield Problem(f"pointer.shipped.{phase.id}", f"the head, {phase.id}, has shipped", remedies, findings[0])


def _redo(changes: ChangeSet, name: str, head: Document) -> None:
    others = [other for other in changes.project.queue_state.queued if other != name]
    unship(changes, [name])
    requeue(changes, head)
    changes.queue_state.set_list(QUEUED, [name, *others])


def skipped_work(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    project = changes.project
    first, seen = project.head, set()
    while first and (before := project.queue.open_predecessor(first)):
        if before in seen:
            return
        seen.add(before)
        first = before
    if first:
        phase = project.queue.phase_of(first)
        remedy = Remedy(f"point at {phase.id}", partial(point_at, changes, phase))
        yield Problem(f"pointer.skips.{phase.id}", f"the head skips {phase.id}, which is still open", [remedy])


def missing_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    if waiting := changes.project.queue.successor:
        remedy = Remedy(f"point at {waiting.id}", partial(point_at, changes, waiting))
        yield Problem(f"pointer.missing.{waiting.id}", f"there is no head, but {waiting.id} is waiting", [remedy])


def misnamed_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    if name := findings[0].expected:
        remedy = Remedy(f"set it to {name}", partial(changes.queue_state.name_head, name))
        yield Problem(
            f"pointer.misnamed.{name}", f"next_phase is {findings[0].actual}, but the head is {name}", [remedy]
        )


def abandoned_head(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    if head := changes.project.head:
        remedy = Remedy("make it queued again, keeping the items that are done", partial(_abandon, changes, head))
        summary = f"{head.slug} was begun on the branch {head.meta['branch']}, which is gone"
        yield Problem(f"head.abandoned.{head.slug}", summary, [remedy])


def _abandon(changes: ChangeSet, head: Document) -> None:
    requeue(changes, head)
    changes.unset_meta(head.path, "branch")
