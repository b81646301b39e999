"""The gate at every push."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from casp_core.cli.output import say, style_for, tell_done

if TYPE_CHECKING:
    from casp_core.checking.pushes import Update
    from casp_core.cli.options import Annotated, Argument, DryRun, Option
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
    remote: Annotated[str | None, Argument(help="The remote's name, as git gives it to the hook.")] = None,
    address: Annotated[str | None, Argument(help="Its address, which is not used.")] = None,
    pre_commit: Annotated[bool, Option("--pre-commit", help="Read the push from pre-commit's variables.")] = False,
) -> int:
    """Check each commit that a push would publish. The hook runs this, with git's lines on standard input.

    $ casp pre-push origin
    """
    from casp_core.checking import pushes
    from casp_core.model.revisions import Revisions
    from casp_core.render.findings import report_text

    blocked, style = [], style_for(stream=sys.stderr)
    with Revisions(os.path.realpath(".")) as revisions:
        updates, advice = _updates(revisions.repository, pre_commit)
        remote = remote or (os.environ.get("PRE_COMMIT_REMOTE_NAME") if pre_commit else None)
        for update, title, report in pushes.check_push(revisions, updates, remote):
            say(
                report_text(report, style, quiet=True, title=title) if report else [style(f"casp: {title}")], sys.stderr
            )
            blocked += [update] if report and report.blocking else []
    if any(update.is_guess for update in blocked):
        why = "casp was not told all that is being pushed, so it checked every local tip that the remote lacks."
        say(map(style, [why, *advice]), sys.stderr)
    return bool(blocked)


def _updates(git: Repository, pre_commit: bool) -> tuple[list[Update], list[str]]:
    """What is pushed; and where that has to be guessed, how to tell casp."""
    from casp_core.checking import pushes

    # Some hook managers give a terminal, on which nothing will ever be typed.
    if lines := "" if pre_commit or sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read()).strip():
        return pushes.updates_from_git(lines), []
    from casp_core.install.git_hook import GitHook

    hook = GitHook(git)
    # git gives no lines when all is up to date, and that looks the same as lines that another command has read.
    if hook.is_casps_alone and (pre_commit or not sys.stdin.isatty()):
        return [], []
    first = pushes.updates_from_pre_commit(os.environ) if pre_commit else []
    told = {update.ref for update in first}
    return first + [update for update in pushes.local_updates(git) if update.ref not in told], hook.how_to_pass_input
