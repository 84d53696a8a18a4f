"""Imports point only downward, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import s4vm_formula

PACKAGE = Path(s4vm_formula.__file__).parent
FLOORS = ["_core", "_fitting", "_tables", "_results", "_r", "_entry", "rbridge"]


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


def test_imports_point_only_downward():
    edges = [
        (FLOORS.index(module.split(".")[1]), FLOORS.index(imported.split(".")[1]), module)
        for module, imports in import_graph().items()
        for imported in imports
        if module.split(".")[1] in FLOORS
    ]
    assert any(own > other for own, other, _ in edges)
    assert [module for own, other, module in edges if own < other] == []


def test_there_is_no_import_cycle():
    graph = import_graph()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph) > 20
