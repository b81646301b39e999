"""Searches of history: for rewritten commits, and for evidence that has since been deleted."""

import os
import re

from casp_core.project.git.process import literal
from casp_core.project.git.repository import Repository, is_hex
from casp_core.project.paths import STATE_FILE

_PLAIN_LOG = ("log", "--no-textconv", "--no-ext-diff", "--no-renames", "--no-follow", "--no-color", "--root")
_PATCH = ("diff-tree", "-r", "-p", "-U0", "--full-index", "--no-renames", "--no-commit-id", "--no-textconv")


def patch_id(repository: Repository, older: str, newer: str, surface: list[str]) -> str | None:
    """git's stable id of the changes outside the state surface, without context lines. None if there are none."""
    excluded = (
        f":(exclude,literal){repository.in_repository(folder)}"
        if folder
        else f":(exclude,glob){repository.in_repository('*.md')}"
        for folder in surface
    )
    patch = repository.git.piped(b"", *_PATCH, older, newer, "--", literal(repository.prefix), *excluded)
    return repository.git.piped(patch, "patch-id", "--stable").decode().partition(" ")[0] or None


def recording_commit(repository: Repository, recorded: str) -> str | None:
    """The latest commit in the tip's history that set `last_commit` to this id."""
    if not (repository.head and is_hex(recorded)):
        return None
    pickaxe = f'-S"last_commit"[[:space:]]*:[[:space:]]*"{recorded}"'
    state = literal(repository.in_repository(STATE_FILE))
    options = ("-1", "--format=%H", "--no-patch", "--pickaxe-regex", pickaxe)
    return repository.git.text(*_PLAIN_LOG, *options, repository.head, "--", state) or None


def ancestors_among(repository: Repository, ids: list[str]) -> list[str]:
    """Those of the commit ids that the tip descends from, found with two processes however many there are."""
    ids = list(dict.fromkeys(filter(is_hex, ids)))
    if not (ids and repository.head):
        return []
    asked = "".join(f"{name}^{{commit}}\n" for name in ids).encode()
    answers = repository.git.piped(asked, "cat-file", "--batch-check=%(objectname)", "--buffer").decode().splitlines()
    known = {name: sha for name, sha in zip(ids, answers, strict=True) if is_hex(sha) and sha.startswith(name.lower())}
    tips = "\n".join([*known.values(), f"^{repository.head}\n"]).encode()
    beyond = set(repository.git.piped(tips, "rev-list", "--stdin").decode().split())
    return [name for name, sha in known.items() if sha not in beyond]


def held_among(repository: Repository, paths: list[str]) -> list[str]:
    """Those of the clean project paths that any commit in the tip's history has held."""
    paths = [path for path in dict.fromkeys(paths) if path and path.isprintable()]
    if not (paths and repository.head):
        return []
    asked = "\n".join([repository.head, "--", *(literal(repository.in_repository(path)) for path in paths), ""])
    options = ("--stdin", "--full-history", "--format=", "--name-only", "--no-relative", "-z")
    held = set(os.fsdecode(repository.git.piped(os.fsencode(asked), *_PLAIN_LOG, *options)).split("\0"))
    return [path for path in paths if repository.in_repository(path) in held]


def past_lines(repository: Repository, path: str) -> str:
    """Every line that a file has held in the tip's history."""
    if not (repository.head and path and path.isprintable()):
        return ""
    options = ("--full-history", "--format=", "-p", "-U0", "--text", "--output-indicator-new=>", "--no-relative")
    patches = repository.git.text(*_PLAIN_LOG, *options, repository.head, "--", literal(repository.in_repository(path)))
    return "\n".join(re.findall(r"(?m)^>(.*)", patches))
