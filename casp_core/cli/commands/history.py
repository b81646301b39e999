"""Commands that look at the past."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.checking.ranges import ends_of
from casp_core.cli.output import say, say_json, say_written, style_for, with_progress
from casp_core.cli.reports import Printer
from casp_core.engine.api import open_project
from casp_core.engine.finding import Report
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.git.log import commits_between
from casp_core.model.revisions import Revisions
from casp_core.paths import find_root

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
        with Revisions(find_root(".")) as revisions:
            if ".." not in rev:
                runner = Runner(revisions.project(rev, base=base, day=today, use_git=not no_git))
                return printer.one(runner.check(only or (), strict), runner, f"casp:verify {rev}")
            commits = commits_between(revisions.repository, *ends_of(rev))
            projects = (revisions.project(sha, base=base, day=today, use_git=not no_git) for sha, _, _ in commits)
            reports = [
                Runner(project).check(only or (), strict)
                for project in with_progress(projects, len(commits), "Verifying")
            ]
    except CaspError as error:
        return printer.unchecked(error)
    titled, entries, findings = [], [], []
    for commit, report in zip(commits, reports, strict=True):
        titled.append((f"{commit.short} {commit.subject}", report))
        entries.append({"commit": commit.sha, "subject": commit.subject} | report.as_json())
        findings += [finding._replace(label=f"{commit.short}: {finding.label}") for finding in report.findings]
    return printer.several(titled, "commit", {"range": rev, "commits": entries}, Report(findings, strict))


def state_diff(
    older: Annotated[str, Argument(metavar="[A]", help="The earlier commit, or A..B.")] = "HEAD~1",
    newer: Annotated[str, Argument(metavar="[B]", help="The later commit.")] = "HEAD",
    as_json: Json = False,
) -> None:
    """Show how the state changed between two commits.

    $ casp state diff HEAD~1 HEAD
    """
    from casp_core.render.history import state_diff_json, state_diff_text
    from casp_core.views import history

    if ".." in older and newer == "HEAD":
        older, newer = ends_of(older)
    with Revisions(find_root(".")) as revisions:
        found = history.state_diff(revisions, older, newer)
    if as_json:
        return say_json(state_diff_json(found))
    return say(state_diff_text(found, style_for()))


def audit_status(as_json: Json = False) -> None:
    """List the commits and files since the last deep audit. It never gates.

    $ casp audit --json
    """
    from casp_core.render.history import audit_json, audit_text
    from casp_core.views import history

    with open_project() as project:
        found = history.audit(project)
        if as_json:
            return say_json(audit_json(found))
        return say(audit_text(found, project.git.shallow, style_for()))


def audit_bump(
    rev: Annotated[str, Argument(help="The last commit that the audit covered.")] = "HEAD",
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Record that an audit has covered everything up to a commit.

    $ casp audit bump
    """
    from casp_core.model.change_set import writing
    from casp_core.planning.audit import bump_audit

    with writing(dry_run=dry_run) as changes:
        bump_audit(changes, rev)
    say_written(changes, as_json)
