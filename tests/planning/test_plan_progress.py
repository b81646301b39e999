import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from plan_kit import PROOF, ask, lay_out, order, plan, refused
from support import CASP, FIRST_LOG, Repo, prompt_at


@pytest.fixture
def laid(repo):
    return lay_out(repo)


@pytest.mark.parametrize(
    "evidence",
    [
        "",
        "commit:deadbeef",
        "commit:nothing",
        "file:gone.py",
        "file:../outside",
        "test:src/shop.py::tot",
        "session:none",
        "trust:me",
        "url:",
    ],
)
def test_evidence_that_does_not_resolve_is_refused(laid, evidence):
    assert "pay/charge" in refused(laid, f"done pay/charge --evidence '{evidence}'")
    assert ask(laid, "next", CASP_SESSION="another")["ref"] == "pay/charge"


def test_every_kind_of_evidence_is_recorded_and_does_not_rot(laid):
    laid.write("src/cards.py", "pass\n")
    head = laid.commit()
    proofs = ["test:src/shop.py::total", "file:src/shop.py", f"session:{FIRST_LOG}", "url:https://ci.example/1"]
    assert ask(laid, f"done pay/charge --evidence commit:HEAD {' '.join(proofs)}")["evidence"] == [
        f"commit:{head}",
        *proofs,
    ]
    assert "url:https://ci.example/1 (unverified)" in plan(laid, "show").out
    laid.commit()
    laid.git("mv", "src/shop.py", "src/store.py")
    laid.settle()
    assert laid.raised() == []


def test_a_file_that_no_clone_would_have_is_no_evidence(laid):
    laid.write(".gitignore", "out/\n")
    laid.write("out/report.txt", "All passed\n")
    assert "git ignores it" in refused(laid, "done pay/charge --evidence file:out/report.txt")
    laid.git("add", "--force", "out/report.txt")
    plan(laid, "done pay/charge --evidence file:out/report.txt 'test:src/shop.py::total[a::b]'")


def test_the_fix_for_a_shipped_phases_bad_evidence_is_not_refused(repo):
    repo.replace(prompt_at("cart"), "status:", "items: [{id: a, title: A, done: {evidence: 'file:gone'}}]\nstatus:")
    (finding,) = [f for f in repo.json("check", code=1)["findings"] if f["severity"] == "fail"]
    assert finding["fix"].startswith("casp plan done cart/a --evidence")
    plan(repo, f"done cart/a {PROOF}")
    repo.casp("check")


def test_completing_twice_counts_once(laid):
    plan(laid, f"done pay/charge {PROOF}")
    assert "already done" in refused(laid, f"done pay/charge {PROOF}")
    assert laid.casp("status", "--line").out == "pay · 1/3 · whole\n"


def test_an_item_waits_for_its_after_and_for_its_phases_predecessor(laid):
    assert "waits for pay/charge" in refused(laid, f"done pay/whole {PROOF}")
    assert "waits for refund" in refused(laid, f"done keys/store {PROOF}")
    for item in ("charge", "whole", "count"):
        plan(laid, f"done {ask(laid, 'next')['ref']} {PROOF}")
        assert f"● {item}" in plan(laid, "show").out
    assert ask(laid, "next", code=1).items() >= {("ref", None)}


def test_ship_is_held_to_the_plan_rules(laid):
    laid.log("26-03-02-001-pay", "pay")
    plan(laid, f"done pay/charge {PROOF}")
    plan(laid, "defer pay/whole --note 'Integration cannot be put off'")
    said = laid.casp("ship", "pay", code=1).err
    assert "pay/whole must be done" in said and "pay/count must be done or deferred" in said
    plan(laid, f"done pay/whole {PROOF}")
    plan(laid, "defer pay/count --note later")
    laid.replace(prompt_at("pay"), "file:src/shop.py", "commit:deadbeef")
    assert "CASP-PLAN-003" in laid.casp("ship", "pay", code=1).err
    laid.replace(prompt_at("pay"), "commit:deadbeef", "file:src/shop.py")
    laid.casp("ship", "pay")
    assert "CASP-PLAN-004" in refused(laid, "reopen pay/whole")


def test_the_children_of_deferred_work_are_not_ready(laid):
    plan(laid, "defer pay/charge --note vendor")
    plan(laid, "defer pay/count --note later --until 2031-01-01")
    assert "pay/charge is deferred: vendor" in ask(laid, "next", code=1)["reason"]
    assert ask(laid, "next", CASP_TODAY="2031-01-01")["ref"] == "pay/count"


def test_a_deferred_head_leaves_the_chain_and_comes_back_last(laid):
    laid.casp("work", "next")
    plan(laid, "defer pay --note 'Waiting for the bank'")
    assert (order(laid), laid.state["phases_backlog"]) == (["refund", "keys"], ["pay"])
    assert "status: queued" in laid.read(prompt_at("pay")) and ask(laid, "next", code=1)["ref"] is None
    plan(laid, "resume pay")
    assert (order(laid), laid.state["phases_backlog"]) == (["refund", "keys", "pay"], [])


def test_a_resumed_phase_goes_ahead_of_what_waits_for_it(laid):
    plan(laid, "add-item keys Reuse --after pay/charge")
    plan(laid, "defer pay --note later")
    plan(laid, "resume pay")
    assert order(laid) == ["refund", "pay", "keys"]


def test_a_hold_keeps_others_from_everything(laid):
    assert ask(laid, "next --claim --session a")["ref"] == ask(laid, "next --claim --session a")["ref"] == "pay/charge"
    for line in (
        f"done pay/charge {PROOF}",
        "claim pay/charge",
        "claim pay",
        "release pay/charge",
        "defer pay/charge --note x",
        "remove pay",
    ):
        assert "a holds pay/charge" in refused(laid, f"{line} --session b")
    assert ask(laid, "next --claim --session b")["ref"] == "pay/count"
    assert ask(laid, "clear --session b")["released"] == ["pay/count"]
    assert "held by a" in plan(laid, "show").out
    plan(laid, "claim pay/charge --session a --ttl 1e-9")
    assert ask(laid, "next --session b")["ref"] == "pay/charge"


def test_work_done_in_one_worktree_is_not_offered_in_another_and_both_merge(laid, tmp_path):
    laid.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = Repo(tmp_path / "side")
    plan(laid, f"done pay/charge {PROOF}")
    plan(laid, "clear")
    assert ask(side, "next")["ref"] == "pay/count"
    assert "merge that branch" in refused(side, f"done pay/charge {PROOF}")
    plan(side, f"done pay/count {PROOF}")
    plan(laid, f"done pay/whole {PROOF}")
    side.commit()
    laid.commit()
    laid.git("merge", "-q", "--no-edit", "side")
    assert laid.casp("status", "--line").out == "pay · 3/3\n"


def test_a_branch_that_begins_a_phase_merges_with_one_that_finishes_its_last_item(laid):
    laid.git("switch", "-qc", "side")
    laid.casp("work", "next")
    laid.commit()
    laid.git("switch", "-q", "main")
    plan(laid, f"done pay/count {PROOF}")
    laid.commit()
    laid.git("merge", "-q", "--no-edit", "side")
    assert laid.casp("status", "--line").out == "pay · 1/3 · charge\n"


def test_an_item_key_left_blank_takes_its_default(repo):
    repo.prompt("pay", items="\n  - id: a\n    title: A\n    kind:\n    need: ~\n    done:")
    assert [ask(repo, "next")[key] for key in ("ref", "kind", "need")] == ["pay/a", "implementation", "must"]


def test_eight_processes_finish_200_items_each_exactly_once(repo):
    repo.prompt("pay", next_after="cart", items="".join(f"\n  - {{id: i{n}, title: Item}}" for n in range(200)))

    def agent(name):
        finished = []
        while ref := json.loads(repo.run(*CASP, "plan", "next", "--claim", "--json", code=None, CASP_SESSION=name).out)[
            "ref"
        ]:
            repo.run(*CASP, "plan", "done", ref, *PROOF.split(), CASP_SESSION=name)
            finished.append((ref, name))
        return finished

    with ThreadPoolExecutor(8) as pool:
        reported = sorted(pair for pairs in pool.map(agent, "abcdefgh") for pair in pairs)
    on_disk = sorted((item["ref"], item["done"]["by"]) for item in ask(repo, "show")["unplanned"][0]["items"])
    assert reported == on_disk and len(reported) == 200
