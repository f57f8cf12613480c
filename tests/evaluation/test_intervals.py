import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from rulelab.statistics.intervals import average, mean_of
from rulelab.statistics.roc import auc, weighted_auc, widest_gap


def sample(random, rows, copies=1):
    """Scores with ties, as a card's have. The rows of a group are copies of one."""
    actual = random.random(rows) < 0.3
    scores = (random.normal(size=rows) + 1.2 * actual).round()
    return actual.repeat(copies), scores.repeat(copies), np.arange(rows).repeat(copies)


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (1, 1), (3, 10), (250, 400), (40, 40)])
def test_a_share_has_wilsons_interval(hits, rows):
    wanted = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert mean_of(np.arange(rows) < hits).interval() == pytest.approx((hits / rows, *wanted))


def test_the_aucs_variance_is_delongs_from_all_pairs():
    actual, scores, _ = sample(np.random.default_rng(0), 80)
    wins = (np.sign(scores[actual][:, None] - scores[~actual]) + 1) / 2
    wanted = sum(wins.mean(axis).var() / len(wins.mean(axis)) for axis in (0, 1))
    found = auc(actual, scores)
    assert (found.value, np.square(found.influence).sum()) == pytest.approx((wins.mean(), wanted))


@pytest.mark.parametrize("sign", [1, -1])
def test_ks_is_scipys(sign):
    actual, scores, _ = sample(np.random.default_rng(1), 200)
    wanted = stats.ks_2samp(scores[actual], scores[~actual]).statistic
    assert widest_gap(actual, sign * scores).value == pytest.approx(wanted)


def test_a_rows_influence_is_what_more_weight_on_it_changes():
    random = np.random.default_rng(2)
    actual, weights = random.integers(0, 3, 60), random.random(60) + 0.5
    scores = random.dirichlet([1, 1, 1], 60) + np.eye(3)[actual] / 4
    wanted = roc_auc_score(
        actual, scores / 1.25, multi_class="ovr", average="weighted", sample_weight=weights
    )
    assert weighted_auc(actual, scores, weights).value == pytest.approx(wanted)
    for figure in (
        lambda w: weighted_auc(actual, scores, w),
        lambda w: average(widest_gap(actual == k, scores[:, k], w) for k in range(3)),
    ):
        more = weights * (1 + 1e-6 * np.eye(60))
        slopes = [(figure(w).value - figure(weights).value) / 1e-6 for w in more]
        np.testing.assert_allclose(figure(weights).influence, slopes, atol=1e-7)


@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("figure", [auc, widest_gap, lambda y, s, w: mean_of(y == (s > 0), w)])
def test_about_95_in_100_intervals_hold_the_truth(figure, is_weighted, copies):
    random = np.random.default_rng(3)
    truth, held = figure(*sample(random, 400_000)[:2], None).value, []
    for _ in range(500):
        actual, scores, groups = sample(random, 200, copies)
        weights = random.lognormal(0, 0.7, 200)[groups] if is_weighted else None
        _, low, high = figure(actual, scores, weights).interval(groups if copies > 1 else None)
        held.append(low <= truth <= high)
    assert 0.92 <= np.mean(held) <= 0.98  # three standard errors of 500 draws


def test_what_the_rows_cannot_show_is_not_claimed():
    actual, scores = np.array([False, False, True, True]), np.arange(4.0)
    assert auc(actual, scores).interval().low < 0.5
    assert mean_of(actual).interval(np.zeros(4, int)) == (0.5, 0, 1)
    assert auc(actual[:2], scores[:2]) is widest_gap(actual[:2], scores[:2]) is None
    assert mean_of(actual, np.zeros(4)) is average([None]) is None
