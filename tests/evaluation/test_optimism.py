"""Rules that were learned from noise get no figure that says otherwise."""

import re
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import rulelab
from rulelab import Scorecard
from tests.shell import run

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")
_CHANCE = 60  # and so far above it, on so few rows


@pytest.fixture(scope="module")
def noise():
    """The first table of noise in which the search finds a card that seems good."""
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(random.normal(size=(100, 60)).round(2)).add_prefix("c")
        y = pd.Series(random.integers(2, size=100), name="y")
        card = Scorecard(rules=[rule.wording for rule in Scorecard().fit(X, y).rules_])
        if card.rules and cross_val_score(card, X, y, scoring="roc_auc").mean() > 0.68:
            return X, y, card.rules
    raise AssertionError("no card was found")


@pytest.mark.parametrize("nudge", [0, 0.011])
def test_a_copy_of_a_card_is_recognised_though_its_thresholds_have_moved(noise, nudge):
    X, y, rules = noise
    rules = [re.sub(r"(?<!\S)-?[\d.]+", lambda n: f"{float(n[0]) + nudge:g}", r) for r in rules]
    found = rulelab.validate(Scorecard(rules=rules), X, y, folds=3)
    assert found.auc.value < _CHANCE
    assert found.accuracy.value < _CHANCE


def test_an_exported_card_gets_an_honest_figure_or_none(noise, tmp_path):
    X, y, _ = noise

    def refit(rows, *flags):
        rows.join(y).to_csv("rows.csv", index=False)
        return run("fit", "rows.csv", "--rules", "card.yaml", "-o", "m.json", *flags).stderr

    with chdir(tmp_path):
        rulelab.save(card := Scorecard().fit(X, y), "m.json")
        run("export", "m.json", "--to", "yaml", "-o", "card.yaml")
        refit(X, "--no-validate")
        run("export", "m.json", "--to", "yaml", "-o", "card.yaml")
        said = refit(X.iloc[::-1, ::-1].assign(more=1))
        assert float(re.search(r"(?m)^Scorecard +(.*?)%", said)[1]) < _CHANCE
        said = refit(X[list(card.rules_.columns)])  # among which a search cannot go wrong
    assert "no figures for unseen rows" in said
    assert "evaluate" in said
