"""Each rule's, or each band's, share of the rows and its class's rate: in training and now."""

from collections.abc import Iterator
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd
from scipy.special import chdtri

from rulelab.data.table import Table
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.lines import Line
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import interval_of, mean_of
from rulelab.statistics.variance import design_effect, effective_size

_CHANGED = 0.01  # the chance of calling any rule changed when none is
_FIGURES = ["class", "rows", "share_then", "share", "rate_then", "rate", "low", "high", "changed"]


class Rates:
    """`said` is what the `model` made of the rows of the `table`."""

    def __init__(self, model: RuleModel, table: Table, said: Prediction) -> None:
        self.model, self.table, self.said = model, table, said
        shape, profile = (len(model), len(model.classes)), model.profile
        self._counts = np.reshape([r.taken if model.has_taken else r.counts for r in model], shape)
        self._weighted = None  # each rule's share of the training weight, by class
        if said.weights is not None and profile and np.shape(profile.weighted) == shape:
            self._weighted = np.array(profile.weighted)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """A rule in a list has the rows that it takes."""
        model, lines = self.model, []
        for at, own in enumerate(model.own_rows(self.table).T):
            weighted = None if self._weighted is None else self._weighted[at]
            figures = self._figures(own, model.heads[at], self._counts[at], weighted)
            lines.append((model[at].wording, *figures))
        index = pd.RangeIndex(1, len(model) + 1, name="number")
        return pd.DataFrame(lines, index, ["rule", *_FIGURES])

    @cached_property
    def bands(self) -> pd.DataFrame:
        """Those of the model's cards, whose lines are numbered through."""
        model, found = self.model, []
        cards = model.combination.cards
        lines = [(model.class_index(card.label), line) for card in cards for line in card.lines]
        for number, (head, line) in enumerate(lines, start=1):
            found += [(number, *band) for band in self._bands(line, head)]
        return pd.DataFrame(found, columns=["line", "rule", "points", *_FIGURES])

    def _bands(self, line: Line, head: int) -> Iterator[tuple]:
        places, unknown = line.places(self.table), np.full(len(self.model.classes), nan)
        for at, band in enumerate(line.bands):
            own = places == at
            counts, weighted = np.array(band.counts) if band.counts else unknown, None
            if self._weighted is not None:  # which is known for whole rules alone
                whole = [n - 1 for n in band.rules if self.model[n - 1].counts == band.counts]
                weighted = self._weighted[whole[0]] if whole else unknown
            if own.any() or counts.sum() > 0 or band.points:
                yield band.wording, band.points, *self._figures(own, head, counts, weighted)

    def _figures(
        self, own: np.ndarray, head: int, counts: np.ndarray, weighted: np.ndarray | None
    ) -> tuple:
        said, groups, trained, rows = self.said, self.said.rows.groups, counts.sum(), int(own.sum())
        parts = counts / sum(self.model.class_counts) if weighted is None else weighted
        then = parts[head] / (parts.sum() or nan)
        cases, each = None if groups is None else groups[own], said.each[own]
        estimate = mean_of(said.actual[own] == head, each)
        now, is_changed = interval_of(estimate, cases), False
        if estimate and trained:
            # The test of two shares, with as many fewer rows as groups and weights call for.
            pooled = (then * trained + now.value * rows) / (trained + rows)
            spread = pooled * (1 - pooled) * (1 / trained + 1 / rows)
            spread *= design_effect(estimate.influence, cases) * rows / effective_size(each)
            is_changed = (now.value - then) ** 2 > chdtri(1, _CHANGED / len(self.model)) * spread
        shares = parts.sum(), each.sum() / said.each.sum()
        return said.target.texts[head], rows, *shares, then, *now, bool(is_changed)
