"""A command's edits, as a diff."""

from difflib import unified_diff

from casp_core.model.change_set import ChangeSet
from casp_core.render.json_data import Json, plain
from casp_core.render.style import Style
from casp_core.storage.transaction import Edit

_STYLES = {"+": "pass", "-": "fail", "@": "note"}


def diff_lines(edit: Edit) -> list[str]:
    old = "/dev/null" if edit.before is None else f"a/{edit.path}"
    new = "/dev/null" if edit.after is None else f"b/{edit.path}"
    diff = unified_diff(_lines(edit.before), _lines(edit.after), old, new, lineterm="")
    return list(diff) or [f"+++ b/{edit.path}"]


def _lines(content: bytes | None) -> list[str]:
    return (content or b"").decode(errors="replace").splitlines()


def dry_run_text(changes: ChangeSet, style: Style) -> list[str]:
    diff = [style(line.expandtabs(), _STYLES.get(line[:1])) for edit in changes.edits for line in diff_lines(edit)]
    return [
        *diff,
        style("Dry run: nothing was written. A real run would say:", "bold"),
        *(f"  {style(n)}" for n in changes.notes),
    ]


def changes_json(changes: ChangeSet, result: object = None) -> Json:
    """A writing command's result, with what it did."""
    done = {"notes": changes.notes, "changed": [edit.path for edit in changes.edits], "dry_run": changes.dry_run}
    if changes.dry_run:
        done["diff"] = [line for edit in changes.edits for line in diff_lines(edit)]
    return {**plain(result or {}), **done}
