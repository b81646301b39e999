"""Taking work out of the plan in a way that can be undone. Nothing is deleted."""

from typing import Any

from casp_core.project.documents import OPEN, Document
from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError
from casp_core.project.items import Item
from casp_core.project.plans import Node, Plan
from casp_core.project.project import Project
from casp_core.workflow.lineup import line_of, prompt_at, prompt_for, put_in, take_out
from casp_core.workflow.live.leases import Caller
from casp_core.workflow.plans.holds import Holds
from casp_core.workflow.plans.refs import anything_named
from casp_core.workflow.vetting import vet


def remove(draft: Draft, caller: Caller, ref: str) -> dict[str, Any]:
    target = anything_named(draft.project, ref)
    node = (
        target.document
        if isinstance(target, Plan)
        else target
        if isinstance(target, Item)
        else prompt_for(draft, target)
    )
    project = draft.project
    if node.is_removed if isinstance(node, Item) else node.status == "archived":
        raise CaspError(f"{ref} is already removed; `casp plan restore {ref}` brings it back")
    if not isinstance(node, Item) and node.status == "shipped":
        raise CaspError(f"{ref} has shipped, and history is not removed")
    leaving: list[Node] = [phase for phase in target.phases if phase.is_open] if isinstance(target, Plan) else [node]
    _require_unneeded(project, Holds(project, caller), leaving, ref)
    if isinstance(node, Item):
        draft.set_meta(node.path, *node.place(), removed={"at": project.today})
    elif isinstance(target, Plan):
        draft.set_meta(node.path, status="archived")
        for phase in leaving:
            _archive(draft, phase.path, with_plan="true")
    else:
        _archive(draft, node.path)
    vet(draft, f"remove {ref}")
    draft.notes.append(f"removed {ref}; `casp plan restore {ref}` brings it back")
    return {"ref": ref}


def _require_unneeded(project: Project, holds: Holds, leaving: list[Node], ref: str) -> None:
    plans = project.plans
    for node in leaving:
        holds.require_free(node)
    gone = {*leaving, *(item for node in leaving if not isinstance(node, Item) for item in plans.items_of(node))}
    for item in plans.all_items:
        if item.is_open and item not in gone and gone.intersection(plans.needs(item)):
            raise CaspError(
                f"{ref} cannot be removed while {item.ref} waits for it; finish that, or `casp plan remove {item.ref}`"
            )


def _archive(draft: Draft, path: str, **marks: str) -> None:
    """The prompt keeps a note of its place: the list that it was in, and the phase that came next."""
    prompt, project = prompt_at(draft, path), draft.project
    queue, line = project.queue, [phase.prompt or phase.id for phase in line_of(project)]
    home = "queue" if prompt in line else "backlog" if prompt in queue.listed_in("phases_backlog") else None
    archived = [follower for follower in queue.followers.get(prompt, ()) if follower.status == "archived"]
    following = next(iter([*archived, *line[line.index(prompt) + 1 :]]), None) if prompt in line else None
    before = queue.id_of(following) if isinstance(following, Document) else following
    note = {"at": project.today, "status": prompt.status, "from": home or "nowhere", "before": before} | marks
    take_out(draft, prompt)
    draft.set_meta(path, status="archived", removed={key: value for key, value in note.items() if value})


def _note_of(prompt: Document) -> dict[str, Any]:
    return note if isinstance(note := prompt.meta.get("removed"), dict) else {}


def restore(draft: Draft, ref: str) -> dict[str, Any]:
    project = draft.project
    target = anything_named(project, ref)
    if isinstance(target, Item) and target.is_removed:
        draft.unset_meta(target.path, *target.place("removed"))
    elif isinstance(target, Plan) and target.is_archived:
        draft.unset_meta(target.document.path, "status")
        for phase in (
            phase for phase in target.phases if phase.status == "archived" and "with_plan" in _note_of(phase)
        ):
            _unarchive(draft, phase.path)
    elif not isinstance(target, Item | Plan) and target.prompt and target.prompt.status == "archived":
        if (plan := project.plans.plan_of(target.prompt)) and plan.is_archived:
            raise CaspError(f"its plan is archived; `casp plan restore plan:{plan.slug}` brings that back first")
        _unarchive(draft, target.prompt.path)
    else:
        raise CaspError(f"{ref} has not been removed, so there is nothing to restore")
    vet(draft, f"restore {ref}")
    draft.notes.append(f"restored {ref}")
    return {"ref": ref}


def _unarchive(draft: Draft, path: str) -> None:
    prompt, project = prompt_at(draft, path), draft.project
    note = _note_of(prompt)
    home, position = note.get("from", "backlog" if prompt.meta.get("deferred") else "queue"), _place_of(project, prompt)
    take_out(draft, prompt, "phases_backlog" if home == "backlog" else None)
    draft.set_meta(path, status=note["status"] if note.get("status") in OPEN else "queued")
    draft.unset_meta(path, "removed")
    if home == "queue":
        put_in(draft, path, position)


def _place_of(project: Project, prompt: Document) -> int | None:
    """Ahead of what followed it, else behind what it followed; but never ahead of work that has begun."""
    queue, line = project.queue, line_of(project)
    positions = {phase.prompt or phase.id: n for n, phase in enumerate(line)}
    earliest = int(bool(project.head and project.head.status == "in-progress"))
    seen, following = set(), prompt
    while following not in seen and (name := _note_of(following).get("before")):
        seen.add(following)
        if (key := queue.find(str(name)) or str(name)) in positions:
            return max(earliest, positions[key])
        following = key if isinstance(key, Document) else following
    if before := project.plans.open_predecessor(prompt):
        return positions[before] + 1 if before in positions else None
    return earliest
