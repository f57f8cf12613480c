"""The probability of a class, beside its rate."""

from dataclasses import replace
from math import inf, nan
from typing import Self

import numpy as np

from rulelab.data.target import Classes, Label
from rulelab.evaluation.forecasts.base import ALL, Forecast, Rows
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.rare import positive_share, top_measures, top_share
from rulelab.statistics.intervals import Estimate, Interval, mean_of


class ClassForecast(Forecast):
    """Of one class, which is needed even where the measures are means over all."""

    said: Prediction[Classes]
    noun = column = "rate"
    needs = "a class that it needs"
    main = ("AUC", "OE")

    @property
    def head(self) -> int:
        positive = self.said.target.positive
        return self.model.positive if positive is None else positive

    @property
    def subject(self) -> str:
        return f"class {self.said.target.texts[self.head]}"

    @property
    def opening(self) -> str:
        return f"Class {self.said.target.texts[self.head]}"

    @property
    def expected(self) -> np.ndarray:
        return self.said.scores[:, self.head]

    def observed(self, rows: Rows = ALL) -> Estimate | None:
        return mean_of(self.said.actual[rows] == self.head, self.said.each[rows])

    @property
    def usual(self) -> list[Measure]:
        """A rare class is judged at the top of the ranking."""
        said = self.said
        usual = [m for m in super().usual if m.ideal is None or said.target.positive is not None]
        top = top_share(said.rows)
        return [*top_measures(top), MEASURES["PRAUC"], *usual] if top else usual

    def about(self, label: Label) -> Self:
        target = replace(self.said.target, chosen=self.model.class_index(label))
        return replace(self, said=replace(self.said, rows=self.said.rows.with_target(target)))

    def trained(self, parts: np.ndarray, observed: float | None) -> float:
        return parts[self.head] / (parts.sum() or nan)

    @property
    def excess(self) -> Interval:
        if not (times := MEASURES["OE"].estimate(self.said)):  # none were expected
            return Interval(inf if positive_share(self.said.rows) else nan)
        return times.scaled(1, -1).interval(self.said.rows.groups)

    @property
    def slope(self) -> Interval:
        return MEASURES["SLOPE"].interval(self.said)

    def _band_figures(self, own: np.ndarray, so_far: np.ndarray) -> dict[str, float]:
        each = self.said.each
        found = each * (self.said.actual == self.head)
        positives = found.sum() or nan
        return {
            "lift": found[own].sum() / each[own].sum() * each.sum() / positives,
            "share_so_far": each[so_far].sum() / each.sum(),
            "gain": found[so_far].sum() / positives,
        }
