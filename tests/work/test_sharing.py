"""Nobody is offered the same work: across sessions, worktrees and fetched branches."""

from datetime import UTC, datetime, timedelta

import pytest
from branch_kit import branch, build, finish, land, start_team
from support import prompt_at


@pytest.fixture
def team(blank):
    return start_team(blank, "x", "y")


def offer(repo, *options, **env):
    answer = repo.json("work", "continue", *options, **env)
    return answer["item"] or answer["reason"]


def begin_elsewhere(repo, phase="x", name="theirs"):
    branch(repo, name)
    repo.casp("work", "next", phase)
    repo.git("commit", "-qam", "Begin", "--author", "Ann <ann@example.invalid>")
    repo.casp("plan", "clear")
    repo.git("switch", "-q", "main")


def test_sessions_get_another_item_then_another_phase_then_wait(team):
    offers = [offer(team, "--session", name) for name in "abacdb"]
    assert offers == ["x/one", "x/two", "x/one", "y/one", "y/two", "x/two"]
    answer = team.json("work", "continue", "--session", "e")
    assert (answer["reason"], answer["commands"]) == ("waiting", []) and "x/one is held by a" in answer["obstacles"]


def test_sessions_that_race_get_different_items(team):
    ran = team.race([("work", "continue", "--session", name) for name in "abcd"])
    assert [done.code for done in ran] == [0] * 4
    assert sorted(offer(team, "--session", name) for name in "abcd") == ["x/one", "x/two", "y/one", "y/two"]


def test_a_dry_run_holds_nothing(team):
    assert offer(team, "--session", "a", "--dry-run") == offer(team, "--session", "b") == "x/one"


def test_worktrees_get_different_work_without_naming_a_session(team):
    trees = [team.below(f"../{name}") for name in "abc"]
    for tree in trees:
        team.git("worktree", "add", "-q", str(tree.root))
    offers = [offer(tree) for tree in trees]
    assert len(set(offers)) == 3 and [offer(tree) for tree in trees] == offers


def test_a_fetched_branch_takes_its_phase_and_the_views_say_who_and_when(team):
    begin_elsewhere(team)
    clone = team.clone()
    clone.casp("report", "--out", "../page.html")
    for view in (clone.casp("brief").out, clone.casp("plan", "show", "pay").out, clone.read("../page.html")):
        assert f"Ann, begun on origin/theirs on {datetime.now(UTC).date()}" in view
    assert "PHASE-Y" in "".join(clone.casp("next")[1:])
    assert clone.json("status")["state"]["next_phase"] == "y"
    assert clone.json("plan", "next")["ref"] == offer(clone) == "y/one"


def test_a_taken_phase_can_be_asked_for_by_name(team):
    begin_elsewhere(team)
    answer = team.clone().json("work", "next", "x")
    assert answer["item"] == "x/one" and any("also held by Ann" in note for note in answer["notes"])


def test_an_item_done_on_a_branch_is_taken_and_the_rest_of_its_phase_is_not(team):
    team.casp("work", "next", "x")
    team.commit("Begin")
    branch(team, "theirs")
    build(team, "x/one")
    team.git("switch", "-q", "main")
    assert offer(team.clone()) == "x/two"


@pytest.mark.parametrize("derived", [True, False])
def test_a_phase_shipped_on_a_branch_leaves_the_rest_waiting(blank, derived):
    repo = start_team(blank, "x", derived=derived)
    branch(repo, "theirs")
    finish(repo, "x")
    repo.git("switch", "-q", "main")
    clone = repo.clone()
    answer = clone.json("work", "continue")
    assert (answer["reason"], answer["commands"], answer["changed"]) == ("waiting", [], [])
    assert "shipped on origin/theirs" in answer["message"]


@pytest.mark.parametrize(("days", "item"), [(13, "y/one"), (14, "x/one")])
def test_an_idle_branch_takes_nothing(team, days, item):
    begin_elsewhere(team)
    assert offer(team.clone(), CASP_TODAY=str(datetime.now(UTC).date() + timedelta(days))) == item


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("edited_meanwhile", [False, True])
def test_a_branch_that_has_landed_takes_nothing(team, how, edited_meanwhile):
    branch(team, "theirs")
    team.casp("work", "next", "x")
    build(team, "x/one")
    team.git("switch", "-q", "main")
    team.write(prompt_at("x"), team.read(prompt_at("x")) + "- And more.\n" * edited_meanwhile)
    team.commit()
    land(team, "theirs", how, keep=True)
    team.casp("plan", "reopen", "x/one")
    team.commit("Reopen")
    assert offer(team.clone()) == "x/one"


def test_a_branch_that_does_not_parse_is_named_and_hides_no_other(team):
    begin_elsewhere(team)
    branch(team, "broken")
    team.write(prompt_at("y"), "---\nstatus: [\n---\n")
    team.write("casp/state.json", "{")
    team.commit()
    team.git("switch", "-q", "main")
    answer = team.clone().json("work", "continue")
    assert answer["item"] == "y/one" and any("origin/broken" in note for note in answer["notes"])


@pytest.mark.parametrize("cut", [("--depth=1", "--no-single-branch"), ("--filter=blob:none",), ("--filter=tree:0",)])
def test_a_clone_that_lacks_history_sees_the_branch_or_says_why_not(team, cut):
    begin_elsewhere(team)
    team.commit("Later")
    answer = team.clone(*cut).json("work", "continue")
    assert answer["item"] == "y/one" or any("partial clone" in note for note in answer["notes"])


def test_two_thousand_stale_branches_hide_no_live_one(team):
    begin_elsewhere(team)
    begun = team.read(prompt_at("y")).replace("queued", "in-progress")
    stale = "commit refs/remotes/origin/old-{0}\ncommitter a <a@example.invalid> {0} +0000\ndata 3\nOld\nfrom main^0\n"
    edit = f"M 644 inline {prompt_at('y')}\ndata {len(begun.encode())}\n{begun}\n"
    team.git("fast-import", "--quiet", stdin="".join(stale.format(10**9 + n) + edit for n in range(2000)))
    assert offer(team) == "y/one"


def test_done_names_the_git_author_unless_a_session_was_named(team):
    build(team, "x/one")
    build(team, "x/two", "--session", "agent")
    assert team.json("query", "[i.done.by for i in queue.find('x').meta.items]") == ["dev", "agent"]
