"""A compiled rule file at run time: its predicates, and how a failure is traced back to its source."""

from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from casp_core.errors import CaspError
from casp_core.language import operators
from casp_core.language.actions import actions_in
from casp_core.language.diagnostics import Diagnostic, Source, Span
from casp_core.language.functions import FUNCTIONS
from casp_core.language.timeout import Patterns, TimedOut, time_limit
from casp_core.language.values import RuleError, as_text, show
from casp_core.text import shorten

FILE_NAME, QUERY = "<casp>", "query"
_OPERATORS = ("calculate", "element", "equal", "member", "need", "ordered", "template")
_SUPPLIED: dict[str, Any] = {
    "__builtins__": {},
    "$once": cache,
    "$need_each": lambda items, kind: items and [operators.need(item, kind) for item in items],
    **{f"${function.__name__}": function for function in (all, any, bool, list, str, type)},
    **{f"${name}": getattr(operators, name) for name in _OPERATORS},
    **{f"{name}()": function.call for name, function in FUNCTIONS.items()},
}


_Words = tuple[str, ...]
Summary = tuple[str, str, str, Span, tuple[str, ...], list[Span], list[str], list[str], _Words, _Words]
"""The fields of a `Predicate` after its program."""


class Compiled(NamedTuple):
    """Plain values only, so that `marshal` can keep them."""

    code: CodeType
    sites: list[tuple[int, int, tuple[str, ...]]]
    rules: list[Summary]
    tests: list[tuple[str, Span]]
    warnings: list[tuple[Span, str, str | None]]


class Outcome(NamedTuple):
    """A verdict that fired."""

    offset: int
    severity: str
    label: str
    id: str | None
    detail: str | None
    fix: str | None
    path: str | None
    line: int | None
    expected: str | None
    actual: str | None
    subject: str | None
    blocks: tuple[str, ...]


class Predicate(NamedTuple):
    """One rule, ready to be asked."""

    program: "Program"
    code: str
    title: str
    about: str
    span: Span
    reads: tuple[str, ...]
    verdicts: list[Span]
    ids: list[str]
    fixes: list[str]
    blocks: tuple[str, ...]
    """What the rule declares that its FAILs block."""
    may_block: tuple[str, ...]
    """Those, and what its verdicts declare for themselves."""

    @property
    def location(self) -> str:
        return f"{self.program.source.path}:{self.program.source.line(self.span[0])}"

    def evaluate(self, facts: object, outcomes: list[Outcome], timeout: float | None) -> None:
        """Add each verdict that fires to `outcomes`. Raises `Failure`.

        `facts` has an attribute per provider. The error in its `passed_over` ends a turn of a loop, not the rule.
        """

        def emit(offset: int, severity: str, label: str, *fields: Any) -> None:
            id_, detail, fix, _, expected, actual, subject, blocks = (f if f is None else as_text(f) for f in fields)
            path, line = operators.place(fields[3])
            subject, actions = subject or operators.reference(fields[3]), actions_in(blocks) if blocks else ()
            outcomes.append(
                Outcome(offset, severity, label, id_, detail, fix, path, line, expected, actual, subject, actions)
            )

        self.program.call(f"rule {self.span[0]}", facts, timeout, emit)


class Failure(Diagnostic):
    """Running a rule raised. The span is the expression, and `__cause__` is what it raised."""


class Program:
    """One compiled rule file."""

    def __init__(self, source: Source, compiled: Compiled, tracers: dict[str, Any] | None = None) -> None:
        self.source, self.compiled, self._tracers = source, compiled, tracers or {}
        self.predicates = [Predicate(self, *rule) for rule in compiled.rules]
        self._namespace: dict[str, Any] = {}

    def _bind(self, facts: object, timeout: float | None) -> dict[str, Any]:
        if self._namespace.get("$facts") is not facts:
            self._namespace = _SUPPLIED | self._tracers
            self._namespace |= {"$facts": facts, "$contains": operators.Membership().contains}
            self._namespace["$passed_over"] = getattr(facts, "passed_over", ())
            self._namespace |= {f"${use}": Patterns(use, timeout) for use in ("matches", "like", "find_all")}
            exec(self.compiled.code, self._namespace)
        return self._namespace

    def call(self, name: str, facts: object, timeout: float | None, *args: Any) -> Any:
        function: Callable[..., Any] = self._bind(facts, timeout)[name]
        try:
            with time_limit(timeout):
                return function(*args)
        except (Exception, SystemExit, TimedOut) as error:
            raise self._failure(error, timeout) from error

    def _failure(self, error: BaseException, timeout: float | None) -> Failure:
        span, elements, trace = (0, 0), [], error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == FILE_NAME and trace.tb_lineno:
                start, end, loops = self.compiled.sites[trace.tb_lineno - 1]
                span, values = (start, end), trace.tb_frame.f_locals
                elements += [f"{name.partition('@')[0]} = {show(values[name])}" for name in loops if name in values]
            trace = trace.tb_next
        cause, hint = _cause(error, timeout)
        where = f", where {', '.join(dict.fromkeys(elements))}" if elements else ""
        return Failure(span, f"{cause}, in `{shorten(self.source.quote(span), 120)}`{where}", hint)


def _cause(error: BaseException, timeout: float | None) -> tuple[str, str | None]:
    if isinstance(error, (TimedOut, TimeoutError)):
        hint = "look for a pattern that backtracks, such as (a+)+, or for loops within loops; or raise rule_timeout"
        return f"it ran past the time limit of {timeout or 0:g} s", hint
    if isinstance(error, RuleError):
        return str(error), error.hint
    if isinstance(error, CaspError) and error.source:
        return f"{error.source}: {error}", error.hint
    if isinstance(error, AttributeError) and error.obj is None and error.name:
        return f"null has no field '{error.name}'", "use ?. where a value may be null, or test it with `!= null`"
    return str(error) or type(error).__name__, None
