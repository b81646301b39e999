import pytest
from support import Repo, prompt_at


def test_a_commit_is_judged_by_its_own_files_rules_and_settings(repo):
    repo.write("casp/rules/r.casp", 'rule T-SRC-001 "x" { fail "marker" if "marker" in files.text("src/shop.py") }')
    repo.write("src/shop.py", "marker")
    repo.settle()
    repo.write("casp/config.yaml", "severity: {T-SRC-001: off}\n")
    repo.commit()
    repo.write("casp/state.json", "{")
    before = repo.files()
    assert [repo.raised("--rev", rev) for rev in ("HEAD~3", "HEAD~1", "HEAD")] == [[], ["fail T-SRC-001"], []]
    assert repo.json("verify", "HEAD~1", code=1) == repo.json("check", "--rev", "HEAD~1", code=1)
    assert repo.files() == before and repo.git("worktree", "list").count("\n") == 0


def test_a_range_gives_a_verdict_per_commit(repo):
    start = repo.git("rev-parse", "HEAD")
    for pointer in ("cart", "pay"):
        repo.set_state(next_prompt=prompt_at(pointer))
        repo.commit(f"Point at {pointer}")
    found = repo.json("verify", f"{start}..", code=1)
    assert [(c["subject"], c["verdict"]) for c in found["commits"]] == [
        ("Point at cart", "drift"),
        ("Point at pay", "clean"),
    ]
    assert "Drift in 1 of 2 commits" in repo.casp("verify", f"{start}..HEAD", code=1).out
    assert "No drift in 1 commit" in repo.casp("verify", "HEAD~1..HEAD").out


def test_a_later_commit_is_no_ancestor_of_an_earlier_one(repo):
    repo.git("switch", "-qc", "side")
    elsewhere = repo.commit("Elsewhere")
    repo.git("switch", "-q", "main")
    repo.set_state(last_commit=elsewhere)
    claim = repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    assert (repo.raised(), repo.raised("--rev", claim)) == ([], ["fail GIT-001"])


@pytest.mark.parametrize(
    ("rev", "cause"),
    [
        ("nothing", "unknown revision"),
        ("--output=x", "looks like an option"),
        ("HEAD..nothing", "unknown revision"),
        ("HEAD:src", "unknown revision"),
    ],
)
def test_a_bad_revision_has_its_own_message(repo, rev, cause):
    assert cause in repo.casp("verify", "--", rev, code=1).err
    report = repo.json("check", f"--rev={rev}", code=1)
    assert report["verdict"] == "drift" and cause in report["findings"][0]["detail"]


def test_a_shallow_clone_an_unborn_head_and_no_git_each_say_so(repo, tmp_path):
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(tmp_path / "shallow"))
    assert "shallow clone" in Repo(tmp_path / "shallow").casp("verify", "HEAD~1", code=1).err
    assert "no commits yet" in Repo(tmp_path / "unborn").start().casp("verify", "HEAD", code=1).err
    assert "not in a git repository" in Repo(tmp_path / "plain").casp("verify", "HEAD", code=1).err
    assert "git is not installed" in repo.casp("verify", "HEAD", code=1, PATH="/nowhere").err


def test_odd_repositories_read_like_any_other(tmp_path):
    repo = Repo(tmp_path / "a $HOME b").start("--object-format=sha256").furnish()
    repo.git("update-index", "--index-version", "4")
    repo.git("switch", "-q", "--detach")
    assert repo.raised("--rev", "HEAD") == []
    assert repo.json("query", "[c.path for c in git.changes]") == ["casp/state.json"]


def test_state_diff(repo):
    repo.set_state(phases_queued=["refund", "export"], own=True)
    repo.replace("casp/state.json", '  "next_phase": "pay",\n', "")
    repo.commit()
    assert repo.json("state", "diff")["changes"] == [
        {"field": "next_phase", "op": "removed", "before": "pay", "after": None},
        {"field": "phases_queued", "op": "changed", "before": ["pay", "refund"], "after": ["refund", "export"]},
        {"field": "own", "op": "added", "before": None, "after": True},
    ]
    assert 'phases_queued\n    - "pay"\n    + "export"\n' in repo.casp("state", "diff", "HEAD~1", "HEAD").out
    assert "nothing changed" in repo.casp("state", "diff", "HEAD").out


def test_audit_counts_from_its_watermark(repo):
    assert (repo.json("audit")["watermark"], repo.json("audit", "status")["unauditedCount"]) == (None, 2)
    repo.casp("audit", "bump")
    repo.write("src/new.py", "")
    head = repo.commit("New")
    audit = repo.json("audit")
    assert (audit["unauditedCount"], audit["commits"], audit["files"]) == (
        1,
        [f"{head} New"],
        ["casp/state.json", "src/new.py"],
    )
    assert "1 commit and 2 files since" in repo.casp("audit").out


def test_an_audit_mark_outside_history_is_refused_or_orphaned(repo):
    dropped = repo.commit()
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert "not in the history" in repo.casp("audit", "bump", dropped, code=1).err
    repo.set_state(last_deep_audit=dropped)
    assert repo.json("audit").items() >= {("watermarkOrphaned", True), ("unauditedCount", -1)}


def test_an_outer_project_does_not_stand_in_for_one_that_a_commit_lacks(repo):
    inner = repo.below("service")
    inner.casp("init")
    assert "CASP-STATE-001" in inner.casp("verify", "HEAD", code=1).out
    assert inner.json("audit")["files"] == []


def test_a_range_that_a_shallow_clone_holds_only_in_part_is_refused(repo, tmp_path):
    repo.git("branch", "start")
    for commit in ("deadbeef", "pending"):
        repo.set_state(last_commit=commit)
        repo.commit()
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert "--unshallow" in Repo(tmp_path / "shallow").casp("verify", "origin/start..HEAD", code=1).err


def test_an_empty_range_says_that_nothing_was_checked(repo):
    assert "nothing was checked" in repo.casp("verify", "HEAD..HEAD~1").out


def test_state_diff_takes_a_range_and_explains_a_missing_parent(repo):
    assert repo.json("state", "diff", "HEAD~1..HEAD") == repo.json("state", "diff")
    assert "does not go back that far" in repo.casp("state", "diff", "HEAD~9", code=1).err
