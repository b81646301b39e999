"""What `casp recover` found, as text and JSON."""

from casp_core.engine.finding import FAIL, PASS
from casp_core.recovery.problems import Outcome, Recovery
from casp_core.render.findings import findings_text
from casp_core.render.json_data import Json, fields
from casp_core.render.style import Style


def recovery_json(recovery: Recovery) -> Json:
    problems = {"applied": recovery.applied, "problems": list(map(_outcome_json, recovery.outcomes))}
    return problems | fields(recovery, "unresolved", "commands", "exit_code")


def _outcome_json(outcome: Outcome) -> Json:
    problem = outcome.problem
    return {
        "id": problem.id,
        "problem": problem.summary,
        "resolution": outcome.remedy and outcome.remedy.summary,
        "choices": [{"choice": r.choice, "resolution": r.summary} for r in problem.remedies if r.choice],
    }


def recovery_text(recovery: Recovery, notes: list[str], style: Style) -> list[str]:
    lines = []
    for outcome in recovery.outcomes:
        mended = recovery.applied and outcome.remedy
        lines.append(f"{style('✓', PASS) if mended else style('✗', FAIL)} {style(outcome.problem.summary)}")
        if outcome.remedy:
            lines.append(f"    {'done' if mended else 'proposed'}: {style(outcome.remedy.summary)}")
        else:
            lines += [f"    --choose {remedy.choice}: {style(remedy.summary)}" for remedy in outcome.problem.remedies]
    if recovery.applied:
        lines += map(style, notes)
    if recovery.unresolved:
        lines += ["casp cannot resolve these by itself:", *findings_text(recovery.unresolved, style)]
    if recovery.exit_code:
        return lines + style.commands(recovery.commands)
    return [*lines, style("The plan is consistent; `casp work continue` goes on from here.", PASS)]
