"""Where a project stands, as data."""

from contextlib import suppress
from typing import Any

from casp_core import __version__
from casp_core.engine.finding import Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError, Unavailable
from casp_core.git import log
from casp_core.git.status import Status
from casp_core.model.project import Project

_NOTES = {"casp/now.md": "current focus", "casp/roadmap.md": "now — next 3"}


def start_git(runner: Runner) -> None:
    """Set git to work on everything that the screen shows, beside what the check asks of it."""
    project = runner.project
    project.require()
    if (git := project.repository) and git.top:
        with suppress(CaspError):
            log.start_recent(git)
            runner.get_ready()
            _scan(project).start_summary(git.prefix)


def _scan(project: Project) -> Status:
    """The check has git look at the state surface already, and that answer is used again."""
    with suppress(Unavailable):
        return project.git.scan(project.state.watched)
    return project.git.scan(["casp"])


def status(project: Project, report: Report) -> dict[str, Any]:
    raw, head = project.state.raw, None
    with suppress(Unavailable):
        head = project.head
    chain = any(finding.id == "prompt_chain.coherent" for finding in report.findings)
    return {
        "schema_version": 1,
        "casp_version": __version__,
        "project": _identity(project),
        "git": _git(project),
        "state": {
            "current_phase": raw.get("current_phase"),
            "next_phase": raw.get("next_phase"),
            "next_prompt": raw.get("next_prompt"),
            "next_prompt_status": head and head.status,
            "next_prompt_exists": head is not None,
            "last_session_id": raw.get("last_session_id"),
            "last_commit": raw.get("last_commit"),
            "phases_shipped_count": _length(raw.get("phases_shipped")),
            "phases_queued_count": _length(raw.get("phases_queued")),
        },
        "check": {"verdict": report.verdict, **report.summary},
        "queue": [prompt.path for prompt in project.queue.order] if chain and head else None,
    }


def _length(value: object) -> int:
    return len(value) if isinstance(value, list) else 0


def _identity(project: Project) -> dict[str, Any]:
    found: Any = {}
    with suppress(CaspError, ValueError, AttributeError, RecursionError):
        if project.exists("package.json"):
            found = project.read_json("package.json")
        if not found.get("name") and project.exists("pyproject.toml"):
            import tomllib

            tables = tomllib.loads(project.read_text("pyproject.toml"))
            found = tables.get("project") or tables.get("tool", {}).get("poetry")
    found = found if isinstance(found, dict) else {}
    return {key: found[key] if isinstance(found.get(key), str) else None for key in ("name", "version")}


def _git(project: Project) -> dict[str, Any]:
    if (git := project.repository) and not git.problem:
        with suppress(CaspError):
            branch, ahead, dirty = _scan(project).summary(git.prefix)
            return {"head": git.short("HEAD"), "branch": branch, "dirty_files": dirty, "ahead": ahead}
    return dict.fromkeys(("head", "branch", "dirty_files", "ahead"))


def surroundings(project: Project) -> dict[str, Any]:
    """What the screen shows beside the status: the line, the backlog, recent commits and people's notes."""
    found: dict[str, Any] = {"line": [], "backlog": [], "commits": [], "notes": {}}
    with suppress(Unavailable):
        found["backlog"] = project.state.names("phases_backlog")
        found["line"] = [phase.id for phase in project.queue.waiting()]
    if (git := project.repository) and not git.problem:
        found["commits"] = log.recent(git)
    for path, start in _NOTES.items():
        with suppress(Unavailable):
            notes = project.documents.folder("casp").get(path)
            for section in notes.sections if notes else ():
                if section.level == 2 and section.title.lower().replace("-", "—").startswith(start):
                    found["notes"].setdefault(section.title, section.text)
    return found
