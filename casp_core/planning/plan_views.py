"""Plans as plain data: what `--json` prints, and what every screen and page is drawn from."""

from datetime import date
from typing import Any

from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller
from casp_core.model.documents import Document
from casp_core.model.items import Deferral, Item
from casp_core.model.plans import Plan
from casp_core.model.project import Project
from casp_core.planning.refs import plan_named

View = dict[str, Any]


def deferral_view(deferral: Deferral | None) -> View | None:
    return {"at": _day(deferral.at), "until": _day(deferral.until), "note": deferral.note} if deferral else None


def _day(day: date | None) -> str | None:
    return str(day) if day else None


def obstacle(project: Project, holds: Holds, item: Item) -> str | None:
    """Why the caller cannot start an open item, as the rest of a sentence about it."""
    plans = project.plans
    if deferral := plans.deferral_of(item):
        when = f" until {deferral.until}" if deferral.until else ""
        return f"is deferred{when}: {deferral.note}"
    if blockers := plans.blockers(item):
        return f"waits for {', '.join(map(plans.ref_of, blockers))}"
    return f"is held by {holds.holder_of(item)}" if holds.against(item) else None


def item_view(project: Project, holds: Holds, item: Item) -> View:
    plans = project.plans
    blockers = [plans.ref_of(node) for node in plans.blockers(item)] if item.is_open else []
    if not item.is_open:
        state = "done" if item.is_done and not item.is_removed else "removed"
    elif plans.deferral_of(item):
        state = "deferred"
    else:
        state = "blocked" if blockers else "open"
    return {
        **{key: getattr(item, key) for key in ("ref", "title", "id", "phase", "kind", "need", "path")},
        "state": state,
        "after": [plans.ref_of(node) for node in plans.needs(item)],
        "blocked_by": blockers,
        "holder": holds.holder_of(item),
        "deferred": deferral_view(item.deferred) if item.is_open else None,
        "done": {"at": _day(item.done_at), "by": item.done_by, "evidence": item.evidence} if item.is_done else None,
    }


def progress_of(project: Project, prompts: list[Document]) -> View:
    """Removed work is not counted."""
    kept = [prompt for prompt in prompts if prompt.status != "archived"]
    items = [item for prompt in kept for item in project.plans.items_of(prompt) if not item.is_removed]
    shipped = sum(prompt.status == "shipped" for prompt in kept)
    return {
        "phases": len(kept),
        "phases_shipped": shipped,
        "items": len(items),
        "items_done": sum(i.is_done for i in items),
    }


def plan_view(project: Project, plan: Plan) -> View:
    return {
        "slug": plan.slug,
        "goal": plan.goal,
        "boundary": plan.boundary or None,
        "links": plan.links,
        "path": plan.document.path,
        "status": plan.status,
        "progress": progress_of(project, plan.phases),
    }


def _phase_view(project: Project, holds: Holds, prompt: Document) -> View:
    plans, before = project.plans, project.queue.predecessor(prompt)
    return {
        "id": project.queue.id_of(prompt),
        "title": str(prompt.meta.get("title") or ""),
        "path": prompt.path,
        "status": prompt.status,
        "is_head": prompt is project.head,
        "after": before and project.queue.id_of(before),
        "holder": holds.holder_of(prompt),
        "deferred": deferral_view(plans.deferrals.get(prompt)),
        "progress": progress_of(project, [prompt]),
        "items": [item_view(project, holds, item) for item in plans.items_of(prompt)],
    }


def whole_view(project: Project, name: str | None = None) -> View:
    """Each plan with its phases, shipped ones first and then in queue order; and the phases that are in no plan."""
    plans, queue, holds = project.plans, project.queue, Holds(project, Caller())
    only = None if name is None else plan_named(project, name)
    shipped = (queue.find(name) for name in project.state.names("phases_shipped"))
    ranks = {prompt: rank for rank, prompt in enumerate([*shipped, *plans.open_prompts])}

    def phases(prompts: list[Document]) -> list[View]:
        return [_phase_view(project, holds, p) for p in sorted(prompts, key=lambda p: ranks.get(p, len(ranks) + 1))]

    chosen = [only] if only else [plan for plan in plans.plans.values() if not plan.is_archived]
    loose = [] if only else [p for p in queue.prompts if (p.is_open or plans.items_of(p)) and not plans.plan_of(p)]
    return {
        "plans": [plan_view(project, plan) | {"phases": phases(plan.phases)} for plan in chosen],
        "unplanned": phases(loose),
    }
