"""What identifies cited work once a rebase or a squash has replaced its commit."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

PATTERN = r"\b\d{1,11}(?:_[0-9a-f.]*){4}"
MOST = 8
"""How many files and lines are remembered."""


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def authorship(email: str, time: int, subject: str) -> str:
    return digest(f"{email} {time} {subject}")


def line_digests(lines: Iterable[str]) -> list[str]:
    """Those of the lines that say enough to be recognised, the longest first."""
    telling = sorted({line.strip() for line in lines if len(line.strip()) >= 12}, key=lambda line: (-len(line), line))
    return list(map(digest, telling))


class Landmark(NamedTuple):
    """Digests of a piece of work. It is stored as one word, so that it takes one line."""

    time: int
    """When it was authored."""
    base: str
    """The start of a commit's id. What lands the work comes after that commit."""
    authorship: str
    files: tuple[str, ...]
    """For each, a digest of the path and then the start of the blob's id."""
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "_".join([str(self.time), self.base, self.authorship, ".".join(self.files), ".".join(self.lines)])

    def stored_for(self, citation: str) -> str:
        """It ends in a digest of the citation, so that it vouches for no other."""
        return f"{self}_{digest(citation)}"

    @property
    def paths(self) -> set[str]:
        return {file[:8] for file in self.files}


def file_mark(path: str, blob: str) -> str:
    return digest(path) + blob[:8]


def parse(stored: object, citation: str) -> Landmark | None:
    if not (isinstance(stored, str) and stored[-9:] == f"_{digest(citation)}" and re.fullmatch(PATTERN, stored[:-9])):
        return None
    time, base, author, *lists, _ = stored.split("_")
    files, lines = (tuple(filter(None, part.split("."))) for part in lists)
    return Landmark(int(time), base, author, files, lines)
