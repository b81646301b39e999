import pytest
from support import FIRST_LOG, prompt_at

from casp_core import __version__


def test_status_as_json(repo):
    repo.add_remote()
    repo.git("push", "-qu", "origin", "main")
    repo.write("pyproject.toml", '[project]\nname = "shop"\nversion = "2.1"\n')
    repo.commit()
    repo.write("scratch.txt", "")
    status = repo.json("status")
    assert status["project"] == {"name": "shop", "version": "2.1"}
    assert status["git"] == {
        "head": repo.git("rev-parse", "--short", "HEAD"),
        "branch": "main",
        "dirty_files": 1,
        "ahead": 1,
    }
    assert status["state"] == {
        "current_phase": "cart",
        "next_phase": "pay",
        "next_prompt": prompt_at("pay"),
        "next_prompt_status": "queued",
        "next_prompt_exists": True,
        "last_session_id": FIRST_LOG,
        "last_commit": repo.state["last_commit"],
        "phases_shipped_count": 1,
        "phases_queued_count": 2,
    }
    assert status["check"] == {"verdict": "clean", "pass": 16, "warn": 1, "fail": 0}


def test_the_screen_has_progress_queue_drift_commits_and_notes(repo):
    repo.write("casp/now.md", "# Now\n\n## Current focus (March)\n\nCards \x1b[2J[bold]\n\n## Other\n\nhidden\n")
    repo.write("casp/roadmap.md", "## Now — Next 3\n\n1. Pay\n")
    repo.write("package.json", '{"name": "shop"}')
    repo.set_state(phases_backlog=["later"], last_commit="deadbeef")
    screen = repo.casp("status").out
    for part in (
        "shop · main",
        "1 of 3 phases",
        "pay (queued)",
        "refund",
        "later",
        "CASP-GIT-001",
        "Record the work",
        "1. Pay",
    ):
        assert part in screen
    assert "Cards \\x1b[2J[bold]" in screen and "hidden" not in screen


def test_the_queue_is_null_unless_the_chain_is_coherent(repo):
    repo.prompt("fork", next_after="pay")
    assert repo.json("status")["queue"] is None


@pytest.mark.parametrize(
    "keys", [{"phases_queued": 3}, {"next_prompt": []}, {"sessions_dir": ".."}, {"next_prompt": None}]
)
def test_status_survives_a_bad_state(repo, keys):
    repo.set_state(**keys)
    repo.write("package.json", "[")
    assert "drift" in repo.casp("status").out
    assert repo.json("status", "--no-git")["git"]["head"] is None


def checks(repo):
    return {check["id"]: check["severity"] for check in repo.json("doctor")["checks"]}


def test_doctor_is_content_once_everything_is_set_up(blank):
    blank.casp("init")
    assert checks(blank)["hook.pre_push"] == "warn"
    blank.casp("install-hook")
    wanted = (
        "git.present git.repo git.hooks_path state.present state.valid cockpit.version dirs.sessions_dir dirs.logs_dir"
    )
    assert checks(blank).keys() >= set(wanted.split()) and set(checks(blank).values()) == {"pass"}


def test_doctor_reports_trouble_and_still_exits_0(repo, tmp_path):
    repo.write("casp/config.yaml", "plugins: [absent]\nbogus: 1\n")
    repo.set_state(logs_dir="gone")
    repo.git("config", "core.hooksPath", ".husky")
    troubled = {name for name, level in checks(repo).items() if level != "pass"}
    assert troubled == {
        "git.hooks_path",
        "hook.pre_push",
        "cockpit.version",
        "dirs.logs_dir",
        "rules.valid",
        "plugins.loaded",
    }
    repo.write("casp/state.json", "{")
    assert checks(repo)["state.valid"] == "fail"
    assert checks(repo.below(tmp_path / "nowhere")).items() >= {("git.repo", "warn"), ("state.present", "fail")}


def test_version(blank):
    assert blank.casp("-V").out == blank.casp("version").out == f"{__version__}\n"
    assert blank.json("version").keys() == {"name", "version", "python", "schema_version"}
