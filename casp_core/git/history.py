"""Commits, trees and blobs, read through GitPython and its persistent `cat-file`."""

import re
import subprocess
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from casp_core.git.process import ENVIRONMENT, SETTINGS, Git, GitError
from casp_core.paths import join
from casp_core.storage.tree import FILE, FOLDER, LINK, MISSING, SPECIAL, Tree

if TYPE_CHECKING:
    import git as gitpython

_CHUNK = 1 << 20
_KINDS = {b"40000": FOLDER, b"120000": LINK, b"160000": SPECIAL}


class History:
    """One repository's objects. Trees are parsed once, however many commits share them."""

    def __init__(self, top: str, process: Git) -> None:
        self.top, self.process = top, process
        self._trees: dict[str, dict[str, tuple[str, str]]] = {}

    @cached_property
    def _objects(self) -> "gitpython.Git":
        import git as gitpython

        # `Repo` fails on SHA-256 and reftable, and a working folder has its `$NAME`s expanded. Options do neither.
        objects = gitpython.Git()
        objects.set_persistent_git_options(C=self.top, git_dir=".git", work_tree=".", c=list(SETTINGS))
        objects.update_environment(**ENVIRONMENT)
        return objects

    def close(self) -> None:
        if batch := vars(self).pop("_batch", None):
            batch.stdin.close()
            batch.proc.wait()

    def run(self, command: str, *args: str) -> str:
        from git import GitCommandError

        try:
            output: bytes = getattr(self._objects, command)(*args, stdout_as_string=False)
        except GitCommandError as error:
            raise GitError(f"git {command}: {error.stderr.strip().removeprefix('stderr: ')}") from None
        return output.decode(errors="surrogateescape")

    @cached_property
    def _batch(self) -> Any:
        # GitPython's own reader of these answers refuses SHA-256 ids.
        return self._objects.cat_file(batch=True, istream=subprocess.PIPE, as_process=True)

    def content(self, name: str, most: int = -1) -> bytes:
        """Up to `most` bytes of an object, or all of them for -1."""
        self._batch.stdin.write(f"{name}\n".encode())
        self._batch.stdin.flush()
        answers = self._batch.stdout
        if len(header := answers.readline().split()) != 3:
            raise GitError(f"git has no object {name}; the clone may be shallow, partial or damaged")
        size = int(header[2])
        data: bytes = answers.read(size if most < 0 else min(size, most))
        for left in range(size + 1 - len(data), 0, -_CHUNK):
            answers.read(min(left, _CHUNK))
        return data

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


class CommitTree(Tree):
    """A project's files as one commit holds them."""

    cache_name = "commit"

    def __init__(self, history: History, commit: str, prefix: str) -> None:
        super().__init__()
        self._history, self._commit, self._prefix = history, commit, prefix

    def _rows(self, folder: str) -> dict[str, tuple[str, str]]:
        rows = self._history.tree(self._commit)
        for name in filter(None, join(self._prefix, folder).split("/")):
            kind, sha = rows.get(name, (MISSING, ""))
            rows = self._history.tree(sha) if kind == FOLDER else {}
        return rows

    def raw_entries(self, folder: str) -> dict[str, str]:
        return {name: kind for name, (kind, _) in self._rows(folder).items()}

    def raw_bytes(self, path: str, most: int) -> bytes:
        folder, _, name = path.rpartition("/")
        return self._history.content(self._rows(folder)[name][1], most)

    def raw_target(self, path: str) -> str:
        return self.raw_bytes(path, 4096).decode(errors="surrogateescape")

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        return {name: sha for name, (kind, sha) in self._rows(folder).items() if kind == FILE}
