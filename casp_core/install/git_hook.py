"""The pre-push hook's file."""

import os
import re
import shlex
import sys
from functools import cached_property

from casp_core.errors import CaspError
from casp_core.git import refs
from casp_core.git.repository import Repository
from casp_core.install import hook_managers
from casp_core.model.template_files import shipped
from casp_core.paths import backup_names
from casp_core.storage.local import cannot_write, replace_file

_NO_PROJECT = "git sees no casp project here, so the hook would run no rules; `casp init` starts one"
_MARK = b"# CASP-MANAGED-HOOK"


def script() -> str:
    return shipped("pre-push").replace("@PYTHON@", shlex.quote(sys.executable))


def _read(path: str) -> bytes | None:
    """None if nothing is there, and empty if that is no file."""
    if not os.path.isfile(path):
        return b"" if os.path.lexists(path) else None
    with open(path, "rb") as file:
        return file.read()


def _is_as_written(content: bytes) -> bool:
    """Whether it is casp's script and no more, whichever Python it names and whether or not it passes arguments on."""

    def bare(text: bytes) -> bytes:
        return re.sub(rb'(?m)^python=.*| "\$@"', b"", text)

    return bare(content) == bare(shipped("pre-push").encode())


class GitHook:
    """Where casp's hook goes in one repository, and what is there."""

    def __init__(self, repository: Repository) -> None:
        self._top = repository.require()
        self.path, self.active_path = refs.hook_files(repository, "pre-push")
        self.hooks_path = refs.hooks_path(repository)
        self._repository = repository
        # pre-commit passes only the first ref on to its own hooks, but all of its input to this file.
        if self.hooks_path is None and hook_managers.is_pre_commits(self.path):
            self.path = self.active_path = f"{self.path}.legacy"

    @property
    def _has_project(self) -> bool:
        return refs.holds_project(self._repository)

    @property
    def _is_under_pre_commit(self) -> bool:
        return self.path.endswith(".legacy")

    @cached_property
    def _manager(self) -> hook_managers.Manager:
        return hook_managers.manager_of(self._top, self.active_path)

    @property
    def how_to_pass_input(self) -> list[str]:
        if self._is_under_pre_commit:
            return ["pre-commit names only the first ref. Run `casp install-hook`, whose hook is given them all."]
        return hook_managers.SHARING_INPUT if self._manager.file.endswith("pre-push") else self._manager.instructions

    @property
    def is_casps_alone(self) -> bool:
        """Whether the hook that git runs is casp's script and no more, so that nothing else can read its input."""
        return _is_as_written(_read(self.active_path) or b"")

    @property
    def trouble(self) -> str | None:
        """Why pushes are not gated by this installation of casp."""
        content = _read(self.active_path)
        if content is None and self.hooks_path is None:
            return "it is not installed; run `casp install-hook`"
        if not (content and _MARK in content) and self._manager.trouble:
            return f"{self._manager.trouble}; `casp install-hook` says what to add"
        if not os.access(self.active_path, os.X_OK):
            return f"{self.active_path} is not executable, so git skips it"
        if content and _MARK in content and content != script().encode():
            return "it is not the one that this casp writes; run `casp install-hook`"
        return None if self._has_project else _NO_PROJECT

    def _free_backup(self) -> str:
        return next(path for path in backup_names(self.path) if not os.path.lexists(path))

    def install(self, force: bool, dry_run: bool) -> list[str]:
        content, backup, notes = _read(self.path), None, []
        if self.hooks_path is not None:
            self._refuse(f"core.hooksPath is {self.hooks_path}, which casp leaves alone.")
        if content is not None and _MARK not in content and not force:
            self._refuse(f"{self.path} is not casp's. --force backs it up and replaces it; or keep it as it is.")
        if content is not None and not _is_as_written(content):
            backup = self._free_backup()
            notes.append(f"moved the hook that was there to {backup}")
        if not dry_run:
            self._write(backup)
        notes.append(f"installed {self.path}{', which pre-commit runs' * self._is_under_pre_commit}")
        return notes if self._has_project else [*notes, _NO_PROJECT]

    def _refuse(self, why: str) -> None:
        if not self.trouble:
            raise CaspError(why, f"{self._manager.file} already runs casp, so there is nothing to add.")
        raise CaspError(why, *self._manager.instructions)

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
