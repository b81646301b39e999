import pytest
from language_kit import PROMPT, outcomes_of, program_of, rule, said


@pytest.mark.parametrize(
    ("body", "verdicts"),
    [
        ('fail "a" if false warn "b" if true pass "c"', ["warn b"]),
        ('pass "a" fail "b"', ["pass a"]),
        ('fail "a" if false', []),
        ('when false fail "a"', []),
        ('when true fail "a"', ["fail a"]),
        ('let x = 1 let x = x + 1 pass "{x}"', ["pass 2"]),
        ('for x in [1, 2, 3] if x != 2 { fail "{x}" }', ["fail 1", "fail 3"]),
        ('for x in [1, 2] { when x > 1 warn "{x}" fail "never" } pass "after"', ["warn 2", "pass after"]),
        ('let x = 0 for x in [1] { let y = x } pass "{x}"', ["pass 0"]),
        ('for x in [] { fail "a" } otherwise pass "b"', ["pass b"]),
        ('for x in [1] { pass "a" } otherwise pass "b"', ["pass a", "pass b"]),
        ('for x in [1] { warn "a" } otherwise pass "b"', ["warn a"]),
        ('for x in [1] { for y in [2] { fail "a" } } otherwise pass "b"', ["fail a"]),
        ('for x in [1] { fail "a" } for y in [] { fail "b" } otherwise pass "c"', ["fail a", "pass c"]),
        ('for x in [] { fail "a" } otherwise pass "b" for y in [1] { fail "c" }', ["pass b", "fail c"]),
        ('for x in [] { fail "a" } otherwise pass "b" if false', []),
        ('let detail = "a" let id = "b" let about = "c" pass "{detail}{id}{about}"', ["pass abc"]),
        ('fail\n"a"\nif\n1\n<\n2 # a comment\n', ["fail a"]),
    ],
)
def test_statements_run_in_order(body, verdicts):
    assert said(body) == verdicts


def test_a_verdict_carries_its_fields():
    (outcome,) = outcomes_of('fail "l" { detail [1, 2] fix "f" at "a.md" expected true actual null id "i" }')
    assert outcome[1:] == ("fail", "l", "i", "1, 2", "f", "a.md", None, "true", None, None, ())


def test_an_id_holds_for_the_verdicts_below_it_in_its_block():
    body = 'for x in [1] { warn "a" } id "outer" for x in [1] { id "inner.{x}" warn "b" } pass "c"'
    assert [outcome.id for outcome in outcomes_of(body)] == [None, "inner.1", "outer"]


@pytest.mark.parametrize(
    ("subject", "place"),
    [
        ("frontmatter.prompts[0]", (PROMPT, None)),
        ("frontmatter.prompts[0].sections[1]", (PROMPT, 10)),
        ('{path: "a.md", line: 3}', ("a.md", 3)),
        ("queue.head", (None, None)),
    ],
)
def test_at_takes_anything_with_a_path(subject, place):
    (outcome,) = outcomes_of(f'fail "x" {{ at {subject} }}')
    assert (outcome.path, outcome.line) == place


def test_helpers_and_constants_are_visible_in_the_whole_file():
    top = "def twice(x) = x + x + tail() def tail() = end let end = '!'"
    assert said("pass \"{twice('a')}\"", top) == ["pass aa!"]


def test_one_helper_serves_several_types():
    assert said("pass \"{twice(1)} {twice('a')}\"", "def twice(x) = x + x") == ["pass 2 aa"]


def test_a_constant_is_computed_only_when_it_is_read():
    assert said('pass "a" if true or broken == 1', "let broken = 1 / 0") == ["pass a"]


def test_a_rule_knows_the_facts_that_it_reads_through_helpers():
    text = rule('about "Why." when on("main") pass "{clock.today}"', "def on(name) = git.branch == name")
    (predicate,) = program_of(text).predicates
    assert (predicate.about, predicate.reads) == ("Why.", ("clock.today", "git.branch"))


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        (rule('let a = 1 let _b = 2 pass "x"'), ["'a' is never used"]),
        (rule('pass "x"', "def f(a) = 1"), ["'f' is never used", "'a' is never used"]),
        (rule('pass "x" fail "y" if git.shallow'), ["this verdict is unreachable"]),
        (rule('when false fail "y"'), ["this verdict is unreachable"]),
        (rule('fail "y" if false'), ["this verdict is unreachable"]),
        (rule("when true"), ["this rule has no verdict, so it checks nothing"]),
        (rule('for x in [1] { fail "{x}" } pass "y"'), []),
    ],
)
def test_dead_text_is_a_warning(text, warnings):
    assert [message for _, message, _ in program_of(text).compiled.warnings] == warnings
