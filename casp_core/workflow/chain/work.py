"""`casp work`: following the directive table to where the caller should be."""

from collections.abc import Sequence
from typing import Any

from casp_core.engine.judge import Judge
from casp_core.project.documents import Document
from casp_core.project.draft import Draft
from casp_core.project.project import Project
from casp_core.text import counted, shell_line
from casp_core.workflow.chain.stage import directive, route, stage_of
from casp_core.workflow.live.leases import Caller
from casp_core.workflow.naming import id_of
from casp_core.workflow.plans.holds import Holds
from casp_core.workflow.plans.progress import offers
from casp_core.workflow.plans.views import obstacle

Answer = dict[str, Any]
_SHOWN = 20
_GUARDS = {
    "continue": "{phase} is still open. Continue working.",
    "next": "{phase} is waiting. Start it.",
    "end": "{phase} has shipped, but its session is not closed. End it.",
}


def work(draft: Draft, verb: str, caller: Caller, take: Sequence[str] = ()) -> Answer:
    """`commands` in the answer are what to run next, in order; `command` is the last of them."""
    project = draft.project
    report = Judge(project).check()
    stage, wrong = stage_of(project, report, draft.interrupted)
    answer: Answer = {"directive": directive(stage, verb), "reason": None, "stage": stage, "path": route(stage, verb)}
    answer |= dict.fromkeys(("landed", "stage_after", "phase", "item", "remaining", "message", "command", "prompt"))
    if wrong:
        message = "The plan is inconsistent, so no work is handed over."
        answer |= {
            "reason": "inconsistent",
            "message": message,
            "problems": wrong[:_SHOWN],
            "commands": ["casp recover"],
        }
    elif answer["directive"].startswith("guard"):
        answer |= _guard(project, answer["path"][-1])
    else:
        landed = answer["path"][-1]
        answer["path"] += ["find"] * (landed == "end")
        answer |= _proceed(draft, landed, caller, take)
        # Marking a head begun changes no verdict that matters here; moving the pointer may.
        if draft.edits and (landed != "next" or (project.head and not project.head.is_open)):
            report = Judge(draft.project).check()
        stage = stage_of(draft.project, report)[0] if draft.edits else stage
        answer["drift"] = [finding._asdict() for finding in dict.fromkeys(report.blocking + report.raised)][:_SHOWN]
    return answer | {
        "landed": answer["path"][-1],
        "stage_after": stage,
        "command": next(reversed(answer["commands"]), None),
    }


def exit_code(answer: Answer) -> int:
    return int(answer["directive"].startswith(("guard", "recover")))


def _guard(project: Project, verb: str) -> Answer:
    head, waiting = project.head, project.queue.successor
    assert head, "every stage with a guard has a head"
    phase = waiting.id if waiting and not head.is_open else id_of(project, head)
    return {
        "reason": "open_work",
        "phase": phase,
        "message": _GUARDS[verb].format(phase=phase),
        "commands": [f"casp work {verb}"],
    }


def _proceed(draft: Draft, verb: str, caller: Caller, take: Sequence[str]) -> Answer:
    head, answer = draft.project.head, {}
    if head and head.status == "shipped":
        from casp_core.workflow.shipping import close

        close(draft)
        answer["shipped"] = _summary(draft.before, head)
    if verb in ("end", "find"):
        from casp_core.workflow.chain.discovery import find

        return answer | find(draft, take)
    if verb == "next":
        _begin(draft)
    return answer | _carry_on(draft.project, caller)


def _summary(project: Project, head: Document) -> Answer:
    shipped, plan = project.state.names("phases_shipped"), project.plans.plan_of(head)
    items = [item.ref for item in project.plans.items_of(head) if item.is_done]
    complete = plan.slug if plan and plan.is_complete else None
    return {
        "phase": id_of(project, head),
        "items": items[:_SHOWN],
        "plan_completed": complete,
        "phases_shipped": len(shipped),
    }


def _begin(draft: Draft) -> None:
    project = draft.project
    assert project.head, "`next` proceeds only when there is work to begin"
    branch, phase = project.git.branch, id_of(project, project.head)
    draft.set_meta(
        project.head.path, status="in-progress", started_at=project.today, **({"branch": branch} if branch else {})
    )
    draft.set_state(next_phase=phase)
    draft.notes.append(f"began {phase}")


def _carry_on(project: Project, caller: Caller) -> Answer:
    head, holds = project.head, Holds(project, caller)
    assert head, "work is carried on only while the head is open"
    phase, remaining = id_of(project, head), [item for item in project.plans.items_of(head) if item.is_open]
    answer = {
        "phase": phase,
        "remaining": len(remaining),
        "prompt": {"path": head.path, "text": project.read_text(head.path)},
    }
    if item := next(offers(project, holds, head), None):
        message = f"Do {item.ref} ({counted(len(remaining), 'open item')} in this phase): {item.title}"
        finish = f"{shell_line('casp plan done', item.ref)} --evidence commit:HEAD"
        return answer | {"reason": "next_item", "item": item.ref, "message": message, "commands": [finish]}
    if remaining and (unfinished := _in_the_way(project, head)):
        obstacles = [f"{item.ref} {obstacle(project, holds, item)}" for item in remaining if item.ref in unfinished]
        message = f"{phase} cannot go on or ship. Clear what is in its way, or put the phase off."
        defer = f"{shell_line('casp plan defer', phase)} --note 'Blocked'"
        return answer | {"reason": "blocked", "message": message, "obstacles": obstacles[:_SHOWN], "commands": [defer]}
    return answer | _ready_to_ship(project, head, phase)


def _in_the_way(project: Project, head: Document) -> set[str]:
    """The items for which the rules would refuse to ship the phase."""
    trial = Draft(project)
    trial.set_meta(head.path, status="shipped")
    return {
        f.id.removeprefix("plan.unfinished.")
        for f in Judge(trial.project).check(["CASP-PLAN-004"]).blocking
        if f.path == head.path
    }


def _ready_to_ship(project: Project, head: Document, phase: str) -> Answer:
    from casp_core.project.queue import Phase
    from casp_core.workflow.logbook import declares

    logged = any(declares(project, log, Phase(phase, head)) for log in project.logs.values())
    commands = [shell_line("casp new log --slug", phase)] * (not logged) + ["casp close --ship"]
    message = f"{phase} has no item left to offer. When the prompt's work is done and committed, ship it."
    return {"reason": "ready_to_ship", "message": message, "commands": commands}
