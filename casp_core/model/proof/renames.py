"""Which new prompt is an old one under another name. git cannot say, since prompts of one template are all alike."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from casp_core.model.documents import Document
from casp_core.model.items import items_in
from casp_core.model.template_files import own_lines

if TYPE_CHECKING:
    from casp_core.model.project import Project


def renames(project: "Project", gone: list[Document], added: list[Document]) -> Iterator[tuple[Document, Document]]:
    """A pair has one file name, or half of the old prompt's own lines and items."""

    def marks(prompt: Document) -> set[str]:
        return {*own_lines(project, prompt), *(f"{item.id} {item.title}" for item in items_in(prompt).values())}

    free = {prompt.stem.lower(): prompt for prompt in added}
    moved = [(prompt, free.pop(prompt.stem.lower())) for prompt in gone if prompt.stem.lower() in free]
    yield from moved
    holders: dict[str, list[str]] = {}
    for stem, prompt in free.items():
        for mark in marks(prompt):
            holders.setdefault(mark, []).append(stem)
    for prompt in sorted(set(gone).difference(old for old, _ in moved), key=lambda prompt: prompt.path):
        wanted = marks(prompt)
        shared = Counter(stem for mark in sorted(wanted) for stem in holders.get(mark, ()) if stem in free)
        for stem, count in shared.most_common(1):
            if 2 * count >= len(wanted):
                yield prompt, free.pop(stem)
