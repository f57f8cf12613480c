"""The runner's own cost: whole runs of cells that do next to nothing, at two sizes.

python benchmarks/runner_cost.py [CELLS ...]
"""

import os
import sys
import tempfile
import time

from rulelab.experiments.config import Config
from rulelab.experiments.runner import run_experiment


def cost_per_cell(cells: int, config: Config, folder: str) -> str:
    """Milliseconds of CPU, the worker's included, and of wall clock."""
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    results = run_experiment(config, folder, jobs=1)
    cpu, wall = sum(os.times()[:4]) - cpu, time.perf_counter() - wall
    assert not results.manifest.failures
    return f"{1000 * cpu / cells:8.2f} {1000 * wall / cells:8.2f}"


def main(sizes: list[int]) -> None:
    print(f"{'cells':>8} {'CPU ms':>8} {'wall ms':>8} {'stored:':>8} {'CPU ms':>8} {'wall ms':>8}")
    for cells in sizes:
        dummy = {"name": "sklearn.dummy.DummyClassifier", "encode": False}
        config = Config.of(
            {
                "datasets": ["iris"],
                "algorithms": [dummy | {"grid": {"random_state": list(range(10))}}],
                "validation": {"folds": 10, "repeats": cells // 100},
            }
        )
        with tempfile.TemporaryDirectory() as folder:
            fresh, stored = (cost_per_cell(cells, config, folder) for _ in range(2))
        print(f"{cells:8,} {fresh} {'':8} {stored}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 10_000])
