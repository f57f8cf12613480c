import numpy as np
import pandas as pd
import pytest

from rulelab import RIPPER
from rulelab.engine.description_length import exception_bits, rule_bits
from rulelab.engine.rows import Rows, unpack
from rulelab.learners.ripper import hold_out
from tests.learners.planted import planted_table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")


@pytest.mark.parametrize(
    ("length", "tests", "bits"),
    [
        (0, 8, 0),
        (1, 2, (0 + 2) / 2),  # one of two tests takes 2 bits: a yes and a no
        (2, 4, (1 + 0 + 4) / 2),
        (4, 8, (2 + 2 + 8) / 2),
        (1, 4, (2 + 3 * 0.415037) / 2),  # lg(4/3) = 0.415037
    ],
)
def test_bits_of_a_rule(length, tests, bits):
    assert rule_bits(length, tests) == pytest.approx(bits, abs=1e-5)


@pytest.mark.parametrize(
    ("hits", "wrong", "positives", "total", "share", "bits"),
    [
        (5, 0, 5, 15, 0.5, 4),  # no errors: only lg 16 for their number
        (2, 2, 4, 8, 0.5, 3.169925 + 4 + 4),  # each row is a coin toss
        (4, 4, 4, 15, 0.5, 4 + 4 * 2 + 4 * 0.415037),  # 4 wrong where 1/4 of 8 are expected
        (0, 0, 4, 15, 0.0625, 4 + 4 * 2 + 11 * 0.415037),  # 4 missed where 1/4 of 15 are expected
    ],
)
def test_bits_of_the_exceptions(hits, wrong, positives, total, share, bits):
    assert exception_bits(hits, wrong, positives, total, share) == pytest.approx(bits, abs=1e-5)


def test_rows_are_held_out_evenly_and_by_class():
    rows = Rows(np.repeat([0, 1], [9, 150]), 2)
    random = np.random.default_rng(0)
    draws = np.array([hold_out(rows, rows.everything, 3, random) for _ in range(600)])
    assert (rows.class_counts(draws) == [3, 50]).all()
    assert unpack(draws).mean(axis=0)[rows.slots] == pytest.approx(1 / 3, abs=0.08)


def test_recovers_a_planted_concept_through_noise():
    model = RIPPER().fit(*planted_table(noise=0.05)).rules_
    assert {(frozenset(map(str, rule.conditions)), rule.label) for rule in model} == {
        (frozenset({"a = u", "n >= 6"}), "yes"),
        (frozenset({"b = v", "c = w"}), "yes"),
    }


def test_noise_gets_no_rules():
    X, y = planted_table(noise=0)
    assert len(RIPPER().fit(X, np.random.default_rng(1).permutation(list(y))).rules_) == 0


def test_rare_classes_come_first_and_probabilities_are_unsmoothed():
    X = pd.DataFrame({"a": ["u"] * 60 + ["v"] * 30 + ["w"] * 12})
    model = RIPPER().fit(X, ["big"] * 63 + ["mid"] * 27 + ["rare"] * 12)
    assert list(map(str, model.rules_)) == ["if a = w then rare", "if a = v then mid"]
    expected = [[1, 0, 0], [0.1, 0.9, 0], [0, 0, 1]]
    assert model.predict_proba(X.iloc[[0, 60, 90]]) == pytest.approx(np.array(expected))
    assert [
        rule.label for rule in model.set_params(max_rules=1).fit(X, model.predict(X)).rules_
    ] == ["mid"]


def test_optimization_shortens_the_list():
    X, y = planted_table(noise=0.15)
    sizes = [
        sum(len(RIPPER(optimizations=runs, random_state=n).fit(X, y).rules_) for n in range(8))
        for runs in (0, 2)
    ]
    assert sizes[0] > sizes[1] >= 16


def test_a_test_must_keep_min_positives():
    X, y = pd.DataFrame({"a": ["u"] * 30 + ["v"] * 9}), ["no"] * 30 + ["yes"] * 9
    assert [len(RIPPER(min_positives=least).fit(X, y).rules_) for least in (6, 7)] == [1, 0]
