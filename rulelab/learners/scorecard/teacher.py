"""A model too large to read, whose answers the card is fitted to in place of noisy labels.

It is a forest of randomised trees blended with a kernel ridge regression. It answers for each
real row without having seen that row's label, and for synthetic rows near the real ones, which
show the card where the boundary runs between the few rows that there are.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rulelab.engine.binned import NUMERIC, BinnedTable
from rulelab.engine.rows import Rows
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.trees import LEVELS, Forest


class SoftLabels(NamedTuple):
    """`means` are for every row, real ones first. `loss` is that of the real rows, in nats.
    `importances` are by column."""

    means: np.ndarray
    loss: float
    importances: np.ndarray


class Teacher:
    """Its rows are the real ones followed by `synthetic` others. They serve every card."""

    def __init__(self, sample: Sample, synthetic: int, rng: np.random.Generator) -> None:
        self._real, self._weights, self._rng = sample.binned, sample.weights, rng
        self._loss, self._groups, rows = sample.loss, sample.task.groups, sample.task.n_rows
        codes = np.array([column.codes for column in self._real.columns], dtype=np.int32)
        self._codes = np.hstack([codes, self._crossed(codes, sample.task.target.strata, synthetic)])
        sizes = self._real.sizes.astype(np.uint32)[:, None]
        self._cells = np.minimum(self._codes.view(np.uint32), sizes)  # a missing value's -1 is last
        linear = _encoded(self._real, self._cells)
        kernel = _nystroem(linear, rows, rng.permutation(rows)[: SETTINGS.landmarks])
        linear /= (SETTINGS.linear_ridge * len(codes) ** 0.5) ** 0.5  # scaled for a ridge of 1
        kernel /= SETTINGS.kernel_ridge**0.5
        self._features = np.vstack([linear, kernel])
        self._features -= np.average(self._features[:, :rows], 1, self._weights, keepdims=True)
        self._known = self._features[:, :rows] * np.sqrt(self._weights)
        self._solver = _ridge_solver(self._known)
        self._leverage = np.minimum(np.einsum("ij,ij->j", self._solver, self._known), 0.999)

    def binned(self, columns: np.ndarray) -> BinnedTable:
        """All its rows, in some of the columns."""
        kept = [replace(self._real.columns[c], codes=self._codes[c]) for c in columns]
        return BinnedTable(kept, Rows.unsorted(self._codes.shape[1]))

    def soft_labels(self, y: np.ndarray, trees: int) -> SoftLabels:
        """Blend the two models, and scale the blend, by their answers for rows they did not see."""
        start = self._loss.start(y, self._weights)
        forest, importances = self._forest(y, trees)
        forest, smooth = self._loss.link(forest) - start, self._regression(y)
        smooth *= forest[: len(y)].std() / max(smooth[: len(y)].std(), 1e-9)
        # The ridge holds the blend near half and half, and hardly touches its scale.
        terms = np.array([np.ones(len(forest)), 1.5 * (forest + smooth), (forest - smooth) / 2])
        labels = Objective.of(self._loss, y, self._weights.astype(float), ridge=1.0)
        blend = labels.fit(terms[:, : len(y)], np.array([start, 1 / 3, 0]))
        loss = blend.penalised if blend.weights[1] > 0 else np.inf
        return SoftLabels(self._loss.inverse_link(blend.weights @ terms), loss, importances)

    def _forest(self, y: np.ndarray, trees: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's mean by the trees that did not see it, with half a vote for that of all."""
        low, unit = float(y.min()), float(np.ptp(y) or 1) / LEVELS
        forest = Forest.of(self._cells, self._real.kinds == NUMERIC, np.rint((y - low) / unit))
        votes, rounds = forest.votes, max(trees // SETTINGS.folds, 1)
        synthetic, partitions = np.arange(len(y), len(votes)), self._partitions(y)
        for seeds in self._rng.integers(2**62, size=(rounds, SETTINGS.folds)).tolist():
            for (train, test), seed in zip(next(partitions), seeds, strict=True):
                forest.grow(self._by_weight(train, len(train)), np.r_[test, synthetic], seed)
        votes[len(y) :] /= SETTINGS.folds
        prior = np.average(y, weights=self._weights)
        return (low * rounds + unit * votes + prior / 2) / (rounds + 0.5), forest.importances

    def _regression(self, y: np.ndarray) -> np.ndarray:
        """Each row's score; for a real row, that of the regression without it or its group."""
        centred = (y - np.average(y, weights=self._weights)).astype(np.float32)
        scaled = centred * np.sqrt(self._weights)
        scores = self._solver @ scaled @ self._features
        scores[: len(y)] = (scores[: len(y)] - self._leverage * centred) / (1 - self._leverage)
        for train, test in next(self._partitions(y)) if self._groups is not None else ():
            slopes = _ridge_solver(self._known[:, train]) @ scaled[train]
            scores[test] = slopes @ self._features[:, test]
        return scores

    def _partitions(self, y: np.ndarray) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
        """Without end, the training and test rows of random folds, which are alike in `y` and
        keep a group whole."""
        groups = np.arange(len(y))
        if self._groups is not None and np.ptp(self._groups):
            groups = np.unique(self._groups, return_inverse=True)[1]
        ranks = np.unique(np.bincount(groups, y) / np.bincount(groups), return_inverse=True)[1]
        folds, in_turn = np.empty_like(ranks), np.arange(len(ranks)) % SETTINGS.folds
        while True:
            folds[np.argsort(ranks + self._rng.random(len(ranks)))] = in_turn
            rows = self._rng.permutation(len(y))
            tests = folds[groups[rows]] == np.arange(SETTINGS.folds)[:, None]
            yield [(rows.compress(~is_test), rows.compress(is_test)) for is_test in tests]

    def _crossed(self, codes: np.ndarray, strata: np.ndarray, count: int) -> np.ndarray:
        """Copies of real rows, each with some cells from one other row of the same stratum."""
        rows = self._by_weight(self._rng.permutation(len(strata)), count)
        sources, mates = (rows[np.argsort(strata[rows] + r)] for r in self._rng.random((2, count)))
        is_mixed = self._rng.random((len(codes), count), dtype=np.float32) < SETTINGS.mixing
        return np.where(is_mixed, codes.take(mates, axis=1), codes.take(sources, axis=1))

    def _by_weight(self, rows: np.ndarray, count: int) -> np.ndarray:
        """`count` of the shuffled `rows`, each as often as its weight asks, to within one."""
        if count == len(rows) and not np.ptp(self._weights):
            return rows
        ends = np.cumsum(self._weights[rows], dtype=float)
        return rows[ends.searchsorted((np.arange(count) + 0.5) / count * ends[-1])]


def _ridge_solver(known: np.ndarray) -> np.ndarray:
    """Times the rows' targets, this gives the slopes of a regression with a ridge of 1. Of two
    equal forms, it takes the one with the smaller system to solve."""
    is_wide = len(known) > known.shape[1]
    gram = known.T @ known if is_wide else known @ known.T
    inverse = np.linalg.inv(gram + np.eye(len(gram))).astype(np.float32)
    return known @ inverse if is_wide else inverse @ known


def _encoded(real: BinnedTable, cells: np.ndarray) -> np.ndarray:
    """Features x rows: numbers as normal scores of their ranks, other values one-hot."""
    blocks = []
    for codes, column in zip(cells, real.columns, strict=True):
        counts = np.bincount(codes[: len(column.codes)], minlength=column.size + 1)
        if column.kind == NUMERIC:
            ranks = (np.cumsum(counts[:-1]) - counts[:-1] / 2) / counts[:-1].sum()
            blocks.append(np.append(ndtri(ranks.clip(0.01, 0.99)), 0)[codes][None])
        else:
            most = min(SETTINGS.values, np.count_nonzero(counts))
            common = np.argsort(-counts, kind="stable")[:most]
            blocks.append(codes == common[:, None])
    return np.concatenate(blocks, dtype=np.float32)


def _nystroem(features: np.ndarray, real: int, landmarks: np.ndarray) -> np.ndarray:
    """Features whose inner products approach a Gaussian kernel, by Nyström's method."""
    squares = np.einsum("ij,ij->j", features, features)
    kernel = 2 * features[:, landmarks].T @ features  # in place, as fresh memory is slow to get
    kernel -= squares
    kernel -= squares[landmarks, None]
    kernel /= max(2 * features[:, :real].var(axis=1).sum(), 1e-6)
    np.exp(kernel, out=kernel)
    root = np.linalg.cholesky(kernel[:, landmarks] + 0.01 * np.eye(len(landmarks)))
    return np.linalg.inv(root).astype(np.float32) @ kernel
