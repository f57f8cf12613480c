import numpy as np
import pytest
from scipy import stats

from rulelab.discovery.evidence import Scores
from rulelab.engine.rows import Rows
from rulelab.statistics.contrast import Contrast, winsorised
from rulelab.statistics.holm import holm


def test_the_variance_is_welchs_or_the_pooled_one_if_that_is_larger():
    random, cells = np.random.default_rng(0), (np.arange(4000) < 1000).astype(int)
    for spread, equal_var in ((3, False), (0.3, True)):
        values = random.normal(size=4000) * np.where(cells, spread, 1) + 0.1 * spread**0.5 * cells
        contrast, (a, b) = Contrast(values, cells, (-1, 1)), (values[:1000], values[1000:])
        assert contrast.variance == pytest.approx(stats.sem(a) ** 2 + stats.sem(b) ** 2)
        expected = stats.ttest_ind(a, b, equal_var=equal_var, alternative="greater").pvalue
        assert contrast.p((0, 0), (0, 1)) == pytest.approx(expected, rel=0.02)


def test_grouped_rows_get_the_cr2_variance_of_a_regression():
    random = np.random.default_rng(1)
    groups, cells = random.integers(12, size=90), random.integers(2, size=90)
    values, X = random.normal(size=12)[groups] + random.normal(size=90), np.eye(2)[cells]
    bread = np.linalg.inv(X.T @ X)
    residuals, variance = values - X @ bread @ X.T @ values, 0
    for own in (groups == group for group in range(12)):
        roots, axes = np.linalg.eigh(np.eye(own.sum()) - X[own] @ bread @ X[own].T)
        adjusted = axes @ np.diag(roots**-0.5) @ axes.T @ residuals[own]
        variance += (np.array([-1, 1]) @ bread @ X[own].T @ adjusted) ** 2
    assert Contrast(values, cells, (-1, 1), groups=groups).variance == pytest.approx(variance)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("design", ["plain", "weights", "groups"])
def test_the_test_holds_for_a_small_group_of_mostly_zero_money(sign, design):
    random, cells, passes = np.random.default_rng(2), (np.arange(600) < 60).astype(int), 0
    groups = np.arange(600) // (3 if design == "groups" else 1)
    for _ in range(600):
        values = ((random.random(600) < 0.1) * random.lognormal(size=600))[groups]
        weights = random.lognormal(size=600) if design == "weights" else None
        contrast = Contrast(sign * winsorised(values), cells, (-1, 1), weights, groups)
        passes += contrast.p((0, 0), (0, 1)) <= 0.05
    assert passes <= stats.binom.ppf(0.99, 600, 0.05)


def test_the_interval_holds_on_skewed_values_where_students_does_not():
    samples, truth = np.random.default_rng(3).lognormal(0, 1.2, (2000, 40)), np.exp(1.2**2 / 2)
    contrasts = [Contrast(values, np.zeros(40, int), (1,)) for values in samples]
    ours = np.mean([-c.margins()[0] <= truth - c.value <= c.margins()[1] for c in contrasts])
    assert np.mean(stats.ttest_1samp(samples, truth, axis=1).pvalue > 0.05) < 0.9 < 0.93 < ours


def test_pulling_in_spares_a_rare_class_and_most_of_a_short_tail():
    assert winsorised(np.arange(100.0)).tolist() == np.arange(100).clip(5, 94).tolist()
    assert winsorised(np.r_[np.zeros(97), 1, 1, 1]).sum() == 3
    assert winsorised(np.r_[np.zeros(97), 1, 2, 900]).sum() == 5


def test_holm_with_weights():
    corrected = holm([0.01, 0.005, 0.2], [1, 0.25, 0.25])
    assert corrected == pytest.approx([0.01 * 1.5, 0.005 * 4, 0.2 * 4])


def test_the_evidence_for_a_class_is_the_g_test_whether_counted_or_added_up():
    random = np.random.default_rng(5)
    inside = random.random(500) < 0.5
    y, rows = random.random(500) < 0.3 + 0.2 * inside, Rows.unsorted(500)
    counts = stats.contingency.crosstab(inside, y).count
    g = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic
    for weights in (None, np.full(500, 7.0)):
        scores = Scores(rows, y.astype(float), weights, None)
        assert scores.evidence(rows.where(inside), rows.everything) == pytest.approx(g)
        assert scores.evidence(rows.where(~inside), rows.everything) == 0
