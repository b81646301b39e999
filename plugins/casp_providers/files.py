from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import casp_core as casp

_T = TypeVar("_T")


def _or_null(read: Callable[[str], _T], path: str) -> _T | None:
    try:
        return read(path)
    except FileNotFoundError:
        return None


class Files(casp.Provider):
    """The files that a clone would have, so none that git ignores. Nothing outside the project can be read."""

    name = "files"

    @casp.fact
    def exists(self, path: str) -> bool:
        """Whether the project has a file or a folder there."""
        return self.project.exists(path)

    @casp.fact
    def is_file(self, path: str) -> bool:
        """Whether it has a file there."""
        return self.project.is_file(path)

    @casp.fact
    def is_folder(self, path: str) -> bool:
        """Whether it has a folder there."""
        return self.project.is_folder(path)

    @casp.fact
    def is_outside(self, path: str) -> bool:
        """Whether the path leads out of the project."""
        return self.project.is_outside(path)

    @casp.fact
    def glob(self, pattern: str) -> list[str]:
        """The sorted paths of the files that match. Wildcards do not descend through links or into submodules."""
        return self.project.glob(pattern)

    @casp.fact
    def text(self, path: str) -> str | None:
        """A file's text, without a BOM and with plain line ends. Null if there is no such file."""
        return _or_null(self.project.read_text, path)

    @casp.fact
    def json(self, path: str) -> Any:
        """A JSON file's value, or null. A file that does not parse is an error."""
        return _or_null(self.project.read_json, path)

    @casp.fact
    def yaml(self, path: str) -> Any:
        """A YAML file's value with every scalar as text, or null. A file that does not parse is an error."""
        return _or_null(self.project.read_yaml, path)

    @casp.fact
    def sha256(self, path: str) -> str | None:
        """The hex digest of a file's bytes, with the line ends that git stores, or null."""
        return _or_null(self.project.sha256, path)

    @casp.fact
    def half_written(self) -> bool:
        """Whether a casp command was cut short while it wrote. Never so of a commit."""
        return self.project.is_half_written


class Before(Files):
    """Every fact of `files`, as it was at the start of the change under review."""

    name = "before"

    def __init__(self, project: casp.Project, facts: casp.Facts) -> None:
        super().__init__(project.at(project.review.start), facts)


class Clock(casp.Provider):
    """The date."""

    name = "clock"

    @casp.fact
    def today(self) -> date:
        """The UTC date, or `--today` or `CASP_TODAY`. For `verify`, the commit's date."""
        return self.project.today
