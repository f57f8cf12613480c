"""A card in the report of `rulelab fit`: its bands, what each line does, and what it leaves out."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from rulelab.data.target import Number, Target
from rulelab.data.task import T, Task
from rulelab.errors import RulelabWarning
from rulelab.evaluation.leading import heading
from rulelab.evaluation.left_out import left_out
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.recurrence import correlations, unit_scale
from rulelab.reports.html.plots import Plot
from rulelab.reports.html.rules import growth_plot
from rulelab.rules.card import Card
from rulelab.rules.card_html import bands_table
from rulelab.rules.counting import observed
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import auc
from rulelab.text.markup import Html
from rulelab.text.tables import Marked, Shown, TextTable, percent

SAMPLED_ROWS = 50_000
_NEGLIGIBLE = 0.002  # of AUC


def sample_of(task: Task[T]) -> tuple[Task[T], np.ndarray]:
    """Enough rows for a chart, without their columns; and their places."""
    drawn = np.random.default_rng(0).permutation(task.n_rows)[:SAMPLED_ROWS]
    return task.without_features().take(drawn), drawn


@dataclass(frozen=True)
class CardFigures:
    """One of a model's cards on the rows of `task`. `recurred` has a text for each rule."""

    model: RuleModel
    card: Card
    task: Task[Target]
    recurred: Sequence[str] = ()

    @property
    def head(self) -> int:
        return self.model.class_index(self.card.label)

    @property
    def metric(self) -> str:
        return self.task.target.validated_by[0]

    @cached_property
    def points(self) -> np.ndarray:
        """Rows x lines, up to a factor."""
        table, scale = self.task.table, unit_scale(self.model)
        points = [(scale * line.points(table)).astype(np.float32) for line in self.card.lines]
        return np.reshape(points, (-1, self.task.n_rows)).T

    def bands(self) -> Html:
        """Counted again, since the rows may have weights."""
        task, combiner, counted = self.task, self.model.combination, []
        places = [(line.places(task.table), len(line.bands)) for line in self.card.lines]
        owns = (np.flatnonzero(each == at) for each, bands in places for at in range(bands))
        for rows in chain(owns, [np.arange(task.n_rows)]):
            weights = None if task.weights is None else task.weights[rows]
            size = len(rows) if weights is None else weights.sum()
            counted.append((len(rows), size, self._observed(task.target.take(rows), weights)))
        return bands_table(combiner, self.card, counted)

    def _observed(self, truth: Target, weights: np.ndarray | None) -> float | None:
        if readout := self.model.readout:
            return observed(readout, truth, weights)
        return np.average(truth.y == self.head, weights=weights) if len(truth.y) else None

    def lines(self) -> TextTable:
        """What each is worth, and the other line that is most like it."""
        likeness = correlations(self.points, self.points, self.task.weights)
        np.fill_diagonal(likeness, 0)
        combiner, rows = self.model.combination, list[list[object]]()
        for at, line in enumerate(self.card.lines):
            ends = (end(line.bands, key=lambda band: band.points) for end in (min, max))
            alone, nearest = self._area(self.points[:, at]), np.abs(likeness[at]).argmax()
            like = f"line {nearest + 1} ({likeness[at, nearest]:z.2f})"
            recurred = self.recurred[line.rules[0] - 1] if self.recurred and line.rules else ""
            rows.append(
                [
                    Marked(str(at + 1), kind="n number"),
                    Marked(" and ".join(line.columns) or "every row", kind="body"),
                    Shown(" to ".join(map(combiner.worth, ends))),
                    Shown(percent(alone.value) if alone else ""),
                    Shown(like if likeness[at].any() else ""),
                    *[Shown(recurred)] * bool(self.recurred),
                ]
            )
        header = ["line", "on", combiner.unit, f"{heading(self.metric)} alone", "most like"]
        return TextTable(header + ["recurred"] * bool(self.recurred), rows)

    def growth(self) -> Plot | None:
        def area(size: int) -> Estimate | None:
            return self._area(self.points[:, :size].sum(axis=1))

        return growth_plot("lines", area, len(self.card.lines), self.metric)

    def _area(self, points: np.ndarray) -> Estimate | None:
        """The `metric` of these points, from 0 to 1; for amounts, at their best scale."""
        if not self.model.readout:
            return auc(self.task.y == self.head, points, self.task.weights)
        rows, drawn = self._sample
        if isinstance(rows.target, Number):
            y = rows.y[:, None] * unit_scale(self.model)
            return Estimate(correlations(points[drawn, None], y, rows.weights).item() ** 2)
        found = MEASURES[self.metric].estimate(Prediction(rows, points[drawn], np.empty(0)))
        return found and found.scaled(0.01)

    @cached_property
    def _sample(self) -> tuple[Task[Target], np.ndarray]:
        return sample_of(self.task)


def left_out_table(model: RuleModel, task: Task) -> TextTable | None:
    """None if the rows are too few to tell."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RulelabWarning)  # they would repeat those of the fit
        task = task.typed()
    if (found := left_out(model, task)) is None:
        return None
    rows = [
        [
            Marked(column, kind="body"),
            Shown(percent(alone)),
            Shown(f"{100 * max(adds, 0):+.1f}"),
            Marked("already has it" if adds < _NEGLIGIBLE else "misses some of it"),
        ]
        for column, alone, adds in found
    ]
    return TextTable(["column", "AUC alone", "would add", "the card"], rows)
