"""The pre-push hook's file."""

import os
import re
import shlex
import sys

from casp_core.errors import CaspError
from casp_core.git import refs
from casp_core.git.repository import Repository
from casp_core.paths import backup_names
from casp_core.planning.template_files import shipped
from casp_core.storage.local import cannot_write, replace_file

_MARK = b"# CASP-MANAGED-HOOK"
_HOW_TO_ADD = (
    "    casp pre-push || exit 1",
    "It reads the push from standard input. If another command there does too, as `git lfs` does, start the hook",
    'with `refs=$(cat)`, and put `echo "$refs" |` before each of them.',
)


def script() -> str:
    return shipped("pre-push").replace("@PYTHON@", shlex.quote(sys.executable))


def _read(path: str) -> bytes | None:
    """None if nothing is there, and empty if that is no file."""
    if not os.path.isfile(path):
        return b"" if os.path.lexists(path) else None
    with open(path, "rb") as file:
        return file.read()


def _is_as_written(content: bytes) -> bool:
    """Whether it is casp's script and no more, whichever Python it names."""
    return re.sub(rb"(?m)^python=.*", b"python=@PYTHON@", content, count=1) == shipped("pre-push").encode()


class GitHook:
    def __init__(self, repository: Repository) -> None:
        self.path, self.active_path = refs.hook_files(repository, "pre-push")
        self.hooks_path = refs.hooks_path(repository)

    @property
    def is_casps_alone(self) -> bool:
        """Whether the hook that git runs is casp's script and no more, so that nothing else can read its input."""
        return _is_as_written(_read(self.active_path) or b"")

    @property
    def trouble(self) -> str | None:
        """Why pushes are not gated by this installation of casp."""
        content = _read(self.active_path)
        is_managed = content is not None and _MARK in content
        calls_casp = re.search(rb"(?m)^[^#\n]*\bcasp pre-push", content or b"")
        if self.hooks_path is not None and not calls_casp:
            return f"{self.active_path} does not run `casp pre-push`; `casp install-hook` prints the line to add"
        if content is None:
            return "it is not installed; run `casp install-hook`"
        if not (is_managed or calls_casp):
            return "it belongs to another tool, and gates pushes only if that runs `casp pre-push`"
        if not os.access(self.active_path, os.X_OK):
            return f"{self.active_path} is not executable, so git skips it"
        if is_managed and content != script().encode():
            return "it is not the one that this casp writes; run `casp install-hook`"
        return None

    def _free_backup(self) -> str:
        return next(path for path in backup_names(self.path) if not os.path.lexists(path))

    def install(self, force: bool, dry_run: bool) -> list[str]:
        if self.hooks_path is not None:
            raise CaspError(
                f"core.hooksPath is {self.hooks_path}, which casp leaves alone. Add this to the pre-push hook there:",
                *_HOW_TO_ADD,
            )
        content, backup, notes = _read(self.path), None, []
        if content is not None and _MARK not in content and not force:
            raise CaspError(
                f"{self.path} is not casp's. --force backs it up and replaces it; or add this line to it:", *_HOW_TO_ADD
            )
        if content is not None and not _is_as_written(content):
            backup = self._free_backup()
            notes.append(f"moved the hook that was there to {backup}")
        if not dry_run:
            self._write(backup)
        return [*notes, f"installed {self.path}"]

    def _write(self, backup: str | None) -> None:
        staged = f"{self.path}.{os.getpid()}.new"
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            replace_file(staged, script().encode())
            os.chmod(staged, 0o755)
            if backup:
                os.replace(self.path, backup)
            os.replace(staged, self.path)
        except OSError as error:
            raise cannot_write(self.path, error) from None

    def remove(self, dry_run: bool) -> list[str]:
        if (content := _read(self.path)) is None:
            return ["there is no pre-push hook to remove"]
        if _MARK not in content:
            raise CaspError(f"{self.path} is not casp's, so it stays")
        if not _is_as_written(content):
            backup = self._free_backup()
            if not dry_run:
                os.replace(self.path, backup)
            return [f"moved {self.path} to {backup}, since it is not as this casp writes it"]
        if not dry_run:
            os.unlink(self.path)
        notes = [f"removed {self.path}"]
        backup = next(backup_names(self.path))
        if os.path.lexists(backup):
            notes.append(f"the hook that it replaced is still in {backup}")
        return notes
