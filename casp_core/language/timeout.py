"""Stopping a rule that runs too long, even inside a regular expression."""

import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from casp_core.globs import glob_to_regex
from casp_core.language.values import RuleError

_AGAIN = 0.1


class TimedOut(BaseException):
    """Not an Exception, so that a plugin's `except Exception` cannot swallow it."""


def _has_alarm() -> bool:
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return
    cancel = _set_alarm(seconds) if _has_alarm() else _set_timer(seconds)
    try:
        yield
    finally:
        cancel()


def _set_alarm(seconds: float) -> Callable[[], None]:
    def ring(*_: object) -> None:
        raise TimedOut

    handler = signal.signal(signal.SIGALRM, ring)
    pending = signal.setitimer(signal.ITIMER_REAL, seconds, _AGAIN)

    def cancel() -> None:
        signal.setitimer(signal.ITIMER_REAL, *pending)
        signal.signal(signal.SIGALRM, handler)

    return cancel


def _set_timer(seconds: float) -> Callable[[], None]:
    import ctypes

    target = (ctypes.c_ulong(threading.get_ident()), ctypes.py_object(TimedOut))
    # Whoever takes this first decides, so a late timer cannot interrupt what the thread does next.
    undecided = threading.Lock()

    def ring() -> None:
        if undecided.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(*target)

    def cancel() -> None:
        timer.cancel()
        if not undecided.acquire(blocking=False):
            timer.join()

    timer = threading.Timer(seconds, ring)
    timer.start()
    return cancel


class Patterns(dict[str, Callable[[str], object]]):
    """The search function of each pattern, compiled on first use."""

    def __init__(self, use: str, timeout: float | None) -> None:
        self._timeout, self._globs = timeout, use == "like"
        self._method = "finditer" if use == "find_all" else "search"

    def __missing__(self, pattern: str) -> Callable[[str], object]:
        expression = glob_to_regex(pattern) if self._globs else pattern
        try:
            self[pattern] = getattr(re.compile(expression), self._method)
        except (re.error, OverflowError, ValueError) as error:
            raise RuleError(f"'{pattern}' is not a regular expression: {error}") from None
        if self._timeout and not _has_alarm():
            # Only a signal can interrupt `re`. Windows and other threads get none, so the search keeps its own time.
            import regex

            self[pattern] = partial(getattr(regex.compile(expression), self._method), timeout=self._timeout)
        return self[pattern]
