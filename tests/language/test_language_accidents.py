"""What only a run can catch is an error when it happens, and never a quiet true or false."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from language_kit import facts, failure_of, program_of, rule, said, value_of

from casp_core.language.program import Failure

RUNAWAY = f"'{'a' * 60}!'"


@pytest.mark.parametrize(
    "use",
    [
        *("X and true", "false or X", "not X", "choose(X, 1, 2)", "any([X])", "all(X for _ in [1])"),
        *("X < 1", "'a' >= X", "X + 1", "-X", "X.a", "X[0]", "[1][X]", "'a' in X", "[a for a in X]"),
        *("X matches 'a'", "'a' matches X", "X like '*'", "'a' like X", "files.exists(X)", "[1 for _ in [1] if X]"),
        *("count(X)", "lower(X)", "text(X)", "number(X)", "date(X)", "first(X)", "keys(X)", "sorted([X])", "sum([X])"),
    ],
)
def test_null_is_accepted_only_where_the_language_says(use):
    assert "null" in failure_of(use.replace("X", "META.absent")).message


@pytest.mark.parametrize(
    "use", ["queue.head.path", "lower(state.next_prompt)", "state.next_phase < 'a'", "date('x') - clock.today"]
)
def test_an_optional_fact_is_checked_when_it_is_used(use):
    failure = failure_of(use)
    assert "null" in failure.message
    assert "null" in failure.hint


@pytest.mark.parametrize(
    ("use", "hint"),
    [
        ("META.points == 3", "number(…)"),
        ("META.points != 3", "number(…)"),
        ("META.points > 2", "number(…)"),
        ("META.points + 1", "number(…)"),
        ("META.points in [1, 3]", "number(…)"),
        ("META.points in ['none', 3]", "number(…)"),
        ("3 in META.tags", "number(…)"),
        ("index(META.tags, 3)", "number(…)"),
        ("META.tags == [1, 2]", "number(…)"),
        ("META.urgent == true", "quoted form"),
        ("not META.urgent", "quoted form"),
        ("META.points < clock.today", "date(…)"),
        ("META.tags == 'a'", "as_list"),
        ("META.tags in ['a']", "as_list"),
        ("DATA.n == '2'", "number(…)"),
        ("not DATA.list", "true or false"),
    ],
)
def test_a_mismatch_of_kinds_names_the_conversion(use, hint):
    assert hint in failure_of(use).hint


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ("DATA.yes == 1", "cannot compare boolean"),
        ("DATA.yes + 1", "cannot apply +"),
        ("[frontmatter.prompts[0].sections[0], 1][0] == frontmatter.prompts[0]", "cannot compare Section and Document"),
        ("1 / 0", "division by zero"),
        ("[1][1]", "no element 1"),
        ("[1][0.5]", "no element 0.5"),
        ("take([1], -1)", "whole number"),
        ("sorted([1, 'a'])", "mixes number and text"),
        ("'a' matches '(' + ''", "not a regular expression"),
        ("clock.today + 99999999", "out of range"),
    ],
)
def test_a_meaningless_operation_says_so(use, message):
    assert message in failure_of(use).message


@pytest.mark.parametrize("key", ["__class__", "__init__", "_library", "line_of"])
def test_no_python_attribute_is_reachable(key):
    untyped = "[frontmatter.prompts[0], 1][0]"
    for use in (f"{untyped}.{key}", f"frontmatter.prompts[0]['' + '{key}']", f"DATA.word.{key}", f"DATA.list.{key}"):
        assert f"has no field '{key}'" in failure_of(use).message
    assert value_of(f"[META.{key}, META.items, META.get]") == [None] * 3


def test_a_failure_names_the_expression_and_the_element():
    with pytest.raises(Failure) as caught:
        said('for p in frontmatter.prompts { fail "x" if any(t > 1 for t in p.meta.tags) }')
    assert 'in `t > 1`, where p = docs/plan/sessions/PHASE-PAY.md, t = "a"' in caught.value.message


def on_this_thread(work):
    return work()


def on_another_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


@pytest.mark.parametrize("where", [on_this_thread, on_another_thread])
@pytest.mark.parametrize(
    "endless",
    [
        f"{RUNAWAY} matches '^(a|aa)+$'",
        f"find_all({RUNAWAY}, '^(a|aa)+$')",
        "any(" * 12 + "false" + " for _ in [1, 2, 3, 4, 5, 6, 7, 8, 9])" * 12,
    ],
    ids=["matches", "find_all", "loops"],
)
def test_a_runaway_is_stopped(where, endless):
    failure = where(lambda: failure_of(endless, timeout=0.1))
    assert "time limit of 0.1 s" in failure.message
    assert where(lambda: value_of("'a' matches 'a'")) is True


def doubling(first, step, times=60):
    return f"let a = {first} " + f"let a = {step} " * times


@pytest.mark.parametrize(
    ("first", "step", "message"),
    [
        ("'x'", "a + a", "64 MiB"),
        ("'x'", '"{a}{a}"', "64 MiB"),
        ("[1]", "a + a", "64 MiB"),
        ("9", "a * a", "too large"),
    ],
)
def test_a_value_cannot_grow_without_bound(first, step, message):
    with pytest.raises(Failure, match=message):
        said(doubling(first, step) + 'pass "done"')


@pytest.mark.parametrize("step", ["[a, a]", "{left: a, right: a}"])
def test_values_that_share_their_parts_hang_neither_the_checker_nor_the_message(step):
    body = doubling("1", step) + 'for x in [same(a)] { fail "x" if 1 / 0 == 1 }'
    (predicate,) = program_of(rule(body, "def same(x) = x")).predicates
    with pytest.raises(Failure, match="division by zero"):
        predicate.evaluate(facts(), [], 5)
