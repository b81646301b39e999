"""Choosing the session log that a command means."""

import re
from itertools import chain

from casp_core.project.documents import Document
from casp_core.project.errors import CaspError
from casp_core.project.git import search
from casp_core.project.logs import declared_phases, listed
from casp_core.project.paths import inside
from casp_core.project.project import Project
from casp_core.project.queue import Phase
from casp_core.text import shell_line, suggestion


def log_named(project: Project, name: str) -> Document:
    """By id, or by path."""
    stem = name.strip().replace("\\", "/").rpartition("/")[2].removesuffix(".md")
    log = project.logs.get(stem)
    if not log or ("/" in name and inside(name) != log.path):
        hint = suggestion(stem, list(project.logs)[-200:]) or "`casp new log --slug PHASE` writes one"
        raise CaspError(f"there is no log '{name}' in {project.state.logs_dir}; {hint}")
    return _sound(log)


def _sound(log: Document) -> Document:
    if log.error:
        raise CaspError(f"{log.path}:{log.error_line or 1}: {log.error}")
    return log


def _number(log_id: str) -> str | None:
    found = re.match(r"\d\d-\d\d-\d\d-\d{3}", log_id)
    return found and found[0]


def newest_log(project: Project) -> Document | None:
    """An uncommitted log, else the last that was added to git; ties go by name. Never one dated before the recorded."""
    recorded = project.logs.get(project.state.text("last_session_id"))
    floor = (recorded and _number(recorded.stem)) or ""
    logs = {
        project.tree.locate(log.path)[0]: log
        for log in project.logs.values()
        if log.stem.lower() != "readme" and not (log.stem < floor and _number(log.stem))
    }
    if len(logs) < 2 or project.git.problem:
        return max(logs.values(), key=lambda log: log.stem, default=None)
    folder = project.tree.locate(project.state.logs_dir)[0]
    status = project.git.status(project.state.watched)
    fresh = [path for path, code in status.items() if code[0] in "?!A" or code[1] == "A"]
    for paths in chain([fresh], search.additions(project.git, folder)):
        if found := [logs[path] for path in paths if path in logs]:
            return max(found, key=lambda log: log.stem)
    return recorded


def declares(project: Project, log: Document, phase: Phase) -> bool:
    names = declared_phases(log)
    return phase.id in names or (phase.prompt is not None and phase.prompt in map(project.queue.find, names))


def log_for(project: Project, phase: Phase) -> Document:
    """The log that declares the phase, else the newest, unless that belongs to another phase."""
    if own := [log for log in project.logs.values() if declares(project, log, phase)]:
        return own[-1]
    write_one = f"write its own with `{shell_line('casp new log --slug', phase.id)}`, or name one with --log"
    if not (log := newest_log(project)):
        raise CaspError(f"there is no log for {phase.id}; {write_one}")
    citing = (p for p in project.prompts if p is not phase.prompt and log.path in listed(p.meta.get("session_log")))
    if owners := declared_phases(_sound(log)) or [project.queue.id_of(prompt) for prompt in citing]:
        raise CaspError(f"the newest log, {log.stem}, belongs to {owners[0]} and not to {phase.id}; {write_one}")
    return log
