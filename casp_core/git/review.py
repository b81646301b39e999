"""The change under review: where it starts, and the commits in it."""

from functools import cached_property

from casp_core.git import log, refs
from casp_core.git.commits import Change, Commit, changes_between
from casp_core.git.process import GitError
from casp_core.git.repository import Repository

_DEFAULTS = (
    *("refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"),
    *("refs/remotes/origin/trunk", "refs/remotes/origin/develop", "refs/heads/trunk", "refs/heads/develop"),
)


def merge_base(repository: Repository, other: str) -> str | None:
    found = repository.merge_base(repository.resolve(other), repository.resolve("HEAD"))
    if not found and repository.shallow:
        raise GitError(f"this shallow clone does not reach back to {other}; run `git fetch --unshallow`")
    return found


def upstream(repository: Repository) -> str | None:
    if not repository.branch:
        return None
    ref = repository.process.text("for-each-ref", "--format=%(upstream)", f"refs/heads/{repository.branch}")
    return ref if repository.sha(ref) else None


def default_branch(repository: Repository) -> str | None:
    """The ref that work is merged into, unless that is the branch being judged."""
    remote_head = "refs/remotes/origin/HEAD"
    lines = repository.process.text(
        "for-each-ref", "--format=%(refname) %(symref)", remote_head, *_DEFAULTS
    ).splitlines()
    refs = {words[0]: words[-1] for words in map(str.split, lines)}
    ref = next((refs[name] for name in (remote_head, *_DEFAULTS) if name in refs), None)
    name = ref and ref.removeprefix("refs/remotes/origin/").removeprefix("refs/heads/")
    return None if name == repository.branch else ref


def branch_start(repository: Repository, commit: str) -> str | None:
    """Where a commit's branch left the default one, whose local copy may be ahead of the remote's."""
    if not (default := default_branch(repository)):
        return None
    local = default.replace("refs/remotes/origin/", "refs/heads/", 1)
    copies = [ref for ref in dict.fromkeys((default, local)) if repository.sha(ref)]
    return repository.merge_base(commit, *copies) if copies else None


def _review_base(repository: Repository) -> str | None:
    """The commit that the change starts from, or None when the change is the tip alone."""
    if not repository.head:
        repository.require()
        return None
    if repository.base:
        if base := merge_base(repository, repository.base):
            return base
        raise GitError(f"{repository.base} shares no history with the commit being checked")
    if tracked := upstream(repository):
        return merge_base(repository, tracked)
    default = default_branch(repository)
    base = merge_base(repository, default) if default else None
    # A commit that the default branch already holds is on no other branch.
    return None if base == repository.head and not repository.branch else base


class Review:
    """The commit being checked, and the change that leads up to it."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def base(self) -> str | None:
        return _review_base(self._repository)

    def commits_since(self, base: str | None) -> list[Commit]:
        """Oldest first. With no base, the tip alone."""
        repository = self._repository
        if not repository.head:
            return []
        shas = [entry.sha for entry in reversed(log.commits_since(repository, base))] if base else [repository.head]
        return [Commit(repository, sha) for sha in shas]

    def changes_since(self, base: str | None) -> list[Change]:
        repository = self._repository
        if not repository.head:
            return []
        if base:
            return changes_between(repository, base, repository.head)
        return Commit(repository, repository.head).changes

    def commit(self, rev: str) -> Commit | None:
        sha = self._repository.sha(rev)
        return Commit(self._repository, sha) if sha else None

    @property
    def branches(self) -> list[str]:
        return sorted(refs.branch_names(self._repository))
