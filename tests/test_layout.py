"""Imports run one way, in the order that docs/development.md gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_part_imports_only_from_those_above_it():
    page = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    order = re.findall(r"(?m)^\| `([a-z]+)` \|", page)
    assert set(order) == {path.parent.name for path in ROOT.glob("rulelab/*/__init__.py")}
    upward, users_of_papers = set(), set()
    for path in ROOT.glob("rulelab/*/**/*.py"):
        name = path.relative_to(ROOT / "rulelab").as_posix()
        own, tree = name.partition("/")[0], ast.parse(path.read_bytes())
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)):
            for alias in node.names:
                package, part, *_ = f"{node.module}.{alias.name}".split(".")
                if package == "rulelab" and part in order[order.index(own) + 1 :]:
                    upward.add(name)
                if (package, part) == ("rulelab", "papers") and own != "papers":
                    users_of_papers.add(name)
    assert not upward
    assert users_of_papers == {"cli/reproduce.py"}
