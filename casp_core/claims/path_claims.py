"""Claiming and releasing paths, and the controller's role."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

from casp_core.claims import journal
from casp_core.claims.guard import CLAIMS, arming, is_enforcing, switch_file
from casp_core.claims.leases import Caller, Lease, Leases
from casp_core.errors import CaspError
from casp_core.paths import LIVE_FOLDER, from_here
from casp_core.storage.local import cannot_write, local_folder, shared_root, write_file


class Listing(NamedTuple):
    """Who holds which paths, and whether that is enforced."""

    leases: Leases
    enforcing: bool
    armed: bool
    """Whether reserved paths are the controller's alone."""
    reason: str


class Claims:
    """One caller's claims on paths. Each method gives the sentences that say what it did."""

    def __init__(self, root: str, caller: Caller, dry_run: bool = False) -> None:
        self._root, self._caller, self._dry_run = root, caller, dry_run
        self._leases = Leases(root, CLAIMS, dry_run)

    def _spelled(self, path: str) -> str:
        """A path as typed in the current folder, as the project spells it."""
        if (clean := from_here(self._root, path)) is None:
            raise CaspError(f"{path} lies outside the project")
        if not clean:
            raise CaspError("the whole project cannot be claimed; name the folders or files that you will change")
        return clean

    def _free(self, typed: str) -> str:
        path = self._spelled(typed)
        if "*" in path and not os.path.lexists(typed):
            raise CaspError(f"'{typed}' is a pattern, which would guard nothing; a folder's claim covers all below it")
        for lease in self._leases.held:
            if (
                self._leases.covers(lease.path, path) or self._leases.covers(path, lease.path)
            ) and not self._caller.owns(lease):
                raise CaspError(f"{path} cannot be claimed: {lease}")
        return path

    def note(self, kind: str, **fields: Any) -> None:
        if self._dry_run:
            return
        try:
            journal.note(self._leases.home, self._caller.name, kind, **fields)
        except OSError as error:
            raise cannot_write(f"the journal in {LIVE_FOLDER}", error) from None

    def _mention(self, kind: str, **fields: Any) -> None:
        """The claims have been saved by now, so a journal that cannot be written is no reason to report a refusal."""
        with suppress(CaspError):
            self.note(kind, **fields)

    def claim(self, paths: list[str], ttl: float, label: str | None, note: str | None) -> list[str]:
        with self._leases.alone() as leases:
            held = [leases.take(self._free(path), self._caller, ttl, label=label, note=note) for path in paths]
        self._mention("claim", paths=[lease.path for lease in held], label=label)
        return [str(lease) for lease in held]

    def release(self, paths: list[str] | None) -> list[str]:
        """With no paths, all of the caller's."""
        with self._leases.alone() as leases:
            wanted = [self._spelled(path) for path in paths or ()]
            if wanted:
                held = [lease for lease in leases.held if lease.path in wanted]
            else:
                held = [lease for lease in leases.held if self._caller.owns(lease)]
            if rival := next((lease for lease in held if not self._caller.owns(lease)), None):
                raise CaspError(f"only its holder can release a claim: {rival}")
            leases.drop(held)
        if held:
            self._mention("release", paths=[lease.path for lease in held])
        released = [lease.path for lease in held]
        notes = [f"released {path}" for path in released]
        notes += [f"there is no claim on exactly {path}" for path in wanted if path not in released]
        return notes or [f"{self._caller.name} held nothing to release"]

    def control(self, ttl: float, label: str | None, release: bool) -> list[str]:
        with self._leases.alone() as leases:
            if leases.controller and not self._caller.owns(leases.controller):
                raise CaspError(str(leases.controller))
            leases.controller = None if release else Lease.new(self._caller, ttl, label=label)
        self._mention("release" if release else "claim", role="controller")
        return [str(leases.controller) if leases.controller else "there is no controller now"]

    def listing(self) -> Listing:
        return Listing(self._leases, is_enforcing(self._leases.home), *arming(self._leases))


def switch(root: str | None, on: bool, dry_run: bool) -> list[str]:
    """Stand the guard down or up, for one project or, with no root, for the user."""
    home = root and shared_root(root)
    path = switch_file(home)
    if on and not dry_run:
        with suppress(FileNotFoundError):
            os.unlink(path)
    elif not dry_run:
        os.makedirs(local_folder(home) if home else os.path.dirname(path), exist_ok=True)
        write_file(path, b"")
    if not on:
        return [f"the claim guard is off, for as long as {path} exists"]
    if os.environ.get("CASP_LIVE") == "0":
        return ["the switch is on, but CASP_LIVE=0 keeps the claim guard off"]
    if home and os.path.lexists(switch_file(None)):
        return ["this project's switch is on, but the claim guard stays off until `casp live on --global`"]
    return ["the claim guard is on" if home else "the claim guard is on, but for projects that turn it off"]
