"""Putting work off on purpose, and taking it up again."""

from typing import Any

from casp_core.project.documents import Document
from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError, UsageError
from casp_core.project.items import Item
from casp_core.project.project import Project
from casp_core.text import parse_date
from casp_core.workflow.drafting import draft_phase
from casp_core.workflow.lineup import line_of, prompt_at, prompt_for, put_in, take_out
from casp_core.workflow.live.leases import Caller
from casp_core.workflow.naming import known_phase, slug_from
from casp_core.workflow.plans.building import given
from casp_core.workflow.plans.holds import Holds
from casp_core.workflow.plans.refs import work_named
from casp_core.workflow.vetting import vet


def defer(draft: Draft, caller: Caller, ref: str, note: str | None, until: str | None) -> dict[str, Any]:
    target = work_named(draft.project, ref)
    node = target if isinstance(target, Item) else prompt_for(draft, target)
    project, ref = draft.project, draft.project.plans.ref_of(node)
    deferral = {
        "at": project.today,
        "until": until and parse_date(until),
        "note": given(note, "--note, saying why and what comes next,"),
    }
    if until is not None and not deferral["until"]:
        raise UsageError(f"--until must be a date such as 2026-09-01, not '{until}'")
    if not node.is_open:
        raise CaspError(f"{ref} is finished or removed, so there is nothing to defer")
    holds, deferral = Holds(project, caller, draft.dry_run), {key: value for key, value in deferral.items() if value}
    holds.require_free(node)
    if isinstance(node, Item):
        draft.set_meta(node.path, *node.place(), deferred=deferral)
    else:
        take_out(draft, node, "phases_backlog")
        draft.set_meta(node.path, next_after=None, deferred=deferral)
        requeue(draft, node)
    vet(draft, f"defer {ref}")
    if holds.on(node):
        with holds:
            holds.release(node)
    draft.notes.append(f"deferred {ref}" + f" until {deferral.get('until')}" * bool(until))
    return {"ref": ref, "deferred": deferral}


def requeue(draft: Draft, prompt: Document) -> None:
    """Make a prompt one that nobody has begun."""
    if prompt.status != "queued":
        draft.set_meta(prompt.path, status="queued")
    for key in ("branch", "started_at") if "started_at" in prompt.meta else ():
        draft.unset_meta(prompt.path, key)


def resume(draft: Draft, ref: str) -> dict[str, Any]:
    project = draft.project
    target = work_named(project, ref)
    if isinstance(target, Item) and target.deferred and target.is_open:
        if target.prompt.status == "shipped":
            ref = rehome(draft, target)
        else:
            draft.unset_meta(target.path, *target.place("deferred"))
            draft.notes.append(f"resumed {(ref := target.ref)}")
    elif not isinstance(target, Item) and target.id in _shelved(project):
        enqueue(draft, prompt_for(draft, target))
        ref = target.id
    else:
        raise CaspError(f"{ref} is not deferred; `casp plan backlog` shows what is")
    vet(draft, f"resume {ref}")
    return {"ref": ref}


def _shelved(project: Project) -> list[str]:
    backlog = [
        name for name in project.state.names("phases_backlog") if (p := project.queue.find(name)) is None or p.is_open
    ]
    return backlog + [project.queue.id_of(prompt) for prompt in project.plans.deferrals]


def enqueue(draft: Draft, prompt: Document) -> None:
    """Queue a phase last, or else just ahead of the first phase that waits for it."""
    project = draft.project
    plans = project.plans

    def waits(other: Document | None) -> bool:
        needs = (node for item in plans.items_of(other) if item.is_open for node in plans.needs(item))
        return any((node.prompt if isinstance(node, Item) else node) is prompt and node.is_open for node in needs)

    position = next((n for n, phase in enumerate(line_of(project, without=prompt)) if waits(phase.prompt)), None)
    # What follows it in the backlog stays there, and must not be drawn into the line by the chain.
    take_out(draft, prompt)
    draft.unset_meta(prompt.path, "deferred")
    put_in(draft, prompt.path, position)
    draft.notes.append(f"queued {project.queue.id_of(prompt)}")


def rehome(draft: Draft, item: Item) -> str:
    """Move a shipped phase's open item into a new phase of its own, and give its new reference."""
    project = draft.project
    plans, names = project.plans, (item.id, f"{item.phase}-{item.id}", f"{item.ref} {item.title}")
    slug = next(
        (slug for name in names if not known_phase(project, slug := slug_from(name))), slug_from(item.ref, True)
    )
    path, ref = draft_phase(draft, slug, item.title), f"{slug}/{item.id}"
    plan = plans.plan_of(item.prompt)
    draft.set_meta(path, **({"plan": plan.slug} if plan else {}), title=item.title)
    entry = item.prompt.meta["items"][item.place()[1]] | {"after": [plans.ref_of(node) for node in plans.needs(item)]}
    draft.append_meta(path, "items", value={key: value for key, value in entry.items() if value and key != "deferred"})
    draft.set_meta(item.path, *item.place(), removed={"at": project.today, "moved_to": ref})
    for other in plans.all_items:
        if other.is_open and item in plans.needs(other):
            after = [ref if plans.find(name, other.prompt) is item else name for name in other.after]
            draft.set_meta(other.path, *other.place(), after=after)
    enqueue(draft, prompt_at(draft, path))
    draft.notes.append(f"moved {item.ref} to {ref}")
    return ref
