import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from rulelab import Condition, Rule, RuleModel
from rulelab.evaluation.measures import DEFAULT_MEASURES, MEASURES
from tests.predictions import measure


def table(rng, rows, classes):
    X = pd.DataFrame({name: rng.choice(["0", "1", "2"], rows) for name in "uvw"})
    return X, pd.Series(rng.choice(classes, rows))


def measured(model, X, y, **settings):
    probabilities = model.probabilities(X)
    predictions = np.array(model.classes)[probabilities.argmax(axis=1)]
    return measure(MEASURES, model, X, y, model.classes, probabilities, predictions, **settings)


def by_the_equations(model, X, y, count_default_rule, rule_cover):
    rows, truth, n = X.to_dict("records"), list(y), len(y)
    left, counted, supported = set(range(n)), [], set()
    for rule in model:
        covered = {
            i for i in range(n) if all(rows[i][c.column] == c.value for c in rule.conditions)
        }
        is_taken = rule_cover == "taken" and model.combiner == "first-match"
        counted.append((covered & left if is_taken else covered, rule.label))
        supported |= {i for i in counted[-1][0] if truth[i] == rule.label}
        left -= covered
    if count_default_rule:
        label = model.classes[np.argmax(model.default)]
        counted.append((left if rule_cover == "taken" else set(range(n)), label))
        supported |= {i for i in left if truth[i] == label and rule_cover == "taken"}
    coverage = significance = wracc = 0
    for covered, head in counted:
        inside = [truth[i] for i in covered]
        coverage += len(covered) / n
        for label in set(inside):
            expected = truth.count(label) * len(inside) / n
            significance += 2 * inside.count(label) * math.log(inside.count(label) / expected)
        if inside:
            wracc += len(inside) / n * (inside.count(head) / len(inside) - truth.count(head) / n)
    return {
        "COV": coverage / len(counted),
        "SUP": len(supported) / n,
        "SIZE": len(counted),
        "SIG": significance / len(counted),
        "WRACC": wracc / len(counted),
        "CONDITIONS": sum(len(rule.conditions) for rule in model),
    }


@pytest.mark.parametrize("rule_cover", ["body", "taken"])
@pytest.mark.parametrize("count_default_rule", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_rule_measures_agree_with_a_row_by_row_count(seed, count_default_rule, rule_cover):
    rng = np.random.default_rng(seed)
    classes = [["stay", "leave"], [3, 7, 9], [False, True]][seed % 3]
    rules = [
        Rule([Condition(name, "=", str(rng.integers(3))) for name in columns], rng.choice(classes))
        for columns in ("u", "v", "uw", "uvw")
    ]
    combiner = ["first-match", "summed-counts"][seed % 2]
    model = RuleModel.from_rules(rules, *table(rng, 60, classes), combiner)
    X, y = table(rng, 3 + 2 * seed, classes)
    expected = by_the_equations(model, X, y, count_default_rule, rule_cover)
    found = measured(model, X, y, count_default_rule=count_default_rule, rule_cover=rule_cover)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    if (combiner, count_default_rule, rule_cover) == ("first-match", True, "taken"):
        assert found["COV"] * found["SIZE"] == pytest.approx(1)


def test_the_default_rule_alone():
    X, y = table(np.random.default_rng(0), 20, ["a", "b"])
    model = RuleModel.from_rules([], X, y)
    names = ["COV", "SUP", "SIZE", "SIG", "WRACC", "AUC"]
    counted, uncounted = measured(model, X, y), measured(model, X, y, count_default_rule=False)
    assert [counted[name] for name in names] == [1, 0.6, 1, 0, 0, 50]
    assert [uncounted[name] for name in names] == [None, 0, 0, None, None, 50]


@pytest.mark.parametrize("classes", [["a", "b"], ["a", "b", "c", "d"]])
def test_prediction_measures_agree_with_scikit_learn(classes):
    rng = np.random.default_rng(1)
    X, y = table(rng, 80, classes)
    votes = rng.integers(0, 4, (80, len(classes))) + np.eye(len(classes))[0]  # ties, and zeros
    p = votes / votes.sum(axis=1, keepdims=True)
    predicted = np.array(classes)[p.argmax(axis=1)]
    ranked = p if len(classes) > 2 else p[:, 1]
    in_test_more_measures = {"BACC", "F1", "MCC", "PRAUC", "KS", "PRECISION", "RECALL"}
    names = [name for name in MEASURES if name not in {*in_test_more_measures, "OE", "SLOPE"}]
    expected = dict.fromkeys(names) | {
        "ACC": 100 * metrics.accuracy_score(y, predicted),
        "AUC": 100 * metrics.roc_auc_score(y, ranked, multi_class="ovr", average="weighted"),
        "GINI": 200 * metrics.roc_auc_score(y, ranked, multi_class="ovr", average="weighted") - 100,
        "BRIER": metrics.brier_score_loss(y, p, labels=classes),
        "LOGLOSS": metrics.log_loss(y, p),
    }
    assert measure(names, None, X, y, classes, p, predicted) == pytest.approx(expected)


def test_auc_is_over_the_classes_present_and_undefined_for_one():
    p = np.array([[0.6, 0.1, 0.3], [0.2, 0.3, 0.5], [0.4, 0.5, 0.1]])
    classes = ["a", "b", "c"]
    # a: one of two positives outranks the negative; b: its positive outranks both negatives.
    found = measure(["AUC"], None, None, list("aab"), classes, p, list("acb"))
    assert found["AUC"] == pytest.approx(100 * (2 * 0.5 + 1) / 3)
    assert measure(["AUC"], None, None, list("aaa"), classes, p, list("acb")) == {"AUC": None}


def test_a_class_never_seen_in_training_has_probability_zero():
    p = np.array([[1.0, 0], [0, 1], [1, 0]])
    found = measure(MEASURES, None, None, ["a", "b", "new"], ["a", "b"], p, list("aba"))
    assert found["ACC"] == pytest.approx(200 / 3)
    assert found["AUC"] == pytest.approx((75 + 100 + 50) / 3)
    assert found["BRIER"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(("scores", "area"), [(np.array([[2.0, -2], [-1, 1]]), 100), (None, None)])
def test_scores_that_are_no_probabilities_have_no_losses(scores, area):
    found = measure(["ACC", "AUC", "BRIER", "LOGLOSS"], None, None, [0, 1], [0, 1], scores, [0, 1])
    assert found == {"ACC": 100, "AUC": area, "BRIER": None, "LOGLOSS": None}


def test_the_default_measures_are_the_papers_seven():
    assert DEFAULT_MEASURES == ("COV", "SUP", "SIZE", "SIG", "WRACC", "ACC", "AUC")


def weighted_case(classes, seed):
    rng = np.random.default_rng(seed)
    X, y = table(rng, 120, classes)
    rules = [Rule([Condition(name, "=", "1")], label=rng.choice(classes)) for name in "uvw"]
    return rng, X, y, RuleModel.from_rules(rules, X, y)


@pytest.mark.parametrize("classes", [["a", "b"], ["a", "b", "c"]])
@pytest.mark.parametrize("rule_cover", ["body", "taken"])
def test_a_whole_weight_is_as_many_copies_of_the_row(classes, rule_cover):
    rng, X, y, model = weighted_case(classes, 0)
    weights = rng.integers(0, 5, len(y))
    copies = np.repeat(np.arange(len(y)), weights)
    found = measured(model, X, y, rule_cover=rule_cover, weights=weights)
    expected = measured(model, X.iloc[copies], y.iloc[copies], rule_cover=rule_cover)
    assert found == pytest.approx(expected, abs=1e-11)
    plain = measured(model, X, y, rule_cover=rule_cover)
    assert measured(model, X, y, rule_cover=rule_cover, weights=np.ones(len(y))) == plain
    assert found["SIG"] != plain["SIG"]


@pytest.mark.parametrize("classes", [["a", "b"], ["a", "b", "c"]])
def test_weighted_measures_are_scikit_learns(classes):
    rng, X, y, model = weighted_case(classes, 1)
    weights, p = rng.exponential(size=len(y)), model.probabilities(X)
    scores, given = p[:, 1] if len(classes) == 2 else p, {"sample_weight": weights}
    area = metrics.roc_auc_score(y, scores, multi_class="ovr", average="weighted", **given)
    expected = {
        "ACC": 100 * metrics.accuracy_score(y, np.array(classes)[p.argmax(axis=1)], **given),
        "AUC": 100 * area,
        "BRIER": metrics.brier_score_loss(y, p, **given),
        "LOGLOSS": metrics.log_loss(y, p, **given),
    }
    found = measured(model, X, y, weights=weights)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
