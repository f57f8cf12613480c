import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rulelab import InputError, RulelabWarning
from rulelab.data.task import Task
from tests.tables import mixed_table

X, Y = pd.DataFrame({"n": [1, 2, 3, 4]}), pd.Series(["a", "b", "a", "b"])


def test_weights_and_groups_leave_with_the_rows_that_have_no_class():
    y = pd.Series(["a", None, "a", "b"], index=[9, 8, 7, 6])
    with pytest.warns(RulelabWarning, match="1 row"):
        task = Task.of(X, y, [1, None, 0.5, 2], pd.Series(["z", None, "k", "z"]))
    assert task.weights.tolist() == [1, 0.5, 2]
    assert task.groups.tolist() == [0, 1, 0]
    assert task.target.counts.tolist() == [2, 1]
    assert task.target.sizes(task.weights).tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"weights": [1, 2, 3]}, "one value for each of the 4 rows"),
        ({"weights": np.ones((4, 2))}, "one value for each"),
        ({"weights": [1, 1, np.nan, 1]}, "missing for 1 row.*row 3"),
        ({"weights": pd.array([1, 1, None, 1], "Int64")}, "missing for 1 row"),
        ({"weights": [1, -2, 1, 1]}, "not negative, but holds -2"),
        ({"weights": [1, np.inf, 1, 1]}, "finite"),
        ({"weights": [0, 0, 0, 0]}, "zero for every row"),
        ({"weights": list("abcd")}, "must hold numbers"),
        ({"weights": pd.date_range("2020", periods=4)}, "must hold numbers"),
        ({"groups": [1, 2]}, "groups needs one value for each"),
        ({"groups": ["p", None, "q", "q"]}, "groups is missing.*row 2"),
    ],
)
def test_bad_weights_and_groups_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Task.of(X, Y, **given)


def test_a_subset_is_the_task_of_those_rows():
    X, y = mixed_table()
    weights, groups, keep = np.arange(1.0, 301), np.arange(300) // 7, np.arange(300) % 3 > 0
    part = Task.of(X, y, weights, groups).subset(keep)
    assert part.content_key == Task.of(X[keep], y[keep], weights[keep], groups[keep]).content_key
    assert Task.of(X, y).subset((y == "leave").to_numpy()).target.counts.tolist() == [150, 0]


def test_the_key_tells_weights_groups_and_classes_apart():
    tasks = [
        Task.of(X, Y),
        Task.of(X, Y.str.upper()),
        Task.of(X, Y, [1, 1, 1, 2]),
        Task.of(X, Y, [1, 1, 2, 1]),
        Task.of(X, Y, groups=[1, 1, 2, 2]),
        Task.of(X, Y, groups=[1, 2, 1, 2]),
    ]
    assert len({task.content_key for task in tasks}) == len(tasks)


def test_a_task_and_discover_load_neither_scikit_learn_nor_scipy_stats():
    program = (
        "import sys; from rulelab.cli import main; "
        "main(['discover', 'diabetes'], standalone_mode=False); "
        "assert not {'sklearn', 'scipy.stats'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "plas" in done.stdout
