"""Resolving what items offer as proof: first against the files, then against history, in batches."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from casp_core.errors import GitIsOff, Unreadable
from casp_core.git import search
from casp_core.git.repository import is_hex
from casp_core.model.items import Item
from casp_core.paths import inside, join
from casp_core.storage.tree import FILE

if TYPE_CHECKING:
    from casp_core.model.project import Project

FORMS = "commit:SHA, test:PATH[::NAME], file:PATH, session:LOG-ID or url:ADDRESS"


class Unproven(NamedTuple):
    """Evidence that does not resolve."""

    item: Item
    """The item that offers it."""
    text: str
    """The evidence as it is written."""
    cause: str
    """Why it does not resolve."""
    is_commit: bool
    """Whether it is a well-formed commit id, which a rebase or squash could have replaced."""


def split(evidence: str) -> tuple[str, str]:
    kind, _, value = evidence.partition(":")
    return kind.strip().lower(), value.strip()


def _path_and_names(project: "Project", kind: str, value: str) -> tuple[str, list[str]]:
    """The path is empty if the project could not hold it."""
    if kind == "session":
        is_id = "/" not in value and "\\" not in value
        return join(project.state.logs_dir, f"{value.removesuffix('.md')}.md") if is_id else "", []
    # pytest's `[parameters]` are in no source file, and may themselves hold `::`.
    path, *names = re.sub(r"(::[^[]*)\[.*\]$", r"\1", value).split("::") if kind == "test" else [value]
    return inside(path) or "", [name.strip() for name in names]


class Evidence:
    """Resolves what a project's items cite."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self._words: dict[tuple[str, bool], tuple[str, set[str]]] = {}

    def unproven(self, items: Iterable[Item]) -> list[Unproven]:
        offered = [(item, text) for item in items if item.is_done and not item.is_removed for text in item.evidence]
        causes = self._causes({text for _, text in offered})
        return [
            Unproven(item, text, causes[text], split(text)[0] == "commit" and is_hex(split(text)[1]))
            for item, text in offered
            if text in causes
        ]

    def _causes(self, evidence: set[str]) -> dict[str, str]:
        causes, commits, paths = {}, {}, {}
        for text in sorted(evidence):
            kind, value = split(text)
            if kind == "commit" and is_hex(value):
                commits[text] = value
            elif kind == "commit":
                causes[text] = "it is not a commit id"
            elif kind not in ("test", "file", "session", "url") or not value:
                causes[text] = f"evidence is {FORMS}"
            elif kind != "url":
                paths[text] = _path_and_names(self._project, kind, value)
        try:
            causes |= self._paths(paths)
            causes |= self._commits(commits)
        except GitIsOff:
            # What is already known to be wrong needs no history.
            if not causes:
                raise
        return causes

    def _commits(self, commits: dict[str, str]) -> dict[str, str]:
        if not commits:
            return {}
        git = self._project.git
        ancestors = set(search.ancestors_among(git, list(commits.values())))
        strays = [text for text, sha in commits.items() if sha not in ancestors]
        if not strays:
            return {}
        shallow = "this shallow clone lacks it; run `git fetch --unshallow`" if git.shallow else None
        return dict.fromkeys(strays, git.problem or shallow or "it is not in the history of HEAD")

    def _paths(self, paths: dict[str, tuple[str, list[str]]]) -> dict[str, str]:
        named = {path for path, _ in paths.values() if path}
        present = {path for path in named if self._project.tree.kind(path) == FILE}
        ignored = self._ignored(present)
        absent = sorted(named - present | ignored)
        held = (present - ignored).union(search.held_among(self._project.git, absent) if absent else ())
        causes = {}
        for text, (path, names) in paths.items():
            if path not in held:
                what = "log" if split(text)[0] == "session" else "file"
                missing = f"the project has no such {what}, and its history never held one"
                causes[text] = "git ignores it, so no clone has it" if path in ignored else missing
                continue
            for name in names:
                if not ((path in present and self._holds(path, name)) or self._holds(path, name, past=True)):
                    causes[text] = f"{path} does not hold the name '{name}'"
        return causes

    def _ignored(self, paths: set[str]) -> set[str]:
        return {path for path in paths if not self._project.exists(path)}

    def _holds(self, path: str, name: str, past: bool = False) -> bool:
        if (path, past) not in self._words:
            try:
                text = search.past_lines(self._project.git, path) if past else self._project.tree.read_text(path)
            except Unreadable:
                return True  # CASP-IO-001 has failed the gate for this file.
            self._words[path, past] = text, set(re.findall(r"\w+", text))
        text, words = self._words[path, past]
        if name in words or re.fullmatch(r"\w*", name):
            return name in words
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None
