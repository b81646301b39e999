"""The files on disk."""

import errno
import os
import stat
import sys
import time
import zlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress

from casp_core.paths import folds_case, join
from casp_core.storage.tree import DOCUMENT_LIMIT, FILE, FOLDER, LINK, MISSING, SPECIAL, Tree

_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_SECOND = 10**9
_DECOMPOSES = sys.platform == "darwin"


class WorkTree(Tree):
    """The files on disk, whatever git makes of them."""

    cache_name = "work"

    def __init__(self, root: str) -> None:
        super().__init__()
        self._prefix = os.path.join(root, "")
        self._stamps: dict[str, dict[str, Hashable]] = {}
        self._folds_case = folds_case(root)
        self._first_reads: dict[str, int] = {}

    def raw_entries(self, folder: str) -> dict[str, str]:
        return {
            _spelled(entry.name): FILE
            if entry.is_file(follow_symlinks=False)
            else _kind(entry.stat(follow_symlinks=False))
            for entry in list(os.scandir(self._prefix + folder))
            if entry.name != ".git"
        }

    def raw_kind(self, path: str) -> str:
        try:
            kind = _kind(os.lstat(self._prefix + path))
        except ValueError:
            return MISSING
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                return MISSING
            raise
        # In another letter case the file is found here, and not in a clone on Linux.
        folder, _, name = path.rpartition("/")
        return MISSING if self._folds_case and name not in self.listing(folder) else kind

    def raw_bytes(self, path: str, most: int) -> bytes:
        with open(self._prefix + path, "rb", buffering=0) as file:
            if 0 <= most <= os.fstat(file.fileno()).st_size:
                return file.read(most)
            data = file.readall()
        if self.is_guarded:
            self._first_reads.setdefault(path, hash(data))
        return data

    def is_as_first_seen(self, path: str, data: bytes | None) -> bool:
        folder, _, name = path.rpartition("/")
        if path in self._first_reads and self._first_reads[path] != hash(data):
            return False
        # What was parsed may have come from the cache, without the file being read.
        stamp = self._stamps.get(folder, {}).get(name)
        return stamp is None or (data is not None and stamp == _stamp(os.lstat(self._prefix + path)))

    def raw_sha256(self, path: str) -> str:
        from hashlib import file_digest

        with open(self._prefix + path, "rb") as file:
            if os.fstat(file.fileno()).st_size < 1024:
                return self._digest(file.read())
            return file_digest(file, "sha256").hexdigest()

    def raw_target(self, path: str) -> str:
        target = os.readlink(self._prefix + path)
        if target.startswith(self._prefix):
            return os.path.relpath(target, os.path.dirname(self._prefix + path))
        return target

    def raw_stamps(self, folder: str) -> dict[str, Hashable]:
        if sys.platform == "win32":
            return self._digests(folder)
        if folder not in self._stamps:
            try:
                self._stamps[folder] = self._take_stamps(folder)
            except OSError:
                # Without stamps each file is read, and whatever is wrong is reported then.
                self._stamps[folder] = {}
        return self._stamps[folder]

    def _digests(self, folder: str) -> dict[str, Hashable]:
        """Windows has no time of last change that a program cannot set back, so only the content will do."""
        stamps: dict[str, Hashable] = {}
        for name, kind in self.entries(folder).items():
            with suppress(OSError):
                if kind == FILE and name.lower().endswith(".md"):
                    data = self.raw_bytes(join(folder, name), DOCUMENT_LIMIT)
                    stamps[name] = len(data), zlib.crc32(data), zlib.adler32(data)
        return stamps

    def _take_stamps(self, folder: str) -> dict[str, Hashable]:
        """The same look at each file gives its kind, so the folder's listing comes for nothing."""
        # A file changed within the clock's last tick could change again and keep its stamp, so it gets none.
        now = time.time_ns()
        fine, coarse = now - _SECOND // 20, now - 3 * _SECOND
        stamps: dict[str, Hashable] = {}
        place = os.path.join(self._prefix, folder, "")
        names = os.listdir(place)
        kinds = dict.fromkeys(map(_spelled, names) if _DECOMPOSES else names, FILE)
        kinds.pop(".git", None)
        with _opened(place) as (prefix, handle):
            for name in kinds:
                info = os.lstat(prefix + name, dir_fd=handle)
                changed, modified = info.st_ctime_ns, info.st_mtime_ns
                if not stat.S_ISREG(info.st_mode):
                    kinds[name] = _kind(info)
                elif (changed < coarse and modified < coarse) or (max(changed, modified) < fine and changed % _SECOND):
                    stamps[name] = _stamp(info)
        self._listings.setdefault(folder, kinds)
        return stamps


@contextmanager
def _opened(folder: str) -> Iterator[tuple[str, int | None]]:
    """A prefix and a handle by which to reach a folder's files. A handle saves a walk down the path for each."""
    if os.stat not in os.supports_dir_fd:
        yield folder, None
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield "", handle
    finally:
        os.close(handle)


def _kind(info: os.stat_result) -> str:
    return _KINDS.get(stat.S_IFMT(info.st_mode), SPECIAL)


def _stamp(info: os.stat_result) -> int:
    return hash((info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino))


def _spelled(name: str) -> str:
    """macOS may store an accented name decomposed, where git and people compose it."""
    if not _DECOMPOSES or name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFC", name)
