"""Plans as text: the list, the tree, matches and the backlog."""

from typing import Any

from casp_core.report.paint import Paint
from casp_core.text import shorten

View = dict[str, Any]
MOST_LINES = 200
_MARKS = {
    "shipped": ("✓", "pass"),
    "done": ("✓", "pass"),
    "in-progress": ("▶", "note"),
    "blocked": ("·", "dim"),
    "deferred": ("‖", "warn"),
    "archived": ("×", "dim"),
    "removed": ("×", "dim"),
}


def bounded(lines: list[str], everything: bool, paint: Paint) -> list[str]:
    """A listing must not flood the context of the agent that asked for it."""
    if everything or len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], paint(f"… and {len(lines) - MOST_LINES} more lines; --all shows them", "dim")]


def _tally(counts: View) -> str:
    return "{phases_shipped}/{phases} phases, {items_done}/{items} items".format(**counts)


def list_text(plans: list[View], paint: Paint) -> list[str]:
    rows = [(plan["slug"], plan["status"], _tally(plan["progress"]), shorten(plan["goal"], 100)) for plan in plans]
    return paint.table(list(rows), indent="") or ["There are no plans; `casp plan new GOAL` starts one."]


def matches_text(matches: list[View], paint: Paint) -> list[str]:
    lines = []
    for match in matches:
        standing = match["status"] + ", the same work" * match["same"]
        lines.append(f"{paint(match['slug'], 'bold')} ({standing})  {paint(match['goal'])}")
        lines += [
            paint(f"  matched in its {field}: {', '.join(words)}", "dim") for field, words in match["matched"].items()
        ]
    return lines or ["No plan matches; `casp plan new GOAL` starts one."]


def backlog_text(groups: dict[str, list[View]], everything: bool, paint: Paint) -> list[str]:
    lines, most = [], None if everything else MOST_LINES // len(groups)
    for name, rows in groups.items():
        shown = [
            (row["ref"], shorten(" · ".join(filter(None, (row["title"], row["reason"]))), 200)) for row in rows[:most]
        ]
        lines += [paint(name.capitalize(), "bold"), *paint.table(list(shown))] if rows else []
        lines += [paint(f"  … and {len(rows) - len(shown)} more; --all shows them", "dim")] * (len(rows) > len(shown))
    return lines or [f"Nothing is {' or '.join(groups)}."]


def tree_text(view: View, everything: bool, paint: Paint) -> list[str]:
    lines = []
    for plan in view["plans"]:
        counts = plan["progress"]
        share = (counts["items_done"] + counts["phases_shipped"], counts["items"] + counts["phases"])
        lines += ["", f"{paint(plan['slug'], 'bold')}  {paint(plan['goal'])}"]
        lines += [f"{paint.bar(*share)} {_tally(counts)} · {plan['status']}"]
        lines += [paint(f"Boundary: {plan['boundary']}", "warn")] * bool(plan["boundary"])
        lines += [paint(f"Links: {', '.join(plan['links'])}", "dim")] * bool(plan["links"])
        lines += _phases(plan["phases"], everything, paint)
    if view["unplanned"]:
        lines += ["", paint("Phases in no plan", "bold"), *_phases(view["unplanned"], everything, paint)]
    return bounded(lines[1:], everything, paint) or [
        "There are no plans or open phases; `casp plan new GOAL` starts one."
    ]


def _phases(phases: list[View], everything: bool, paint: Paint) -> list[str]:
    older = [] if everything else [phase["id"] for phase in phases if phase["status"] == "shipped"][:-5]
    lines, hidden = [f"├─ {paint('✓', 'pass')} {len(older)} earlier phases have shipped"] * bool(older), set(older)
    for phase in (phase for phase in phases if phase["id"] not in hidden):
        branch, stem = ("└─", "   ") if phase is phases[-1] else ("├─", "│  ")
        state = "deferred" if phase["deferred"] else phase["status"]
        count = "{items_done}/{items}".format(**phase["progress"]) if phase["items"] else ""
        lines.append(f"{branch} {_line(phase, state, [state, 'the head' * phase['is_head'], count], paint)}")
        for item in phase["items"]:
            twig = "└─" if item is phase["items"][-1] else "├─"
            lines.append(f"{stem}{twig} {_line(item, item['state'], _item_notes(item), paint)}")
    return lines


def _item_notes(item: View) -> list[str]:
    notes = [item[key] for key in ("kind", "need") if item[key] not in ("implementation", "must")]
    if item["state"] == "done":
        proofs = [
            f"{text} (not verified)" if text.lower().startswith("url:") else text for text in item["done"]["evidence"]
        ]
        notes += [", ".join(proofs) or "no evidence", item["done"]["by"] and f"by {item['done']['by']}"]
    return [
        *notes,
        "removed" * (item["state"] == "removed"),
        item["blocked_by"] and f"waits for {', '.join(item['blocked_by'])}",
    ]


def _line(work: View, state: str, notes: list[str], paint: Paint) -> str:
    if deferral := work["deferred"]:
        notes.append(f"deferred{' until ' + deferral['until'] if deferral['until'] else ''}: {deferral['note']}")
    said = " · ".join(
        filter(None, [*(note for note in notes if note != "deferred"), work["holder"] and f"held by {work['holder']}"])
    )
    mark = paint(*_MARKS.get(state, ("○", None)))
    return "  ".join(
        filter(
            None,
            (
                f"{mark} {paint(work['id'], 'bold')}",
                paint(shorten(work["title"], 200)),
                paint(shorten(said, 400), "dim"),
            ),
        )
    )
