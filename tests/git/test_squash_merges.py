import pytest
from support import Repo


@pytest.fixture
def squashed(repo):
    """A closed branch is staged as a squash on a main that has moved on."""
    repo.git("switch", "-qc", "feature")
    for line in ("one", "two"):
        repo.write("src/shop.py", repo.read("src/shop.py") + f"# {line}\n")
        repo.commit(line)
    repo.log("26-03-02-001-pay", "pay")
    repo.casp("close", "--ship")
    repo.commit("Close")
    repo.git("switch", "-q", "main")
    repo.write("src/shop.py", "# moved on\n" + repo.read("src/shop.py"))
    repo.commit("Meanwhile")
    repo.git("merge", "-q", "--squash", "feature")
    repo.git("branch", "-qD", "feature")
    return repo


def test_main_stays_green_in_a_clone_that_never_saw_the_branch(squashed, tmp_path):
    squashed.commit("Squash")
    squashed.git("clone", "-q", "--no-local", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert clone.raised() == clone.raised("--rev", "HEAD") == []
    clone.write("src/later.py", "pass\n")
    clone.commit()
    assert clone.raised() == ["warn GIT-001"]


def test_a_squash_that_carries_other_changes_still_lands_the_recorded_work(squashed):
    squashed.write("src/extra.py", "pass\n")
    squashed.commit("Squash")
    assert squashed.raised() == []


def test_an_invented_id_fails_although_last_change_is_real(squashed):
    squashed.commit("Squash")
    squashed.set_state(last_commit="deadbeef")
    assert "fail GIT-001" in squashed.raised()
    squashed.commit()
    assert squashed.raised() == ["fail GIT-001"]


def test_closing_on_main_drops_last_change(squashed):
    squashed.commit("Squash")
    assert "last_change" in squashed.state
    squashed.casp("close")
    assert "last_change" not in squashed.state


@pytest.mark.parametrize("default", ["main", "trunk"])
def test_a_branch_starts_from_the_local_default_when_that_is_ahead_of_the_remote(repo, default):
    repo.git("branch", "-M", default)
    repo.add_remote()
    repo.git("push", "-q", "origin", default)
    repo.write("src/unpushed.py", "pass\n")
    repo.commit()
    repo.git("switch", "-qc", "feature")
    repo.write("src/feature.py", "pass\n")
    repo.commit()
    repo.casp("close")
    repo.commit("Close")
    repo.git("switch", "-q", default)
    repo.git("merge", "-q", "--squash", "feature")
    repo.commit("Squash")
    assert repo.raised() == []


def test_a_branch_that_only_plans_survives_a_squash(repo):
    start = repo.git("rev-parse", "--short", "HEAD")
    repo.git("switch", "-qc", "planning")
    repo.casp("new", "prompt", "--slug", "export", "--queue")
    repo.commit()
    repo.casp("close")
    assert repo.state["last_commit"] == start
    repo.commit("Close")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "planning")
    repo.commit("Squash")
    assert repo.raised() == []
