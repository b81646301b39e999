"""The work that is easy to lose sight of: deferred, due, blocked, stale and forgotten."""

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from casp_core.project.documents import Document
from casp_core.project.git import search
from casp_core.project.items import Deferral, Item
from casp_core.project.plans import Node
from casp_core.project.project import Project
from casp_core.project.queue import LISTS
from casp_core.text import parse_date
from casp_core.workflow.plans.views import View, deferral_view

STALE_DAYS = 14
FORGOTTEN_DAYS = 30


def deferrals(project: Project) -> Iterator[tuple[Node, Deferral]]:
    yield from project.plans.deferrals.items()
    yield from ((item, item.deferred) for item in project.plans.all_items if item.deferred and item.is_open)


def unlisted(project: Project) -> list[Document]:
    """The open prompts that are in no list and no chain."""
    placed = {*project.plans.line, *project.plans.deferrals}.union(*map(project.queue.listed_in, LISTS))
    return [prompt for prompt in project.queue.open if prompt not in placed]


def _row(project: Project, node: Node, reason: str, **more: Any) -> View:
    title = node.title if isinstance(node, Item) else str(node.meta.get("title") or "")
    return {"ref": project.plans.ref_of(node), "title": title, "reason": reason, **more}


def _deferral_row(project: Project, node: Node, deferral: Deferral) -> View:
    when = f"until {deferral.until}" if deferral.until else f"since {deferral.at}" if deferral.at else "with no date"
    return _row(project, node, f"deferred {when}: {deferral.note}", **deferral_view(deferral) or {})


def deferred(project: Project) -> list[View]:
    held_back = [_deferral_row(project, *pair) for pair in deferrals(project)]
    names = [
        name
        for name in project.state.names("phases_backlog")
        if project.queue.find(name) not in project.plans.deferrals
    ]
    return held_back + [{"ref": name, "title": "", "reason": "in phases_backlog"} for name in names]


def due(project: Project) -> list[View]:
    return [_deferral_row(project, node, held) for node, held in deferrals(project) if held.is_due(project.today)]


def blocked(project: Project) -> list[View]:
    plans = project.plans
    waiting = ((item, plans.blockers(item)) for item in plans.all_items if item.is_open and not plans.deferral_of(item))
    named = ((item, list(map(plans.ref_of, blockers))) for item, blockers in waiting if blockers)
    return [_row(project, item, f"waits for {', '.join(refs)}", blocked_by=refs) for item, refs in named]


def stale(project: Project) -> list[View]:
    plans = project.plans
    begun = [p for p in project.queue.open if p.status == "in-progress" or any(i.is_done for i in plans.items_of(p))]
    touched = ((prompt, _last_touched(project, prompt)) for prompt in begun if prompt not in plans.deferrals)
    old = ((prompt, day) for prompt, day in touched if day and (project.today - day).days >= STALE_DAYS)
    return [_row(project, prompt, f"begun, and untouched since {day}", since=str(day)) for prompt, day in old]


def _last_touched(project: Project, prompt: Document) -> date | None:
    git = project.git
    if git.problem or prompt.path in git.status(project.state.watched):
        saved: date | None = datetime.fromtimestamp(
            os.path.getmtime(os.path.join(project.root, prompt.path)), UTC
        ).date()
    else:
        saved = search.last_changed(git, prompt.path)
    noted = (parse_date(str(prompt.meta.get(key))) for key in ("started_at", "drafted_at"))
    days = [saved, *noted, *(item.done_at for item in project.plans.items_of(prompt))]
    return max((day for day in days if day and day <= project.today), default=None)


def forgotten(project: Project) -> list[View]:
    undated = ((node, held) for node, held in deferrals(project) if not held.until)
    old = [(node, held) for node, held in undated if not held.at or (project.today - held.at).days >= FORGOTTEN_DAYS]
    return [_deferral_row(project, *pair) for pair in old] + [
        _row(project, p, "in no list and no chain") for p in unlisted(project)
    ]


VIEWS = {view.__name__: view for view in (deferred, due, blocked, stale, forgotten)}
