"""Phases, items and what waits on what, for Mermaid and Graphviz."""

import re
from typing import Any

from casp_core.text import printable, shorten


def graph_data(view: dict[str, Any]) -> dict[str, list[dict[str, str]]]:
    """An edge runs from what comes first to what waits for it. A phase waits for its own items."""
    phases = [phase for plan in view["plans"] for phase in plan["phases"]] + view["unplanned"]
    nodes, edges = [], []
    for phase in (phase for phase in phases if phase["status"] != "archived"):
        state = "deferred" if phase["deferred"] else str(phase["status"])
        nodes.append({"ref": phase["id"], "kind": "phase", "title": phase["title"], "state": state})
        edges.append({"from": phase["after"], "to": phase["id"], "kind": "after"})
        for item in (item for item in phase["items"] if item["state"] != "removed"):
            nodes.append({"ref": item["ref"], "kind": "item", "title": item["title"], "state": item["state"]})
            edges += [{"from": ref, "to": item["ref"], "kind": "after"} for ref in item["after"]]
            edges.append({"from": item["ref"], "to": phase["id"], "kind": "part"})
    drawn = {node["ref"] for node in nodes}
    return {"nodes": nodes, "edges": [edge for edge in edges if edge["from"] in drawn]}


def graph_text(graph: dict[str, list[dict[str, str]]], form: str) -> list[str]:
    names = {node["ref"]: f"n{n}" for n, node in enumerate(graph["nodes"])}
    nodes = [(names[node["ref"]], _label(node), node["kind"] == "phase") for node in graph["nodes"]]
    edges = [(names[edge["from"]], names[edge["to"]], edge["kind"] == "part") for edge in graph["edges"]]
    if form == "dot":
        shapes = [f'  {name} [label="{_for_dot(label)}"{", shape=box" * is_phase}];' for name, label, is_phase in nodes]
        return [
            "digraph plan {",
            "  rankdir=LR;",
            *shapes,
            *(f"  {a} -> {b}{' [style=dotted]' * part};" for a, b, part in edges),
            "}",
        ]
    shapes = [
        ('  {}["{}"]' if is_phase else '  {}("{}")').format(name, _for_mermaid(label))
        for name, label, is_phase in nodes
    ]
    return ["flowchart LR", *shapes, *(f"  {a} {'-.->' if part else '-->'} {b}" for a, b, part in edges)]


def _label(node: dict[str, str]) -> str:
    return printable(f"{': '.join(filter(None, (node['ref'], shorten(node['title'], 80))))} ({node['state']})")


def _for_dot(label: str) -> str:
    return label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _for_mermaid(label: str) -> str:
    return re.sub(r"[^\w .,:/()-]", lambda found: f"#{ord(found[0])};", label)
