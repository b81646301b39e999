"""Items that were edited by hand, against real files and history."""

import pytest
from findings import ids, the
from support import FIRST_LOG, prompt_at

UNPROVEN = ["fail plan.unproven.pay/keys"]


def offer(repo, *evidence):
    repo.prompt("pay", items=f"[{{id: keys, title: Store keys, done: {{evidence: {list(evidence)}}}}}]")
    repo.settle()


def test_each_form_of_evidence_resolves(repo):
    commit = repo.state["last_commit"]
    offer(repo, f"commit:{commit}", "test:src/shop.py::total", "file:./src/shop.py", f"session:{FIRST_LOG}", "url:x.y")
    assert ids(repo) == []


@pytest.mark.parametrize(
    "evidence",
    ["it works", "url:", "commit:HEAD", "file:src", "file:src/*.py", "file:.", "test:src/shop.py::tot", "session:gone"],
)
def test_evidence_that_proves_nothing_fails(repo, evidence):
    offer(repo, evidence)
    assert ids(repo) == UNPROVEN


def test_a_ref_named_like_a_commit_is_no_evidence(repo):
    repo.git("tag", "cafe1234")
    offer(repo, "commit:cafe1234")
    assert ids(repo) == UNPROVEN


def test_evidence_that_was_true_does_not_rot(repo):
    (repo.root / "src/shop.py").unlink()
    offer(repo, "test:src/shop.py::total")
    assert ids(repo) == []


def test_no_git_does_not_excuse_evidence_that_git_has_no_part_in(repo):
    offer(repo, "commit:cafe1234", "it works")
    assert "it works" in the(repo, "--no-git")["detail"]


def test_a_finding_points_at_its_item(repo):
    repo.prompt("pay", items="\n  - {id: a, title: First}\n  - {id: b, title: Second, done: yes}")
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["path"], finding["line"]) == ("plan.evidence.pay/b", prompt_at("pay"), 5)


@pytest.mark.parametrize(
    ("item", "rule"),
    [
        ("need: perhaps", "fail PLAN-001"),
        ("after: keys", "fail PLAN-001"),
        ("need: should, deferred: {note: Later, until: soon}", "fail PLAN-001"),
        ("removed: off, done: ''", "fail PLAN-004"),
        ("need: should, deferred: {note: ' '}", "fail PLAN-005"),
    ],
)
def test_a_shipped_phase_cannot_leave_an_item_behind(repo, item, rule):
    repo.replace(prompt_at("cart"), "status:", f"items: [{{id: keys, title: Store keys, {item}}}]\nstatus:")
    assert rule in repo.raised("--no-git")
