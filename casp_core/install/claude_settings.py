"""Merging hooks into Claude Code's settings, and taking them out, while every other byte stays."""

import json
from typing import Any

from casp_core.errors import CaspError, Malformed
from casp_core.formats import json_editor
from casp_core.formats.json_reader import read_json

SETTINGS = ".claude/settings.json"
Group = dict[str, Any]
Hooks = dict[str, list[Group]]
"""The groups of hooks for each event."""


def _hooks_in(text: str, ours: Hooks) -> dict[str, Any]:
    try:
        settings = read_json(text.removeprefix("\ufeff"), SETTINGS)
        if not isinstance(settings, dict):
            raise Malformed(SETTINGS, None, "it must hold a JSON object")
        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict):
            raise Malformed(SETTINGS, json_editor.line_of(text, ("hooks",)), "'hooks' must be an object")
        for event in ours:
            if not isinstance(hooks.get(event, []), list):
                raise Malformed(SETTINGS, json_editor.line_of(text, ("hooks", event)), f"'{event}' must be a list")
    except Malformed as error:
        raise CaspError(f"{error}; nothing was changed, so mend it and run this again") from None
    return hooks


def _runs(groups: list[Any], ours: Group) -> bool:
    """Whether the command is there in any form, such as behind `uv run` or with a timeout."""
    hooks = (hook for g in groups if isinstance(g, dict) and isinstance(g.get("hooks"), list) for hook in g["hooks"])
    command = ours["hooks"][0]["command"]
    return any(isinstance(hook, dict) and command in str(hook.get("command")) for hook in hooks)


def with_hooks(text: str | None, ours: Hooks) -> str:
    """None stands for no file."""
    if text is None:
        return json.dumps({"hooks": ours}, indent=2) + "\n"
    if not (present := _hooks_in(text, ours)):
        return json_editor.put(text, ("hooks",), ours)
    for event, groups in ours.items():
        theirs = present.get(event, [])
        if missing := [group for group in groups if not _runs(theirs, group)]:
            text = json_editor.put(text, ("hooks", event), theirs + missing)
    return text


def without_hooks(text: str | None, ours: Hooks) -> str | None:
    """A group that the user has changed is theirs, and stays. None if the whole file was casp's."""
    if text is None or text.replace("\r\n", "\n") == with_hooks(None, ours):
        return None
    present = _hooks_in(text, ours)
    emptied = [event for event in ours if present.get(event) and all(g in ours[event] for g in present[event])]
    if emptied and len(emptied) == len(present):
        return json_editor.delete(text, ("hooks",))
    for event in ours:
        places = [(event, n) for n, group in enumerate(present.get(event, ())) if group in ours[event]]
        for place in [(event,)] if event in emptied else reversed(places):
            text = json_editor.delete(text, ("hooks", *place))
    return text


def events_running(text: str | None, ours: Hooks) -> list[str]:
    present = {} if text is None else _hooks_in(text, ours)
    return [event for event in ours if any(_runs(present.get(event, []), group) for group in ours[event])]
