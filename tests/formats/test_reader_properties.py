"""What holds of the readers for any text. `HYPOTHESIS_PROFILE=fuzz` searches for longer."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from casp_core.errors import Malformed
from casp_core.formats.frontmatter import read_frontmatter
from casp_core.formats.json_reader import read_json
from casp_core.formats.sections import outline


def spliced(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=30).map("".join)


YAML = spliced(
    *("status", "Status", "a", "null", "~", "&a", "*a", "!t", "!%", "%FF", "%YAML", "<<", "<<<<<<<"),
    *("---", "...", "\\x", "\\ud800"),
    *"\n\r\t '\"[]{},#|>?-",
    *(": ", "- ", "\n  ", "\nb: ", "\x85", "\u2028", "\ufeff"),
)
JSON = spliced('"a"', '"a":', "null", "NaN", "-Infinity", "1e999", "\\u00", "<<<<<<<", *'[]{},:"\\\n 1-')
WORDS = st.lists(st.sampled_from([*"a1_./- :#", "null", "Null", "é", "\t", "---"]), max_size=6).map("".join)
LINES = st.lists(st.tuples(st.sampled_from(["status", "a", "null", "a_b", "Phase"]), WORDS), max_size=3)


def outcome(block):
    try:
        return read_frontmatter(f"---\n{block}---\n", "a.md")
    except Malformed as error:
        return error.cause


def is_plain(value):
    if isinstance(value, dict):
        return all(type(key) is str and is_plain(item) for key, item in value.items())
    return all(map(is_plain, value)) if isinstance(value, list) else value is None or type(value) is str


@given(LINES)
@example([("status", "in progress  "), ("a", "Null"), ("null", "1.10 - a/b")])
def test_the_fast_path_reads_what_yaml_reads(lines):
    block = "".join(f"{key}: {value}\n" for key, value in lines)
    # A comment means nothing to YAML, and takes any block off the fast path.
    assert outcome(block) == outcome(f"{block}# a comment\n")


@given(YAML)
@example("a: !%ED%A0%80 b")
@example("a: &a [*a]")
def test_frontmatter_is_plain_values_or_is_malformed_at_a_line(block):
    text = f"---\n{block}\n---\n"
    try:
        assert is_plain(read_frontmatter(text, "a.md"))
    except Malformed as error:
        assert 1 <= error.line <= len(text.splitlines())


@given(JSON)
def test_json_is_read_as_the_standard_says_or_is_malformed_at_a_line(text):
    try:
        assert read_json(text, "a.json") == json.loads(text)
    except Malformed as error:
        assert 1 <= error.line <= text.count("\n") + 1


@given(spliced("# ", "## ", "a", "\n", "\n\n", "```", "---", "> ", "    ").filter(lambda text: "\r" not in text))
def test_each_section_lies_below_its_heading_and_within_the_body(body):
    assert all(1 <= line <= start <= end <= body.count("\n") + 1 for _, _, line, start, end, _ in outline(0, body))


@pytest.mark.parametrize("null", ["null", "~", ""])
def test_only_an_unquoted_null_is_null(null):
    assert outcome(f"a: {null}\nb: '{null}'\n") == {"a": None, "b": null}


def test_a_merge_key_is_followed_and_may_be_given_only_once():
    assert outcome("a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}\n")["b"] == {"x": "1", "y": "2"}
    assert outcome("<<: {status: shipped}\n<<: {status: queued}\n") == "the key '<<' is given twice"
