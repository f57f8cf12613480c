"""CN2, CN2-SD and SubgroupMiner."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import power_divergence

import rulelab
from rulelab import CN2, CN2SD, SubgroupMiner
from tests.tables import all_bodies, nominal_table, numeric_table, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")

tables = st.builds(
    lambda make, seed: make(seed), st.sampled_from([nominal_table, numeric_table]), seeds
)


def laplace(covered, is_class, classes):
    correct, rows = (covered & is_class).sum(), covered.sum()
    return (correct + 1) / (rows + classes) if correct * len(covered) > rows * is_class.sum() else 0


def wracc(covered, is_class, weights=1):
    return (covered * weights * (is_class - is_class.mean())).sum()


def binomial(covered, is_class):
    n, total, prior = covered.sum(), len(covered), is_class.mean()
    if n == total:
        return 0
    return (is_class[covered].mean() - prior) * np.sqrt(
        n * total / (total - n) / (prior - prior**2)
    )


def assert_best(model, X, max_length, quality, place=0):
    best = max(quality(covered) for _, covered in all_bodies(X, max_length))
    found = quality(model.rules_.covers(X)[:, place]) if len(model.rules_) > place else 0
    assert found == pytest.approx(max(best, 0), abs=1e-9)


@given(tables, st.sampled_from([1, 2, 3]))
def test_cn2s_first_rule_equals_brute_force(table, max_length):
    X, y = table
    is_class = {label: (y == label).to_numpy() for label in sorted(set(y))}
    learner = CN2(beam_width=None, max_length=max_length, missing="never").fit(X, y)
    first = learner.rules_[0].label if len(learner.rules_) else "x"
    assert_best(learner, X, max_length, lambda c: laplace(c, is_class[first], len(is_class)))
    learner.set_params(ordered=True).fit(X, y)
    assert_best(
        learner,
        X,
        max_length,
        lambda c: max(laplace(c, k, len(is_class)) for k in is_class.values()),
    )


@given(tables, st.sampled_from([1, 2, 3]))
def test_cn2_sds_first_rule_equals_brute_force(table, max_length):
    X, y = table
    model = CN2SD(beam_width=None, max_length=max_length, significance=0, positive="x").fit(X, y)
    assert_best(model, X, max_length, lambda covered: wracc(covered, (y == "x").to_numpy()))


@given(seeds, st.sampled_from([1, 2, 3]))
def test_subgroup_miners_first_rule_equals_brute_force(seed, max_length):
    X, y = nominal_table(seed)
    model = SubgroupMiner(beam_width=None, max_length=max_length, positive="x").fit(X, y)
    assert_best(model, X, max_length, lambda covered: binomial(covered, (y == "x").to_numpy()))


@pytest.mark.parametrize(("weighting", "weight"), [("additive", 0.5), ("multiplicative", 0.3)])
def test_cn2_sds_second_rule_is_the_best_under_the_new_weights(weighting, weight):
    X, y = rulelab.load_dataset("tic-tac-toe")
    learner = CN2SD(weighting=weighting, gamma=0.3, beam_width=None, max_length=2, significance=0)
    model = learner.set_params(positive="negative").fit(X, y)
    is_class = (y == "negative").to_numpy()
    weights = np.where(model.rules_.covers(X)[:, 0] & is_class, weight, 1)
    assert_best(model, X, 2, lambda covered: wracc(covered, is_class, weights), place=1)


@pytest.mark.parametrize(
    "learner", [CN2(), CN2SD(positive=True, significance=0), SubgroupMiner(positive=True)]
)
def test_only_a_wide_beam_finds_a_pair_of_weak_conditions(learner):
    X = pd.DataFrame(list(product("uv", repeat=2)) * 40, columns=["a", "b"])
    y = (X["a"] == X["b"]).to_numpy()
    X["decoy"] = np.where(y == (np.arange(160) // 4 % 5 > 1), "u", "v")

    def finds_the_pair(width):
        first = learner.set_params(beam_width=width, max_length=2).fit(X, y).rules_[0]
        return {condition.column for condition in first.conditions} == {"a", "b"}

    assert (finds_the_pair(1), finds_the_pair(50)) == (False, True)


@pytest.mark.parametrize("learner", [CN2(), CN2SD()])
def test_a_rule_must_pass_the_likelihood_ratio_test(learner):
    X, y = pd.DataFrame({"a": list("u" * 10 + "v" * 10)}), list("x" * 8 + "y" * 10 + "x" * 2)
    p = power_divergence([8, 2], [5, 5], lambda_="log-likelihood").pvalue
    assert learner.set_params(significance=1 - 1.01 * p).fit(X, y).rules_[0].body == "a = u"
    assert len(learner.set_params(significance=1 - 0.99 * p).fit(X, y).rules_) == 0


def test_cn2_votes_with_counts_and_falls_back_on_the_prior():
    X, y = rulelab.load_dataset("car")
    model = CN2(max_rules=12).fit(X, y)
    votes = model.rules_.covers(X) @ np.array([rule.counts for rule in model.rules_])
    votes[votes.sum(axis=1) == 0] = y.value_counts().sort_index()
    assert np.allclose(model.predict_proba(X), votes / votes.sum(axis=1, keepdims=True))
    assert {rule.label for rule in model.rules_} == set(y)


def test_cn2_counts_missing_values_in_part_while_training_only():
    # Half of each of the six gaps passes `a = u`, making it 5 of 8; `b = u` is 4 of 5.
    X = pd.DataFrame({"a": list("uuuuu") + [None] * 6 + list("vvv"), "b": list("uuuuvuvvvvvvvv")})
    y = ["x"] * 5 + ["y"] * 9
    assert CN2(missing="never", max_length=1).fit(X, y).rules_[0].body == "a = u"
    model = CN2(max_length=1).fit(X, y).rules_
    assert model[0].body == "b = u"
    assert {rule.body: rule.counts for rule in model}["a = v"] == (0, 3)


def test_no_surviving_subgroup_is_suppressed_and_alpha_lets_more_survive():
    X, y = rulelab.load_dataset("tic-tac-toe")
    is_class = (y == "negative").to_numpy()
    covers = SubgroupMiner(positive="negative").fit(X, y).rules_.covers(X).T
    for later, cover in enumerate(covers):
        for better in covers[:later]:
            affinity = (cover & better).sum() / cover.sum()
            assert binomial(cover, is_class) >= affinity * binomial(better, is_class) - 1e-9
    assert 1 < len(covers) < len(SubgroupMiner(positive="negative", alpha=8).fit(X, y).rules_)


def test_an_unbounded_beam_stops_at_the_limit(monkeypatch):
    monkeypatch.setenv("RULELAB_MAX_CANDIDATES", "1000")
    with pytest.raises(rulelab.LimitError, match="beam_width"):
        SubgroupMiner(beam_width=None).fit(*rulelab.load_dataset("vote"))


def test_missing_values_alone_make_no_rule():
    X = pd.DataFrame({"a": ["u"] + ["v"] * 3 + [None] * 8})
    assert all(rule.correct for rule in CN2().fit(X, ["q"] * 4 + ["p"] * 8).rules_)
