"""What history says of cited commits, files and tests. Each answer names a commit, and is remembered between runs."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from casp_core.git import search
from casp_core.git.landmark import Landmark

if TYPE_CHECKING:
    from casp_core.model.project import Project

_Q = TypeVar("_Q", bound=tuple[object, ...])
_MOST_KEPT = 100_000


def holds_name(text: str, name: str) -> bool:
    """Whether the name stands in the text as a whole word."""
    return bool(name) and name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


class Citations:
    """A remembered answer counts only while its commit is in history."""

    def __init__(self, project: "Project") -> None:
        self._project = project

    def _remembered(self, kind: str, asked: Iterable[_Q]) -> dict[_Q, str]:
        table = self._project.cache.table(f"{kind}:{self._project.root}")
        known = {question: table[key] for question in asked if (key := tuple(question)) in table}
        present = set(search.ancestors_among(self._project.git, list(known.values()))) if known else set()
        return {question: commit for question, commit in known.items() if commit in present}

    def _searched(self, kind: str, asked: list[_Q], find: Callable[[list[_Q]], dict[_Q, str]]) -> dict[_Q, str]:
        found = find(asked) if asked and self._project.git.head else {}
        for question, commit in found.items():
            self._project.cache.put(f"{kind}:{self._project.root}", tuple(question), commit, _MOST_KEPT)
        return found

    def commits(self, cited: dict[str, Landmark | None]) -> dict[str, str]:
        """For each id that history bears out: the id itself, or the full id of the commit that landed its work."""
        landed = self._remembered("landings", filter(None, cited.values()))
        unknown = [name for name, mark in cited.items() if mark not in landed]
        present = {name: name for name in search.ancestors_among(self._project.git, unknown)}
        lost = [mark for name in unknown if name not in present and (mark := cited[name])]
        landed |= self._searched("landings", lost, self._landings)
        return {name: landed[mark] for name, mark in cited.items() if mark in landed} | present

    def landed(self, marks: list[Landmark]) -> dict[Landmark, str]:
        known = self._remembered("landings", marks)
        return known | self._searched("landings", [mark for mark in marks if mark not in known], self._landings)

    def _landings(self, marks: list[Landmark]) -> dict[Landmark, str]:
        from casp_core.git.landing import landings

        return landings(self._project.git, marks, self._project.state.owns)

    def held(self, wanted: list[tuple[str, ...]]) -> set[tuple[str, ...]]:
        """Of some paths, each followed by names, those that a commit in history held with all of its names."""
        known = self._remembered("held", wanted)
        return {*known, *self._searched("held", [entry for entry in wanted if entry not in known], self._holders)}

    def _holders(self, wanted: list[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
        from casp_core.git.raw_log import blobs, raw_log

        git, versions = self._project.git, {entry[0]: list[tuple[str, str]]() for entry in wanted}
        for commit in raw_log(git, git.tips, paths=filter(str.isprintable, versions)):
            for path, _, blob in commit.files:
                if path in versions and blob.strip("0"):
                    versions[path].append((commit.sha, blob))
        found: dict[tuple[str, ...], str] = {
            entry: versions[entry[0]][0][0] for entry in wanted if len(entry) == 1 and versions[entry[0]]
        }
        # The latest version nearly always has the name, so the others are read only if it does not.
        for which in (slice(1), slice(1, None)):
            left = [
                (entry, *version) for entry in wanted if entry not in found for version in versions[entry[0]][which]
            ]
            texts = {blob: data.decode(errors="replace") for blob, data in blobs(git, (row[2] for row in left)).items()}
            found |= {e: sha for e, sha, blob in left if all(holds_name(texts[blob], name) for name in e[1:])}
        return found
