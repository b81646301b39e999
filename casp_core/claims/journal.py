"""What agents did, a line each, for people to follow."""

from __future__ import annotations

import json
import os
import time

from casp_core.claims.leases import stamp
from casp_core.paths import LIVE_FOLDER
from casp_core.storage.local import Lock, local_folder, move, no_links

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
        if _size(path) >= ROTATE_AT:
            move(path, f"{path}.1")
        with open(path, "ab", opener=no_links) as file:
            file.write(json.dumps(event, separators=(",", ":")).encode() + b"\n")


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except FileNotFoundError:
        return 0


def _read(path: str, start: int = 0) -> tuple[list[dict[str, Any]], int]:
    """The whole lines from an offset on, and the offset after them. A line that was cut short is no event."""
    try:
        with open(path, "rb", opener=no_links) as file:
            file.seek(start)
            *lines, _ = file.read().split(b"\n")
    except FileNotFoundError:
        return [], start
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
    if len(events) < count:
        events = _read(f"{path}.1")[0] + events
    return events[max(0, len(events) - count) :]


def follow(home: str, count: int) -> Iterator[dict[str, Any]]:
    """The latest events, and then each new one as it is written."""
    path = os.path.join(home, LIVE_FOLDER, _NAME)
    events, offset = _read(path)
    yield from events[-count:]
    while True:
        time.sleep(0.2)
        if _size(path) < offset:
            # The journal has been rotated, and its last lines went with it.
            yield from _read(f"{path}.1", offset)[0]
            offset = 0
        events, offset = _read(path, offset)
        yield from events
