"""Where the work stands, derived from the files, and what each command must therefore do."""

from casp_core.engine.finding import Finding, Report
from casp_core.errors import CaspError
from casp_core.model.items import is_set
from casp_core.model.project import Project

VERBS = ("continue", "next", "end", "find")
_TABLE = {
    "active": ("proceed", "guard_continue", "guard_next", "guard_next"),
    "transitioning": ("chain_to_next", "proceed", "guard_next", "guard_next"),
    "closing": ("chain_to_next", "chain_to_end", "proceed", "guard_end"),
    "drained": ("chain_to_next", "chain_to_end", "chain_to_find", "proceed"),
    "inconsistent": ("recover",) * 4,
}
_STRUCTURAL = ("CASP-STATE-", "CASP-PROMPT-", "CASP-QUEUE-", "CASP-IO-")


def directive(stage: str, verb: str) -> str:
    return _TABLE[stage][VERBS.index(verb)]


def route(stage: str, verb: str) -> list[str]:
    """The commands from the typed one to the one that may proceed. A guard or a chain names the next."""
    path = [verb]
    while (onward := directive(stage, path[-1]).rpartition("_")[2]) in VERBS:
        path.append(onward)
    return path


def stage_of(project: Project, report: Report, interrupted: bool = False) -> tuple[str, list[str]]:
    """The stage, and for `inconsistent` each thing that is wrong."""
    failures = [finding for finding in report.blocking if finding.rule != "CASP-PROMPT-003"]
    faults = [finding for finding in failures if finding.rule.startswith(_STRUCTURAL)]
    faults += [finding for finding in report.raised if finding.id == "queue.skipped"]
    if interrupted:
        return "inconsistent", ["a write was interrupted", *_spelled(faults)]
    if faults:
        return "inconsistent", _spelled(faults)
    try:
        stage, wrong = _by_the_head(project)
    except CaspError as error:
        return "inconsistent", [str(error)]
    if stage != "active":
        wrong += _spelled(failures)
    return ("inconsistent" if wrong else stage), wrong


def _spelled(findings: list[Finding]) -> list[str]:
    return [f"{finding.rule} {finding.headline}" for finding in dict.fromkeys(findings)]


def _by_the_head(project: Project) -> tuple[str, list[str]]:
    if not (head := project.head):
        waiting = project.queue.successor
        return "drained", [f"there is no head, but {waiting.id} is waiting"] if waiting else []
    if head.is_open and is_set(head.meta.get("deferred")):
        return "inconsistent", [f"the head, {head.path}, is deferred"]
    if head.is_open:
        return "active" if head.status == "in-progress" else "transitioning", []
    if head.status != "shipped":
        return "inconsistent", [f"the head, {head.path}, is neither open nor shipped"]
    if project.queue.id_of(head) not in project.state.names("phases_shipped"):
        return "inconsistent", [f"the head, {head.path}, is shipped but is not in phases_shipped"]
    return "transitioning" if project.queue.successor else "closing", []
