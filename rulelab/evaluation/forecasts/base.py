"""What all forecasts share: predicted against observed, in all and by tenths."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rulelab.data.target import Label
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import band_cuts
from rulelab.statistics.intervals import Estimate, Interval, interval_of
from rulelab.statistics.variance import by_case, effective_size

Rows = np.ndarray | slice
ALL = slice(None)
FEWEST_CASES = 20  # of fewer, a skewed outcome's spread is mostly underrated
_FEWEST_FOR_A_SLOPE = 100  # rows


@dataclass(frozen=True, eq=False)
class Forecast:
    """`said` is what the `model` made of some rows."""

    model: RuleModel
    said: Prediction[Any]

    #: What is observed, in a sentence and as a column of a frame.
    noun: ClassVar[str]
    column: ClassVar[str] = "observed"
    unit: ClassVar[str] = "%"
    #: Without which a figure is empty.
    needs: ClassVar[str]
    #: The measures by which segments are shown. The first says which does best.
    main: ClassVar[tuple[str, ...]]

    @property
    def subject(self) -> str:
        """What it is the rate, mean or risk of."""
        raise NotImplementedError

    @property
    def opening(self) -> str:
        """Of a sentence about it."""
        return f"The {self.noun} of {self.subject}"

    @property
    def expected(self) -> np.ndarray:
        """Of each row."""
        raise NotImplementedError

    def observed(self, rows: Rows = ALL) -> Estimate | None:
        raise NotImplementedError

    def predicted(self, rows: Rows = ALL) -> float:
        return float(np.average(self.expected[rows], weights=self.said.each[rows]))

    def actual(self, rows: Rows = ALL) -> Interval:
        groups = self.said.rows.groups
        return finite(interval_of(self.observed(rows), None if groups is None else groups[rows]))

    def written(self, value: float) -> str:
        """Without its `unit`."""
        return f"{100 * value:.1f}"

    @property
    def usual(self) -> list[Measure]:
        return [MEASURES[name] for name in self.said.target.evaluated_by]

    def about(self, label: Label) -> Self:
        """For a rule or a card of this label."""
        return self

    def trained(self, parts: np.ndarray, observed: float | None) -> float:
        """What a band's training rows showed, from their `parts` by class or as it was kept."""
        return nan if observed is None or self.unlike_training else observed

    @property
    def unlike_training(self) -> str:
        """Any reason why what a card kept of its bands cannot be set beside these rows."""
        if self.model.profile and self.model.profile.weighted and self.said.weights is None:
            return "The card's own figures are weighted. Give these rows their weights too."
        return ""

    def spread(self, rows: np.ndarray, value: float) -> float:
        """The variance of one of these rows' outcomes, were this their true value."""
        return value * (1 - value)

    @property
    def excess(self) -> Interval:
        """Of what is observed over what is predicted, on a scale on which 1 is very much."""
        raise NotImplementedError

    @property
    def slope(self) -> Interval:
        """Of the outcome on what is expected, by least squares. Each row's outcome is taken from
        its influence, which for a censored row gives Andersen's pseudo-value."""
        each, whole = self.said.each, self.observed()
        is_few = self._cases < FEWEST_CASES or len(each) < _FEWEST_FOR_A_SLOPE
        if not whole or not np.ptp(self.expected) or is_few:
            return Interval(nan)
        x, y = self.expected - self.predicted(), whole.influence * each.sum() / each
        slope = (each * x) @ y / (squares := (each * x) @ x)
        estimate = Estimate(slope, each * x * (y - slope * x) / squares, each, None)
        return estimate.interval(self.said.rows.groups)

    @property
    def _cases(self) -> float:
        """That the figures rest on."""
        return effective_size(by_case(self.said.each, self.said.rows.groups))

    @cached_property
    def bands(self) -> pd.DataFrame:
        """About tenths of the rows, from the highest expectation down."""
        expected, lines = self.expected, []
        band = np.searchsorted(band_cuts(np.sort(expected)), expected)
        for at in np.unique(band)[::-1]:
            own = band == at
            line = {"from": expected[own].min(), "to": expected[own].max(), "rows": own.sum()}
            line["predicted"] = self.predicted(own)
            line |= zip((self.column, "low", "high"), self.actual(own), strict=True)
            lines.append(line | self._band_figures(own, band >= at))
        return pd.DataFrame(lines, pd.RangeIndex(1, len(lines) + 1, name="band"))

    def _band_figures(self, own: np.ndarray, so_far: np.ndarray) -> dict[str, float]:
        """Any more of a band, and of all the rows down to it."""
        raise NotImplementedError


def finite(interval: Interval) -> Interval:
    """Without the ends of an interval that has none."""
    return interval if np.isfinite(interval).all() else Interval(interval.value)
