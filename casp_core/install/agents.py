"""`casp setup`: what a coding agent needs in a project to follow the plan."""

import os
import re
import shutil
from contextlib import suppress

from casp_core.claims.edit_hook import WRITING_TOOLS
from casp_core.formats.marked_block import with_block, without_block
from casp_core.install.claude_settings import SETTINGS, Group, Hooks, events_running, with_hooks, without_hooks
from casp_core.model.change_set import ChangeSet
from casp_core.model.template_files import is_unedited, sealed, shipped
from casp_core.storage.tree import MISSING

AGENTS, CLAUDE, SKILL = "AGENTS.md", "CLAUDE.md", ".claude/skills/casp/SKILL.md"
_IMPORT = r"(?<![^\s\ufeff])@(?:\./)?AGENTS\.md(?!\S)"


def _group(command: str, **matcher: str) -> Group:
    return {**matcher, "hooks": [{"type": "command", "command": command}]}


LIVE_HOOKS: dict[str, Group] = {
    **dict.fromkeys(("PreToolUse", "PostToolUse"), _group("casp live hook", matcher="|".join(WRITING_TOOLS))),
    **dict.fromkeys(("SessionStart", "Stop", "SubagentStop"), _group("casp live hook")),
}
_HOOKS: Hooks = {
    event: [_group("casp brief"), group] if event == "SessionStart" else [group] for event, group in LIVE_HOOKS.items()
}


def set_up(changes: ChangeSet, claude: bool) -> None:
    _put(changes, AGENTS, with_block(_text(changes, AGENTS), AGENTS, shipped("agents-block.md")), "the instructions")
    if claude:
        text = _text(changes, CLAUDE)
        if _is_apart(changes) and not re.search(_IMPORT, text or ""):
            _put(changes, CLAUDE, with_block(text, CLAUDE, f"@{AGENTS}"), f"the import of {AGENTS}")
        _put_skill(changes, sealed(shipped("claude-skill.md")))
        _put(changes, SETTINGS, with_hooks(_text(changes, SETTINGS), _HOOKS), "the hooks")
    if not changes.edits:
        changes.notes.append("already set up; nothing changed")
    if not shutil.which("casp"):
        changes.notes.append("`casp` is not on PATH here; agents and hooks run it by that name")


def take_down(changes: ChangeSet, claude: bool) -> None:
    _put(changes, AGENTS, without_block(_text(changes, AGENTS), AGENTS), "the instructions", removing=True)
    if claude:
        if _is_apart(changes):
            _put(
                changes, CLAUDE, without_block(_text(changes, CLAUDE), CLAUDE), f"the import of {AGENTS}", removing=True
            )
        _put_skill(changes, None)
        settings = without_hooks(_text(changes, SETTINGS), _HOOKS)
        _put(changes, SETTINGS, settings, "the hooks", removing=True)
        if events := events_running(settings, _HOOKS):
            changes.notes.append(f"{SETTINGS}: left your own hooks that run casp, under {', '.join(events)}")
    if not changes.edits:
        changes.notes.append("there was nothing to remove")


def drop_emptied_folders(root: str) -> None:
    """Call it once the changes are applied, since the transaction knows only files."""
    for folder in (".claude/skills/casp", ".claude/skills", ".claude"):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))


def _text(changes: ChangeSet, path: str) -> str | None:
    return None if changes.project.tree.kind(path) == MISSING else changes.text(path)


def _is_apart(changes: ChangeSet) -> bool:
    """Where one of the two files is a link to the other, an import would import itself."""
    locate = changes.before.tree.locate
    return locate(CLAUDE)[0] != locate(AGENTS)[0]


def _put(changes: ChangeSet, path: str, text: str | None, what: str, removing: bool = False) -> None:
    if text != _text(changes, path):
        changes.write(path, text)
        changes.notes.append(f"{path}: {'removed' if removing else 'wrote'} {what}")


def _put_skill(changes: ChangeSet, text: str | None) -> None:
    old = None if _text(changes, SKILL) is None else changes.project.tree.read_text(SKILL)
    if old is not None and not is_unedited(old):
        changes.notes.append(f"{SKILL}: left as it is, since it holds your own text")
    elif old != text:
        _put(changes, SKILL, text, "the skill", removing=text is None)
