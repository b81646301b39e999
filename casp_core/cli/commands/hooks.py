"""The gate at every push."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from casp_core.cli.output import on_terminal, painter, say, tell
from casp_core.project.errors import UsageError

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, DryRun, Option


def install_hook(
    force: Annotated[bool, Option("--force", help="Back up another tool's hook, and replace it.")] = False,
    remove: Annotated[bool, Option("--remove", help="Take casp's hook away.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Install the pre-push hook, which blocks a push on drift.

    $ casp install-hook
    """
    from casp_core.project.git.repository import Repository
    from casp_core.workflow.git_hook import GitHook

    hook = GitHook(Repository(os.path.realpath(".")))
    tell(
        *hook.remove(dry_run) if remove else hook.install(force, dry_run), *["Dry run: nothing was written."] * dry_run
    )


def pre_push(
    pre_commit: Annotated[bool, Option("--pre-commit", help="Read the push from pre-commit's variables.")] = False,
) -> int:
    """Check each commit that a push would publish. The hook runs this, with git's lines on standard input.

    $ casp pre-push
    """
    from casp_core.project.past import Past
    from casp_core.report.findings import report_text
    from casp_core.workflow import pushes

    if not pre_commit and on_terminal():
        raise UsageError("git's pre-push hook runs this; `casp verify HEAD` checks a commit by hand")
    given = (
        pushes.updates_from_pre_commit(os.environ)
        if pre_commit
        else pushes.updates_from_git(os.fsdecode(sys.stdin.buffer.read()))
    )
    blocked = False
    with Past(os.path.realpath(".")) as past:
        for title, report in pushes.judge_push(past, given):
            say(report_text(report, painter(stream=sys.stderr), quiet=True, title=title), sys.stderr)
            blocked |= bool(report.blocking)
    return blocked
