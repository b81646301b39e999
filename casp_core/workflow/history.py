"""Questions about the past: a range of commits, how the state changed, and what an audit has not seen."""

import json
from typing import Any

from casp_core.project.draft import Draft
from casp_core.project.errors import CaspError, Malformed, UsageError
from casp_core.project.git.process import literal
from casp_core.project.git.repository import Repository, is_hex
from casp_core.project.past import Past
from casp_core.project.paths import STATE_FILE
from casp_core.project.project import Project


def _log(git: Repository, span: str, *options: str) -> list[str]:
    """`<full id> <short id> <subject>` for each commit."""
    return git.git.text("rev-list", "--format=%H %h %s", span, *options).split("\n")[1::2]


def commits_in(git: Repository, span: str) -> list[list[str]]:
    """The full id, short id and subject of each commit in `A..B`, oldest first."""
    if "..." in span:
        raise UsageError(f"'{span}' has three dots; a range is A..B")
    older, newer = (git.resolve(rev or "HEAD") for rev in span.split("..", 1))
    return [line.split(" ", 2) for line in _log(git, f"{older}..{newer}", "--reverse", "--topo-order", "--")]


def state_diff(past: Past, older: str, newer: str) -> dict[str, Any]:
    before, after = (_state_at(past, rev) for rev in (older, newer))
    if not (before or after):
        raise CaspError(f"neither {older} nor {newer} holds {STATE_FILE}")
    changes = [
        {
            "field": key,
            "op": "added" if key not in before else "removed" if key not in after else "changed",
            "before": before.get(key),
            "after": after.get(key),
        }
        for key in before | after
        if (key in before, json.dumps(before.get(key), sort_keys=True))
        != (key in after, json.dumps(after.get(key), sort_keys=True))
    ]
    return {"from": past.repository.short(older), "to": past.repository.short(newer), "changes": changes}


def _state_at(past: Past, rev: str) -> dict[str, Any]:
    project = past.project(rev)
    try:
        return project.state.raw if project.exists(STATE_FILE) else {}
    except Malformed as error:
        raise CaspError(f"at {rev}, {error}") from None


def audit(project: Project) -> dict[str, Any]:
    """With no watermark, nothing has been audited."""
    git, mark = project.git, project.state.text("last_deep_audit") or None
    git.require()
    orphaned = mark is not None and not (is_hex(mark) and git.is_ancestor(mark))
    commits: list[str] = []
    files: list[str] = []
    if git.head and not orphaned:
        within = ("--full-history", "--", literal(git.prefix)) if git.prefix else ("--",)
        commits = [line.partition(" ")[2] for line in _log(git, f"{git.sha(mark)}..HEAD" if mark else "HEAD", *within)]
        files = git.changed(mark) if mark else git.git.names("ls-tree", "-r", "-z", "--name-only", f"HEAD:{git.prefix}")
    return {
        "watermark": mark,
        "head": git.short("HEAD"),
        "unauditedCount": -1 if orphaned else len(commits),
        "commits": commits,
        "files": files,
        "watermarkOrphaned": orphaned,
    }


def bump_audit(draft: Draft, rev: str) -> None:
    draft.project.require()
    git = draft.project.git
    if not git.is_ancestor(git.resolve(rev)):
        raise CaspError(f"{rev} is not in the history of HEAD, so an audit of it covers nothing here")
    draft.set_state(last_deep_audit=git.short(rev))
    draft.notes.append(f"audited up to {git.short(rev)}")
