"""Cited commits whose work has been taken back."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from casp_core.git import landmark, reverts
from casp_core.model.evidence import split
from casp_core.model.items import Item

if TYPE_CHECKING:
    from casp_core.model.project import Project


class Reverted(NamedTuple):
    """A cited commit that was reverted."""

    item: Item
    """The item that cites it."""
    text: str
    """The evidence as it is written."""
    by: str
    """The revert's short id, or `the change under review` where that undoes it and does not say so."""


def reverted(project: "Project", cited: list[tuple[Item, str]]) -> Iterator[Reverted]:
    known, resolved = reverts.reverted(project.git, project.cache), project.evidence.resolve([i for i, _ in cited])
    changed = {landmark.digest(path) for path in project.proof.change.committed if not project.state.owns(path)}
    for item, text in cited if known or changed else ():
        if resolved[text].cause:
            continue
        names = [split(text)[1].lower(), *filter(None, [resolved[text].landed])]
        if revert := next(filter(None, (known.get(name[: reverts.KEY_LENGTH]) for name in names)), None):
            yield Reverted(item, text, revert[:10])
            continue
        mark = landmark.parse(item.landmarks().get(text), text)
        if mark and mark.files and mark.paths <= changed and _is_taken_back(project, names[-1]):
            yield Reverted(item, text, "the change under review")


def _is_taken_back(project: "Project", commit: str) -> bool:
    """Whether each file that the commit changed is again what it was before. One that has moved is not."""
    git, start = project.git, project.proof.change.start
    if not (parent := git.sha(f"{commit}^")):
        return False
    work = {path for path in git.changed(parent, commit) if not project.state.owns(path)}
    if not work or not work.isdisjoint(git.changed(parent)):
        return False
    return work.isdisjoint(change.old_path for change in project.review.changes_since(start))
