"""A few of a commit's files, fetched by one process."""

from collections.abc import Hashable

from casp_core.git.raw_log import stored_blobs
from casp_core.git.repository import Repository
from casp_core.storage.memory_tree import MemoryTree


class ExcerptTree(MemoryTree):
    """Much quicker to open than the commit's whole tree, where the paths are known."""

    def __init__(self, git: Repository, commit: str | None, paths: dict[str, str]) -> None:
        """`paths` gives, for each path in this tree, the link-free one in the commit."""
        names = {p: f"{commit}:{git.in_repository(real)}" for p, real in paths.items() if commit and "\n" not in real}
        stored = stored_blobs(git, list(names.values()))
        files = {path: stored[name] for path, name in names.items() if name in stored}
        super().__init__({path: content for path, (_, content) in files.items()})
        self._ids = {path: blob for path, (blob, _) in files.items()}
        self.cache_name = "excerpt"

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        return {path.rpartition("/")[2]: id_ for path, id_ in self._ids.items() if path.rpartition("/")[0] == folder}
