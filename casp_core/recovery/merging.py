"""A three-way merge of a state file that git left with conflict markers."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from casp_core.engine.finding import Finding
from casp_core.errors import CaspError, Malformed
from casp_core.formats.fences import conflict_line
from casp_core.formats.json_reader import read_json
from casp_core.git import log
from casp_core.git.repository import Repository
from casp_core.model.change_set import ChangeSet
from casp_core.model.queue_state import POINTER_KEYS, QUEUED, SHIPPED
from casp_core.paths import STATE_FILE
from casp_core.planning.shipping import move_on
from casp_core.recovery.problems import OURS, THEIRS, Problem, Remedy

_HUNK = r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n(.*?))?^={7}\r?\n(.*?)^>{7}[^\n]*\n?"
_ABSENT: Any = object()
_LATER_WINS = ("updated_at", "last_session_id", "casp_version")
_OURS_WINS = ("last_commit", "last_change", "last_deep_audit", *POINTER_KEYS)


def conflicted_state(changes: ChangeSet, findings: list[Finding]) -> Iterator[Problem]:
    text = changes.text(STATE_FILE) if changes.project.tree.exists(STATE_FILE) else ""
    if not conflict_line(text.replace("\r\n", "\n")):
        return
    git = changes.project.git
    our_text, their_text = _sides(git, text)
    sides = _base(git, text), _read(our_text), _read(their_text)

    def settling(prefer_theirs: bool, disputes: list[str]) -> Callable[[], None]:
        return partial(_settle, changes, our_text, _merge_states(git, *sides, disputes, prefer_theirs))

    disputes: list[str] = []
    keep_ours = settling(False, disputes)
    remedies = [Remedy("merge the lists and keep the later claims", keep_ours)]
    if disputes:
        remedies = [
            Remedy(f"merge it, keeping our value of {', '.join(disputes)}", keep_ours, OURS),
            Remedy(f"merge it, keeping their value of {', '.join(disputes)}", settling(True, []), THEIRS),
        ]
    yield Problem("state.conflict", f"{STATE_FILE} holds merge conflict markers", remedies, findings[0])


def _read(text: str) -> dict[str, Any]:
    if not isinstance(value := read_json(text.removeprefix("\ufeff"), STATE_FILE), dict):
        raise Malformed(STATE_FILE, 1, "it must hold a JSON object")
    return value


def _sides(git: Repository, text: str) -> tuple[str, str]:
    """From the markers, which keeps what a person has changed since; from git if a hunk cuts across the JSON."""
    ours, theirs = re.sub(_HUNK, r"\1", text), re.sub(_HUNK, r"\3", text)
    with suppress(Malformed):
        _read(ours)
        _read(theirs)
        return ours, theirs
    with suppress(CaspError):
        return log.stored_text(git, ":2", STATE_FILE), log.stored_text(git, ":3", STATE_FILE)
    merge, our_parent, their_parent = log.last_merge(git)
    if log.stored_text(git, merge, STATE_FILE).split() != text.split():
        raise CaspError(f"{STATE_FILE} was changed after the merge, and its parents would undo that")
    return log.stored_text(git, our_parent, STATE_FILE), log.stored_text(git, their_parent, STATE_FILE)


def _base(git: Repository, text: str) -> dict[str, Any]:
    """The common ancestor's state: during the merge, from the markers, or from a merge that was committed with them."""
    with suppress(CaspError):
        return _read(log.stored_text(git, ":1", STATE_FILE))
    with suppress(CaspError):
        if all(hunk[2] is not None for hunk in re.finditer(_HUNK, text)):
            return _read(re.sub(_HUNK, r"\2", text))
    with suppress(CaspError):
        return _read(log.stored_text(git, git.merge_base(*log.last_merge(git)[1:]) or "-", STATE_FILE))
    return {}


def _merge_states(
    git: Repository,
    base: dict[str, Any],
    ours: dict[str, Any],
    theirs: dict[str, Any],
    disputes: list[str],
    prefer_theirs: bool,
) -> dict[str, Any]:
    def merge(key: str, old: Any, a: Any, b: Any) -> Any:
        if a == b or old in (a, b):
            return b if a == old else a
        if isinstance(a, list) and isinstance(b, list):
            return _merge_lists(old if isinstance(old, list) else [], a, b)
        if isinstance(a, dict) and isinstance(b, dict):
            old = old if isinstance(old, dict) else {}
            inner = {k: merge(f"{key}.{k}".lstrip("."), *(s.get(k, _ABSENT) for s in (old, a, b))) for k in a | b}
            return {k: value for k, value in inner.items() if value is not _ABSENT}
        if key in _LATER_WINS:
            return max(a, b, key=lambda value: value if isinstance(value, str) and value != "pending" else "")
        if key not in _OURS_WINS:
            disputes.append(key)
        return b if prefer_theirs and key not in _OURS_WINS else a

    state: dict[str, Any] = dict(merge("", base, ours, theirs))
    # Their commit is in no history of HEAD until the merge is committed; ours is true both before and after.
    if git.sha("MERGE_HEAD") and not git.is_ancestor(str(state.get("last_commit"))):
        with suppress(CaspError, KeyError):
            state["last_commit"] = _read(log.stored_text(git, "HEAD", STATE_FILE))["last_commit"]
    queued, shipped = state.get(QUEUED), state.get(SHIPPED)
    if isinstance(queued, list) and isinstance(shipped, list):
        state[QUEUED] = _without(queued, shipped)
    return state


def _merge_lists(old: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    """What either side added is kept, and what either side dropped is gone."""
    dropped = _without(old, ours) + _without(old, theirs)
    return _without(ours + _without(theirs, ours), dropped)


def _without(entries: list[Any], unwanted: list[Any]) -> list[Any]:
    # A user's own list may hold maps, which no set can.
    spellings = set(map(repr, unwanted))
    return [entry for entry in entries if repr(entry) not in spellings]


def _settle(changes: ChangeSet, our_text: str, merged: dict[str, Any]) -> None:
    changes.write(STATE_FILE, our_text)
    for key in _read(our_text).keys() - merged.keys():
        changes.unset_state(key)
    for key, value in merged.items():
        changes.set_json(STATE_FILE, (key,), value)
    # The other side shipped what ours was about to do, which is not a wish to redo it.
    with suppress(CaspError):
        project = changes.project
        if (head := project.head) and head.status == "shipped":
            move_on(changes, project, project.queue.phase_of(head))
    changes.notes.append(f"`git add {STATE_FILE}` marks the conflict resolved")
