import itertools

import pytest
from support import CASP
from team_kit import CONFIG, OWNED, failing_if, raised, set_up, site_fixture  # noqa: F401

import casp_core as casp
from casp_core.engine.plugins import registry_of
from casp_core.engine.schema import record_classes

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


COMMITS = """
@attrs.frozen
class Commit:
    sha: str
    remote: str

@casp.fact
def all(self) -> list[Commit]:
    return [self.Commit("f947fe8", "origin"), self.Commit("f947fe8", "fork"), self.Commit("f947fe8", "fork")]
"""


def test_a_plugins_record_is_its_own_whatever_it_is_called(repo, site):
    site.provide("mirror", COMMITS)
    given = 'given mirror.all = [{sha: "a", remote: "x"}, {sha: "a", remote: "y"}, {sha: "a", remote: "y"}]'
    test = f'test "t" {{ {given} expect TEAM-X-001 pass }}'
    set_up(repo, failing_if("count(unique(mirror.all)) != 2") + test, "plugins: [mirror]")
    assert "fail TEAM-X-001" not in repo.raised() and "1 passed" in repo.casp("rules", "test").out
    assert "cannot compare" in repo.casp("query", "mirror.all[0] == git.commit('HEAD')", code=1).err


@pytest.mark.parametrize(
    ("body", "exception"),
    [
        ("return self.project.read_json('src/shop.py')", casp.Malformed),
        ("return self.project.read_text('src')", casp.Unreadable),
        ("return 1 / 0", casp.FactError),
        ("return 7", casp.FactError),
    ],
)
def test_a_caller_in_python_gets_public_exceptions(repo, site, body, exception):
    site.provide("broken", fact("str", body))
    set_up(repo, config="plugins: [broken]")
    with casp.open_facts(repo.root) as facts, pytest.raises(exception):
        facts.broken.it  # noqa: B018


def test_a_plugins_command_writes_all_of_its_edits_or_none(repo, site):
    source = """
    def own(name: str):
        with casp.writing() as changes:
            changes.write("OWNERS", name)
            changes.set_meta(changes.project.head.path, owner=name)
            if name == "nobody":
                raise casp.CaspError("that is no name")

    @casp.hookimpl
    def casp_commands():
        return [own]
    """
    site.install("own", source)
    set_up(repo, config="plugins: [own]")
    repo.casp("own", "nobody", code=1)
    assert repo.git("status", "--porcelain") == ""
    repo.casp("own", "ana")
    assert repo.json("query", "queue.head.meta.owner") == "ana" == repo.read("OWNERS")


def test_every_record_that_a_built_in_fact_takes_from_the_core_is_exported():
    types = (fact for facts in registry_of().schema.values() for fact in facts.values())
    records = [record for record in record_classes(types) if record.__module__.startswith("casp_core.")]
    assert records and all(getattr(casp, record.__name__) is record for record in records)
