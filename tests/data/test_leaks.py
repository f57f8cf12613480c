import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab.data.leaks import find_leaks


def named(X, y, **options):
    return [leak.column for leak in find_leaks(X, y, **options)]


def noise(rows, columns=3, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


@pytest.mark.parametrize(("rows", "share"), [(600, 0.5), (3000, 0.03), (60_000, 0.001)])
def test_each_kind_of_leak_is_named_and_a_strong_honest_column_is_not(rows, share):
    random, X = np.random.default_rng(1), noise(rows)
    bad = random.random(rows) < share
    X["strong"] = X["x0"] + 2.5 * bad
    X["often missing"] = X["x1"].mask(random.random(rows) < np.where(bad, 0.7, 0.1))
    leaks = {
        "status": np.where(bad, "written off", random.choice(["open", "paid"], rows)),
        "loss": bad * random.uniform(1, 900, rows),
        "band": np.where(bad, 0, random.choice([-5, 5], rows)) + random.random(rows),
        "closed": pd.Series(pd.Timestamp("2024-01-01"), X.index).where(bad),
        "reason": pd.Series("moved", X.index).where(bad & (random.random(rows) < 0.75)),
        "tags": [{"a", "bailiff"} if each else {"a"} for each in bad],
    }
    assert named(X.assign(**leaks), bad) == list(leaks)


@pytest.mark.parametrize("rows", [2, 6, 12, 20, 40])
def test_chance_names_nothing_in_a_small_wide_table_sorted_by_class(rows):
    X = noise(rows, 300, seed=rows)
    X = pd.concat([X, X.round().add_suffix("r"), X.mask(X > 0).add_suffix("m")], axis=1)
    X["constant"] = 1.0
    for positives in (1, rows // 2):
        assert named(X, np.arange(rows) < positives) == []
    assert named(X, np.arange(rows), numeric=True) == []


def test_of_many_classes_a_column_must_settle_all():
    y = np.arange(400) % 4
    X = noise(400)
    assert named(X.assign(one=X["x0"] + 20 * (y == 0), every=X["x0"] + 20 * y), y) == ["every"]


def test_a_numeric_outcome_is_given_away_by_a_function_of_it_but_not_by_a_close_correlate():
    X = noise(2000)
    y = np.exp(X.pop("x0"))
    X = X.assign(tax=(0.2 * y).round(3), close=np.log(y) + 0.3 * X["x1"])
    assert named(X, y.mask(X["x2"] > 2), numeric=True) == ["tax"]


def test_copies_of_a_case_do_not_make_its_measurements_leaks():
    cases, y = noise(60), np.random.default_rng(0).integers(2, size=60)
    patient = np.repeat(np.arange(60), 30)
    X = cases.take(patient).assign(loss=(y * np.arange(1, 61))[patient])
    assert named(X, y[patient]) == ["loss"]
    assert named(X.assign(pulse=np.arange(1800) % 97), y[patient], groups=patient) == ["loss"]


@pytest.mark.parametrize("name", ["iris", "wine", "vote", "breast-w", "hypothyroid", "german"])
def test_an_easy_bundled_set_is_no_leak(name):
    assert named(*rulelab.load_dataset(name)) == []


def test_it_needs_no_scikit_learn():
    code = (
        "import sys, pandas as pd; from rulelab.data.leaks import find_leaks; y = [0, 1] * 50;"
        "assert find_leaks(pd.DataFrame({'a': y}), y) and 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
