"""Where a file, or a line in it, came into history."""

from typing import NamedTuple

from casp_core.git.commits import changes_between
from casp_core.git.raw_log import LoggedCommit, raw_log
from casp_core.git.repository import Repository


class Birth(NamedTuple):
    """The commit that added a file."""

    commit: LoggedCommit
    paths: list[str]
    """The names that the file has had, latest first."""


def birth_of(git: Repository, path: str) -> Birth | None:
    """None if no commit has the file. Renames are followed, but not copies, which all prompts of one template are."""
    birth, tips, paths = None, git.tips, [path]
    while tips and paths[-1].isprintable() and (added := raw_log(git, tips, "--diff-filter=A", "-1", paths=paths[-1:])):
        birth, tips = Birth(added[0], paths), added[0].parents
        changes = changes_between(git, tips[0], added[0].sha) if tips else []
        if not (earlier := next((change.old_path for change in changes if change.path == paths[-1]), None)):
            break
        paths = [*paths, earlier]
    return birth


def first_holding(git: Repository, birth: Birth, pattern: str) -> LoggedCommit | None:
    """The earliest commit that gave the file a line which matches."""
    span = [*git.tips, *(f"^{parent}" for parent in birth.commit.parents)]
    return next(reversed(raw_log(git, span, f"-G{pattern}", "--no-textconv", paths=birth.paths)), None)


def commits_after(git: Repository, birth: Birth) -> set[str]:
    return set(git.process.text("rev-list", *git.tips, f"^{birth.commit.sha}", "--").split())
