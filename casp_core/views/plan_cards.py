"""The plans as the HTML report has room for them."""

from typing import NamedTuple

from casp_core.model.evidence import split
from casp_core.model.project import Project
from casp_core.views.plans import DoneView, ItemView, PhaseView, PlanView, Progress, outline, progress_of
from casp_core.views.some import MOST_ROWS, Some, some

_MOST_PLANS, _MOST_ITEMS, _MOST_EVIDENCE = 100, 2000, 10
_PLANS_IN_FULL, _MOST_PHASES, _FEW_PHASES = 8, 40, 4


class Proof(NamedTuple):
    """One piece of evidence, and how much it proves."""

    kind: str
    value: str
    strength: str
    cause: str | None


class PlanCard(NamedTuple):
    """A plan's phases around the first that has not shipped. The phases that are in no plan make a card too."""

    plan: PlanView | None
    progress: Progress
    phases: list[PhaseView]
    earlier: int
    later: int


class PlanCards(NamedTuple):
    """The cards, with the plan at work first."""

    cards: list[PlanCard]
    left_out: int
    in_full: int
    """How many of the first cards are shown unfolded."""
    progress: Progress
    items: dict[str, Some[ItemView]]
    """What there is room for of each phase's items, by its path."""
    proofs: dict[str, Some[Proof]]
    """The evidence of each of those items, by its reference."""


def plan_cards(project: Project) -> PlanCards:
    whole = outline(project)
    trees = some(
        sorted(whole.plans, key=lambda t: (not any(p.is_head for p in t.phases), t.plan.status != "open")), _MOST_PLANS
    )
    cards = [_card(n, tree.plan, tree.plan.progress, tree.phases) for n, tree in enumerate(trees.rows)]
    if loose := [phase for phase in whole.unplanned if phase.items]:
        prompts = [prompt for prompt in project.plans.items if not project.plans.plan_of(prompt)]
        cards.append(_card(len(cards), None, progress_of(project, prompts), loose))
    items = _share_room([phase for card in cards for phase in card.phases])
    proofs = {item.ref: _proofs(item.done) for shown in items.values() for item in shown.rows}
    return PlanCards(
        cards, trees.left_out, _PLANS_IN_FULL, progress_of(project, list(project.plans.items)), items, proofs
    )


def _card(position: int, plan: PlanView | None, progress: Progress, phases: list[PhaseView]) -> PlanCard:
    most = _MOST_PHASES if position < _PLANS_IN_FULL else _FEW_PHASES
    kept = sorted((p for p in phases if p.status != "archived"), key=lambda phase: phase.status != "shipped")
    shipped = sum(phase.status == "shipped" for phase in kept)
    start = max(0, min(shipped - most // 4, len(kept) - most))
    return PlanCard(plan, progress, kept[start : start + most], start, len(kept[start + most :]))


def _share_room(phases: list[PhaseView]) -> dict[str, Some[ItemView]]:
    """The head's items come first, and those of shipped phases last."""
    room, shown = _MOST_ITEMS, {}
    for phase in sorted(phases, key=lambda phase: (not phase.is_head, phase.status == "shipped")):
        shown[phase.path] = some([item for item in phase.items if item.state != "removed"], min(room, MOST_ROWS))
        room -= len(shown[phase.path].rows)
    return shown


def _proofs(done: DoneView | None) -> Some[Proof]:
    if not done:
        return some([], _MOST_EVIDENCE)

    def proof(text: str) -> Proof:
        kind, value = split(text)
        landed = f" (landed as {done.landed[text]})" if text in done.landed else ""
        return Proof(kind, value + landed, done.strength[text], done.causes.get(text))

    return some(list(done.strength), _MOST_EVIDENCE).map(proof)
