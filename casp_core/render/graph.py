"""Phases, items and what waits on what, for Mermaid and Graphviz."""

import re

from casp_core.render.json_data import Json, plain
from casp_core.text import printable, shorten
from casp_core.views.graph import Graph, Node


def graph_json(graph: Graph) -> Json:
    edges = [{"from": edge.start, "to": edge.end, "kind": edge.kind} for edge in graph.edges]
    return {"nodes": plain(graph.nodes), "edges": edges}


def graph_text(graph: Graph, form: str) -> list[str]:
    names = {node.ref: f"n{n}" for n, node in enumerate(graph.nodes)}
    nodes = [(names[node.ref], _label(node), node.kind == "phase") for node in graph.nodes]
    edges = [(names[edge.start], names[edge.end], edge.kind == "part") for edge in graph.edges]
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


def _label(node: Node) -> str:
    name = f"{node.ref}: {shorten(node.title, 80)}" if node.title else node.ref
    return printable(f"{name} ({node.state})")
