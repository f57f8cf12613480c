"""The test and the interval for any sum or difference of means. They hold for skewed values,
uneven weights, and rows that come in groups."""

import math

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from rulelab.statistics.exact import ALPHA
from rulelab.statistics.variance import by_case, effective_size, variance

HANDFUL = 5


def winsorised(values: np.ndarray, share: float = 0) -> np.ndarray:
    """With the most extreme on each side of the median set to the next one: a handful of them, or
    this `share` if that is more, but under half. The median may be most rows' value, such as 0."""
    if not len(values):
        return values
    middle, bounds = np.median(values), []
    for sign in (-1, 1):
        beyond = sign * values[sign * values > sign * middle]
        place = len(beyond) - 1 - min(max(HANDFUL, int(share * len(beyond))), len(beyond) // 2)
        bounds.append(sign * np.partition(beyond, place)[place] if len(beyond) else middle)
    return values.clip(*bounds)


class Contrast:
    """The weighted means of the rows in each cell, added up with the cells' `signs`.

    A case is a group, or else a row. Its pull on the result gives the cluster-robust (sandwich)
    variance, with Bell and McCaffrey's correction for cases that are much of their cell.
    """

    def __init__(
        self,
        values: np.ndarray,
        cells: np.ndarray,
        signs: tuple[int, ...],
        weights: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        self._cells, count = cells, len(signs)
        self._groups = None if groups is None else pd.factorize(groups)[0]
        totals = np.bincount(cells, weights, count)
        parts = (1 if weights is None else weights) / totals[cells]  # of a row in its cell's mean
        self.means = np.where(totals > 0, np.bincount(cells, parts * values, count), np.nan)
        self.value = float(self.means @ signs)
        self._factors = np.array(signs)[cells] * parts
        if self._groups is None:
            leverage, case_cells, case_parts = parts, cells, parts
        else:
            places, pairs = pd.factorize(self._groups * count + cells)
            case_cells, case_parts = pairs % count, np.bincount(places, parts)
            leverage = case_parts[places]
        self.cases = np.bincount(case_cells, minlength=count)
        squares = case_parts**2
        #: For each cell, how many cases of equal weight its cases are worth (Kish).
        self.effective_sizes = 1 / np.bincount(case_cells, squares, count).clip(1e-300)
        self._freedom = max(effective_size(squares) - 1, 1)
        self._residuals = (values - self.means[cells]) / np.sqrt((1 - leverage).clip(1e-6))
        self._pulls = by_case(self._factors * self._residuals, self._groups)
        self.variance = variance(self._pulls)

    def p(self, *poolings: tuple[int, ...]) -> float:
        """One-sided, that the contrast is above 0. A pooling numbers the cells that share a spread.

        A cell that happens to miss a long tail shows both a low mean and a low spread, and one
        with a wider spread misleads a pooled test. So the largest of the variances counts.
        """
        if self.cases.min() < HANDFUL or not self.value > 0:
            return 1.0
        largest = max(self.variance, *map(self._pooled_variance, poolings))
        return float(stdtr(self._freedom, -self.value / math.sqrt(largest))) if largest else 0.0

    def margins(self) -> tuple[float, float]:
        """From the value to the ends of its 95% interval: Student's, stretched on the side of the
        longer tail by Hall's (1992) transformation."""
        error, t = math.sqrt(self.variance), float(stdtrit(self._freedom, 1 - ALPHA / 2))
        ends = np.array([t, -t])
        if error and abs(skew := float((self._pulls / error) ** 2 @ self._pulls) / error) > 1e-6:
            ends = 3 / skew * (np.cbrt(1 + skew * (ends - skew / 6)) - 1)
        return error * max(ends[0], t), error * max(-ends[1], t)

    def _pooled_variance(self, pooling: tuple[int, ...]) -> float:
        """If the rows of a pool spread alike, and any two of a group are alike correlated."""
        pools = np.array(pooling)[self._cells]
        spreads = np.sqrt(np.bincount(pools, self._residuals**2) / np.bincount(pools))[pools]
        pulls = self._factors * spreads
        if self._groups is None or (sizes := np.bincount(self._groups)).max() == 1:
            return variance(pulls)
        scaled = self._residuals / spreads.clip(1e-300)
        products = (by_case(scaled, self._groups) ** 2 - by_case(scaled**2, self._groups))[
            sizes > 1
        ]
        correlation = np.clip(np.mean(products / (sizes * (sizes - 1))[sizes > 1]), 0, 1)
        return (1 - correlation) * variance(pulls) + correlation * variance(pulls, self._groups)
