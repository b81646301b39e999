import json
import shlex

import pytest
from support import CASP, prompt_at

from casp_core.work.stage import VERBS, directive, route


def work(repo, line, **options):
    return repo.json("work", *line.split(), **options)


def ship(repo, phase):
    repo.write(f"src/{phase}.py", "pass\n")
    repo.casp("new", "log", "--slug", phase)
    repo.casp("ship", phase)


def drain(repo):
    for phase in ("pay", "refund"):
        ship(repo, phase)
        repo.commit()
        work(repo, "continue")
    return repo


@pytest.mark.parametrize(
    ("stage", "home"), [("active", "continue"), ("transitioning", "next"), ("closing", "end"), ("drained", "find")]
)
def test_every_command_lands_on_the_one_that_its_stage_calls_for(stage, home):
    assert {route(stage, verb)[-1] for verb in VERBS} == {home}
    assert [verb for verb in VERBS if directive(stage, verb) == "proceed"] == [home]


def test_next_begins_the_head_and_notes_the_branch(repo):
    repo.git("switch", "-qc", "feature/pay")
    answer = work(repo, "continue")
    assert (answer["path"], answer["stage"], answer["stage_after"]) == (["continue", "next"], "transitioning", "active")
    assert answer["prompt"] == {"path": prompt_at("pay"), "text": repo.read(prompt_at("pay"))}
    assert "status: in-progress" in answer["prompt"]["text"] and "branch: feature/pay" in answer["prompt"]["text"]


@pytest.mark.parametrize("verb", ["next", "end", "find"])
def test_a_guard_names_the_open_work_and_writes_nothing(repo, verb):
    work(repo, "next")
    before = repo.files()
    said = repo.casp("work", verb, code=1).out
    assert "pay is still open. Continue working." in said and "casp work continue" in said
    assert repo.files() == before


def test_next_closes_a_shipped_head_in_the_same_call(repo):
    ship(repo, "pay")
    head = repo.commit()
    assert work(repo, "end", code=1)["phase"] == "refund"
    answer = work(repo, "next")
    assert (answer["shipped"]["phase"], answer["phase"], answer["stage_after"]) == ("pay", "refund", "active")
    assert (repo.state["last_commit"], repo.state["current_phase"]) == (head, "pay")


def test_continue_offers_an_item_then_says_what_blocks_then_ships(repo):
    repo.casp("plan", "add-item", "pay", "Charge")
    assert work(repo, "continue").items() >= {("reason", "next_item"), ("item", "pay/charge"), ("remaining", 1)}
    repo.casp("plan", "claim", "pay/charge", "--session", "other")
    waiting = work(repo, "continue")
    assert (waiting["reason"], waiting["obstacles"]) == ("waiting", ["pay/charge is held by other"])
    assert waiting["commands"] == []
    repo.casp("plan", "done", "pay/charge", "--evidence", "file:src/shop.py", "--session", "other")
    repo.casp("plan", "add-item", "pay", "Polish", "--should")
    repo.casp("plan", "defer", "pay/polish", "--note", "later")
    assert work(repo, "continue").items() >= {("reason", "ready_to_ship"), ("command", "casp close --ship")}


def test_other_drift_stops_a_start_but_not_work_in_progress(repo):
    repo.set_state(last_commit="deadbeef")
    assert work(repo, "continue", code=1)["directive"] == "recover"
    repo.prompt("pay", "in-progress", next_after="cart")
    assert "CASP-GIT-001" in [finding["rule"] for finding in work(repo, "continue")["drift"]]


def test_drained_rests_and_says_how_to_add_work(repo):
    drain(repo).commit()
    before = repo.files()
    answer = work(repo, "continue")
    assert (answer["stage"], answer["reason"], answer["command"]) == ("drained", "nothing_found", None)
    assert "casp plan new" in answer["message"] and repo.files() == before and repo.raised() == []


def test_find_queues_a_deferred_phase_on_its_date(repo):
    repo.casp("new", "prompt", "--slug", "phase-later")
    repo.casp("plan", "defer", "later", "--note", "Summer", "--until", "2031-06-01")
    drain(repo)
    assert work(repo, "find", CASP_TODAY="2031-05-31")["stage_after"] == "drained"
    assert work(repo, "find", CASP_TODAY="2031-06-01")["stage_after"] == "transitioning"
    assert work(repo, "continue").items() >= {("phase", "later"), ("stage_after", "active")}


@pytest.fixture
def offering(repo):
    repo.casp("plan", "add-item", "pay", "Count charges", "--id", "count", "--should")
    repo.casp("plan", "defer", "pay/count", "--note", "Needs charts", "--until", "2020-01-01")
    repo.casp("audit", "bump")
    drain(repo)
    repo.prompt("stray")
    repo.set_state(phases_backlog=["Dark mode"])
    fact = {"id": "price", "source": "external:list", "method": "true", "verified_at": "2031-01-01", "ttl_days": 10}
    repo.write("casp/facts.json", json.dumps({"facts": [fact]}))
    repo.write("src/new.py", "")
    repo.settle()
    return repo


OFFERED = ["pay/count", "Dark mode", "stray", "fact:price", "audit"]


@pytest.mark.parametrize("name", OFFERED)
def test_each_built_in_source_offers_work_that_can_be_taken(offering, name):
    day = {"CASP_TODAY": "2031-01-15"}
    assert [candidate["id"] for candidate in work(offering, "find", **day)["candidates"]] == OFFERED
    taken = offering.json("work", "find", "--take", name, **day)
    assert taken["stage_after"] == "transitioning" and offering.state["phases_queued"] == taken["queued"]
    begun = work(offering, "continue", **day)
    assert begun["stage_after"] == "active" and begun["item"] == ("count/count" if name == "pay/count" else None)


def test_taking_what_is_not_on_offer_changes_nothing(offering):
    before = offering.files()
    assert (
        "did you mean 'stray'" in offering.casp("work", "find", "--take", "stary", code=1, CASP_TODAY="2031-01-15").err
    )
    assert offering.files() == before


def test_a_failing_source_is_named_and_hides_no_other(repo, tmp_path):
    site = repo.below(tmp_path / "site")
    site.write("ideas-1.dist-info/METADATA", "Name: ideas\nVersion: 1\n")
    site.write("ideas-1.dist-info/entry_points.txt", "[casp]\nideas = ideas\n")
    site.write(
        "ideas.py",
        "import sys, casp_core as casp\n"
        "@casp.hookimpl\n"
        "def casp_work_sources():\n"
        "    return [lambda facts: sys.exit(0), lambda facts: [casp.Candidate('ideas:one', 'One idea')]]\n",
    )
    drain(repo).write("casp/config.yaml", "plugins: [ideas]\n")
    answer = json.loads(repo.run(*CASP, "work", "find", "--json", PYTHONPATH=str(site.root)).out)
    assert answer["failed_sources"] == [{"source": "ideas", "error": "it called sys.exit(0)"}]
    repo.run(*CASP, *shlex.split(answer["command"])[1:], PYTHONPATH=str(site.root))
    assert repo.state["next_phase"] == "one-idea"


def test_an_agent_that_only_follows_directives_takes_a_plan_to_drained(blank):
    blank.casp("init")
    blank.casp("plan", "new", "Open a shop", "--slug", "shop")
    for number in range(5):
        blank.casp("plan", "add-phase", "shop", f"Part {number}")
        for title in ("Build", "Prove")[: number % 3]:
            blank.casp("plan", "add-item", f"part-{number}", title)
        blank.write(prompt_at(f"part-{number}"), blank.read(prompt_at(f"part-{number}")) + "\nBuild it.\n")
    blank.commit()
    blank.add_remote()
    blank.casp("install-hook")
    for step in range(30):
        answer = blank.json("work", "continue")
        if answer["stage_after"] == "drained":
            break
        blank.write(f"src/step{step}.py", "pass\n")
        blank.git("add", "src")
        blank.git("commit", "-qm", "Committed by the agent itself")
        for command in answer["commands"]:
            blank.follow(command)
        blank.commit()
        blank.git("push", "-q", "origin", "main")
    assert blank.state["phases_shipped"] == [f"part-{number}" for number in range(5)]
    assert (blank.json("plan", "list")[0]["status"], blank.raised()) == ("complete", [])


def obey(repo, answer, **options):
    return repo.casp(*shlex.split(answer["command"])[1:], **options)


def test_a_phase_blocked_by_anothers_hold_can_be_put_off_and_the_holder_can_finish(repo):
    repo.casp("plan", "add-item", "pay", "Charge")
    repo.casp("plan", "claim", "pay/charge", "--session", "other")
    assert "other holds pay/charge" in repo.casp("plan", "defer", "pay", "--note", "Later").out
    assert work(repo, "continue")["phase"] == "refund"
    repo.casp("plan", "done", "pay/charge", "--evidence", "commit:HEAD", code=1)
    repo.casp("plan", "done", "pay/charge", "--evidence", "file:src/shop.py", "--session", "other")


def test_a_phase_put_off_for_a_deferred_item_returns_with_it(repo):
    repo.casp("plan", "add-item", "pay", "Charge")
    repo.casp("plan", "defer", "pay/charge", "--note", "The bank's away", "--until", "2099-01-01")
    obey(repo, work(repo, "continue"))
    ship(repo, "refund")
    assert "casp plan resume" in work(repo, "continue")["message"]
    assert work(repo, "find", CASP_TODAY="2099-01-01")["queued"] == ["pay"]


def test_a_phase_that_ship_would_refuse_is_not_called_ready(repo):
    repo.prompt("pay", "in-progress", next_after="cart", items="[{id: a, title: A, done: yes}]")
    answer = work(repo, "continue")
    assert answer["reason"] == "blocked" and "CASP-PLAN-002" in answer["obstacles"][0]
    assert answer["commands"] == [] and "casp plan done pay/a" in repo.casp("check", code=1).out


def test_a_head_deferred_by_hand_is_not_begun(repo):
    repo.prompt("pay", next_after="cart", deferred="{note: Not now}")
    assert work(repo, "continue", code=1)["command"] == "casp recover --apply"


def test_a_phase_that_says_it_is_not_deferred_is_not_passed_over(repo):
    repo.prompt("refund", next_after="pay", deferred="false")
    ship(repo, "pay")
    assert work(repo, "continue")["phase"] == "refund"


def test_a_fault_that_closing_brings_to_light_leads_to_recover(repo):
    repo.prompt("refund", next_after="audit")
    repo.prompt("audit")
    ship(repo, "pay")
    answer = work(repo, "continue", code=1)
    assert (answer["stage_after"], answer["command"]) == ("inconsistent", "casp recover --apply")
    repo.casp("recover", "--apply")
    assert work(repo, "continue")["phase"] == "audit"


def test_find_queues_each_phase_behind_what_it_waits_for(repo):
    drain(repo)
    repo.prompt("x", items="[{id: a, title: A, after: z}]")
    repo.prompt("y")
    repo.prompt("z", next_after="y")
    repo.set_state(phases_backlog=["x", "y", "z"])
    assert work(repo, "find")["queued"] == repo.state["phases_queued"] == ["y", "z", "x"]
    repo.casp("check")


def test_find_offers_a_phase_that_was_deferred_and_forgotten(repo):
    repo.casp("new", "prompt", "--slug", "phase-later")
    repo.casp("plan", "defer", "later", "--note", "One day", CASP_TODAY="2031-01-01")
    drain(repo)
    assert work(repo, "find", CASP_TODAY="2031-01-30")["candidates"] == []
    obey(repo, work(repo, "find", CASP_TODAY="2031-01-31"), CASP_TODAY="2031-01-31")
    assert work(repo, "continue")["phase"] == "later"


def test_an_item_that_moved_to_its_own_phase_is_not_restored_beside_it(offering):
    offering.casp("plan", "resume", "pay/count")
    assert "moved to count/count" in offering.casp("plan", "restore", "pay/count", code=1).err
