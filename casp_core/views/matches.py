"""The plans that match a text."""

from typing import NamedTuple

from casp_core.model.project import Project
from casp_core.planning import search
from casp_core.views.plans import PlanView, plan_view

_MOST = 20


class MatchView(NamedTuple):
    plan: PlanView
    score: float
    same: bool
    matched: dict[str, list[str]]


def ranking(project: Project, text: str) -> list[MatchView]:
    matches = search.find(project, text)[:_MOST]
    return [MatchView(plan_view(project, m.plan), m.score, m.is_same, m.matched) for m in matches]
