"""A lease changes together with the files, or not at all."""

import pytest
from faults import KILLED, at_step, disk_full, kill
from support import prompt_at

DONE = ("plan", "done", "pay/a", "--evidence", "file:src/shop.py")


@pytest.fixture
def linked(repo):
    """A second worktree of a project with one item."""
    repo.casp("plan", "add-item", "pay", "A")
    repo.commit()
    repo.git("worktree", "add", "-q", "../linked")
    return repo.below("../linked")


def is_offered(repo):
    return repo.json("plan", "next", "--session", "other", code=None)["ref"] == "pay/a"


@pytest.mark.parametrize("fault", [disk_full, kill])
@pytest.mark.parametrize("in_main", [False, True])
def test_done_reaches_other_worktrees_exactly_when_it_is_written(repo, linked, fault, in_main):
    here, there = (repo, linked) if in_main else (linked, repo)
    for step in range(100):
        code = at_step(here, step, fault, *DONE)
        if code == KILLED:
            here.casp("recover", "--apply")
        is_done = "done:" in here.read(prompt_at("pay"))
        assert is_offered(there) != is_done
        if is_done:
            here.casp("plan", "reopen", "pay/a")
        if code == 0:
            return
    pytest.fail("the command never ran to its end")


def test_a_dry_run_holds_nothing(repo, linked):
    linked.casp(*DONE, "--dry-run")
    assert is_offered(repo)
