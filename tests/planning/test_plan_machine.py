"""Random plan commands, with what must hold after each."""

import json
import os
import random

import pytest
from plan_kit import PROOF, ask, lay_out, order, plan

RUNS = int(os.environ.get("RUNS", 6))
DAYS = ["2031-01-01", "2031-06-01", "2032-01-01"]


def phases(repo, day):
    view = ask(repo, "show", CASP_TODAY=day)
    return [phase for group in view["plans"] for phase in group["phases"]] + view["unplanned"]


def everything(repo):
    return set(repo.json("query", "[i.ref for i in plans.items] + [p.path for p in frontmatter.prompts]"))


def any_command(rng, shown, step):
    phase, other = (rng.choice([phase["id"] for phase in shown] + ["refund"]) for _ in range(2))
    item = rng.choice([item["ref"] for phase in shown for item in phase["items"]])
    ref, who = rng.choice([item, item, phase]), f"--session {rng.choice('ab')}"
    return rng.choice(
        [
            f"add-phase cards p{step} {rng.choice(['', f'--after {phase}'])}",
            f"add-item {phase} i{step} {rng.choice(['', '--should', f'--after {ref}'])}",
            f"move {phase} {rng.choice(['--first', f'--after {other}'])}",
            f"defer {ref} --note why {rng.choice(['', f'--until {rng.choice(DAYS)}'])} {who}",
            f"remove {rng.choice([ref, ref, ref, 'cards'])} {who}",
            f"restore {rng.choice([ref, phase, 'cards'])}",
            f"done {item} {PROOF} {who}",
            f"next --claim {who}",
            f"clear {who}",
            *(f"{verb} {ref} {who}" for verb in ("claim", "release", "resume", "reopen")),
        ]
    )


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_gate_stays_green_nothing_is_lost_and_only_free_work_is_offered(repo, seed):
    rng, known = random.Random(seed), everything(lay_out(repo))
    for step in range(45):
        day = DAYS[step // 15]
        line, before = any_command(rng, phases(repo, day), step), repo.files()
        print(line)
        if plan(repo, line, code=None, CASP_TODAY=day).code:
            assert repo.files() == before
        assert not [finding for finding in repo.raised("--no-git") if finding.startswith("fail")]
        assert known <= (known := everything(repo))
        queue = order(repo)
        if line.startswith("remove") and repo.files() != before and rng.random() < 0.5:
            plan(repo, line.replace("remove", "restore"), CASP_TODAY=day)
            assert order(repo) == json.loads(before["casp/state.json"])["phases_queued"]
            continue
        items = {item["ref"]: item for phase in phases(repo, day) for item in phase["items"]}
        if offered := items.get(ask(repo, "next --session a", code=None, CASP_TODAY=day)["ref"]):
            assert offered["phase"] == queue[0] and not offered["done"] and offered["holder"] in (None, "a")
            assert offered["state"] != "removed" and (not offered["deferred"] or offered["deferred"]["until"] <= day)
            assert all(
                ref not in queue and items.get(ref, {"state": "done"})["state"] in ("done", "removed")
                for ref in offered["after"]
            )
