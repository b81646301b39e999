"""`casp setup`: what a coding agent needs in a project to follow the plan."""

import os
import re
import shutil
from contextlib import suppress

from casp_core.claims.edit_hook import WRITING_TOOLS
from casp_core.formats.marked_block import with_block, without_block
from casp_core.install.claude_settings import SETTINGS, Group, Hooks, events_running, with_hooks, without_hooks
from casp_core.model.change_set import Draft
from casp_core.planning.template_files import is_unedited, sealed, shipped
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


def set_up(draft: Draft, claude: bool) -> None:
    _put(draft, AGENTS, with_block(_text(draft, AGENTS), AGENTS, shipped("agents-block.md")), "the instructions")
    if claude:
        text = _text(draft, CLAUDE)
        if _is_apart(draft) and not re.search(_IMPORT, text or ""):
            _put(draft, CLAUDE, with_block(text, CLAUDE, f"@{AGENTS}"), f"the import of {AGENTS}")
        _put_skill(draft, sealed(shipped("claude-skill.md")))
        _put(draft, SETTINGS, with_hooks(_text(draft, SETTINGS), _HOOKS), "the hooks")
    if not draft.edits:
        draft.notes.append("already set up; nothing changed")
    if not shutil.which("casp"):
        draft.notes.append("`casp` is not on PATH here; agents and hooks run it by that name")


def take_down(draft: Draft, claude: bool) -> None:
    _put(draft, AGENTS, without_block(_text(draft, AGENTS), AGENTS), "the instructions", removing=True)
    if claude:
        if _is_apart(draft):
            _put(draft, CLAUDE, without_block(_text(draft, CLAUDE), CLAUDE), f"the import of {AGENTS}", removing=True)
        _put_skill(draft, None)
        settings = without_hooks(_text(draft, SETTINGS), _HOOKS)
        _put(draft, SETTINGS, settings, "the hooks", removing=True)
        if events := events_running(settings, _HOOKS):
            draft.notes.append(f"{SETTINGS}: left your own hooks that run casp, under {', '.join(events)}")
    if not draft.edits:
        draft.notes.append("there was nothing to remove")


def drop_emptied_folders(root: str) -> None:
    """Call it once the draft is applied, since the transaction knows only files."""
    for folder in (".claude/skills/casp", ".claude/skills", ".claude"):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))


def _text(draft: Draft, path: str) -> str | None:
    return None if draft.project.tree.kind(path) == MISSING else draft.text(path)


def _is_apart(draft: Draft) -> bool:
    """Where one of the two files is a link to the other, an import would import itself."""
    locate = draft.before.tree.locate
    return locate(CLAUDE)[0] != locate(AGENTS)[0]


def _put(draft: Draft, path: str, text: str | None, what: str, removing: bool = False) -> None:
    if text != _text(draft, path):
        draft.write(path, text)
        draft.notes.append(f"{path}: {'removed' if removing else 'wrote'} {what}")


def _put_skill(draft: Draft, text: str | None) -> None:
    old = None if _text(draft, SKILL) is None else draft.project.read_text(SKILL)
    if old is not None and not is_unedited(old):
        draft.notes.append(f"{SKILL}: left as it is, since it holds your own text")
    elif old != text:
        _put(draft, SKILL, text, "the skill", removing=text is None)
