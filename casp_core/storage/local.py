"""`casp/live/`: files of this machine alone, which git ignores and the gate never reads."""

import os
import sys

from casp_core.errors import CaspError
from casp_core.paths import LIVE_FOLDER


def no_links(path: str, flags: int) -> int:
    """An opener. A commit could plant a link in the folder, and nothing here may write through one."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0), 0o666)


def cannot_write(path: str, error: OSError) -> CaspError:
    return CaspError(f"{path} cannot be written: {(error.strerror or str(error)).lower()}; nothing was changed")


def local_folder(root: str) -> str:
    """The folder, made if need be."""
    folder = os.path.join(root, LIVE_FOLDER)
    if os.path.islink(folder) or not os.path.realpath(folder).startswith(os.path.join(root, "")):
        raise CaspError(f"{LIVE_FOLDER} is reached through a link; make it a plain folder, or remove it")
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore):
        try:
            os.makedirs(folder, exist_ok=True)
            replace_file(ignore, b"*\n")
        except OSError as error:
            raise cannot_write(LIVE_FOLDER, error) from None
    return folder


def write_file(path: str, data: bytes, durable: bool = False) -> None:
    with open(path, "wb", opener=no_links) as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace_file(path: str, data: bytes, durable: bool = False) -> None:
    """A reader sees the old content or the new, and never a part."""
    partial = f"{path}.{os.getpid()}.tmp"
    try:
        write_file(partial, data, durable)
        os.replace(partial, path)
    finally:
        if os.path.lexists(partial):
            os.unlink(partial)


class Lock:
    """Held until the block ends or the process dies. filelock does the same, but takes a whole floor to import."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        try:
            self._handle = no_links(self._path, os.O_RDWR | os.O_CREAT)
        except OSError as error:
            raise cannot_write(LIVE_FOLDER, error) from None
        if sys.platform == "win32":
            import errno
            import msvcrt

            while True:
                try:
                    msvcrt.locking(self._handle, msvcrt.LK_LOCK, 1)
                    break
                except OSError as error:
                    if error.errno != errno.EDEADLOCK:
                        raise
        else:
            import fcntl

            fcntl.flock(self._handle, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        os.close(self._handle)
