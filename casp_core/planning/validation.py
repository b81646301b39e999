"""Asking the rules about an edit before it is written, so that commands and hand edits meet one standard."""

from collections import Counter
from typing import TYPE_CHECKING

from casp_core.engine.finding import Finding
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.language.actions import PLAN
from casp_core.model.items import Item
from casp_core.model.plans import Node
from casp_core.model.project import Project

if TYPE_CHECKING:
    from casp_core.model.change_set import ChangeSet

_SHOWN = 20


def refusal(heading: str, findings: list[Finding]) -> CaspError:
    """A refusal that gives the rules' own findings and fixes as its reasons."""
    lines = [heading]
    for finding in findings[:_SHOWN]:
        lines.append(f"  {finding.coded}")
        if finding.fix:
            lines.append(f"    → {finding.fix}")
    if len(findings) > _SHOWN:
        lines.append(f"  and {len(findings) - _SHOWN} more")
    return CaspError(*lines)


def objections(changes: "ChangeSet", *actions: str, work: Node | None = None) -> list[Finding]:
    """What the rules that block these actions find in the result of the edits.

    Nobody is held up by what was already wrong with other work. So an old finding counts only where the action finishes
    some `work`, and the finding is about that or about the project as a whole.
    """
    found = Runner(changes.project).blocking(*actions)
    if not found:
        return []
    added = Counter(map(_key, found))
    added.subtract(map(_key, Runner(changes.before).blocking(*actions)))
    finishing = set(actions) - {PLAN}
    return [
        finding
        for finding in found
        if added[_key(finding)] > 0
        or (work and finishing.intersection(finding.blocks) and not is_about_other_work(changes.project, finding, work))
    ]


def _key(finding: Finding) -> tuple[str | None, ...]:
    return finding.rule, finding.id, finding.subject, finding.path


def is_about_other_work(project: Project, finding: Finding, work: Node) -> bool:
    if finding.path != work.path:
        documents = (*project.prompts, *(plan.document for plan in project.plans.plans.values()))
        return any(document.path == finding.path for document in documents)
    siblings = project.plans.items_of(project.documents.get(work.path)) if isinstance(work, Item) else []
    return any(item.ref == finding.subject != project.plans.ref_of(work) for item in siblings)


def validate(changes: "ChangeSet", doing: str, *actions: str, work: Node | None = None) -> None:
    """Refuse an edit of the plan to which the rules object."""
    if found := objections(changes, PLAN, *actions, work=work):
        reasons = refusal(f"cannot {doing}, because the gate would then report:", found).lines
        raise CaspError(*reasons, f"`casp explain {found[0].rule}` says more, and `casp plan show` has the references.")
