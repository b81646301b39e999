"""`queue: derived`, and converting to it and back."""

import pytest
from branch_kit import add_phase, branch, build, close, finish, land, start_team, write_log
from support import FIRST_LOG, prompt_at


@pytest.fixture
def team(blank):
    return start_team(blank, "x", "y")


def queued(repo):
    return repo.json("query", "state.phases_queued")


def touched(repo):
    repo.git("add", "--all")
    paths = repo.git("diff", "--cached", "--name-only").split()
    repo.commit()
    return paths


def test_a_new_team_project_has_no_finding_and_needs_no_state_file(blank):
    blank.casp("init", "--team")
    blank.commit()
    assert blank.raised() == []
    blank.git("rm", "-q", "casp/state.json")
    blank.commit()
    assert blank.raised() == [] and blank.json("work", "continue")["reason"] == "nothing_found"
    for command in ("status", "brief", "doctor", "plan list", "recover", "upgrade --dry-run", "verify HEAD"):
        blank.casp(*command.split())


def test_a_phase_follows_its_plan_unless_it_is_told_otherwise(team):
    add_phase(team, "both", "--after", "x", "--after", "y")
    add_phase(team, "last")
    team.casp("plan", "new", "Ship parcels", "--slug", "post")
    team.casp("plan", "add-phase", "post", "Labels", "--slug", "labels")
    waits = dict(team.json("query", "[[p.slug, p.meta.next_after] for p in queue.open]"))
    assert waits == {"x": None, "y": None, "both": ["x", "y"], "last": "both", "labels": None}
    team.commit()
    assert team.raised() == []


def test_a_phase_is_ready_once_all_that_it_waits_for_is_shipped_or_archived(team):
    add_phase(team, "both", "--after", "x", "--after", "y")
    team.commit()
    finish(team, "x")
    assert "it waits for y" in team.casp("work", "next", "both", code=1).err
    team.casp("plan", "remove", "y")
    assert team.json("work", "next")["phase"] == "both"


def test_a_phase_cannot_ship_ahead_of_what_it_waits_for(team):
    add_phase(team, "later", "--after", "x", items=())
    log = write_log(team, "later")
    assert "QUEUE-008" in team.casp("ship", "later", code=1).err
    team.prompt("later", "shipped", next_after="x", session_log=log)
    assert "fail QUEUE-008" in team.raised()


def test_a_ring_through_a_list_fails(team):
    team.prompt("a", next_after="[x, b]")
    team.prompt("b", next_after="[y, a]")
    assert "fail PROMPT-008" in team.raised()


def test_each_edit_of_a_phase_writes_only_its_own_files(team):
    branch(team, "topic")
    add_phase(team, "z", "--after", "x")
    assert touched(team) == [prompt_at("z")]
    for line in ("plan defer x --note Later", "plan resume x", "plan remove x", "plan restore x", "work next x"):
        team.casp(*line.split())
        assert touched(team) == [prompt_at("x")], line
    build(team, "x/one")
    build(team, "x/two")
    log = write_log(team, "x")
    team.casp("close", "--ship")
    assert touched(team) == [prompt_at("x"), log]


def test_a_shipped_prompt_is_never_handed_over(team):
    finish(team, "x")
    assert "PHASE-Y" in "".join(team.casp("next")[1:])
    assert "not ready" in team.casp("work", "next", "x", code=1).err
    finish(team, "y")
    assert team.casp("next", code=1).out == ""
    state = team.json("status")["state"]
    assert (state["phases_shipped_count"], state["next_prompt"], state["current_phase"]) == (2, None, "y")


def test_the_head_is_what_this_branch_works_on(team):
    team.casp("work", "next", "x")
    team.commit("Begin x")
    branch(team, "topic")
    team.casp("work", "next", "y")
    team.commit("Begin y")
    team.casp("plan", "clear")
    assert team.json("query", "state.next_phase") == team.json("work", "continue")["phase"] == "y"


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_two_branches_begin_one_phase_on_different_days_and_merge_cleanly(team, how, monkeypatch):
    for day, item in (("2031-01-01", "one"), ("2031-01-02", "two")):
        monkeypatch.setenv("CASP_TODAY", day)
        branch(team, item)
        team.casp("work", "next", "x")
        build(team, f"x/{item}")
        close(team, "x")
    land(team, "two", how)
    land(team, "one", how)
    clone = team.clone()
    assert clone.raised() == [] and clone.json("work", "continue")["reason"] == "ready_to_ship"


def test_a_pointer_left_behind_fails_until_recover_takes_it_out(team):
    team.set_state(next_prompt=prompt_at("y"), phases_queued=["y", "forgotten"])
    assert "fail STATE-006" in team.raised()
    team.casp("recover", "--apply")
    assert "next_prompt" not in team.state and sorted(queued(team)) == ["forgotten", "x", "y"]


def convert(repo, kind):
    repo.casp("upgrade", "--queue", kind)
    repo.commit(kind)
    assert repo.raised() == []
    return repo.json("query", "[state.phases_shipped, state.phases_queued, state.phases_backlog, state.next_prompt]")


def test_conversion_keeps_order_history_promptless_phases_and_aliases(repo):
    repo.write("docs/plan/sessions/PHASE-04-CLOSE-LOOP.md", "---\nstatus: queued\nnext_after: refund\n---\n")
    lists = [["ancient", "cart"], ["pay", "refund", "0.4-close-loop", "Zebra 2", "apple"], ["someday"]]
    repo.set_state(phases_shipped=lists[0], phases_queued=lists[1], phases_backlog=lists[2], team_key=7)
    repo.settle()
    assert convert(repo, "derived") == [*lists, prompt_at("pay")] and repo.state == {"team_key": 7}
    assert convert(repo, "stored") == [*lists, prompt_at("pay")]
    assert (repo.state["team_key"], repo.state["last_session_id"]) == (7, FIRST_LOG)


def test_phases_that_ran_side_by_side_are_stored_in_one_line(team):
    add_phase(team, "both", "--after", "x", "--after", "y")
    add_phase(team, "aside", "--parallel")
    team.commit()
    finish(team, "y")
    team.casp("work", "next", "x")
    team.casp("work", "next", "aside")
    team.commit()
    before = queued(team)
    assert convert(team, "stored")[:2] == [["y"], before]


def test_a_drained_or_empty_team_project_can_be_stored(blank):
    blank.casp("init", "--team")
    blank.commit()
    blank.casp("upgrade", "--queue", "stored")
    blank.commit()
    assert blank.raised() == ["warn SESSION-001"]


def test_an_inconsistent_queue_is_not_converted(repo):
    repo.set_state(next_prompt=prompt_at("gone"))
    before = repo.files()
    assert "casp recover" in repo.casp("upgrade", "--queue", "derived", code=1).err and repo.files() == before
