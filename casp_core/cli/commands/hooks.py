"""The gate at every push."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from casp_core.cli.output import on_terminal, say, style_for, tell_done
from casp_core.errors import UsageError

if TYPE_CHECKING:
    from casp_core.checking.pushes import Update
    from casp_core.cli.options import Annotated, DryRun, Option
    from casp_core.git.repository import Repository


def install_hook(
    force: Annotated[bool, Option("--force", help="Back up another tool's hook, and replace it.")] = False,
    remove: Annotated[bool, Option("--remove", help="Take casp's hook away.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Install the pre-push hook, which blocks a push on drift.

    $ casp install-hook
    """
    from casp_core.git.repository import Repository
    from casp_core.install.git_hook import GitHook

    hook = GitHook(Repository(os.path.realpath(".")))
    tell_done(hook.remove(dry_run) if remove else hook.install(force, dry_run), dry_run)


def pre_push(
    pre_commit: Annotated[bool, Option("--pre-commit", help="Read the push from pre-commit's variables.")] = False,
) -> int:
    """Check each commit that a push would publish. The hook runs this, with git's lines on standard input.

    $ casp pre-push
    """
    from casp_core.checking import pushes
    from casp_core.model.revisions import Revisions
    from casp_core.render.findings import report_text

    if on_terminal() and not pre_commit:
        raise UsageError("git's pre-push hook runs this; `casp verify HEAD` checks a commit by hand")
    blocked = False
    with Revisions(os.path.realpath(".")) as revisions:
        updates = pushes.updates_from_pre_commit(os.environ) if pre_commit else _updates_on_stdin(revisions.repository)
        for title, report in pushes.check_push(revisions, updates):
            say(report_text(report, style_for(stream=sys.stderr), quiet=True, title=title), sys.stderr)
            blocked |= bool(report.blocking)
    return blocked


def _updates_on_stdin(git: Repository) -> list[Update]:
    from casp_core.checking import pushes

    if lines := os.fsdecode(sys.stdin.buffer.read()).strip():
        return pushes.updates_from_git(lines)
    from casp_core.install.git_hook import GitHook

    # git gives no lines when all is up to date, and that looks the same as lines that another command has read.
    if GitHook(git).is_casps_alone:
        return []
    updates = pushes.likely_updates(git)
    outcome = "HEAD is checked in its place" if updates else "nothing was checked"
    say([f"casp: standard input names nothing to push, so {outcome}"], sys.stderr)
    return updates
