"""Commits and the files that they change."""

import re
from collections import Counter
from datetime import UTC, date, datetime
from functools import cached_property

from casp_core.git.process import GitError, literal
from casp_core.git.repository import Repository

_STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}
_SUBMODULE = "160000"


class Change:
    """One file that differs between two commits."""

    path: str
    """Its path in the project."""
    status: str
    """`added`, `modified`, `deleted` or `renamed`."""
    old_path: str | None
    """Where a renamed file was."""

    def __init__(self, repository: Repository, header: str, paths: list[str]) -> None:
        old_mode, new_mode, old, new, letter = header[1:].split()
        self.path, self.old_path = paths[-1], paths[0] if len(paths) > 1 else None
        self.status = _STATUSES.get(letter[0], "modified")
        self._repository, self._sides = repository, ((old_mode, old), (new_mode, new))

    def __repr__(self) -> str:
        return f"Change({self.path!r}, {self.status!r})"

    @cached_property
    def added_lines(self) -> list[str]:
        """The lines that the file has now and did not have before, whatever `.gitattributes` says."""
        before, after = (self._lines(*side) for side in self._sides)
        unmatched, added = Counter(before), []
        for line in after:
            unmatched[line] -= 1
            if unmatched[line] < 0:
                added.append(line.decode("utf-8-sig", errors="replace"))
        return added

    def _lines(self, mode: str, blob: str) -> list[bytes]:
        return self._repository.history.content(blob).splitlines() if int(mode) and mode != _SUBMODULE else []


class Commit:
    """One commit."""

    sha: str
    """Its full id."""
    _identified_by = "sha"

    def __init__(self, repository: Repository, sha: str) -> None:
        self._repository, self.sha = repository, sha

    def __repr__(self) -> str:
        return f"Commit({self.sha!r})"

    @cached_property
    def _parts(self) -> tuple[list[tuple[str, str]], str]:
        headers, _, message = self._repository.history.content(self.sha).decode(errors="replace").partition("\n\n")
        return re.findall(r"(?m)^(\w+) (.*)", headers), message.replace("\r\n", "\n").strip()

    def _person(self, role: str) -> tuple[str, str, int]:
        line = next(value for name, value in self._parts[0] if name == role)
        found = re.match(r"(.*?) ?<(.*?)> (\d{1,11})\b", line)
        return (found[1], found[2], int(found[3])) if found else (line, "", 0)

    @property
    def short(self) -> str:
        """Its abbreviated id."""
        return self._repository.short(self.sha) or self.sha

    @property
    def message(self) -> str:
        """The whole message."""
        return self._parts[1]

    @property
    def subject(self) -> str:
        """The message's first paragraph, on one line."""
        return " ".join(self.message.partition("\n\n")[0].split("\n"))

    @cached_property
    def trailers(self) -> "Trailers":
        """The values of each `Key: value` line in the last paragraph. Keys match in any letter case."""
        found = Trailers()
        last = re.sub(r"\n[ \t]+", " ", self.message.rpartition("\n\n")[2]) if "\n\n" in self.message else ""
        for key, value in re.findall(r"(?m)^([\w-]+)[ \t]*:[ \t]*(\S.*)", last):
            found.setdefault(key.capitalize(), []).append(value.strip())
        return found

    @property
    def author(self) -> str:
        """`Name <email>`, as a trailer would spell the same person."""
        return "{} <{}>".format(*self._person("author"))

    @property
    def author_email(self) -> str:
        """The author's address alone."""
        return self._person("author")[1]

    @property
    def date(self) -> date:
        """The UTC day on which it was committed."""
        return datetime.fromtimestamp(self._person("committer")[2], UTC).date()

    @property
    def parents(self) -> list[str]:
        """Its parents' ids."""
        return [value for name, value in self._parts[0] if name == "parent"]

    @cached_property
    def changes(self) -> list[Change]:
        """What it changes in the project, compared with its first parent."""
        parent = self.parents[0] if self.parents else None
        if parent and self._repository.shallow and not self._repository.sha(parent):
            raise GitError(f"the parent of {self.short} is not in this shallow clone; run `git fetch --unshallow`")
        return changes_between(self._repository, parent, self.sha)


class Trailers(dict[str, list[str]]):
    """A commit's trailers, whose keys match in any letter case."""

    def __init__(self, given: dict[str, list[str]] | None = None) -> None:
        super().__init__({key.capitalize(): values for key, values in (given or {}).items()})

    def get(self, key: str, default: None = None) -> list[str] | None:  # type: ignore[override]
        return super().get(key.capitalize())

    def __contains__(self, key: object) -> bool:
        return super().__contains__(str(key).capitalize())


def changes_between(repository: Repository, older: str | None, newer: str) -> list[Change]:
    """With no older commit, `newer` must be a root, and everything in it is added."""
    within = [f"--relative={repository.prefix}/"] if repository.prefix else []
    options = ("-r", "-z", "-M", "-l0", "--no-abbrev", "--no-commit-id", "--ignore-submodules=none", *within)
    output = repository.history.run("diff_tree", *options, older or "--root", newer, "--", literal(repository.prefix))
    fields, changes = iter(output.split("\0")[:-1]), []
    for header in fields:
        paths = [next(fields) for _ in range(2 if header.split()[-1][0] == "R" else 1)]
        changes.append(Change(repository, header, paths))
    return sorted(changes, key=lambda change: change.path)
