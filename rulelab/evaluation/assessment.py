"""A fitted model measured on new rows whose classes are known. See docs/evaluate.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtri

from rulelab.data.positive import REST, class_places
from rulelab.data.table import Table
from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.data.values.options import counted
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation import class_measures
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.prediction import FittedRules, Prediction, predict
from rulelab.evaluation.stability import Spread, spreads
from rulelab.rules.drift import Fault, drift
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import band_cuts
from rulelab.rules.seen import seems_training
from rulelab.statistics.intervals import Interval, interval_of, mean_of
from rulelab.statistics.variance import design_effect, effective_size

_CHANGED = 0.01  # the chance of calling any rule changed when none is


@dataclass(frozen=True, eq=False)
class Assessment:
    """The classes of `said` are the model's, then any that it never saw. `table` has the columns
    that the model tests, and `asked` any measures that take the place of the usual ones."""

    model: RuleModel
    table: Table
    said: Prediction
    asked: Sequence[Measure] = ()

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
        return cls(model, task.table, predict(FittedRules(model), task))

    def measuring(self, measures: Sequence[Measure], given: Task[Target]) -> Self:
        """With these measures. A user's own sees the columns and roles of the `given` rows."""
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

    @property
    def measures(self) -> Sequence[Measure]:
        return self.asked or [MEASURES[name] for name in self.usual]

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, on the scales of a config's metrics."""
        found = {m.name: m.interval(self.said) for m in self.asked} or dict(self.usual)
        for spread in () if self.asked else self.spreads:
            found["PSI" if spread.column is None else f"PSI:{spread.column}"] = Interval(spread.psi)
        frame = pd.DataFrame(list(found.values()), pd.Index(found, name="metric"), Interval._fields)
        return frame.round(12) + 0.0  # a last bit varies by processor

    @cached_property
    def usual(self) -> dict[str, Interval]:
        return {name: MEASURES[name].interval(self.said) for name in self.said.target.evaluated_by}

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
        band = np.searchsorted(band_cuts(scores), scores)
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
    def rules(self) -> pd.DataFrame:
        """Each rule's share of the rows, and its class's rate among them, in training and now.

        A rule in a list has the rows that it takes.
        """
        columns = ["rule", "class", "rows", "share_then", "share", "rate_then", "rate"]
        index = pd.RangeIndex(1, len(self.model) + 1, name="number")
        return pd.DataFrame(self._rule_lines(), index, [*columns, "low", "high", "changed"])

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

    def _rule_lines(self) -> Iterator[tuple]:
        model, said, groups = self.model, self.said, self.said.rows.groups
        shape, profile = (len(model), len(model.classes)), model.profile
        counts = np.reshape([r.taken if model.has_taken else r.counts for r in model], shape)
        parts = counts / sum(model.class_counts)
        if said.weights is not None and profile and np.shape(profile.weighted) == shape:
            parts = np.array(profile.weighted)
        critical = chdtri(1, _CHANGED / max(len(model), 1))
        for at, own in enumerate(model.own_rows(self.table).T):
            head, trained, rows = model.heads[at], counts[at].sum(), int(own.sum())
            then = parts[at, head] / (parts[at].sum() or nan)
            cases, each = None if groups is None else groups[own], said.each[own]
            estimate = mean_of(said.actual[own] == head, each)
            now, is_changed = interval_of(estimate, cases), False
            if estimate and trained:
                # The test of two shares, with as many fewer rows as groups and weights call for.
                pooled = (then * trained + now.value * rows) / (trained + rows)
                spread = pooled * (1 - pooled) * (1 / trained + 1 / rows)
                spread *= design_effect(estimate.influence, cases) * rows / effective_size(each)
                is_changed = (now.value - then) ** 2 > critical * spread
            shares = parts[at].sum(), each.sum() / said.each.sum()
            yield model[at].wording, self.classes[head], rows, *shares, then, *now, bool(is_changed)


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
