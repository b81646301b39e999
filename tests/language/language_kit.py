"""Compiling and running rule text against an in-memory project."""

import pytest

from casp_core.engine.plugins import registry_of
from casp_core.engine.rule_fixture import RuleFixture
from casp_core.language.compiler import compile_file, compile_query
from casp_core.language.diagnostics import Diagnostic, Source
from casp_core.language.program import QUERY, Failure, Program

SCHEMA = registry_of().schema
PROMPT = "docs/plan/sessions/PHASE-PAY.md"
FILES = {
    PROMPT: "---\nstatus: Queued\npoints: 3\nurgent: true\ntags: [a, b]\nsign-off: no\n---\n# Pay\n\n## Must\nPay.\n",
    "data.json": '{"n": 2, "yes": true, "no": null, "word": "w", "list": [1, 2], "map": {"k": "v"}}',
}
META = f'frontmatter.of("{PROMPT}").meta'
DATA = 'files.json("data.json")'


def facts():
    sandbox = RuleFixture(registry_of())
    for path, text in FILES.items():
        sandbox.write(path, text)
    return sandbox.facts()


def spelled(text):
    """`META` and `DATA` stand for values whose types only a run can tell."""
    return text.replace("META", META).replace("DATA", DATA)


def value_of(expression, timeout=5):
    source = Source("query", spelled(expression))
    return Program(source, compile_query(source, SCHEMA)).call(QUERY, facts(), timeout)


def failure_of(expression, timeout=5):
    with pytest.raises(Failure) as caught:
        value_of(expression, timeout)
    return caught.value


def program_of(text):
    source = Source("team.casp", spelled(text))
    return Program(source, compile_file(source, SCHEMA))


def diagnostic_of(text):
    with pytest.raises(Diagnostic) as caught:
        program_of(text)
    return caught.value


def rule(body, top=""):
    return f'{top}\nrule TEAM-X-001 "x" {{\n{body}\n}}\n'


def outcomes_of(body, top=""):
    outcomes = []
    program_of(rule(body, top)).predicates[0].evaluate(facts(), outcomes, 5)
    return outcomes


def said(body, top=""):
    return [f"{outcome.severity} {outcome.label}" for outcome in outcomes_of(body, top)]
