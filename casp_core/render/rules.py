"""What the rule author's commands show."""

from typing import TYPE_CHECKING, Any

from casp_core.engine.catalog import Entry
from casp_core.engine.finding import FAIL, PASS, WARN
from casp_core.render.style import Paint
from casp_core.text import counted

if TYPE_CHECKING:
    from casp_core.engine.rule_tester import Result
    from casp_core.language.program import Predicate
    from casp_core.language.trace import Event


def entry_text(entry: Entry, paint: Paint) -> list[str]:
    rows = {
        "Verifies": entry.verifies,
        "Reads": entry.evidence,
        "Fix": entry.remediation,
        "Finding ids": ", ".join(entry.ids),
        "Source": entry.source,
    }
    return [
        f"{paint(entry.code, 'bold')}  {paint(entry.title)}",
        "",
        *paint.table([row for row in rows.items() if row[1]]),
    ]


def trace_text(events: "list[Event]", ending: str, paint: Paint) -> list[str]:
    lines = []
    for depth, line, text, values in events:
        style = text.split()[1].lower() if text.startswith("⇒") else None
        lines.append(f"{paint(f'{line:>5}', 'dim')}  {'  ' * depth}{paint(text, style)}")
        lines += [f"{'':7}{'  ' * depth}    {paint(value, 'dim')}" for value in values]
    return ["", *lines, "", paint(ending, "bold")]


def warnings_text(warnings: list[tuple[str, str | None]], paint: Paint) -> list[str]:
    lines = []
    for rendered, hint in warnings:
        first, *excerpt = rendered.rsplit("\n", 2)
        lines.append(f"  {paint('WARN', WARN)}  {paint(first)}")
        lines += [" " * 8 + paint(line) for line in excerpt + [f"→ {hint}"] * bool(hint)]
    return lines


def results_text(results: "list[Result]", paint: Paint) -> list[str]:
    lines = []
    for name, location, failures in results:
        level = FAIL if failures else PASS
        lines.append(f"  {paint(level.upper(), level)}  {paint(name)}{paint(f' · {location}', 'dim')}")
        lines += [" " * 8 + paint(failure) for failure in failures]
    if not results:
        return ["There are no rule tests here; `casp rules new CODE` starts a rule with its tests."]
    failed = sum(bool(result.failures) for result in results)
    return [*lines, "", paint(f"{len(results) - failed} passed, {failed} failed", FAIL if failed else PASS)]


def coverage_text(verdicts: "list[tuple[Predicate, int, bool]]", paint: Paint) -> list[str]:
    missed = [(rule, line) for rule, line, fired in verdicts if not fired]
    lines = [
        f"  {paint('MISS', WARN)}  {paint(rule.program.source.path)}:{line}: no test fires this verdict of {rule.code}"
        for rule, line in missed
    ]
    total = counted(len(verdicts), "verdict")
    return [*lines, paint(f"tests fired {len(verdicts) - len(missed)} of {total}", FAIL if missed else PASS)]


def reference_text(reference: dict[str, list[dict[str, Any]]], paint: Paint) -> list[str]:
    groups = [
        (group, group.get("facts") or group.get("fields")) for group in reference["providers"] + reference["records"]
    ]
    lines = []
    groups += [({"name": "Functions", "doc": ""}, reference["functions"])] if reference["functions"] else []
    for group, rows in groups:
        lines += ["", f"{paint(group['name'], 'bold')}  {paint(group['doc'], 'dim')}".rstrip()]
        lines += paint.table([(row["name"], row["type"], row["doc"]) for row in rows or ()])
    return lines[1:]


def plugins_text(plugins: list[dict[str, Any]], paint: Paint) -> list[str]:
    lines = []
    for plugin in plugins:
        standing = "enabled" if plugin["enabled"] else "not enabled; list it under `plugins` in casp/config.yaml"
        lines.append(
            f"{paint(plugin['name'], 'bold')}  {paint(plugin['package'] or 'not installed', 'dim')}  {standing}"
        )
        rows = [
            (key.replace("_", " "), ", ".join(plugin[key]))
            for key in ("providers", "rules", "commands", "work_sources")
        ]
        lines += paint.table([row for row in [*rows, ("error", plugin["error"])] if row[1]])
    return lines
