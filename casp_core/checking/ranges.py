"""Ranges of commits, as people spell them."""

from casp_core.errors import UsageError


def ends_of(span: str) -> tuple[str, str]:
    """The two sides of `A..B`. As in git, one that is left out is HEAD."""
    if "..." in span:
        raise UsageError(f"'{span}' has three dots; a range is A..B")
    older, _, newer = span.partition("..")
    return older or "HEAD", newer or "HEAD"
