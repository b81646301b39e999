"""Choosing the session log that a command means."""

import re
from itertools import chain

from casp_core.errors import CaspError
from casp_core.git import search
from casp_core.model.documents import Document, require_sound
from casp_core.model.logs import cited_paths, declared_phases
from casp_core.model.project import Project
from casp_core.model.queue import Phase
from casp_core.paths import from_here, inside
from casp_core.text import shell_line, suggestion


def log_named(project: Project, name: str) -> Document:
    """By id, or by path."""
    folder, _, file = name.strip().replace("\\", "/").rpartition("/")
    stem = file[:-3] if file.lower().endswith(".md") else file
    log = project.logs.get(stem)
    if not log or (folder and project.state.logs_dir not in (inside(folder), from_here(project.root, folder))):
        hint = suggestion(stem, list(project.logs)[-200:]) or "`casp new log --slug PHASE` writes one"
        raise CaspError(f"there is no log '{name}' in {project.state.logs_dir}; {hint}")
    require_sound(log)
    return log


def _number(log_id: str) -> str | None:
    found = re.match(r"\d\d-\d\d-\d\d-\d{3}", log_id)
    return found and found[0]


def newest_log(project: Project) -> Document | None:
    """An uncommitted log, else the last that was added to git; ties go by name. Never one dated before the recorded."""
    recorded = project.logs.get(project.state.text("last_session_id"))
    floor = (recorded and _number(recorded.stem)) or ""
    # In the root, or among the prompts, only its name tells a log from the other files.
    is_shared = project.state.logs_dir in ("", project.state.sessions_dir)

    def counts(log: Document) -> bool:
        if _number(log.stem):
            return log.stem >= floor
        return log is recorded or not (is_shared or log.stem.lower() == "readme")

    logs = {project.tree.locate(log.path)[0]: log for log in project.logs.values() if counts(log)}
    if len(logs) < 2 or project.git.problem:
        return max(logs.values(), key=lambda log: log.stem, default=None)
    folder = project.tree.locate(project.state.logs_dir)[0]
    status = project.git.status(project.watched)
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
    require_sound(log)
    citing = (prompt for prompt in project.prompts if prompt is not phase.prompt and log.path in cited_paths(prompt))
    if owners := declared_phases(log) or [project.queue.id_of(prompt) for prompt in citing]:
        raise CaspError(f"the newest log, {log.stem}, belongs to {owners[0]} and not to {phase.id}; {write_one}")
    return log
