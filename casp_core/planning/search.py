"""Finding the plan that already exists, by the words that it shares with a text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from casp_core.model.documents import Document
from casp_core.model.evidence import split
from casp_core.model.logs import declared_phases, listed
from casp_core.model.plans import Plan
from casp_core.model.project import Project
from casp_core.planning.naming import words_of

_FILLER = """a all an and are as at be by can for from in into is it its of on or our s so that the their them to we
when with add allow build create get have implement introduce let make new provide support"""
_FILLERS = frozenset(_FILLER.split())
_ENDINGS = r"(?<=\w{3})(?:ations?|ions?|ings?|ements?|als?|ed|es|e|ly)?(?:(?<!s)s)?$"
_UNDOING = "remove drop delete disable deprecate retire revert stop no not without 删除 移除 取消 禁用 削除 廃止"
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""The letters of Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words."""
_WEIGHTS = {"goal": 4, "links": 3, "titles": 2, "logs": 1}


class Match(NamedTuple):
    plan: Plan
    score: float
    matched: dict[str, list[str]]
    """The text's words that were found in the goal, the titles, the links and the logs."""
    is_same: bool
    """Whether the text states this plan's goal again."""


def _stem(word: str) -> str:
    bare = re.sub(_ENDINGS, "", re.sub(r"(?<=\w\w)ie[sd]$", "y", word))
    return re.sub(r"(?<=\w\w)([^\W\d])\1$", r"\1", re.sub(r"(?<=\w{3})(?:at|(?<=u)s)$", "", bare))


def _with_pairs(words: list[str]) -> Iterator[str]:
    """Where a script marks no words, each pair of neighbouring letters stands for one."""
    for word in words:
        for position, run in enumerate(re.split(f"({_UNSPACED}+)", word)):
            if position % 2 and len(run) > 1:
                yield from map("".join, pairwise(run))
            elif run:
                yield run


def terms(text: str) -> dict[str, str]:
    """The stem of each word that carries meaning, with the word."""
    words = dict.fromkeys(words_of(text) if text.isascii() else _with_pairs(words_of(text)))
    return {_stem(word): word for word in [word for word in words if word not in _FILLERS] or words}


def same_work(goal: str, other: str) -> bool:
    """One goal restates or narrows the other. A word swapped for another, as CSV for PDF, is other work."""
    ours, theirs, undoing = terms(goal).keys(), terms(other).keys(), terms(_UNDOING).keys()
    shared, either = len(ours & theirs), len(ours | theirs)
    if not either:
        return goal.strip() == other.strip()
    if bool(ours & undoing) != bool(theirs & undoing):
        return False
    if ours <= theirs or theirs <= ours:
        return shared == either or (shared >= 2 and shared / either >= 0.5)
    return shared / either >= 0.7


def _logs_by_prompt(project: Project) -> dict[Document | None, set[Document]]:
    found: dict[Document | None, set[Document]] = {}
    for log in project.logs.values():
        for name in declared_phases(log):
            found.setdefault(project.queue.find(name), set()).add(log)
    return found


def _texts(project: Project, plan: Plan, declaring: dict[Document | None, set[Document]]) -> dict[str, str]:
    items = [item for prompt in plan.phases for item in project.plans.items_of(prompt)]
    names = [path.rpartition("/")[2] for prompt in plan.phases for path in listed(prompt.meta.get("session_log"))]
    names += [value for item in items for kind, value in map(split, item.evidence) if kind == "session"]
    logs = {project.logs.get(name.removesuffix(".md")) for name in names}
    logs.update(log for prompt in plan.phases for log in declaring.get(prompt, ()))
    titles = [plan.slug, *(f"{prompt.slug} {prompt.meta.get('title') or ''}" for prompt in plan.phases)]
    titles += [item.title for item in items]
    parts = {"goal": [plan.goal], "links": plan.links, "titles": titles, "logs": [log.body for log in logs if log]}
    return {field: "\n".join(texts) for field, texts in parts.items()}


def find(project: Project, text: str, links: list[str] | None = None) -> list[Match]:
    """The best match first. A plan that has one of `links` is the same work, whatever its words."""
    wanted, matches = terms(text), []
    has_lone_letter = any(re.fullmatch(_UNSPACED, stem) for stem in wanted)
    declaring = _logs_by_prompt(project) if project.plans.plans else {}
    for plan in project.plans.plans.values():
        known = {field: terms(body) for field, body in _texts(project, plan, declaring).items()}
        for stems in known.values() if has_lone_letter else ():
            stems |= {letter: letter for pair in stems for letter in re.findall(_UNSPACED, pair)}
        found = {field: [word for stem, word in wanted.items() if stem in known[field]] for field in known}
        matched = {field: words for field, words in found.items() if words}
        if shared := [link for link in links or [text.strip()] if link in plan.links]:
            matched["links"] = shared
        weights = [max((_WEIGHTS[field] for field in known if stem in known[field]), default=0) for stem in wanted]
        is_same = bool(shared) or same_work(text, plan.goal)
        if matched or is_same:
            score = sum(weights) / (_WEIGHTS["goal"] * len(weights)) if weights else 0.0
            matches.append(Match(plan, round(score, 2), matched, is_same))
    return sorted(matches, key=lambda match: (not match.is_same, -match.score, match.plan.slug))
