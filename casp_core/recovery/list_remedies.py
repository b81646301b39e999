"""Remedies for lists that disagree with the prompts. None drops queued work or invents a log."""

import re
from collections.abc import Iterator
from functools import partial

import attrs

from casp_core.engine.finding import Finding
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import STATUSES, Document
from casp_core.model.logs import declared_phases
from casp_core.model.project import Project
from casp_core.model.queue import Phase
from casp_core.model.queue_state import QUEUED, SHIPPED
from casp_core.planning.deferral import move_to_backlog, requeue
from casp_core.planning.queue_edits import move_all_to_list, prompt_at, unlink
from casp_core.planning.shipping import ship
from casp_core.recovery.problems import MOVE_ON, REDO, Problem, Remedy

_FINISHED = r"ship|done|complete|finish|closed|merged|released|deliver|[✅✔✓]"
"""A status that says so is not made `queued` again unasked."""


def repeated_history(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    unique = list(dict.fromkeys(changes.project.queue_state.shipped))
    remedy = Remedy("keep the first entry of each", partial(changes.queue_state.set_list, SHIPPED, unique))
    yield Problem("lists.repeated", findings[0].label, [remedy])


def left_over_claims(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    from casp_core.planning.conversion import drop_left_overs

    remedy = Remedy(f"take out {findings[0].detail}", partial(drop_left_overs, changes))
    yield Problem("state.left_over", findings[0].label, [remedy])


def _phases(project: Project, findings: list[Finding]) -> dict[Phase, Finding]:
    return {Phase(f.subject, project.queue.find(f.subject)): f for f in findings if f.subject is not None}


def misfiled_phases(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    return refile(changes, [phase.prompt for phase in _phases(changes.project, findings) if phase.prompt])


def queued_without_a_status(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    """Of the prompts whose status is unknown, a list vouches for those that it queues."""
    queued = (phase.prompt for phase in changes.project.queue.listed(QUEUED))
    return refile(changes, [p for p in queued if p and not p.error and p.status not in STATUSES])


def refile(changes: ChangeSet, prompts: list[Document]) -> Iterator[Problem]:
    """Where a list and a prompt disagree, the prompt is the record."""
    remedies = {
        "shipped": ("move it to phases_shipped", _file_as_shipped),
        "archived": ("take it out of the lists, and pass the pointer on if it has it", unlink),
        "deferred": ("move it to phases_backlog, as its deferral says", move_to_backlog),
    }
    queue, groups = changes.project.queue, dict[str, list[Document]]()
    for prompt in dict.fromkeys(prompts):
        groups.setdefault("deferred" if prompt.is_open else prompt.status or "without a status", []).append(prompt)
    for standing, group in groups.items():
        summary, mend = remedies.get(standing, ("set its status to queued", _requeue_all))
        ways = [Remedy(summary, partial(mend, changes, [prompt.path for prompt in group]))]
        if standing not in remedies and re.search(_FINISHED, standing):
            ways = [attrs.evolve(ways[0], choice=REDO)]
            if all(_can_ship(changes.project, queue.phase_of(prompt)) for prompt in group):
                accept = partial(_accept, changes, list(map(queue.id_of, group)))
                ways.insert(0, Remedy("accept that it has shipped", accept, MOVE_ON))
        for name in map(queue.id_of, group):
            yield Problem(f"lists.{standing}.{name}", f"{name} is still to come, but its prompt is {standing}", ways)


def _file_as_shipped(changes: ChangeSet, paths: list[str]) -> None:
    phases = [changes.project.queue.phase_of(prompt_at(changes, path)) for path in paths]
    move_all_to_list(changes, changes.project, phases, SHIPPED)


def _requeue_all(changes: ChangeSet, paths: list[str]) -> None:
    for prompt in [prompt_at(changes, path) for path in paths]:
        requeue(changes, prompt)


def contradictions(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    phases = _phases(changes.project, findings)
    if shipped := [phase.prompt for phase in phases if phase.prompt and phase.prompt.status == "shipped"]:
        return refile(changes, shipped)
    return _disputed(changes, phases)


def _disputed(changes: ChangeSet, phases: dict[Phase, Finding]) -> Iterator[Problem]:
    """Phases that the history calls shipped, while a list or their own prompt holds them as open."""
    project, queue = changes.project, changes.project.queue
    queued = {phase.key for phase in (*queue.open_phases, *queue.listed(QUEUED))}
    logged = {queue.find(name) or name for log in project.logs.values() for name in declared_phases(log)}
    groups: dict[tuple[tuple[str, ...], bool], list[Phase]] = {}
    for phase in phases:
        ways = _ways_to_settle(project, phase, phase.key in logged)
        # History that no queue disputes is never taken back unasked.
        needs_a_choice = len(ways) > 1 or phase.key not in queued
        groups.setdefault((ways, needs_a_choice), []).append(phase)
    mends = {
        MOVE_ON: ("accept that it has shipped", _accept),
        REDO: ("move it from phases_shipped to the queue, to be done", _queue_again),
    }
    for (ways, needs_a_choice), group in groups.items():
        remedies = [
            Remedy(summary, partial(mend, changes, [phase.id for phase in group]), way if needs_a_choice else None)
            for way, (summary, mend) in mends.items()
            if way in ways
        ]
        for phase in group:
            summary = f"{phase.id} is listed as shipped, but is still open"
            yield Problem(f"lists.disputed.{phase.id}", summary, remedies, phases[phase])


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
    move_all_to_list(changes, project, phases, SHIPPED)
    for name in (phase.id for phase in phases if phase.prompt):
        ship(changes, Phase(name, changes.project.queue.find(name)))


def _queue_again(changes: ChangeSet, names: list[str]) -> None:
    project = changes.project
    move_all_to_list(changes, project, [Phase(name, project.queue.find(name)) for name in names], QUEUED)
    unship(changes, names)


def unship(changes: ChangeSet, names: list[str]) -> None:
    queue = changes.project.queue
    gone = {queue.find(name) or name for name in names}
    changes.queue_state.set_list(SHIPPED, [phase.id for phase in queue.listed(SHIPPED) if phase.key not in gone])
