"""CBA against the paper's definitions, worked through row by row."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from rulelab import CBA, RuleModel
from rulelab.data.task import Task
from rulelab.learners import cba
from rulelab.learners.common.c45 import pessimistic_error
from tests.tables import all_bodies, nominal_table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")


def plain_rules(X, y, min_support, min_confidence, max_candidates, prune):
    """CBA-RG: (body, class, rows) by precedence."""
    every = dict(all_bodies(X, None))
    bodies = [b for b in every if not any(every[test,].all() for test in b)]
    every[()] = np.ones(len(y), dtype=bool)

    def correct(body, label):
        return int((y[every[body]] == label).sum())

    def confidence(body, label):
        return Fraction(correct(body, label), int(every[body].sum()))

    def error(body, label):
        return pessimistic_error(every[body].sum() - correct(body, label), every[body].sum())

    frequent, least = [], Fraction(str(min_support)) * len(y)
    for length in range(1, X.shape[1] + 1):
        level = [(b, c) for c in sorted(set(y)) for b in bodies if len(b) == length]
        level = [ruleitem for ruleitem in level if correct(*ruleitem) >= least]
        if length > 1 and len(frequent + level) > (max_candidates or np.inf):
            break
        frequent += level
    rules = []
    for body, label in frequent:
        best = max(sorted(set(y)), key=lambda other: confidence(body, other))
        shorter = (body[:at] + body[at + 1 :] for at in range(len(body)))
        is_pruned = prune and any(error(body, label) > error(less, label) for less in shorter)
        if label == best and confidence(body, label) >= min_confidence and not is_pruned:
            rules.append((body, label))
    rules.sort(key=lambda rule: (-confidence(*rule), -correct(*rule)))
    return [(body, label, every[body]) for body, label in rules]


def plain_m1(rules, y, max_rules):
    """The list, and its errors on the training rows."""
    left, chosen, wrong, totals = set(range(len(y))), [], 0, []
    for body, label, covered in rules:
        temp = {row for row in left if covered[row]}
        if any(y[row] == label for row in temp):
            left -= temp
            wrong += sum(y[row] != label for row in temp)
            chosen.append((body, label))
            totals.append(wrong + min(sum(y[row] != c for row in left) for c in set(y)))
    if not (totals := totals[:max_rules]):
        return [], min((y != label).sum() for label in set(y))
    return chosen[: totals.index(min(totals)) + 1], min(totals)


@pytest.mark.parametrize("seed", range(48))
def test_the_list_is_that_of_a_plain_implementation(seed, monkeypatch):
    monkeypatch.setattr(cba, "_STRIDE", 7)
    X, y = nominal_table(seed)
    X, y = X.iloc[:, -4:], y.to_numpy(str)
    mining = {
        "min_support": (0.01, 0.05, 0.1)[seed % 3],
        "min_confidence": (0.5, 0.25, 0.5, 0.75)[seed // 3 % 4],
        "max_candidates": (80_000, 60, None, 5, 150)[seed % 5],
        "prune": seed % 2 == 1,
    }
    max_rules = 3 if seed % 7 == 0 else None
    expected, errors = plain_m1(plain_rules(X, y, **mining), y, max_rules)
    model = CBA(**mining, max_rules=max_rules).fit(X, y)
    assert [(tuple(map(str, r.conditions)), r.label) for r in model.rules_] == expected
    assert (model.predict(X) != y).sum() == errors
    assert model.rules_ == RuleModel.counted(
        model.rules_, Task.of(X, y), "first-match", smoothing=1
    )


def test_the_cap_keeps_a_wide_table_to_short_rules():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["u", "v"], (300, 60))).add_prefix("c")
    y = X["c58"] == X["c59"]
    model = CBA().fit(X, y)
    assert model.score(X, y) == 1
    assert model.rules_.columns.keys() == {"c58", "c59"}
