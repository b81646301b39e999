"""The syntax tree. The parser builds it, and the checker returns it with names resolved and types filled in."""

from typing import Any

import attrs

from casp_core.language.diagnostics import Span
from casp_core.language.types import ANY, Type

# Generated methods are most of what a class costs to define, and a first run pays for each.
node = attrs.define(eq=False, repr=False, slots=False)


@node
class Name:
    text: str
    span: Span


@node
class Expr:
    """One operation on `args`. What `value` holds depends on `op`:

    constant: the value · name, local, global: the name · member, maybe: the key's Name · record: the keys ·
    compare: the operator · arithmetic: the operators · sweep: the variable (args: element, source, guard) ·
    function, helper: its name · fact: (provider, fact, whether it is called)
    """

    op: str
    span: Span
    args: "tuple[Expr, ...]" = ()
    value: Any = None
    type: Type = ANY


@node
class Let:
    name: Name
    value: Expr


@node
class Setting:
    name: Name
    value: Expr


@node
class When:
    condition: Expr


@node
class Verdict:
    severity: Name
    label: Expr
    condition: Expr | None
    fields: dict[str, Expr]


@node
class Loop:
    name: Name
    source: Expr
    condition: Expr | None
    body: "list[Statement]"
    otherwise: Verdict | None


Statement = Let | Setting | When | Verdict | Loop


@node
class Rule:
    code: Name
    title: str
    body: list[Statement]
    about: str = ""
    reads: tuple[str, ...] = ()


@node
class Helper:
    """A `def`, or a `let` at the top of a file, which has no parameter list."""

    name: Name
    parameters: list[Name] | None
    body: Expr


@node
class Step:
    """`file` (args: path, text), `given` (args: the fact, its value) or `expect` (subject: code, outcome)."""

    verb: Name
    subject: tuple[Name, ...]
    args: tuple[Expr, ...]


@node
class Test:
    name: Name
    steps: list[Step]


Declaration = Rule | Helper | Test
