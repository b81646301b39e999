import json
import os
import shlex

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import CASP

from casp_core.formats.marked_block import BEGIN, END, with_block, without_block

SETTINGS, SKILL = ".claude/settings.json", ".claude/skills/casp/SKILL.md"
OWN = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}


def commands(repo, event):
    groups = json.loads(repo.read(SETTINGS).removeprefix("\ufeff"))["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def test_agents_writes_only_the_block(repo):
    assert repo.json("setup", "agents")["changed"] == ["AGENTS.md"]
    assert "casp work continue --json" in repo.read("AGENTS.md")


def test_claude_gets_the_import_the_skill_and_the_hooks(repo):
    repo.casp("setup", "claude")
    assert "@AGENTS.md" in repo.read("CLAUDE.md").splitlines()
    assert yaml.safe_load(repo.read(SKILL).split("---\n")[1])["description"]
    hooks = json.loads(repo.read(SETTINGS))["hooks"]
    assert all(
        groups[0] in hooks[event] for event, groups in json.loads(repo.casp("live", "install").out)["hooks"].items()
    )
    assert commands(repo, "SessionStart") == ["casp brief", "casp live hook"]


def test_the_installed_hooks_brief_the_agent_and_guard_a_claim(repo):
    repo.casp("setup", "claude")
    repo.casp("live", "claim", "src", "--session", "other")
    start, guard = (shlex.split(commands(repo, event)[0])[1:] for event in ("SessionStart", "PreToolUse"))
    assert "pay" in repo.run(*CASP, *start).out
    edit = {"hook_event_name": "PreToolUse", "session_id": "me", "tool_name": "Edit", "cwd": str(repo.root)}
    edit["tool_input"] = {"file_path": str(repo.root / "src/shop.py")}
    assert "other" in repo.run(*CASP, *guard, stdin=json.dumps(edit), code=2).err


@pytest.mark.parametrize("target", ["agents", "claude"])
def test_twice_changes_nothing_and_remove_leaves_no_trace(repo, target):
    before = repo.files()
    repo.casp("setup", target)
    assert repo.json("setup", target)["changed"] == []
    repo.casp("setup", target, "--remove")
    assert repo.files() == before
    assert not (repo.root / ".claude").exists()
    assert "nothing to remove" in repo.casp("setup", target, "--remove").out


def test_a_dry_run_shows_the_diff_and_writes_nothing(repo):
    before = repo.files()
    assert "+@AGENTS.md" in repo.casp("setup", "claude", "--dry-run").out
    assert repo.files() == before


@given(st.lists(st.sampled_from(["# Ours", "\n", "\r\n", " ", "\ufeff", "$1 \\1", "é"])).map("".join) | st.none())
def test_any_text_survives_the_block(text):
    added = with_block(text, "AGENTS.md", "one\ntwo\n")
    assert added.startswith(text or "")
    assert with_block(added, "AGENTS.md", "one\ntwo\n") == added
    assert without_block(added, "AGENTS.md") == text


def test_an_old_block_is_refreshed_where_it_stands(repo):
    repo.write("AGENTS.md", f"\ufeffAbove\r\n\r\n{BEGIN}\r\nstale\r\n{END}\r\nBelow")
    repo.casp("setup", "agents")
    text = repo.read("AGENTS.md")
    assert text.startswith(f"\ufeffAbove\r\n\r\n{BEGIN}\r\n## ") and text.endswith(f"{END}\r\nBelow")
    assert "stale" not in text and text.count("\n") == text.count("\r\n")
    repo.casp("setup", "agents", "--remove")
    assert repo.read("AGENTS.md") == "\ufeffAbove\r\nBelow"


@pytest.mark.parametrize("markers", [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END]])
@pytest.mark.parametrize("options", [(), ("--remove",)])
def test_unpaired_markers_are_refused(repo, markers, options):
    repo.write("AGENTS.md", "\nmine\n".join(markers))
    before = repo.files()
    assert "AGENTS.md:" in repo.casp("setup", "claude", *options, code=1).err
    assert repo.files() == before


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_linked_file_does_not_import_itself(repo, link, real):
    repo.write(real, "Ours\n")
    os.symlink(real, repo.root / link)
    repo.casp("setup", "claude")
    assert repo.read(real).count(BEGIN) == 1 and "@AGENTS.md" not in repo.read(real)
    repo.casp("setup", "claude", "--remove")
    assert (repo.root / link).is_symlink() and repo.read(link) == "Ours\n"


def test_a_link_out_of_the_project_is_not_written_through(repo, tmp_path):
    (tmp_path / "shared.md").write_text("Ours\n")
    os.symlink(tmp_path / "shared.md", repo.root / "AGENTS.md")
    assert "outside" in repo.casp("setup", "agents", code=1).err
    assert (tmp_path / "shared.md").read_text() == "Ours\n"


def test_the_users_own_import_and_skill_stay(repo):
    own = {"CLAUDE.md": "See @AGENTS.md first.\n", SKILL: "Mine\n"}
    for path, text in own.items():
        repo.write(path, text)
    for options in ((), ("--remove",)):
        assert "left as it is" in repo.casp("setup", "claude", *options).out
        assert {path: repo.read(path) for path in own} == own


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "{\n}\n",
        '{"model":"x","n":12345678901234567890.10,"s":"\\u00e9"}',
        '\ufeff{\r\n\t"env": {"A": "é"}\r\n}',
        json.dumps({"hooks": {"PreToolUse": [OWN], "Notification": [OWN]}, "z": 1}, indent=4) + "\n",
        json.dumps({"hooks": {"SessionStart": [OWN, OWN, 7], "Stop": [{"hooks": None}]}}),
    ],
)
def test_other_settings_keep_their_bytes(repo, text):
    repo.write(SETTINGS, text)
    repo.casp("setup", "claude")
    merged = repo.read(SETTINGS)
    assert merged.count("casp live hook") == 5 and merged.count("./lint.sh") == text.count("./lint.sh")
    assert commands(repo, "PreToolUse")[-1] == "casp live hook"
    assert repo.json("setup", "claude")["changed"] == []
    repo.casp("setup", "claude", "--remove")
    assert repo.read(SETTINGS) == text


def test_a_hook_in_the_users_own_spelling_is_not_doubled_or_removed(repo):
    text = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "uv run casp brief"}]}]}})
    repo.write(SETTINGS, text)
    repo.casp("setup", "claude")
    assert commands(repo, "SessionStart") == ["uv run casp brief", "casp live hook"]
    assert "left your own hooks" in repo.casp("setup", "claude", "--remove").out
    assert repo.read(SETTINGS) == text


@pytest.mark.parametrize(
    "text", ["", '{"a": 1,}', "// note\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"a":1,"a":2}', b"\xff"]
)
def test_settings_that_cannot_be_merged_are_refused_untouched(repo, text):
    repo.write(SETTINGS, text)
    before = repo.files()
    for options in ((), ("--remove",)):
        assert SETTINGS in repo.casp("setup", "claude", *options, code=1).err
    assert repo.files() == before


def test_setup_works_at_the_root_and_needs_a_project(blank):
    assert "casp init" in blank.casp("setup", "agents", code=1).err
    blank.furnish().below("src").casp("setup", "agents")
    assert BEGIN in blank.read("AGENTS.md")
