"""A card's probabilities mean what they say."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import rulelab


@pytest.mark.parametrize("shift", [-6.5, -4, 0])
def test_they_add_up_to_the_cases_however_rare(shift):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(4000, 6)))
    y = random.random(4000) < expit(X[0] + X[1].abs() + 2 * (X[2] > 1.5) + shift)
    card = rulelab.Scorecard().fit(X, y)
    assert len(card.rules_)
    assert card.predict_proba(X)[:, 1].sum() == pytest.approx(y.sum(), rel=0.02)


@pytest.mark.parametrize("name", ["glass", "car"])
def test_and_to_each_of_many_classes(name):
    X, y = rulelab.load_dataset(name)
    said = rulelab.Scorecard().fit(X, y).predict_proba(X).sum(axis=0)
    np.testing.assert_allclose(said, y.value_counts().sort_index(), rtol=0.03)


def test_a_small_table_gives_a_slope_of_one_on_the_other_rows():
    slopes = []
    for name in ("cmc", "yeast", "waveform", "german", "hypothyroid", "chess"):
        X, y = rulelab.load_dataset(name)
        y = (y == y.value_counts().index[1]).to_numpy()
        for seed in range(3):
            train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [600])
            card = rulelab.Scorecard().fit(X.take(train), y[train]).rules_
            said = logit(card.probabilities(X.take(test))[:, 1:])
            slopes.append(LogisticRegression(C=1e6).fit(said, y[test]).coef_.item())
    assert 0.9 < np.median(slopes) < 1.1
