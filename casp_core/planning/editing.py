"""Changing how planned work is proved, and what it may touch."""

from casp_core.errors import CaspError, UsageError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import require_sound
from casp_core.model.items import Item
from casp_core.model.plans import Plan
from casp_core.model.scope import Scope
from casp_core.planning.building import set_scope
from casp_core.planning.queue_edits import prompt_for
from casp_core.planning.refs import anything_named, why_closed
from casp_core.planning.results import Changed
from casp_core.planning.validation import validate
from casp_core.planning.wording import given


def edit(changes: ChangeSet, ref: str, title: str | None, verify: str | None, scope: Scope) -> Changed:
    """What is not given stays. An empty command or glob takes the setting away."""
    target, has_scope = anything_named(changes.project, ref), bool(scope.only or scope.never)
    if title is None and verify is None and not has_scope:
        raise UsageError("say what to change, with --title, --verify, --only or --never")
    if isinstance(target, Item):
        if has_scope:
            raise UsageError(f"{target.ref} is an item, and a scope belongs to a phase or a plan")
        _edit_item(changes, target, title, verify)
    elif verify is not None:
        raise UsageError(f"--verify belongs to an item, and {ref} is none")
    else:
        document = target.document if isinstance(target, Plan) else prompt_for(changes, target)
        require_sound(document)
        if title is not None:
            changes.set_meta(
                document.path, **{"goal" if isinstance(target, Plan) else "title": given(title, "a title")}
            )
        set_scope(changes, document.path, scope)
    validate(changes, f"edit {ref}")
    changes.notes.append(f"edited {ref}")
    return Changed(ref)


def _edit_item(changes: ChangeSet, item: Item, title: str | None, verify: str | None) -> None:
    if not item.is_open:
        raise CaspError(f"{item.ref} cannot be edited: {why_closed(changes.project, item)}")
    if title is not None:
        changes.set_meta(item.path, *item.place(), title=given(title, "a title"))
    if verify and verify.strip():
        changes.set_meta(item.path, *item.place(), verify=given(verify, "a command").strip())
    elif verify is not None:
        changes.unset_meta(item.path, *item.place("verify"))
