"""Histogram gradient boosting, with the answers of scikit-learn's `HistGradientBoosting` models.

Those grow each tree in Python: on a small table, loading and running them takes several times as
long as all the rest of a validation.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from rulelab.evaluation.tree_growing import Grower, Tree, add_values, grow


@dataclass
class BoostedTrees:
    """By squared error, or for `classes` above 0 by log loss. Features are whole numbers from 0 to
    254, or NaN."""

    classes: int
    rounds: int
    rate: float
    leaves: int
    least_rows: int  # of a leaf
    max_bins: int

    def fit(
        self,
        features: np.ndarray,
        is_nominal: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray | None,
    ) -> "BoostedTrees":
        """Classes are numbered from 0, and each has a row."""
        self._order = np.argsort(~is_nominal, kind="stable")  # ties between splits go to labels
        self._cuts = [self._cuts_of(features[:, at], is_nominal[at], weights) for at in self._order]
        sizes = np.array([len(cuts) + 1 for cuts in self._cuts])
        bins = self._binned(features)
        grower = Grower.of(bins, sizes, is_nominal[self._order], self.leaves, self.least_rows)
        # A line for each tree of a round.
        truth = y == np.arange(self.classes)[:, None] if self.classes > 2 else y[None].astype(float)
        self._start = self._link(np.array([np.average(t, weights=weights) for t in truth]))[:, None]
        totals, self._trees = self._start.repeat(len(y), axis=1), []
        for _ in range(self.rounds):
            for slopes, own in zip(self._slopes(totals, truth, weights), totals, strict=True):
                self._trees.append(tree := Tree.empty(self.leaves))
                grow(grower, slopes, tree, self.rate, own)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """A number for each row, or rows x classes of probabilities."""
        bins, totals = self._binned(features), self._start.repeat(len(features), axis=1)
        for index, tree in enumerate(self._trees):
            add_values(tree, bins, totals[index % len(totals)])
        if self.classes == 2:
            return np.stack([1 - expit(totals[0]), expit(totals[0])], axis=1)
        return softmax(totals, axis=0).T if self.classes else totals[0]

    def _cuts_of(
        self, values: np.ndarray, is_nominal: bool, weights: np.ndarray | None
    ) -> np.ndarray:
        """The highest value of each bin but the last."""
        is_known = ~np.isnan(values)
        if len(distinct := np.unique(values[is_known])) <= self.max_bins or is_nominal:
            return (distinct[:-1] + distinct[1:]) / 2
        shares = np.linspace(0, 100, self.max_bins + 1)[1:-1]
        weights = None if weights is None else weights[is_known]
        return np.unique(
            np.percentile(values[is_known], shares, method="inverted_cdf", weights=weights)
        )

    def _binned(self, features: np.ndarray) -> np.ndarray:
        bins = np.empty(features.shape, np.uint8)
        for own, at, cuts in zip(bins.T, self._order, self._cuts, strict=True):
            places = np.append(cuts.searchsorted(np.arange(255)), len(cuts) + 1)
            own[:] = places[np.fmin(features[:, at], 255).astype(np.uint8)]  # NaN becomes 255
        return bins

    def _link(self, means: np.ndarray) -> np.ndarray:
        if not self.classes:
            return means
        least = np.finfo(float).eps * (10 if self.classes == 2 else 1)
        shares = means.clip(least, 1 - least)
        return logit(shares) if self.classes == 2 else np.log(shares) - np.log(shares).mean()

    def _slopes(
        self, totals: np.ndarray, truth: np.ndarray, weights: np.ndarray | None
    ) -> Iterator[np.ndarray]:
        """For each tree of a round, rows x (gradient, Hessian). In single precision their sums are
        mostly exact, so equal splits tie whatever the order of the rows."""
        slopes, each = np.empty((truth.shape[1], 2), np.float32), 1 if weights is None else weights
        lines = softmax(totals, axis=0) if self.classes > 2 else totals
        for said, true in zip(lines, truth, strict=True):
            gradient, hessian = said - true, said * (1 - said) if self.classes > 2 else 1
            if self.classes == 2:
                p, q = expit(said), expit(-said)
                gradient, hessian = np.where(true, -q, p), p * q
            slopes[:, 0], slopes[:, 1] = gradient * each, hessian * each
            yield slopes
