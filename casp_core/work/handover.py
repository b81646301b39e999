"""Handing over the head of the queue."""

from contextlib import suppress
from typing import NamedTuple

from casp_core.engine.finding import FAIL, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.git import origins
from casp_core.language.actions import WORK
from casp_core.model.documents import Document
from casp_core.model.project import Project
from casp_core.planning.validation import refusal
from casp_core.text import counted

NEEDS_PERSON = "This is a discussion: it needs a person, so do not decide it alone or run it headless."
_MOST_COMMITS = 20


class Context(NamedTuple):
    """What a session should know that the prompt does not say."""

    commits: list[str]
    """Those made since it was drafted, latest first."""
    commits_left_out: int
    needs_person: bool

    @property
    def lines(self) -> list[str]:
        lines = ["Commits since this was drafted:", *(f"  {line}" for line in self.commits)] if self.commits else []
        more = [f"  and {self.commits_left_out} more"] if self.commits_left_out else []
        return lines + more + [NEEDS_PERSON] * self.needs_person


def is_discussion(prompt: Document) -> bool:
    return str(prompt.meta.get("kind")).strip().lower() == "discussion"


def context_of(project: Project, prompt: Document) -> Context:
    commits = []
    with suppress(CaspError):
        if project.git.head:
            commits = origins.work_since(project.git, project.tree.locate(prompt.path)[0], project.state.surface)
    return Context(commits[:_MOST_COMMITS], len(commits[_MOST_COMMITS:]), is_discussion(prompt))


def hand_over(project: Project, gated: bool = True) -> Document:
    """The head, or a refusal. With no head or a shipped one there is nothing to hand over, whatever the gate says."""
    report = Runner(project).check() if gated else Report([])
    failures = [finding for finding in report.worst_first if finding.severity == FAIL or WORK in finding.blocks]
    try:
        head = project.head
    except CaspError:
        if not failures:
            raise
        head = None
    if head and head.status == "shipped":
        raise refusal(f"next_prompt is already SHIPPED: {head.path}", failures)
    if failures:
        raise refusal(
            f"{counted(len(failures), 'drift')} must be fixed before the next prompt is handed over", failures
        )
    if not project.queue_state.pointer:
        raise CaspError(
            "there is no next_prompt; `casp work find` looks for work, and `casp new prompt --slug S --queue` adds some"
        )
    if not head:
        raise CaspError(
            f"next_prompt names no file in the project: {project.queue_state.pointer}; `casp recover` helps"
        )
    if project.is_derived:
        head = _untaken(project)
    project.tree.read_text(head.path)
    return head


def _untaken(project: Project) -> Document:
    from casp_core.claims.holds import Holds
    from casp_core.claims.leases import Caller
    from casp_core.work.sharing import holders, phase_for

    holds = Holds(project, Caller())
    if not (prompt := phase_for(project, holds)):
        raise CaspError(
            "all the work that is ready is in other hands:", *(f"  {line}" for line in holders(project, holds))
        )
    return prompt
