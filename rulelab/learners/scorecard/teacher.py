"""A model too large to read, whose answers the card is fitted to in place of noisy labels.

It is a forest of randomised trees blended with a kernel ridge regression. It answers for each
real row without having seen that row's label, and for made-up rows near the real ones, which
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
from rulelab.learners.scorecard.trees import Forest


class Lesson(NamedTuple):
    """`means` are for every row, real ones first. `loss` is that of the real rows, in nats."""

    means: np.ndarray
    loss: float
    merits: np.ndarray


class Teacher:
    """Its rows are the real ones followed by `made_up` others. They serve every class."""

    def __init__(self, sample: Sample, made_up: int, rng: np.random.Generator) -> None:
        real, y, weights = sample.binned, sample.task.target.strata, sample.weights
        self._loss, self._groups = sample.loss, sample.task.groups
        self._real, self._weights, self._rng = real, weights, rng
        self._is_even = not np.ptp(weights)
        codes = np.array([column.codes for column in real.columns], dtype=np.int32)
        self._codes = np.hstack([codes, self._crossed(codes, y, made_up)])
        self._cells = np.minimum(
            self._codes.view(np.uint32), real.sizes.astype(np.uint32)[:, None]
        )  # -1 last
        straight = _features(real, self._cells)
        bent = _likenesses(straight, len(y), rng.permutation(len(y))[: SETTINGS.landmarks])
        ridge = SETTINGS.straight_ridge * len(codes) ** 0.5  # features are scaled for a ridge of 1
        straight /= ridge**0.5
        bent /= SETTINGS.bent_ridge**0.5
        self._features = np.vstack([straight, bent])
        self._features -= self._mean(self._features[:, : len(y)])[:, None]
        self._known = self._features[:, : len(y)] * np.sqrt(weights)
        self._solver = _ridge_solver(self._known)
        self._leverage = np.minimum(np.einsum("ij,ij->j", self._solver, self._known), 0.999)

    def binned(self, columns: np.ndarray) -> BinnedTable:
        """All its rows, in some of the columns."""
        kept = [replace(self._real.columns[c], codes=self._codes[c]) for c in columns]
        return BinnedTable(kept, Rows.unsorted(self._codes.shape[1]))

    def lesson(self, y: np.ndarray, trees: int) -> Lesson:
        """Blend the two models, and scale the blend, by their answers for rows they did not see."""
        forest, merits = self._forest(y, trees)
        smooth = self._regression(y)
        smooth *= forest[: len(y)].std() / max(smooth[: len(y)].std(), 1e-9)
        # The ridge holds the blend near half and half, and hardly touches its scale.
        terms = np.array([np.ones(len(forest)), 1.5 * (forest + smooth), (forest - smooth) / 2])
        labels = Objective.of(self._loss, y, self._weights.astype(float), ridge=1.0)
        start = self._loss.start(y, None if self._is_even else self._weights)
        blend = labels.fit(terms[:, : len(y)], np.array([start, 1 / 3, 0]))
        loss = blend.penalised if blend.weights[1] > 0 else np.inf
        return Lesson(self._loss.inverse_link(blend.weights @ terms), loss, merits)

    def _forest(self, y: np.ndarray, trees: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score less the prior's, by the trees that it did not teach."""
        forest = Forest.of(self._cells, self._real.kinds == NUMERIC, y)
        votes, rounds = forest.votes, max(trees // SETTINGS.parts, 1)
        made_up, deals = np.arange(len(y), len(votes)), self._deals(y)
        for seeds in self._rng.integers(2**62, size=(rounds, SETTINGS.parts)).tolist():
            for (taught, asked), seed in zip(next(deals), seeds, strict=True):
                forest.grow(self._by_weight(taught, len(taught)), np.r_[asked, made_up], seed)
        votes[len(y) :] /= SETTINGS.parts
        prior, link = self._mean(y), self._loss.link
        return link((votes + prior / 2) / (rounds + 0.5)) - link(prior), forest.merits

    def _regression(self, y: np.ndarray) -> np.ndarray:
        """Each row's score; for a real row, that of the regression without it or its group."""
        centred = (y - self._mean(y)).astype(np.float32)
        scaled = centred * np.sqrt(self._weights)
        scores = self._solver @ scaled @ self._features
        scores[: len(y)] = (scores[: len(y)] - self._leverage * centred) / (1 - self._leverage)
        for taught, asked in next(self._deals(y)) if self._groups is not None else ():
            slopes = _ridge_solver(self._known[:, taught]) @ scaled[taught]
            scores[asked] = slopes @ self._features[:, asked]
        return scores

    def _deals(self, y: np.ndarray) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
        """For each part of each random deal, the real rows that teach and those that are asked.
        The parts are alike in their classes, and a group stays in one."""
        groups = np.arange(len(y))
        if self._groups is not None and np.ptp(self._groups):
            groups = np.unique(self._groups, return_inverse=True)[1]
        rates = np.bincount(groups, y) / np.bincount(groups)
        ranks = np.unique(rates, return_inverse=True)[1]
        parts, in_turn = np.empty_like(ranks), np.arange(len(ranks)) % SETTINGS.parts
        while True:
            parts[np.argsort(ranks + self._rng.random(len(ranks)))] = in_turn
            rows = self._rng.permutation(len(y))
            are_asked = parts[groups[rows]] == np.arange(SETTINGS.parts)[:, None]
            yield [(rows.compress(~is_asked), rows.compress(is_asked)) for is_asked in are_asked]

    def _crossed(self, codes: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
        """Copies of real rows, each with some cells from one other row of the same class."""
        sources = self._by_weight(self._rng.permutation(len(y)), count)
        pool = np.arange(len(y)) if self._is_even else sources
        sizes = np.bincount(y[pool])
        places = (np.cumsum(sizes) - sizes)[y[sources]] + self._rng.integers(sizes[y[sources]])
        mates = pool[np.argsort(y[pool], kind="stable")[places]]
        is_mixed = self._rng.random((len(codes), count), dtype=np.float32) < SETTINGS.mixing
        return np.where(is_mixed, codes.take(mates, axis=1), codes.take(sources, axis=1))

    def _by_weight(self, rows: np.ndarray, count: int) -> np.ndarray:
        """`count` of the shuffled `rows`, each as often as its weight asks, to within one."""
        if self._is_even:
            return rows if count == len(rows) else np.resize(rows, count)
        ends = np.cumsum(self._weights[rows], dtype=float)
        return rows[ends.searchsorted((np.arange(count) + 0.5) / count * ends[-1])]

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return np.average(values, axis=-1, weights=None if self._is_even else self._weights)


def _ridge_solver(known: np.ndarray) -> np.ndarray:
    """Times the rows' targets, this gives the slopes of a regression with a ridge of 1. Of two
    equal forms, it takes the one with the smaller system to solve."""
    is_wide = len(known) > known.shape[1]
    gram = known.T @ known if is_wide else known @ known.T
    inverse = np.linalg.inv(gram + np.eye(len(gram))).astype(np.float32)
    return known @ inverse if is_wide else inverse @ known


def _features(real: BinnedTable, cells: np.ndarray) -> np.ndarray:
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


def _likenesses(features: np.ndarray, real: int, landmarks: np.ndarray) -> np.ndarray:
    """Features whose inner products approach a Gaussian kernel, by Nyström's method."""
    squares = np.einsum("ij,ij->j", features, features)
    kernel = 2 * features[:, landmarks].T @ features  # in place, as fresh memory is slow to get
    kernel -= squares
    kernel -= squares[landmarks, None]
    kernel /= max(2 * features[:, :real].var(axis=1).sum(), 1e-6)
    np.exp(kernel, out=kernel)
    root = np.linalg.cholesky(kernel[:, landmarks] + 0.01 * np.eye(len(landmarks)))
    return np.linalg.inv(root).astype(np.float32) @ kernel
