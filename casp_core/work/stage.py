"""Where the work stands, derived from the files, and what each command must therefore do."""

from casp_core.engine.finding import Finding, Report
from casp_core.language.actions import PUSH, WORK
from casp_core.model.project import Project

VERBS = ("continue", "next", "end", "find")
_TABLE = {
    "active": ("proceed", "guard_continue", "guard_next", "guard_next"),
    "transitioning": ("chain_to_next", "proceed", "guard_next", "guard_next"),
    "closing": ("chain_to_next", "chain_to_end", "proceed", "guard_end"),
    "drained": ("chain_to_next", "chain_to_end", "chain_to_find", "proceed"),
    "inconsistent": ("recover",) * 4,
}


def directive(stage: str, verb: str) -> str:
    return _TABLE[stage][VERBS.index(verb)]


def route(stage: str, verb: str) -> list[str]:
    """The commands from the typed one to the one that may proceed. A guard or a chain names the next."""
    path = [verb]
    while (onward := directive(stage, path[-1]).rpartition("_")[2]) in VERBS:
        path.append(onward)
    return path


def stage_of(project: Project, report: Report) -> tuple[str, list[Finding]]:
    """The stage, and for `inconsistent` the findings that make it so.

    A finding that blocks `work` stops the chain. Any other FAIL only keeps a new phase from beginning, since it may be
    the very thing that the phase in progress is to mend.
    """
    faults = [finding for finding in report.worst_first if WORK in finding.blocks]
    if faults:
        return "inconsistent", faults
    head = project.head
    if head and head.status == "in-progress":
        return "active", []
    if faults := [finding for finding in report.blocking if PUSH not in finding.blocks]:
        return "inconsistent", faults
    if (head and head.status != "shipped") or project.queue.successor:
        return "transitioning", []
    return "closing" if head else "drained", []
