"""A fitted model measured on new rows whose classes are known. See docs/evaluate.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.positive import REST, class_places
from rulelab.data.table import Table
from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.data.values.options import counted
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation import class_measures
from rulelab.evaluation.aims import Costs
from rulelab.evaluation.cutoffs import cutoff_frame
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.prediction import FittedRules, Prediction, predict
from rulelab.evaluation.rare import top_measures, top_share
from rulelab.evaluation.rates import Rates
from rulelab.evaluation.segments import Segments
from rulelab.evaluation.stability import Spread, spreads
from rulelab.rules.drift import Fault, drift
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import band_cuts
from rulelab.rules.seen import seems_training
from rulelab.statistics.intervals import Interval, interval_of, mean_of


@dataclass(frozen=True, eq=False)
class Assessment:
    """The classes of `said` are the model's, then any that it never saw. `table` has the columns
    that the model tests, and `asked` any measures that take the place of the usual ones."""

    model: RuleModel
    table: Table
    said: Prediction
    costs: Costs
    asked: Sequence[Measure] = ()
    by: Segments | None = None

    @classmethod
    def of(
        cls,
        model: RuleModel,
        table: Table,
        y: ArrayLike,
        positive: object = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows that have no class, or weigh nothing, are left out."""
        if y is not None and not np.asarray(pd.notna(y)).any():
            raise InputError("no row has a class, so there is nothing to measure")
        task = Task.of(table, y, weights, groups)
        if positive is not None:
            positive = model.classes[model.class_index(positive, "positive class")]
        elif len(model.classes) <= 2:
            positive = model.classes[model.positive]
        task = task.with_target(_matched(model, task.target).about(positive))
        costs = Costs.of(model, model.class_index(positive)) if model.cutoff else Costs()
        return cls(model, task.table, predict(FittedRules(model), task), costs)

    def costing(self, cost_fp: float | None, cost_fn: float | None) -> Self:
        """With any that is given in place of the model's own."""
        given = {"cost_fp": cost_fp, "cost_fn": cost_fn}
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

    @property
    def classes(self) -> list[str]:
        return self.said.target.texts

    @property
    def focus(self) -> int:
        """The class of the bands, which need one even where the measures are means over all."""
        positive = self.said.target.positive
        return self.model.positive if positive is None else positive

    @cached_property
    def top(self) -> float | None:
        """The share of the rows at which a rare class is judged."""
        return top_share(self.said.rows)

    @cached_property
    def _usual(self) -> list[Measure]:
        target = self.said.target
        usual = [MEASURES[name] for name in target.evaluated_by]
        usual = [m for m in usual if m.ideal is None or target.positive is not None]
        return [*top_measures(self.top), MEASURES["PRAUC"], *usual] if self.top else usual

    @property
    def measures(self) -> Sequence[Measure]:
        return self.asked or self._usual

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
        return {measure.name: self.figure(measure, self.said) for measure in self._usual}

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class against the rest."""
        said, of = self.said, class_measures
        figures = {"precision": of.precision, "recall": of.recall, "auc": of.auc, "ks": of.ks}
        heads = range(len(self.classes))
        columns = {"class": self.classes, "rows": said.target.counts}
        columns["predicted"] = np.bincount(said.predicted, minlength=len(heads))
        for name, figure in figures.items():
            columns[name] = [getattr(figure(said, head), "value", nan) for head in heads]
        return pd.DataFrame(columns)

    @cached_property
    def bands(self) -> pd.DataFrame:
        """About tenths of the rows, from the highest probability of the positive class down."""
        scores, is_positive = self.said.scores[:, self.focus], self.said.actual == self.focus
        each, groups = self.said.each, self.said.rows.groups
        band = np.searchsorted(band_cuts(np.sort(scores)), scores)
        positives = each[is_positive].sum() or nan
        lines = []
        for at in np.unique(band)[::-1]:
            own, so_far = band == at, band >= at
            rate = interval_of(mean_of(is_positive, each * own), groups)
            lines.append(
                {
                    "from": scores[own].min(),
                    "to": scores[own].max(),
                    "rows": own.sum(),
                    "predicted": np.average(scores[own], weights=each[own]),
                    "rate": rate.value,
                    "low": rate.low,
                    "high": rate.high,
                    "lift": rate.value * each.sum() / positives,
                    "share_so_far": each[so_far].sum() / each.sum(),
                    "gain": each[so_far & is_positive].sum() / positives,
                }
            )
        return pd.DataFrame(lines, pd.RangeIndex(1, len(lines) + 1, name="band"))

    @cached_property
    def cutoffs(self) -> pd.DataFrame:
        """A line for each distinct probability of the positive class, from the highest down."""
        return cutoff_frame(self.said, self.focus, self.costs)[1:].reset_index(drop=True)

    @property
    def rules(self) -> pd.DataFrame:
        """Each rule's share of the rows, and its class's rate among them, in training and now."""
        return self._rates.rules

    @property
    def rates(self) -> pd.DataFrame:
        """As `rules`, but of a card by its lines and bands."""
        return self._rates.bands if self.model.tables else self.rules

    @cached_property
    def _rates(self) -> Rates:
        return Rates(self.model, self.table, self.said)

    @cached_property
    def parts(self) -> dict[str, Prediction]:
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
    def figure(measure: Measure, said: Prediction) -> Interval:
        """Without the ends of an interval that has none."""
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
        return spreads(self.model, self.table, self.said.scores[:, : len(self.model.classes)])

    @cached_property
    def faults(self) -> dict[str, Fault]:
        """What the warnings of drift say, by column."""
        return drift(self.model, self.table)

    @cached_property
    def is_training(self) -> bool:
        return seems_training(self.model, self.table)

    @property
    def baseline(self) -> tuple[str, float]:
        """The commonest class of these rows, and its share."""
        sizes = self.said.target.sizes(self.said.each)
        return self.classes[sizes.argmax()], sizes.max() / sizes.sum()


def rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """A last bit varies by processor."""
    figures = frame.select_dtypes(float)
    return frame.assign(**{name: figures[name].round(12) + 0.0 for name in figures})


def finite(interval: Interval) -> Interval:
    return interval if np.isfinite(interval).all() else Interval(interval.value)


def _matched(model: RuleModel, found: Classes) -> Classes:
    """The rows' classes as the model's, though they may be spelt as another type."""
    classes, labels = [*map(as_text, model.classes)], np.array(found.texts, dtype=object)
    places = class_places(classes, labels)
    if len(classes) == 2 and (rest := [*{*map(REST.format, classes)} & {*classes}]):
        places[places < 0] = classes.index(rest[0])
    if new := labels[places < 0].tolist():
        if len(set(places[places >= 0])) < min(len(classes), 2):
            raise InputError(
                f"the target holds {listing(new[:5])}, but the model's classes are "
                f"{listing(classes)}. Write them alike, or choose another target"
            )
        warn(
            f"the target has {counted(len(new), 'label')} that the model never saw, so those rows "
            f"count as errors: {listing(new)}"
        )
        places[places < 0] = len(classes) + np.arange(len(new))
    return Classes(places[found.y], np.array(classes + new, dtype=object), name=found.name)
