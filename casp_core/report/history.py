"""Changes to the state, and the commits that await an audit, as text."""

import json
from typing import Any

from casp_core.engine.finding import FAIL, PASS
from casp_core.report.paint import Paint
from casp_core.text import counted

_SHOWN = 30


def state_diff_text(diff: dict[str, Any], paint: Paint) -> list[str]:
    lines = [paint(f"casp/state.json · {diff['from']} → {diff['to']}", "bold")]
    for change in diff["changes"]:
        before, after = change["before"], change["after"]
        if isinstance(before, list) and isinstance(after, list):
            old, new = (dict.fromkeys(map(_spelled, side)) for side in (before, after))
            removed, added = [entry for entry in old if entry not in new], [entry for entry in new if entry not in old]
        else:
            removed, added = (
                [_spelled(before)] * (change["op"] != "added"),
                [_spelled(after)] * (change["op"] != "removed"),
            )
        lines.append(
            f"  {paint(change['field'])}" + " (the same entries, reordered or repeated)" * (not (removed or added))
        )
        lines += [f"    {paint(f'- {entry}', FAIL)}" for entry in removed] + [
            f"    {paint(f'+ {entry}', PASS)}" for entry in added
        ]
    return lines + ["  nothing changed"] * (not diff["changes"])


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def audit_text(audit: dict[str, Any], paint: Paint) -> list[str]:
    if audit["watermarkOrphaned"]:
        return [
            paint(f"last_deep_audit, {audit['watermark']}, is not in HEAD's history; `casp audit bump REV` resets it")
        ]
    since = f"since the audit of {audit['watermark']}" if audit["watermark"] else "have never been audited"
    lines = [
        paint(
            f"{counted(audit['unauditedCount'], 'commit')} and {counted(len(audit['files']), 'file')} {since}", "bold"
        )
    ]
    for rows in (audit["commits"], audit["files"]):
        lines += [f"  {paint(row)}" for row in rows[:_SHOWN]] + [f"  … and {len(rows) - _SHOWN} more"] * (
            len(rows) > _SHOWN
        )
    return lines
