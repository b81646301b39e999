"""A command's edits, as a diff."""

from difflib import unified_diff
from typing import Any

from casp_core.model.change_set import Draft
from casp_core.render.style import Paint
from casp_core.storage.transaction import Edit

_STYLES = {"+": "pass", "-": "fail", "@": "note"}


def diff_lines(edit: Edit) -> list[str]:
    old = "/dev/null" if edit.before is None else f"a/{edit.path}"
    new = "/dev/null" if edit.after is None else f"b/{edit.path}"
    diff = unified_diff(_lines(edit.before), _lines(edit.after), old, new, lineterm="")
    return list(diff) or [f"+++ b/{edit.path}"]


def _lines(content: bytes | None) -> list[str]:
    return (content or b"").decode(errors="replace").splitlines()


def dry_run_text(draft: Draft, paint: Paint) -> list[str]:
    diff = [paint(line.expandtabs(), _STYLES.get(line[:1])) for edit in draft.edits for line in diff_lines(edit)]
    return [
        *diff,
        paint("Dry run: nothing was written. A real run would say:", "bold"),
        *(f"  {paint(n)}" for n in draft.notes),
    ]


def changes_json(draft: Draft) -> dict[str, Any]:
    found = {"notes": draft.notes, "changed": [edit.path for edit in draft.edits], "dry_run": draft.dry_run}
    if draft.dry_run:
        found["diff"] = [line for edit in draft.edits for line in diff_lines(edit)]
    return found
