import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import Discretizer
from rulelab.data import memo
from rulelab.data.cuts.rounding import shortest_between

# Weka 3.9.7's supervised Discretize on the whole of each data set.
WEKA = json.loads(Path(__file__).with_name("weka-cuts.json").read_text())


@pytest.mark.parametrize("dataset", WEKA)
@pytest.mark.parametrize("method", ["kononenko", "fayyad-irani"])
def test_mdl_cuts_equal_wekas(dataset, method):
    assert Discretizer(method).fit(*rulelab.load_dataset(dataset)).cuts_ == WEKA[dataset][method]


def test_mdl_ignores_missing_rows():
    X = pd.DataFrame({"n": [1, 2, 3, 4, 5, 6, 7, 8, np.nan, np.nan]})
    assert Discretizer().fit(X, list("aaaabbbbab")).cuts_ == {"n": [4.5]}


@pytest.mark.parametrize(
    ("method", "expected"),
    [("equal-width", [3.25, 5.5, 7.75]), ("equal-frequency", [2.5, 5.5, 7.5])],
)
def test_each_value_falls_in_exactly_one_bin(method, expected):
    discretizer = Discretizer(method, bins=4).fit(pd.DataFrame({"n": range(1, 11)}))
    assert discretizer.cuts_ == {"n": expected}
    binned = discretizer.transform(pd.DataFrame({"n": [-5, *expected, 99, np.nan]}))["n"]
    assert binned.cat.codes.tolist() == [0, 0, 1, 2, 3, -1]
    assert binned[0] == f"(-inf, {expected[0]}]"


def test_float_noise_makes_no_bin():
    X = pd.DataFrame({"n": [0.3, 0.1 + 0.2, 1] * 8})
    assert Discretizer("equal-frequency", bins=4).fit(X).cuts_ == {"n": [0.65]}


@pytest.mark.parametrize("method", ["equal-width", "equal-frequency"])
def test_close_cuts_have_different_labels(method):
    X = pd.DataFrame({"n": 2 + np.arange(1, 9) / 1e6})
    assert Discretizer(method, bins=4).fit_transform(X)["n"].value_counts().tolist() == [2] * 4


def test_transform_leaves_its_input_and_other_columns_alone():
    X = pd.DataFrame({"n": [1.0, 2.0], "a": ["u", "v"]})
    assert Discretizer("equal-width", bins=2).fit_transform(X)["a"].tolist() == ["u", "v"]
    assert X["n"].tolist() == [1.0, 2.0]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("kononeko", "Did you mean 'kononenko'"),
        ({"name": "equal-width", "bins": 1}, "from 2"),
        ({"name": "equal-width", "bin": 3}, "Did you mean 'bins'"),
    ],
)
def test_a_bad_discretizer_is_refused(spec, message):
    with pytest.raises(rulelab.InputError, match=message):
        Discretizer.of(spec)


@pytest.mark.parametrize(
    ("below", "above", "cut"), [(40, 62, 50), (0.52, 0.535, 0.53), (1, np.nextafter(1, 2), 1)]
)
def test_a_readable_cut_is_short_and_separates(below, above, cut):
    assert shortest_between(below, above) == cut


def test_columns_come_out_in_the_fitted_order_under_their_own_labels():
    X = pd.DataFrame({0: [1.0, 2.0], 1: [10.0, 20.0]})
    binned = Discretizer("equal-width", bins=2).fit(X).transform(X[[1, 0]])
    assert binned.iloc[0].to_dict() == {0: "(-inf, 1.5]", 1: "(-inf, 15]"}
    assert list(binned) == [0, 1]


def test_an_interval_holds_the_value_that_ends_it():
    X = pd.DataFrame({"n": [0, 0.1, 0.2, 0.3]})
    assert Discretizer("equal-width", bins=3).fit_transform(X)["n"][1] == "(-inf, 0.1]"


class AtForty(rulelab.Discretizer):
    def find_cuts(self, task):
        return {name: [40.0] for name in super().find_cuts(task)}


@pytest.mark.parametrize(
    "rules",
    [
        lambda X, y, **given: list(rulelab.mine_rules(X, y, 0.03, 0.6, 2, **given)["rule"]),
        lambda X, y, **given: rulelab.AprioriSD(min_confidence=0.6, **given).fit(X, y).rules_,
        lambda X, y, **given: rulelab.SubgroupMiner(**given).fit(X, y).rules_,
    ],
)
def test_a_subclass_shares_nothing_with_a_default_fit(rules):
    X, y = rulelab.load_dataset("diabetes")
    memo.forget()
    plain = rules(X, y)
    own = rules(X, y, discretizer=AtForty())
    assert own != plain
    memo.forget()
    assert rules(X, y, discretizer=AtForty()) == own
    assert rules(X, y) == plain
