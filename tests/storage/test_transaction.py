import os
from itertools import count

import pytest
from faults import KILLED, at_step, disk_full, kill
from support import prompt_at
from unprivileged import Unprivileged

JOURNAL = "casp/live/transaction.json"


def put_back(repo, files):
    for path in repo.files().keys() - files.keys():
        (repo.root / path).unlink()
    for path, content in files.items():
        repo.write(path, content)


@pytest.fixture
def closing(repo):
    """`close --ship` here edits two files and creates a third. Gives the files before and after."""
    repo.log("26-03-02-001-pay", "pay")
    (repo.root / prompt_at("refund")).unlink()
    before = repo.files()
    repo.casp("close", "--ship")
    after = repo.files()
    put_back(repo, before)
    return before, after


@pytest.mark.parametrize("mender", ["recover --apply", "ship nothing"])
def test_a_kill_at_any_step_ends_wholly_before_or_wholly_after(repo, closing, mender):
    outcomes = []
    for step in count():
        if at_step(repo, step, kill, "close", "--ship") != KILLED:
            break
        repo.casp(*mender.split(), code=None)
        assert repo.files() in closing, step
        assert not (repo.root / JOURNAL).exists()
        outcomes.append(closing.index(repo.files()))
        put_back(repo, closing[0])
    assert set(outcomes) == {0, 1} and len(outcomes) > 10


def test_a_full_disk_at_any_step_changes_nothing(repo, closing):
    refused = 0
    for step in range(30):
        code = at_step(repo, step, disk_full, "close", "--ship")
        if code and not (repo.root / JOURNAL).exists():
            refused += 1
            assert repo.files() == closing[0], step
        else:
            repo.casp("recover", "--apply")
            assert repo.files() == closing[1], step
        put_back(repo, closing[0])
    assert refused > 8


@pytest.mark.parametrize("path", ["casp", "docs/plan/sessions", "casp/state.json"])
def test_a_read_only_place_is_named_and_nothing_changes(repo, closing, path):
    (repo.root / path).chmod(0o555)
    said = Unprivileged(repo.root).casp("close", "--ship", code=1).err
    assert path in said and "cannot be written" in said
    assert repo.files() == closing[0]


def test_a_full_disk_is_named(repo, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: disk_full())
    assert "no space left on device; nothing was changed" in repo.casp("new", "log", "--slug", "pay", code=1).err


def interrupt(repo, closing):
    """Leave the write half done."""
    for step in count():
        at_step(repo, step, kill, "close", "--ship")
        if repo.read(prompt_at("pay")).encode() != closing[0][prompt_at("pay")]:
            return
        (repo.root / JOURNAL).unlink(missing_ok=True)
        put_back(repo, closing[0])


def test_an_interrupted_write_stops_the_chain_until_it_is_recovered(repo, closing):
    interrupt(repo, closing)
    half = repo.files()
    assert repo.json("work", "continue", code=1)["problems"][0].startswith("CASP-STATE-005 a write was interrupted")
    assert [row["id"] for row in repo.json("recover", code=1)["problems"]] == ["interrupted"]
    assert repo.files() == half
    repo.casp("recover", "--apply")
    assert repo.files() == closing[1]


def test_finishing_never_overwrites_a_file_edited_since(repo, closing):
    interrupt(repo, closing)
    repo.set_state(notes="typed after the crash")
    edited = repo.read("casp/state.json")
    said = repo.casp("new", "prompt", "--slug", "later").out
    assert repo.read("casp/state.json") == edited
    assert "casp/state.json was edited since" in said
    assert repo.read("casp/live/unapplied-state.json").encode() == closing[1]["casp/state.json"]


def test_a_planted_journal_writes_nothing_outside_the_project(repo):
    repo.write(JOURNAL, '{"edits": [["../escaped", null, "78"], [".git/hooks/pre-push", null, "78"]]}')
    repo.casp("recover", "--apply")
    assert not (repo.root.parent / "escaped").exists() and not (repo.root / ".git/hooks/pre-push").exists()


def test_a_damaged_journal_is_named(repo):
    repo.write(JOURNAL, "{")
    assert JOURNAL in repo.casp("recover", "--apply", code=1).err


def test_a_linked_live_folder_is_refused(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.root / "casp/live").symlink_to(tmp_path / "elsewhere")
    assert "link" in repo.casp("new", "log", "--slug", "pay", code=1).err
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_edited_file_keeps_its_mode_and_its_link(repo):
    real = repo.root / "docs/pay.md"
    (repo.root / prompt_at("pay")).rename(real)
    (repo.root / prompt_at("pay")).symlink_to("../../pay.md")
    real.chmod(0o640)
    repo.casp("work", "next")
    assert (repo.root / prompt_at("pay")).is_symlink()
    assert "in-progress" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


WRITERS = [
    "init --force",
    "upgrade",
    "new prompt --slug x --queue",
    "new log --slug pay",
    "ship pay",
    "close --ship",
    "audit bump",
    "rules new TEAM-X-001",
    "plan new Goal",
    "plan add-item pay Title",
    "plan move refund --first",
    "plan defer pay --note why",
    "plan remove refund",
    "work next",
]


@pytest.mark.parametrize("command", WRITERS)
def test_a_dry_run_shows_the_diff_and_touches_nothing(repo, command):
    repo.log("26-03-02-001-pay", "pay")
    before = repo.files()
    shown = repo.casp(*command.split(), "--dry-run").out
    assert repo.files() == before and not (repo.root / "casp/live").exists()
    repo.casp(*command.split())
    changed = [path for path, content in repo.files().items() if before.get(path) != content]
    assert changed and all(f"+++ b/{path}" in shown for path in changed)


@pytest.mark.parametrize("command", WRITERS[1:])
def test_outside_a_project_a_writer_refuses_and_leaves_no_trace(blank, command):
    ran = blank.casp(*command.split(), code=1)
    assert "casp/state.json" in ran.err + ran.out
    assert [path.name for path in blank.root.iterdir()] == [".git"]


def test_a_failed_write_leaves_no_folder_behind(blank):
    (blank.root / "session-logs").mkdir(mode=0o555)
    assert "permission denied" in Unprivileged(blank.root).casp("init", code=1).err
    assert not (blank.root / "docs").exists() and not (blank.root / "casp/templates").exists()
