"""The recorded facts, and which of them are stale."""

import attrs

from casp_core.model.project import Project
from casp_core.paths import inside, steps
from casp_core.planning.facts import check, entries


@attrs.frozen
class FactView:
    """One fact. Its values are as the file has them."""

    id: str
    value: object
    source: object
    verified_at: object
    reasons: list[str]
    """Why it is stale. Nothing for a fresh one."""


def listing(project: Project) -> list[FactView]:
    report, views = check(project), []
    for entry in entries(project, report):
        # A source that cannot be read supports nothing.
        way = [path for path in steps(inside(entry.get("source") or "") or "") if path in project.tree.unreadable]
        reasons = [finding.message for subject in (f"fact:{entry['id']}", *way) for finding in report.about(subject)]
        views.append(FactView(entry["id"], entry.get("value"), entry.get("source"), entry.get("verified_at"), reasons))
    return views
