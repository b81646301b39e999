"""`check --all`."""

import os
from typing import Any

from casp_core.checking import fleet
from casp_core.cli.output import with_progress
from casp_core.cli.reports import Printer
from casp_core.engine.finding import Report
from casp_core.model.project import today
from casp_core.paths import STATE_FILE, inside


def check_all(printer: Printer, top: str, **options: Any) -> int:
    today(options["today"])
    names = fleet.find_projects(top)
    checked = with_progress(fleet.check_each(top, names, **options), len(names), "Checking")
    reports = list(zip(names, checked, strict=True))
    document = {
        "root": os.path.abspath(top),
        "cockpits": [{"root": name} | report.as_json() for name, report in reports],
    }
    findings = [
        f._replace(path=inside(f"{name}/{f.path or STATE_FILE}")) for name, report in reports for f in report.findings
    ]
    return printer.several(reports, "project", document, Report(findings, options["strict"]))
