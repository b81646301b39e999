"""What a change does to the tests that items cite."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from casp_core.errors import CaspError
from casp_core.model.citations import holds_name
from casp_core.model.evidence import path_and_names, split
from casp_core.model.items import Item
from casp_core.storage.tree import DOCUMENT_LIMIT, FILE

if TYPE_CHECKING:
    from casp_core.model.project import Project

_COMMENT = r"\s*(?:#(?!\[)|//|/?\*|--)"
_ATTRIBUTE = ("@", "#[", "[")
_Entry = tuple[str, ...]


class TouchedTest(NamedTuple):
    """A test that the change under review cites for the first time, or whose file it changes."""

    item: Item
    """The item that cites it."""
    text: str
    """The evidence as it is written."""
    is_new: bool
    """Whether the citation is new."""
    heading: str | None
    """Its first two lines, its decorators, and those of what encloses it, wherever it now is. Null if it is gone."""
    old_heading: str | None
    """The same, where the change started."""
    by_revert: bool
    """Whether a revert in the change touches its file."""


def touched_tests(project: "Project", cited: list[tuple[Item, str]]) -> Iterator[TouchedTest]:
    change = project.proof.change
    entries = {text: path_and_names(project, *split(text)) for _, text in cited}
    files = {entry[0] for entry in entries.values() if entry[0]}
    folders = sorted(files if len(files) <= 50 else {path.partition("/")[0] for path in files})
    touched = {*change.committed, *project.git.status(folders, ignored=False)}
    new, whereabouts = set(change.new_evidence), _Whereabouts(project)
    kinds = {posixpath.splitext(path)[1] for path in change.committed}
    for item, text in cited:
        path, is_new = entries[text][0], (item, text) in new
        has_moved = posixpath.splitext(path)[1] in kinds and project.tree.kind(path) != FILE
        if path and (is_new or path in touched or has_moved):
            old_path, old = (None, None) if is_new else whereabouts.before(entries[text])
            if is_new or old_path:
                heading = whereabouts.now(entries[text], old_path)
                by_revert = heading != old and project.proof.is_undone(old_path or path)
                yield TouchedTest(item, text, is_new, heading, old, by_revert)


class _Whereabouts:
    """A test that is not where it is cited is looked for in the files that the change touches."""

    def __init__(self, project: "Project") -> None:
        self._project, self._change = project, project.proof.change
        self._texts: dict[tuple[bool, str], str | None] = {}

    def _text(self, is_old: bool, path: str) -> str | None:
        if (is_old, path) not in self._texts:
            tree, self._texts[is_old, path] = (self._change.before if is_old else self._project).tree, None
            with suppress(CaspError, OSError):
                if tree.kind(path) == FILE:
                    self._texts[is_old, path] = tree.raw_bytes(tree.locate(path)[0], DOCUMENT_LIMIT).decode(
                        errors="replace"
                    )
        return self._texts[is_old, path]

    @cached_property
    def _renamed(self) -> dict[str | None, str]:
        review = self._project.review
        return {change.old_path: change.path for change in review.changes_since(self._change.start) if change.old_path}

    def _search(self, is_old: bool, entry: _Entry, paths: list[str]) -> tuple[str | None, str | None]:
        for path in paths:
            text = self._text(is_old, path)
            if text is not None and (heading := _heading(text, entry[1:])) is not None:
                return path, heading
        return None, None

    def _likely(self, entry: _Entry, paths: list[str]) -> list[str]:
        """Files of the same language, those of the same name first. With no test named, only those."""
        name, extension = posixpath.basename(entry[0]), posixpath.splitext(entry[0])[1]
        alike = [path for path in paths if path.endswith(extension) and not self._project.state.owns(path)]
        same = [path for path in alike if path.endswith(f"/{name}") or path == name]
        return same + [path for path in alike if len(entry) > 1 and re.search("(?i)test|spec|\\.rs$", path)]

    def before(self, entry: _Entry) -> tuple[str | None, str | None]:
        found = self._search(True, entry, [entry[0]])
        return found if found[0] else self._search(True, entry, self._likely(entry, self._change.committed))

    def now(self, entry: _Entry, old_path: str | None) -> str | None:
        path = old_path or entry[0]
        if (found := self._search(False, entry, [path]))[0]:
            return found[1]
        if path in self._renamed and (found := self._search(False, entry, [self._renamed[path]]))[0]:
            return found[1]
        paths = [*self._change.committed, *self._change.uncommitted_code]
        was = self._text(True, path)
        copies = [other for other in self._change.uncommitted_code if was and self._text(False, other) == was]
        return self._search(False, entry, copies + self._likely(entry, paths))[1]


def _heading(text: str, names: _Entry) -> str | None:
    """The lines that would say that a test is to be skipped. None if the file lacks it, or has it in a comment."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip() and not re.match(_COMMENT, line)]
    shared = [line for line in lines if line.startswith(("pytestmark", "pytest.skip"))]
    at = 0
    for name in names:
        places = [n for n in range(at, len(lines)) if name in lines[n] and holds_name(lines[n], name)]
        if not places:
            return None
        defined = rf"\b(?:def|class|fn|func|fun|void)\s+`?{re.escape(name)}|\(\s*['\"`]{re.escape(name)}"
        at = next((n for n in places if re.search(defined, lines[n])), places[0])
    if not names:
        return "\n".join(shared)
    body = lines[at + 1 : at + 2] if at + 1 < len(lines) and _depth(lines[at + 1]) > _depth(lines[at]) else []
    heading, depth = [lines[at], *body], _depth(lines[at])
    is_attached = True
    for line in reversed(lines[:at]):
        if _depth(line) < depth:
            depth, is_attached = _depth(line), True
        elif _depth(line) == depth:
            is_attached = is_attached and (line.lstrip().startswith(_ATTRIBUTE) or line.strip() == ")")
        elif not (is_attached and heading[0].strip() == ")"):
            is_attached = False
        if is_attached and _depth(line) == depth:
            heading.insert(0, line)
    return "\n".join(line.strip() for line in [*shared, *heading])


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
