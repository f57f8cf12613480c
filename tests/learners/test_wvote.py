from itertools import product
from math import factorial, log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.stats import entropy

from rulelab import WVote
from rulelab.data.task import Task
from rulelab.engine.binned import offered_by
from rulelab.engine.binning import by_gaps
from rulelab.engine.description_length import exception_bits
from rulelab.engine.rows import Rows
from rulelab.learners.common.c45 import pessimistic_error
from rulelab.learners.common.c45.gain_ratio import GainRatio
from rulelab.learners.common.c45.rule_subset import shortest_subset
from rulelab.learners.common.c45.tree import leaves
from tests.learners.planted import planted_table
from tests.tables import numeric_table, recount, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")


@pytest.mark.parametrize(
    ("errors", "rows", "rate"),
    [
        (0, 1, 0.75),
        (0, 2, 0.5),
        (3, 3, 1),
        (1, 16, (1.5 + 0.23978 + 0.6925 * 1.21625) / 16.47956),
    ],
)
def test_pessimistic_error(errors, rows, rate):
    assert pessimistic_error(errors, rows) == pytest.approx(rate, abs=1e-5)


def gain_and_split_information(cells, y):
    """The best split of one column, from the definitions, or None."""
    known = cells.notna().to_numpy()
    values, labels = cells[known].to_numpy(), y[known].to_numpy()

    def bits(part):
        return len(part) * entropy(np.unique(part, return_counts=True)[1], base=2)

    def measured(parts):
        gain = (bits(labels) - sum(map(bits, parts))) / len(y)
        return gain, entropy([*map(len, parts), (~known).sum()], base=2)

    if not pd.api.types.is_numeric_dtype(cells):
        parts = [labels[values == value] for value in set(values)]
        return measured(parts) if sum(len(part) >= 2 for part in parts) >= 2 else None
    least = np.clip(0.1 * len(values) / y.nunique(), 2, 25)
    cuts = [(labels[values <= cut], labels[values > cut]) for cut in sorted(set(values))]
    tried = [measured(parts) for parts in cuts if min(map(len, parts)) >= least - 1e-9]
    if tried:
        gain, spread = max(tried, key=lambda split: round(split[0], 10))
        if (gain := gain - log2(len(tried)) / len(y)) > 0:
            return gain, spread
    return None


@given(seeds)
def test_the_root_has_the_best_gain_ratio(seed):
    X, y = numeric_table(seed)
    splits = {name: split for name in X if (split := gain_and_split_information(X[name], y))}
    many_valued = {name for name in "ab" if X[name].nunique() >= 0.3 * len(y)}
    gains = [gain for name, (gain, _) in splits.items() if name not in many_valued]
    ratios = {
        name: round(gain / spread, 10)
        for name, (gain, spread) in splits.items()
        if gains and gain >= np.mean(gains) - 1e-3
    }
    binned = by_gaps(Task.of(X, y))
    place = GainRatio(binned).best(binned.rows.slots, np.ones(len(y)))
    root = None if place is None else binned.condition(offered_by(place, False)).column
    assert root == max(ratios, key=ratios.get, default=None)


def tree_of(X, y):
    binned = by_gaps(Task.of(pd.DataFrame(X), y))
    return {" and ".join(map(str, binned.body(leaf.tests))): leaf.weight for leaf in leaves(binned)}


def test_a_missing_value_goes_down_every_branch_in_proportion():
    X, y = {"a": ["u"] * 6 + ["v"] * 3 + [None]}, ["x"] * 6 + ["y"] * 4
    assert tree_of(X, y) == pytest.approx({"a = u": 6 + 2 / 3, "a = v": 3 + 1 / 3})


def test_a_split_stays_only_if_it_saves_errors_further_down():
    X = {"a": list("uuvv") * 4, "b": list("uvuv") * 4}
    assert len(tree_of(X, list("xyyx") * 4)) == 4
    assert tree_of(X, list("xxxx") * 3 + list("yxxx")) == {"": 16}


def test_a_number_is_cut_midway_between_the_rows_at_the_node():
    assert tree_of({"n": [1, 2, 3, 7, 8, 9]}, list("xxxyyy")) == {"n <= 5": 3, "n > 5": 3}


@given(seeds)
def test_no_neighbour_of_the_chosen_subset_is_shorter(seed):
    """Nor any subset at all, where there are few rules."""
    random = np.random.default_rng(seed)
    y = np.arange(150) < 60
    count = random.choice([1, 6, 14])
    holds = random.random((count, 150)) < np.where(y, 0.3, random.random((count, 1)) / 10)
    bits = random.uniform(4, 20, count)

    def length(chosen):
        covered = holds[chosen].any(axis=0)
        theory = bits[chosen].sum() - log2(factorial(chosen.sum()))
        return theory / 2 + exception_bits((covered & y).sum(), (covered & ~y).sum(), 60, 150, 0.5)

    rows = Rows(y.astype(int), 2)
    chosen = shortest_subset(rows, 1, np.array([rows.where(rule) for rule in holds]), bits, random)
    every = product([False, True], repeat=count)
    rivals = np.array(list(every)) if count <= 10 else chosen ^ np.eye(count, dtype=bool)
    assert length(chosen) <= min(map(length, rivals)) + 1e-9


def test_paths_are_simplified_to_the_planted_rules():
    model = WVote().fit(*planted_table(noise=0)).rules_
    assert {frozenset(map(str, rule.conditions)) for rule in model if rule.label == "yes"} == {
        frozenset({"a = u", "n >= 6"}),
        frozenset({"b = v", "c = w"}),
    }


def test_a_class_scores_its_share_of_the_laplace_confidence():
    X, y = planted_table(noise=0.1)
    model = WVote().fit(X, y)
    votes = np.zeros((len(y), 2))
    for rule in model.rules_:
        covered = recount(rule.conditions, X)
        confidence = ((y[covered] == rule.label).sum() + 1) / (covered.sum() + 2)
        votes[covered, int(rule.label == "yes")] += confidence
    assert votes.all(axis=1).any() or not votes.any(axis=1).all()
    votes[~votes.any(axis=1)] = y.value_counts()[["no", "yes"]]
    assert model.predict_proba(X) == pytest.approx(votes / votes.sum(axis=1, keepdims=True))


def test_a_set_member_makes_a_rule():
    X = pd.DataFrame({"tags": [{"p", "q"}, {"q"}, {"p"}, set()] * 10})
    model = WVote().fit(X, ["yes", "no"] * 20)
    assert list(map(str, model.rules_)) == ["if tags contains p then yes"]
    assert model.score(X, ["yes", "no"] * 20) == 1
