"""`new`, `ship` and `close`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.cli.output import confirm, on_terminal, painter, say, say_written, tell
from casp_core.errors import UsageError
from casp_core.model.change_set import Draft, writing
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
    with writing(dry_run=dry_run) as draft:
        if kind == "log":
            path = drafting.new_log(draft, slug)
        elif kind == "prompt":
            path = drafting.new_prompt(draft, checked_slug(slug))
        else:
            path = drafting.new_prompt(draft, f"discussion-{checked_slug(slug)}", kind=kind)
        if queue:
            queue_edits.put_in(draft, path)
            draft.notes.append("queued it")
    say_written(draft, as_json, {"path": path})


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
    with writing(dry_run=dry_run) as draft:
        phase = shipping.phase_to_ship(draft.project, slug, prompt)
        used = shipping.ship(draft, phase, log)
    say_written(draft, as_json, {"phase": phase.id, "log": used.stem})


def close(
    with_ship: Annotated[bool, Option("--ship", help="Ship the head first.")] = False,
    commit: Annotated[str | None, Option(metavar="SHA", help="Record this commit, not HEAD.")] = None,
    log: Log = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> int:
    """Record the session's commit and log, move a shipped head on, and check.

    $ casp close --ship
    """
    from casp_core.engine.api import check
    from casp_core.engine.runner import Judge
    from casp_core.render.findings import report_text

    def closing(dry_run: bool) -> Draft:
        with writing(dry_run=dry_run) as draft:
            shipping.close(draft, commit, log, with_ship)
        return draft

    # The question is asked before the lock is taken, so that nobody waits on a person.
    if not (yes or dry_run or as_json) and on_terminal():
        tell("Closing would leave this:", *(f"  {note}" for note in closing(dry_run=True).notes))
        confirm("Close the session?")
    draft = closing(dry_run)
    with draft.project as result:
        report = Judge(result).check() if dry_run else check(result.root)
    say_written(draft, as_json, report.as_json())
    if not as_json:
        say(["", *report_text(report, painter())])
    return report.exit_code
