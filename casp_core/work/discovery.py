"""Looking for work when the queue is empty."""

from collections.abc import Sequence

from casp_core.engine.hooks import Candidate
from casp_core.engine.plugin_calls import describe
from casp_core.engine.runner import Runner
from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet
from casp_core.model.documents import Document
from casp_core.model.items import Item
from casp_core.model.project import Project
from casp_core.planning.deferral import enqueue, move_item_to_new_phase
from casp_core.planning.drafting import draft_phase
from casp_core.planning.naming import known_phase, slug_from
from casp_core.planning.validation import validate
from casp_core.text import counted, shell_line, suggestion
from casp_core.work.answer import Discovery, FailedSource, Step

_SHOWN = 100


def find(changes: ChangeSet, take: Sequence[str]) -> tuple[Discovery, Step]:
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
    return Discovery(queued, rest[:_SHOWN], len(rest[_SHOWN:]), failures), _advice(changes.project, queued, rest)


def _advice(project: Project, queued: list[str], candidates: list[Candidate]) -> Step:
    if queued and project.head:
        return Step("queued", f"{queued[0]} is next.", ["casp work next"], queued[0])
    if candidates:
        message = f"The queue is empty, and {counted(len(candidates), 'piece')} of work could be taken."
        return Step("candidates", message, [shell_line("casp work find --take", candidates[0].id)])
    message = "Nothing is queued. Add work with `casp plan new GOAL`, or `casp new prompt --slug NAME --queue`."
    if queued:
        message = f"Nothing is ready: {queued[0]} waits for work that is put off."
    if any(project.plans.deferred()):
        message += " `casp plan backlog` shows what is deferred, and `casp plan resume REF` takes it up."
    return Step("nothing_found", message, [])


def _ready(project: Project) -> list[Document]:
    held = project.plans.deferrals
    backlog = filter(None, map(project.queue.find, project.queue_state.backlog))
    due = sorted((p for p in held if held[p].is_due(project.today)), key=lambda prompt: str(held[prompt].until))
    return list(dict.fromkeys([*due, *(prompt for prompt in backlog if prompt.is_open and prompt not in held)]))


def _survey(project: Project) -> tuple[dict[str, Candidate], list[FailedSource]]:
    """The candidates by id, and each source that failed."""
    runner = Runner(project)
    offered: dict[str, Candidate] = {}
    failures = []
    for plugin in runner.registry.plugins:
        for source in plugin.work_sources:
            try:
                for candidate in map(_checked, source(runner.facts)):
                    offered.setdefault(candidate.id, candidate)
            except (Exception, SystemExit) as error:
                failures.append(FailedSource(plugin.name, describe(error)))
    return offered, failures


def _checked(candidate: object) -> Candidate:
    if not (isinstance(candidate, Candidate) and all(isinstance(field, str) for field in candidate[:3])):
        raise TypeError(f"a work source must give casp.Candidate records of text, not {candidate!r}")
    return candidate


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
    if phase and (phase.prompt or phase.id in project.queue_state.shipped):
        # Work such as an audit recurs, and ids are never reused.
        name = slug_from(f"{name} {project.today} {project.git.short('HEAD')}")
    elif phase:
        name = phase.id
    path = draft_phase(changes, name, candidate.title)
    changes.set_meta(path, title=candidate.title, reason=candidate.reason)
    enqueue(changes, [path])
