"""What the plan commands give back."""

from typing import NamedTuple

from casp_core.model.items import Deferral


class NewPlan(NamedTuple):
    plan: str
    path: str


class NewPhase(NamedTuple):
    ref: str
    plan: str
    path: str


class NewItem(NamedTuple):
    ref: str
    path: str


class Changed(NamedTuple):
    """Work that was moved, reopened, resumed, removed or restored."""

    ref: str


class Done(NamedTuple):
    ref: str
    evidence: list[str]
    strength: dict[str, str]


class Deferred(NamedTuple):
    ref: str
    deferred: Deferral


class Claimed(NamedTuple):
    ref: str
    owner: str
    expires_at: str


class Released(NamedTuple):
    ref: str
    released: bool
    """False if nobody held it."""


class Cleared(NamedTuple):
    released: list[str]
