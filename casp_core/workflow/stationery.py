"""The templates that ship with casp, and a project's own copies of them."""

import os
import re
import zlib
from datetime import date

from casp_core.project.project import Project

TEMPLATES_FOLDER = "casp/templates"
_SEAL = r"\n<!-- casp:scaffold ([0-9a-f]{8}) -->\s*\Z"


def shipped(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "templates", name), encoding="utf-8") as file:
        return file.read()


def sealed(text: str) -> str:
    """With a checksum of itself, by which any later casp can tell that nobody has edited it."""
    return f"{text}\n<!-- casp:scaffold {zlib.crc32(text.encode()):08x} -->\n"


def unsealed(text: str) -> str:
    return re.sub(_SEAL, "", text)


def is_unedited(text: str) -> bool:
    return sealed(unsealed(text)).strip() == text.strip()


def template(project: Project, name: str) -> str:
    path = f"{TEMPLATES_FOLDER}/{name}"
    return unsealed(project.read_text(path)) if project.exists(path) else shipped(name)


def fill(text: str, day: date, slug: str, *, title: str = "", serial: str = "", phase: str = "") -> str:
    """One pass, so that nothing in a value is read as a placeholder. What has no value stays."""
    values = {
        "YYYY-MM-DD": str(day),
        "YY-MM-DD-NNN": serial,
        "<id>-<slug>": slug,
        "<title>": " ".join(title.split()) or slug,
        "<phase-id>": phase,
    }
    return re.sub("|".join(values), lambda found: values[found[0]] or found[0], text)
