"""Rules that declare what they block."""

import pytest
from support import prompt_at

LOG = "26-03-02-001-pay"
REVIEWED = """rule TEAM-REVIEW-001 "Shipped work was reviewed" {
  blocks "ship"
  for prompt in frontmatter.prompts if prompt.status == "shipped" {
    fail "{prompt.slug} has no reviewer" if empty(prompt.meta.reviewer) { at prompt }
  }
}"""
TESTED = """rule TEAM-TEST-001 "Done work cites a test" {
  blocks "done"
  for item in plans.items if item.is_done {
    fail "{item.ref} cites no test" if not any(starts_with(e, "test:") for e in item.evidence) { at item }
  }
}"""


def refused(repo, *words):
    before = repo.files()
    error = repo.casp(*words, code=1).err
    assert repo.files() == before
    return error


@pytest.fixture
def logged(repo):
    repo.log(LOG, "pay")
    repo.commit()
    return repo


@pytest.mark.parametrize("command", [("ship", "pay"), ("close", "--ship")])
def test_a_ship_is_refused_for_its_own_phase_and_not_for_an_earlier_one(logged, command):
    logged.write("casp/rules/team.casp", REVIEWED)
    error = refused(logged, *command)
    assert "TEAM-REVIEW-001 pay has no reviewer" in error and "cart" not in error
    logged.prompt("pay", next_after="cart", reviewer="ana")
    logged.casp(*command, code=None)
    assert "pay" in logged.state["phases_shipped"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ('blocks "ship" fail "no changelog"', "TEAM-X-001"),
        ('warn "frozen" { blocks "ship" }', "TEAM-X-001"),
        ('blocks "done, ship" fail "x" if 1 / 0 > 1', "CASP-RULE-002"),
        ('blocks "ship" fail "x" if misspelt', "CASP-RULE-001"),
        ('blocks "ship" fail "x" if empty(files.text("src"))', "CASP-IO-002"),
    ],
)
def test_what_fails_or_cannot_be_verified_stops_a_ship(logged, body, code):
    logged.write("casp/rules/team.casp", f'rule TEAM-X-001 "x" {{ {body} }}')
    assert code in refused(logged, "ship", "pay")


@pytest.mark.parametrize(
    ("body", "config"),
    [
        ('fail "x"', ""),
        ('blocks "done" fail "x"', ""),
        ('blocks "ship" warn "x"', ""),
        ('blocks "ship" fail "x"', "severity: {TEAM-X-001: warn}"),
        ('blocks "ship" fail "x"', "waivers: [{rule: TEAM-X-001, reason: Later, until: 2999-01-01}]"),
    ],
)
def test_nothing_else_does(logged, body, config):
    logged.write("casp/rules/team.casp", f'rule TEAM-X-001 "x" {{ {body} }}')
    logged.write("casp/config.yaml", config)
    logged.casp("ship", "pay")
    assert "status: shipped" in logged.read(prompt_at("pay"))


def test_the_directive_says_what_a_ship_would_meet(logged):
    logged.casp("work", "next")
    logged.write("src/pay.py", "pass\n")
    logged.write("casp/rules/team.casp", REVIEWED)
    assert logged.json("work", "continue")["obstacles"] == ["TEAM-REVIEW-001 pay has no reviewer"]


def test_done_is_refused_for_its_own_item_and_not_for_a_sibling(repo):
    items = "[{id: old, title: Old, done: {evidence: 'file:src/shop.py'}}, {id: new, title: New}]"
    repo.prompt("pay", next_after="cart", items=items)
    repo.write("casp/rules/team.casp", TESTED)
    assert "pay/new cites no test" in refused(repo, "plan", "done", "pay/new", "--evidence", "commit:HEAD")
    repo.casp("plan", "done", "pay/new", "--evidence", "test:src/shop.py::total")


def test_a_rule_can_stop_the_phase_in_progress(repo):
    repo.casp("work", "next")
    repo.write("casp/rules/team.casp", 'rule TEAM-X-001 "x" { fail "frozen" }')
    assert repo.json("work", "continue")["stage"] == "active"
    repo.write("casp/rules/team.casp", 'rule TEAM-X-001 "x" { blocks "work" fail "frozen" }')
    assert repo.json("work", "continue", code=1)["problems"] == ["TEAM-X-001 frozen"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('blocks "shipp" fail "x"', "did you mean 'ship'?"),
        ('blocks "{1 + 1}" fail "x"', "blocks takes words in quotes"),
        ('for n in [1] { blocks "ship" fail "{n}" }', "blocks is said of a whole rule"),
    ],
)
def test_a_declaration_that_means_nothing_does_not_compile(repo, body, said):
    repo.write("casp/rules/team.casp", f'rule TEAM-X-001 "x" {{ {body} }}')
    assert said in repo.casp("rules", "lint", code=1).out
