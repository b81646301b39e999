"""What a fresh session needs to know, in a size that never floods it."""

import json
from typing import Any

from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.plans import Plan
from casp_core.model.project import Project
from casp_core.paths import STATE_FILE
from casp_core.planning import backlog
from casp_core.planning.plan_views import View, progress_of
from casp_core.planning.progress import offers
from casp_core.storage.transaction import Transaction
from casp_core.text import shorten
from casp_core.work.stage import stage_of

LIMIT = 4000
_CUTS = ((10, 300), (8, 160), (5, 160), (4, 100), (2, 80), (1, 30), (0, 10))
"""Ever smaller bounds on the entries of a list and the characters of a text."""


def brief(project: Project, caller: Caller) -> View:
    report = Runner(project).check()
    whole: View = {
        "stage": stage_of(project, report, Transaction(project.root).was_interrupted)[0],
        **dict.fromkeys(("plan", "phase", "next", "progress")),
        **{key: [] for key in ("held", "deferred", "done", "shipped")},
        "drift": [f"{f.severity.upper()} {f.rule} {f.headline}" for f in report.worst_first],
    }
    try:
        whole |= _work(project, Holds(project, caller))
    except CaspError as error:
        if not project.exists(STATE_FILE):
            raise
        whole["drift"] = whole["drift"] or [str(error)]
    lengths = {key: len(value) for key, value in whole.items() if isinstance(value, list)}
    for most, width in _CUTS:
        left_out = {key: length - most for key, length in lengths.items() if length > most}
        view: View = _cut(whole, most, width) | {"left_out": left_out}
        if len(json.dumps(view, indent=2)) < LIMIT - 200:
            break
    return view


def _cut(value: Any, most: int, width: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut(item, most, width) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut(item, most, width) for item in value[:most]]
    return shorten(value, max(width, 16)) if isinstance(value, str) else value


def _current_plan(project: Project) -> Plan | None:
    plans = project.plans
    queued = (plans.plan_of(prompt) for prompt in plans.open_prompts)
    others = sorted((plan for plan in plans.plans.values() if not plan.is_archived), key=lambda plan: plan.is_complete)
    return next(filter(None, queued), None) or next(iter(others), None)


def _work(project: Project, holds: Holds) -> View:
    plans, head, plan = project.plans, project.head, _current_plan(project)
    item = next(offers(project, holds), None)
    done = [item for item in reversed(plans.all_items) if item.is_done and not item.is_removed]
    # The list will be cut, and what was done in an open phase is the likeliest to be done again.
    done.sort(key=lambda item: not item.prompt.is_open)
    return {
        "plan": plan and {"slug": plan.slug, "goal": plan.goal, "boundary": plan.boundary or None},
        "phase": head and {"id": project.queue.id_of(head), "path": head.path, "status": head.status},
        "next": item and {"ref": item.ref, "title": item.title},
        "progress": progress_of(project, plan.phases) if plan else None,
        "held": [{"ref": plans.ref_of(node), "holder": holds.holder_of(node)} for node, _ in holds.held()],
        "deferred": [{"ref": row["ref"], "reason": row["reason"]} for row in backlog.deferred(project)],
        "done": [{"ref": item.ref, "title": item.title} for item in done],
        "shipped": project.state.names("phases_shipped")[::-1],
    }


def step_line(project: Project, caller: Caller) -> str:
    """`plan · phase · done/items · next item`, without the parts that do not apply."""
    head = project.head
    if not head:
        return "no head"
    plan, counts = project.plans.plan_of(head), progress_of(project, [head])
    item = next(offers(project, Holds(project, caller), head), None) if head.is_open else None
    tally = f"{counts['items_done']}/{counts['items']}" if counts["items"] else head.status
    return " · ".join(filter(None, (plan and plan.slug, project.queue.id_of(head), tally, item.id if item else None)))
