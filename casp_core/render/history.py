"""Changes to the state, and the commits that await an audit, as text."""

import json
from typing import Any

from casp_core.engine.finding import FAIL, PASS
from casp_core.render.style import Style
from casp_core.text import counted

_SHOWN = 30


def state_diff_text(diff: dict[str, Any], style: Style) -> list[str]:
    lines = [style(f"casp/state.json · {diff['from']} → {diff['to']}", "bold")]
    for change in diff["changes"]:
        removed, added = _removed_and_added(change)
        remark = "" if removed or added else " (the same entries, reordered or repeated)"
        lines.append(f"  {style(change['field'])}{remark}")
        lines += [f"    {style(f'- {entry}', FAIL)}" for entry in removed]
        lines += [f"    {style(f'+ {entry}', PASS)}" for entry in added]
    if not diff["changes"]:
        lines.append("  nothing changed")
    return lines


def _removed_and_added(change: dict[str, Any]) -> tuple[list[str], list[str]]:
    before, after = change["before"], change["after"]
    if isinstance(before, list) and isinstance(after, list):
        old, new = dict.fromkeys(map(_spelled, before)), dict.fromkeys(map(_spelled, after))
        return [entry for entry in old if entry not in new], [entry for entry in new if entry not in old]
    removed = [] if change["op"] == "added" else [_spelled(before)]
    added = [] if change["op"] == "removed" else [_spelled(after)]
    return removed, added


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def audit_text(audit: dict[str, Any], shallow: bool, style: Style) -> list[str]:
    mark = audit["watermark"]
    if audit["watermarkOrphaned"] and shallow:
        return [style(f"last_deep_audit, {mark}, is not in this shallow clone; run `git fetch --unshallow`")]
    if audit["watermarkOrphaned"]:
        return [style(f"last_deep_audit, {mark}, is not in HEAD's history; `casp audit bump REV` resets it")]
    amount = f"{counted(audit['unauditedCount'], 'commit')} and {counted(len(audit['files']), 'file')}"
    lines = [style(f"{amount} since the audit of {mark}" if mark else f"{amount} have never been audited", "bold")]
    for rows in (audit["commits"], audit["files"]):
        lines += [f"  {style(row)}" for row in rows[:_SHOWN]]
        if len(rows) > _SHOWN:
            lines.append(f"  … and {len(rows) - _SHOWN} more")
    return lines
