"""`casp recover`: finding each inconsistency, mending it in the draft, and looking again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from casp_core.engine.judge import Judge
from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError, UsageError
from casp_core.workflow.chain import merging, repairs, rewrites
from casp_core.workflow.chain.problems import CHOICES, Problem

# Each may assume that those above it have been mended.
_DIAGNOSES = (
    merging.conflicted_state,
    repairs.lost_pointer,
    repairs.repeated_history,
    repairs.misfiled_phases,
    repairs.disputed_phases,
    repairs.finished_head,
    repairs.skipped_work,
    repairs.missing_head,
    repairs.abandoned_head,
    rewrites.replaced_last_commit,
    rewrites.replaced_evidence,
)


def recover(draft: Draft, choices: Sequence[str] = ()) -> dict[str, Any]:
    """A dry draft only proposes: every problem then remains."""
    if unknown := [choice for choice in choices if choice not in CHOICES]:
        raise UsageError(f"--choose takes {', '.join(CHOICES)}, not '{unknown[0]}'")
    rows, seen, explained = list[dict[str, Any]](), set[str](), set[str]()
    if draft.interrupted:
        rows.append(
            {"id": "interrupted", "problem": "a write was interrupted", "resolution": "finish it", "choices": []}
        )
    while problem := _next_problem(draft, seen):
        seen.add(problem.id)
        remedy = next((remedy for remedy in problem.remedies if remedy.choice in (None, *choices)), None)
        if remedy:
            remedy.apply()
        else:
            explained.update(problem.explains)
        offered = [{"choice": r.choice, "resolution": r.summary} for r in problem.remedies if r.choice]
        rows.append(
            {"id": problem.id, "problem": problem.summary, "resolution": remedy and remedy.summary, "choices": offered}
        )
    unresolved = [f._asdict() for f in Judge(draft.project).check().blocking if f.id not in explained]
    proposed = [row for row in rows if row["resolution"] and draft.dry_run]
    undecided = [row for row in rows if not row["resolution"]]
    commands = [
        f"casp recover --apply --choose {option['choice']}" for row in undecided[:1] for option in row["choices"]
    ]
    return {
        "applied": not draft.dry_run,
        "problems": rows,
        "unresolved": unresolved,
        "commands": commands or [" --choose ".join(["casp recover --apply", *choices])] * bool(proposed),
        "exit_code": int(bool(proposed or undecided or unresolved)),
    }


def _next_problem(draft: Draft, seen: set[str]) -> Problem | None:
    for diagnose in _DIAGNOSES:
        # What keeps a diagnosis from being made is itself a FAIL, which is listed at the end.
        with suppress(CaspError):
            if problem := next((problem for problem in diagnose(draft) if problem.id not in seen), None):
                return problem
    return None
