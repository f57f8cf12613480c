"""APRIORI-C and APRIORI-SD against their pseudo-code, run row by row in exact fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab import AprioriC, AprioriSD
from tests.tables import all_rules, nominal_table, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")

mining = st.fixed_dictionaries(
    {
        "min_support": st.sampled_from([0.05, 0.15]),
        "min_confidence": st.sampled_from([0, 0.5, 0.7]),
        "max_length": st.sampled_from([2, None]),
        "minimal": st.booleans(),
    }
)
searches = st.sampled_from(["list", "bound"])


def chosen(model):
    return [(tuple(map(str, rule.conditions)), rule.label) for rule in model.rules_]


def weighted_covering(X, y, mining, score, k, max_rules, weighting="all"):
    """Table 1. `score` gives None for a rule that may not be chosen."""
    rules = {key: rows for key, rows in all_rules(X, y, **mining).items() if not rows.all()}
    times, result = np.zeros(len(y), dtype=int), []
    fresh = np.ones(len(y), dtype=bool)
    while (times <= k).any() and len(result) != max_rules:
        weights = np.array([Fraction(1, int(t) + 1) * int(t <= k) for t in times])
        scores = {
            key: score(rows, (y == key[1]).to_numpy(), weights, fresh)
            for key, rows in rules.items()
        }
        allowed = [key for key in rules if scores[key] is not None]
        if not allowed:
            break
        best = max(allowed, key=scores.get)
        result.append(best)
        rows, is_class = rules[best], (y == best[1]).to_numpy()
        times += rows & {"all": True, "positives": is_class, "negatives": ~is_class}[weighting]
        fresh &= ~(rows & is_class)
        rules = {key: r for key, r in rules.items() if key[1] != best[1] or (r != rows).any()}
    return result


@pytest.mark.parametrize("learner", [AprioriSD, AprioriC])
@pytest.mark.parametrize("search", ["list", "bound"])
def test_negated_items_act_as_a_column_for_each_label_would(learner, search):
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.choice([*"abcd", None], 400) for name in "uv"})
    y = np.where(X.notna().all(axis=1) & (X["u"] != "a") & (X["v"] != "b"), "yes", "no")
    binary = pd.DataFrame(
        {f"{c}={v}": (X[c] == v).astype(str).where(X[c].notna()) for c in X for v in "abcd"}
    )
    model = learner(negated_items=True, search=search).fit(X, y)
    assert (("u != a", "v != b"), "yes") in chosen(model)
    covers = learner(search=search).fit(binary, y).rules_.covers(binary)
    assert sorted(model.rules_.covers(X).T.tolist()) == sorted(covers.T.tolist())


def test_the_negation_of_an_interval_is_each_side_of_it():
    X = pd.DataFrame({"x": np.arange(400.0), "tags": [{"a"}, {"b"}] * 200})
    quarters = {"discretizer": {"name": "equal-frequency", "bins": 4}, "max_rules": 1}
    for y, body in [(X["x"] >= 200, "x > 199.5"), (X["x"] < 200, "x <= 199.5")]:
        model = AprioriSD(negated_items=True, positive=True, **quarters).fit(X, y)
        assert model.rules_[0].body == body


@settings(max_examples=150)
@given(
    seeds,
    mining,
    searches,
    st.sampled_from(["wracc", "weighted", "improved"]),
    st.sampled_from(["all", "positives", "negatives"]),
    st.sampled_from(["support", "gain", "exhausted"]),
    st.sampled_from([0, 1, 5]),
    st.sampled_from([None, "x"]),
)
def test_apriori_sd_follows_table_1(seed, mining, search, quality, weighting, stop, k, positive):
    X, y = nominal_table(seed)

    def score(rows, is_class, weights, fresh):
        if quality == "wracc":
            weights = np.array([Fraction(int(weight > 0)) for weight in weights])
        total = weights.sum()
        prior = weights[is_class].sum() / total
        if quality == "improved":
            prior = Fraction(int(is_class.sum()), len(y))
        value = (weights[rows & is_class].sum() - weights[rows].sum() * prior) / total
        if weighting == "negatives":
            value -= weights[is_class].sum() / total - prior
        is_new = int((rows & is_class & fresh).sum()) >= Fraction(str(mining["min_support"])) * len(
            y
        )
        is_allowed = stop == "exhausted" or (value > 0 and (stop == "gain" or is_new))
        return value if is_allowed and positive in (None, y[is_class].iloc[0]) else None

    model = AprioriSD(**mining, search=search, quality=quality, weighting=weighting, stop=stop)
    model.set_params(k=k, max_rules=6, positive=positive).fit(X, y)
    assert chosen(model) == weighted_covering(X, y, mining, score, k, 6, weighting)


def support(rows, is_class, weights, _):
    return weights[rows & is_class].sum() or None


@given(seeds, mining, searches, st.sampled_from([("best", 0), ("weighted", 2)]))
def test_apriori_c_takes_the_most_support_left(seed, mining, search, scheme):
    X, y = nominal_table(seed)
    model = AprioriC(**mining, search=search, selection=scheme[0], k=2, max_rules=5).fit(X, y)
    assert chosen(model) == weighted_covering(X, y, mining, support, scheme[1], 5)


def test_best_per_class_serves_the_minority_and_none_keeps_all():
    X, y = rulelab.load_dataset("tic-tac-toe")
    best = AprioriC(selection="best", max_rules=2).fit(X, y).rules_.to_frame()
    per_class = AprioriC(max_rules=2).fit(X, y).rules_.to_frame()
    assert best["class"].tolist() == ["positive"] * 2
    assert per_class["class"].tolist() == ["positive"] * 2 + ["negative"] * 2
    every = AprioriC(selection="none").fit(X, y).rules_.to_frame()
    assert sorted(every["rule"]) == sorted(rulelab.mine_rules(X, y)["rule"])
    assert every["correct"].is_monotonic_decreasing


def test_apriori_c_ranks_where_the_widest_rule_of_a_common_class_would_hide_the_rest():
    X, y = rulelab.load_dataset("hypothyroid")

    def area(learner):
        scores = learner.fit(X[::2], y[::2]).predict_proba(X[1::2])[:, 1]
        return roc_auc_score(y[1::2] == learner.classes_[1], scores)

    assert area(AprioriC(selection="best", rule_score="own")) < 0.65
    assert area(AprioriC()) > 0.75


def test_the_default_rule_holds_the_uncovered_rows_and_one_of_the_prior():
    X = pd.DataFrame({"a": ["u"] * 6 + ["v"] * 4})
    for learner in (AprioriC(), AprioriSD()):
        model = learner.fit(X, ["x"] * 7 + ["y"] * 3)
        assert chosen(model) == [(("a = u",), "x")]
        assert model.predict_proba(X.tail(1))[0] == pytest.approx([1.7 / 5, 3.3 / 5])


@pytest.mark.parametrize("method", ["correlation", "odds-ratio", "relief"])
def test_feature_selection_keeps_the_telling_items(method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["u", "v"], (400, 8)), columns=list("abcdefgh"))
    y = (X["c"] == "u") & (X["f"] == "u")
    model = AprioriC(feature_selection=method, max_features=4, min_confidence=0.6, minimal=False)
    used = {
        c.column
        for rule in model.set_params(selection="none").fit(X, y).rules_
        for c in rule.conditions
    }
    assert used == {"c", "f"}


@pytest.mark.parametrize("learner", [AprioriC, AprioriSD])
@pytest.mark.parametrize(("dataset", "max_length"), [("chess", 5), ("vote", None), ("wine", None)])
def test_searching_chooses_what_listing_does_on_real_data(learner, dataset, max_length):
    X, y = rulelab.load_dataset(dataset)
    listed, searched = (
        learner(max_length=max_length, search=s).fit(X, y) for s in ("list", "bound")
    )
    assert listed.rules_ == searched.rules_


def test_a_node_budget_marks_the_rules_it_cut_short():
    X, y = rulelab.load_dataset("chess")
    learner = AprioriSD(min_confidence=0, minimal=False, search="bound", max_rules=2)
    exact = learner.fit(X, y).rules_
    hurried = learner.set_params(max_nodes=200).fit(X, y).rules_
    assert [rule.proven for rule in (*exact, *hurried)] == [True, True, False, False]
    assert hurried.to_frame()["wracc"][0] <= exact.to_frame()["wracc"][0]


def test_proving_a_long_rule_minimal_counts_against_the_budget():
    # Only all forty columns together make a rule, and it has 2 ** 40 parts to rule out.
    X = pd.DataFrame(np.r_[np.ones((40, 40)), 1 - np.eye(40)].astype(bool))
    learner = AprioriSD(min_confidence=1, max_length=None, search="bound", max_nodes=10_000)
    assert len(learner.set_params(positive="p").fit(X, ["p"] * 40 + ["n"] * 40).rules_) == 0


@pytest.mark.parametrize("rule_score", ["own", "local", "averaged"])
def test_apriori_c_scores_the_same_rules_in_three_ways(rule_score):
    X, y = rulelab.load_dataset("heart")
    model = AprioriC(rule_score=rule_score).fit(X, y)
    assert chosen(model) == chosen(AprioriC().fit(X, y))
    covers, is_first = model.rules_.covers(X), (y == model.classes_[0]).to_numpy()
    place = np.where(covers.any(axis=1), covers.argmax(axis=1), -1)
    shares = covers[is_first].sum(axis=0) / covers.sum(axis=0)
    for row, score in list(enumerate(model.predict_proba(X)[:, 0]))[::7]:
        alike = is_first[place == place[row]]
        expected = (alike.sum() + is_first.mean()) / (len(alike) + 1)
        if place[row] >= 0 and rule_score != "local":
            expected = shares[place[row]] if rule_score == "own" else shares[covers[row]].mean()
        assert score == pytest.approx(expected)
