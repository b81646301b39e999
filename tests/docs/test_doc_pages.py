"""Every page's examples run, and its links resolve. `page_examples.py` states the conventions."""

import os
import shlex
import sys

import pytest
from page_examples import broken_links, run_page
from support import CASP, CHECKOUT

from casp_core.engine.plugins import Registry

PAGES = sorted(path for glob in ("*.md", "docs/**/*.md", "plugins/*/README.md") for path in CHECKOUT.glob(glob))
every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(CHECKOUT).as_posix())


@pytest.fixture
def run(blank, tmp_path, monkeypatch):
    """Runs a page where `casp` is this checkout's, and casp-schedule is installed but not enabled."""
    tools = blank.below(tmp_path / "tools")
    tools.write("casp", f'#!/bin/sh\nexec {shlex.join(CASP)} "$@"\n')
    (tools.root / "casp").chmod(0o755)
    tools.write("casp_schedule-1.0.0.dist-info/METADATA", "Name: casp-schedule\nVersion: 1.0.0\n")
    tools.write("casp_schedule-1.0.0.dist-info/entry_points.txt", "[casp]\nschedule = casp_schedule\n")
    places = [str(tools.root), str(CHECKOUT / "plugins/casp-schedule/src")]
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools.root), os.path.dirname(sys.executable)]), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(places), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", places + sys.path)
    return lambda page, name="page": run_page(page, blank, Registry(("schedule",)).schema, name)


@every_page
def test_examples_run(path, run):
    run(path.read_text("utf-8"), path.name)


@every_page
def test_links_resolve(path):
    assert broken_links(path) == []


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("console\n$ false", "exited 1"),
        ("console\n$ true  # exits 1", "exited 0"),
        ("console\n$ echo one\ntwo", "lacks"),
        ("console\n$ echo one; echo two\ntwo\none", "out of order"),
        ("console\necho one", "starts with"),
        ("casp\nlet x = state.nope", "no fact 'nope'"),
        ("text fiel=a.txt\n", "unknown option"),
        ("text from=LICENSE\nAll wrongs reversed", "does not hold"),
    ],
)
def test_a_false_example_is_caught(run, block, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run(f"```{block}\n```\n")


def test_an_example_keeps_its_files_folder_and_variables(run, blank):
    run(
        "```text file=a/note.txt\nat 1234abc on 2026-02-03,   said  so\n```\n"
        "```sh\nfalse\n```\n"
        "```console\n$ cd a\n$ export NAME=copy\n$ cat note.txt \\\n  | tee $NAME\nat fedcba9 on 2031-12-31, s… so\n```"
    )
    assert blank.read("a/copy") == blank.read("a/note.txt")


def test_a_link_needs_its_file_and_its_heading(tmp_path):
    (tmp_path / "a.md").write_text("# The `one` page\n[a](#the-one-page) [b](a.md#other) [c](c.md) [d](mailto:x)")
    assert broken_links(tmp_path / "a.md") == ["a.md#other", "c.md"]
