"""Imports point only downward, and never in a circle."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import s4vm_formula

PACKAGE = Path(s4vm_formula.__file__).parent
FLOORS = [
    *("_base", "_method", "_fitting", "_tables", "_labels", "_audit", "_inspect", "_model"),
    *("_selection", "_job", "_sklearn", "_r", "rbridge"),
]
# Of `_tables`.
STAGES = ["input", "formula", "text", "response", "design", "guidance", "arguments", "training"]


@cache
def import_graph():
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.glob("*/**/*.py")
    }
    graph = {}
    for module, path in paths.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, module.rpartition(".")[0])
                named |= {source, f"{source}.__init__", *(f"{source}.{a.name}" for a in node.names)}
        graph[module] = named & (paths.keys() - {module})
    return graph


@pytest.mark.parametrize(("folder", "order"), [("", FLOORS), ("_tables.", STAGES)])
def test_imports_point_only_downward(folder, order):
    floors = {
        module: order.index(part)
        for module in import_graph()
        if module.startswith(prefix := f"s4vm_formula.{folder}")
        and (part := module.removeprefix(prefix).split(".")[0]) not in ("datasets", "__init__")
    }
    edges = [(m, other) for m, named in import_graph().items() for other in named & floors.keys()]
    steps = {edge: floors[edge[0]] - floors[edge[1]] for edge in edges if edge[0] in floors}
    assert max(steps.values()) > 0
    assert [edge for edge, step in steps.items() if step < 0] == []


def test_there_is_no_import_cycle():
    graph = import_graph()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph) > 20
