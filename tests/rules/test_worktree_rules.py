"""What a clone would lack, however git has been told to look away."""

import os
import shutil

import pytest
from findings import ids, the
from support import FIRST_LOG, prompt_at

DIRTY, IGNORED = ["warn workdir.clean"], ["fail workdir.ignored"]
LOG, REFUND = f"session-logs/{FIRST_LOG}.md", prompt_at("refund")


def ignore(repo, pattern):
    """Untrack and ignore, and leave the files on disk."""
    repo.write(".gitignore", f"{pattern}\n")
    repo.git("rm", "-rq", "--cached", ".")
    repo.settle()


def link(repo, path, new_home):
    (repo.root / new_home).parent.mkdir(exist_ok=True)
    (repo.root / path).rename(repo.root / new_home)
    (repo.root / path).symlink_to(os.path.relpath(repo.root / new_home, (repo.root / path).parent))


def test_each_uncommitted_file_of_the_surface_is_named(repo):
    repo.write("casp/né w.md", "Untracked.")
    repo.write(LOG, repo.read(LOG) + "Staged.")
    repo.git("add", LOG)
    (repo.root / REFUND).unlink()
    assert the(repo, "--only", "WORKTREE-*")["detail"] == f"casp/né w.md, {REFUND}, {LOG}"


def test_code_and_machine_local_files_are_not_the_surface(repo):
    for path in ("src/shop.py", "casp-tools/x.md", "docs/guide.md", "casp/live/claims.json"):
        repo.write(path, "Uncommitted.")
    assert ids(repo) == []


def test_gits_settings_change_no_finding(repo):
    repo.write("session-logs/notes.txt", "Untracked.")
    repo.git("mv", REFUND, prompt_at("refunds"))
    before = repo.json("check")
    repo.write(
        ".git/config",
        repo.read(".git/config")
        + "[status]\nshowUntrackedFiles = no\nbranch = true\nrenames = copies\nrelativePaths = true\n"
        + "[diff]\nrenames = copies\nrelative = true\nnoprefix = true\nignoreSubmodules = all\norderFile = gone\n"
        + "[color]\nui = always\n[format]\npretty = oneline\n[i18n]\nlogOutputEncoding = UTF-16\n",
    )
    assert ids(repo) == DIRTY
    assert repo.json("check") == before


def test_git_cannot_be_pointed_at_a_cleaner_copy(repo, tmp_path):
    shutil.copytree(repo.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    repo.git("config", "core.worktree", str(tmp_path / "copy"))
    repo.write("casp/now.md", "Untracked.")
    assert ids(repo) == DIRTY


def test_gits_settings_run_no_program(repo, tmp_path):
    repo.write(".gitattributes", "*.md filter=spy diff=spy\n*.json filter=a=b\n")
    repo.settle()
    repo.git("update-index", "--assume-unchanged", REFUND)
    spy = tmp_path / "spy"
    spy.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    spy.chmod(0o755)
    shutil.copy(spy, repo.root / ".git/post-index-change")
    repo.git("config", "core.hooksPath", ".git")
    programs = "core.fsmonitor core.pager diff.external diff.spy.textconv filter.spy.clean filter.a=b.process"
    for key in programs.split():
        repo.git("config", key, str(spy))
    for path in (LOG, "casp/state.json"):
        os.utime(repo.root / path, (1, 1))
    index = (repo.root / ".git/index").read_bytes()
    if repo.git("version").split()[2].startswith("2.30."):
        assert "only git 2.31 or later" in repo.casp("check", code=1).out
        repo.git("config", "--remove-section", "filter.a=b")
    assert ids(repo) == []
    assert not (tmp_path / "ran").exists()
    assert (repo.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_overlooks_is_still_compared(blank, flag):
    repo = blank.below("shop").furnish()
    repo.git("update-index", flag, LOG, REFUND)
    assert ids(repo) == []
    repo.write(LOG, repo.read(LOG) + "More.")
    assert the(repo)["detail"] == LOG


def test_an_overlooked_deletion_is_seen_but_a_sparse_checkout_is_none(repo):
    repo.git("update-index", "--assume-unchanged", REFUND)
    (repo.root / REFUND).unlink()
    assert ids(repo) == ["fail proof.vanished.refund", *DIRTY]
    repo.git("update-index", "--no-assume-unchanged", REFUND)
    repo.git("update-index", "--skip-worktree", REFUND)
    assert ids(repo) == []


@pytest.mark.parametrize("folder", ["session-logs", "docs"])
def test_files_in_another_repository_are_not_committed_here(repo, folder):
    repo.git("rm", "-rq", "--cached", folder)
    repo.below(folder).start().commit()
    repo.settle()
    finding = the(repo)
    assert (finding["label"], finding["detail"]) == ("part of the state lies in another repository", f"{folder}/")
    repo.git("rm", "-qf", "--cached", folder)
    repo.write(".gitignore", f"{folder}/\n")
    repo.settle()
    assert ids(repo) == IGNORED


@pytest.mark.parametrize("pattern", ["session-logs/", "docs", "*REFUND*"])
def test_an_ignored_prompt_or_log_fails(repo, pattern):
    ignore(repo, pattern)
    assert ids(repo) == IGNORED


def test_a_team_may_ignore_the_state_with_its_evidence(repo):
    ignore(repo, "casp/\ndocs/\nsession-logs/")
    assert ids(repo) == []


def test_ignored_litter_and_a_pattern_for_tracked_files_are_harmless(repo):
    repo.write(".git/info/exclude", "*.md\n.DS_Store\n")
    repo.write("session-logs/.DS_Store", "")
    assert ids(repo) == []


@pytest.mark.parametrize("path", [LOG, "session-logs", "docs"])
def test_a_link_does_not_hide_that_git_lacks_its_target(repo, path):
    link(repo, path, "kept/moved")
    repo.settle()
    assert ids(repo) == []
    repo.git("rm", "-rq", "--cached", "kept")
    repo.git("commit", "-qm", "Untrack")
    assert "warn workdir.clean" in ids(repo)
    ignore(repo, "kept/")
    assert ids(repo) == IGNORED


def test_an_ignored_link_to_the_logs_fails(repo):
    link(repo, "session-logs", "kept/logs")
    ignore(repo, "/session-logs")
    assert ids(repo) == IGNORED


def test_a_head_or_a_log_beyond_the_surface_is_evidence_too(repo):
    repo.write("scratch/next.md", "---\nstatus: queued\n---\n")
    repo.write("scratch/log.md", "What happened.")
    repo.set_state(next_prompt="scratch/next.md")
    repo.prompt("cart", "shipped", session_log=f"{LOG}, scratch/log.md")
    ignore(repo, "scratch/")
    assert the(repo, "--only", "WORKTREE-*")["detail"] == "scratch/log.md, scratch/next.md"


def test_one_ignored_log_is_found_in_a_large_archive(repo):
    for n in range(60):
        repo.write(f"archive/{n}.md", "What happened.")
    repo.write("archive/uncited.md", "Nothing names it.")
    repo.prompt("cart", "shipped", session_log=", ".join(f"archive/{n}.md" for n in range(60)))
    ignore(repo, "7.md\nuncited.md")
    assert the(repo)["detail"] == "archive/7.md"


def test_logs_at_the_root_do_not_make_all_of_it_the_surface(repo):
    (repo.root / LOG).rename(repo.root / f"{FIRST_LOG}.md")
    repo.prompt("cart", "shipped", session_log=f"{FIRST_LOG}.md")
    repo.set_state(logs_dir=".")
    repo.write("build/out.md", "")
    ignore(repo, "build/")
    repo.write("src/pay.py", "")
    assert ids(repo) == []
    repo.commit()
    assert ids(repo) == ["warn last_commit.git"]
