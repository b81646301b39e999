"""The next step within the phase that is in progress."""

from functools import partial

from casp_core.claims.holds import Holds
from casp_core.claims.leases import Caller
from casp_core.engine.finding import Finding, Report
from casp_core.engine.rule_set import RuleSet
from casp_core.language.actions import PLAN, SHIP
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.items import Item
from casp_core.model.project import Project
from casp_core.planning.log_lookup import declares
from casp_core.planning.progress import obstacle, offers
from casp_core.planning.validation import objections
from casp_core.text import counted, shell_line, shorten
from casp_core.work.answer import Prompt, Step

SHOWN = 20


def next_step(project: Project, head: Document, caller: Caller, report: Report, rules: RuleSet) -> Step:
    holds, phase = Holds(project, caller), project.queue.id_of(head)
    remaining = [item for item in project.plans.items_of(head) if item.is_open]
    step = partial(
        Step, phase=phase, remaining=len(remaining), prompt=Prompt(head.path, project.tree.read_text(head.path))
    )
    if item := next(offers(project, holds, head), None):
        message = f"Do {item.ref} ({counted(len(remaining), 'open item')} in this phase): {item.title}"
        finish = f"{shell_line('casp plan done', item.ref)} --evidence commit:HEAD"
        return step("next_item", message, [finish], item=item.ref)
    if faults := [f for f in report.blocking if f.path == head.path and {PLAN, SHIP}.issubset(f.blocks)]:
        message = f"{phase} cannot ship until these are mended. `casp plan defer {phase}` would put it off."
        return step("blocked", message, ["casp recover"], obstacles=[fault.coded for fault in faults[:SHOWN]])
    refusals = _against_shipping(project, head) if remaining or rules.team_blocks(SHIP) else []
    subjects = {finding.subject for finding in refusals}
    if unfinished := [item for item in remaining if item.ref in subjects]:
        obstacles = [f"{item.ref} {obstacle(project, holds, item)}" for item in unfinished[:SHOWN]]
        message = f"{phase} cannot go on or ship. Clear what is in its way, or put the phase off."
        return step("blocked", message, [_deferral(project, phase, unfinished, obstacles[0])], obstacles=obstacles)
    message = f"{phase} has no item left to offer. When the prompt's work is done and committed, ship it."
    if refusals:
        message += " By then, these must be mended:"
    obstacles = [finding.coded for finding in refusals[:SHOWN]]
    return step("ready_to_ship", message, _shipping(project, head), obstacles=obstacles or None)


def _against_shipping(project: Project, head: Document) -> list[Finding]:
    trial = ChangeSet(project)
    trial.set_meta(head.path, status="shipped")
    return objections(trial, SHIP, work=head)


def _deferral(project: Project, phase: str, unfinished: list[Item], note: str) -> str:
    words = [phase, "--note", shorten(" ".join(note.split()), 200)]
    # The phase comes back when the first of its deferred items does.
    deferrals = filter(None, map(project.plans.deferral_of, unfinished))
    if days := [deferral.until for deferral in deferrals if deferral.until]:
        words += ["--until", str(min(days))]
    return shell_line("casp plan defer", *words)


def _shipping(project: Project, head: Document) -> list[str]:
    phase = project.queue.phase_of(head)
    has_log = any(declares(project, log, phase) for log in project.logs.values())
    return ["casp close --ship"] if has_log else [shell_line("casp new log --slug", phase.id), "casp close --ship"]
