"""Taking up an item, and finishing it."""

from collections.abc import Iterator
from typing import Any

from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller
from casp_core.errors import CaspError
from casp_core.git.repository import is_hex
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.evidence import FORMS, ignored, split, unproven
from casp_core.model.items import Item
from casp_core.model.plans import Node
from casp_core.model.project import Project
from casp_core.planning.plan_views import item_view, obstacle
from casp_core.planning.refs import item_named, why_closed, work_named
from casp_core.planning.validation import validate


def offers(project: Project, holds: Holds, prompt: Document | None = None) -> Iterator[Item]:
    """The items that the caller could start now, in queue order; with a prompt, only its own."""
    plans = project.plans
    return (item for item in (plans.ready_in(prompt) if prompt else plans.ready()) if not holds.against(item))


def next_item(project: Project, holds: Holds, ttl: float | None = None) -> dict[str, Any]:
    """With a `ttl`, the item is claimed in the same step."""
    item = next(offers(project, holds), None)
    if item and ttl is not None:
        # That first look did the slow reading, so the lock is held only for this one.
        with holds:
            if item := next(offers(project, holds), None):
                holds.take(item, ttl)
    if item:
        return item_view(project, holds, item) | {"claimed": ttl is not None}
    plans = project.plans
    first = next((item for prompt in plans.open_prompts for item in plans.items_of(prompt) if item.is_open), None)
    why = f"{first.ref} {obstacle(project, holds, first)}" if first else "no queued phase has an open item"
    reason = f"nothing can be started: {why}; `casp work continue` says what to do"
    return {"ref": None, "title": None, "reason": reason}


def _node(project: Project, ref: str) -> Node:
    target = work_named(project, ref)
    node = target if isinstance(target, Item) else target.prompt
    if not node:
        raise CaspError(f"{ref} has no prompt yet; `casp new prompt --slug {ref}` drafts one")
    return node


def claim(project: Project, holds: Holds, ref: str, ttl: float) -> dict[str, Any]:
    node = _node(project, ref)
    if not node.is_open:
        raise CaspError(f"{ref} cannot be claimed: {why_closed(project, node)}")
    with holds:
        row = holds.take(node, ttl)
    return {"ref": project.plans.ref_of(node), "owner": row["owner"], "expires_at": row["expires_at"]}


def release(project: Project, holds: Holds, ref: str) -> dict[str, Any]:
    node = _node(project, ref)
    with holds:
        return {"ref": project.plans.ref_of(node), "released": holds.release(node)}


def clear(project: Project, holds: Holds) -> dict[str, Any]:
    project.require()
    with holds:
        return {"released": holds.clear()}


def done(changes: ChangeSet, caller: Caller, ref: str, evidence: list[str], ttl: float) -> dict[str, Any]:
    project = changes.project
    item, plans = item_named(project, ref), project.plans
    # Evidence that is missing or no longer resolves may be replaced.
    is_proven = item.is_done and item.evidence and not unproven(project, [item])
    if is_proven or item.is_removed or item.prompt.status == "archived":
        raise CaspError(f"{item.ref} cannot be marked done: {why_closed(project, item)}")
    evidence = [_pinned(project, text) for text in evidence if text.strip()]
    if not evidence:
        raise CaspError(f"{item.ref} needs proof: add --evidence with {FORMS}")
    if local := ignored(project, evidence):
        raise CaspError(f"{item.ref} cannot cite {local[0]}: git ignores it, so no clone has it; give other --evidence")
    if blockers := plans.blockers(item):
        names = ", ".join(map(plans.ref_of, blockers))
        raise CaspError(f"{item.ref} is blocked: it waits for {names}; `casp plan next` offers what can be done now")
    proof = {"at": project.today, "by": caller.name, "evidence": list(dict.fromkeys(evidence))}
    changes.set_meta(item.path, *item.place(), done=proof)
    changes.unset_meta(item.path, *item.place("deferred"))
    validate(changes, f"mark {item.ref} done", forbidden_id=f"plan.unproven.{item.ref}")
    with Holds(project, caller, changes.dry_run) as holds:
        holds.take(item, ttl, done=True)
    changes.notes.append(f"{item.ref} is done")
    return {"ref": item.ref, "evidence": proof["evidence"]}


def _pinned(project: Project, evidence: str) -> str:
    """A name such as HEAD moves on, so the commit's own id is what is stored."""
    kind, value = split(evidence)
    short = project.git.short(value) if kind == "commit" and not is_hex(value) else None
    return f"commit:{short}" if short else evidence.strip()


def reopen(changes: ChangeSet, caller: Caller, ref: str) -> dict[str, Any]:
    item = item_named(changes.project, ref)
    if not item.is_done:
        raise CaspError(f"{item.ref} is not done, so there is nothing to reopen; `casp plan show` has its state")
    holds = Holds(changes.project, caller, changes.dry_run)
    changes.unset_meta(item.path, *item.place("done"))
    validate(changes, f"reopen {item.ref}")
    with holds:
        holds.release(item, whoever=True)
    changes.notes.append(f"{item.ref} is open again")
    return {"ref": item.ref}
