"""`casp work`: following the directive table to where the caller should be."""

from collections.abc import Sequence
from typing import Any

from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller
from casp_core.engine.finding import Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.items import Item
from casp_core.model.project import Project
from casp_core.planning.log_lookup import declares
from casp_core.planning.plan_views import obstacle
from casp_core.planning.progress import offers
from casp_core.text import counted, shell_line, shorten
from casp_core.work.stage import directive, route, stage_of

Answer = dict[str, Any]
_SHOWN = 20
_GUARDS = {
    "continue": "{phase} is still open. Continue working.",
    "next": "{phase} is waiting. Start it.",
    "end": "{phase} has shipped, but its session is not closed. End it.",
}


def work(changes: ChangeSet, verb: str, caller: Caller, take: Sequence[str] = ()) -> Answer:
    """`commands` in the answer are what to run next, in order; `command` is the last of them."""
    report = Runner(changes.project).check()
    stage, wrong = stage_of(changes.project, report, changes.interrupted)
    path = route(stage, verb)
    answer: Answer = {"directive": directive(stage, verb), "reason": None, "stage": stage, "path": path}
    answer |= {"landed": None, "stage_after": stage}
    answer |= dict.fromkeys(("phase", "item", "remaining", "message", "command", "prompt"))
    if wrong:
        answer |= _inconsistent(wrong)
    elif answer["directive"].startswith("guard"):
        answer |= _guard(changes.project, path[-1])
    else:
        if path[-1] == "end":
            path.append("find")
        answer |= _proceed(changes, path[-1], caller, take, report)
    return answer | {"landed": path[-1], "command": answer["commands"][-1] if answer["commands"] else None}


def exit_code(answer: Answer) -> int:
    return int(answer["reason"] in ("open_work", "inconsistent"))


def _inconsistent(wrong: list[str]) -> Answer:
    return {
        "stage_after": "inconsistent",
        "reason": "inconsistent",
        "message": "The plan is inconsistent, so no work is handed over.",
        "problems": wrong[:_SHOWN],
        "commands": ["casp recover"],
    }


def _head(project: Project) -> Document:
    if not project.head:
        raise CaspError("there is no head; `casp work find` looks for work")
    return project.head


def _guard(project: Project, verb: str) -> Answer:
    line = project.queue.open_phases
    phase = line[0].id if line else project.queue.id_of(_head(project))
    return {
        "reason": "open_work",
        "phase": phase,
        "message": _GUARDS[verb].format(phase=phase),
        "commands": [f"casp work {verb}"],
    }


def _proceed(changes: ChangeSet, verb: str, caller: Caller, take: Sequence[str], report: Report) -> Answer:
    head, answer = changes.project.head, Answer()
    if head and head.status == "shipped":
        from casp_core.planning.shipping import close

        close(changes)
        answer["shipped"] = _summary(changes.before, head)
    if verb == "find":
        from casp_core.work.discovery import find

        answer |= find(changes, take)
    # Moving the pointer can bring a fault to light, such as a successor whose own predecessor is open.
    if changes.edits:
        report = Runner(changes.project).check()
    answer["stage_after"], wrong = stage_of(changes.project, report)
    if wrong:
        return answer | _inconsistent(wrong)
    answer["drift"] = [finding._asdict() for finding in report.worst_first][:_SHOWN]
    if verb == "next":
        _begin(changes)
        answer["stage_after"] = "active"
    return answer if verb == "find" else answer | _carry_on(changes.project, caller, report)


def _summary(project: Project, head: Document) -> Answer:
    plan = project.plans.plan_of(head)
    items = [item.ref for item in project.plans.items_of(head) if item.is_done and not item.is_removed]
    return {
        "phase": project.queue.id_of(head),
        "items": items[:_SHOWN],
        "plan_completed": plan.slug if plan and plan.is_complete else None,
        "phases_shipped": len(project.state.names("phases_shipped")),
    }


def _begin(changes: ChangeSet) -> None:
    project, head = changes.project, _head(changes.project)
    phase = project.queue.id_of(head)
    changes.set_meta(head.path, status="in-progress", started_at=project.today)
    if project.git.branch:
        changes.set_meta(head.path, branch=project.git.branch)
    changes.set_state(next_phase=phase)
    changes.notes.append(f"began {phase}")


def _carry_on(project: Project, caller: Caller, report: Report) -> Answer:
    head, holds = _head(project), Holds(project, caller)
    phase, remaining = project.queue.id_of(head), [item for item in project.plans.items_of(head) if item.is_open]
    answer = {
        "phase": phase,
        "remaining": len(remaining),
        "prompt": {"path": head.path, "text": project.read_text(head.path)},
    }
    if item := next(offers(project, holds, head), None):
        message = f"Do {item.ref} ({counted(len(remaining), 'open item')} in this phase): {item.title}"
        finish = f"{shell_line('casp plan done', item.ref)} --evidence commit:HEAD"
        return answer | {"reason": "next_item", "item": item.ref, "message": message, "commands": [finish]}
    if failures := [f for f in report.blocking if f.path == head.path and f.rule.startswith("CASP-PLAN-")]:
        message = f"{phase} cannot ship until these are mended. `casp plan defer {phase}` would put it off."
        obstacles = [f"{finding.rule} {finding.headline}" for finding in failures[:_SHOWN]]
        return answer | {"reason": "blocked", "message": message, "obstacles": obstacles, "commands": ["casp recover"]}
    if remaining and (unfinished := _in_the_way(project, head)):
        return answer | _blocked(project, holds, phase, unfinished)
    return answer | _ready_to_ship(project, head)


def _in_the_way(project: Project, head: Document) -> list[Item]:
    """The items for which the rules would refuse to ship the phase."""
    trial = ChangeSet(project)
    trial.set_meta(head.path, status="shipped")
    refused = {finding.id for finding in Runner(trial.project).check(["CASP-PLAN-004"]).blocking}
    return [item for item in project.plans.items_of(head) if f"plan.unfinished.{item.ref}" in refused]


def _blocked(project: Project, holds: Holds, phase: str, unfinished: list[Item]) -> Answer:
    obstacles = [f"{item.ref} {obstacle(project, holds, item)}" for item in unfinished[:_SHOWN]]
    words = [phase, "--note", shorten(" ".join(obstacles[0].split()), 200)]
    # The phase comes back when the first of its deferred items does.
    deferrals = filter(None, map(project.plans.deferral_of, unfinished))
    if days := [deferral.until for deferral in deferrals if deferral.until]:
        words += ["--until", str(min(days))]
    return {
        "reason": "blocked",
        "message": f"{phase} cannot go on or ship. Clear what is in its way, or put the phase off.",
        "obstacles": obstacles,
        "commands": [shell_line("casp plan defer", *words)],
    }


def _ready_to_ship(project: Project, head: Document) -> Answer:
    phase, commands = project.queue.phase_of(head), ["casp close --ship"]
    if not any(declares(project, log, phase) for log in project.logs.values()):
        commands.insert(0, shell_line("casp new log --slug", phase.id))
    message = f"{phase.id} has no item left to offer. When the prompt's work is done and committed, ship it."
    return {"reason": "ready_to_ship", "message": message, "commands": commands}
