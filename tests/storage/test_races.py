"""Twenty processes on each writing command: whatever is reported as done is on disk."""

import json

import pytest
from support import prompt_at

NAMES = [f"p{n}" for n in range(20)]


def race(repo, line, winners=20):
    runs = repo.race([line.replace("NAME", name).replace("NUMBER", f"{n:03}").split() for n, name in enumerate(NAMES)])
    assert sorted(run.code for run in runs) == [0] * winners + [1] * (20 - winners), [run.err for run in runs]


def items(repo):
    (phase, _) = repo.json("plan", "show")["unplanned"]
    return [item["state"] for item in phase["items"]]


def test_init(blank):
    race(blank, "init")
    blank.commit()
    assert blank.raised() == ["warn GIT-001", "warn SESSION-001"]


def test_new_then_ship_then_close(repo):
    race(repo, "new prompt --slug NAME --queue")
    assert len(repo.json("status")["queue"]) == len(repo.state["phases_queued"]) == 22
    race(repo, "new log --slug NAME")
    assert len({path.name[:12] for path in (repo.root / "session-logs").iterdir()}) == 21
    race(repo, "ship NAME")
    assert sorted(repo.state["phases_shipped"]) == sorted(["cart", *NAMES])
    repo.log("26-03-02-001-pay", "pay")
    race(repo, "close --ship --yes", winners=1)
    assert (repo.state["current_phase"], repo.state["phases_queued"]) == ("pay", ["refund"])


def test_commands_that_write_different_keys_of_the_state(repo):
    lines = ["upgrade", "audit bump", "close --yes", "recover --apply"] * 5
    assert {run.code for run in repo.race([line.split() for line in lines])} == {0}
    assert {"casp_version", "last_deep_audit"} <= repo.state.keys()
    assert repo.state["last_commit"] == repo.git("rev-parse", "--short", "HEAD")


def test_items(repo):
    race(repo, "plan add-item pay NAME")
    race(repo, "plan defer pay/NAME --note later")
    assert items(repo) == ["deferred"] * 20
    race(repo, "plan done pay/NAME --evidence file:src/shop.py")
    assert items(repo) == ["done"] * 20


@pytest.mark.parametrize(
    ("setup", "line", "state"),
    [
        ("", "remove", "removed"),
        ("removed: yes", "restore", "open"),
        ("done: yes", "reopen", "open"),
        ("deferred: {note: x}", "resume", "open"),
    ],
)
def test_changes_to_items(repo, setup, line, state):
    repo.prompt("pay", next_after="cart", items="".join(f"\n  - {{id: {name}, title: T, {setup}}}" for name in NAMES))
    race(repo, f"plan {line} pay/NAME")
    assert items(repo) == [state] * 20


def test_plans_and_phases(repo):
    race(repo, "plan new NAME")
    race(repo, "plan add-phase NAME Title --slug NAME-one")
    race(repo, "plan move NAME-one --first")
    queue = repo.json("status")["queue"]
    assert sorted(queue[:20]) == sorted(prompt_at(f"{name}-one") for name in NAMES)
    assert [prompt_at(name) for name in repo.state["phases_queued"]] == queue


def test_only_one_begins_the_head(repo):
    race(repo, "work next", winners=1)
    assert "status: in-progress" in repo.read(prompt_at("pay"))


def test_rules_and_facts(repo):
    facts = [{"id": name, "source": "external:x", "method": f"echo {name}", "ttl_days": 9} for name in NAMES]
    repo.write("casp/facts.json", json.dumps({"facts": facts}))
    race(repo, "fact verify NAME --yes")
    assert [(fact["value"], fact["fresh"]) for fact in repo.json("fact", "list")] == [(name, True) for name in NAMES]
    race(repo, "rules new TEAM-X-NUMBER")
    assert len(list((repo.root / "casp/rules").iterdir())) == 20


def test_claims(repo):
    race(repo, "live claim NAME --session NAME")
    assert len(repo.json("live", "claims")["claims"]) == 20
    race(repo, "live claim shared --session NAME", winners=1)
    race(repo, "live release --mine --session NAME")
    assert repo.json("live", "claims")["claims"] == []
    assert len(repo.casp("live", "tail", "-n", 99).out.splitlines()) == 41
