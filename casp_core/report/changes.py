"""A command's edits, as a diff."""

from difflib import unified_diff
from typing import Any

from casp_core.project.draft import Draft
from casp_core.project.transaction import Edit
from casp_core.report.paint import Paint

_STYLES = {"+": "pass", "-": "fail", "@": "note"}


def diff_lines(edit: Edit) -> list[str]:
    before, after = ((side or b"").decode(errors="replace").splitlines() for side in edit[1:])
    old, new = (
        "/dev/null" if side is None else f"{mark}/{edit.path}" for mark, side in zip("ab", edit[1:], strict=True)
    )
    return list(unified_diff(before, after, old, new, lineterm="")) or [f"+++ b/{edit.path}"]


def dry_run_text(draft: Draft, paint: Paint) -> list[str]:
    diff = [paint(line.expandtabs(), _STYLES.get(line[:1])) for edit in draft.edits for line in diff_lines(edit)]
    return [
        *diff,
        paint("Dry run: nothing was written. A real run would say:", "bold"),
        *(f"  {paint(n)}" for n in draft.notes),
    ]


def changes_json(draft: Draft) -> dict[str, Any]:
    found = {"notes": draft.notes, "changed": [edit.path for edit in draft.edits], "dry_run": draft.dry_run}
    return found | {"diff": [line for edit in draft.edits for line in diff_lines(edit)]} if draft.dry_run else found
