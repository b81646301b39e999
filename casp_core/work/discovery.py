"""Looking for work when the queue is empty."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from casp_core.engine.hooks import Candidate
from casp_core.engine.plugin_calls import describe
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.items import Item
from casp_core.model.project import Project
from casp_core.planning import facts, history
from casp_core.planning.backlog import deferrals, is_forgotten, unlisted
from casp_core.planning.deferral import enqueue, move_item_to_new_phase
from casp_core.planning.drafting import draft_phase
from casp_core.planning.naming import known_phase, slug_from
from casp_core.planning.validation import validate
from casp_core.text import counted, shell_line, suggestion

_SHOWN = 100


def find(changes: ChangeSet, take: Sequence[str]) -> dict[str, Any]:
    """Queue what is ready, and whatever `take` names of the rest."""
    if ready := _ready(changes.project):
        enqueue(changes, [prompt.path for prompt in ready])
    offered, failures = _survey(changes.project)
    for name in dict.fromkeys(take):
        if name in offered:
            _take(changes, offered.pop(name))
        elif not any(phase.id == name for phase in changes.project.queue.open_phases):
            hint = suggestion(name, offered) or "`casp work find` lists what is"
            raise CaspError(f"'{name}' is not on offer; {hint}")
    if take:
        validate(changes, "queue that work")
    queued, rest = [phase.id for phase in changes.project.queue.open_phases], list(offered.values())
    listed = [{"id": c.id, "title": c.title, "reason": c.reason} for c in rest[:_SHOWN]]
    found = {"queued": queued, "candidates": listed, "candidates_left_out": len(rest) - len(listed)}
    return found | {"failed_sources": failures} | _advice(changes.project, queued, rest)


def _advice(project: Project, queued: list[str], candidates: list[Candidate]) -> dict[str, Any]:
    if queued:
        message = f"{queued[0]} is next."
        return {"reason": "queued", "phase": queued[0], "message": message, "commands": ["casp work next"]}
    if candidates:
        message = f"The queue is empty, and {counted(len(candidates), 'piece')} of work could be taken."
        command = shell_line("casp work find --take", candidates[0].id)
        return {"reason": "candidates", "message": message, "commands": [command]}
    message = "Nothing is queued. Add work with `casp plan new GOAL`, or `casp new prompt --slug NAME --queue`."
    if any(deferrals(project)):
        message += " `casp plan backlog` shows what is deferred, and `casp plan resume REF` takes it up."
    return {"reason": "nothing_found", "message": message, "commands": []}


def _ready(project: Project) -> list[Document]:
    held = project.plans.deferrals
    backlog = filter(None, map(project.queue.find, project.state.names("phases_backlog")))
    due = sorted((p for p in held if held[p].is_due(project.today)), key=lambda prompt: str(held[prompt].until))
    return list(dict.fromkeys([*due, *(prompt for prompt in backlog if prompt.is_open and prompt not in held)]))


def _due_items(project: Project) -> Iterator[Candidate]:
    for node, deferral in deferrals(project):
        if isinstance(node, Item) and node.prompt.status == "shipped" and deferral.is_due(project.today):
            yield Candidate(node.ref, node.title, f"deferred until {deferral.until}: {deferral.note}")


def _backlog(project: Project) -> Iterator[Candidate]:
    shipped = set(project.state.names("phases_shipped"))
    for name, prompt in project.queue.listed("phases_backlog"):
        if name and not prompt and name not in shipped:
            yield Candidate(name, name, "in phases_backlog, with no prompt", name)


def _forgotten(project: Project) -> Iterator[Candidate]:
    reasons = {prompt: f"{prompt.path} is in no list and no chain" for prompt in unlisted(project)}
    for prompt, deferral in project.plans.deferrals.items():
        if is_forgotten(deferral, project.today):
            reasons[prompt] = f"deferred long ago, with no date: {deferral.note}"
    for prompt, reason in reasons.items():
        name = project.queue.id_of(prompt)
        yield Candidate(name, str(prompt.meta.get("title") or name), reason, name)


def _stale_facts(project: Project) -> Iterator[Candidate]:
    for name, reasons in facts.stale(facts.check(project)).items():
        yield Candidate(f"fact:{name}", f"Verify the fact {name}", "; ".join(reasons))


def _audit(project: Project) -> Iterator[Candidate]:
    if project.state.text("last_deep_audit"):
        found = history.audit(project)
        if found["watermarkOrphaned"]:
            yield Candidate("audit", f"Audit up to {found['head']}", "last_deep_audit is not in the history of HEAD")
        elif not all(map(project.state.owns, found["files"])):
            reason = f"{counted(found['unauditedCount'], 'commit')} since {found['watermark']}"
            yield Candidate("audit", f"Audit up to {found['head']}", reason)


def _survey(project: Project) -> tuple[dict[str, Candidate], list[dict[str, str]]]:
    """The candidates by id, and each source that failed."""
    runner = Runner(project)
    own = (_due_items, _backlog, _forgotten, _stale_facts, _audit)
    sources: list[tuple[str, Callable[[Any], Any], object]] = [(source.__name__[1:], source, project) for source in own]
    sources += [
        (plugin.name, source, runner.facts) for plugin in runner.registry.plugins for source in plugin.work_sources
    ]
    offered: dict[str, Candidate] = {}
    failures = []
    for name, source, subject in sources:
        try:
            for candidate in source(subject):
                if not (isinstance(candidate, Candidate) and all(isinstance(field, str) for field in candidate[:3])):
                    raise TypeError(f"a work source must give casp.Candidate records of text, not {candidate!r}")
                offered.setdefault(candidate.id, candidate)
        except (Exception, SystemExit) as error:
            failures.append({"source": name, "error": describe(error)})
    return offered, failures


def _take(changes: ChangeSet, candidate: Candidate) -> None:
    project = changes.project
    if isinstance(item := project.plans.find(candidate.id), Item):
        move_item_to_new_phase(changes, item)
        return
    name = candidate.phase or slug_from(candidate.title)
    phase = known_phase(project, name)
    if phase and phase.prompt and phase.prompt.is_open:
        enqueue(changes, [phase.prompt.path])
        return
    if phase and (phase.prompt or phase.id in project.state.names("phases_shipped")):
        # Work such as an audit recurs, and ids are never reused.
        name = slug_from(f"{name} {project.today} {project.git.short('HEAD')}")
    elif phase:
        name = phase.id
    path = draft_phase(changes, name, candidate.title)
    changes.set_meta(path, title=candidate.title, reason=candidate.reason)
    enqueue(changes, [path])
