"""The files on disk."""

import errno
import os
import stat
import time
from collections.abc import Hashable

from casp_core.project.tree import FILE, FOLDER, LINK, MISSING, SPECIAL, Tree

_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_SECOND = 10**9


class WorkTree(Tree):
    cache_name = "work"

    def __init__(self, root: str) -> None:
        super().__init__()
        self._prefix = os.path.join(root, "")
        self._stamps: dict[str, dict[str, Hashable]] = {}
        self._scans: dict[str, list[os.DirEntry[str]]] = {}

    def raw_entries(self, folder: str) -> dict[str, str]:
        scan = self._scans[folder] = [entry for entry in os.scandir(self._prefix + folder) if entry.name != ".git"]
        return {
            entry.name: FILE if entry.is_file(follow_symlinks=False) else _kind(entry.stat(follow_symlinks=False))
            for entry in scan
        }

    def raw_kind(self, path: str) -> str:
        try:
            return _kind(os.lstat(self._prefix + path))
        except ValueError:
            return MISSING
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                return MISSING
            raise

    def raw_bytes(self, path: str, most: int) -> bytes:
        with open(self._prefix + path, "rb", buffering=0) as file:
            return file.read(most) if 0 <= most <= os.fstat(file.fileno()).st_size else file.readall()

    def raw_sha256(self, path: str) -> str:
        from hashlib import file_digest

        with open(self._prefix + path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()

    def raw_target(self, path: str) -> str:
        target = os.readlink(self._prefix + path)
        if target.startswith(self._prefix):
            return os.path.relpath(target, os.path.dirname(self._prefix + path))
        return target

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        if folder not in self._stamps:
            self._stamps[folder] = self._take_stamps(folder)
        return self._stamps[folder]

    def _take_stamps(self, folder: str) -> dict[str, Hashable]:
        # A file changed within the clock's last tick could change again and keep its stamp, so it gets none.
        now, kinds = time.time_ns(), self.listing(folder)
        fine, coarse = now - _SECOND // 20, now - 3 * _SECOND
        stamps: dict[str, Hashable] = {}
        for entry in self._scans.pop(folder):
            if kinds[name := entry.name] is FILE:
                try:
                    info = os.lstat(entry.path)
                except OSError:
                    continue
                changed, modified = info.st_ctime_ns, info.st_mtime_ns
                if (changed < coarse and modified < coarse) or (max(changed, modified) < fine and changed % _SECOND):
                    stamps[name] = (info.st_size, modified, changed, info.st_ino)
        return stamps


def _kind(info: os.stat_result) -> str:
    return _KINDS.get(stat.S_IFMT(info.st_mode), SPECIAL)
