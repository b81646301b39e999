import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from casp_core.errors import CaspError
from casp_core.formats import frontmatter_editor as editor
from casp_core.formats import json_editor
from casp_core.formats.frontmatter import read_frontmatter

AWKWARD = [
    "$15",
    "\\1",
    "@x",
    "a: b",
    "#",
    "---",
    "no",
    "1.10",
    "null",
    "",
    " x ",
    "a\n---\nb",
    "\x1b[2J",
    "\u2028",
    "é😀",
]
any_text = st.one_of(st.sampled_from(AWKWARD), st.text(max_size=30))
newlines = st.sampled_from(["\n", "\r\n"])
boms = st.sampled_from(["", "\ufeff"])
old_spellings = st.sampled_from(
    ["old", "'old'", '"o\\nld"', "[a, b]", "{a: b}", "é😀 words", "|\n  two\n  lines", "a\n  b"]
)


def front(block):
    return f"---\n{block}---\nbody\n"


@given(any_text, old_spellings, newlines, boms)
def test_setting_a_frontmatter_key_leaves_every_other_byte(value, old, newline, bom):
    before = bom + "--- \n# é😀 note\nfirst:   'kept'  # why\ntitle: ".replace("\n", newline)
    after = "\n\n# trailing\nlast: 0123\n---\ntitle: in the body".replace("\n", newline)
    edited = editor.put(before + old.replace("\n", newline) + after, "p.md", ("title",), value)
    assert edited.startswith(before) and edited.endswith(after)
    assert read_frontmatter(edited, "p.md") == {"first": "kept", "title": value, "last": "0123"}


@given(any_text)
def test_other_yaml_readers_also_take_a_written_value_for_text(value):
    edited = editor.put(front(""), "p.md", ("title",), value)
    assert yaml.safe_load(edited.removesuffix("---\nbody\n")) == {"title": value}


LISTS = [
    "items:\n  - id: a\n    title: A # note\n  - id: b\n    title: |\n      B\n\nother: 1\n",
    "items:\n- id: a\n  title: A\n- {id: b, title: B}\n",
    "items: [{id: a, title: A}, {id: b, title: B,},]\n",
    "items:\n    -\n        id: a\n        title:\n    -   id: b\n        after:\n        - a\n# end\n",
    "{items: [{id: a}, {id: b}]}\n",
    "  Items:\n    - id: a\n    - id: b\n",
]


@given(st.sampled_from(LISTS), st.integers(0, 1), any_text, newlines)
def test_adding_a_key_to_an_item_and_deleting_it_gives_the_same_bytes(block, position, value, newline):
    text = front(block).replace("\n", newline)
    edited = editor.put(text, "p.md", ("items", position, "done"), {"by": value, "evidence": [value]})
    assert read_frontmatter(edited, "p.md")["items"][position]["done"] == {"by": value, "evidence": [value]}
    assert editor.delete(edited, "p.md", ("items", position, "done")) == text


@given(
    st.sampled_from([*LISTS, "", "items:\n", "items: []  # none\n", "items: ~\nx: y\n", "{}\n", "# only\n"]), any_text
)
def test_appending_works_in_every_style_of_list(block, value):
    old = read_frontmatter(front(block), "p.md").get("items") or []
    edited = editor.append(front(block), "p.md", ("items",), {"id": "z", "title": value})
    assert read_frontmatter(edited, "p.md")["items"] == [*old, {"id": "z", "title": value}]


@given(st.text(alphabet="ab:-#[]{},'\"&*|>?! \n", max_size=40), any_text)
def test_an_edit_of_any_block_is_exact_or_refused(block, value):
    text = front(f"{block}\n")
    try:
        edited = editor.put(text, "p.md", ("a",), value)
    except CaspError as refusal:
        assert "p.md" in str(refusal)
    else:
        assert read_frontmatter(edited, "p.md") == read_frontmatter(text, "p.md") | {"a": value}


def test_a_file_without_frontmatter_gets_a_block_after_its_bom():
    assert editor.put("\ufeff# T\r\n", "p.md", ("status",), "queued") == "\ufeff---\r\nstatus: queued\r\n---\r\n# T\r\n"


def test_a_key_keeps_the_letter_case_that_it_was_typed_in():
    assert editor.put(front("Status: queued\n"), "p.md", ("status",), "shipped") == front("Status: shipped\n")


def test_an_edit_that_would_change_an_alias_too_is_refused():
    with pytest.raises(CaspError, match="anchors"):
        editor.put(front("status: &s queued\nwas: *s\n"), "p.md", ("status",), "shipped")


@given(any_text, newlines, boms, st.sampled_from(["  ", "\t", ""]))
def test_setting_a_state_key_leaves_every_other_byte(value, newline, bom, indent):
    before = f'{bom}{{{newline}{indent}"big": 12345678901234567890.10e1,{newline}{indent}"a" : '
    after = f',{newline}{indent}"z": {{"a": "\\u00e9"}}{newline}}}'
    edited = json_editor.put(f'{before}"old"{after}', ("a",), value)
    assert edited.startswith(before) and edited.endswith(after)
    assert json.loads(edited.removeprefix(bom))["a"] == value


@given(st.sampled_from([None, 2, 4, "\t"]), st.lists(any_text, max_size=4), st.lists(any_text, max_size=4))
def test_a_changed_list_and_a_new_key_keep_the_files_layout(indent, old, new):
    def spelled(state):
        return json.dumps(state, indent=indent, ensure_ascii=False)

    text = spelled({"list": old, "x": 1})
    assert json_editor.put(text, ("list",), new) == spelled({"list": new, "x": 1})
    assert json_editor.put(text, ("added",), new) == spelled({"list": old, "x": 1, "added": new})
    assert json_editor.delete(text, ("list",)) == spelled({"x": 1})
    assert json_editor.delete(text, ("x",)) == spelled({"list": old})


def test_a_list_on_one_line_stays_on_one_line():
    assert (
        json_editor.put('{\n  "q": ["\\u00e9","b"]\n}', ("q",), ["é", "c", "d"]) == '{\n  "q": ["\\u00e9","c","d"]\n}'
    )
