"""The answers of `casp work` and `casp recover`, as text."""

from typing import Any

from casp_core.engine.finding import FAIL, PASS, WARN, Finding
from casp_core.report.findings import findings_text
from casp_core.report.paint import RULE, Paint
from casp_core.text import counted


def _commands(commands: list[str], paint: Paint) -> list[str]:
    return [f"  → {paint(command, 'note')}" for command in commands]


def answer_text(answer: dict[str, Any], notes: list[str], paint: Paint) -> list[str]:
    lines = [paint(f"work {' → '.join(answer['path'])} · {answer['stage']} · {answer['directive']}", "bold")]
    if shipped := answer.get("shipped"):
        items = f" with {', '.join(shipped['items'])}" if shipped["items"] else ""
        lines.append(
            paint(
                f"{shipped['phase']} has shipped{items}; that makes {counted(shipped['phases_shipped'], 'phase')}.",
                PASS,
            )
        )
        lines += [paint(f"The plan {shipped['plan_completed']} is complete.", PASS)] * bool(shipped["plan_completed"])
    lines += map(paint, notes)
    if prompt := answer["prompt"]:
        body = [paint(line.expandtabs(4)) for line in prompt["text"].rstrip("\n").split("\n")]
        lines += [paint(prompt["path"], "dim"), paint(RULE, "dim"), *body, paint(RULE, "dim")]
    lines += findings_text([Finding(**finding) for finding in answer.get("drift", ())], paint)
    lines += [
        paint("the work source '{source}' failed: {error}".format(**row), WARN)
        for row in answer.get("failed_sources", ())
    ]
    lines.append(paint(answer["message"], "bold"))
    lines += [f"  {paint(line)}" for key in ("problems", "obstacles") for line in answer.get(key, ())]
    lines += paint.table([(row["id"], row["title"], row["reason"]) for row in answer.get("candidates", ())])
    lines += [f"  … and {more} more"] if (more := answer.get("candidates_left_out")) else []
    return lines + _commands(answer["commands"], paint)


def recovery_text(result: dict[str, Any], notes: list[str], paint: Paint) -> list[str]:
    lines = []
    for row in result["problems"]:
        mended = result["applied"] and row["resolution"]
        lines.append(f"{paint('✓', PASS) if mended else paint('✗', FAIL)} {paint(row['problem'])}")
        if row["resolution"]:
            lines.append(f"    {'done' if mended else 'proposed'}: {paint(row['resolution'])}")
        else:
            lines += [f"    --choose {option['choice']}: {paint(option['resolution'])}" for option in row["choices"]]
    lines += map(paint, notes) if result["applied"] else []
    if result["unresolved"]:
        lines += [
            "casp cannot resolve these by itself:",
            *findings_text([Finding(**f) for f in result["unresolved"]], paint),
        ]
    ending = (
        [] if result["exit_code"] else [paint("The plan is consistent; `casp work continue` goes on from here.", PASS)]
    )
    return lines + _commands(result["commands"], paint) + ending
