"""The predicted risk of an event by a horizon, beside Kaplan and Meier's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf, nan

import numpy as np
import pandas as pd

from rulelab.data.survival import Survival, checked_times
from rulelab.evaluation.forecasts.base import ALL, Forecast, Rows
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.readouts import Risks
from rulelab.statistics.censoring import Censoring
from rulelab.statistics.intervals import Estimate, Interval, mean_of, ratio
from rulelab.statistics.variance import effective_size, variance

_FEWEST_FOLLOWED = 10  # rows, or a tenth of them: with fewer, most bands have no risk by a horizon


def with_horizon(
    risks: Risks, target: Survival, at: float | Iterable[float] | None
) -> tuple[Survival, tuple[float, ...]]:
    """The target with the one horizon by which it is judged, and all that are wanted. That is the
    last one asked for; or else the model's last that enough rows reach; or else a round time."""
    if at is not None:
        checked_times(horizons := target.by(at).at, risks.follow_up)
        return target.by(horizons[-1]), horizons
    last = np.sort(target.time)[-min(_FEWEST_FOLLOWED, len(target.time) // 10 + 1)]
    reached = [horizon for horizon in risks.horizons if horizon <= last]
    return target.by((reached or target.horizons)[-1]), risks.horizons


class RiskForecast(Forecast):
    """By the last of the target's horizons, at which its grid ends."""

    said: Prediction[Survival]
    noun = "risk"
    needs = "events, or rows that were followed long enough"
    main = ("CINDEX",)

    @property
    def risks(self) -> Risks:
        assert isinstance(self.model.readout, Risks)
        return self.model.readout

    @property
    def horizon(self) -> float:
        return self.said.target.at[-1]

    @property
    def subject(self) -> str:
        return f"{self.risks.event} by {self.risks.written(self.horizon)}"

    @cached_property
    def expected(self) -> np.ndarray:
        return self.risks.risks(self.said.predicted, [self.horizon])[:, 0]

    def observed(self, rows: Rows = ALL) -> Estimate | None:
        """Kaplan and Meier's. If no row lasts so long and some were censored, it is unknown: the
        last row's event would make it 1."""
        target = self.said.target
        time, event, each = target.time[rows], target.event[rows], self.said.each[rows]
        is_followed = time >= self.horizon
        if not len(each) or not (is_followed.any() or event.all()):
            return None
        risk = Censoring(time, event, each).risk(self.horizon)
        return risk and replace(risk, evidence=each * (is_followed | event))

    @property
    def unlike_training(self) -> str:
        if self.horizon != (last := self.risks.observed_by):
            return f"The card has its bands' risks in training only by {self.risks.written(last)}."
        return super().unlike_training

    def spread(self, rows: np.ndarray, value: float) -> float:
        """A censored row tells less than a whole one."""
        risk, each = self.observed(rows), self.said.each[rows]
        assert risk
        plain = risk.value * (1 - risk.value) / effective_size(each)
        greenwood = variance(risk.influence) / plain if plain > 1e-15 else 1
        return super().spread(rows, value) * max(greenwood, each.sum() / risk.evidence.sum())

    @property
    def excess(self) -> Interval:
        risk = self.observed()
        if not (times := ratio(risk, mean_of(self.expected, self.said.each))):
            return Interval(inf if risk and risk.value else nan)  # none were expected
        return times.scaled(1, -1).interval(self.said.rows.groups)

    @property
    def _cases(self) -> float:
        return min(super()._cases, *self._counts(ALL).values())

    def _band_figures(self, own: np.ndarray, so_far: np.ndarray) -> dict[str, float]:
        return self._counts(own)

    def _counts(self, own: Rows) -> dict[str, float]:
        time, event = self.said.target.time[own], self.said.target.event[own]
        return {
            "events": (event & (time <= self.horizon)).sum(),
            "at_risk": (time >= self.horizon).sum(),
        }

    def by(self, horizons: Sequence[float]) -> pd.DataFrame:
        """All rows' risks by each. Nothing is observed past their follow-up."""
        lines = []
        for horizon in horizons:
            rows = self.said.rows.with_target(replace(self.said.target, at=(horizon,)))
            own = replace(self, said=replace(self.said, rows=rows))
            counts = own._counts(ALL).values()
            lines.append((horizon, own.predicted(), *own.actual(), *counts))
        columns = ["horizon", "predicted", self.column, "low", "high", "events", "at_risk"]
        return pd.DataFrame(lines, columns=columns)
