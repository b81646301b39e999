"""Resolving what items offer as proof: first against the files, then against history, in batches."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from casp_core.errors import GitIsOff, Unreadable
from casp_core.git import landmark
from casp_core.git.process import GitError
from casp_core.git.repository import is_hex
from casp_core.model.citations import Citations, holds_name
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


def path_and_names(project: "Project", kind: str, value: str) -> tuple[str, ...]:
    """The path, which is empty if the project could not hold it, and then the names that it is to hold."""
    if kind == "session":
        is_id = "/" not in value and "\\" not in value
        return (join(project.state.logs_dir, f"{value.removesuffix('.md')}.md") if is_id else "",)
    # pytest's `[parameters]` are in no source file, and may themselves hold `::`.
    path, *names = re.sub(r"(::[^[]*)\[.*\]$", r"\1", value).split("::") if kind == "test" else [value]
    return inside(path) or "", *(name.strip() for name in names)


class Resolution(NamedTuple):
    """What one piece of evidence comes to."""

    cause: str | None = None
    """Why it does not resolve."""
    landed: str | None = None
    """The commit that stands in for one that was rewritten or squashed."""


class Evidence:
    """Resolves what a project's items cite."""

    def __init__(self, project: "Project") -> None:
        self._project, self.citations = project, Citations(project)
        self._resolved: dict[str, Resolution] = {}
        self._failure: GitError | None = None
        self._texts: dict[str, str | None] = {}

    def unproven(self, items: Iterable[Item]) -> list[Unproven]:
        done = [item for item in items if item.is_done and not item.is_removed]
        resolved = self.resolve(done)
        if not any(resolution.cause for resolution in resolved.values()):
            return []
        return [
            Unproven(item, text, cause, split(text)[0] == "commit" and is_hex(split(text)[1]))
            for item in done
            for text in item.evidence
            if (cause := resolved[text].cause)
        ]

    def resolve(self, items: list[Item]) -> dict[str, Resolution]:
        """Each piece of evidence that the items offer, by its text."""
        offered = dict.fromkeys(text for item in items for text in item.evidence)
        if unknown := [text for text in offered if text not in self._resolved]:
            marks = {text: mark for item in items for text, mark in item.landmarks().items()}
            if self._failure:
                raise self._failure
            try:
                self._resolved |= self._resolve(unknown, marks)
            except GitError as error:
                # Asking again for each item would only fail again, slowly.
                self._failure = error
                raise
        return {text: self._resolved[text] for text in offered}

    def _resolve(self, evidence: list[str], marks: dict[str, object]) -> dict[str, Resolution]:
        found, commits, paths = dict.fromkeys(evidence, Resolution()), {}, {}
        for text in evidence:
            kind, value = split(text)
            if kind == "commit" and is_hex(value):
                commits[text] = value
            elif kind == "commit":
                found[text] = Resolution("it is not a commit id")
            elif kind not in ("test", "file", "session", "url") or not value:
                found[text] = Resolution(f"evidence is {FORMS}")
            elif kind != "url":
                paths[text] = path_and_names(self._project, kind, value)
        try:
            found |= self._paths(paths, marks)
            found |= self._commits(commits, marks)
        except GitIsOff:
            # What is already known to be wrong needs no history.
            if not any(resolution.cause for resolution in found.values()):
                raise
        return found

    def _commits(self, commits: dict[str, str], marks: dict[str, object]) -> dict[str, Resolution]:
        if not commits:
            return {}
        git = self._project.git
        borne_out = self.citations.commits(
            {name: landmark.parse(marks.get(text), text) for text, name in commits.items()}
        )
        found = {
            text: Resolution(None, sha) for text, name in commits.items() if (sha := borne_out.get(name, name)) != name
        }
        if strays := [text for text, name in commits.items() if name not in borne_out]:
            shallow = "this shallow clone lacks it; run `git fetch --unshallow`" if git.shallow else None
            cause = git.problem or shallow or "it is not in the history of HEAD, and nor is its work"
            found |= dict.fromkeys(strays, Resolution(cause))
        return found

    def _paths(self, paths: dict[str, tuple[str, ...]], marks: dict[str, object]) -> dict[str, Resolution]:
        absent = {text: entry for text, entry in paths.items() if not self.is_here(entry)}
        if not absent:
            return {}
        held = self.citations.held([entry for entry in absent.values() if entry[0]])
        lost = {text: landmark.parse(marks.get(text), text) for text, entry in absent.items() if entry not in held}
        # A file that was moved on its branch was never at that path once the branch is squashed.
        landed = self.citations.landed(
            [mark for text, mark in lost.items() if mark and not self._is_file(absent[text][0])]
        )
        return {
            text: Resolution(None, landed[mark]) if mark in landed else Resolution(self._why_absent(text, absent[text]))
            for text, mark in lost.items()
        }

    def _is_file(self, path: str) -> bool:
        return bool(path) and self._project.tree.kind(path) == FILE

    def is_here(self, entry: tuple[str, ...]) -> bool:
        """Whether the project has a file at a path, and that holds the names which follow it."""
        path, *names = entry
        if not (self._is_file(path) and self._project.exists(path)):
            return False
        text = self.text_of(path) if names else ""
        return text is None or all(holds_name(text, name) for name in names)

    def text_of(self, path: str) -> str | None:
        """None for a file that cannot be read, for which CASP-IO-001 has failed the gate."""
        if path not in self._texts:
            try:
                self._texts[path] = self._project.tree.read_text(path)
            except Unreadable:
                self._texts[path] = None
        return self._texts[path]

    def _why_absent(self, text: str, entry: tuple[str, ...]) -> str:
        path, *names = entry
        if self._is_file(path) and not self._project.exists(path):
            return "git ignores it, so no clone has it"
        if names and (self._is_file(path) or (path and self.citations.held([(path,)]))):
            content = (self._is_file(path) and self.text_of(path)) or ""
            return (
                f"{path} does not hold the name '{next((n for n in names if not holds_name(content, n)), names[-1])}'"
            )
        kind = "log" if split(text)[0] == "session" else "file"
        return f"the project has no such {kind}, and its history never held one"
