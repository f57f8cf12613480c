"""A fitted model measured on new rows whose classes are known. See docs/evaluate.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtri

from rulelab.data.table import Table
from rulelab.data.task import REST, Task
from rulelab.data.values.labels import as_text, meaning
from rulelab.data.values.options import counted
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation.stability import Spread, spreads
from rulelab.rules.drift import Fault, drift
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import band_cuts
from rulelab.rules.seen import seems_training
from rulelab.statistics.intervals import (
    Estimate,
    Interval,
    auc_of,
    average,
    ks_of,
    mean_of,
    weighted_auc_of,
)

_UNDEFINED = Interval(nan, nan, nan)
_CHANGED = 0.01  # the chance of calling any rule changed when none is


@dataclass(frozen=True, eq=False)
class Assessment:
    """`actual` indexes `classes`: the model's, then any that it never saw.

    `focus` is the class of the bands. `is_averaged` says that KS, precision and recall are means
    over the classes, and not its own.
    """

    model: RuleModel
    table: Table
    classes: list[str]
    actual: np.ndarray
    focus: int
    is_averaged: bool
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        model: RuleModel,
        table: Table,
        y: Any,
        positive: object = None,
        weights: Any = None,
        groups: Any = None,
    ) -> Self:
        """Rows that have no class, or weigh nothing, are left out."""
        if y is not None and not np.asarray(pd.notna(y)).any():
            raise InputError("no row has a class, so there is nothing to measure")
        no_columns = pd.DataFrame(index=range(table.n_rows))  # a task checks the rest
        task = Task.of(no_columns, y, weights, groups)
        classes, places = _matched(model, [*map(as_text, task.labels)])
        weights = None if task.weights is None else task.weights / task.weights.max()
        is_averaged = positive is None and len(model.classes) > 2
        focus = _focus(model, positive)
        table = table if task.n_rows == table.n_rows else table.take(task.places)
        return cls(model, table, classes, places[task.y], focus, is_averaged, weights, task.groups)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """`value`, `low` and `high` by metric, on the scales of a config's metrics."""
        heads = np.unique(self.actual).tolist() if self.is_averaged else [self.focus]

        def overall(figure: Callable[[int], Estimate | None]) -> np.ndarray:
            return 100 * np.array(self._interval(average(map(figure, heads))))

        area = np.array(self._interval(weighted_auc_of(self.actual, self.scores, self.weights)))
        is_right = self.predicted == self.actual
        found = {
            "AUC": 100 * area,
            "GINI": 200 * area - 100,
            "KS": overall(self._ks),
            "BRIER": self._brier(),
            "ACC": 100 * np.array(self._interval(mean_of(is_right, self.weights))),
            "PRECISION": overall(self._precision),
            "RECALL": overall(self._recall),
        }
        for spread in self.spreads:
            name = "PSI" if spread.column is None else f"PSI:{spread.column}"
            found[name] = np.array([spread.psi, nan, nan])
        frame = pd.DataFrame(list(found.values()), pd.Index(found, name="metric"), Interval._fields)
        return frame.round(12) + 0.0  # a last bit varies by processor

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class against the rest."""
        figures = {"precision": self._precision, "recall": self._recall}
        figures |= {"auc": self._auc, "ks": self._ks}
        lines = [
            {"class": name, "rows": (self.actual == at).sum()}
            | {"predicted": (self.predicted == at).sum()}
            | {key: (figure(at) or _UNDEFINED).value for key, figure in figures.items()}
            for at, name in enumerate(self.classes)
        ]
        return pd.DataFrame(lines)

    @cached_property
    def bands(self) -> pd.DataFrame:
        """About tenths of the rows, from the highest probability of the positive class down."""
        scores, is_positive = self.scores[:, self.focus], self.actual == self.focus
        band = np.searchsorted(band_cuts(scores), scores)
        positives = self._each[is_positive].sum() or nan
        lines = []
        for at in np.unique(band)[::-1]:
            own, so_far = band == at, band >= at
            rate = self._share(is_positive, own)
            lines.append(
                {
                    "from": scores[own].min(),
                    "to": scores[own].max(),
                    "rows": own.sum(),
                    "predicted": np.average(scores[own], weights=self._each[own]),
                    "rate": rate.value,
                    "low": rate.low,
                    "high": rate.high,
                    "lift": rate.value * self._each.sum() / positives,
                    "share_so_far": self._each[so_far].sum() / self._each.sum(),
                    "gain": self._each[so_far & is_positive].sum() / positives,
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
        return pd.DataFrame(
            lines, None, ["column", "psi", "verdict", "band", "share_then", "share"]
        )

    @cached_property
    def spreads(self) -> list[Spread]:
        return spreads(self.model, self.table, self.scores[:, : len(self.model.classes)])

    @cached_property
    def faults(self) -> dict[str, Fault]:
        """What the warnings of drift say, by column."""
        return drift(self.model, self.table)

    @cached_property
    def is_training(self) -> bool:
        return seems_training(self.model, self.table)

    @cached_property
    def scores(self) -> np.ndarray:
        """The probabilities: rows x `classes`."""
        unseen = len(self.classes) - len(self.model.classes)
        return np.pad(self.model.probabilities(self.table), ((0, 0), (0, unseen)))

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.model.predicted(self.scores)

    @property
    def baseline(self) -> tuple[str, float]:
        """The commonest class of these rows, and its share."""
        sizes = np.bincount(self.actual, self.weights)
        return self.classes[sizes.argmax()], sizes.max() / sizes.sum()

    @cached_property
    def _each(self) -> np.ndarray:
        return np.ones(len(self.actual)) if self.weights is None else self.weights

    def _interval(self, estimate: Estimate | None) -> Interval:
        return estimate.interval(self.groups) if estimate else _UNDEFINED

    def _share(self, values: np.ndarray, rows: np.ndarray) -> Interval:
        return self._interval(mean_of(values, self._each * rows))

    def _auc(self, head: int) -> Estimate | None:
        return auc_of(self.actual == head, self.scores[:, head], self.weights)

    def _ks(self, head: int) -> Estimate | None:
        return ks_of(self.actual == head, self.scores[:, head], self.weights)

    def _precision(self, head: int) -> Estimate | None:
        return mean_of(self.actual == head, self._each * (self.predicted == head))

    def _recall(self, head: int) -> Estimate | None:
        return mean_of(self.predicted == head, self._each * (self.actual == head))

    def _brier(self) -> np.ndarray:
        """Squared error summed over classes, which is at most 2; halved for two classes."""
        errors = self.scores - (self.actual[:, None] == np.arange(len(self.classes)))
        halved = self._interval(mean_of(np.square(errors).sum(axis=1) / 2, self.weights))
        return np.array(halved) * (1 if len(self.classes) == 2 else 2)

    def _rule_lines(self) -> Iterator[tuple]:
        model, shape = self.model, (len(self.model), len(self.model.classes))
        counts = np.reshape(
            [rule.taken if model.has_taken else rule.counts for rule in model], shape
        )
        parts = counts / sum(model.class_counts)
        if self.weights is not None and model.profile and np.shape(model.profile.weighted) == shape:
            parts = np.array(model.profile.weighted)
        critical = chdtri(1, _CHANGED / max(len(model), 1))
        for at, own in enumerate(model.own_rows(self.table).T):
            head, trained, rows = model.heads[at], counts[at].sum(), int(own.sum())
            then = parts[at, head] / (parts[at].sum() or nan)
            groups, each = None if self.groups is None else self.groups[own], self._each[own]
            estimate = mean_of(self.actual[own] == head, each)
            now = estimate.interval(groups) if estimate else _UNDEFINED
            is_changed = False
            if estimate and trained:
                # The test of two shares, with as many fewer rows as groups and weights call for.
                pooled = (then * trained + now.value * rows) / (trained + rows)
                spread = pooled * (1 - pooled) * (1 / trained + 1 / rows)
                spread *= estimate.inflation(groups) * np.square(each / each.mean()).mean()
                is_changed = (now.value - then) ** 2 > critical * spread
            shares = parts[at].sum(), each.sum() / self._each.sum()
            yield model[at].wording, self.classes[head], rows, *shares, then, *now, bool(is_changed)


def _focus(model: RuleModel, positive: object) -> int:
    """The class that is named, that the model is about, or that was rarest; the later on a tie."""
    if positive is not None:
        return model.class_index(positive, "positive class")
    if model.cutoff or len(model.tables) == 1:
        return model.class_index((model.cutoff or model.tables[0]).label)
    return len(model.classes) - 1 - int(np.argmin(model.class_counts[::-1]))


def _matched(model: RuleModel, labels: list[str]) -> tuple[list[str], np.ndarray]:
    """All classes, and the place of each label among them. It may be spelt as another type."""
    classes = [*map(as_text, model.classes)]
    meant = {meaning(label): label for label in classes}
    spelt = [label if label in classes else meant.get(meaning(label), label) for label in labels]
    if len(classes) == 2 and (rest := [*{*map(REST.format, classes)} & {*classes}]):
        spelt = [label if label in classes else rest[0] for label in spelt]
    if new := [label for label in dict.fromkeys(spelt) if label not in classes]:
        if len(set(classes).intersection(spelt)) < min(len(classes), 2):
            raise InputError(
                f"the target holds {listing(new[:5])}, but the model's classes are "
                f"{listing(classes)}. Write them alike, or choose another target"
            )
        warn(
            f"the target has {counted(len(new), 'label')} that the model never saw, so those rows "
            f"count as errors: {listing(new)}"
        )
    classes += new
    return classes, np.array([classes.index(label) for label in spelt])
