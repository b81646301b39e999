"""The pre-push hook's file."""

import os
import shlex
import sys
from itertools import count

from casp_core.project.errors import CaspError
from casp_core.project.git.repository import Repository
from casp_core.project.local import cannot_write, replace_file
from casp_core.workflow.stationery import shipped

_MARK = b"# CASP-MANAGED-HOOK"
_LINE = "    casp pre-push || exit 1"


def script() -> str:
    return shipped("pre-push").replace("@PYTHON@", shlex.quote(sys.executable))


class GitHook:
    def __init__(self, repository: Repository) -> None:
        top, git = repository.require(), repository.git
        self.hooks_path = git.maybe("config", "--get", "core.hooksPath")
        # The common folder is the main worktree's, where git looks for hooks from every linked one too.
        self.path = os.path.normpath(os.path.join(top, git.text("rev-parse", "--git-common-dir"), "hooks", "pre-push"))

    @property
    def _content(self) -> bytes | None:
        if not os.path.isfile(self.path):
            return b"" if os.path.lexists(self.path) else None
        with open(self.path, "rb") as file:
            return file.read()

    @property
    def _is_foreign(self) -> bool:
        return self._content is not None and _MARK not in self._content

    @property
    def trouble(self) -> str | None:
        """Why pushes are not gated by this installation of casp."""
        if self._content is None:
            return "it is not installed; run `casp install-hook`"
        if self._is_foreign:
            return "it belongs to another tool, and gates pushes only if it runs `casp pre-push`"
        if self._content != script().encode() or not os.access(self.path, os.X_OK):
            return "it is not the one that this casp writes, or is not executable; run `casp install-hook`"
        return "git does not run it while core.hooksPath is set" if self.hooks_path else None

    def install(self, force: bool, dry_run: bool) -> list[str]:
        if self.hooks_path is not None:
            raise CaspError(
                f"core.hooksPath is {self.hooks_path}, which casp leaves alone. Add this to the pre-push hook there:",
                _LINE,
            )
        if self._is_foreign and not force:
            raise CaspError(
                f"{self.path} is not casp's. --force backs it up and replaces it; or add this line to it:", _LINE
            )
        backups = (f"{self.path}.bak{n or ''}" for n in count())
        backup = next(path for path in backups if not os.path.lexists(path)) if self._is_foreign else None
        if not dry_run:
            self._write(backup)
        return [f"moved the hook that was there to {backup}"] * bool(backup) + [f"installed {self.path}"]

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
        if self._content is None:
            return ["there is no pre-push hook to remove"]
        if self._is_foreign:
            raise CaspError(f"{self.path} is not casp's, so it stays")
        if not dry_run:
            os.unlink(self.path)
        backup = f"{self.path}.bak"
        return [f"removed {self.path}"] + [f"the hook that it replaced is still in {backup}"] * os.path.lexists(backup)
