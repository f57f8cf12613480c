"""A tree's rules, against the tree's own predict_proba."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from rulelab import InputError, RuleModel
from rulelab.data.task import Task
from rulelab.learners.common.encoding import Encoder
from rulelab.learners.trees import tree_rules
from tests.tables import mixed_table


def converted(X, y, tree=None, weights=None):
    encoder = Encoder().fit(X)
    tree = tree or DecisionTreeClassifier(random_state=0)
    tree.fit(encoder.transform(X), y, sample_weight=weights)
    model = tree_rules(tree, encoder, Task.of(X, y, weights))
    return model, lambda rows: tree.predict_proba(encoder.transform(rows))


def noisy_table(seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(200, ("a", "b", "c")[: 2 + seed % 2], seed)
    X["town"] = rng.choice(list("klmnopqrst"), len(X))
    return X, y.where(rng.random(len(y)) < 0.7, rng.permutation(y))


def assert_counted(model, X, y):
    recounted = RuleModel.from_rules(model.rules, X, y)
    assert [(r.counts, r.correct, r.taken) for r in model] == [
        (r.counts, r.correct, r.taken) for r in recounted
    ]


@pytest.mark.parametrize("seed", range(8))
def test_rules_give_the_trees_probabilities_on_new_rows_with_gaps_and_new_labels(seed):
    X, y = noisy_table(seed)
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) if seed % 3 else None
    kind = ExtraTreeClassifier if seed == 7 else DecisionTreeClassifier
    tree = kind(min_samples_leaf=1 + seed, class_weight="balanced", random_state=seed)
    model, expected = converted(X, y, tree, weights)
    new, _ = noisy_table(seed + 100)
    new.loc[::3, "age"], new.loc[::4, "plan"], new.loc[::5, "town"] = np.nan, None, "elsewhere"
    assert len(model) == tree.get_n_leaves() > 5
    for rows in (X, new):
        np.testing.assert_allclose(model.probabilities(rows), expected(rows), atol=1e-12)
    used = slice(None) if weights is None else weights > 0
    assert_counted(model, X[used], y[used])


@pytest.mark.parametrize("seed", range(4))
def test_leaves_are_disjoint_without_gaps_and_sets(seed):
    X, y = noisy_table(seed)
    X = X.drop(columns="tags").fillna({"plan": "pro", "age": 30})
    model, _ = converted(X, y)
    assert (model.covers(X).sum(axis=1) == 1).all()
    for rule in model:
        columns = [c.column for c in rule.conditions if c.column != "town"]
        assert len(columns) == len(set(columns))
        assert all(len(c.values) <= 4 for c in rule.conditions)


@pytest.mark.parametrize("seed", range(6))
def test_no_training_row_changes_side_where_float32_is_too_coarse(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "close": 1 + rng.integers(0, 60, 150) * 3e-8,
            "large": 2.0**26 + rng.integers(0, 60, 150),
            "wild": rng.choice([-np.inf, np.inf, np.nan, 0.1, 1 / 3, -1e30, 1e-30], 150),
            "moment": pd.Timestamp("2024-05-01") + pd.to_timedelta(rng.integers(0, 2e6, 150), "ms"),
        }
    )
    y = rng.integers(0, 2, 150)
    model, expected = converted(X, y)
    np.testing.assert_allclose(model.probabilities(X), expected(X), atol=1e-12)
    assert_counted(model, X, y)


@pytest.mark.parametrize("seed", range(6))
def test_a_tree_that_got_the_frame_itself_keeps_its_own_way_with_gaps(seed):
    def table(rng):
        X = pd.DataFrame(rng.integers(0, 9, (200, 3)) / 10, columns=list("abc"))
        X[["a", "b"]] = X[["a", "b"]].mask(rng.random((200, 2)) < 0.2)
        grades = pd.Categorical(rng.integers(1, 12, 200))
        return X.assign(flag=rng.random(200) < 0.5, grade=grades)

    rng = np.random.default_rng(seed)
    X, new = table(rng), table(rng)
    y = X["a"].isna() ^ (rng.random(200) < 0.2)
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=0).fit(X, y)
    model = tree_rules(tree, None, Task.of(X, y))
    for rows in (X, new):
        np.testing.assert_allclose(model.probabilities(rows), tree.predict_proba(rows), atol=1e-12)
    assert_counted(model, X, y)


@pytest.mark.parametrize(
    ("cells", "y", "bodies"),
    [
        ([1.4, 1.9, 3.0, 3.3, 5.1], "aabba", ["x <= 2.4", "2.4 < x <= 4.2", "x > 4.2"]),
        ([1 / 3, 2 / 3], "ab", ["x <= 0.5", "x > 0.5"]),
        ([1, 2, 3, 9, None], "aaaba", ["x > 6", "true"]),
        (pd.to_datetime(["2024-01-01", "2024-01-04"]), "ab", ["x <= 2024-01-02", "x > 2024-01-02"]),
        (list("uuuvvwz"), "aaabbcc", ["x = u", "x = v", "x is none of u, v"]),
        ([{"p"}, {"p", "q"}, {"q"}, set()], "aabb", ["x contains p", "true"]),
    ],
)
def test_conditions_read_in_the_users_own_terms(cells, y, bodies):
    model, _ = converted(pd.DataFrame({"x": cells}), list(y))
    assert [rule.body for rule in model] == bodies


def test_a_gap_in_a_column_that_had_none_gets_the_shares_of_all_rows():
    model, _ = converted(pd.DataFrame({"x": [1, 2, 3, 4]}), list("aaab"))
    assert model.probabilities(pd.DataFrame({"x": [np.nan]})).tolist() == [[0.75, 0.25]]


def test_classes_may_be_numbered_and_must_be_explained_where_that_is_unclear():
    X = pd.DataFrame({"x": np.arange(22) // 2 / 2})
    task = Task.of(X, [str(n // 2) for n in range(22)])  # "10" sorts before "2"
    tree = DecisionTreeClassifier().fit(X, task.y)
    with pytest.raises(InputError, match="numbered="):
        tree_rules(tree, None, task)
    assert [r.label for r in tree_rules(tree, None, task, numbered=True)] == [*map(str, range(11))]
    with pytest.raises(InputError, match="not those of the data"):
        tree_rules(tree, None, Task.of(X, ["u", "v"] * 11))
    with pytest.raises(InputError, match="one class"):
        tree_rules(DecisionTreeRegressor().fit(X, task.y), None, task)


def test_encoded_columns_have_readable_names_of_their_own():
    X = pd.DataFrame({"colour": ["red", "blue"] * 2, "colour=red": [1.5, 2, 2, 1]})
    encoder = Encoder().fit(X)
    assert list(encoder.get_feature_names_out()) == ["colour=blue", "colour=red (2)", "colour=red"]
    assert encoder.transform(X)[0].tolist() == [0, 1, 1.5]
