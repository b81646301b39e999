"""Judging what a push would publish: each project in each tip, with the push's range as the change under review."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from casp_core.engine.finding import Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.git import refs
from casp_core.git.repository import Repository, is_hex
from casp_core.model.project import today
from casp_core.model.revisions import Revisions
from casp_core.paths import STATE_FILE
from casp_core.storage.tree import MISSING


class Update(NamedTuple):
    tip: str
    ref: str
    """The remote's name for it."""
    replaces: str


def updates_from_git(text: str) -> list[Update]:
    """From the lines that git gives a pre-push hook. A deletion publishes nothing."""
    rows = [line.rsplit(" ", 3) for line in text.splitlines() if line.strip()]
    if not all(len(row) == 4 and is_hex(row[1]) and is_hex(row[3]) for row in rows):
        raise CaspError("standard input is not what git gives a pre-push hook; `casp verify REV` checks one commit")
    return [Update(*row[1:]) for row in rows if row[1].strip("0")]


def updates_from_pre_commit(environment: Mapping[str, str]) -> list[Update]:
    """pre-commit consumes git's lines and passes on only the first, without its range if it holds the root commit."""
    tip = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return [Update(tip, environment.get("PRE_COMMIT_REMOTE_BRANCH", ""), environment.get("PRE_COMMIT_FROM_REF", ""))]


def likely_updates(git: Repository) -> list[Update]:
    """For a hook whose lines another command may have read: HEAD, unless a remote is known to have it."""
    if not git.head or refs.is_published(git, git.head):
        return []
    return [Update(git.head, f"refs/heads/{git.branch}" if git.branch else "", "")]


def check_push(revisions: Revisions, updates: list[Update]) -> Iterator[tuple[str, Report]]:
    """A title and a report for each project of each tip."""
    git = revisions.repository
    for tip, ref, replaces in dict.fromkeys(updates):
        if not (sha := _commit_behind(git, tip)):
            # A tag may name a blob or a tree, which holds no claims.
            refs.require_object(git, tip)
            continue
        old = _commit_behind(git, replaces) if replaces.strip("0") else None
        base = old if old and git.merge_base(old, sha) else None
        for folder in _projects(revisions, sha, old):
            root = os.path.normpath(os.path.join(revisions.top, folder))
            project = revisions.project(sha, root=root, base=base, day=today(), ref=ref)
            name = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
            remark = "" if project.tree.kind(STATE_FILE) != MISSING else "(this push takes the project's state away)"
            yield " ".join(filter(None, ("casp:check", name, git.short(sha), folder, remark))), Runner(project).check()


def _commit_behind(git: Repository, name: str) -> str | None:
    """The id in a push may be a tag's, and the remote's may be unknown here."""
    return git.sha(name) or git.sha(f"{name}^{{commit}}")


def _projects(revisions: Revisions, tip: str, old: str | None) -> list[str]:
    """A project that the push takes away is judged too, and fails. One that only moves is judged where it lands."""
    roots, before = revisions.roots(tip), revisions.roots(old) if old else []
    return sorted({*roots, *before}) if len(roots) < len(before) else roots
