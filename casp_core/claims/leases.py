"""Time-limited holds on names, for paths and for plan items alike.

The edit hook imports this before every write that an agent makes, so it stays clear of `typing` and `subprocess`.
"""

from __future__ import annotations

import json
import os
import sys
from datetime import UTC, datetime, timedelta

from casp_core.errors import CaspError
from casp_core.paths import LIVE_FOLDER, find_git_root
from casp_core.storage.local import Lock, cannot_write, local_folder, no_links, replace_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

DEFAULT_TTL = 480.0
_LONGEST_TTL = 525_600


class Caller:
    def __init__(self, session: str | None = None) -> None:
        env = os.environ.get
        self.name = session or env("CASP_SESSION") or env("CLAUDE_CODE_SESSION_ID") or f"cli:{_user()}"
        self.pid = _pid(env("CLAUDE_PID", ""))

    def owns(self, row: Row) -> bool:
        return row["owner"] == self.name or (self.pid is not None and row.get("pid") == self.pid)


def _pid(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= 10 and 0 < int(text) < 2**31 else None


def _user() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def stamp(minutes: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def covers(outer: str, inner: str) -> bool:
    return inner == outer or inner.startswith(f"{outer}/")


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":
        # There, os.kill(pid, 0) would signal the process.
        import ctypes

        kernel, synchronize, still_waiting = ctypes.windll.kernel32, 0x100000, 0x102
        handle = kernel.OpenProcess(synchronize, False, pid)
        running = bool(handle) and kernel.WaitForSingleObject(handle, 0) == still_waiting
        kernel.CloseHandle(handle)
        return running
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True


def _is_live(row: Any) -> bool:
    try:
        current = isinstance(row["owner"], str) and datetime.fromisoformat(row["expires_at"]) > datetime.now(UTC)
    except (TypeError, ValueError, KeyError):
        return False
    pid = row.get("pid")
    if type(pid) is int and pid > 0:
        return current and _is_running(pid)
    return current


def shared_root(root: str) -> str:
    """Where a project keeps its machine-local files: for a linked worktree, its place in the main one."""
    top = find_git_root(root) or root
    try:
        with open(os.path.join(top, ".git"), encoding="utf-8") as link:
            own = os.path.join(top, link.read().removeprefix("gitdir:").strip())
        with open(os.path.join(own, "commondir"), encoding="utf-8") as file:
            common = os.path.realpath(os.path.join(own, file.read().strip()))
    except (OSError, ValueError):
        return root
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return os.path.normpath(os.path.join(main, os.path.relpath(root, top)))


class Leases:
    """One file of holds. Inside a `with` block it is locked, and is saved if the block ends without an error."""

    def __init__(self, root: str, name: str, dry_run: bool = False) -> None:
        self.home, self._dry_run = shared_root(root), dry_run
        self._path = os.path.join(self.home, LIVE_FOLDER, name)
        self._lock = Lock(f"{self._path}.lock")
        self._load()

    def _load(self) -> None:
        try:
            with open(self._path, encoding="utf-8-sig", opener=no_links) as file:
                stored = json.load(file)
            rows = [row for row in stored["claims"] if isinstance(row["path"], str)]
            controller = stored.get("controller")
        except (FileNotFoundError, NotADirectoryError):
            rows, controller = [], None
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            raise CaspError(f"{self._path} is damaged or unreadable; deleting it releases every claim") from None
        self.rows: list[Row] = list(filter(_is_live, rows))
        self.controller: Row | None = controller if _is_live(controller) else None

    def __enter__(self) -> Leases:
        if not self._dry_run:
            local_folder(self.home)
            self._lock.__enter__()
            try:
                self._load()
            except CaspError:
                self._lock.__exit__()
                raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._dry_run:
            return
        try:
            if not failure:
                replace_file(self._path, json.dumps(self.as_json(), indent=2).encode() + b"\n")
        except OSError as error:
            raise cannot_write(self._path, error) from None
        finally:
            self._lock.__exit__()

    def as_json(self) -> Row:
        return {"version": 2, "controller": self.controller, "claims": self.rows}

    def take(self, path: str, caller: Caller, ttl: float, **fields: Any) -> Row:
        """Hold a path, or renew the hold."""
        row = {"path": path} | new_row(caller, ttl, **fields)
        self.rows = [*(other for other in self.rows if other["path"] != path), row]
        return row

    def drop(self, rows: list[Row]) -> list[Row]:
        self.rows = [row for row in self.rows if row not in rows]
        return rows


def new_row(caller: Caller, ttl: float, **fields: Any) -> Row:
    if not 0 < ttl <= _LONGEST_TTL:
        raise CaspError(f"--ttl is in minutes, above 0 and up to {_LONGEST_TTL} (a year)")
    row = {"owner": caller.name, "label": None, "note": None, "pid": caller.pid}
    return row | {"created_at": stamp(), "expires_at": stamp(ttl)} | fields


def holder(row: Row) -> str:
    return f"{row['owner']} ({row['label']})" if row.get("label") else str(row["owner"])


def describe(row: Row) -> str:
    held = f"{holder(row)} holds {row.get('path') or 'the controller role'} until {row['expires_at']}"
    return f"{held}: {row['note']}" if row.get("note") else held
