"""A card in the report of `rulelab fit`: its bands, what each line does, and what it leaves out."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import RulelabWarning
from rulelab.evaluation.left_out import left_out
from rulelab.evaluation.recurrence import correlations
from rulelab.reports.html.plots import Plot
from rulelab.reports.html.rules import growth_plot
from rulelab.rules.card import Card
from rulelab.rules.card_html import bands_table
from rulelab.rules.model import RuleModel
from rulelab.rules.tally import Tally
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import auc
from rulelab.text.markup import Html
from rulelab.text.tables import Marked, Shown, TextTable, percent

_NEGLIGIBLE = 0.002  # of AUC


@dataclass(frozen=True)
class CardFigures:
    """One of a model's cards on the rows of `task`. `recurred` has a text for each rule."""

    model: RuleModel
    card: Card
    task: Task
    recurred: Sequence[str] = ()

    @property
    def head(self) -> int:
        return self.model.class_index(self.card.label)

    @cached_property
    def points(self) -> np.ndarray:
        """Rows x lines."""
        points = [line.points(self.task.table).astype(np.float32) for line in self.card.lines]
        return np.reshape(points, (-1, self.task.n_rows)).T

    def bands(self) -> Html:
        """Counted again, since the rows may have weights."""
        tally, lines, sizes = Tally(self.task), [], []
        for line in self.card.lines:
            owns = line.places(self.task.table) == np.arange(len(line.bands))[:, None]
            counts = (tuple(tally.counts(own).tolist()) for own in owns)
            bands = (band._replace(counts=c) for band, c in zip(line.bands, counts, strict=True))
            lines.append(line._replace(bands=tuple(bands)))
            sizes += [tally.weighted(own).tolist() for own in owns]
        sizes.append(self.task.target.sizes(self.task.weights).tolist())
        label, everyone = as_text(self.card.label), self.model.combination.everyone
        return bands_table(lines, label, self.head, everyone, sizes)

    def lines(self) -> TextTable:
        """What each is worth, and the other line that is most like it."""
        likeness = correlations(self.points, self.points, self.task.weights)
        np.fill_diagonal(likeness, 0)
        rows: list[list[object]] = []
        for at, line in enumerate(self.card.lines):
            ends = (end(line.bands, key=lambda band: band.points).says for end in (min, max))
            alone, nearest = self._area(self.points[:, at]), np.abs(likeness[at]).argmax()
            like = f"line {nearest + 1} ({likeness[at, nearest]:z.2f})"
            recurred = self.recurred[line.rules[0] - 1] if self.recurred and line.rules else ""
            rows.append(
                [
                    Marked(str(at + 1), kind="n number"),
                    Marked(" and ".join(line.columns) or "every row", kind="body"),
                    Shown(" to ".join(ends)),
                    Shown(percent(alone.value) if alone else ""),
                    Shown(like if likeness[at].any() else ""),
                    *[Shown(recurred)] * bool(self.recurred),
                ]
            )
        header = ["line", "on", "points", "AUC alone", "most like"]
        return TextTable(header + ["recurred"] * bool(self.recurred), rows)

    def growth(self) -> Plot | None:
        def area(size: int) -> Estimate | None:
            return self._area(self.points[:, :size].sum(axis=1))

        return growth_plot("lines", area, len(self.card.lines))

    def _area(self, points: np.ndarray) -> Estimate | None:
        return auc(self.task.y == self.head, points, self.task.weights)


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
