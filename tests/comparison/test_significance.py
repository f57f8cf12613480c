"""reference/ holds Table 6 of Demšar (2006), and scikit-learn's model comparison example."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulelab.comparison import significance
from rulelab.comparison.ranking import rank
from rulelab.comparison.significance import differences
from rulelab.comparison.study import Study
from rulelab.statistics.holm import holm

REFERENCE = Path(__file__).parent / "reference"


def columns(name):
    scores = pd.read_csv(REFERENCE / name)
    return [group["value"].to_numpy() for _, group in scores.groupby("algorithm", sort=False)]


def test_t_tests_over_repeated_folds():
    rbf, linear = columns("corrected-t.csv")
    gaps = differences(rbf, linear)
    corrected, plain = significance.t_test(gaps, 1 / 9), significance.t_test(gaps)
    assert (corrected.statistic, corrected.p / 2) == pytest.approx((0.750, 0.227), abs=5e-4)
    assert (plain.statistic, plain.p / 2) == pytest.approx((2.611, 0.005), abs=5e-4)
    assert plain == pytest.approx(tuple(stats.ttest_rel(rbf, linear)))


def test_bayesian_t_test():
    gaps = differences(*columns("corrected-t.csv"))
    assert significance.bayesian_t_test(gaps, 1 / 9, 1).equivalent == pytest.approx(0.432, abs=5e-4)
    assert significance.bayesian_t_test(gaps, 1 / 9, 0) == pytest.approx(
        (0.773, 0, 0.227), abs=5e-4
    )


def test_wilcoxon_splits_zeros_and_sees_ties_through_rounding_error():
    plain, tuned, *_ = columns("demsar-2006.csv")
    outcome = significance.wilcoxon(differences(tuned, plain))
    assert outcome.statistic == 12  # R-, which leaves R+ = 93 of 105
    assert outcome.p < 0.05
    assert differences([0.1 + 0.2, 76.8, 93.6], [0.3, 76.3, 93.1]).tolist() == [0, 0.5, 0.5]


def test_friedman():
    table = columns("demsar-2006.csv")
    result = significance.friedman(np.column_stack(table))
    assert result.mean_ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert result.chi_square.statistic == pytest.approx(9.28, abs=5e-3)
    assert result.iman_davenport.statistic == pytest.approx(3.69, abs=5e-3)
    assert result.tie_corrected == pytest.approx(tuple(stats.friedmanchisquare(*table)))


def test_post_hoc_tests():
    study = Study.of(pd.read_csv(REFERENCE / "demsar-2006.csv"))
    ranking = rank(study, study.measures[0])
    assert ranking.critical_difference == pytest.approx(1.25, abs=5e-3)
    assert ranking.cliques() == [["C4.5+m+cf", "C4.5+m", "C4.5+cf", "C4.5"]]
    # Gaps in mean rank over their standard error, the square root of 4 * 5 / (6 * 14).
    raw = 2 * stats.norm.sf(np.array([1.1786, 1.1429, 0.25]) / 0.488)
    assert list(ranking.against("C4.5").values()) == pytest.approx(
        [3 * raw[0], 3 * raw[0], raw[2]], abs=1e-3
    )


def test_holm_never_falls_or_passes_one_and_skips_what_was_not_tested():
    adjusted = holm([0.04, None, 0.01, 0.03, 0.6, 0.7])
    assert adjusted == pytest.approx([0.12, None, 0.05, 0.12, 1, 1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [2, 10, 60])
def test_identical_scores_give_a_p_of_one(size):
    gaps = np.zeros(size)
    assert significance.t_test(gaps, 0.1).p == significance.wilcoxon(gaps).p == 1
    assert [test.p for test in significance.friedman(np.ones((size, 3)))[1:]] == [1, 1, 1]
    assert significance.bayesian_t_test(gaps, 0.1, 0) == (0, 1, 0)


@pytest.mark.filterwarnings("error")
def test_a_constant_difference_is_certain():
    assert significance.t_test(np.full(10, -0.1)) == (-np.inf, 0)
    assert significance.bayesian_t_test(np.full(10, -2.0), 0.1, 1) == (0, 0, 1)
    assert significance.friedman(np.tile([3.0, 2, 1], (5, 1))).iman_davenport == (np.inf, 0)
