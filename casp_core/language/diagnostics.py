"""A problem in a rule file: where it is, what it is, and what would help."""

from typing import NamedTuple

Span = tuple[int, int]
KEYWORDS = "rule def test let when for in if otherwise fail warn pass and or not matches like true false null".split()  # noqa: SIM905
_CONTEXT = 80


class Source(NamedTuple):
    path: str
    text: str

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset)

    def quote(self, span: Span) -> str:
        """The source of a span, on one line."""
        return " ".join(line.strip() for line in self.text[span[0] : span[1]].splitlines())


class Diagnostic(Exception):
    def __init__(self, span: Span, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.span, self.message, self.hint = span, message, hint

    def render(self, source: Source) -> str:
        """`path:line:column: message`, then the line with the span underlined."""
        start, end = self.span
        line, column = source.line(start), source.column(start)
        text = source.text[start - column + 1 :].partition("\n")[0].replace("\t", " ")
        skipped = max(0, column - 1 - _CONTEXT)
        shown, indent = text[skipped : column + _CONTEXT], column - 1 - skipped
        underline = " " * indent + "^" * max(1, min(end - start, len(shown) - indent))
        gutter = " " * len(str(line))
        return f"{source.path}:{line}:{column}: {self.message}\n {line} | {shown}\n {gutter} | {underline}"
