"""Commands that judge more than the working tree: the past, and a fleet of projects."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from casp_core.cli.output import painter, say, say_json, say_written, with_progress
from casp_core.cli.reports import Printer
from casp_core.engine.api import open_project
from casp_core.engine.finding import Report
from casp_core.engine.judge import Judge
from casp_core.project.errors import CaspError
from casp_core.project.past import Past
from casp_core.project.paths import STATE_FILE, find_root, inside
from casp_core.project.project import today as chosen_day
from casp_core.report.history import audit_text, state_diff_text
from casp_core.workflow import history

if TYPE_CHECKING:
    from casp_core.cli.options import (
        Annotated,
        Argument,
        Base,
        DryRun,
        Format,
        Json,
        NoGit,
        Only,
        Plain,
        Quiet,
        Strict,
        Today,
    )


def check_all(printer: Printer, top: str, **options: Any) -> int:
    from casp_core.workflow import fleet

    chosen_day(options["today"])
    names = fleet.find_projects(top)
    reports = list(
        zip(names, with_progress(fleet.check_each(top, names, **options), len(names), "Checking"), strict=True)
    )
    document = {
        "root": os.path.abspath(top),
        "cockpits": [{"root": name} | report.as_json() for name, report in reports],
    }
    findings = [
        f._replace(path=inside(f"{name}/{f.path or STATE_FILE}")) for name, report in reports for f in report.findings
    ]
    return printer.several(reports, "project", document, Report(findings, options["strict"]))


def verify(
    rev: Annotated[str, Argument(metavar="REV|A..B", help="A commit, or a range for a verdict per commit.")],
    base: Base = None,
    only: Only = None,
    strict: Strict = False,
    today: Today = None,
    no_git: NoGit = False,
    quiet: Quiet = False,
    as_json: Json = False,
    form: Format = None,
    plain: Plain = False,
) -> int:
    """Check a past commit with its own files, rules and date, and no checkout.

    $ casp verify HEAD~1
    $ casp verify main..HEAD
    """
    printer = Printer(form, as_json, quiet, plain)
    try:
        with Past(find_root(".")) as past:
            if ".." not in rev:
                judge = Judge(past.project(rev, base=base, day=today, use_git=not no_git))
                return printer.one(judge.check(only or (), strict), judge, f"casp:verify {rev}")
            commits = history.commits_in(past.repository, rev)
            projects = (past.project(sha, base=base, day=today, use_git=not no_git) for sha, *_ in commits)
            reports = [
                Judge(project).check(only or (), strict)
                for project in with_progress(projects, len(commits), "Verifying")
            ]
    except CaspError as error:
        return printer.unjudged(error)
    pairs = list(zip(commits, reports, strict=True))
    document = {
        "range": rev,
        "commits": [{"commit": sha, "subject": subject} | r.as_json() for (sha, _, subject), r in pairs],
    }
    findings = [f._replace(label=f"{short}: {f.label}") for (_, short, _), report in pairs for f in report.findings]
    return printer.several(
        [(f"{short} {subject}", r) for (_, short, subject), r in pairs], "commit", document, Report(findings, strict)
    )


def state_diff(
    older: Annotated[str, Argument(metavar="[A]", help="The earlier commit.")] = "HEAD~1",
    newer: Annotated[str, Argument(metavar="[B]", help="The later commit.")] = "HEAD",
    as_json: Json = False,
) -> None:
    """Show how the state changed between two commits.

    $ casp state diff HEAD~1 HEAD
    """
    with Past(find_root(".")) as past:
        found = history.state_diff(past, older, newer)
    say_json(found) if as_json else say(state_diff_text(found, painter()))


def audit_status(as_json: Json = False) -> None:
    """List the commits and files since the last deep audit. It never gates.

    $ casp audit --json
    """
    with open_project() as project:
        found = history.audit(project)
    say_json(found) if as_json else say(audit_text(found, painter()))


def audit_bump(
    rev: Annotated[str, Argument(help="The last commit that the audit covered.")] = "HEAD",
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Record that an audit has covered everything up to a commit.

    $ casp audit bump
    """
    from casp_core.project.draft import writing

    with writing(dry_run=dry_run) as draft:
        history.bump_audit(draft, rev)
    say_written(draft, as_json)
