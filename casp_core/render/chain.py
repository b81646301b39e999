"""The answers of `casp work` and `casp recover`, as text."""

from typing import Any

from casp_core.engine.finding import FAIL, PASS, WARN, Finding
from casp_core.render.findings import findings_text
from casp_core.render.style import RULE, Paint
from casp_core.text import counted


def _commands(commands: list[str], paint: Paint) -> list[str]:
    return [f"  → {paint(command, 'note')}" for command in commands]


def answer_text(answer: dict[str, Any], notes: list[str], paint: Paint) -> list[str]:
    lines = [paint(f"work {' → '.join(answer['path'])} · {answer['stage']} · {answer['directive']}", "bold")]
    if "shipped" in answer:
        lines += _shipped(answer["shipped"], paint)
    lines += map(paint, notes)
    if prompt := answer["prompt"]:
        body = [paint(line.expandtabs(4)) for line in prompt["text"].rstrip("\n").split("\n")]
        lines += [paint(prompt["path"], "dim"), paint(RULE, "dim"), *body, paint(RULE, "dim")]
    lines += _findings(answer.get("drift", []), paint)
    for failure in answer.get("failed_sources", ()):
        lines.append(paint("the work source '{source}' failed: {error}".format(**failure), WARN))
    lines.append(paint(answer["message"], "bold"))
    lines += [f"  {paint(line)}" for key in ("problems", "obstacles") for line in answer.get(key, ())]
    lines += paint.table([(row["id"], row["title"], row["reason"]) for row in answer.get("candidates", ())])
    if answer.get("candidates_left_out"):
        lines.append(f"  … and {answer['candidates_left_out']} more")
    return lines + _commands(answer["commands"], paint)


def _shipped(summary: dict[str, Any], paint: Paint) -> list[str]:
    items = f" with {', '.join(summary['items'])}" if summary["items"] else ""
    lines = [f"{summary['phase']} has shipped{items}; that makes {counted(summary['phases_shipped'], 'phase')}."]
    if summary["plan_completed"]:
        lines.append(f"The plan {summary['plan_completed']} is complete.")
    return [paint(line, PASS) for line in lines]


def _findings(rows: list[dict[str, Any]], paint: Paint) -> list[str]:
    return findings_text([Finding(**row) for row in rows], paint)


def recovery_text(result: dict[str, Any], notes: list[str], paint: Paint) -> list[str]:
    lines = []
    for row in result["problems"]:
        mended = result["applied"] and row["resolution"]
        lines.append(f"{paint('✓', PASS) if mended else paint('✗', FAIL)} {paint(row['problem'])}")
        if row["resolution"]:
            lines.append(f"    {'done' if mended else 'proposed'}: {paint(row['resolution'])}")
        else:
            lines += [f"    --choose {option['choice']}: {paint(option['resolution'])}" for option in row["choices"]]
    if result["applied"]:
        lines += map(paint, notes)
    if result["unresolved"]:
        lines += ["casp cannot resolve these by itself:", *_findings(result["unresolved"], paint)]
    if result["exit_code"]:
        return lines + _commands(result["commands"], paint)
    return [*lines, paint("The plan is consistent; `casp work continue` goes on from here.", PASS)]
