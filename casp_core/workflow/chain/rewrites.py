"""Finding the commit that a rebase, an amendment or a squash put in another's place."""

from collections.abc import Iterator
from functools import partial

from casp_core.engine.judge import Judge
from casp_core.project.draft import Draft
from casp_core.project.evidence import split, unproven
from casp_core.project.git import search
from casp_core.project.git.commits import Commit
from casp_core.project.git.repository import is_hex
from casp_core.project.items import Item
from casp_core.project.paths import STATE_FILE
from casp_core.project.project import Project
from casp_core.workflow.chain.problems import Problem, Remedy

_REACH = "--max-count=2000"


def replaced_last_commit(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    old = project.state.text("last_commit")
    failing = is_hex(old) and any(f.id == "last_commit.git" for f in Judge(project).check(["CASP-GIT-001"]).blocking)
    if failing and (new := _replacement(project, old, STATE_FILE)):
        remedy = Remedy(f"record {new}, which replaced it", partial(draft.set_state, last_commit=new))
        yield Problem("commit.replaced", f"last_commit, {old}, is no longer in the history of HEAD", [remedy])


def replaced_evidence(draft: Draft) -> Iterator[Problem]:
    project = draft.project
    for item, text, _, is_commit in unproven(project, project.plans.all_items):
        if is_commit and (new := _replacement(project, split(text)[1], item.path)):
            remedy = Remedy(f"cite {new}, which replaced it", partial(_recite, draft, item, text, f"commit:{new}"))
            yield Problem(
                f"evidence.{item.ref}.{text}", f"{item.ref} cites {text}, which is no longer in history", [remedy]
            )


def _recite(draft: Draft, item: Item, old: str, new: str) -> None:
    evidence = dict.fromkeys(new if text == old else text for text in item.evidence)
    draft.set_meta(item.path, *item.place("done"), evidence=list(evidence))


def _replacement(project: Project, old: str, citing: str) -> str | None:
    """Only a commit that can be shown to carry the old one's work. `citing` is the file that names the old one."""
    git = project.git
    if not git.head:
        return None
    sha = git.sha(old)
    found = (sha and _rebased(project, sha)) or _squashed(project, old, sha, citing)
    return git.short(found) if found else None


def _rebased(project: Project, old: str) -> str | None:
    """A commit with the same patch; else the one with the same author, moment and subject."""
    git, surface = project.git, project.state.surface
    identity = "--format=%H %ae %at %s"
    rows = [
        line.partition(" ")
        for line in git.git.text("rev-list", _REACH, identity, f"{old}..HEAD", "--").split("\n")[1::2]
    ]
    patches = search.patch_ids(git, [old, *(sha for sha, _, _ in rows)], surface)
    base = git.git.maybe("merge-base", old, "HEAD")
    # The second is the patch of a squash of everything up to the old commit.
    for wanted in filter(None, (patches.pop(old, None), base and search.patch_id(git, base, old, surface))):
        if same := [sha for sha, patch in patches.items() if patch == wanted]:
            return same[0]
    own = git.git.text("rev-list", "-1", identity, old, "--").split("\n")[1].partition(" ")[2]
    alike = [sha for sha, _, described in rows if described == own]
    return alike[0] if len(alike) == 1 else None


def _squashed(project: Project, old: str, sha: str | None, citing: str) -> str | None:
    """The commit that brought in the citation, if it also brought in the work."""
    git = project.git
    if not (carrier := search.introducing_commit(git, old, citing)):
        return None
    patch = search.patch_ids(git, [carrier], project.state.surface).get(carrier)
    if patch and sha:
        touched = {change.path for change in Commit(git, carrier).changes}
        work = [change.path for change in Commit(git, sha).changes if not project.state.owns(change.path)]
        return carrier if work and touched.issuperset(work) else None
    # Where the old commit is gone for good, only the state's record of the branch's patch vouches for the squash.
    state = git.git.text("cat-file", "blob", f"{carrier}:{git.in_repository(STATE_FILE)}") if patch else ""
    return carrier if patch and patch in state else None
