"""Hostile text, and a team rule that says it."""

import json

HOSTILE = '<script>alert(1)</script> ::error::x %0A ]]> \x1b[31m\x9b {0} [a](javascript:b) & "q"\n::warning::y\r'


def say_hostile(repo):
    """From now on the gate raises a finding whose label, detail and fix are all HOSTILE."""
    repo.write("src/a,b: 100%.py", "")
    repo.write(
        "casp/rules/echo.casp",
        """rule TEAM-ECHO-001 "Says <b>the notes</b>" {
          let notes = files.text("notes.txt") ?? ""
          fail "{notes}" {
            detail notes
            at "src/a,b: 100%.py"
            fix notes
          }
        }""",
    )
    repo.write("notes.txt", HOSTILE)
    repo.settle()


def with_items(repo, *items, **keys):
    """Give the head, `pay`, these items."""
    repo.prompt("pay", "in-progress", next_after="cart", items=json.dumps(items), **keys)
