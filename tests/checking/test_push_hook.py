import os
import sys

import pytest
from support import Repo, prompt_at

NO_SECRETS = """rule TEAM-KEY-001 "No keys" {
  when any("sk_live" in change.added_lines for change in git.changes)
  fail "a key in {git.branch}: {[commit.subject for commit in git.commits]}"
}"""


@pytest.fixture
def hooked(repo):
    repo.add_remote()
    repo.casp("install-hook")
    repo.git("push", "-q", "origin", "main")
    return repo


def push(repo, *refs, **env):
    return repo.run("git", "push", "origin", *refs, code=None, **env)


def spoil(repo):
    repo.set_state(next_prompt=prompt_at("cart"))
    repo.commit()


def test_an_uncommitted_fix_does_not_rescue_a_bad_commit(hooked):
    spoil(hooked)
    hooked.set_state(next_prompt=prompt_at("pay"))
    refused = push(hooked, "main")
    assert refused.code and "CASP-PROMPT-003" in refused.err
    hooked.commit()
    hooked.write("casp/state.json", "not even JSON")
    assert push(hooked, "main").code == 0


def test_one_bad_ref_among_several_stops_them_all(hooked):
    hooked.git("branch", "good")
    hooked.git("switch", "-qc", "bad")
    spoil(hooked)
    hooked.git("tag", "-am", "Release", "v1")
    hooked.git("switch", "-q", "main")
    assert all("CASP-PROMPT-003" in push(hooked, *refs).err for refs in (["good", "bad"], ["v1"]))
    assert hooked.git("ls-remote", "origin", "good") == ""
    hooked.git("tag", "-am", "Release", "v2")
    hooked.git("tag", "key", hooked.git("rev-parse", "HEAD:src/shop.py"))
    assert push(hooked, "good", "v2", "key").code == push(hooked, ":good").code == 0


def test_the_pushs_range_is_the_change_under_review(hooked):
    hooked.write("old.env", "sk_live\n")
    hooked.commit()
    assert push(hooked, "main").code == 0
    hooked.write("casp/rules/keys.casp", NO_SECRETS)
    hooked.commit()
    assert push(hooked, "main").code == 0
    hooked.write("new.env", "sk_live\n")
    hooked.commit("First")
    hooked.commit("Second")
    assert "a key in main: First, Second" in push(hooked, "main").err
    assert "a key in fresh: First, Second" in push(hooked, "main:fresh").err


def test_a_tip_without_state_passes_unless_it_takes_one_away(hooked):
    hooked.git("rm", "-rq", "casp")
    hooked.commit()
    refused = push(hooked, "main").err
    assert "CASP-STATE-001" in refused and "takes the project's state away" in refused
    assert "takes the project's state away" in push(hooked, "main:fresh").err
    hooked.git("checkout", "-q", "--orphan", "pages")
    hooked.commit()
    assert push(hooked, "pages").code == 0


def test_a_project_may_move_but_another_does_not_stand_in_for_it(hooked):
    hooked.git("rm", "-rq", "casp", "docs", "session-logs")
    hooked.below("sub").casp("init")
    hooked.commit()
    assert "takes the project's state away" in push(hooked, "main").err
    hooked.git("reset", "-q", "--hard", "origin/main")
    hooked.git("mv", "casp", "docs", "session-logs", "src", str(hooked.below("moved").root))
    hooked.commit()
    assert push(hooked, "main").code == 0


def test_a_branch_is_not_blamed_for_a_project_that_main_took_away(hooked):
    hooked.below("old").furnish()
    assert push(hooked, "main", "main:topic").code == 0
    hooked.git("rm", "-rq", "old")
    hooked.commit()
    push(hooked, "--no-verify", "main")
    hooked.commit()
    assert push(hooked, "main:topic").code == 0


def test_a_forced_push_over_an_unknown_commit_is_judged(hooked, tmp_path):
    hooked.git("clone", "-q", str(tmp_path / "remote.git"), str(tmp_path / "other"))
    other = Repo(tmp_path / "other")
    other.commit("Theirs")
    other.git("push", "-q")
    spoil(hooked)
    assert "CASP-PROMPT-003" in push(hooked, "--force", "main").err
    hooked.git("reset", "-q", "--hard", "HEAD~1")
    assert push(hooked, "--force", "main").code == 0


def test_the_hook_judges_at_todays_date(hooked):
    hooked.write("casp/rules/r.casp", 'rule T-DAY-001 "x" { fail "late" if clock.today > date("2001-01-01") }')
    hooked.git("add", "-A")
    hooked.git("commit", "-qm", "Old", GIT_COMMITTER_DATE="2000-01-01T00:00:00Z")
    hooked.casp("verify", "HEAD")
    assert "late" in push(hooked, "main").err


def test_every_project_in_a_monorepo_is_gated(blank):
    blank.below("services/pay $HOME").furnish()
    web = blank.below("web").furnish()
    blank.write("node_modules/x/casp/state.json", "{")
    blank.commit()
    blank.add_remote()
    web.casp("install-hook")
    assert push(blank, "main").code == 0
    spoil(blank.below("services/pay $HOME"))
    assert "services/pay $HOME" in push(web, "main").err


def test_a_linked_worktree_installs_into_the_shared_folder(repo, tmp_path):
    repo.add_remote()
    repo.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = Repo(tmp_path / "side")
    side.casp("install-hook")
    assert "# CASP-MANAGED-HOOK" in repo.read(".git/hooks/pre-push")
    assert push(side, "side").code == 0
    spoil(side)
    assert push(side, "side").code


def test_sha256_repositories_are_gated(tmp_path):
    repo = Repo(tmp_path / "new").start("--object-format=sha256").furnish()
    repo.git("init", "-q", "--bare", "--object-format=sha256", str(tmp_path / "remote"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))
    repo.casp("install-hook")
    assert push(repo, "main").code == 0
    spoil(repo)
    assert "CASP-PROMPT-003" in push(repo, "main").err


def test_it_needs_no_path_and_stops_the_push_when_casp_is_gone(hooked):
    hooked.commit()
    assert push(hooked, "main", PATH=os.defpath).code == 0
    hooked.replace(".git/hooks/pre-push", sys.executable, "/nowhere/python")
    hooked.commit()
    stopped = push(hooked, "main", PATH=os.defpath)
    assert stopped.code and "casp cannot run" in stopped.err


def test_the_repository_cannot_stand_in_for_casp(hooked):
    for name in ("casp_core/__main__.py", "casp_core/__init__.py", "git.py", "pluggy.py"):
        hooked.write(name, "open('ran', 'w')")
    spoil(hooked)
    assert push(hooked, "main").code and not (hooked.root / "ran").exists()


def test_a_foreign_hook_is_kept(repo):
    repo.write(".git/hooks/pre-push", "#!/bin/sh\nlint\n")
    assert "casp pre-push" in repo.casp("install-hook", code=1).err
    repo.casp("install-hook", "--remove", code=1)
    repo.casp("install-hook", "--force", "--dry-run")
    assert repo.read(".git/hooks/pre-push") == "#!/bin/sh\nlint\n"
    repo.casp("install-hook", "--force")
    repo.casp("install-hook")
    repo.casp("install-hook", "--remove")
    assert [path.read_text() for path in (repo.root / ".git/hooks").glob("pre-push*") if path.suffix != ".sample"] == [
        "#!/bin/sh\nlint\n"
    ]


def test_hooks_path_is_refused_with_the_line_to_add(repo):
    repo.git("config", "core.hooksPath", ".husky")
    assert "casp pre-push || exit 1" in repo.casp("install-hook", "--force", code=1).err


def test_input_that_is_not_gits_fails(repo):
    assert "standard input" in repo.casp("pre-push", stdin="main\n", code=1).err


def test_a_project_whose_folder_is_a_link_is_gated(hooked):
    hooked.git("mv", "casp", ".plan")
    (hooked.root / "casp").symlink_to(".plan")
    hooked.write("bin/casp", "A script of that name is no project.\n")
    hooked.commit()
    assert push(hooked, "main").code == 0
    spoil(hooked)
    assert "CASP-PROMPT-003" in push(hooked, "main:fresh").err


@pytest.mark.parametrize("options", [[], ["--remove"]])
def test_lines_added_to_the_managed_hook_are_never_lost(hooked, options):
    hooked.replace(".git/hooks/pre-push", "\npython=", "\nmake lint\npython=")
    assert "pre-push.bak" in hooked.casp("install-hook", *options).out
    assert "make lint" in hooked.read(".git/hooks/pre-push.bak")


def test_drift_is_stopped_though_another_command_has_read_the_hooks_input(hooked):
    hooked.replace(".git/hooks/pre-push", "\npython=", "\ncat >/dev/null\npython=")
    assert push(hooked, "main").code == 0
    hooked.git("switch", "-qc", "topic")
    spoil(hooked)
    hooked.git("switch", "-q", "main")
    refused = push(hooked, "topic")
    assert refused.code and "refs=$(cat)" in refused.err and "CASP-PROMPT-003" in refused.err
    hooked.git("switch", "-q", "topic")
    hooked.git("revert", "--no-edit", "HEAD")
    assert push(hooked, "topic").code == 0


def test_a_push_with_nothing_to_send_passes_in_silence_whatever_head_holds(hooked):
    hooked.git("switch", "-qc", "draft")
    spoil(hooked)
    assert push(hooked, "-q", "main") == (0, "", "")


def test_doctor_accepts_a_hook_of_ones_own_that_runs_casp(repo):
    def verdicts():
        checks = {check["id"]: check["severity"] for check in repo.json("doctor")["checks"]}
        return checks["git.hooks_path"], checks["hook.pre_push"]

    repo.git("config", "core.hooksPath", ".hooks")
    repo.write(".hooks/pre-push", "#!/bin/sh\n# casp pre-push || exit 1\n")
    (repo.root / ".hooks/pre-push").chmod(0o755)
    assert verdicts() == ("warn", "warn")
    repo.replace(".hooks/pre-push", "# casp", "casp")
    assert verdicts() == ("warn", "pass")


def test_a_published_commit_is_checked_again_only_to_land_on_the_default_branch(hooked):
    hooked.git("switch", "-qc", "topic")
    spoil(hooked)
    assert push(hooked, "--no-verify", "topic").code == 0
    hooked.git("tag", "v1")
    assert push(hooked, "v1", "topic:copy").code == 0
    assert push(hooked, "topic:main").code


def test_a_commit_that_only_another_remote_has_is_checked(hooked, tmp_path):
    spoil(hooked)
    push(hooked, "--no-verify", "main:topic")
    hooked.git("init", "-q", "--bare", str(tmp_path / "public.git"))
    hooked.git("remote", "add", "public", str(tmp_path / "public.git"))
    assert "CASP-PROMPT-003" in hooked.run("git", "push", "public", "main:topic", code=1).err


def test_a_tag_within_the_pushed_range_is_judged_with_it(hooked):
    spoil(hooked)
    hooked.git("tag", "v1")
    hooked.git("revert", "--no-edit", "HEAD")
    assert push(hooked, "v1").code and push(hooked, "main", "v1").code == 0


def test_rules_that_no_project_runs_are_mentioned(blank):
    blank.write("rules/keys.casp", NO_SECRETS)
    blank.commit()
    blank.add_remote()
    assert "would run no rules" in blank.casp("install-hook").out
    assert "no casp project" in push(blank, "main").err
