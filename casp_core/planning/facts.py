"""Recorded facts: running their rules, and measuring one again."""

import subprocess
from typing import Any, NamedTuple

from casp_core.engine.finding import Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.project import Project
from casp_core.paths import FACTS_FILE, STATE_FILE
from casp_core.planning.validation import refusal
from casp_core.storage.tree import FILE
from casp_core.storage.work_tree import WorkTree
from casp_core.text import shorten, suggestion

_LONGEST_VALUE = 4096


def check(project: Project) -> Report:
    return Runner(project).check_provider("facts")


def entries(project: Project, report: Report) -> list[dict[str, Any]]:
    """The file's entries, unless the rules could not judge them. An unreadable source concerns only its own facts."""
    own_files = (FACTS_FILE, STATE_FILE, "casp")
    faults = [
        finding
        for finding in report.blocking
        if finding.subject in own_files or not (finding.path == FACTS_FILE or finding.path in project.tree.unreadable)
    ]
    if faults:
        raise refusal("the facts cannot be judged", faults)
    return list(project.tree.read_json(FACTS_FILE)["facts"]) if project.tree.exists(FACTS_FILE) else []


class Method(NamedTuple):
    """How one fact is measured, and what it last gave."""

    id: str
    position: int
    command: str
    source: str
    value: object


def method_of(project: Project, name: str) -> Method:
    known = {entry["id"]: (n, entry) for n, entry in enumerate(entries(project, check(project)))}
    if name not in known:
        hint = suggestion(name, known) or "`casp fact list` shows them"
        raise CaspError(f"{FACTS_FILE} has no fact '{name}'; {hint}")
    position, entry = known[name]
    if not (entry.get("method") or "").strip():
        raise CaspError(f"the fact '{name}' has no method to run; give it one in {FACTS_FILE}")
    return Method(name, position, entry["method"], entry.get("source") or "", entry.get("value"))


def measure(project: Project, method: str) -> str:
    try:
        done = subprocess.run(method, shell=True, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True)
    except ValueError as error:
        raise CaspError(f"the method holds a character that no shell takes ({error})") from None
    value, errors = (stream.decode(errors="replace").strip() for stream in (done.stdout, done.stderr))
    if done.returncode:
        raise CaspError(
            f"the method exited with {done.returncode}, so nothing was recorded", *shorten(errors, 2000).splitlines()
        )
    if not 0 < len(value) <= _LONGEST_VALUE:
        raise CaspError(f"the method must print a value of 1 to {_LONGEST_VALUE} characters, so nothing was recorded")
    return value


def _digest(project: Project, source: str) -> str:
    """That of the bytes on disk, as any tool would take it, unless no other checkout could have those."""
    if not project.exists(source):
        raise CaspError(f"git ignores {source}, so no clone could check it; commit it, or make it external:<label>")
    if project.tree.is_left_out(project.tree.locate(source)[0]):
        return project.sha256(source)
    on_disk = WorkTree(project.root).sha256(source)
    unmixed = project.digests(source)[-2:]
    return on_disk if on_disk in unmixed else unmixed[0]


def record(changes: ChangeSet, measured: Method, value: str) -> None:
    project = changes.project
    method = method_of(project, measured.id)
    if method.command != measured.command:
        raise CaspError(f"the method of '{method.id}' changed while it ran; run the command again")
    # An unchanged value keeps its JSON type.
    fields = {"value": method.value if str(method.value) == value else value, "verified_at": str(project.today)}
    if project.tree.kind(method.source) == FILE:
        fields["source_hash"] = f"sha256:{_digest(project, method.source)}"
    if commit := project.git.short("HEAD"):
        fields["verified_commit"] = commit
    for key, field in fields.items():
        changes.set_json(FACTS_FILE, ("facts", method.position, key), field)
    changes.notes.append(f"recorded {method.id} = {value}")
