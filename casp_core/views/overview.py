"""Everything that the HTML report shows. Each list is bounded, and counts what it left out."""

import os
from collections.abc import Callable
from datetime import date
from typing import NamedTuple, TypeVar

from casp_core.claims.guard import CLAIMS
from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller, Lease, Leases
from casp_core.engine.finding import PASS, Finding, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.documents import Document
from casp_core.model.project import Project
from casp_core.views import backlog
from casp_core.views.plan_cards import PlanCards, plan_cards
from casp_core.views.plans import Progress, progress_of
from casp_core.views.some import Some, some
from casp_core.views.status import Identity, Status, status
from casp_core.work.stage import stage_of

_T = TypeVar("_T")


class Stop(NamedTuple):
    """One phase on the queue's line."""

    id: str
    title: str
    status: str
    progress: Progress


class QueueLine(NamedTuple):
    """The queue. A head that has shipped is counted as shipped, but is drawn only as the head."""

    shipped: Some[Stop]
    """The latest first."""
    head: Stop | None
    pointer: str | None
    waiting: Some[Stop]
    counts: dict[str, int]


class Hold(NamedTuple):
    kind: str
    what: str
    holder: str
    lease: Lease | None
    """None for work that a branch has taken."""


class Deferrals(NamedTuple):
    listed: Some[backlog.BacklogRow]
    """What is due comes first."""
    due: set[str]


class Overview(NamedTuple):
    """The page. A part that cannot be read is None, with its cause in `unavailable`."""

    project: Identity
    today: date
    stage: str
    check: Report
    raised: Some[Finding]
    passed: Some[Finding]
    status: Status | None
    queue: QueueLine | None
    plans: PlanCards | None
    held: Some[Hold] | None
    deferred: Deferrals | None
    unavailable: dict[str, str]


def overview(project: Project) -> Overview:
    report, unavailable = Runner(project).check(), {}

    def part(name: str, read: Callable[[Project], _T]) -> _T | None:
        try:
            return read(project)
        except CaspError as error:
            unavailable[name] = str(error)
            return None

    standing = part("status", lambda project: status(project, report))
    return Overview(
        project=standing.project
        if standing and standing.project.name
        else Identity(os.path.basename(project.root), None),
        today=project.today,
        stage=stage_of(project, report)[0],
        check=report,
        raised=some(report.worst_first),
        passed=some([finding for finding in report.findings if finding.severity == PASS]),
        status=standing,
        queue=part("queue", _queue),
        plans=part("plans", plan_cards),
        held=part("held", _held),
        deferred=part("deferred", _deferred),
        unavailable=unavailable,
    )


def _queue(project: Project) -> QueueLine:
    def stop(name: str, prompt: Document | None) -> Stop:
        if not prompt:
            return Stop(name, "", "no prompt", progress_of(project, []))
        title = str(prompt.meta.get("title") or "")
        return Stop(name, title, prompt.status or "no status", progress_of(project, [prompt]))

    queue, head, names = project.queue, project.head, project.queue_state.shipped
    earlier = some([name for name in reversed(names) if not head or queue.find(name) is not head])
    waiting = some(list(queue.waiting()))
    return QueueLine(
        shipped=earlier.map(lambda name: stop(name, queue.find(name))),
        head=stop(queue.id_of(head), head) if head else None,
        pointer=project.queue_state.pointer,
        waiting=waiting.map(lambda phase: stop(*phase)),
        counts={
            "shipped": len(names),
            "head": int(head is not None and earlier.total == len(names)),
            "waiting": waiting.total,
            "backlog": len(project.queue_state.backlog),
        },
    )


def _held(project: Project) -> Some[Hold]:
    holds, paths = Holds(project, Caller()), Leases(project.root, CLAIMS)
    role = [Hold("role", "controller", lease.holder, lease) for lease in filter(None, [paths.controller])]
    work = [
        Hold("work", project.plans.ref_of(node), holds.holder_of(node) or "", hold if isinstance(hold, Lease) else None)
        for node, hold in holds.held()
    ]
    return some([*role, *work, *(Hold("path", lease.path, lease.holder, lease) for lease in paths.held)])


def _deferred(project: Project) -> Deferrals:
    due = {row.ref for row in backlog.due(project)}
    return Deferrals(some(sorted(backlog.deferred(project), key=lambda row: row.ref not in due)), due)
