"""The hook that a coding agent calls around each edit. It blocks a write to another's claim, and nothing else."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from casp_core.claims import journal
from casp_core.claims.guard import CLAIMS, is_enforcing, objection
from casp_core.claims.leases import Caller, Leases
from casp_core.paths import LIVE_FOLDER, live_root, roots_around
from casp_core.storage.local import shared_root
from casp_core.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

BLOCKED = 2
WRITING_TOOLS = ("Edit", "Write", "NotebookEdit", "MultiEdit")
_EVENTS = {"SessionStart": "session-start", "Stop": "stop", "SubagentStop": "subagent-stop", "PostToolUse": "edit"}


def answer(given: BinaryIO, errors: BinaryIO) -> int:
    """The exit code. A fault of the hook's own must never stop an agent, so every one gives 0."""
    with suppress(Exception):
        if reason := _objection(json.loads(given.read().decode("utf-8-sig", errors="replace"))):
            errors.write(f"casp live: {printable(reason)}\n".encode())
            return BLOCKED
    return 0


def _objection(payload: dict[str, Any]) -> str | None:
    event, here = payload.get("hook_event_name"), payload.get("cwd") or os.getcwd()
    place = here
    if event in ("PreToolUse", "PostToolUse"):
        if payload.get("tool_name") not in WRITING_TOOLS:
            return None
        named = payload["tool_input"].get("file_path") or payload["tool_input"]["notebook_path"]
        place = os.path.join(here, named.replace("\\", "/"))
    place, caller = os.path.realpath(place), Caller(payload.get("session_id"))
    aliases = [caller, Caller(os.environ.get("CASP_SESSION") or caller.name)]
    # The file says which projects are concerned: an agent may write into a worktree that it is not standing in.
    for root in roots_around(place) or _without_a_project(place):
        leases, path = Leases(root, CLAIMS), place[len(root) + 1 :].replace(os.sep, "/")
        if not is_enforcing(leases.home):
            continue
        if event in _EVENTS:
            journal.note(leases.home, caller.name, _EVENTS[event], path=path if event == "PostToolUse" else None)
        elif event == "PreToolUse" and (reason := objection(root, leases, path, aliases)):
            with suppress(Exception):
                journal.note(leases.home, caller.name, "denied", path=path)
            return reason
    return None


def _without_a_project(place: str) -> list[str]:
    """A hook that is set up for every repository leaves no trace where nobody has claimed anything."""
    root = live_root(place)
    return [root] if os.path.isdir(os.path.join(shared_root(root), LIVE_FOLDER)) else []
