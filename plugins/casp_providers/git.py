from functools import cached_property

import casp_core as casp
from casp_core.git import review, search
from casp_core.git.commits import Change, Commit
from casp_core.git.status import IGNORED
from casp_providers.surface import surface_status


class Git(casp.Provider):
    """The repository. `HEAD` is the commit being checked, and paths are relative to the project."""

    name = "git"

    @casp.fact
    def problem(self) -> str | None:
        """Why git cannot answer at all: there is no repository, or no git."""
        return self.project.git.problem

    @casp.fact
    def head(self) -> str | None:
        """The full id of the commit being checked. Null before the first commit."""
        return self.project.git.head

    @casp.fact
    def branch(self) -> str | None:
        """The branch's name; in the hook, that of the branch being pushed to. Null when detached."""
        return self.project.git.branch

    @casp.fact
    def shallow(self) -> bool:
        """Whether the clone lacks part of its history."""
        return self.project.git.shallow

    @casp.fact
    def commit(self, rev: str | None) -> Commit | None:
        """The commit that a revision names, or null."""
        sha = rev and self.project.git.sha(rev)
        return Commit(self.project.git, sha) if sha else None

    @casp.fact
    def short(self, rev: str) -> str | None:
        """The abbreviated id of a commit, or null if there is none."""
        return self.project.git.short(rev)

    @casp.fact
    def is_ancestor(self, a: str, b: str) -> bool:
        """Whether `a` is `b` or is in its history."""
        return self.project.git.is_ancestor(a, b)

    @casp.fact
    def changed(self, a: str, b: str) -> list[str]:
        """The paths that differ between two commits."""
        return self.project.git.changed(a, b)

    @casp.fact
    def dirty(self) -> list[str]:
        """The uncommitted and untracked files. A commit has none."""
        self.project.git.require()
        return sorted(self.project.git.status([""], ignored=False))

    @cached_property
    def _status(self) -> dict[str, str]:
        return surface_status(self.project)

    @casp.fact
    def dirty_state(self) -> list[str]:
        """What is uncommitted in the state surface or beyond its links. A nested repository ends in a slash."""
        return [path for path, code in self._status.items() if code != IGNORED]

    @casp.fact
    def ignored_state(self) -> list[str]:
        """What git ignores of the state surface, the head, and the logs that shipped prompts name."""
        return [path for path, code in self._status.items() if code == IGNORED and not path.endswith("/")]

    @casp.fact
    def recorder_of(self, last_commit: str) -> str | None:
        """The id of the commit that wrote this value of `last_commit` into the state, or null."""
        return search.recording_commit(self.project.git, last_commit)

    @casp.fact
    def patch_id(self, rev: str) -> str | None:
        """git's stable id for what a commit changes outside the state surface. Null if that is nothing."""
        git = self.project.git
        return search.patch_id(git, git.sha(f"{rev}^") or "--root", git.resolve(rev), self.project.state.surface)

    @casp.fact
    def base(self) -> str | None:
        """The commit from which the change under review runs. Null when the change is one commit alone."""
        return review.review_base(self.project.git)

    @casp.fact
    def commits(self) -> list[Commit]:
        """The commits of the change under review, oldest first."""
        return review.review_commits(self.project.git, self.base)

    @casp.fact
    def changes(self) -> list[Change]:
        """The files that the change under review touches, taken as a whole."""
        return review.review_changes(self.project.git, self.base)
