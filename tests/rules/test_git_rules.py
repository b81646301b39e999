"""`last_commit` against real histories."""

import shutil

import pytest
from findings import ids, the
from support import Repo

from casp_core.git import search
from casp_core.git.repository import Repository

FAILS, WARNS = ["fail last_commit.git"], ["warn last_commit.git"]


def record(repo, last_commit, **more):
    repo.set_state(last_commit=last_commit, **more)
    repo.commit("Record")


def side_commit(repo):
    return repo.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Elsewhere")


def test_head_passes_in_any_length_and_case(repo):
    repo.set_state(last_commit=repo.git("rev-parse", "HEAD").upper())
    assert "last_commit is HEAD" in repo.casp("check").out


def test_later_work_warns_with_both_commits(repo):
    repo.write("casp-tools/build.py", "")
    head = repo.commit()
    finding = the(repo)
    assert (finding["severity"], finding["expected"], finding["actual"]) == ("warn", head, repo.state["last_commit"])


def test_moving_code_into_the_state_surface_is_work(repo):
    repo.git("mv", "src/shop.py", "casp/shop.py")
    repo.commit()
    assert ids(repo) == WARNS


@pytest.mark.parametrize("value", ["", "main", "HEAD~1", "abc", "--all", "0" * 40, "f" * 65])
def test_only_a_known_commit_id_is_a_record(repo, value):
    record(repo, value)
    assert ids(repo) == FAILS


def test_a_commit_that_head_does_not_descend_from_fails(repo):
    record(repo, side_commit(repo))
    assert "not an ancestor" in the(repo)["detail"]


def test_the_id_of_a_tree_or_a_tag_is_no_commit(repo):
    repo.git("tag", "-a", "v1", "-m", "One")
    for name in ("HEAD^{tree}", "v1"):
        record(repo, repo.git("rev-parse", name))
        assert ids(repo) == FAILS


def test_a_ref_named_like_an_id_does_not_vouch_for_it(repo):
    stray = side_commit(repo)[:8]
    for name in ("cafe1234", stray):
        repo.git("tag", name)
        record(repo, name)
        assert ids(repo) == FAILS


def test_a_ref_named_like_an_id_does_not_hide_the_commit(repo):
    repo.git("branch", repo.state["last_commit"], side_commit(repo))
    assert ids(repo) == []


@pytest.mark.parametrize("means", ["replace", "grafts"])
def test_a_local_rewrite_of_ancestry_proves_nothing(repo, means):
    record(repo, stray := side_commit(repo))
    if means == "replace":
        repo.git("replace", "--graft", "HEAD", stray)
    else:
        repo.write(".git/info/grafts", f"{repo.git('rev-parse', 'HEAD')} {stray}\n")
    assert ids(repo) == FAILS


def test_a_squash_passes_only_with_the_same_change(repo):
    repo.git("switch", "-qc", "feature")
    repo.write("src/pay.py", "pay = 1\n")
    work = repo.commit()
    git = Repository(str(repo.root))
    record(repo, work, last_change=search.patch_id(git, "main", work, ["casp"]))
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "feature")
    repo.commit("Squashed")
    assert ids(repo) == []
    repo.write("src/pay.py", "pay = 2\n")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert ids(repo) == FAILS


def test_a_shallow_clone_is_named_as_the_cause(repo, tmp_path):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    finding = the(Repo(tmp_path / "shallow"))
    assert "shallow" in finding["label"]
    assert "--unshallow" in finding["fix"]


def test_a_branch_with_no_commits_holds_no_record(repo):
    repo.git("switch", "-q", "--detach")
    repo.git("checkout", "-q", "--orphan", "fresh")
    assert ids(repo) == [*FAILS, "warn workdir.clean"]
    repo.set_state(last_commit="pending")
    assert ids(repo) == [*WARNS, "warn workdir.clean"]


def test_no_repository_fails_unless_git_is_turned_off(repo):
    shutil.rmtree(repo.root / ".git")
    assert "not in a git repository" in the(repo)["detail"]
    assert ids(repo, "--no-git") == []


def test_a_machine_without_git_is_told_so(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in the(repo)["detail"]
    assert ids(repo, "--no-git") == []


def test_a_damaged_index_is_no_pass(repo):
    repo.write(".git/index", "damaged")
    assert "index" in repo.casp("check", "--quiet", code=1).out


@pytest.mark.parametrize(
    "change",
    [("switch", "--detach"), ("update-index", "--index-version=4"), ("update-index", "--split-index"), ("gc",)],
    ids=" ".join,
)
def test_the_repositorys_form_changes_nothing(repo, change):
    before = repo.json("check")["findings"]
    repo.git(*change)
    assert repo.json("check")["findings"] == before


@pytest.mark.parametrize("flags", [(), ("--rev", "HEAD")], ids=["disk", "commit"])
@pytest.mark.parametrize(
    ("folder", "options"), [("sha256", ["--object-format=sha256"]), ("a b $HOME 'é' [x]*", [])], ids=["sha256", "path"]
)
def test_an_unusual_repository_is_judged_on_disk_and_in_history(tmp_path, folder, options, flags):
    repo = Repo(tmp_path / folder).start(*options).furnish()
    assert ids(repo, *flags) == []
    record(repo, side_commit(repo))
    assert ids(repo, *flags) == FAILS


def test_a_linked_worktree_is_judged_by_its_own_files(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "second"))
    repo.write("casp/now.md", "Only in the first.")
    assert ids(Repo(tmp_path / "second")) == []


def test_a_project_below_the_top_sees_only_its_own_folder(blank):
    shop = blank.below("apps/[shop]").furnish()
    blank.write("apps/s/casp/now.md", "Another project's.")
    blank.write("README.md", "Shared.")
    assert ids(shop) == []
    blank.commit()
    assert ids(shop.below("src")) == []
    shop.write("src/pay.py", "")
    shop.commit()
    assert ids(shop) == WARNS


def test_a_hooks_variables_do_not_redirect_git(repo, tmp_path):
    other = Repo(tmp_path / "other").start()
    report = repo.json("check", GIT_DIR=str(other.root / ".git"), GIT_INDEX_FILE=str(tmp_path / "index"))
    assert report == repo.json("check")
