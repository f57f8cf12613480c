"""Significance tests on two or more paired differences. Every p-value is two-sided."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.stats, which takes a second, only when a test needs it
from numpy.typing import ArrayLike

FOLD_TESTS = {"corrected-t": "corrected resampled t-test", "paired-t": "paired t-test"}
HOLM = "-holm"  # ends the name of a test across data sets that has Holm's correction
DATASET_TESTS = {
    name + correction: title
    for name, title in [("wilcoxon", "Wilcoxon signed-rank test"), ("paired-t", "paired t-test")]
    for correction in (HOLM, "")
}
_SIGNIFICANT_DIGITS = 10
_MOST_ENUMERATED = 13  # as in SciPy, where that takes seconds if there is a tie


class Significance(NamedTuple):
    statistic: float
    p: float


class Posterior(NamedTuple):
    """The probabilities that the mean difference is above, within and below the rope."""

    better: float
    equivalent: float
    worse: float


class Friedman(NamedTuple):
    mean_ranks: np.ndarray
    chi_square: Significance  # as Demšar (2006) gives it
    tie_corrected: Significance
    iman_davenport: Significance


def differences(ours: ArrayLike, theirs: ArrayLike) -> np.ndarray:
    """`ours - theirs` without floating-point dust, so that equal differences tie exactly."""
    both = np.array([ours, theirs], dtype=float)
    return _rounded(both[0] - both[1], np.abs(both).max(initial=0))


def t_test(gaps: np.ndarray, test_train_ratio: float = 0) -> Significance:
    """The paired t-test; with a ratio, Nadeau and Bengio's correction for shared training rows."""
    mean, error = _mean_and_error(gaps, test_train_ratio)
    t = mean / error if error else math.copysign(math.inf, mean) if mean else 0.0
    return Significance(t, float(2 * scipy.stats.t.sf(abs(t), len(gaps) - 1)))


def bayesian_t_test(gaps: np.ndarray, test_train_ratio: float, rope: float) -> Posterior:
    """The Bayesian correlated t-test: the corrected t distribution, read as a posterior."""
    mean, error = _mean_and_error(gaps, test_train_ratio)
    if not error:
        return Posterior(float(mean > rope), float(abs(mean) <= rope), float(mean < -rope))
    below, not_above = scipy.stats.t.cdf([-rope, rope], len(gaps) - 1, mean, error).tolist()
    return Posterior(1 - not_above, not_above - below, below)


def t_margin(sd: float, size: int, alpha: float, test_train_ratio: float = 0) -> float:
    """Half the width of the interval of a mean; with a ratio, corrected as in `t_test`."""
    t = float(scipy.stats.t.isf(alpha / 2, size - 1))
    return t * sd * math.sqrt(1 / size + test_train_ratio)


def wilcoxon(gaps: np.ndarray) -> Significance:
    """The signed-rank test, with the ranks of zeros split. The statistic is min(R+, R-)."""
    if len(gaps) > _MOST_ENUMERATED:
        result = scipy.stats.wilcoxon(gaps, zero_method="zsplit")
        return Significance(float(result.statistic), float(result.pvalue))
    ranks = scipy.stats.rankdata(np.abs(gaps))
    sums = np.zeros(1)  # of the positive ranks, under every choice of signs
    for rank in ranks[gaps != 0]:
        sums = np.r_[sums, sums + rank]
    lesser = min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum())
    p = min(1.0, 2 * float(np.mean(sums <= lesser)))
    return Significance(float(lesser + ranks[gaps == 0].sum() / 2), p)


def least_wilcoxon_p(size: int) -> float:
    """That of so many differences with one sign, however large they are."""
    return 2 * 0.5**size


def friedman(scores: np.ndarray) -> Friedman:
    """Friedman's test on data sets x algorithms, where the highest score has rank 1."""
    n, k = scores.shape
    ranks = scipy.stats.rankdata([_rounded(-row, np.abs(row).max()) for row in scores], axis=1)
    between = n * np.square(ranks.mean(axis=0) - (k + 1) / 2).sum()
    plain = float(12 * between / (k * (k + 1)))
    # scipy's friedmanchisquare gives this too, but not for two algorithms or for all ties.
    total = np.square(ranks - (k + 1) / 2).sum()
    corrected = float(n * (k - 1) * between / total) if total else 0.0
    left = n * (k - 1) - plain
    f = (n - 1) * plain / left if left > 1e-9 else math.inf
    return Friedman(
        ranks.mean(axis=0),
        Significance(plain, float(scipy.stats.chi2.sf(plain, k - 1))),
        Significance(corrected, float(scipy.stats.chi2.sf(corrected, k - 1))),
        Significance(f, float(scipy.stats.f.sf(f, k - 1, (k - 1) * (n - 1)))),
    )


def critical_difference(algorithms: int, datasets: int, alpha: float) -> float:
    """The least gap in mean rank that Nemenyi's test calls significant."""
    q = scipy.stats.studentized_range.ppf(1 - alpha, algorithms, np.inf) / math.sqrt(2)
    return float(q * _rank_error(algorithms, datasets))


def rank_test(gap: float, algorithms: int, datasets: int) -> Significance:
    """The z-test of a gap between two mean ranks, before any adjustment."""
    z = gap / _rank_error(algorithms, datasets)
    return Significance(z, float(2 * scipy.stats.norm.sf(abs(z))))


def _rank_error(algorithms: int, datasets: int) -> float:
    return math.sqrt(algorithms * (algorithms + 1) / (6 * datasets))


def _mean_and_error(gaps: np.ndarray, test_train_ratio: float) -> tuple[float, float]:
    if np.ptp(gaps) == 0:
        return float(gaps[0]), 0.0
    return float(gaps.mean()), math.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + test_train_ratio))


def _rounded(values: np.ndarray, scale: float) -> np.ndarray:
    return values.round(_SIGNIFICANT_DIGITS - math.ceil(math.log10(scale))) if scale else values
