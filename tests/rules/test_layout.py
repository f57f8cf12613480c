import ast
from graphlib import TopologicalSorter
from pathlib import Path

import rulelab.rules

FOLDER = Path(rulelab.rules.__file__).parent


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rulelab."):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_rules_import_no_learner_and_make_no_circle():
    graph = {}
    for path in FOLDER.rglob("*.py"):
        parts = path.relative_to(FOLDER).with_suffix("").parts
        graph[".".join(["rulelab.rules", *parts]).removesuffix(".__init__")] = {*imported_by(path)}
    TopologicalSorter(graph).prepare()  # raises at a circle
    layers = {name.split(".")[1] for names in graph.values() for name in names}
    assert layers == {"errors", "output", "progress", "text", "statistics", "data", "rules"}
