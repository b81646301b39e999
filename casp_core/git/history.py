"""Commits, trees and blobs, read through GitPython and its persistent `cat-file`."""

import io
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from casp_core.git.process import SETTINGS, Git, GitError, stop
from casp_core.storage.tree import FILE, FOLDER, LINK

SUBMODULE = "submodule"
_KINDS = {b"40000": FOLDER, b"120000": LINK, b"160000": SUBMODULE}


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """GitPython can add to the variables that git inherits, but cannot leave any out."""
    saved = dict(os.environ)
    try:
        for key in saved.keys() - variables.keys():
            del os.environ[key]
        os.environ.update(variables)
        yield
    finally:
        for key in variables.keys() - saved.keys():
            del os.environ[key]
        os.environ.update(saved)


class _Answer(io.RawIOBase):
    """The next so many bytes of a pipe."""

    def __init__(self, pipe: io.BufferedReader, size: int) -> None:
        self._pipe, self.left = pipe, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self._pipe.readinto(memoryview(buffer)[: self.left])) and self.left:
            raise GitError("git stopped in the middle of an object")
        self.left -= count
        return count


class History:
    """One repository's objects. Trees are parsed once, however many commits share them."""

    def __init__(self, top: str, process: Git) -> None:
        self.top, self.process = top, process
        self._submodules: dict[str, History] = {}
        self._trees: dict[str, dict[str, tuple[str, str]]] = {}

    @cached_property
    def _batch(self) -> Any:
        with _environment(self.process.environment):
            import git as gitpython

            # `Repo` fails on SHA-256 and reftable, and a working folder has its `$NAME`s expanded. Options do neither.
            objects = gitpython.Git()
            objects.set_persistent_git_options(C=self.top, git_dir=".git", work_tree=".", c=list(SETTINGS))
            # GitPython's own reader of these answers refuses SHA-256 ids.
            return objects.cat_file(batch=True, istream=subprocess.PIPE, as_process=True)

    def _stop(self) -> None:
        if batch := vars(self).pop("_batch", None):
            stop(batch.proc)

    def close(self) -> None:
        self._stop()
        for submodule in self._submodules.values():
            submodule.close()
            submodule.process.close()

    @contextmanager
    def open(self, name: str) -> Iterator[io.BufferedReader]:
        """An object's bytes, as a stream."""
        answer = None
        try:
            self._batch.stdin.write(f"{name}\n".encode())
            self._batch.stdin.flush()
            if len(header := self._batch.stdout.readline().split()) != 3:
                self.process.require_whole()
                raise GitError(f"git has no object {name}; the clone may be shallow or damaged")
            answer = _Answer(self._batch.stdout, int(header[2]))
            yield io.BufferedReader(answer)
        finally:
            # What is left of an answer would be taken for the start of the next.
            if not answer or answer.left or self._batch.stdout.read(1) != b"\n":
                self._stop()

    def content(self, name: str, most: int = -1) -> bytes:
        """Up to `most` bytes of an object, or all of them for -1."""
        with self.open(name) as stream:
            return stream.read(most)

    def submodule(self, path: str) -> "History | None":
        """None unless it is checked out."""
        top = os.path.join(self.top, path)
        if path not in self._submodules and os.path.lexists(os.path.join(top, ".git")):
            self._submodules[path] = History(top, Git(top))
        return self._submodules.get(path)

    def tree(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and id of each entry of a tree, which is named by a full id."""
        if name not in self._trees:
            data = self.content(f"{name}^{{tree}}")
            rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(name) // 2), data)
            if len(self._trees) > 64:
                del self._trees[next(iter(self._trees))]
            self._trees[name] = {
                entry.decode(errors="surrogateescape"): (_KINDS.get(mode, FILE), target.hex())
                for mode, entry, target in rows
            }
        return self._trees[name]
