"""The prompts as branches that have not landed hold them. Nothing is fetched."""

from datetime import date, timedelta
from typing import NamedTuple

from casp_core.cache import Cache
from casp_core.git.default_branch import Branches
from casp_core.git.raw_log import LoggedCommit, raw_log
from casp_core.git.repository import Repository

IDLE_DAYS = 14
_LIST = (
    "for-each-ref",
    "--format=%(committerdate:short) %(objectname) %(symref) %(refname)",
    "refs/heads",
    "refs/remotes",
)


class Version(NamedTuple):
    """The latest version of one file on one branch."""

    path: str
    blob: str
    branch: str
    author: str
    time: int
    is_default: bool


def unlanded_versions(git: Repository, folder: str, today: date, branches: Branches, cache: Cache) -> list[Version]:
    """A branch that is idle, or is a copy of the one that is checked out, is left out."""
    cutoff, tips = str(today - timedelta(days=IDLE_DAYS)), {}
    for line in git.process.text(*_LIST).splitlines():
        day, sha, symref, ref = line.split(" ", 3)
        name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
        if (
            day > cutoff
            and not symref
            and sha != git.head
            and (name != branches.checked_out or name == branches.default)
        ):
            tips[ref] = name == branches.default
    if not tips:
        return []
    # What the default branch holds is its own, although other branches hold it too.
    landed = [ref for ref, is_default in tips.items() if is_default]
    others = [ref for ref in tips if ref not in landed]
    versions: dict[tuple[str, str], Version] = {}
    for refs, known in ((landed, []), (others, landed)):
        excluded = [f"^{rev}" for rev in (*git.tips, *known)]
        commits = raw_log(git, [*refs, *excluded], "--no-patch") if refs else []
        for commit, edits in zip(commits, _edits(git, commits, folder, cache), strict=True):
            branch = commit.source.split("/", 2)[-1]
            for path, blob in edits:
                version = Version(path, blob, branch, commit.author, commit.time, refs is landed)
                versions.setdefault((commit.source, path), version)
    return [version for version in versions.values() if version.blob.strip("0")]


def _edits(git: Repository, commits: list[LoggedCommit], folder: str, cache: Cache) -> list[list[tuple[str, str]]]:
    """The paths and blobs that each commit writes in a folder. Comparing trees is most of the time, so it is kept."""
    table = f"branch edits:{git.process.folder}:{git.in_repository(folder)}"
    # Deepening a shallow clone gives a commit its parents, and so other edits.
    keys = {commit.sha: (commit.sha, len(commit.parents)) for commit in commits}
    edits = {sha: cache.table(table).get(key) for sha, key in keys.items()}
    if unknown := [sha for sha in edits if edits[sha] is None]:
        found = {commit.sha: commit.files for commit in raw_log(git, unknown, "--no-walk", paths=[folder])}
        for sha in unknown:
            edits[sha] = [(file.path, file.new) for file in found.get(sha, ())]
            cache.put(table, keys[sha], edits[sha], most=50_000)
    return [edits[commit.sha] or [] for commit in commits]


def recent_blobs(git: Repository, versions: list[Version]) -> dict[str, str]:
    """The versions that those files have had in this history since then, each with its path."""
    paths, since = {version.path for version in versions}, min(version.time for version in versions) - 86_400
    commits = raw_log(git, git.tips, f"--max-age={max(0, since)}", paths=paths)
    return {file.new: file.path for commit in commits for file in commit.files if file.path in paths}
