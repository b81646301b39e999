"""The brief, as text. It states facts and gives no orders, as context for a model should."""

from typing import Any

from casp_core.render.style import Style


def brief_text(brief: dict[str, Any], style: Style) -> list[str]:
    lines = [f"{style(label, 'bold')}: {style(text)}" for label, text in _facts(brief).items()]
    for key, rows in _lists(brief).items():
        if key in brief["left_out"]:
            rows.append(f"({brief['left_out'][key]} more left out)")
        if key == "drift" and not rows:
            rows.append("none")
        if rows:
            lines += [f"{style(key.capitalize(), 'bold')}:", *(f"  {style(row)}" for row in rows)]
    return [*lines, "`casp work continue` gives the next step, and `casp plan show` the whole plan."]


def _facts(brief: dict[str, Any]) -> dict[str, str]:
    plan, counts, stage, phase, item = (brief[key] for key in ("plan", "progress", "stage", "phase", "next"))
    facts = {}
    if plan:
        facts["Objective"] = "{goal} (plan {slug})".format(**plan)
    if plan and plan["boundary"]:
        facts["Boundary"] = plan["boundary"]
    if counts:
        facts["Progress"] = "{phases_shipped}/{phases} phases shipped, {items_done}/{items} items done".format(**counts)
    facts["Stage"] = f"{stage}; `casp recover` explains" if stage == "inconsistent" else stage
    if phase:
        facts["Phase"] = "{id} ({status}), {path}".format(**phase)
    if item:
        facts["Next item"] = "{ref}: {title}".format(**item)
    return facts


def _lists(brief: dict[str, Any]) -> dict[str, list[str]]:
    return {
        "held": ["{ref}: {holder}".format(**row) for row in brief["held"]],
        "deferred": ["{ref}: {reason}".format(**row) for row in brief["deferred"]],
        "done": ["{ref}: {title}".format(**row) for row in brief["done"]],
        "shipped": [", ".join(brief["shipped"])] if brief["shipped"] else [],
        "drift": list(brief["drift"]),
    }
