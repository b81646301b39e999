"""The status screen."""

from typing import Any

from casp_core.engine.finding import FAIL, PASS, Report
from casp_core.render.findings import tally
from casp_core.render.style import RULE, Paint
from casp_core.text import counted, shorten

View = dict[str, Any]
_WIDTH = 100


def _labelled(label: str, lines: list[str], paint: Paint) -> list[str]:
    return [f"  {paint((label if n == 0 else '').ljust(9), 'dim')} {line}" for n, line in enumerate(lines)]


def _some(names: list[str], most: int, joint: str, paint: Paint) -> list[str]:
    more = paint(f"  and {len(names) - most} more", "dim") if len(names) > most else ""
    return [paint(joint.join(shorten(name, 32) for name in names[:most])) + more] if names else []


def status_text(status: View, around: View, report: Report, folder: str, paint: Paint) -> list[str]:
    state, git, project = status["state"], status["git"], status["project"]
    shipped, total = state["phases_shipped_count"], state["phases_shipped_count"] + state["phases_queued_count"]
    title = " ".join(filter(None, (project["name"] or folder, project["version"])))
    where = [
        git["head"] and f"{git['branch'] or 'detached'} at {git['head']}",
        git["dirty_files"] and f"{git['dirty_files']} uncommitted",
        git["ahead"] and f"{git['ahead']} to push",
    ]
    rows = {
        "Progress": [f"{paint.bar(shipped, total)} {shipped} of {counted(total, 'phase')} shipped"],
        "Last": [
            paint(f"{state['current_phase']} · session {state['last_session_id']} · commit {state['last_commit']}")
        ],
        "Head": _head(state, paint),
        "Queue": _some(around["line"], 4, " → ", paint),
        "Backlog": _some(around["backlog"], 4, ", ", paint),
        "Check": _check(report, paint),
        "Commits": [paint(shorten(line, _WIDTH - 12)) for line in around["commits"]],
    }
    lines = [paint(title, "bold") + paint("".join(f" · {part}" for part in where if part), "dim"), paint(RULE, "dim")]
    lines += [line for label, row in rows.items() for line in _labelled(label, row, paint)]
    for heading, text in around["notes"].items():
        body = [line for line in text.split("\n") if line.strip()]
        lines += [
            "",
            f"  {paint(heading, 'bold')}",
            *(f"  {paint(shorten(line.expandtabs(4), _WIDTH))}" for line in body[:5]),
        ]
    return lines


def _check(report: Report, paint: Paint) -> list[str]:
    verdict = paint("✗ drift", FAIL) if report.blocking else paint("✓ clean", PASS)
    lines = [f"{verdict} · {tally(report, paint)}"]
    raised = report.worst_first
    for finding in raised[:4]:
        text = shorten(f"{finding.rule} {finding.label}", _WIDTH - 18)
        lines.append(f"{paint(finding.severity.upper(), finding.severity)} {paint(text)}")
    if len(raised) > 4:
        lines.append(paint(f"and {len(raised) - 4} more; `casp check` has them all", "dim"))
    return lines


def _head(state: View, paint: Paint) -> list[str]:
    if not state["next_prompt"]:
        return ["none; `casp work find` looks for work"]
    standing = state["next_prompt_status"] or ("no status" if state["next_prompt_exists"] else "missing")
    style = "note" if standing in ("queued", "in-progress") else FAIL
    return [
        f"{paint(state['next_phase'] or '', 'bold')} {paint(f'({standing})', style)}".strip(),
        paint(state["next_prompt"], "dim"),
    ]
