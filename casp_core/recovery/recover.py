"""`casp recover`: asking the rules what is wrong, mending that in the change set, and asking again."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from casp_core.engine.finding import Finding, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError, UsageError
from casp_core.language.actions import WORK
from casp_core.model.change_set import ChangeSet
from casp_core.recovery import document_merging, list_remedies, pointer_remedies, rewrites, state_merging
from casp_core.recovery.problems import CHOICES, Outcome, Problem, Recovery, Remedy

REMEDIES: list[tuple[str, Callable[[ChangeSet, list[Finding]], Iterable[Problem]]]] = [
    ("CASP-STATE-001", state_merging.conflicted_state),
    ("CASP-PROMPT-002", document_merging.conflicted_documents),
    ("CASP-PROMPT-004", document_merging.conflicted_documents),
    ("CASP-PLAN-001", document_merging.conflicted_documents),
    ("CASP-STATE-006", list_remedies.left_over_claims),
    ("CASP-PROMPT-001", pointer_remedies.lost_pointer),
    ("CASP-PROMPT-002", pointer_remedies.unusable_head),
    ("CASP-STATE-003", list_remedies.repeated_history),
    ("CASP-QUEUE-005", list_remedies.misfiled_phases),
    ("CASP-PROMPT-004", list_remedies.queued_without_a_status),
    ("CASP-PROMPT-006", list_remedies.queued_without_a_status),
    ("CASP-QUEUE-002", list_remedies.contradictions),
    ("CASP-QUEUE-004", pointer_remedies.deferred_head),
    ("CASP-PROMPT-003", pointer_remedies.closed_head),
    ("CASP-QUEUE-003", pointer_remedies.skipped_work),
    ("CASP-QUEUE-001", pointer_remedies.missing_head),
    ("CASP-QUEUE-006", pointer_remedies.misnamed_head),
    ("CASP-QUEUE-007", pointer_remedies.abandoned_head),
    ("CASP-GIT-001", rewrites.replaced_last_commit),
    ("CASP-PLAN-003", rewrites.replaced_evidence),
]
"""What can be done about each rule's findings. Each may assume that those above it have been mended."""


def recover(changes: ChangeSet, choices: Sequence[str] = ()) -> Recovery:
    """A dry run only proposes: every problem then remains."""
    if unknown := [choice for choice in choices if choice not in CHOICES]:
        raise UsageError(f"--choose takes {', '.join(CHOICES)}, not '{unknown[0]}'")
    outcomes: dict[str, Outcome] = {}
    if changes.interrupted:
        # Opening the change set has already laid the rest of the write into it.
        finish = Remedy("finish it", lambda: None)
        outcomes["interrupted"] = Outcome(Problem("interrupted", "a write was interrupted", [finish]), finish)
    report = Runner(changes.project).check()
    while problems := _next_problems(changes, report, outcomes):
        remedies = [next((r for r in problem.remedies if r.choice in (None, *choices)), None) for problem in problems]
        outcomes |= {problem.id: Outcome(problem, remedy) for problem, remedy in zip(problems, remedies, strict=True)}
        for apply in dict.fromkeys(remedy.apply for remedy in remedies if remedy):
            apply()
        if any(remedies):
            report = Runner(changes.project).check()
    undecided = [outcome.problem for outcome in outcomes.values() if not outcome.remedy]
    explained = {(problem.finding.rule, problem.finding.id) for problem in undecided if problem.finding}
    stopping = dict.fromkeys(report.blocking + [finding for finding in report.raised if WORK in finding.blocks])
    unresolved = [finding for finding in stopping if (finding.rule, finding.id) not in explained]
    commands = _commands(undecided, choices, changes.dry_run) if undecided or (outcomes and changes.dry_run) else []
    return Recovery(not changes.dry_run, list(outcomes.values()), unresolved, commands)


def _commands(undecided: list[Problem], choices: Sequence[str], dry_run: bool) -> list[str]:
    """A proposal has applied nothing, so its choices are repeated."""
    apply = " --choose ".join(["casp recover --apply", *choices]) if dry_run else "casp recover --apply"
    return [f"{apply} --choose {remedy.choice}" for remedy in undecided[0].remedies] if undecided else [apply]


def _next_problems(changes: ChangeSet, report: Report, seen: dict[str, Outcome]) -> list[Problem]:
    """The new problems of the first rule that has any."""
    for code, diagnose in REMEDIES:
        findings = [finding for finding in report.raised if finding.rule == code]
        # What keeps a remedy from being found is itself a FAIL, which is listed at the end.
        with suppress(CaspError):
            if findings and (problems := [p for p in diagnose(changes, findings) if p.id not in seen]):
                return problems
    return []
