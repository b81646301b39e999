import itertools

import pytest
from support import CASP
from team_kit import CONFIG, OWNED, failing_if, raised, set_up, site_fixture  # noqa: F401

OWNERS = '''
    @casp.fact
    def of(self, path: str) -> list[str]:
        """The teams that OWNERS names for a path."""
        rows = (line.split() for line in self.project.read_text("OWNERS").splitlines())
        return [team for prefix, team in rows if path.startswith(prefix)]
'''


def fact(annotation, body):
    return f"@casp.fact\ndef it(self) -> {annotation}:\n    {body}\n"


def test_a_provider_reads_the_working_tree_a_commit_and_a_test_alike(repo, site):
    site.provide("owners", OWNERS)
    repo.write("OWNERS", "src/ shop\n")
    test = 'test "t" { file "OWNERS" "docs/ writers" expect TEAM-X-001 fail }'
    set_up(repo, failing_if("empty(owners.of('src/shop.py'))") + test, "plugins: [owners]")
    repo.write("OWNERS", "")
    assert "fail TEAM-X-001" in repo.raised()
    assert "fail TEAM-X-001" not in repo.raised("--rev", "HEAD")
    assert "1 passed" in repo.casp("rules", "test").out
    assert repo.json("providers", "owners")["providers"][0]["facts"] == [
        {"name": "of(path: text)", "type": "list[text]", "doc": "The teams that OWNERS names for a path."}
    ]


def test_a_plugin_is_imported_only_where_it_is_listed(repo, site):
    site.install("loud", "raise SystemExit(0)")
    assert repo.raised() == []
    (listed,) = [plugin for plugin in repo.json("plugins") if plugin["name"] == "loud"]
    assert (listed["installed"], listed["enabled"], listed["error"]) == (True, False, None)


def test_a_repository_cannot_pose_as_an_installed_plugin(repo, site):
    type(site)(repo.root).install("local", "open('ran', 'w')")
    set_up(repo, config="plugins: [local]")
    assert "not installed" in repo.run(CASP[0], "-m", "casp_core", "check", code=1).out
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise RuntimeError('no licence')", "RuntimeError: no licence"),
        ("import sys; sys.exit(0)", "sys.exit(0)"),
        ("def (", "SyntaxError"),
        ("def casp_providers(): return []", "@casp.hookimpl"),
        ("@casp.hookimpl\ndef casp_provider(): return []", "casp_provider"),
        ("@casp.hookimpl\ndef casp_providers(): raise SystemExit(0)", "sys.exit(0)"),
        ("@casp.hookimpl\ndef casp_providers(): return casp.Provider", "must return a list"),
        ("@casp.hookimpl\ndef casp_providers(): return [int]", "Provider classes"),
        ("@casp.hookimpl\ndef casp_providers(): return [casp.Provider]", "needs a `name`"),
        ("@casp.hookimpl\ndef casp_rule_paths(): return ['nowhere']", "no rule files"),
        ("@casp.hookimpl\ndef casp_commands(): return ['go']", "must list functions"),
        ("@casp.hookimpl\ndef casp_work_sources(): return [1]", "must list functions"),
    ],
)
def test_a_plugin_that_does_not_load_is_a_failure_that_names_it(repo, site, source, cause):
    site.install("bad", source)
    set_up(repo, OWNED, "\nplugins: [bad]")
    problem, *others = raised(repo)
    assert (problem["severity"], problem["rule"], problem["path"], problem["line"]) == (
        "fail",
        "CASP-RULE-003",
        CONFIG,
        2,
    )
    assert "'bad'" in problem["detail"]
    assert cause in problem["detail"]
    assert len(others) == 2


@pytest.mark.parametrize(
    ("name", "members", "cause"),
    [
        ("git", "", "already supplied by 'casp'"),
        ("test", "", "a rule can spell"),
        ("bad", "@casp.fact\ndef it(self): return 1", "bad.it: 'return' has no type annotation"),
        ("bad", fact("pathlib.Path", "..."), "rules cannot use"),
    ],
)
def test_a_provider_that_rules_could_not_use_is_refused(repo, site, name, members, cause):
    site.provide("bad", members, name)
    set_up(repo, config="plugins: [bad]")
    (problem,) = raised(repo)
    assert cause in problem["detail"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (fact("bool", "raise KeyError('k')"), "KeyError: 'k'"),
        (fact("bool", "sys.exit(0)"), "sys.exit(0)"),
        (fact("bool", "return None"), "gave NoneType where it declares boolean"),
        (fact("list[str]", "return [1]"), "gave int where it declares text"),
        (fact("list[str]", "yield 'a'; sys.exit(0)"), "sys.exit(0)"),
        (fact("object", "return [pathlib.Path()]"), "rules cannot use"),
        (fact("bool", "return True") + "def __init__(self, *_): sys.exit(0)", "sys.exit(0)"),
    ],
)
def test_a_fact_that_fails_or_lies_is_a_failure_that_names_the_plugin(repo, site, members, cause):
    site.provide("bad", members, "thing")
    set_up(repo, failing_if("empty(thing.it)"), "plugins: [bad]")
    (problem,) = raised(repo)
    assert (problem["severity"], problem["rule"]) == ("fail", "CASP-RULE-002")
    assert "the plugin 'bad'" in problem["detail"]
    assert cause in problem["detail"]


def test_a_fact_that_hangs_is_stopped_even_if_it_catches_exceptions(repo, site):
    site.provide(
        "slow", fact("bool", "while True:\n        try: __import__('time').sleep(9)\n        except Exception: pass")
    )
    set_up(repo, failing_if("slow.it"), "plugins: [slow]\nrule_timeout: 0.1")
    assert "time limit" in raised(repo)[0]["detail"]


def test_a_fact_is_computed_on_first_use_and_once(repo, site):
    counting = "calls = []\n" + fact("int", "self.calls.append(1); return len(self.calls)")
    site.provide("lazy", counting + "@casp.fact\ndef never(self) -> int: sys.exit(1)")
    set_up(repo, failing_if("lazy.it != 1") + failing_if("lazy.it != 1", "TEAM-Y-001"), "plugins: [lazy]")
    assert repo.raised() == []


def test_records_tuples_and_sets_become_the_language_s_values(repo, site):
    record = "@attrs.frozen\nclass Blame:\n    sha: str\n    lines: tuple[int, ...]\n    tags: frozenset[str]\n"
    blames = "return (It.Blame('a', (n,), frozenset('zyx')) for n in (1, 2, 1))"
    site.provide("blame", record + fact("tuple[Blame, ...]", blames))
    set_up(repo, config="plugins: [blame]")
    assert repo.json("query", "unique(blame.it)") == [{"sha": "a", "lines": [n], "tags": list("xyz")} for n in (1, 2)]
    assert "did you mean 'lines'?" in repo.casp("query", "blame.it[0].line", code=1).err


def test_a_rule_is_checked_again_when_a_plugin_s_types_change(repo, site):
    set_up(repo, failing_if("thing.it == 1"), "plugins: [thing]")
    for annotation, value, wanted in (("int", "1", "TEAM-X-001"), ("str", "'one'", "CASP-RULE-001")):
        site.provide("thing", fact(annotation, f"return {value}"))
        assert f"FAIL  {wanted}" in repo.run(*CASP, "check", code=1).out


def test_two_packages_cannot_share_a_plugin_s_name(repo, site):
    for package in ("one", "two"):
        site.provide("twin", "", package=package)
    set_up(repo, config="plugins: [twin]")
    (problem,) = raised(repo)
    assert "plugin_one and plugin_two" in problem["detail"]


def test_a_report_depends_on_neither_hash_seed_nor_plugin_order(repo, site):
    site.provide("a", fact("set[str]", "return set('abcdefgh')"), "letters")
    site.provide("b", fact("int", "return 1"), "letters")
    rules = OWNED + 'rule TEAM-X-001 "x" { fail "{letters.it} {unique(letters.it + keys(state.raw))}" }'
    repo.write("casp/rules/typo.casp", 'rule TEAM-Y-001 "y" { when ( }')
    reports = set()
    for seed, order in enumerate(2 * list(itertools.permutations("ab"))):
        repo.write("casp/rules/team.casp", rules)
        repo.write(CONFIG, f"plugins: [{', '.join(order)}]")
        reports.add(repo.run(*CASP, "check", "--json", code=1, PYTHONHASHSEED=str(seed)).out)
    (report,) = reports
    assert "already supplied by 'a'" in report
    assert "a, b, c, d, e, f, g, h" in report
