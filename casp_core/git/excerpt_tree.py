"""A few of a commit's files, fetched by one process."""

import os
from collections.abc import Hashable

from casp_core.git.repository import Repository
from casp_core.storage.memory_tree import MemoryTree


class ExcerptTree(MemoryTree):
    """Much quicker to open than the commit's whole tree, where the paths are known."""

    def __init__(self, git: Repository, commit: str | None, paths: dict[str, str]) -> None:
        """`paths` gives, for each path in this tree, the link-free one in the commit."""
        wanted = [path for path in paths if commit and "\n" not in paths[path]]
        asked = os.fsencode("".join(f"{commit}:{git.in_repository(paths[path])}\n" for path in wanted))
        output, at = git.process.piped(asked, "cat-file", "--batch", "--buffer") if wanted else b"", 0
        files: dict[str, bytes | None] = {}
        self._ids: dict[str, Hashable] = {}
        for path in wanted:
            start = output.index(b"\n", at) + 1
            blob, kind, size = (b"", b"", *output[at:start].split())[-3:]
            at = start + int(size) + 1 if size.isdigit() else start
            if size.isdigit() and kind == b"blob":
                files[path], self._ids[path] = output[start : at - 1], blob.decode()
        super().__init__(files)
        self.cache_name = "excerpt"

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        return {path.rpartition("/")[2]: id_ for path, id_ in self._ids.items() if path.rpartition("/")[0] == folder}
