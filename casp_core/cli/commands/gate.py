"""`check` and `next`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from casp_core.cli.output import say, say_bytes, say_json, style_for
from casp_core.engine.api import open_project
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError, UsageError
from casp_core.render.style import RULE

if TYPE_CHECKING:
    from casp_core.cli.options import (
        Annotated,
        Argument,
        Base,
        Branch,
        Format,
        Json,
        NoGit,
        Only,
        Option,
        Plain,
        Quiet,
        Strict,
        Today,
    )


def check(
    root: Annotated[str | None, Argument(help="With --all, the folder to search.")] = None,
    every: Annotated[bool, Option("--all", help="Check every project under ROOT.")] = False,
    rev: Annotated[str | None, Option("--rev", metavar="REV", help="Check a commit, not the working tree.")] = None,
    base: Base = None,
    branch: Branch = None,
    only: Only = None,
    strict: Strict = False,
    today: Today = None,
    no_git: NoGit = False,
    quiet: Quiet = False,
    as_json: Json = False,
    form: Format = None,
    plain: Plain = False,
) -> int:
    """Compare every claim with the repository, and exit 1 on drift.

    $ casp check
    $ casp check --only 'PROMPT-*' --json
    """
    from casp_core.cli.reports import Printer, note_unknown_branch

    printer = Printer(form, as_json, quiet, plain)
    if root is not None and not every:
        raise UsageError(f"'{root}' is a folder to search, which needs --all")
    note_unknown_branch(branch, root or ".")
    try:
        if every:
            from casp_core.cli.commands.fleet import check_all

            return check_all(
                printer,
                root or ".",
                rev=rev,
                base=base,
                branch=branch,
                only=only or (),
                strict=strict,
                today=today,
                no_git=no_git,
            )
        with open_project(rev=rev, base=base, branch=branch, today=today, no_git=no_git) as project:
            runner = Runner(project)
            return printer.one(runner.gate(only or (), strict), runner)
    except CaspError as error:
        return printer.unchecked(error)


def next_(
    no_check: Annotated[bool, Option("--no-check", help="Hand the prompt over without running the gate.")] = False,
    no_git: NoGit = False,
    today: Today = None,
    as_json: Json = False,
    plain: Plain = False,
) -> None:
    """Print the prompt at the head of the queue, if the gate is green.

    $ casp next
    """
    from casp_core.work.handover import hand_over

    with open_project(today=today, no_git=no_git) as project:
        head = hand_over(project, gated=not no_check)
        if as_json:
            return say_json({"path": head.path, "status": head.status, "prompt": project.tree.read_exact(head.path)})
        style = style_for(plain, sys.stderr)
        say([style(f"next prompt · {head.path} · status {head.status}", "bold"), style(RULE, "dim")], sys.stderr)
        sys.stderr.flush()
        return say_bytes(project.tree.read_bytes(head.path))
