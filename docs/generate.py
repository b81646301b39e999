"""Writes the reference pages that are derived from casp itself: `python docs/generate.py`.

To add a page, write a function that yields its paragraphs, and enter it in `PAGES`.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from casp_core.cli.app import build
from casp_core.cli.command_table import COMMANDS

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `python docs/generate.py`. Change the source, not this page. -->"
_VARIABLES = [
    ("`CASP_TODAY`", "The date, as `--today` gives it"),
    ("`CASP_SESSION`", "Who is calling, for [claims](live.md#who-is-calling)"),
    ("`CASP_LIVE=0`", "Stands the claim guard down"),
    ("`CASP_DEBUG=1`", "Shows the traceback of an error"),
    ("`NO_COLOR`", "Turns colour off. There is none when the output is not a terminal"),
    ("`XDG_CACHE_HOME`", "Where the [cache](architecture.md#the-cache) lies"),
]


def casp(*words: str) -> str:
    """What a command prints outside any project, where only the built-in providers and rules apply."""
    with tempfile.TemporaryDirectory() as nowhere:
        argv = [sys.executable, "-m", "casp_core", *words]
        return subprocess.run(argv, cwd=nowhere, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def prose(text: str) -> str:
    """Text in which only `code` is markup."""
    return re.sub(r"(`[^`]*`)|[<*\\]", lambda found: found[1] or f"\\{found[0]}", text)


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _members(heading: str, members: list[dict[str, Any]]) -> str:
    return table((heading, "Type", "Meaning"), ((f"`{m['name']}`", f"`{m['type']}`", prose(m["doc"])) for m in members))


def facts() -> Iterator[str]:
    reference = json.loads(casp("providers", "--json"))
    yield "# Facts and functions"
    yield (
        "Everything that a [rule](language.md) can read or call. `casp providers [NAME]` prints the same with your\n"
        "plugins' facts, and `casp query 'EXPRESSION'` shows a value. A type that ends in `?` can be null, and `any`\n"
        "is checked when the rule runs."
    )
    yield "## Providers"
    for provider in reference["providers"]:
        yield from (f"### {provider['name']}", prose(provider["doc"]), _members("Fact", provider["facts"]))
    yield "## Records"
    for record in sorted(reference["records"], key=lambda record: record["name"]):
        yield from (f"### {record['name']}", prose(record["doc"]), _members("Field", record["fields"]))
    yield "## Functions"
    yield _members("Function", reference["functions"])


def rule_reference() -> Iterator[str]:
    yield "# Built-in rules"
    yield (
        "`casp explain CODE` prints a rule's entry, and `--why` runs it on your project. A rule whose subject the\n"
        "project does not use says nothing. [Configuration](configuration.md) changes severities and waives findings."
    )
    for area, entries in groupby(json.loads(casp("rules", "--json")), key=lambda entry: entry["area"]):
        yield f"## {area}"
        for entry in entries:
            yield from (f"### {entry['code']}", f"**{prose(entry['title'])}.** {prose(entry['verifies'])}")
            yield "\n".join(f"- {name}: {text}" for name, text in _particulars(entry).items() if text)


def _particulars(entry: dict[str, Any]) -> dict[str, str]:
    file = entry["source"].split(":")[1:2]
    return {
        "Finding ids": ", ".join(f"`{id_}`" for id_ in entry["ids"]),
        "Reads": ", ".join(f"`{fact}`" for fact in entry["evidence"].split(", ")) if file else entry["evidence"],
        "Fix": prose(entry["remediation"]),
        "Source": f"[rules/{file[0]}](../rules/{file[0]})" if file else "the engine",
    }


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`casp help COMMAND` prints a command's entry. Every command exits 0 on success, 1 on drift or a refusal,\n"
        "and 2 on a usage error such as an unknown flag. A refusal changes nothing and goes to standard error; with\n"
        '`--json` it is also printed as `{"error": "…"}`. `casp --install-completion` sets up shell completion.'
    )
    yield table(("Variable", "Meaning"), _VARIABLES)
    for name in COMMANDS:
        command = typer.main.get_command(build(name.split()))
        for word in name.split():
            command = command.commands[word]
        examples = [line.strip() for line in command.epilog.splitlines()[2:]]
        yield from (f"## casp {name}", prose(command.help), "\n".join(["```sh", *examples, "```"]))
        if command.params:
            yield table(("Takes", "Meaning"), ((f"`{_spelled(p)}`", prose(p.help or "")) for p in command.params))


def _spelled(parameter: Any) -> str:
    value = "|".join(getattr(parameter.type, "choices", ())) or parameter.metavar
    if parameter.param_type_name == "argument":
        return value or parameter.name.upper()
    return " ".join(filter(None, (", ".join(parameter.opts), value)))


PAGES: dict[str, Callable[[], Iterable[str]]] = {
    "commands.md": commands,
    "facts.md": facts,
    "rule-reference.md": rule_reference,
}


def render(name: str) -> str:
    return "\n\n".join([NOTICE, *filter(None, PAGES[name]())]) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(render(page), encoding="utf-8", newline="\n")
