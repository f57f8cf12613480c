"""A smooth additive model: straight lines that may bend, each shrunk by its own evidence.

It tells the card how large the noise is. And on a small table it follows a gradual effect much
better than steps can, each of which must be found and weighed on its own.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from rulelab.data.table import Numeric, Table
from rulelab.engine.binned import NUMERIC, BinnedColumn
from rulelab.learners.scorecard.losses import Squared
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.settings import SETTINGS

_STRAIGHT, _BENDS = 0, 1
_FIRST_VARIANCES = (0.05, 0.005)  # of those two kinds of weight, where the target's is 1
_ROUNDS, _NEAR = 8, 0.05
_MOST_LABELS = 24  # of a column: the commonest
_MOST_TERMS, _MOST_CELLS = 300, 10**7  # past which the weakest columns are left out
_ROWS_TO_A_COLUMN = 12  # two to each term; a table with fewer is wide
_BY_CHANCE = 0.2  # the false discovery rate among a wide table's columns
_ENDS = 0.01  # of a number's values, at each end, which are winsorised
_LEAST_NOISE = 1e-3  # of the target's variance


class Smooth(NamedTuple):
    """The rows' `scores`, the effective number of weights, and the variance of the `noise`, which
    is 1 unless the loss is squared."""

    scores: np.ndarray
    freedom: float
    noise: float

    @classmethod
    def of(cls, sample: Sample, rows: Objective) -> "Smooth":
        """Each group of terms has a normal prior, whose variance follows MacKay's (1992) updates
        with one observation of its kind's mean added. A squared loss needs a variance of 1."""
        design, groups, kinds = _terms(sample, rows)
        is_squared, variances = isinstance(rows.loss, Squared), np.take(_FIRST_VARIANCES, kinds)
        start = rows.loss.start(rows.target, rows.mass)
        scores, noise = np.full(len(rows.mass), start, np.float32), 0.5 if is_squared else 1.0
        is_near = False  # the scores at which the loss was taken as quadratic
        for _ in range(_ROUNDS):
            if not is_near:
                gradient, hessian = rows.derivatives(scores)
                design -= (design @ hessian / hessian.sum())[:, None]
                aims, rooted = scores * hessian + gradient, design * np.sqrt(hessian)
                gram = rooted @ rooted.T
                level, pulls = aims.sum() / hessian.sum(), design @ aims
            inverse = np.linalg.inv(gram.astype(float) / noise + np.diag(1 / variances[groups]))
            weights, shares = inverse @ pulls / noise, 1 - inverse.diagonal() / variances[groups]
            move = level + weights.astype(np.float32) @ design - scores
            scores += move if is_squared else move.clip(-2, 2)
            is_near = is_squared or bool(np.abs(move).max() < _NEAR)
            squares, counts = (np.bincount(groups, w, len(kinds)) for w in (weights**2, shares))
            usual = (np.bincount(kinds, squares) + 1e-6) / (np.bincount(kinds, counts) + 1e-3)
            variances = (squares + usual[kinds]) / (counts + 1)
            if is_squared:
                noise = noise_of(rows, scores, shares.sum())
        return cls(scores, float(shares.sum()), noise)


def noise_of(rows: Objective, scores: np.ndarray, freedom: float) -> float:
    """Its variance about `scores` that were fitted with so many weights."""
    left = max(rows.mass.sum() - freedom - 1, 1)
    return max(float(rows.mass @ (rows.target - scores) ** 2 / left), _LEAST_NOISE)


def _terms(sample: Sample, rows: Objective) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Terms x rows, the group of each term, and the kind of each group."""
    most = min(_MOST_TERMS, _MOST_CELLS // sample.task.n_rows)
    terms, groups, kinds = list[np.ndarray](), list[int](), list[int]()
    for column in _screened(sample.binned.columns, rows):
        for kind, own in _groups(column, sample.task.table) if len(terms) < most else ():
            terms += (term.astype(np.float32) for term in own)
            groups += [len(kinds)] * len(own)
            kinds.append(kind)
    design = np.array(terms, np.float32).reshape(-1, sample.task.n_rows)
    return design, np.array(groups, int), np.array(kinds, int)


def _screened(columns: Sequence[BinnedColumn], rows: Objective) -> list[BinnedColumn]:
    """The strongest first. On a wide table only those that pass Benjamini and Hochberg's test: the
    others would fit the noise, and so hide its size."""
    evidence = np.round([_evidence(column, rows) for column in columns], 3)
    order = np.argsort(-evidence, kind="stable")
    if rows.mass.sum() < _ROWS_TO_A_COLUMN * len(columns):
        order = order[false_discovery_control(ndtr(-evidence[order])) < _BY_CHANCE]
    return [columns[at] for at in order]


def _evidence(column: BinnedColumn, rows: Objective) -> float:
    """The z-score of the chi-square between about eight bands, or of that for their trend."""
    codes = column.codes.astype(int)
    if column.kind == NUMERIC:
        codes = codes // (column.size // 8 + 1)
    residuals = rows.target - np.average(rows.target, weights=rows.mass)
    sizes, sums = (np.bincount(codes + 1, w) for w in (rows.mass, rows.mass * residuals))
    if len(places := np.flatnonzero(sizes)) < 2:
        return -np.inf
    sizes, sums = sizes[places], sums[places]
    ranks = places - np.average(places, weights=sizes)
    trend = float((sums @ ranks) ** 2 / (sizes @ ranks**2)) * (column.kind == NUMERIC)
    return max(_z_score(np.sum(sums**2 / sizes), len(sizes) - 1), _z_score(trend, 1))


def _z_score(chi_square: float, freedom: int) -> float:
    """By Wilson and Hilferty (1931). A p-value would underflow."""
    variance = 2 / (9 * freedom)
    return float((np.cbrt(chi_square / freedom) - 1 + variance) / variance**0.5)


def _groups(column: BinnedColumn, table: Table) -> Iterator[tuple[int, list[np.ndarray]]]:
    """A number has a straight line, a ramp between each two quantiles, and a flag for its gaps."""
    if not isinstance(cells := table.columns[column.name], Numeric) or column.kind != NUMERIC:
        sizes = np.bincount(codes := column.codes.astype(int) + 1)
        common = np.argsort(-sizes, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(sizes))]
        yield _STRAIGHT, [2**0.5 * (codes == code) for code in common]
        return
    numbers, is_missing = cells.numbers / 2, column.codes < 0  # no overflow
    if is_missing.any():
        yield _STRAIGHT, [is_missing]
    if not len(known := np.sort(numbers[np.isfinite(numbers)])) or known[0] == known[-1]:
        return
    end = int(_ENDS * len(known))
    end *= known[end] < known[-1 - end]
    knots = np.unique(known[np.linspace(end, len(known) - 1 - end, SETTINGS.ramps + 1).astype(int)])

    def ramp(low: float, high: float) -> np.ndarray:
        shares = (numbers.clip(low, high) - low) / (high - low)
        return np.where(is_missing, shares[~is_missing].mean(), shares)

    yield _STRAIGHT, [(line := ramp(knots[0], knots[-1])) / line.std()]
    if len(knots) > 2:
        yield _BENDS, [*map(ramp, knots[:-1], knots[1:])]
