"""Commands that touch many phases load the project a fixed number of times, which keeps them linear."""

import pytest

from casp_core.model.project import Project

NAMES = [f"p{n:02}" for n in range(40)]


@pytest.fixture
def loads(monkeypatch):
    trees, with_tree = [], Project.with_tree
    monkeypatch.setattr(Project, "with_tree", lambda self, tree: trees.append(tree) or with_tree(self, tree))
    return trees


def chain(repo, status, **keys):
    for before, name in zip(["refund", *NAMES], NAMES, strict=False):
        repo.prompt(name, status, next_after=before, **keys)
    repo.set_state(phases_queued=["pay", "refund", *NAMES])


def test_a_large_plan_is_removed_and_restored(repo, loads):
    repo.casp("plan", "new", "Large")
    chain(repo, "queued", plan="large")
    repo.casp("plan", "remove", "large")
    assert repo.state["phases_queued"] == ["pay", "refund"]
    repo.casp("plan", "restore", "large")
    assert repo.json("query", "[p.slug for p in queue.order]") == repo.state["phases_queued"]
    assert repo.state["phases_queued"] == ["pay", "refund", *NAMES] and len(loads) < 15


def test_find_queues_a_large_backlog(repo, loads):
    for name in NAMES:
        repo.prompt(name)
    repo.casp("plan", "remove", "pay")
    repo.casp("plan", "remove", "refund")
    repo.set_state(phases_backlog=NAMES)
    assert repo.json("work", "find")["queued"] == NAMES and len(loads) < 15


@pytest.mark.parametrize("keys", [{"status": "archived"}, {"status": "queued", "deferred": "{note: later}"}])
def test_recover_mends_many_problems(repo, loads, keys):
    chain(repo, **keys)
    assert len(repo.json("recover", "--apply")["problems"]) == len(NAMES)
    assert repo.state["phases_queued"] == ["pay", "refund"] and len(loads) < 15
