"""A predicted number beside its mean, and how often its interval holds it."""

from functools import cached_property
from math import inf, nan

import numpy as np

from rulelab.data.target import Number
from rulelab.evaluation.forecasts.base import ALL, FEWEST_CASES, Forecast, Rows
from rulelab.evaluation.measures import Measure
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.readouts import COVERAGE, Amounts
from rulelab.statistics.intervals import Estimate, Interval, interval_of, mean_of
from rulelab.statistics.variance import effective_size

_STUDENT = 6  # at three standard errors, (t / z)² is about 1 + 6 / rows


def _coverage(said: Prediction[Number], rows: Rows = ALL) -> Estimate | None:
    amounts = said.model.rules and said.model.rules.readout
    if not isinstance(amounts, Amounts) or not amounts.margins:
        return None
    _, low, high = amounts.answers(said.predicted[rows] - amounts.base)
    actual = said.actual[rows]
    return mean_of(100 * ((low <= actual) & (actual <= high)), said.each[rows], (0, 100))


#: Only a card has an interval, so this is no measure of a run.
COVERED = Measure(
    "COVERAGE",
    f"rows within their {COVERAGE:.0%} prediction interval (%)",
    _coverage,
    higher_is_better=False,
    percent=True,
    target=Number,
    ideal=100 * COVERAGE,
)


class NumberForecast(Forecast):
    said: Prediction[Number]
    noun, unit = "mean", ""
    needs = "rows whose values differ"
    main = ("MAE", "R2", COVERED.name)

    @property
    def amounts(self) -> Amounts:
        assert isinstance(self.model.readout, Amounts)
        return self.model.readout

    @property
    def subject(self) -> str:
        return self.amounts.target

    @property
    def expected(self) -> np.ndarray:
        return self.said.predicted

    def observed(self, rows: Rows = ALL) -> Estimate | None:
        return mean_of(self.said.actual[rows], self.said.each[rows], None)

    def written(self, value: float) -> str:
        return self.amounts.shown(value)

    @property
    def usual(self) -> list[Measure]:
        return super().usual + [COVERED] * bool(self.amounts.margins)

    def spread(self, rows: np.ndarray, value: float) -> float:
        """A few rows may happen to agree, so it is at least that of all rows' errors, and has one
        more row from across the card's range. As it is an estimate, it is widened about as
        Student's quantile would be."""
        actual, each = self.said.actual, self.said.each
        own = max(_variance(actual[rows], each[rows]), self._error_variance)
        size, reach = effective_size(each[rows]), self.amounts.most - self.amounts.least
        return (own + reach**2 / size) * (1 + _STUDENT / size)

    @cached_property
    def _error_variance(self) -> float:
        return _variance(self.said.actual - self.expected, self.said.each)

    @property
    def error(self) -> Interval:
        """The mean of the actual less the predicted. Rows that lack a skewed outcome's rare values
        look both low and steady, so each end allows for one more at the card's limit."""
        mean = mean_of(self.said.actual - self.expected, self.said.each, None)
        value, low, high = interval_of(mean, self.said.rows.groups)
        if (cases := self._cases) < FEWEST_CASES:
            return Interval(value, -inf, inf)
        limits = np.array([self.amounts.least, self.amounts.most])
        down, up = np.hypot([value - low, high - value], 2 * (limits - self.predicted()) / cases)
        return Interval(value, value - float(down), value + float(up))

    @property
    def excess(self) -> Interval:
        """In standard deviations, as a ratio would depend on where the scale has its 0."""
        deviation = _variance(self.said.actual, self.said.each) ** 0.5 or abs(self.error.value) or 1
        return Interval(*(end / deviation for end in self.error))

    def _band_figures(self, own: np.ndarray, so_far: np.ndarray) -> dict[str, float]:
        covered = _coverage(self.said, own)
        return {"covered": covered.value / 100 if covered else nan}


def _variance(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
