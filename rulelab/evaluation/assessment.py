"""A fitted model measured on new rows whose outcomes are known. See docs/evaluate.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.survival import Survival
from rulelab.data.table import Table
from rulelab.data.target import Classes, Number, Target
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.evaluation.aims import Costs
from rulelab.evaluation.decisions import as_the_models
from rulelab.evaluation.forecasts import (
    ClassForecast,
    Forecast,
    NumberForecast,
    RiskForecast,
    finite,
    with_horizon,
)
from rulelab.evaluation.measures import Measure
from rulelab.evaluation.prediction import FittedRules, Prediction, predict
from rulelab.evaluation.rates import Rates
from rulelab.evaluation.segments import Segments
from rulelab.evaluation.stability import Spread, spreads
from rulelab.rules.drift import Fault, drift
from rulelab.rules.model import RuleModel, check_suited
from rulelab.rules.readouts import Risks
from rulelab.rules.seen import seems_training
from rulelab.statistics.intervals import Interval

_FORECASTS = {Classes: ClassForecast, Number: NumberForecast, Survival: RiskForecast}


@dataclass(frozen=True, eq=False)
class Assessment:
    """`table` has the columns that the model tests, and `asked` any measures that take the place of
    the usual ones. `costs` are for classes, and `at` has the horizons of a time to an event."""

    model: RuleModel
    table: Table
    said: Prediction[Any]
    costs: Costs
    at: tuple[float, ...] = ()
    asked: Sequence[Measure] = ()
    by: Segments | None = None

    @classmethod
    def of(
        cls,
        model: RuleModel,
        table: Table,
        y: object,
        positive: object = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        at: float | Iterable[float] | None = None,
    ) -> Self:
        """Rows that have no outcome, or weigh nothing, are left out."""
        check_suited(model, Classes, positive=positive)
        check_suited(model, Survival, at=at)
        if y is not None and not np.asarray(pd.notna(y)).any():
            raise InputError(f"no row has {model.kind.noun}, so there is nothing to measure")
        task = Task.of_kind(model.kind, table, y, weights, groups)
        target, costs, horizons = task.target, Costs(), tuple[float, ...]()
        if isinstance(target, Classes):
            target = as_the_models(model, target, positive)
            costs = Costs.of(model, target.heads[0]) if model.cutoff else costs
        elif isinstance(target, Survival) and isinstance(model.readout, Risks):
            target, horizons = with_horizon(model.readout, target, at)
        said = predict(FittedRules(model), task.with_target(target))
        return cls(model, task.table, said, costs, horizons)

    def costing(self, cost_fp: float | None, cost_fn: float | None) -> Self:
        """With any that is given in place of the model's own."""
        given = {"cost_fp": cost_fp, "cost_fn": cost_fn}
        check_suited(self.model, Classes, **given)
        costs = {name: cost for name, cost in given.items() if cost is not None}
        return replace(self, costs=replace(self.costs, **costs))

    def segmented(self, cells: pd.Series) -> Self:
        """There is a cell for each row that is measured."""
        ((name, column),) = Table.of(cells.to_frame()).columns.items()
        return replace(self, by=Segments.of(name, column))

    def measuring(self, measures: Sequence[Measure], given: Task[Target]) -> Self:
        """With any measures, and the places of the `given` rows. A user's own measure sees their
        columns and roles."""
        rows = given.take(self.said.rows.places).with_target(self.said.target)
        return replace(self, said=replace(self.said, rows=rows), asked=measures)

    @cached_property
    def forecast(self) -> Forecast:
        return _FORECASTS[self.model.kind](self.model, self.said)

    @cached_property
    def measures(self) -> Sequence[Measure]:
        return self.asked or self.forecast.usual

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, on the scales of a config's metrics."""
        found = {m.name: self.figure(m, self.said) for m in self.asked} or dict(self.usual)
        for spread in () if self.asked else self.spreads:
            found["PSI" if spread.column is None else f"PSI:{spread.column}"] = Interval(spread.psi)
        index = pd.Index(found, name="metric")
        return rounded(pd.DataFrame(list(found.values()), index, Interval._fields))

    @cached_property
    def usual(self) -> dict[str, Interval]:
        return {measure.name: self.figure(measure, self.said) for measure in self.forecast.usual}

    @property
    def bands(self) -> pd.DataFrame:
        """About tenths of the rows by their prediction, with what they showed."""
        return self.forecast.bands

    @cached_property
    def horizons(self) -> pd.DataFrame:
        """The mean predicted risk by each, and Kaplan and Meier's."""
        check_suited(self.model, Survival, horizons=True)
        assert isinstance(self.forecast, RiskForecast)
        return self.forecast.by(sorted({*self.at, self.forecast.horizon}))

    @property
    def rules(self) -> pd.DataFrame:
        """Each rule's share of the rows, and its class's rate among them, in training and now.
        Without classes, a model knows that only of its bands."""
        return self._rates.bands if self.model.readout else self._rates.rules

    @property
    def rates(self) -> pd.DataFrame:
        """As `rules`, but of any card by its lines and bands."""
        return self._rates.bands if self.model.is_card else self.rules

    @cached_property
    def _rates(self) -> Rates:
        return Rates(self.forecast, self.table)

    @cached_property
    def parts(self) -> dict[str, Prediction[Any]]:
        """By segment."""
        if self.by is None:
            raise InputError("there are no segments. Name their column with --by")
        return {name: self.said.take(rows) for name, rows in self.by.rows()}

    @cached_property
    def segments(self) -> pd.DataFrame:
        lines = [
            (name, said.rows.n_rows, measure.name, *self.figure(measure, said))
            for name, said in self.parts.items()
            for measure in self.measures
        ]
        return rounded(
            pd.DataFrame(lines, columns=["segment", "rows", "metric", *Interval._fields])
        )

    @staticmethod
    def figure(measure: Measure, said: Prediction[Target]) -> Interval:
        return finite(measure.interval(said))

    @cached_property
    def stability(self) -> pd.DataFrame:
        """The stability index of the score, whose `column` is missing, and of each column."""
        lines = []
        for spread in self.spreads:
            then, now = spread.shares
            at = np.abs(now - then).round(12).argmax()
            moved = spread.bands[at], then[at], now[at]
            lines.append((spread.column, spread.psi, spread.verdict, *moved))
        columns = ["column", "psi", "verdict", "band", "share_then", "share"]
        return pd.DataFrame(lines, columns=columns)

    @cached_property
    def spreads(self) -> list[Spread]:
        return spreads(self.model, self.table, self.said)

    @cached_property
    def faults(self) -> dict[str, Fault]:
        """What the warnings of drift say, by column."""
        return drift(self.model, self.table)

    @cached_property
    def is_training(self) -> bool:
        return seems_training(self.model, self.table)


def rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """A last bit varies by processor."""
    figures = frame.select_dtypes(float)
    return frame.assign(**{name: figures[name].round(12) + 0.0 for name in figures})
