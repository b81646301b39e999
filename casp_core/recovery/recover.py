"""`casp recover`: finding each inconsistency, mending it in the change set, and looking again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from casp_core.engine.runner import Runner
from casp_core.errors import CaspError, UsageError
from casp_core.model.change_set import ChangeSet
from casp_core.recovery import merging, repairs, rewrites
from casp_core.recovery.problems import CHOICES, Problem, Remedy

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


def recover(changes: ChangeSet, choices: Sequence[str] = ()) -> dict[str, Any]:
    """A dry run only proposes: every problem then remains."""
    if unknown := [choice for choice in choices if choice not in CHOICES]:
        raise UsageError(f"--choose takes {', '.join(CHOICES)}, not '{unknown[0]}'")
    rows: list[dict[str, Any]] = []
    seen: set[str] = set()
    explained: set[str] = set()
    if changes.interrupted:
        rows.append(_row(Problem("interrupted", "a write was interrupted", []), "finish it"))
    while problems := _next_problems(changes, seen):
        chosen: list[Remedy] = []
        for problem in problems:
            seen.add(problem.id)
            remedy = next((remedy for remedy in problem.remedies if remedy.choice in (None, *choices)), None)
            rows.append(_row(problem, remedy.summary if remedy else None))
            if remedy:
                chosen.append(remedy)
            else:
                explained.update(problem.explains)
        for apply in dict.fromkeys(remedy.apply for remedy in chosen):
            apply()
    unresolved = [f._asdict() for f in Runner(changes.project).check().blocking if f.id not in explained]
    commands = _commands(rows, choices, changes.dry_run)
    return {
        "applied": not changes.dry_run,
        "problems": rows,
        "unresolved": unresolved,
        "commands": commands,
        "exit_code": int(bool(commands or unresolved)),
    }


def _row(problem: Problem, resolution: str | None) -> dict[str, Any]:
    offered = [{"choice": remedy.choice, "resolution": remedy.summary} for remedy in problem.remedies if remedy.choice]
    return {"id": problem.id, "problem": problem.summary, "resolution": resolution, "choices": offered}


def _commands(rows: list[dict[str, Any]], choices: Sequence[str], dry_run: bool) -> list[str]:
    """The ways to go on, of which one is to be run. A proposal has applied nothing, so its choices are repeated."""
    apply = " --choose ".join(["casp recover --apply", *choices]) if dry_run else "casp recover --apply"
    if undecided := [row for row in rows if not row["resolution"]]:
        return [f"{apply} --choose {option['choice']}" for option in undecided[0]["choices"]]
    return [apply] if rows and dry_run else []


def _next_problems(changes: ChangeSet, seen: set[str]) -> list[Problem]:
    """The new problems of the first kind that has any."""
    for diagnose in _DIAGNOSES:
        # What keeps a diagnosis from being made is itself a FAIL, which is listed at the end.
        with suppress(CaspError):
            if problems := [problem for problem in diagnose(changes) if problem.id not in seen]:
                return problems
    return []
