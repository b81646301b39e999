"""A team's rule files at the gate."""

import os
import sys

import pytest
from support import CASP, prompt_at
from team_kit import OWNED, RULES, failing_if, raised, set_up

import casp_core as casp


@pytest.mark.parametrize("path", ["casp/rules/a.casp", "casp/rules/deep/er/a.casp", "rules/a.casp"])
def test_a_rule_in_either_folder_gates_check_and_next(repo, path):
    repo.write(path, "\ufeff" + OWNED.replace("\n", "\r\n"))
    repo.settle()
    assert [(f["id"], f["path"], f["fix"]) for f in raised(repo)] == [
        (f"owner.{phase}", prompt_at(phase), "add `owner`") for phase in ("pay", "refund")
    ]
    assert repo.casp("next", code=1).out == ""


def test_a_commit_is_judged_by_its_own_rules(repo):
    set_up(repo, failing_if("true"))
    assert repo.raised("--rev", "HEAD~1") == []
    assert repo.raised("--rev", "HEAD") == ["fail TEAM-X-001"]


def test_an_edited_rule_is_not_answered_from_the_cache(repo):
    for condition, findings in (("1 < 2", ["fail TEAM-X-001"]), ("1 > 2", []), ("1 < 2", ["fail TEAM-X-001"])):
        set_up(repo, failing_if(condition))
        assert repo.raised() == findings


def test_a_broken_file_and_a_broken_rule_stop_no_other(repo):
    repo.write("casp/rules/a.casp", failing_if("git.brnch == 'a'", "TEAM-A-001"))
    set_up(repo, failing_if("queue.head.meta.a.b == 'c'", "TEAM-B-001") + failing_if("true"))
    compiling, running, other = raised(repo)
    assert (compiling["rule"], compiling["path"], compiling["line"]) == ("CASP-RULE-001", "casp/rules/a.casp", 2)
    assert compiling["fix"] == "did you mean 'branch'?"
    assert (running["rule"], running["path"], running["line"]) == ("CASP-RULE-002", RULES, 2)
    assert "TEAM-B-001" in running["label"]
    assert "`queue.head.meta.a.b`" in running["detail"]
    assert other["rule"] == "TEAM-X-001"


def test_a_rule_that_errors_keeps_its_failures_and_loses_its_passes(repo):
    set_up(repo, 'rule TEAM-X-001 "x" { for n in [2, 1, 0] { pass "a" if 2 / n == 1 fail "b" } }')
    findings = repo.json("check", "--only", "TEAM-*", code=1)["findings"]
    assert [finding["label"] for finding in findings] == ["b", "TEAM-X-001 could not be evaluated"]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (failing_if("false") * 2, "already the code of the rule at casp/rules/team.casp:1"),
        (failing_if("false", "CASP-MINE-001"), "for rules that ship in a package"),
        (failing_if("false", "CASP-GIT-001"), "already the code"),
        (failing_if("false", "CASP-RULE-001"), "for rules that ship in a package"),
    ],
)
def test_a_code_is_unique_and_the_team_s_own(repo, rules, cause):
    set_up(repo, rules)
    (finding,) = raised(repo)
    assert finding["rule"] == "CASP-RULE-001"
    assert cause in finding["detail"]


@pytest.mark.parametrize("content", [b"# caf\xe9\n", b"#" * (2**20 + 1)], ids=["latin-1", "too large"])
def test_an_unreadable_rule_file_fails(repo, content):
    set_up(repo, content)
    assert repo.raised() == ["fail IO-001"]


def test_a_runaway_pattern_fails_at_the_configured_limit(repo):
    set_up(repo, failing_if(f"'{'a' * 60}!' matches '^(a|aa)+$'"), "rule_timeout: 0.1")
    (finding,) = raised(repo)
    assert (finding["rule"], finding["line"]) == ("CASP-RULE-002", 2)
    assert "0.1 s" in finding["detail"]


@pytest.mark.parametrize("path", ["../outside.txt", "link.txt", "up/outside.txt", "{outside}", ".git/HEAD"])
def test_a_rule_reads_nothing_outside_the_project(repo, path):
    outside = repo.root.parent / "outside.txt"
    outside.write_text("private")
    (repo.root / "link.txt").symlink_to(outside)
    (repo.root / "up").symlink_to("..")
    path = path.format(outside=outside)
    assert repo.json("query", f"[files.exists('{path}'), frontmatter.of('{path}')]") == [False, None]
    for fact in ("text", "json", "yaml", "sha256"):
        assert "outside the project" in repo.casp("query", f"files.{fact}('{path}')", code=1).err


def test_an_unavailable_fact_silences_the_rule_and_not_the_gate(repo):
    repo.set_state(phases_shipped="cart")
    set_up(repo, failing_if("empty(state.phases_shipped)"))
    assert repo.raised() == repo.raised("--only", "TEAM-*") == ["fail STATE-004"]


def test_no_git_skips_the_rules_that_read_git(repo):
    set_up(repo, failing_if("git.branch == 'main'"))
    assert (repo.raised(), repo.raised("--no-git")) == (["fail TEAM-X-001"], [])


def test_the_gate_is_a_function_too(repo):
    set_up(repo, OWNED)
    report = casp.check(repo.root, only="TEAM-*")
    assert (report.verdict, [finding.id for finding in report.blocking]) == ("drift", ["owner.pay", "owner.refund"])
    with casp.open_facts(repo.root) as facts:
        assert facts.queue.head.slug == "pay"


def test_a_warm_check_imports_no_heavy_library(repo):
    set_up(repo, OWNED, "severity: {TEAM-OWNER-001: warn}")
    # Documents that changed a moment ago are not cached, so the state points at none.
    repo.git("rm", "-rq", "docs", "session-logs")
    repo.run(*CASP, "check", code=None)
    lines = repo.run(sys.executable, "-X", "importtime", *CASP[1:], "check", code=None).err.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "pluggy" in imported
    assert not imported & {"typer", "lark", "yaml", "git", "attr", "attrs"}


def test_a_report_does_not_depend_on_the_order_of_a_folder(repo, monkeypatch):
    for name in "bca":
        repo.write(f"casp/rules/{name}.casp", failing_if("true", f"TEAM-{name.upper()}-001") + OWNED)
        repo.prompt(name, next_after="pay")
    scandir, reports = os.scandir, []
    for reverse in (False, True):
        ordered = lambda path, reverse=reverse: sorted(scandir(path), key=lambda e: e.name, reverse=reverse)  # noqa: E731
        with monkeypatch.context() as patch:
            patch.setattr(os, "scandir", ordered)
            reports.append(casp.check(repo.root))
    assert reports[0] == reports[1]
    assert len(reports[0].blocking) > 8
