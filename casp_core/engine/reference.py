"""The reference of plugins, providers, records and functions, read from their annotations and docstrings."""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from casp_core import __version__
from casp_core.engine.plugins import BUILT_IN, Plugin, Registry, installed
from casp_core.engine.provider import facts_of
from casp_core.engine.runner import Runner
from casp_core.engine.schema import record_classes
from casp_core.errors import CaspError
from casp_core.language.functions import FUNCTIONS, Function
from casp_core.language.types import FactType
from casp_core.text import suggestion

_RESULTS = {"same": "as given", "either": "as a or b", "flat": "list", "listed": "list"}


def reference(registry: Registry, only: str | None = None) -> dict[str, list[dict[str, Any]]]:
    whole = _reference(registry)
    names = [group["name"] for group in whole["providers"] + whole["records"]]
    if only and only not in names:
        raise CaspError(f"there is no provider or record '{only}'; {suggestion(only, names) or 'leave the name out'}")
    return {part: [group for group in groups if only in (None, group["name"])] for part, groups in whole.items()}


def plugin_reference(runner: Runner) -> list[dict[str, Any]]:
    """A plugin that the project does not list is not loaded, so only its name and package are known."""
    loaded, available = {plugin.name: plugin for plugin in runner.registry.plugins}, installed()
    packages = {
        name: " and ".join(f"{p.dist.name} {p.dist.version}" for p in points if p.dist)
        for name, points in available.items()
    }
    packages[BUILT_IN] = f"casp-core {__version__}"
    return [
        {
            "name": name,
            "package": packages.get(name),
            "installed": name in packages,
            "enabled": name == BUILT_IN or name in runner.settings.plugins,
            "error": runner.registry.problems.get(name, [None])[0],
            "providers": [provider.name for provider in plugin.providers],
            "rules": [code for code, rule in runner.rule_set.rules.items() if runner.rule_set.package_of(rule) == name],
            "commands": [command.__name__ for command in plugin.commands],
            "work_sources": [getattr(source, "__name__", name) for source in plugin.work_sources],
        }
        for name in sorted({*packages, *runner.settings.plugins}, key=lambda name: (name != BUILT_IN, name))
        for plugin in [loaded.get(name) or Plugin(name, [], [], [], [])]
    ]


def _reference(registry: Registry) -> dict[str, list[dict[str, Any]]]:
    schema = registry.schema
    providers = [
        {
            "name": name,
            "plugin": registry.plugin_of.get(name, BUILT_IN),
            "doc": _one_line(provider.__doc__),
            "facts": [
                _row(key + _parameters(schema[name][key]), repr(schema[name][key].result), fact.__doc__)
                for key, fact in facts_of(provider).items()
            ],
        }
        for name, provider in registry.providers.items()
    ]
    records = [
        {
            "name": found.name,
            "doc": _one_line(record.__doc__),
            "fields": [_row(key, repr(field), docs.get(key)) for key, field in found.fields.items()],
        }
        for record, found in record_classes(fact for facts in schema.values() for fact in facts.values()).items()
        for docs in [_field_docs(record)]
    ]
    functions = [
        _row(name + _arguments(function), _RESULTS.get(function.result, function.result), function.call.__doc__)
        for name, function in sorted(FUNCTIONS.items())
    ]
    return {"providers": providers, "records": records, "functions": functions}


def _row(name: str, kind: str, doc: str | None) -> dict[str, str]:
    return {"name": name, "type": kind, "doc": _one_line(doc)}


def _one_line(doc: str | None) -> str:
    return " ".join((doc or "").split())


def _parameters(fact: FactType) -> str:
    return "" if fact.parameters is None else f"({', '.join(f'{name}: {kind!r}' for name, kind in fact.parameters)})"


def _arguments(function: Function) -> str:
    parameters = inspect.signature(function.call).parameters.values()
    return f"({', '.join(p.name if p.default is p.empty else f'{p.name} = {p.default!r}' for p in parameters)})"


def _field_docs(record: type) -> dict[str, str | None]:
    """Python keeps a property's docstring, but an attribute's is only in the source."""
    docs = {name: member.__doc__ for name, member in vars(record).items() if "property" in type(member).__name__}
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(record))).body
    except (OSError, TypeError, SyntaxError):
        return docs
    for field, below in pairwise(getattr(definition, "body", [])):
        match field, below:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                docs[name] = doc
    return docs
