"""CART is scikit-learn's tree. tests/learners/test_trees.py has the conversion."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from rulelab import CART
from rulelab.learners.common.encoding import Encoder


def table(rows=500):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)).round(2), columns=list("abcd"))
    return X, np.digitize(X["a"] * X["b"] + rng.normal(0, 0.5, rows), [-0.3, 0.3])


@pytest.mark.parametrize(
    ("given", "implied"),
    [
        ({}, {"max_leaf_nodes": 16, "min_samples_leaf": 5}),
        ({"max_depth": 7}, {"min_samples_leaf": 5}),
        ({"ccp_alpha": 0.004, "criterion": "entropy"}, {"min_samples_leaf": 5}),
        ({"max_leaf_nodes": None, "min_samples_leaf": 1, "random_state": 3}, {}),
    ],
)
def test_it_answers_as_the_tree_with_the_same_settings(given, implied):
    X, y = table()
    tree = DecisionTreeClassifier(**{"random_state": 0} | given | implied).fit(X[:400], y[:400])
    model = CART(**given).fit(X[:400], y[:400])
    assert len(model.rules_) == tree.get_n_leaves() >= 16
    np.testing.assert_allclose(model.predict_proba(X), tree.predict_proba(X), atol=1e-12)


def test_the_tree_chooses_the_side_for_missing_numbers():
    X, y = table()
    X.loc[(y == 2) & (X["c"] > 0), "d"], X.loc[::7, "a"] = np.nan, np.nan
    tree = DecisionTreeClassifier(max_depth=5, min_samples_leaf=5, random_state=0)
    model = CART(max_depth=5).fit(X[:400], y[:400])
    assert any("d is missing" in rule.body for rule in model.rules_)
    expected = tree.fit(X[:400], y[:400]).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-12)


def test_a_leaf_has_its_least_size_in_rows_and_in_weight():
    X, y = table()
    weights = np.random.default_rng(1).choice([0, 1, 50], len(y))
    rules = CART(max_leaf_nodes=None).fit(X, y, sample_weight=weights).rules_
    covers = rules.covers(X)
    assert [rule.rows for rule in rules] == covers[weights > 0].sum(axis=0).tolist()
    assert covers[weights > 0].sum(axis=0).min() >= 5
    assert (weights @ covers).min() >= 5 * weights[weights > 0].mean()


def test_numbers_beyond_float32_are_taken():
    X = pd.DataFrame({"x": [-1e300, 0.5, 2.5, 1e300] * 10})
    y = ["low", "mid", "mid", "high"] * 10
    assert CART().fit(X, y).predict(X).tolist() == y


@pytest.mark.filterwarnings("ignore:CART found no rule")
def test_a_wide_table_needs_no_dense_matrix(monkeypatch):
    X, y = table()
    X["zip"] = [f"z{n % 100 if n % 11 else 7}" for n in range(len(y))]
    X.loc[::9, "a"], y[X["zip"] == "z7"] = np.nan, 3
    matrix = Encoder().fit_transform(X)
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=5, random_state=0).fit(matrix, y)
    monkeypatch.setenv("RULELAB_MAX_SEARCH_MB", "0")
    model = CART(max_depth=4).fit(X, y)
    assert "zip" in model.rules_.columns
    np.testing.assert_allclose(model.predict_proba(X), tree.predict_proba(matrix), atol=1e-12)
