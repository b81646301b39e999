"""Everything that the HTML report shows, as plain data. Each list is bounded, and counts what it left out."""

import os
from collections.abc import Callable
from typing import Any

from casp_core import __version__
from casp_core.claims.guard import CLAIMS
from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller, Leases, holder
from casp_core.engine.finding import PASS, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.documents import Document
from casp_core.model.evidence import split, unproven
from casp_core.model.project import Project
from casp_core.planning import backlog
from casp_core.planning.plan_views import View, progress_of, whole_view
from casp_core.storage.transaction import Transaction
from casp_core.views import status
from casp_core.work.stage import stage_of

_MOST_ROWS, _MOST_PLANS, _MOST_ITEMS, _MOST_EVIDENCE = 200, 100, 2000, 10
_PLANS_IN_FULL, _MOST_PHASES, _FEW_PHASES = 8, 40, 4


def overview(project: Project) -> View:
    """A part that cannot be read is None, with its cause in `unavailable`. The others are still there."""
    report = Runner(project).check()
    view: View = {
        "project": {"name": os.path.basename(project.root), "version": None},
        "today": str(project.today),
        "casp_version": __version__,
        "stage": stage_of(project, report, Transaction(project.root).was_interrupted)[0],
        "check": _check(report),
        "unavailable": {},
    }
    parts: dict[str, Callable[[Project], View]] = {
        "status": lambda project: status.status(project, report),
        "queue": _queue,
        "plans": _plans,
        "held": _held,
        "deferred": _deferred,
    }
    for name, part in parts.items():
        try:
            view[name] = part(project)
        except CaspError as error:
            view[name], view["unavailable"][name] = None, str(error)
    if view["status"] and view["status"]["project"]["name"]:
        view["project"] = view["status"]["project"]
    return view


def _some(rows: list[Any], most: int = _MOST_ROWS) -> View:
    return {"rows": rows[:most], "total": len(rows), "left_out": max(0, len(rows) - most)}


def _check(report: Report) -> View:
    return {
        "verdict": report.verdict,
        "summary": report.summary,
        "raised": _some([finding._asdict() for finding in report.worst_first]),
        "passed": _some([finding._asdict() for finding in report.findings if finding.severity == PASS]),
    }


def _stop(project: Project, name: str, prompt: Document | None) -> View:
    plan = prompt and project.plans.plan_of(prompt)
    return {
        "id": name,
        "title": str(prompt.meta.get("title") or "") if prompt else "",
        "status": (prompt.status or "no status") if prompt else "no prompt",
        "plan": plan and plan.slug,
        "progress": progress_of(project, [prompt] if prompt else []),
    }


def _queue(project: Project) -> View:
    """`shipped` has the latest first. A head that has shipped is counted there, but is drawn only as the head."""
    queue, head, names = project.queue, project.head, project.state.names("phases_shipped")
    earlier = [name for name in reversed(names) if not head or queue.find(name) is not head]
    shipped, waiting = _some(earlier), _some(list(queue.waiting()))
    counts = {
        "shipped": len(names),
        "head": int(head is not None and len(earlier) == len(names)),
        "waiting": waiting["total"],
        "backlog": len(project.state.names("phases_backlog")),
    }
    return {
        "shipped": shipped | {"rows": [_stop(project, name, queue.find(name)) for name in shipped["rows"]]},
        "head": head and _stop(project, project.queue.id_of(head), head),
        "pointer": project.state.next_prompt,
        "waiting": waiting | {"rows": [_stop(project, *phase) for phase in waiting["rows"]]},
        "counts": counts,
    }


def _plans(project: Project) -> View:
    """The plan at work comes first. Phases that are in no plan but have items make a last group, with no slug."""
    whole = whole_view(project)
    groups = sorted(whole["plans"], key=lambda g: (not any(p["is_head"] for p in g["phases"]), g["status"] != "open"))
    plans = _some(groups, _MOST_PLANS)
    if loose := [phase for phase in whole["unplanned"] if phase["items"]]:
        prompts = [prompt for prompt in project.plans.items if not project.plans.plan_of(prompt)]
        plans["rows"].append({"slug": None, "phases": loose, "progress": progress_of(project, prompts)})
    for n, group in enumerate(plans["rows"]):
        group |= _window(group["phases"], _MOST_PHASES if n < _PLANS_IN_FULL else _FEW_PHASES)
    _fill([phase for group in plans["rows"] for phase in group["phases"]], _doubts(project))
    return plans | {"in_full": _PLANS_IN_FULL, "progress": progress_of(project, list(project.plans.items))}


def _window(phases: list[View], most: int) -> View:
    """The phases around the first that has not shipped."""
    kept = sorted((p for p in phases if p["status"] != "archived"), key=lambda phase: phase["status"] != "shipped")
    shipped = sum(phase["status"] == "shipped" for phase in kept)
    start = max(0, min(shipped - most // 4, len(kept) - most))
    return {"phases": kept[start : start + most], "earlier": start, "later": max(0, len(kept) - start - most)}


def _doubts(project: Project) -> dict[str, str] | None:
    """Why each piece of evidence does not resolve. None if that cannot be known, as without git."""
    try:
        return {row.text: row.cause for row in unproven(project, project.plans.all_items)}
    except CaspError:
        return None


def _fill(phases: list[View], doubts: dict[str, str] | None) -> None:
    """Share the page's room for items among the phases: the head first, and shipped ones last."""
    room = _MOST_ITEMS
    for phase in sorted(phases, key=lambda phase: (not phase["is_head"], phase["status"] == "shipped")):
        phase["items"] = _some([item for item in phase["items"] if item["state"] != "removed"], min(room, _MOST_ROWS))
        room -= len(phase["items"]["rows"])
        for item in phase["items"]["rows"]:
            texts = item["done"]["evidence"] if item["done"] else []
            item["evidence"] = _some([_evidence(text, doubts) for text in texts], _MOST_EVIDENCE)


def _evidence(text: str, doubts: dict[str, str] | None) -> View:
    kind, value = split(text)
    cause = (doubts or {}).get(text)
    standing = "broken" if cause else "unverified" if kind == "url" or doubts is None else "verified"
    return {"kind": kind, "value": value, "standing": standing, "cause": cause}


def _held(project: Project) -> View:
    plans, holds, paths = project.plans, Holds(project, Caller()), Leases(project.root, CLAIMS)

    def held(kind: str, what: str, row: View, who: str | None = None) -> View:
        return {
            "kind": kind,
            "what": what,
            "holder": who or holder(row),
            "until": row["expires_at"],
            "note": row.get("note"),
        }

    work = [held("work", plans.ref_of(node), row, holds.holder_of(node)) for node, row in holds.held()]
    role = [held("role", "controller", paths.controller)] if paths.controller else []
    return _some([*role, *work, *(held("path", row["path"], row) for row in paths.rows)])


def _deferred(project: Project) -> View:
    """What is due comes first."""
    due = {row["ref"] for row in backlog.due(project)}
    rows = [{"note": None, "until": None, "at": None, "due": r["ref"] in due} | r for r in backlog.deferred(project)]
    return _some(sorted(rows, key=lambda row: not row["due"])) | {"due": len(due)}
