"""A project's files as one commit holds them."""

from collections.abc import Hashable

from casp_core.git.history import SUBMODULE, History
from casp_core.git.process import GitError
from casp_core.paths import join
from casp_core.storage.tree import FILE, FOLDER, MISSING, NOT_CHECKED_OUT, Tree

_Rows = dict[str, tuple[str, str]]


class CommitTree(Tree):
    """A submodule is a folder, read at the commit that is pinned."""

    cache_name = "commit"

    def __init__(self, history: History, commit: str, prefix: str) -> None:
        super().__init__()
        self._history, self._commit, self._prefix = history, commit, prefix

    def _rows(self, folder: str) -> tuple[History, _Rows]:
        """A folder's entries, and the repository that holds them."""
        history, rows, inner = self._history, self._history.tree(self._commit), ""
        names = [name for name in join(self._prefix, folder).split("/") if name]
        for depth, name in enumerate(names, 1):
            (kind, sha), inner = rows.get(name, (MISSING, "")), join(inner, name)
            if kind == SUBMODULE:
                path = "/".join(names[:depth]).removeprefix(self._prefix).lstrip("/")
                (history, rows), inner = self._enter(history.submodule(inner), sha, path), ""
            else:
                rows = history.tree(sha) if kind == FOLDER else {}
        return history, rows

    def _enter(self, submodule: History | None, commit: str, path: str) -> tuple[History, _Rows]:
        if not submodule:
            raise self.refuse(path, NOT_CHECKED_OUT)
        try:
            return submodule, submodule.tree(commit)
        except GitError:
            raise self.refuse(path, f"the submodule lacks the pinned commit {commit[:12]}; fetch that there") from None

    def raw_entries(self, folder: str) -> dict[str, str]:
        return {name: FOLDER if kind == SUBMODULE else kind for name, (kind, _) in self._rows(folder)[1].items()}

    def raw_bytes(self, path: str, most: int) -> bytes:
        folder, _, name = path.rpartition("/")
        history, rows = self._rows(folder)
        return history.content(rows[name][1], most)

    def raw_target(self, path: str) -> str:
        return self.raw_bytes(path, 4096).decode(errors="surrogateescape")

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        return {name: sha for name, (kind, sha) in self._rows(folder)[1].items() if kind == FILE}

    def is_searched(self, folder: str) -> bool:
        above, _, name = folder.rpartition("/")
        return self._rows(above)[1][name][0] != SUBMODULE
