"""Where a project is, and how paths inside it are spelled."""

import os
import posixpath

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


def find_root(start: str | os.PathLike[str]) -> str:
    """The nearest folder that holds a state file, looking up as far as the git root; else `start` itself."""
    start = os.path.realpath(start)
    for folder in ancestors(start):
        if os.path.lexists(os.path.join(folder, STATE_FILE)):
            return folder
        if os.path.lexists(os.path.join(folder, ".git")):
            break
    return start
