"""What agents did, a line each, for people to follow."""

from __future__ import annotations

import json
import os
import time

from casp_core.project.local import Lock, local_folder, no_links
from casp_core.project.paths import LIVE_FOLDER
from casp_core.workflow.live.leases import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_NAME = "journal.jsonl"
ROTATE_AT = 5 << 20


def note(home: str, session: str, kind: str, **fields: Any) -> None:
    path = os.path.join(local_folder(home), _NAME)
    event = {"ts": stamp(), "session": session, "type": kind} | {key: value for key, value in fields.items() if value}
    with Lock(f"{path}.lock"):
        if os.path.exists(path) and os.path.getsize(path) >= ROTATE_AT:
            os.replace(path, f"{path}.1")
        with open(path, "ab", opener=no_links) as file:
            file.write(json.dumps(event, separators=(",", ":")).encode() + b"\n")


def _read(path: str, start: int = 0) -> tuple[list[dict[str, Any]], int]:
    """The whole lines from an offset on, and the offset after them. A line that was cut short is no event."""
    try:
        with open(path, "rb", opener=no_links) as file:
            file.seek(start := start if start <= os.fstat(file.fileno()).st_size else 0)
            *lines, _ = file.read().split(b"\n")
    except FileNotFoundError:
        return [], 0
    events = []
    for line in lines:
        try:
            events.append(dict(json.loads(line)))
        except (ValueError, TypeError):
            continue
    return events, start + sum(map(len, lines)) + len(lines)


def tail(home: str, count: int) -> list[dict[str, Any]]:
    path = os.path.join(home, LIVE_FOLDER, _NAME)
    events = _read(path)[0]
    events = _read(f"{path}.1")[0] + events if len(events) < count else events
    return events[max(0, len(events) - count) :]


def follow(home: str, count: int) -> Iterator[dict[str, Any]]:
    """The latest events, and then each new one as it is written."""
    path = os.path.join(home, LIVE_FOLDER, _NAME)
    events, offset = _read(path)
    yield from events[-count:]
    while True:
        time.sleep(0.2)
        events, offset = _read(path, offset)
        yield from events
