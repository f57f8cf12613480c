import ast
from pathlib import Path

import rulelab
from rulelab.experiments.plugins import versions

PACKAGE = Path(rulelab.__file__).parent
# These refuse, name or write things.
NO_BEARING = {
    f"{name}.py"
    for name in ["drafts", "errors", "limits", "moved", "output", "progress", "resources"]
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rulelab"):
            stem = PACKAGE.parent.joinpath(*node.module.split("."))
            stems = [stem, *(stem / alias.name for alias in node.names)]
            yield from filter(Path.is_file, (stem.with_suffix(".py") for stem in stems))


def test_the_engines_version_covers_all_that_a_cell_imports():
    hashed = {path for pattern in versions._ENGINE for path in PACKAGE.glob(pattern)}
    assert {
        PACKAGE / "experiments/execution/compute.py",
        PACKAGE / "learners/prie/hull.py",
    } <= hashed
    needed = {module for path in hashed for module in imported_by(path)}
    assert {path.relative_to(PACKAGE).as_posix() for path in needed - hashed} <= NO_BEARING
