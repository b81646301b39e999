"""Recorded facts: views of the FACT rules, and measuring a fact again."""

import subprocess
from typing import Any

from casp_core.engine.finding import Finding, Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.project import Project
from casp_core.paths import FACTS_FILE, STATE_FILE, inside, steps
from casp_core.planning.validation import refusal
from casp_core.storage.tree import FILE
from casp_core.text import shorten, suggestion

_FRESHNESS = ("fact.source.", "fact.hash.", "fact.ttl.")
_LONGEST_VALUE = 4096


def check(project: Project) -> Report:
    return Runner(project).check(["CASP-FACT-*"])


def _is_unreadable_input(finding: Finding) -> bool:
    """A source or a citing file that cannot be read concerns its own facts, and must not hide the others."""
    return finding.id.startswith("io.") and finding.path not in (FACTS_FILE, STATE_FILE, "casp")


def _entries(project: Project, report: Report) -> list[dict[str, Any]]:
    faults = [f for f in report.blocking if f.id == "fact.file" or not f.rule.startswith("CASP-FACT-")]
    if faults := [fault for fault in faults if not _is_unreadable_input(fault)]:
        raise refusal("the facts cannot be judged", faults)
    return list(project.read_json(FACTS_FILE)["facts"]) if project.exists(FACTS_FILE) else []


def stale(report: Report) -> dict[str, list[str]]:
    """For each fact whose source or age no longer supports it, why."""
    reasons: dict[str, list[str]] = {}
    for finding in report.raised:
        if finding.id.startswith(_FRESHNESS):
            reasons.setdefault(finding.id.split(".", 2)[2], []).append(finding.message)
    return reasons


def _with_reasons(project: Project) -> list[tuple[dict[str, Any], list[str]]]:
    """Each fact, and why it is stale. A source that cannot be read supports nothing."""
    report = check(project)
    reasons = stale(report)
    unreadable = {finding.path: finding.message for finding in report.raised if _is_unreadable_input(finding)}
    found = []
    for entry in _entries(project, report):
        way = steps(inside(entry.get("source") or "") or "")
        found.append((entry, reasons.get(entry["id"], []) + [unreadable[path] for path in way if path in unreadable]))
    return found


def listing(project: Project) -> list[dict[str, Any]]:
    return [
        {key: entry.get(key) for key in ("id", "value", "source", "verified_at")} | {"fresh": not reasons}
        for entry, reasons in _with_reasons(project)
    ]


def stale_listing(project: Project) -> list[dict[str, Any]]:
    return [{"id": entry["id"], "reasons": reasons} for entry, reasons in _with_reasons(project) if reasons]


def entry_named(project: Project, name: str) -> tuple[int, dict[str, Any]]:
    entries = {entry["id"]: (n, entry) for n, entry in enumerate(_entries(project, check(project)))}
    if name not in entries:
        raise CaspError(
            f"{FACTS_FILE} has no fact '{name}'; {suggestion(name, entries) or '`casp fact list` shows them'}"
        )
    if not (entries[name][1].get("method") or "").strip():
        raise CaspError(f"the fact '{name}' has no method to run; give it one in {FACTS_FILE}")
    return entries[name]


def measure(project: Project, method: str) -> str:
    """The one place where casp runs something from the repository."""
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


def record(changes: ChangeSet, measured: dict[str, Any], value: str) -> None:
    project = changes.project
    position, entry = entry_named(project, measured["id"])
    if entry["method"] != measured["method"]:
        raise CaspError(f"the method of '{entry['id']}' changed while it ran; run the command again")
    # An unchanged value keeps its JSON type.
    fields = {"value": entry["value"] if str(entry.get("value")) == value else value, "verified_at": str(project.today)}
    source = entry.get("source") or ""
    if project.tree.kind(source) == FILE:
        fields["source_hash"] = f"sha256:{project.tree.sha256(source)}"
    if commit := project.git.short("HEAD"):
        fields["verified_commit"] = commit
    for key, field in fields.items():
        changes.set_json(FACTS_FILE, ("facts", position, key), field)
    changes.notes.append(f"recorded {entry['id']} = {value}")
