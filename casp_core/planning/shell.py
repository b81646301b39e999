"""Running a command from the repository, at a user's word. Nothing that it starts outlives it."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from casp_core.errors import CaspError

OUTPUT_LIMIT = 32 << 20
_NONE_RAN = r"\b\d+ (skipped|xfailed|todo)\b|\b0 passed\b|no tests to run|--- SKIP"
_SOME_RAN = r"\b[1-9]\d* pass(ed|ing)?\b|--- PASS|(?m:^ok\s+\S+\s+\S+$)"
_SHOWN, _TAIL = 128 << 10, 16 << 10


def failure_of(command: str, folder: str, seconds: float, is_test: bool = False) -> str | None:
    """Why the command did not pass, as the rest of a sentence about it. Its output goes to standard error."""
    with _process(command, folder) as process:
        relay = _Relay(process)
        relay.start()
        try:
            code: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
    relay.join(1)
    if relay.size > OUTPUT_LIMIT:
        return "printed more than 32 MiB, and was stopped"
    if code is None:
        return f"ran for more than {seconds:g} s, and was stopped; run_timeout in casp/config.yaml sets that limit"
    if is_test and not code and _ran_nothing(relay.end.decode(errors="replace")):
        return "exited with 0, but its output says that no test ran"
    return f"was killed by signal {-code}" if code < 0 else f"exited with {code}" if code else None


def _ran_nothing(output: str) -> bool:
    """Most runners exit with 0 when every test is skipped, or none has the name."""
    plain = re.sub(r"\x1b\[[0-9;]*m", "", output)
    return re.search(_NONE_RAN, plain) is not None and not re.search(_SOME_RAN, plain)


@contextmanager
def _process(command: str, folder: str) -> Iterator[subprocess.Popen[bytes]]:
    with ExitStack() as undo:
        # In a session of its own, the command would not hear of a signal that ends casp.
        for number in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
            undo.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        try:
            process = subprocess.Popen(
                command,
                shell=True,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                start_new_session=True,
            )
        except ValueError as error:
            raise CaspError(f"the command holds a character that no shell takes ({error})") from None
        undo.callback(process.wait)
        undo.callback(_stop, process)
        yield process


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


class _Relay(threading.Thread):
    """Passes on the start and the end of a command's output, since all of it could flood an agent's context."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(daemon=True)
        self._process, self.size, self.end = process, 0, b""

    def run(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            self._relay(output)

    def _relay(self, output: IO[bytes]) -> None:
        tail = b""
        while self.size <= OUTPUT_LIMIT and (chunk := output.read(1 << 16)):
            room = max(0, _SHOWN - self.size)
            _show(chunk[:room])
            self.size, tail = self.size + len(chunk), (tail + chunk[room:])[-_TAIL:]
            self.end = (self.end + chunk)[-_TAIL:]
        if self.size > OUTPUT_LIMIT:
            _stop(self._process)
        _show(b"\n[casp left some output out]\n" * (self.size > _SHOWN + _TAIL) + tail)


def _show(data: bytes) -> None:
    with suppress(OSError):
        sys.stderr.buffer.write(data)
        sys.stderr.buffer.flush()
