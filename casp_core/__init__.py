"""casp keeps an AI coding agent's plan in git and proves it true.

Names are exported lazily, so that a command pays only for what it uses.
"""

__version__ = "1.0.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from casp_core.engine.api import check, open_facts
    from casp_core.engine.finding import Finding, Report
    from casp_core.engine.hooks import Candidate, hookimpl
    from casp_core.engine.provider import Facts, Provider, fact
    from casp_core.errors import CaspError, Malformed
    from casp_core.model.documents import Document
    from casp_core.model.project import Project
    from casp_core.text import printable

_HOMES = {
    "Candidate": "engine.hooks",
    "CaspError": "errors",
    "Document": "model.documents",
    "Facts": "engine.provider",
    "Finding": "engine.finding",
    "Malformed": "errors",
    "Project": "model.project",
    "Provider": "engine.provider",
    "Report": "engine.finding",
    "check": "engine.api",
    "fact": "engine.provider",
    "hookimpl": "engine.hooks",
    "open_facts": "engine.api",
    "printable": "text",
}

__all__ = [
    "Candidate",
    "CaspError",
    "Document",
    "Facts",
    "Finding",
    "Malformed",
    "Project",
    "Provider",
    "Report",
    "check",
    "fact",
    "hookimpl",
    "open_facts",
    "printable",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'casp_core' has no attribute {name!r}")
    return getattr(__import__(f"casp_core.{_HOMES[name]}", fromlist=[name]), name)
