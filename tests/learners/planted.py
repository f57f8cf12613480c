"""Tables whose classes follow known rules, and ways to read the cards that are fitted to them."""

import numpy as np
import pandas as pd
from scipy.special import expit


def planted_table(noise, rows=1500):
    """yes if (a = u and n >= 6) or (b = v and c = w), with a share of the classes flipped."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(list("uvw"), rows) for name in "abcd"})
    X["n"], X["m"] = rng.integers(0, 10, (2, rows))
    concept = (X["a"] == "u") & (X["n"] >= 6) | (X["b"] == "v") & (X["c"] == "w")
    return X, pd.Series(np.where(concept ^ (rng.random(rows) < noise), "yes", "no"))


def tangled(seed, rows=400):
    """Bumps, steps and interactions, so that an unconstrained card would rise and fall."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.integers(12, size=rows), "b": rng.normal(size=rows).round(1)})
    X["flag"] = (X["b"] + rng.normal(size=rows) > 0) * 1
    X["kind"] = rng.choice(list("uvwxyz"), rows)
    odds = rng.normal(size=12)[X["a"]] + X["b"] * rng.normal(size=6)[pd.factorize(X["kind"])[0]]
    odds += rng.normal(size=2) @ [X["flag"], X["b"] * (X["a"] > 5)]
    return X.mask(rng.random(X.shape) < 0.08), rng.logistic(size=rows) < 2 * odds


def chance(card, X):
    model = card.rules_
    return model.probabilities(X)[:, model.classes.index(model.tables[0].label)]


def said(card):
    return {rule.body: rule.weight for rule in card.rules_}


def labelled(rate):
    return np.random.default_rng(1).random(len(rate)) < rate  # not the seed of the columns


def weak_signals(rows, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    chance = expit(0.4 * X.sum(axis=1) - 1)
    return X, rng.random(rows) < chance, chance
