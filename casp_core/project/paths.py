"""Where a project is, and how paths inside it are spelled."""

import os
import posixpath

from casp_core.project.errors import CaspError

STATE_FILE = "casp/state.json"
FACTS_FILE = "casp/facts.json"
PLANS_FOLDER = "casp/plans"
LIVE_FOLDER = "casp/live"


def inside(path: str) -> str | None:
    """The clean spelling of a project-relative path ("" for the root), or None if it leads outside."""
    clean = posixpath.normpath(path.strip().replace("\\", "/"))
    if clean.startswith(("/", "../")) or clean == ".." or clean[1:3] == ":/" or ".git" in clean.lower().split("/"):
        return None
    return "" if clean == "." else clean


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def ancestors(folder: str) -> list[str]:
    """The folder and each one above it."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def find_git_root(folder: str) -> str | None:
    return next((above for above in ancestors(folder) if os.path.lexists(os.path.join(above, ".git"))), None)


def roots_around(path: str) -> list[str]:
    """The folders at and above a real path that hold a state file, nearest first, as far as the git root."""
    found = []
    for folder in ancestors(path):
        found += [folder] * os.path.lexists(os.path.join(folder, STATE_FILE))
        if os.path.lexists(os.path.join(folder, ".git")):
            break
    return found


def find_root(start: str | os.PathLike[str]) -> str:
    """The nearest project's folder; with none, `start` itself."""
    return next(iter(roots_around(start := os.path.realpath(start))), start)


def require_root(start: str | os.PathLike[str] = ".") -> str:
    if not (roots := roots_around(os.path.realpath(start))):
        raise CaspError(f"there is no {STATE_FILE} here or above; `casp init` starts a project")
    return roots[0]
