"""`casp fact`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.cli.output import confirm, on_terminal, say, say_json, say_written, style_for, tell
from casp_core.engine.api import open_project
from casp_core.errors import CaspError
from casp_core.model.change_set import writing
from casp_core.planning import facts
from casp_core.render.findings import report_text
from casp_core.render.json_data import fields

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, Argument, Json, Option, Today, Yes


def list_(today: Today = None, as_json: Json = False) -> None:
    """List the recorded facts, and whether each is fresh.

    $ casp fact list
    """
    from casp_core.views.facts import listing

    with open_project(today=today) as project:
        found = listing(project)
    if as_json:
        return say_json(
            [fields(fact, "id", "value", "source", "verified_at") | {"fresh": not fact.reasons} for fact in found]
        )
    rows = [(f.id, "stale" if f.reasons else "fresh", str(f.value), str(f.verified_at), str(f.source)) for f in found]
    return say(style_for().table(list(rows), indent="") or ["casp/facts.json records no facts."])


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
    from casp_core.views.facts import listing

    with open_project(today=today) as project:
        found = [fact for fact in listing(project) if fact.reasons]
    rows = [(fact.id, reason) for fact in found for reason in fact.reasons]
    if as_json:
        say_json([fields(fact, "id", "reasons") for fact in found])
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
        method = facts.method_of(project, name)
    tell(f"The method of {name} is this shell command:", f"  {method.command}")
    if dry_run:
        return tell("Dry run: it was not run, and nothing was written.")
    if not (yes or on_terminal()):
        raise CaspError("there is no terminal to ask on; add --yes to run it")
    if not yes:
        confirm("Run it?")
    value = facts.measure(project, method.command)
    if not yes:
        confirm(f"It printed {value}, where the recorded value is {method.value}. Record that?")
    with writing() as changes:
        facts.record(changes, method, value)
    return say_written(changes)
