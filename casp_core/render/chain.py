"""The answers of `casp work` and `casp recover`, as text."""

from typing import Any

from casp_core.engine.finding import FAIL, PASS, WARN, Finding
from casp_core.render.findings import findings_text
from casp_core.render.style import RULE, Style
from casp_core.text import counted


def _commands(commands: list[str], style: Style) -> list[str]:
    return [f"  → {style(command, 'note')}" for command in commands]


def answer_text(answer: dict[str, Any], notes: list[str], style: Style) -> list[str]:
    lines = [style(f"work {' → '.join(answer['path'])} · {answer['stage']} · {answer['directive']}", "bold")]
    if "shipped" in answer:
        lines += _shipped(answer["shipped"], style)
    lines += map(style, notes)
    if prompt := answer["prompt"]:
        body = [style(line.expandtabs(4)) for line in prompt["text"].rstrip("\n").split("\n")]
        lines += [style(prompt["path"], "dim"), style(RULE, "dim"), *body, style(RULE, "dim")]
    lines += _findings(answer.get("drift", []), style)
    for failure in answer.get("failed_sources", ()):
        lines.append(style("the work source '{source}' failed: {error}".format(**failure), WARN))
    lines.append(style(answer["message"], "bold"))
    lines += [f"  {style(line)}" for key in ("problems", "obstacles") for line in answer.get(key, ())]
    lines += style.table([(row["id"], row["title"], row["reason"]) for row in answer.get("candidates", ())])
    if answer.get("candidates_left_out"):
        lines.append(f"  … and {answer['candidates_left_out']} more")
    return lines + _commands(answer["commands"], style)


def _shipped(summary: dict[str, Any], style: Style) -> list[str]:
    items = f" with {', '.join(summary['items'])}" if summary["items"] else ""
    lines = [f"{summary['phase']} has shipped{items}; that makes {counted(summary['phases_shipped'], 'phase')}."]
    if summary["plan_completed"]:
        lines.append(f"The plan {summary['plan_completed']} is complete.")
    return [style(line, PASS) for line in lines]


def _findings(rows: list[dict[str, Any]], style: Style) -> list[str]:
    return findings_text([Finding(**row) for row in rows], style)


def recovery_text(result: dict[str, Any], notes: list[str], style: Style) -> list[str]:
    lines = []
    for row in result["problems"]:
        mended = result["applied"] and row["resolution"]
        lines.append(f"{style('✓', PASS) if mended else style('✗', FAIL)} {style(row['problem'])}")
        if row["resolution"]:
            lines.append(f"    {'done' if mended else 'proposed'}: {style(row['resolution'])}")
        else:
            lines += [f"    --choose {option['choice']}: {style(option['resolution'])}" for option in row["choices"]]
    if result["applied"]:
        lines += map(style, notes)
    if result["unresolved"]:
        lines += ["casp cannot resolve these by itself:", *_findings(result["unresolved"], style)]
    if result["exit_code"]:
        return lines + _commands(result["commands"], style)
    return [*lines, style("The plan is consistent; `casp work continue` goes on from here.", PASS)]
