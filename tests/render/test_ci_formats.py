import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from integration_kit import say_hostile
from support import CASP, prompt_at


def record(optional=(), **properties):
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def listed(item, **more):
    return {"type": "array", "items": item, **more}


STRING = {"type": "string", "minLength": 1}
TEXT = record(text=STRING)
RULE = record(
    ("shortDescription", "fullDescription"), id=STRING, shortDescription=TEXT, fullDescription=TEXT, help=TEXT
)
PLACE = record(
    artifactLocation=record(uri={"type": "string", "pattern": r"^(?!/)([\w.~/-]|%[0-9A-F]{2})+$"}),
    region=record(startLine={"type": "integer", "minimum": 1}),
)
RESULT = record(
    ruleId=STRING,
    ruleIndex={"type": "integer", "minimum": 0},
    level={"enum": ["warning", "error"]},
    message=TEXT,
    locations=listed(record(physicalLocation=PLACE), minItems=1),
    partialFingerprints={"type": "object", "additionalProperties": STRING},
)
RUN = record(
    tool=record(driver=record(name=STRING, version=STRING, rules=listed(RULE, uniqueItems=True))),
    results=listed(RESULT),
    properties=record(changes=listed(STRING)),
)
SARIF = record(**{"$schema": STRING}, version={"const": "2.1.0"}, runs=listed(RUN, minItems=1))
"""The part of SARIF 2.1.0 that casp writes."""


def sarif(repo, *words, code=1):
    document = json.loads(repo.casp(*words or ["check"], "--format", "sarif", code=code).out)
    jsonschema.validate(document, SARIF)
    results, rules = document["runs"][0]["results"], document["runs"][0]["tool"]["driver"]["rules"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in results)
    return results, rules


def junit(repo, *options, code=1):
    suite = ElementTree.fromstring(repo.casp("check", "--format", "junit", *options, code=code).out)[0]
    assert int(suite.get("tests")) == len(suite.findall("testcase")) and int(suite.get("failures")) == len(
        suite.findall("*/failure")
    )
    return suite


def github(repo, *options, code=1):
    """Each annotation, read as the runner reads it."""
    lines = repo.casp("check", "--format", "github", *options, code=code).out.splitlines()
    found = (re.fullmatch(r"::(error|warning) (.*?)::(.*)", line).groups() for line in lines)
    return [
        (level, dict(map(unquote, pair.split("=", 1)) for pair in pairs.split(",")), unquote(message))
        for level, pairs, message in found
    ]


def uri(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


@pytest.fixture
def drifted(repo):
    """One FAIL in a prompt, and one WARN."""
    repo.prompt("refund", next_after="nowhere")
    repo.write("src/new.py", "")
    repo.commit()
    return repo


def test_a_clean_project_gives_whole_documents_with_nothing_in_them(repo):
    assert sarif(repo, code=0) == ([], [])
    assert len(suite := junit(repo, code=0)) > 5 and suite.get("failures") == "0"
    assert github(repo, code=0) == []


def test_sarif_has_a_result_with_help_for_each_warn_and_fail(drifted):
    results, rules = sarif(drifted.below("src"))
    assert {r["ruleId"]: (r["level"], uri(r)) for r in results} == {
        "CASP-PROMPT-007": ("error", prompt_at("refund")),
        "CASP-GIT-001": ("warning", "casp/state.json"),
    }
    assert all(rule["shortDescription"]["text"] and rule["help"]["text"] for rule in rules)


def test_junit_fails_only_what_blocks(drifted):
    assert [failure.get("type") for failure in junit(drifted).iter("failure")] == ["CASP-PROMPT-007"]
    assert "WARN" in junit(drifted).findtext("*/system-out")
    assert junit(drifted, "--strict").get("failures") == "2"


def test_github_names_files_from_the_top_of_the_repository(blank):
    project = blank.below("apps/shop").furnish()
    project.prompt("refund", next_after="nowhere")
    project.settle()
    [(level, properties, message)] = github(project)
    assert (level, properties["file"]) == ("error", f"apps/shop/{prompt_at('refund')}")
    assert properties["title"] == "CASP-PROMPT-007" and "\nFix: " in message
    assert [uri(result) for result in sarif(project)[0]] == [properties["file"]]
    assert [uri(result) for result in sarif(blank, "check", "--all")[0]] == [properties["file"]]


def test_with_no_project_each_format_still_fails(blank):
    assert sarif(blank)[0][0]["ruleId"] == github(blank)[0][1]["title"] == "CASP-STATE-001"
    assert junit(blank).get("failures") == "1"


def test_hostile_text_stays_text(repo):
    say_hostile(repo)
    for form in ("text", "json", "sarif", "junit", "github"):
        lines = repo.casp("check", "--format", form, code=1).out.split("\n")
        assert all(line.isprintable() for line in lines), form
        assert sum(line.lstrip().startswith("::") for line in lines) == (form == "github"), form

    [(_, properties, message)] = github(repo)
    assert properties["file"] == "src/a,b: 100%.py" and "::error::x %0A ]]> \\x1b[31m" in message
    assert "<script>alert(1)</script> ::error::x %0A ]]> \\x1b" in junit(repo).findtext("*/failure")
    [result], _ = sarif(repo)
    assert unquote(uri(result)) == "src/a,b: 100%.py"
    assert "{{0}} [a] (javascript:b)" in result["message"]["text"]


def test_a_plain_check_imports_none_of_the_integrations(repo):
    repo.run(*CASP, "check")
    imported = repo.run(CASP[0], "-X", "importtime", *CASP[1:], "check").err
    assert "casp_core.engine.runner" in imported
    assert not re.findall(r"jinja2|mcp|pydantic|xml|agents|overview|report\.(?:ci|page|bounded)", imported)


TWICE = 'rule T-X-001 "x" { for n in [1, 2] { fail "##[error]same" { at "src/shop.py" } } }'


@pytest.mark.parametrize("command", [["check"], ["check", "--all"], ["verify", "HEAD"], ["verify", "HEAD~1..HEAD"]])
def test_findings_are_placed_from_the_root_and_told_apart(blank, command):
    shop = blank.below("apps/shop").furnish()
    shop.write("casp/rules/r.casp", TWICE)
    shop.commit()
    said = {
        form: shop.casp(*command, "--format", form, code=1).out for form in ("sarif", "github", "junit", "json", "text")
    }
    run = json.loads(said["sarif"])["runs"][0]
    assert {r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in run["results"]} == {
        "apps/shop/src/shop.py"
    }
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}) == 2
    assert all(rule["shortDescription"] and rule["fullDescription"] for rule in run["tool"]["driver"]["rules"])
    assert said["github"].count("file=apps/shop/src/shop.py") == 2
    names = [case.get("name") for case in ElementTree.fromstring(said["junit"]).iter("testcase")]
    assert len(names) == len(set(names)) and not any("##[" in text for text in said.values())
