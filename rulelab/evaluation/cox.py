"""Cox's model as a yardstick: what a statistician would first fit to the same rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rulelab.data.survival import Survival
from rulelab.data.table import Column, Nominal, Numeric
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.evaluation.boosting import commonest, thinned
from rulelab.evaluation.prediction import Fitted

_MOST_ROWS, _MOST_TERMS = 30_000, 150
_FURTHEST = 5  # standard deviations, so that one wild value does not set a coefficient

#: From a column of some rows, and their number, to a value for each.
Term = Callable[[Any, int], np.ndarray]


class Cox(Fitted):
    """Of a typed task. Of very many terms it keeps the strongest, by the score test."""

    def __init__(self, train: Task[Survival]) -> None:
        sample, weights = thinned(train, _MOST_ROWS)
        sets = sample.target.risk_sets(weights)
        residuals = sets.weights * sets.residuals
        offers = []
        for name, column in sample.table.columns.items():
            for term in _terms(column):
                values = term(column, sample.n_rows)
                if np.ptp(known := values[np.isfinite(values)]):
                    scaled = partial(_standardised, term, known.mean(), known.std())
                    offers.append((abs(residuals @ scaled(column, sample.n_rows)), name, scaled))
        offers.sort(key=lambda offer: -offer[0])
        self._terms = [offer[1:] for offer in offers[:_MOST_TERMS]]
        design = np.reshape([*self._design(sample)], (-1, sample.n_rows))
        with threadpool_limits(1):  # under this prior, the log hazard has a variance of about 1
            self._coefficients = sets.cox(design, ridge=len(design))

    def answer(self, rows: Task[Target]) -> tuple[np.ndarray, np.ndarray]:
        terms = zip(self._coefficients, self._design(rows), strict=True)
        scores = sum((weight * values for weight, values in terms), np.zeros(rows.n_rows))
        return scores, np.broadcast_to(np.nan, (rows.n_rows, rows.target.n_scores))

    def _design(self, rows: Task[Target]) -> Iterator[np.ndarray]:
        return (term(rows.table.columns[name], rows.n_rows) for name, term in self._terms)


def _terms(taught: Column) -> list[Term]:
    """A number and whether it is missing; or each of the commonest labels or members."""
    if isinstance(taught, Numeric):
        if not np.isfinite(taught.numbers).any():
            return []
        return [lambda own, _: own.numbers, lambda own, _: 1.0 * np.isnan(own.numbers)]
    if isinstance(taught, Nominal):
        return [partial(_has_label, code - 1) for code in commonest(taught.codes + 1)]
    return [partial(_has_member, code) for code in commonest(taught.codes)]


def _has_label(code: int, column: Any, n_rows: int) -> np.ndarray:
    return 1.0 * (column.codes == code)


def _has_member(code: int, column: Any, n_rows: int) -> np.ndarray:
    return 1.0 * (np.bincount(column.rows[column.codes == code], minlength=n_rows) > 0)


def _standardised(term: Term, mean: float, spread: float, column: Any, n_rows: int) -> np.ndarray:
    """A missing number is at the mean."""
    return np.nan_to_num(((term(column, n_rows) - mean) / spread).clip(-_FURTHEST, _FURTHEST))
