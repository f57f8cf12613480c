"""The order of a table's rows, and for a card and subgroups that of its columns, plays no part."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import rulelab
from rulelab.data.order import row_order
from rulelab.data.task import Task
from rulelab.learners.registry import LEARNERS, learner_class
from rulelab.learners.scorecard.losses import Logistic
from tests.learners.planted import tangled
from tests.tables import mixed_table, numeric_table, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

X, Y = mixed_table(400)
Y = Y.where(np.arange(400) % 5 > 0, Y[::-1].to_numpy())
ROWS = np.random.default_rng(0).permutation(400)
WEIGHTS, GROUPS = 1.0 + np.arange(400) % 3, np.arange(400) // 2


@given(seeds)
def test_the_order_is_that_of_sorting_by_every_column(seed):
    X, y = numeric_table(seed)
    wide = pd.concat(
        [X.add_suffix(str(n)).sample(frac=1, random_state=n // 8) for n in range(12)],
        axis=1,
        ignore_index=True,
    )
    task = Task.of(wide, y)
    keys = np.column_stack([*map(task.table.keys, reversed(task.table.columns)), task.y])
    np.testing.assert_array_equal(keys[row_order(task)], keys[np.lexsort(keys.T[::-1])])


@pytest.mark.parametrize("name", LEARNERS)
def test_no_learner_heeds_the_order_of_the_rows(name):
    first, second = (learner_class(name)().fit(X.take(r), Y[r]) for r in (range(400), ROWS))
    np.testing.assert_allclose(first.predict_proba(X), second.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("params", [{}, {"search_rows": 150}])
@pytest.mark.parametrize("roles", [(), (WEIGHTS, GROUPS)], ids=["plain", "roles"])
def test_a_card_is_the_same(params, roles):
    card = rulelab.Scorecard(**params).fit(X, Y, *roles).rules_
    other = rulelab.Scorecard(**params).fit(X.iloc[ROWS, ::-1], Y[ROWS], *(r[ROWS] for r in roles))
    assert len(card) > 1
    assert str(card) == str(other.rules_)


@settings(max_examples=15)
@given(seeds)
def test_and_so_is_a_card_with_lines_on_several_columns(seed):
    (X, y), rng = tangled(seed, 2000), np.random.default_rng(seed)
    rows, names = rng.permutation(len(y)), dict(zip(X, rng.permutation(list("pqrs")), strict=True))
    other = X.iloc[:, rng.permutation(4)].rename(columns=names)
    first, second = (
        rulelab.Scorecard().fit(X, y),
        rulelab.Scorecard().fit(other.take(rows), y[rows]),
    )
    assert np.array_equal(first.predict_proba(X), second.predict_proba(other))


def test_whatever_the_columns_names_and_units():
    other = X.assign(spend=X["spend"] * 100).set_axis(list("zyxwvu"), axis=1)
    first, second = (rulelab.Scorecard().fit(each, Y).predict_proba(each) for each in (X, other))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("is_numeric", [False, True])
def test_subgroups_are_the_same_and_held_out_on_the_same_rows(is_numeric):
    y = (Y == "leave") * 3 + np.sin(np.arange(400)) if is_numeric else Y
    found, other = rulelab.discover(X, y), rulelab.discover(X.iloc[ROWS, ::-1], y[ROWS])
    assert len(found)
    assert found.to_frame().equals(other.to_frame())
    assert sorted(ROWS[other.held_out]) == list(found.held_out)
    held = found.rules.covers(X)[found.held_out].sum(axis=0)
    for line, rows in zip(found.table().texts(), held, strict=True):
        assert line[found.table().header.index("held out")] == str(rows)


def test_so_are_the_figures_on_unseen_rows():
    first = rulelab.validate(rulelab.Scorecard(), X, Y, folds=2)
    second = rulelab.validate(rulelab.Scorecard(), X.iloc[ROWS, ::-1], Y[ROWS], folds=2)
    assert first.figures == second.figures


@pytest.mark.parametrize("conditions", [None, 6])
@pytest.mark.parametrize("rows", [800, 900, 1000])
def test_a_card_does_not_turn_on_how_a_processor_rounds(monkeypatch, rows, conditions):
    X, y = (part[:rows] for part in rulelab.load_dataset("german"))
    exact, rng = Logistic.gradient_hessian, np.random.default_rng(0)

    def blurred(*arguments):
        return [
            (own * rng.normal(1, 1e-6, len(own))).astype(own.dtype) for own in exact(*arguments)
        ]

    monkeypatch.setattr(Logistic, "gradient_hessian", blurred)
    cards = {str(rulelab.Scorecard(max_conditions=conditions).fit(X, y).rules_) for _ in range(6)}
    assert len(cards) == 1
