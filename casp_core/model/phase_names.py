"""Matching a phase's name to a prompt by its letters and numbers alone."""

import re

from casp_core.model.documents import Document, slug_of
from casp_core.text import is_word_part


def normalized_name(name: str) -> str:
    """The letters and numbers alone. `1.1` stays apart from `11`, but a file may spell `0.4` as `04`.

    Digits without a letter say too little to match on.
    """
    numbers_apart = re.sub(r"(?<=\d)(?<!(?<!\d)0)[\W_]+(?=\d)", "\0", slug_of(name))
    bare = "".join(char for char in numbers_apart if char == "\0" or is_word_part(char))
    return bare if any(map(str.isalpha, bare)) else ""


def paired_by_normalized_name(names: list[str], prompts: set[Document]) -> dict[str, Document]:
    """Each name, in lower case, with the only prompt that has its letters and digits. A prompt takes one name."""
    alike: dict[str, list[Document]] = {}
    for prompt in prompts:
        alike.setdefault(normalized_name(prompt.stem), []).append(prompt)
    paired = {}
    for name in names:
        bare = normalized_name(name)
        if bare and len(alike.get(bare, ())) == 1:
            paired[name.lower()] = alike.pop(bare)[0]
    return paired
