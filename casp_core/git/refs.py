"""Branches, remotes, and where hooks live."""

import os

from casp_core.git.repository import Repository


def branch_names(repository: Repository) -> set[str]:
    """The local branches, and each remote's without the remote's name."""
    refs = repository.process.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").splitlines()
    return {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}


def full_name(repository: Repository, rev: str) -> str | None:
    """The ref that a revision names, such as `refs/heads/main`."""
    return repository.process.maybe("rev-parse", "--symbolic-full-name", "--verify", "-q", "--end-of-options", rev)


def is_published(repository: Repository, commit: str) -> bool:
    """Whether a remote is known to have a commit."""
    return not repository.process.text("rev-list", "-1", commit, "--not", "--remotes", "--")


def require_object(repository: Repository, name: str) -> None:
    repository.process.text("cat-file", "-e", "--end-of-options", name)


def hooks_path(repository: Repository) -> str | None:
    """The setting `core.hooksPath`."""
    return repository.process.maybe("config", "--get", "core.hooksPath")


def hook_files(repository: Repository, name: str) -> tuple[str, str]:
    """A hook's usual place, which linked worktrees share, and the file that git runs, which `core.hooksPath` moves."""
    top, ask = repository.require(), repository.process.text
    usual = os.path.join(top, ask("rev-parse", "--git-common-dir"), "hooks", name)
    return os.path.normpath(usual), os.path.normpath(os.path.join(top, ask("rev-parse", "--git-path", f"hooks/{name}")))
