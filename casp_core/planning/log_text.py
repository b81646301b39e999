"""What casp knows of a session, for its log."""

from contextlib import suppress

from casp_core.errors import CaspError
from casp_core.git.raw_log import LoggedCommit, raw_log
from casp_core.model.documents import Document
from casp_core.model.project import Project

SUMMARY = "<summary>"
_MOST_COMMITS = 100


def known_parts(project: Project, prompt: Document | None, summary: str | None) -> dict[str, str]:
    """The text for each of a log template's placeholders."""
    items = [item for item in project.plans.items_of(prompt) if not item.is_removed]
    done = [
        f"{item.title} ({item.id}): {', '.join([*item.evidence, *(f'`{r.command}` passed' for r in item.receipts)])}"
        for item in items
        if item.is_done
    ]
    left = [
        f"{item.title} ({item.id}): {f'deferred: {item.deferred.note}' if item.deferred else 'open'}"
        for item in items
        if not item.is_done
    ]
    commits = [f"{commit.sha[:7]} {commit.subject}" for commit in _commits(project, prompt)]
    return {
        SUMMARY: (summary or "").strip() or f"Session of {project.today}.",
        "<commits>": _bullets(commits[:_MOST_COMMITS][::-1] + ["and earlier ones"] * (len(commits) > _MOST_COMMITS)),
        "<items-done>": _bullets(done),
        "<items-left>": _bullets(left),
    }


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {' '.join(line.split())}" for line in lines) or "None."


def _commits(project: Project, prompt: Document | None) -> list[LoggedCommit]:
    """Those with work since the last log was added, and no older than the prompt. Latest first."""
    with suppress(CaspError):
        git, state = project.git, project.state
        if git.head:
            last_log = raw_log(git, [git.head], "-1", "--diff-filter=A", paths=[state.logs_dir])
            birth = project.proof.birth_of(prompt) if prompt else None
            bounds = [*(commit.sha for commit in last_log), *(birth.commit.parents if birth else ())]
            commits = raw_log(git, [git.head, *(f"^{sha}" for sha in bounds)], f"-{2 * _MOST_COMMITS}")
            return [commit for commit in commits if not all(state.owns(file.path) for file in commit.files)]
    return []
