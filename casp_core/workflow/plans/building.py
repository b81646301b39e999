"""Adding plans, phases and items, and putting phases in order."""

from typing import Any

from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError, UsageError
from casp_core.project.items import KINDS, Item
from casp_core.project.logs import slug_of
from casp_core.project.paths import PLANS_FOLDER
from casp_core.project.plans import Plan
from casp_core.project.project import Project
from casp_core.project.queue import Phase
from casp_core.workflow.drafting import create, draft_phase
from casp_core.workflow.lineup import line_of, prompt_for, put_in, take_out
from casp_core.workflow.naming import checked_slug, known_phase, phase_named, slug_from, words_of
from casp_core.workflow.plans import recall
from casp_core.workflow.plans.refs import plan_named, sound, work_named
from casp_core.workflow.scaffolds import FIRST_PHASE, untouched_first_prompt
from casp_core.workflow.vetting import vet

TEXT_LIMIT = 10_000


def given(text: str | None, what: str) -> str:
    if not (text and text.strip()):
        raise CaspError(f"{what} is needed, and cannot be blank")
    if len(text) > TEXT_LIMIT:
        raise CaspError(f"{what} is over the limit of {TEXT_LIMIT:,} characters; put the detail in the file's body")
    return text


def new_plan(
    draft: Draft, goal: str, slug: str | None, boundary: str | None, links: list[str], force: bool = False
) -> dict[str, Any]:
    project, goal = draft.project, given(goal, "a goal")
    if not force and (same := next((match for match in recall.find(project, goal, links) if match.is_same), None)):
        raise _already_planned(same.plan)
    slug = checked_slug(slug).lower() if slug is not None else slug_from(goal)
    if slug in project.plans.plans:
        raise CaspError(
            f"there is already a plan {slug}; `casp plan show {slug}` shows it, and --slug gives another name"
        )
    create(draft, path := f"{PLANS_FOLDER}/{slug}.md", f"---\n---\n\n# {slug}\n")
    draft.set_meta(
        path, **{key: value for key, value in (("goal", goal), ("boundary", boundary), ("links", links)) if value}
    )
    draft.notes.append(f"Give it a first phase with `casp plan add-phase {slug} TITLE`.")
    return {"plan": slug, "path": path}


def _already_planned(plan: Plan) -> CaspError:
    verb = "restore" if plan.is_archived else "show"
    standing = " (it is archived)" if plan.is_archived else " (it is complete)" if plan.is_complete else ""
    return CaspError(
        f"the plan {plan.slug} already has this goal{standing}: {plan.goal}",
        f"Continue it with `casp plan {verb} {plan.slug}`. If this is other work, add --force.",
    )


def _position_after(project: Project, line: list[Phase], name: str) -> int:
    before = phase_named(project, name)
    for position, phase in enumerate(line):
        if phase.id == before.id or (phase.prompt and phase.prompt is before.prompt):
            return position + 1
    if before.id in project.state.names("phases_shipped") or (before.prompt and before.prompt.status == "shipped"):
        return 0
    raise CaspError(f"{before.id} is not in the queue, so nothing can follow it; `casp status` shows the queue")


def add_phase(draft: Draft, plan_name: str, title: str, slug: str | None, after: str | None) -> dict[str, Any]:
    project, title = draft.project, given(title, "a title")
    if (plan := plan_named(project, plan_name)).is_archived:
        raise CaspError(f"the plan {plan.slug} is archived; `casp plan restore {plan.slug}` brings it back")
    slug = slug_of(checked_slug(slug) if slug is not None else slug_from(title))
    if (twin := known_phase(project, slug)) and (twin.prompt or twin.id in project.state.names("phases_shipped")):
        raise CaspError(f"there is already a phase {twin.id}, and ids are never reused; give another with --slug")
    position = None if after is None else _position_after(project, line_of(project), after)
    if after is None and (first := untouched_first_prompt(project)):
        _make_way(draft, first)
    path = draft_phase(draft, slug, title)
    draft.set_meta(path, plan=plan.slug, title=title)
    put_in(draft, path, position)
    vet(draft, f"add the phase {slug}")
    draft.notes.append(f"queued {slug}; add its items with `casp plan add-item {slug} TITLE`")
    return {"ref": twin.id if twin else slug, "plan": plan.slug, "path": path}


def _make_way(draft: Draft, path: str) -> None:
    project = draft.project
    take_out(draft, prompt_for(draft, phase_named(project, FIRST_PHASE)))
    draft.write(path, None)
    draft.notes.append(f"removed {path}, which nobody had touched")


def move(draft: Draft, name: str, after: str | None, first: bool) -> dict[str, Any]:
    if first == (after is not None):
        raise UsageError("say where it goes, with either --after PHASE or --first")
    phase = phase_named(draft.project, name)
    prompt = sound(prompt_for(draft, phase))
    project = draft.project
    if not prompt.is_open or prompt in project.plans.deferrals:
        helps = {
            "archived": "; `casp plan restore` brings it back",
            "queued": " and deferred; `casp plan resume` queues it",
        }
        raise CaspError(
            f"{phase.id} cannot be moved, because it is {prompt.status}{helps.get(prompt.status or '', '')}"
        )
    if after is not None and phase_named(project, after).id == phase.id:
        raise CaspError(f"{phase.id} cannot follow itself")
    take_out(draft, prompt)
    draft.set_meta(prompt.path, next_after=None)
    line = [other for other in line_of(draft.project) if not other.prompt or other.prompt.path != prompt.path]
    put_in(draft, prompt.path, 0 if after is None else _position_after(draft.project, line, after))
    vet(draft, f"move {phase.id} there")
    draft.notes.append(f"moved {phase.id} " + ("to the front" if first else f"after {after}"))
    return {"ref": phase.id}


def add_item(
    draft: Draft, name: str, title: str, id_: str | None, should: bool, kind: str | None, after: list[str]
) -> dict[str, Any]:
    phase, title = phase_named(draft.project, name), given(title, "a title")
    prompt = sound(prompt_for(draft, phase))
    project, items = draft.project, draft.project.plans.items_of(prompt)
    if not prompt.is_open:
        raise CaspError(
            f"{phase.id} is {prompt.status}, so it takes no more items; `casp plan add-phase` starts another"
        )
    if kind is not None and kind.lower() not in KINDS:
        raise UsageError(f"--kind is one of {', '.join(KINDS)}, not '{kind}'")
    if not isinstance(prompt.meta.get("items") or [], list):
        raise CaspError(f"{prompt.path}:{prompt.line_of('items')}: items must be a list")
    id_ = _new_id(items, title, id_)
    refs = [ref if "/" in ref or not project.plans.find(f"{phase.id}/{ref}") else f"{phase.id}/{ref}" for ref in after]
    needs = [_needed(draft, phase, ref) for ref in dict.fromkeys(refs)]
    entry = {"id": id_, "title": title, "kind": kind and kind.lower(), "need": should and "should", "after": needs}
    draft.append_meta(prompt.path, "items", value={key: value for key, value in entry.items() if value})
    vet(draft, f"add {phase.id}/{id_}")
    draft.notes.append(f"added {phase.id}/{id_}")
    return {"ref": f"{phase.id}/{id_}", "path": prompt.path}


def _new_id(items: list[Item], title: str, chosen: str | None) -> str:
    taken = {item.id.lower(): item for item in items}
    twin = next((item for item in items if item.title.casefold().split() == title.casefold().split()), None)
    id_ = checked_slug(chosen) if chosen is not None else slug_from(title)
    if chosen is None and not twin and id_ in taken and words_of(taken[id_].title) == words_of(title):
        id_ = slug_from(title, distinct=True)
    if twin := taken.get(id_.lower()) or (twin if twin and (chosen is None or not twin.is_removed) else None):
        way = (
            f"it was removed, and `casp plan restore {twin.ref}` brings it back"
            if twin.is_removed
            else "use another title or --id"
        )
        raise CaspError(f"{twin.ref} is already there, as '{twin.title}'; {way}")
    return id_


def _needed(draft: Draft, phase: Phase, ref: str) -> str:
    """A reference as `after` stores it."""
    if "/" not in ref and not known_phase(draft.project, ref):
        ref = f"{phase.id}/{ref}"
    target = work_named(draft.project, ref)
    if isinstance(target, Item):
        if target.is_removed:
            raise CaspError(f"{target.ref} was removed; `casp plan restore {target.ref}` brings it back")
        return target.id if target.phase == phase.id else target.ref
    return draft.project.queue.id_of(prompt_for(draft, target))
