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
    change, resolved = project.proof.change, project.evidence.resolve([item for item, _ in cited])
    known, new = reverts.reverted(project.git, project.cache), set(change.new_evidence)
    changed = {landmark.digest(path) for path in change.committed if not project.state.owns(path)}
    for item, text in cited if known or changed or new else ():
        if resolved[text].cause:
            continue
        names = [split(text)[1].lower(), *filter(None, [resolved[text].landed])]
        keys = [name[: reverts.KEY_LENGTH] for name in names]
        if revert := next(filter(None, map(known.get, keys)), None):
            yield Reverted(item, text, revert[:10])
            continue
        mark = landmark.parse(item.landmarks().get(text), text)
        if mark and mark.files and (mark.paths <= changed or (item, text) in new):
            # Work that the change itself did and undid leaves no difference, and earlier work leaves one in each file.
            is_suspect = mark.paths.isdisjoint(changed) if keys[-1] in change.commit_keys else mark.paths <= changed
            if is_suspect and _is_taken_back(project, names[-1]):
                yield Reverted(item, text, "the change under review")


def _is_taken_back(project: "Project", commit: str) -> bool:
    """Whether each file that the commit changed is again what it was before. One that has moved is not."""
    git = project.git
    if not (parent := git.sha(f"{commit}^")):
        return False
    work = {path for path in git.changed(parent, commit) if not project.state.owns(path)}
    if not work or not work.isdisjoint(git.changed(parent)):
        return False
    return work.isdisjoint(change.old_path for change in project.review.changes_since(commit))
