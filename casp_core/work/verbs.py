"""`casp work`: following the directive table to where the caller should be."""

from collections.abc import Callable, Sequence
from functools import partial

from casp_core.claims.leases import Caller
from casp_core.engine.finding import Finding, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.project import Project
from casp_core.work.answer import Answer, Shipped, Step
from casp_core.work.stage import directive, route, stage_of
from casp_core.work.steps import SHOWN, next_step

_GUARDS = {
    "continue": "{phase} is still open. Continue working.",
    "next": "{phase} is waiting. Start it.",
    "end": "{phase} has shipped, but its session is not closed. End it.",
}


def work(changes: ChangeSet, verb: str, caller: Caller, take: Sequence[str] = ()) -> Answer:
    runner = Runner(changes.project)
    report = runner.check()
    stage, faults = stage_of(changes.project, report)
    path = route(stage, verb)
    answer = partial(Answer, directive(stage, verb), stage, path=path)
    if faults:
        return answer(stage, step=_inconsistent(faults))
    if directive(stage, verb).startswith("guard"):
        return answer(stage, step=_guard(changes.project, path[-1]))
    if path[-1] == "end":
        path.append("find")
    return _proceed(changes, path[-1], caller, take, runner, report, answer)


def _inconsistent(faults: list[Finding]) -> Step:
    problems = [finding.coded for finding in faults[:SHOWN]]
    return Step(
        "inconsistent", "The plan is inconsistent, so no work is handed over.", ["casp recover"], problems=problems
    )


def _head(project: Project) -> Document:
    if not project.head:
        raise CaspError("there is no head; `casp work find` looks for work")
    return project.head


def _guard(project: Project, verb: str) -> Step:
    waiting = project.queue.open_phases
    phase = waiting[0].id if waiting else project.queue.id_of(_head(project))
    return Step("open_work", _GUARDS[verb].format(phase=phase), [f"casp work {verb}"], phase)


def _proceed(
    changes: ChangeSet,
    verb: str,
    caller: Caller,
    take: Sequence[str],
    runner: Runner,
    report: Report,
    answer: Callable[..., Answer],
) -> Answer:
    answer, step = partial(answer, shipped=_pass_the_head_on(changes)), None
    if verb == "find":
        from casp_core.work.discovery import find

        discovery, step = find(changes, take)
        answer = partial(answer, discovery=discovery)
    # Moving the pointer can bring a fault to light, such as a successor whose own predecessor is open.
    if changes.edits:
        report = Runner(changes.project).check()
    stage, faults = stage_of(changes.project, report)
    if faults:
        return answer(stage, step=_inconsistent(faults))
    if verb == "next":
        _begin(changes)
        stage = "active"
    step = step or next_step(changes.project, _head(changes.project), caller, report, runner.rule_set)
    return answer(stage, step=step, drift=report.worst_first[:SHOWN])


def _pass_the_head_on(changes: ChangeSet) -> Shipped | None:
    """Close the session of a shipped head. A team that lets work wait without a head gets one here."""
    project, head = changes.project, changes.project.head
    if not head and (successor := project.queue.successor):
        from casp_core.planning.queue_edits import point_at

        point_at(changes, successor)
    if not (head and head.status == "shipped"):
        return None
    from casp_core.planning.shipping import close

    close(changes)
    plan = project.plans.plan_of(head)
    items = [item.ref for item in project.plans.items_of(head) if item.is_done and not item.is_removed]
    completed = plan.slug if plan and plan.is_complete else None
    return Shipped(project.queue.id_of(head), items[:SHOWN], completed, len(project.queue_state.shipped))


def _begin(changes: ChangeSet) -> None:
    project, head = changes.project, _head(changes.project)
    phase = project.queue.id_of(head)
    changes.set_meta(head.path, status="in-progress", started_at=project.today)
    if project.git.branch:
        changes.set_meta(head.path, branch=project.git.branch)
    changes.queue_state.name_head(phase)
    changes.notes.append(f"began {phase}")
