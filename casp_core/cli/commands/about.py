"""casp about itself: `doctor`, `version` and `help`."""

from __future__ import annotations

import sys
from datetime import date
from typing import TYPE_CHECKING

from casp_core import __version__
from casp_core.cli.output import say, say_json, style_for, tell

if TYPE_CHECKING:
    from casp_core.cli.options import Annotated, Argument, Json, Plain


def doctor(as_json: Json = False, plain: Plain = False) -> None:
    """Examine Python, git, the state, the folders, rules, plugins and the hook. It always exits 0.

    $ casp doctor
    """
    from casp_core.engine.api import open_project
    from casp_core.install.doctor import doctor as examine

    # A date of its own, so that not even a bad CASP_TODAY can stop it.
    with open_project(today=date.today()) as project:
        found, style = examine(project), style_for(plain)
    if as_json:
        summary = {level: sum(check.severity == level for check in found) for level in ("pass", "warn", "fail")}
        return say_json({"schema_version": 1, "casp_version": __version__, "summary": summary, "checks": found})
    rows = ((check.severity, check.label, check.detail) for check in found)
    return say(
        f"  {style(level.upper(), level)}  {style(label)}{style(detail and f' · {detail}', 'dim')}"
        for level, label, detail in rows
    )


def version(as_json: Json = False) -> None:
    """Print casp's version.

    $ casp version --json
    """
    details = {"name": "casp", "version": __version__, "python": sys.version.split()[0], "schema_version": 1}
    if as_json:
        return say_json(details)
    return tell(__version__)


def help_(command: Annotated[list[str] | None, Argument(help="Such as `check`, or `plan done`.")] = None) -> int:
    """Show a command's options and an example.

    $ casp help plan done
    """
    from casp_core.cli.app import dispatch

    return dispatch([*(command or ()), "--help"])
