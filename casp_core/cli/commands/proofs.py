"""`plan verify`, and the `--run` of the commands that record work."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from casp_core.cli.output import confirm, on_terminal, say, say_json, style_for
from casp_core.engine.api import open_project
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet, writing
from casp_core.text import counted

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, Argument, Json, Option, Yes
    from casp_core.planning.proving import Prover

_T = TypeVar("_T")


def _announce(line: str) -> None:
    say([style_for(stream=sys.stderr)(line, "bold")], sys.stderr)
    sys.stderr.flush()


def proved(edit: Callable[[ChangeSet, Prover | None], _T], run: bool, dry_run: bool) -> tuple[ChangeSet, _T]:
    """Make an edit; with `run`, once its proofs have passed."""
    prover = None
    if run:
        from casp_core.planning.proving import Prover

        with writing(dry_run=True) as rehearsal:
            result = edit(rehearsal, prover := Prover())
        if dry_run:
            rehearsal.notes += [f"only if this passes: {command}" for command in prover.commands]
            return rehearsal, result
        prover.run(rehearsal.before, _announce)
    with writing(dry_run=dry_run) as changes:
        result = edit(changes, prover)
    if prover and not prover.commands:
        changes.notes.append("There was nothing to run: no `verify`, and no cited test with a `test_command`.")
    return changes, result


def verify(
    ref: Annotated[str | None, Argument(help="PLAN, PHASE or PHASE/ITEM; by default, all.")] = None,
    base: Annotated[str | None, Option(metavar="REV", help="Only what was done or shipped since this.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Run the done items' proofs again, and exit 1 if one fails. It writes nothing.

    $ casp plan verify --base origin/main --yes
    """
    from casp_core.planning.proving import outcomes, proofs

    with open_project(base=base) as project:
        wanted = proofs(project, ref, in_change=base is not None)
    if wanted and not yes:
        listing = [f"  {command}" for command in dict.fromkeys(run.command for _, run in wanted)]
        if as_json or not on_terminal():
            raise CaspError("these commands come from the repository; add --yes to run them", *listing)
        say(map(style_for(), listing))
        confirm("Run these commands?")
    found, style = list(outcomes(project, wanted, _announce)), style_for()
    failures = sum(outcome.failure is not None for outcome in found)
    if as_json:
        say_json({"passed": len(found) - failures, "failed": failures, "runs": found})
    else:
        for item, command, failure in found:
            word = style("FAIL", "fail") if failure else style("PASS", "pass")
            say([f"  {word}  {style(' '.join(filter(None, (f'{item}: `{command}`', failure))))}"])
        say([f"{counted(len(found), 'proof')} run, {failures} failed"])
    return int(failures > 0)
