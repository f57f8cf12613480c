import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics

from rulelab import Condition, Rule, RuleModel
from rulelab.evaluation.rule_measures import Convention
from tests.predictions import measure


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_measures_of_predictions_equal_scikit_learns_and_scipys(classes, is_weighted):
    draws, classes = np.random.default_rng(len(classes)), np.array(list(classes))
    y = classes[draws.integers(len(classes), size=120)]
    scores = draws.integers(1, 5, (120, len(classes))) + 2.0 * (y[:, None] == classes)  # with ties
    scores /= scores.sum(axis=1, keepdims=True)
    said = classes[scores.argmax(axis=1)]
    times = draws.integers(0, 4, 120) if is_weighted else np.ones(120, int)
    names = ["BACC", "PRECISION", "RECALL", "F1", "MCC", "PRAUC", "KS"]
    named = "a" if len(classes) == 2 else None
    weights = times if is_weighted else None
    found = measure(names, None, None, y, classes, scores, said, weights=weights, positive=named)
    y, said, scores = (np.repeat(part, times, axis=0) for part in (y, said, scores))
    judged = list(zip(classes, scores.T, strict=True))[: 1 if len(classes) == 2 else None]
    expected = [
        metrics.balanced_accuracy_score(y, said),
        *metrics.precision_recall_fscore_support(
            y, said, labels=[c for c, _ in judged], average="macro"
        )[:3],
        metrics.matthews_corrcoef(y, said),
        np.mean([metrics.average_precision_score(y == c, own) for c, own in judged]),
        np.mean([ks_2samp(own[y == c], own[y != c]).statistic for c, own in judged]),
    ]
    assert list(found.values()) == pytest.approx(100 * np.array(expected))


def test_one_class_or_one_answer():
    names, scores = ["BACC", "F1", "MCC", "PRAUC", "KS"], np.full((2, 2), 0.5)
    alike = measure(names, None, None, ["a", "a"], ["a", "b"], scores, ["a", "a"], positive="b")
    assert list(alike.values()) == [100, None, None, None, None]
    mixed = measure(names, None, None, ["a", "b"], ["a", "b"], scores, ["a", "a"], positive="b")
    assert list(mixed.values()) == [50, 0, 0, 50, 0]


@pytest.mark.parametrize(
    ("convention", "confidences", "overlap"),
    [
        ((False, "body"), [3 / 4, 1 / 2], 2 / 6),
        ((True, "body"), [3 / 4, 1 / 2, 1 / 2], 2 / 6),
        ((True, "taken"), [3 / 4, 1], 0),  # the second rule takes no row
    ],
)
def test_confidence_and_overlap(convention, confidences, overlap):
    X, y = pd.DataFrame({"x": range(6)}), list("abaabb")
    rules = [Rule([Condition("x", "<=", cut)], label) for cut, label in [(3, "a"), (1, "b")]]
    model = RuleModel.from_rules(rules, X, y)
    found = measure(
        ["CONF", "OVERLAP"], model, X, y, ["a", "b"], None, y, **Convention(*convention)._asdict()
    )
    assert found == pytest.approx({"CONF": np.mean(confidences), "OVERLAP": overlap})
