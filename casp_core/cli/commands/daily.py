"""`new`, `ship` and `close`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.cli.output import confirm, on_terminal, say, say_written, style_for, tell
from casp_core.errors import UsageError
from casp_core.model.change_set import ChangeSet, writing
from casp_core.planning import drafting, queue_edits, shipping
from casp_core.planning.naming import checked_slug

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, Argument, DryRun, Json, Literal, Log, Option, Yes


def new(
    kind: Annotated[Literal["prompt", "discussion", "log"], Argument(help="What to write.")],
    slug: Annotated[str, Option(metavar="NAME", help="Its name; for a log, the phase that it records.")],
    queue: Annotated[bool, Option("--queue", help="Put the prompt at the end of the queue.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Write a prompt, a discussion or a session log from the project's template.

    $ casp new prompt --slug phase-2-refunds --queue
    $ casp new log --slug phase-2-refunds
    """
    if queue and kind == "log":
        raise UsageError("a log cannot be queued")
    with writing(dry_run=dry_run) as changes:
        if kind == "log":
            path = drafting.new_log(changes, slug)
        elif kind == "prompt":
            path = drafting.new_prompt(changes, checked_slug(slug))
        else:
            path = drafting.new_prompt(changes, f"discussion-{checked_slug(slug)}", kind=kind)
        if queue:
            queue_edits.place(changes, path, None)
            changes.notes.append("queued it")
    say_written(changes, as_json, {"path": path})


def ship(
    slug: Annotated[str, Argument(help="The phase.")],
    log: Log = None,
    prompt: Annotated[str | None, Option(metavar="PATH", help="Its prompt, if its name does not say.")] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Mark a phase shipped, in its prompt and in the state. The pointer stays.

    $ casp ship 2-refunds --log 26-07-22-001-2-refunds
    """
    with writing(dry_run=dry_run) as changes:
        phase = shipping.phase_to_ship(changes.project, slug, prompt)
        used = shipping.ship(changes, phase, log)
    say_written(changes, as_json, {"phase": phase.id, "log": used.stem})


def close(
    with_ship: Annotated[bool, Option("--ship", help="Ship the head first.")] = False,
    commit: Annotated[str | None, Option(metavar="SHA", help="Record this commit, not HEAD.")] = None,
    phase: Annotated[str | None, Option(metavar="NAME", help="The phase, where several are in progress.")] = None,
    log: Log = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> int:
    """Record the session's commit and log, move a shipped head on, and check.

    $ casp close --ship
    """
    from casp_core.claims.leases import Caller
    from casp_core.engine.api import check
    from casp_core.engine.runner import Runner
    from casp_core.render.findings import report_text
    from casp_core.work.sharing import settle_on

    def closing(dry_run: bool) -> ChangeSet:
        with writing(dry_run=dry_run) as changes:
            settle_on(changes, Caller(), phase)
            shipping.close(changes, commit, log, with_ship)
        return changes

    # The question is asked before the lock is taken, so that nobody waits on a person.
    if not (yes or dry_run or as_json) and on_terminal():
        tell("Closing would leave this:", *(f"  {note}" for note in closing(dry_run=True).notes))
        confirm("Close the session?")
    changes = closing(dry_run)
    with changes.project as result:
        report = Runner(result).check() if dry_run else check(result.root)
    say_written(changes, as_json, report.as_json())
    if not as_json:
        say(["", *report_text(report, style_for())])
    return report.exit_code
