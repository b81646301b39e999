"""`casp fact`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.cli.output import confirm, on_terminal, say, say_json, say_written, style_for, tell
from casp_core.engine.api import open_project
from casp_core.errors import CaspError
from casp_core.model.change_set import writing
from casp_core.planning import facts
from casp_core.render.findings import report_text

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, Argument, Json, Option, Today, Yes


def list_(today: Today = None, as_json: Json = False) -> None:
    """List the recorded facts, and whether each is fresh.

    $ casp fact list
    """
    with open_project(today=today) as project:
        found = facts.listing(project)
    if as_json:
        return say_json(found)
    rows = [
        (f["id"], "fresh" if f["fresh"] else "stale", *(str(f[key]) for key in ("value", "verified_at", "source")))
        for f in found
    ]
    return say(style_for().table(rows, indent="") or ["casp/facts.json records no facts."])


def check(today: Today = None, as_json: Json = False) -> int:
    """Run only the FACT rules.

    $ casp fact check
    """
    with open_project(today=today) as project:
        report = facts.check(project)
    if as_json:
        say_json({key: report.as_json()[key] for key in ("summary", "findings")})
    else:
        say(report_text(report, style_for(), title="casp:fact"))
    return report.exit_code


def stale(today: Today = None, as_json: Json = False) -> int:
    """List the facts that are too old or whose source has changed, and exit 1 if there are any.

    $ casp fact stale
    """
    with open_project(today=today) as project:
        found = facts.stale_listing(project)
    rows = [(fact["id"], reason) for fact in found for reason in fact["reasons"]]
    if as_json:
        say_json(found)
    else:
        say(style_for().table(list(rows), indent="") or ["No fact is stale."])
    return bool(found)


def verify(
    name: Annotated[str, Argument(metavar="ID", help="The fact.")],
    yes: Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Show the method, without running it.")] = False,
) -> None:
    """Run a fact's method, which is a shell command from the repository, and record what it prints.

    $ casp fact verify unit-price
    """
    with open_project() as project:
        _, entry = facts.entry_named(project, name)
    tell(f"The method of {name} is this shell command:", f"  {entry['method']}")
    if dry_run:
        return tell("Dry run: it was not run, and nothing was written.")
    if not (yes or on_terminal()):
        raise CaspError("there is no terminal to ask on; add --yes to run it")
    if not yes:
        confirm("Run it?")
    value = facts.measure(project, entry["method"])
    if not yes:
        confirm(f"It printed {value}, where the recorded value is {entry.get('value')}. Record that?")
    with writing() as changes:
        facts.record(changes, entry, value)
    return say_written(changes)
