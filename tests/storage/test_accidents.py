"""Saves, switches and full disks in the middle of a command; and other platforms' file systems."""

import errno
import json
import os
import shutil
import time
from itertools import count

import pytest
from support import CASP, prompt_at
from team_kit import set_up, site_fixture  # noqa: F401

from casp_core import CaspError, writing

CLOSE = ("close", "--ship")


@pytest.fixture
def logged(repo):
    repo.log("26-03-02-001-pay", "pay")
    repo.commit()
    return repo


def test_a_save_to_the_state_after_it_was_read_is_kept(repo):
    with pytest.raises(CaspError, match="changed while the command ran"), writing(repo.root) as changes:
        queued = changes.project.queue_state.queued
        repo.set_state(phases_queued=[*queued, "typed"])
        changes.queue_state.set_list("phases_queued", queued[1:])
    assert repo.state["phases_queued"][-1] == "typed"


def test_a_save_to_a_prompt_that_the_cache_stood_in_for_is_kept(repo):
    time.sleep(0.1)
    repo.casp("check")
    with pytest.raises(CaspError, match="changed while the command ran"), writing(repo.root) as changes:
        assert changes.project.prompts
        repo.prompt("pay", "archived")
        changes.set_meta(prompt_at("pay"), status="in-progress")
    assert "archived" in repo.read(prompt_at("pay"))


def fail_renames(monkeypatch, first):
    """From that rename of a project's file on, the disk is full."""
    real, renames = os.replace, count()

    def replace(source, target):
        if "live" not in target and next(renames) >= first:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


@pytest.fixture
def half_written(logged, monkeypatch):
    """The prompt has shipped, and the state does not know."""
    with monkeypatch.context() as patch:
        fail_renames(patch, 1)
        error = logged.casp(*CLOSE, code=1).err
    assert "half done" in error and "nothing was changed" not in error
    return logged


def test_a_half_written_project_is_red_until_it_is_finished(half_written):
    assert "fail STATE-005" in half_written.raised()
    half_written.casp("recover", "--apply")
    assert half_written.state["next_phase"] == "refund"


def test_half_a_write_that_is_carried_to_another_branch_is_not_finished_there(half_written):
    half_written.git("switch", "-qc", "other")
    assert "on the branch main" in half_written.casp("new", "prompt", "--slug", "z", code=1).err
    assert "fail STATE-005" in half_written.raised() and half_written.state["next_phase"] == "pay"


def test_a_write_waits_for_its_own_branch(half_written):
    repo = half_written
    repo.git("stash", "-q")
    repo.git("switch", "-qc", "other")
    repo.casp("new", "prompt", "--slug", "z")
    repo.commit()
    assert repo.raised() == [] and repo.state["next_phase"] == "pay"
    repo.git("switch", "-q", "main")
    repo.git("stash", "pop")
    assert "fail STATE-005" in repo.raised()
    repo.casp("recover", "--apply")
    assert repo.state["next_phase"] == "refund"


def test_a_write_whose_half_is_stashed_waits_for_it(half_written):
    repo = half_written
    repo.git("stash", "-q")
    assert "fail STATE-005" not in repo.raised()
    repo.casp("new", "prompt", "--slug", "z")
    assert repo.git("diff", "--name-only") == ""
    repo.git("stash", "pop")
    repo.casp("recover", "--apply")
    assert repo.state["next_phase"] == "refund"


def test_a_write_that_was_thrown_away_with_its_branch_is_not_replayed(half_written):
    repo = half_written
    repo.git("reset", "-q", "--hard")
    repo.git("switch", "-qc", "other")
    repo.git("branch", "-qD", "main")
    repo.casp("recover", "--apply")
    assert repo.git("status", "--porcelain") == ""
    repo.casp(*CLOSE)
    assert "fail STATE-005" not in repo.raised()


def test_a_write_is_finished_on_its_branch_under_a_new_name(half_written):
    half_written.git("branch", "-m", "trunk")
    half_written.casp("recover", "--apply")
    assert half_written.state["next_phase"] == "refund"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["check", "check --json", "plan list --json", "next"])
def test_output_to_a_full_disk_is_a_failure_that_says_so(repo, command, unbuffered):
    ran = repo.run("sh", "-c", f'"$@" {command} >/dev/full', "sh", *CASP, code=1, PYTHONUNBUFFERED=unbuffered)
    assert "no space left" in ran.err


def test_a_plugins_open_file_is_flushed(repo, site):
    site.provide("noting", "log = open('noted.txt', 'w')\nlog.write('kept')")
    set_up(repo, config="plugins: [noting]")
    repo.run(*CASP, "check")
    assert repo.read("noted.txt") == "kept"


def test_a_git_that_is_too_old_is_named(repo, tmp_path):
    old = repo.below("../old")
    old.write("git", '#!/bin/sh\ncase "$*" in *version) echo git version 2.17.1;; *) exit 129;; esac\n')
    (old.root / "git").chmod(0o755)
    path = f"{old.root}{os.pathsep}{os.path.dirname(shutil.which('sh'))}"
    for command, code in (("check", 1), ("doctor", 0), ("close", 1)):
        assert "casp needs 2.30 or later" in "".join(repo.run(*CASP, command, code=code, PATH=path)[1:])


def test_where_case_is_folded_a_claim_covers_any_case(repo):
    """A link stands in for a file system that finds a name in any letter case."""
    (repo.root / "cASP").symlink_to("casp")
    repo.casp("live", "claim", "new", "--session", "a")
    repo.casp("live", "claim", "New/x.py", "--session", "b", code=1)
    edit = {
        "session_id": "b",
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "NEW/y"},
    }
    assert repo.run(*CASP, "live", "hook", stdin=json.dumps(edit), code=2).err


def test_claims_need_no_project(blank):
    edit = {
        "session_id": "b",
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/a"},
    }
    blank.run(*CASP, "live", "hook", stdin=json.dumps(edit | {"hook_event_name": "PostToolUse"}))
    assert not (blank.root / "casp").exists()
    blank.below("src").casp("live", "claim", ".", "--session", "a")
    blank.run(*CASP, "live", "hook", stdin=json.dumps(edit), code=2)
