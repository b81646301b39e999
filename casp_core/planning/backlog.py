"""The work that is easy to lose sight of: deferred, due, blocked, stale and forgotten."""

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from casp_core.git import search
from casp_core.model.documents import Document
from casp_core.model.items import Deferral, Item
from casp_core.model.plans import Node
from casp_core.model.project import Project
from casp_core.model.queue import LISTS
from casp_core.planning.plan_views import View, deferral_view
from casp_core.text import parse_date

STALE_DAYS = 14
FORGOTTEN_DAYS = 30


def deferrals(project: Project) -> Iterator[tuple[Node, Deferral]]:
    yield from project.plans.deferrals.items()
    yield from ((item, item.deferred) for item in project.plans.all_items if item.deferred and item.is_open)


def unlisted(project: Project) -> list[Document]:
    """The open prompts that are in no list and no chain."""
    placed = {*project.plans.open_prompts, *project.plans.deferrals}.union(*map(project.queue.listed_in, LISTS))
    return [prompt for prompt in project.queue.open if prompt not in placed]


def _row(project: Project, node: Node, reason: str, **more: Any) -> View:
    title = node.title if isinstance(node, Item) else str(node.meta.get("title") or "")
    return {"ref": project.plans.ref_of(node), "title": title, "reason": reason, **more}


def _deferral_row(project: Project, node: Node, deferral: Deferral) -> View:
    if deferral.until:
        when = f"until {deferral.until}"
    elif deferral.at:
        when = f"since {deferral.at}"
    else:
        when = "with no date"
    return _row(project, node, f"deferred {when}: {deferral.note}", **deferral_view(deferral) or {})


def deferred(project: Project) -> list[View]:
    held_back = [_deferral_row(project, *pair) for pair in deferrals(project)]
    others = [phase for phase in project.queue.listed("phases_backlog") if phase.prompt not in project.plans.deferrals]
    return held_back + [{"ref": phase.id, "title": "", "reason": "in phases_backlog"} for phase in others]


def due(project: Project) -> list[View]:
    return [_deferral_row(project, node, held) for node, held in deferrals(project) if held.is_due(project.today)]


def blocked(project: Project) -> list[View]:
    plans, rows = project.plans, []
    for item in plans.all_items:
        if item.is_open and not plans.deferral_of(item) and (blockers := plans.blockers(item)):
            refs = [plans.ref_of(node) for node in blockers]
            rows.append(_row(project, item, f"waits for {', '.join(refs)}", blocked_by=refs))
    return rows


def stale(project: Project) -> list[View]:
    plans, rows = project.plans, []
    for prompt in project.queue.open:
        is_begun = prompt.status == "in-progress" or any(item.is_done for item in plans.items_of(prompt))
        day = _last_touched(project, prompt) if is_begun and prompt not in plans.deferrals else None
        if day and (project.today - day).days >= STALE_DAYS:
            rows.append(_row(project, prompt, f"begun, and untouched since {day}", since=str(day)))
    return rows


def _last_touched(project: Project, prompt: Document) -> date | None:
    git = project.git
    if git.problem or prompt.path in git.status(project.state.watched):
        modified = os.path.getmtime(os.path.join(project.root, prompt.path))
        saved: date | None = datetime.fromtimestamp(modified, UTC).date()
    else:
        saved = search.last_changed(git, prompt.path)
    noted = (parse_date(str(prompt.meta.get(key))) for key in ("started_at", "drafted_at"))
    days = [saved, *noted, *(item.done_at for item in project.plans.items_of(prompt))]
    return max((day for day in days if day and day <= project.today), default=None)


def is_forgotten(deferral: Deferral, today: date) -> bool:
    return not deferral.until and (not deferral.at or (today - deferral.at).days >= FORGOTTEN_DAYS)


def forgotten(project: Project) -> list[View]:
    old = [_deferral_row(project, node, held) for node, held in deferrals(project) if is_forgotten(held, project.today)]
    return old + [_row(project, prompt, "in no list and no chain") for prompt in unlisted(project)]


VIEWS = {view.__name__: view for view in (deferred, due, blocked, stale, forgotten)}
