"""Colour for a terminal. Everything that passes through here is made printable, so that text stays text."""

from casp_core.text import printable

RULE = "─" * 70
_CODES = {"bold": 1, "dim": 2, "fail": 31, "pass": 32, "warn": 33, "note": 36}


class Style:
    """Makes text printable, and colours it if colour is on."""

    def __init__(self, colour: bool = False) -> None:
        self._colour = colour

    def __call__(self, text: object, look: str | None = None) -> str:
        shown = printable(str(text))
        return f"\x1b[{_CODES[look]}m{shown}\x1b[0m" if self._colour and look and shown else shown

    def bar(self, done: int, total: int, width: int = 24) -> str:
        filled = width * done // total if total else 0
        return self("█" * filled, "pass") + self("░" * (width - filled), "dim")

    def commands(self, commands: list[str]) -> list[str]:
        return [f"  → {self(command, 'note')}" for command in commands]

    def table(self, rows: list[tuple[str, ...]], indent: str = "  ") -> list[str]:
        """Columns that line up; the first stands out."""
        cells = [[printable(cell) for cell in row] for row in rows]
        widths = [min(44, max(map(len, column))) for column in zip(*cells, strict=True)]
        padded = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in cells)
        return [f"{indent}{self(first, 'note')}  {'  '.join(rest)}".rstrip() for first, *rest in padded]
