"""Changes to the state, and the commits that await an audit, as text and JSON."""

import json
from collections import Counter
from typing import Any

from casp_core.engine.finding import FAIL, PASS
from casp_core.render.json_data import Json, fields
from casp_core.render.style import Style
from casp_core.text import counted
from casp_core.views.history import Audit, FieldChange, StateDiff

_SHOWN = 30


def state_diff_json(diff: StateDiff) -> Json:
    return {"from": diff.older, "to": diff.newer} | fields(diff, "changes")


def audit_json(audit: Audit) -> Json:
    count = {"unauditedCount": -1 if audit.is_orphaned else len(audit.commits)}
    lists = fields(audit, "commits", "files")
    return fields(audit, "watermark", "head") | count | lists | {"watermarkOrphaned": audit.is_orphaned}


def state_diff_text(diff: StateDiff, style: Style) -> list[str]:
    lines = [style(f"casp/state.json · {diff.older} → {diff.newer}", "bold")]
    for change in diff.changes:
        removed, added = _removed_and_added(change)
        remark = "" if removed or added else " (the same entries, reordered)"
        lines.append(f"  {style(change.field)}{remark}")
        lines += [f"    {style(f'- {entry}', FAIL)}" for entry in removed]
        lines += [f"    {style(f'+ {entry}', PASS)}" for entry in added]
    if not diff.changes:
        lines.append("  nothing changed")
    return lines


def _removed_and_added(change: FieldChange) -> tuple[list[str], list[str]]:
    before, after = change.before, change.after
    if isinstance(before, list) and isinstance(after, list):
        old, new = Counter(map(_spelled, before)), Counter(map(_spelled, after))
        return list((old - new).elements()), list((new - old).elements())
    removed = [] if change.op == "added" else [_spelled(before)]
    added = [] if change.op == "removed" else [_spelled(after)]
    return removed, added


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def audit_text(audit: Audit, shallow: bool, style: Style) -> list[str]:
    mark = audit.watermark
    if audit.is_orphaned and shallow:
        return [style(f"last_deep_audit, {mark}, is not in this shallow clone; run `git fetch --unshallow`")]
    if audit.is_orphaned:
        return [style(f"last_deep_audit, {mark}, is not in HEAD's history; `casp audit bump REV` resets it")]
    amount = f"{counted(len(audit.commits), 'commit')} and {counted(len(audit.files), 'file')}"
    lines = [style(f"{amount} since the audit of {mark}" if mark else f"{amount} have never been audited", "bold")]
    for rows in (audit.commits, audit.files):
        lines += [f"  {style(row)}" for row in rows[:_SHOWN]]
        if len(rows) > _SHOWN:
            lines.append(f"  … and {len(rows) - _SHOWN} more")
    return lines
