"""Rules that were learned from noise get no figure that says otherwise."""

import re
from contextlib import chdir
from pathlib import Path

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
        if rules := [rule.wording for rule in Scorecard().fit(X, y).rules_]:
            if cross_val_score(Scorecard(rules=rules), X, y, scoring="roc_auc").mean() > 0.68:
                return X, y, rules
    raise AssertionError("no card was found")


def test_a_copy_of_a_card_is_recognised(noise):
    X, y, rules = noise
    found = rulelab.validate(Scorecard(rules=rules), X, y)
    assert found.auc.value < _CHANCE
    assert found.accuracy.value < _CHANCE


def test_an_exported_card_gets_an_honest_figure_or_none(noise, tmp_path):
    X, y, _ = noise

    def refit(rows):
        rows.join(y).to_csv("rows.csv", index=False)
        return run("fit", "rows.csv", "--rules", "card.yaml", "-o", "m.json").stderr

    with chdir(tmp_path):
        rulelab.save(card := Scorecard().fit(X, y), "m.json")
        for rows in (X, X.iloc[::-1, ::-1].assign(more=1)):  # the second is exported twice
            Path("card.yaml").write_text(run("export", "m.json", "--to", "yaml").stdout)
            assert float(re.search(r"(?m)^Scorecard +(.*?)%", refit(rows))[1]) < _CHANCE
        said = refit(X[list(card.rules_.columns)])  # among which a search cannot go wrong
    assert "no figures for unseen rows" in said
    assert "evaluate" in said
