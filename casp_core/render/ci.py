"""A report in the formats that CI systems read: SARIF, JUnit and GitHub's workflow commands."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from casp_core import __version__
from casp_core.engine.catalog import Entry
from casp_core.engine.finding import WARN, Finding, Report
from casp_core.paths import STATE_FILE, join
from casp_core.text import printable

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_IN_MESSAGE, _IN_PROPERTY = "%\n", "%:,"


def _message(finding: Finding) -> str:
    lines = finding.message.split("\n") + [f"Fix: {finding.fix}"] * bool(finding.fix)
    return "\n".join(map(printable, lines))


def _level(finding: Finding, report: Report) -> str:
    return "warning" if finding.severity == WARN and not report.strict else "error"


def sarif(report: Report, rules: Iterable[Entry]) -> dict[str, Any]:
    known = {entry.code: entry for entry in rules}
    codes = {code: n for n, code in enumerate(dict.fromkeys(finding.rule for finding in report.raised))}
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": codes[finding.rule],
            "level": _level(finding, report),
            "message": {"text": _literal(_message(finding))},
            "locations": [{"physicalLocation": _location(finding)}],
            "partialFingerprints": {"caspFinding/v1": f"{finding.id}:{finding.path or ''}"},
        }
        for finding in report.raised
    ]
    driver = {"name": "casp", "version": __version__, "rules": [_rule(code, known.get(code)) for code in codes]}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _literal(text: str) -> str:
    """A SARIF reader takes `{0}` in a message for a placeholder, and `[text](address)` for a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _location(finding: Finding) -> dict[str, Any]:
    uri = quote(finding.path or STATE_FILE, errors="backslashreplace")
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": max(1, finding.line or 1)}}


def _rule(code: str, entry: Entry | None) -> dict[str, Any]:
    advice = f"Run `casp explain {code}`."
    if not entry:
        return {"id": code, "help": {"text": advice}}
    title, verifies, remedy = map(printable, (entry.title, entry.verifies, entry.remediation or advice))
    return {
        "id": code,
        "shortDescription": {"text": title},
        "fullDescription": {"text": verifies},
        "help": {"text": f"{verifies}\n{remedy}"},
    }


def junit(report: Report) -> str:
    counts = {"name": "casp check", "tests": str(len(report.findings)), "failures": str(len(report.blocking))}
    suites = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(suites, "testsuite", counts, errors="0", skipped="0")
    blocking = set(report.blocking)
    for finding in report.findings:
        case = ElementTree.SubElement(suite, "testcase", classname=finding.rule, name=printable(finding.id))
        case.attrib |= {key: printable(str(v)) for key, v in (("file", finding.path), ("line", finding.line)) if v}
        if finding in blocking:
            failure = ElementTree.SubElement(case, "failure", message=printable(finding.label), type=finding.rule)
            failure.text = _message(finding)
        elif finding.severity == WARN:
            ElementTree.SubElement(case, "system-out").text = f"WARN {_message(finding)}"
    ElementTree.indent(suites)
    # Printed in a GitHub job's log, a line that starts with `::` would be obeyed.
    document = re.sub(r"(?m)^( *):", r"\1&#58;", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'


def github(report: Report, folder: str) -> list[str]:
    """`folder` is the project's place in the repository, to which GitHub resolves paths."""
    lines = []
    for finding in report.raised:
        properties = {"file": join(folder, finding.path or STATE_FILE), "line": finding.line, "title": finding.rule}
        spelled = (
            f"{key}={_escape(printable(str(value)), _IN_PROPERTY)}" for key, value in properties.items() if value
        )
        lines.append(f"::{_level(finding, report)} {','.join(spelled)}::{_escape(_message(finding), _IN_MESSAGE)}")
    return lines


def _escape(text: str, marks: str) -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in marks})
