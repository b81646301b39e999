"""Dates for phases: a provider, a rule pack, a command and a source of work."""

import os
from collections.abc import Callable, Iterator

import casp_core as casp
from casp_schedule.command import schedule
from casp_schedule.provider import Schedule


@casp.hookimpl
def casp_providers() -> list[type[casp.Provider]]:
    return [Schedule]


@casp.hookimpl
def casp_rule_paths() -> list[str]:
    return [os.path.join(os.path.dirname(__file__), "rules")]


@casp.hookimpl
def casp_commands() -> list[Callable[..., object]]:
    return [schedule]


@casp.hookimpl
def casp_work_sources() -> list[Callable[[casp.Facts], Iterator[casp.Candidate]]]:
    return [overdue_phases]


def overdue_phases(facts: casp.Facts) -> Iterator[casp.Candidate]:
    for due in facts.schedule.due:
        if due.date and due.date < facts.clock.today and not due.is_shipped:
            yield casp.Candidate(f"schedule:{due.phase}", due.note or due.phase, f"it was due on {due.date}", due.phase)
