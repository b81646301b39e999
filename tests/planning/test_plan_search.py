from pathlib import Path

from plan_kit import ask, lay_out, plan, refused
from support import CHECKOUT

from casp_core.planning.search import same_work

PAIRS = [line.split("\t") for line in Path(__file__).with_name("goal_pairs.tsv").read_text("utf-8").splitlines()[1:]]


def test_the_manual_states_the_misses_and_false_matches_on_the_labelled_pairs():
    assert all(same_work(a, b) == same_work(b, a) for _, a, b in PAIRS)
    same, other = ([same_work(a, b) for label, a, b in PAIRS if label == wanted] for wanted in ("same", "other"))
    assert len(same) == len(other) >= 20
    claim = f"misses {same.count(False)} of the {len(same)} that are the same work"
    claim += f", and matches {sum(other)} of the {len(other)}"
    assert claim in " ".join((CHECKOUT / "docs/plans.md").read_text("utf-8").split())


def test_new_names_the_plan_to_continue_and_force_overrides(repo):
    lay_out(repo)
    assert "casp plan show cards" in refused(repo, "new 'Taking CARD payment'")
    assert "cards" in refused(repo, "new 'Something else' --link docs/cards.md")
    plan(repo, "new 'Taking CARD payment' --force")


def test_find_ranks_and_says_what_matched(repo):
    lay_out(repo)
    plan(repo, "new 'Rotate signing keys' --slug rotation")
    repo.write("session-logs/26-03-02-001-keys.md", "---\nphase: keys\n---\nThe Zürich acquirer timed out.\n")
    assert [(m["slug"], m["matched"]) for m in ask(repo, "find key")] == [
        ("rotation", {"goal": ["key"]}),
        ("cards", {"titles": ["key"]}),
    ]
    assert ask(repo, "find zurich")[0]["matched"] == {"logs": ["zurich"]}
    assert ask(repo, "find unrelated") == []
