"""Which branch work is merged into, whatever it and its remote are called. Nothing is fetched to find out."""

from functools import cached_property
from typing import NamedTuple

from casp_core.git.repository import Repository

_USUAL = ("main", "master", "trunk", "develop")
_LIST = ("for-each-ref", "--format=%(objectname) %(refname) %(HEAD)%(symref) %(upstream)")
_LIKELY = (*_LIST, "refs/heads", *(f"refs/remotes/*/{name}" for name in ("HEAD", *_USUAL)))
_BIRTHS = ("log", "-g", "--branches", "--format=%gD", "-E", r"--grep-reflog=^(commit \(initial\)|clone):")


class Ref(NamedTuple):
    """A local or fetched branch."""

    sha: str
    remote: str | None
    name: str
    stands_for: str | None
    """For a remote's HEAD, the branch's name."""
    upstream: str | None
    is_checked_out: bool


def _parse(line: str) -> Ref:
    sha, ref, rest = line.split(" ", 2)
    symref, _, upstream = rest[1:].partition(" ")
    remote, name = ref.split("/", 3)[-2:] if ref.startswith("refs/remotes/") else (None, ref.split("/", 2)[2])
    return Ref(sha, remote, name, symref.split("/", 3)[-1] or None, upstream or None, rest[0] == "*")


class Branches:
    """A repository's branches. The usual names are looked at first, since there may be thousands of others."""

    def __init__(self, repository: Repository, default: str | None = None) -> None:
        self._repository, self._given = repository, default

    def start(self) -> None:
        self._repository.process.start(*_LIKELY)

    def _list(self, *command: str) -> list[Ref]:
        return list(map(_parse, self._repository.process.text(*command).splitlines()))

    @cached_property
    def _likely(self) -> list[Ref]:
        return self._list(*_LIKELY)

    @cached_property
    def fetched(self) -> list[Ref]:
        return [ref for ref in self._list(*_LIST, "refs/remotes") if not ref.stands_for]

    @property
    def checked_out(self) -> str | None:
        return next((ref.name for ref in self._likely if ref.is_checked_out), None)

    def local(self, name: str | None) -> Ref | None:
        return next((ref for ref in self._likely if ref.name == name and not ref.remote), None)

    def published(self, name: str | None) -> list[str]:
        """The commits at which the remotes have a branch. A fork's copy may be far behind the original's."""
        refs = self._likely if name in _USUAL else self.fetched
        commits = [ref.sha for ref in refs if ref.remote and ref.name == name]
        if not commits and (local := self.local(name)) and (local.upstream or "").startswith("refs/remotes/"):
            commits = list(filter(None, [self._repository.sha(local.upstream or "")]))
        return commits

    @cached_property
    def default(self) -> str | None:
        heads = sorted(
            (ref for ref in self._likely if ref.remote and ref.stands_for), key=lambda r: r.remote != "origin"
        )
        if name := self._given or (heads[0].stands_for if heads else None):
            return name
        on_remotes = {ref.name for ref in self._likely if ref.remote}
        if name := next((name for name in _USUAL if name in on_remotes), None):
            return name
        here = [name for name in _USUAL if self.local(name)]
        if here and not self.fetched:
            return here[0]
        on_remotes = {ref.name for ref in self.fetched}
        # The branch with which this repository began, as its reflog tells even after a renaming.
        births = self._repository.process.text(*_BIRTHS).splitlines() if self._likely else []
        candidates = [*here, *(entry.removeprefix("refs/heads/").rpartition("@")[0] for entry in births)]
        candidates.sort(key=lambda name: name not in on_remotes)
        return next(iter(candidates), None) or (on_remotes.pop() if len(on_remotes) == 1 else None)
