"""Commands that look at the past."""

from __future__ import annotations

from typing import TYPE_CHECKING

from casp_core.cli.output import painter, say, say_json, say_written, with_progress
from casp_core.cli.reports import Printer
from casp_core.engine.api import open_project
from casp_core.engine.finding import Report
from casp_core.engine.runner import Judge
from casp_core.errors import CaspError
from casp_core.model.revisions import Past
from casp_core.paths import find_root
from casp_core.planning import history
from casp_core.render.history import audit_text, state_diff_text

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
        with Past(find_root(".")) as past:
            if ".." not in rev:
                judge = Judge(past.project(rev, base=base, day=today, use_git=not no_git))
                return printer.one(judge.check(only or (), strict), judge, f"casp:verify {rev}")
            commits = history.commits_in(past.repository, rev)
            projects = (past.project(sha, base=base, day=today, use_git=not no_git) for sha, _, _ in commits)
            reports = [
                Judge(project).check(only or (), strict)
                for project in with_progress(projects, len(commits), "Verifying")
            ]
    except CaspError as error:
        return printer.unjudged(error)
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
    if ".." in older and newer == "HEAD":
        older, newer = history.ends_of(older)
    with Past(find_root(".")) as past:
        found = history.state_diff(past, older, newer)
    if as_json:
        return say_json(found)
    return say(state_diff_text(found, painter()))


def audit_status(as_json: Json = False) -> None:
    """List the commits and files since the last deep audit. It never gates.

    $ casp audit --json
    """
    with open_project() as project:
        found = history.audit(project)
        if as_json:
            return say_json(found)
        return say(audit_text(found, project.git.shallow, painter()))


def audit_bump(
    rev: Annotated[str, Argument(help="The last commit that the audit covered.")] = "HEAD",
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Record that an audit has covered everything up to a commit.

    $ casp audit bump
    """
    from casp_core.model.change_set import writing

    with writing(dry_run=dry_run) as draft:
        history.bump_audit(draft, rev)
    say_written(draft, as_json)
