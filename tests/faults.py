"""Kills and full disks, struck at a chosen step of a command."""

import errno
import os
import sys
from itertools import count

KILLED = 99
_WRITES = ("os.rename", "os.remove", "os.chmod", "os.mkdir")


def at_step(repo, step, fault, *words):
    """Run a command in a child in which `fault` strikes at one change to the project's files. Gives the exit code."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    steps = count()

    def watch(event, arguments):
        writes = event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and str(arguments[0]).startswith(str(repo.root)) and next(steps) == step:
            fault()

    try:
        sys.addaudithook(watch)
        os._exit(repo.casp(*words, code=None).code)
    finally:
        os._exit(70)


def kill():
    os._exit(KILLED)


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
