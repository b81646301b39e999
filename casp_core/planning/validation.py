"""Asking the rules about an edit before it is written, so that commands and hand edits meet one standard."""

from collections import Counter
from typing import TYPE_CHECKING

from casp_core.engine.finding import Finding
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.project import Project

if TYPE_CHECKING:
    from casp_core.model.change_set import ChangeSet

PLAN_RULES = ("CASP-PLAN-*",)
_ORDER_RULES = ("CASP-PROMPT-00[1278]", "CASP-QUEUE-*")
_SHOWN = 20


def refusal(heading: str, findings: list[Finding]) -> CaspError:
    """A refusal that gives the rules' own findings and fixes as its reasons."""
    lines = [heading]
    for finding in findings[:_SHOWN]:
        lines.append(f"  {finding.rule} {finding.headline}")
        if finding.fix:
            lines.append(f"    → {finding.fix}")
    if len(findings) > _SHOWN:
        lines.append(f"  and {len(findings) - _SHOWN} more")
    return CaspError(*lines)


def plan_failures(project: Project, path: str) -> list[Finding]:
    """The FAILs of the plan rules in one prompt, and whatever kept those rules from running."""
    report = Runner(project).check(PLAN_RULES)
    return [f for f in report.blocking if f.path == path or f.id.startswith(("check.incomplete", "rule.error.CASP-"))]


def validate(changes: "ChangeSet", action: str, forbidden_id: str | None = None) -> None:
    """Refuse if the edits would add a FAIL. The finding id `spotless` may not be raised at all."""
    raised = Runner(changes.project).check(PLAN_RULES + _ORDER_RULES).raised
    failures = [finding for finding in raised if finding.severity == "fail" and finding.id != forbidden_id]
    old: Counter[str] = Counter()
    if failures:
        old.update(finding.id for finding in Runner(changes.before).check(PLAN_RULES + _ORDER_RULES).blocking)
    counts = Counter(finding.id for finding in failures)
    new = [f for f in raised if f.id == forbidden_id or counts[f.id] > old[f.id]]
    if new:
        reasons = [f"  {finding.rule} {finding.headline}" for finding in new[:_SHOWN]]
        raise CaspError(
            f"cannot {action}, because the gate would then report:",
            *reasons,
            f"`casp explain {new[0].rule}` says more, and `casp plan show` has the references.",
        )
