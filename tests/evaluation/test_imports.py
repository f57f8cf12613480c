"""What start-up may load. A second's import is most of a short command's time."""

import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "experiments" / "format-1"


def loaded_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_a_holdout_and_holm_need_neither_scikit_learn_nor_scipy_stats():
    loaded = loaded_by(
        "from rulelab.data import folds\n"
        "from rulelab.evaluation import measures\n"
        "from rulelab.comparison import significance\n"
        "from rulelab.statistics.holm import holm\n"
        "folds.draw_folds(list('aabb'), holdout=0.5)\n"
        "holm([0.1, 0.2])"
    )
    assert "rulelab.evaluation.measures" in loaded
    assert not loaded & {"sklearn", "scipy.stats", "numba"}


@pytest.mark.parametrize(
    "arguments",
    [
        [str(FOLDER), str(FOLDER / "folds.csv"), "--show", "scores"],
        ["published:apriori-sd", "--show", "summary", "--show", "ranks", "--test", "wilcoxon"],
    ],
    ids=["folder", "published"],
)
def test_compare_needs_neither_scikit_learn_nor_numba(arguments):
    loaded = loaded_by(
        f"from rulelab.cli import main\nmain({['compare', *arguments]}, standalone_mode=False)"
    )
    assert "rulelab.reports.tables.views" in loaded
    assert not loaded & {"sklearn", "numba"}
