"""The built-in providers and rules, registered as any plugin's are."""

import casp_rules

import casp_core as casp
from casp_providers.documents import Frontmatter, Logs
from casp_providers.facts import RecordedFacts
from casp_providers.files import Clock, Files
from casp_providers.git import Git
from casp_providers.migrations import Migrations
from casp_providers.plans import Plans
from casp_providers.queue import Queue
from casp_providers.state import State


@casp.hookimpl
def casp_providers() -> list[type[casp.Provider]]:
    return [State, Frontmatter, Logs, Git, Files, Queue, Plans, RecordedFacts, Migrations, Clock]


@casp.hookimpl
def casp_rule_paths() -> list[str]:
    return [casp_rules.__path__[0]]
