"""Each rule's or band's share of the rows, and its rate, mean or risk: in training and now."""

from collections.abc import Iterator
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd
from scipy.special import chdtri

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.data.values.labels import as_text
from rulelab.evaluation.forecasts import Forecast, finite
from rulelab.rules.lines import Line
from rulelab.statistics.intervals import interval_of
from rulelab.statistics.variance import design_effect, effective_size

_CHANGED = 0.01  # the chance of calling any rule changed when none is


class Rates:
    """The `forecast` is of the rows of the `table`."""

    def __init__(self, forecast: Forecast, table: Table) -> None:
        self.forecast, self.table, self.model = forecast, table, forecast.model
        model, now = self.model, forecast.column
        shape, profile = (len(model), len(model.class_counts)), model.profile
        self._counts = np.reshape([r.taken if model.has_taken else r.counts for r in model], shape)
        self._weighted = None  # each rule's share of the training weight, by class
        if forecast.said.weights is not None and profile and np.shape(profile.weighted) == shape:
            self._weighted = np.array(profile.weighted)
        self._columns = ["class", "rows", "share_then", "share", f"{now}_then", now]
        self._columns += ["low", "high", "changed"]

    @cached_property
    def rules(self) -> pd.DataFrame:
        """A rule in a list has the rows that it takes."""
        model, lines = self.model, []
        for at, own in enumerate(model.own_rows(self.table).T):
            weighted = None if self._weighted is None else self._weighted[at]
            figures = self._figures(own, model[at].label, self._counts[at], weighted)
            lines.append((model[at].wording, *figures))
        index = pd.RangeIndex(1, len(model) + 1, name="number")
        return pd.DataFrame(lines, index, ["rule", *self._columns])

    @cached_property
    def bands(self) -> pd.DataFrame:
        """Those of the model's cards, whose lines are numbered through."""
        combiner, found = self.model.combination, []
        lines = [(card.label, line) for card in combiner.cards for line in card.lines]
        for number, (label, line) in enumerate(lines, start=1):
            found += [(number, *band) for band in self._bands(line, label)]
        frame = pd.DataFrame(found, columns=["line", "rule", combiner.unit, *self._columns])
        return frame if self.model.classes else frame.drop(columns="class")

    def _bands(self, line: Line, label: Label) -> Iterator[tuple]:
        places, unknown = line.places(self.table), np.full(len(self.model.class_counts), nan)
        for at, band in enumerate(line.bands):
            own = places == at
            counts, weighted = np.array(band.counts) if band.counts else unknown, None
            if self._weighted is not None:  # which is known for whole rules alone
                whole = [n - 1 for n in band.rules if self.model[n - 1].counts == band.counts]
                weighted = self._weighted[whole[0]] if whole else unknown
            if own.any() or counts.sum() > 0 or band.points:
                figures = self._figures(own, label, counts, weighted, band.observed)
                yield band.wording, band.points, *figures

    def _figures(
        self,
        own: np.ndarray,
        label: Label,
        counts: np.ndarray,
        weighted: np.ndarray | None,
        observed: float | None = None,
    ) -> tuple:
        said, forecast = self.forecast.said, self.forecast.about(label)
        groups, trained, rows = said.rows.groups, counts.sum(), int(own.sum())
        parts = counts / sum(self.model.class_counts) if weighted is None else weighted
        then, estimate = forecast.trained(parts, observed), forecast.observed(own)
        cases, each = None if groups is None else groups[own], said.each[own]
        now, is_changed = interval_of(estimate, cases), False
        if estimate and trained:
            # The test of two samples, with as many fewer rows as groups and weights call for.
            pooled = (then * trained + now.value * rows) / (trained + rows)
            spread = forecast.spread(own, pooled) * (1 / trained + 1 / rows)
            spread *= design_effect(estimate.influence, cases) * rows / effective_size(each)
            is_changed = (now.value - then) ** 2 > chdtri(1, _CHANGED / len(self.model)) * spread
        shares = parts.sum(), each.sum() / said.each.sum()
        return as_text(label), rows, *shares, then, *finite(now), bool(is_changed)
