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
    return _dot(nodes, edges) if form == "dot" else _mermaid(nodes, edges)


def _dot(nodes: list[tuple[str, str, bool]], edges: list[tuple[str, str, bool]]) -> list[str]:
    lines = ["digraph plan {", "  rankdir=LR;"]
    for name, label, is_phase in nodes:
        text = label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  {name} [label="{text}", shape=box];' if is_phase else f'  {name} [label="{text}"];')
    for start, end, is_part in edges:
        lines.append(f"  {start} -> {end} [style=dotted];" if is_part else f"  {start} -> {end};")
    return [*lines, "}"]


def _mermaid(nodes: list[tuple[str, str, bool]], edges: list[tuple[str, str, bool]]) -> list[str]:
    lines = ["flowchart LR"]
    for name, label, is_phase in nodes:
        text = re.sub(r"[^\w .,:/()-]", lambda found: f"#{ord(found[0])};", label)
        lines.append(f'  {name}["{text}"]' if is_phase else f'  {name}("{text}")')
    for start, end, is_part in edges:
        lines.append(f"  {start} -.-> {end}" if is_part else f"  {start} --> {end}")
    return lines


def _label(node: dict[str, str]) -> str:
    name = f"{node['ref']}: {shorten(node['title'], 80)}" if node["title"] else node["ref"]
    return printable(f"{name} ({node['state']})")
