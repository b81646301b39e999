"""casp/config.yaml: paths, severities and waivers."""

import pytest
from team_kit import CONFIG, OWNED, failing_if, raised, set_up


def waiver(rule="TEAM-OWNER-001", **keys):
    fields = {"rule": rule, "reason": "hiring", "until": "2030-06-30"} | keys
    return "waivers:\n  - {" + ", ".join(f"{key}: {value}" for key, value in fields.items() if value) + "}\n"


@pytest.mark.parametrize(
    ("config", "line", "cause", "hint"),
    [
        ("\nplugin: [a]", 2, "unknown key 'plugin'", "did you mean 'plugins'?"),
        ("plugins: schedule", 1, "must be a list", "[one, another]"),
        ("plugins:\n  - nowhere", 2, "'nowhere' did not load: it is not installed", "casp plugins"),
        ("rule_paths: [casp/rules, nowhere]", 1, "nothing at 'nowhere'", "inside the project"),
        ("rule_paths: [casp/rules, ..]", 1, "nothing at '..'", "inside the project"),
        ("rule_paths: [casp/rules, src/shop.py]", 1, "neither a folder nor a .casp file", ""),
        *((f"rule_timeout: {bad}", 1, "must be seconds", "") for bad in ("0", "-1", "soon", "inf", "[1]")),
        ("severity: [a]", 1, "CODE: fail|warn|off", ""),
        ("severity:\n  TEAM-OWNER-001: low", 2, "is 'low'", "fail, warn or off"),
        ("severity:\n  TEAM-OWNR-001: off", 2, "no rule has the code", "TEAM-OWNER-001"),
        ("rule_timeout: 1\nrule_timeout: 2", 2, "rule_timeout", ""),
        ("a: b\n c: [", 2, "", ""),
        ("waivers: {rule: A}", 1, "must be a list", "- rule"),
        ("waivers:\n  - TEAM-OWNER-001", 2, "key: value", ""),
        (waiver(reason=None), 2, "needs text for reason", ""),
        (waiver(until=None), 2, "needs text for until", ""),
        (waiver(until="2030-02-30"), 2, "not a date", "2027-06-30"),
        (waiver(paht="a.md"), 2, "unknown key 'paht'", "path"),
        (waiver(path="[a.md]"), 2, "needs text for path", ""),
        (waiver(path="~"), 2, "needs text for path", ""),
        (waiver("TEAM-NONE-001"), 2, "no rule has the code", ""),
    ],
)
def test_a_bad_setting_fails_with_its_line_and_excuses_nothing(repo, config, line, cause, hint):
    set_up(repo, OWNED, config)
    problem, *others = raised(repo)
    assert (problem["rule"], problem["path"], problem["line"]) == ("CASP-RULE-003", CONFIG, line)
    assert cause in problem["detail"]
    assert hint in problem["fix"]
    assert [(f["severity"], f["rule"]) for f in others] == [("fail", "TEAM-OWNER-001")] * 2


@pytest.mark.parametrize("config", ["", "# nothing yet\n", "plugins:\nwaivers: []\n"])
def test_an_empty_configuration_is_valid(repo, config):
    set_up(repo, config=config)
    assert repo.raised() == []


def test_a_misnamed_configuration_is_not_ignored_quietly(repo):
    repo.write("casp/config.yml", "severity: {CASP-WORKTREE-001: fail}")
    repo.commit()
    assert repo.raised() == ["fail RULE-003"]


def test_rule_paths_replace_the_defaults(repo):
    repo.write("casp/vendor/a.casp", failing_if("true"))
    set_up(repo, OWNED, "rule_paths: [casp/vendor, ./casp/vendor/a.casp]")
    assert repo.raised() == ["fail TEAM-X-001"]


@pytest.mark.parametrize(("level", "findings"), [("warn", ["warn TEAM-X-001"]), ("off", [])])
def test_a_severity_lowers_a_rule(repo, level, findings):
    set_up(repo, failing_if("true"), f"severity: {{TEAM-X-001: {level}}}")
    assert repo.raised() == findings


def test_a_severity_raises_a_warning_and_leaves_a_pass(repo):
    set_up(repo, config="severity: {CASP-WORKTREE-001: fail}")
    assert repo.raised() == []
    repo.write("casp/now.md", "Unsaved.")
    assert repo.raised() == ["fail WORKTREE-001"]


@pytest.mark.parametrize("code", ["CASP-RULE-002", "CASP-IO-001", "CASP-STATE-004", "CASP-PROMPT-001"])
def test_a_guard_cannot_be_lowered_or_waived(repo, code):
    set_up(repo, config=f"severity: {{{code}: warn}}\n{waiver(code)}")
    assert ["cannot be lowered or waived" in finding["detail"] for finding in raised(repo)] == [True, True]


@pytest.mark.parametrize("config", ["severity: {TEAM-X-001: warn}", waiver("TEAM-X-001")])
def test_leniency_towards_a_rule_does_not_cover_its_errors(repo, config):
    set_up(repo, failing_if("1 / 0 == 1"), config)
    assert repo.raised() == ["fail RULE-002"]


def test_a_waiver_covers_its_path_through_its_last_day(repo):
    set_up(repo, OWNED, waiver(path="docs/**/*-PAY.md"))
    pay, refund = raised(repo, "--today", "2030-06-30")
    assert (pay["severity"], pay["detail"], refund["severity"]) == ("warn", "waived until 2030-06-30: hiring", "fail")
    pay, _ = raised(repo, "--today", "2030-07-01")
    assert (pay["severity"], pay["detail"]) == ("fail", "its waiver ended on 2030-06-30")


def test_a_waiver_that_matches_nothing_warns_when_its_rule_ran(repo):
    set_up(repo, failing_if("false"), waiver("TEAM-X-001"))
    assert [(f["severity"], f["rule"], f["line"]) for f in raised(repo)] == [("warn", "CASP-RULE-004", 2)]
    assert repo.raised("--only", "GIT-*") == []
