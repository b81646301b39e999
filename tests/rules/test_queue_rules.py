"""The `next_after` chain, and the state's lists."""

import pytest
from findings import ids
from support import FIRST_LOG, prompt_at

PAY, REFUND, TAX, VAT = map(prompt_at, ("pay", "refund", "tax", "vat"))


@pytest.mark.parametrize(
    ("follows", "expected"),
    [
        ({"tax": "ghost"}, [f"fail prompt_chain.dangling.{TAX}"]),
        ({"tax": "[refund]"}, [f"fail prompt_chain.dangling.{TAX}"]),
        ({"tax": "tax"}, [f"fail prompt_chain.cycle.{TAX}"]),
        ({"vat": "tax", "tax": "PHASE-VAT"}, [f"fail prompt_chain.cycle.{TAX}"]),
        ({"pay": "refund"}, [f"fail prompt_chain.cycle.{PAY}"]),
        ({"tax": "refund", "vat": "Phase-Refund"}, ["warn prompt_chain.fork.refund"]),
        ({"tax": "none", "vat": "tax"}, [f"warn prompt_chain.orphan.{VAT}"]),
        ({"tax": FIRST_LOG}, ["warn prompt_chain.fork.cart", f"warn prompt_chain.orphan.{TAX}"]),
    ],
    ids=str,
)
def test_a_broken_chain_is_reported_and_is_not_called_coherent(repo, follows, expected):
    for phase, predecessor in follows.items():
        repo.prompt(phase, next_after=predecessor)
    assert ids(repo, "--no-git") == expected
    passed = [finding["id"] for finding in repo.json("check", "--no-git", code=None)["findings"]]
    assert "prompt_chain.scope" in passed
    assert "prompt_chain.coherent" not in passed


def test_the_chain_passes_through_finished_prompts(repo):
    repo.prompt("tax", "archived", next_after="refund")
    repo.prompt("vat", next_after="tax")
    assert ids(repo, "--no-git") == []


def test_with_no_declaration_the_chain_is_not_mentioned(repo):
    repo.prompt("pay", next_after="n/a")
    repo.prompt("refund", next_after="<previous>")
    assert "chain" not in repo.casp("check", "--no-git").out


def test_a_chain_longer_than_pythons_stack_is_followed(repo):
    for n in range(1200):
        repo.prompt(f"p{n}", next_after=f"p{n - 1}" if n else "refund")
    assert ids(repo, "--no-git") == []


@pytest.mark.parametrize("pointer", [None, " "])
def test_queued_phases_need_a_head(repo, pointer):
    repo.set_state(next_prompt=pointer)
    assert ids(repo, "--no-git") == ["fail next_prompt.parked_while_queued"]


def test_a_phase_is_not_both_queued_and_shipped(repo):
    repo.set_state(phases_queued=["pay", "refund", "Phase-Cart"])
    assert ids(repo, "--no-git") == ["fail queue.contradiction.Phase-Cart"]


def test_a_head_that_jumps_its_predecessor_warns_once(repo):
    repo.set_state(next_prompt=REFUND)
    assert ids(repo, "--no-git") == ["warn queue.skipped"]
