"""The working tree, as a clone of it would have it."""

import os
import re
from collections.abc import Hashable
from functools import cached_property

from casp_core.git import index
from casp_core.git.process import literal
from casp_core.git.repository import Repository
from casp_core.paths import join, steps
from casp_core.storage.tree import FILE, FOLDER, LINK, MISSING, NOT_CHECKED_OUT
from casp_core.storage.work_tree import WorkTree

_FEW_SCOPES = 3
"""After so many parts of the project have been listed, listing all of it is the quicker."""
_GITLINK = "160000"


class CheckoutTree(WorkTree):
    """The files on disk, with those that a sparse checkout leaves out. It knows which of them git would carry."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self._git = repository
        self._scopes: set[str] = set()
        self._carried: set[str] = set()
        self._carried_folders = {""}

    def _listed(self, scope: str, *options: str) -> list[str]:
        git = self._git
        return git.process.names("--work-tree=.", "ls-files", "-z", *options, "--", literal(git.in_repository(scope)))

    # What a sparse checkout leaves out

    @cached_property
    def _left_out(self) -> dict[str, dict[str, tuple[str, str]]]:
        """For each folder, the kind and id of the index's entries that need not be on disk."""
        folders: dict[str, dict[str, tuple[str, str]]] = {}
        if not (self._git.top and index.may_leave_out(self._git.top)):
            return folders
        self._git.require()
        for row in self._listed("", "-t", "--stage"):
            if found := re.match(r"(?s)S (\d+) (\w+) \d\t(.*)", row):
                entry, path = ({"120000": LINK, _GITLINK: FOLDER}.get(found[1], FILE), found[2]), found[3]
                path = self._git.in_project(path)
                while path:
                    path, _, name = path.rpartition("/")
                    folders.setdefault(path, {})[name], entry = entry, (FOLDER, "")
        return folders

    def _stored(self, path: str) -> tuple[str, str] | None:
        folder, _, name = path.rpartition("/")
        entry = self._left_out.get(folder, {}).get(name)
        return entry if entry and super().raw_kind(path) == MISSING else None

    def is_left_out(self, path: str) -> bool:
        return self._stored(path) is not None

    def raw_entries(self, folder: str) -> dict[str, str]:
        on_disk = {} if self._stored(folder) else super().raw_entries(folder)
        entries = {name: kind for name, (kind, _) in self._left_out.get(folder, {}).items()} | on_disk
        if not entries:
            self._require_checked_out(folder)
        return entries

    def raw_kind(self, path: str) -> str:
        if (kind := super().raw_kind(path)) != MISSING:
            return kind
        if stored := self._stored(path):
            return stored[0]
        if self._has_submodules and (folder := path.rpartition("/")[0]) and self.raw_kind(folder) == FOLDER:
            self.listing(folder)
        return MISSING

    def raw_bytes(self, path: str, most: int) -> bytes:
        stored = self._stored(path)
        return self._git.history.content(stored[1], most) if stored else super().raw_bytes(path, most)

    def raw_target(self, path: str) -> str:
        return os.fsdecode(self.raw_bytes(path, 4096)) if self._stored(path) else super().raw_target(path)

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        if folder in self._left_out:
            return {
                name: sha for name, (kind, sha) in self._left_out[folder].items() if self._stored(join(folder, name))
            }
        stamps = super().raw_stamps(folder)
        if self._listings.get(folder) == {}:
            del self._listings[folder]
        return stamps

    def raw_sha256(self, path: str) -> str:
        """Where git stores other line ends than it checks out, the stored ones count."""
        if self._stored(path):
            return self._digest(self.raw_bytes(path, -1))
        may_differ = b"\r\n" in self.raw_bytes(path, 1 << 16) and not self._git.problem
        if may_differ and any(row.startswith("i/lf") for row in self._listed(path, "--eol")):
            return self._digest(self.raw_bytes(path, -1).replace(b"\r\n", b"\n"))
        return super().raw_sha256(path)

    # Submodules

    @cached_property
    def _has_submodules(self) -> bool:
        return bool(self._git.top) and os.path.lexists(f"{self._git.top}/.gitmodules")

    def _require_checked_out(self, empty_folder: str) -> None:
        if self._git.problem or os.path.lexists(os.path.join(self._git.root, empty_folder, ".git")):
            return
        if any(row.startswith(_GITLINK) for row in self._listed(empty_folder, "--stage")):
            raise self.refuse(empty_folder, NOT_CHECKED_OUT)

    # What git would carry

    def survey(self, scope: str) -> None:
        if self._git.problem or not self._scopes.isdisjoint(["", *steps(scope)]):
            return
        # git lists nothing for a path within a submodule, so the submodule is asked for.
        inner = (step for step in steps(scope) if os.path.lexists(os.path.join(self._git.root, step, ".git")))
        scope = next(inner, scope) if len(self._scopes) < _FEW_SCOPES else ""
        self._scopes.add(scope)
        listed = self._listed(scope, "--cached", "--others", "--exclude-standard")
        paths = [self._git.in_project(path).rstrip("/") for path in listed] if self._git.prefix else listed
        self._carried.update(path.rstrip("/") for path in paths)
        for folder in {path.rstrip("/").rpartition("/")[0] for path in paths}:
            self._carried_folders.update(steps(folder))

    def carries(self, path: str) -> bool:
        if path in self._carried or path in self._carried_folders or self._git.problem or self._git.tracks(path):
            return True
        self.survey(path)
        # Only a submodule is both carried like a file and a folder on disk.
        return path in self._carried_folders or not self._carried.isdisjoint(steps(path))

    def is_searched(self, folder: str) -> bool:
        return folder not in self._carried and self.carries(folder)
