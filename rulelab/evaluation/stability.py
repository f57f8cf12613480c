"""The population stability index (PSI) of a model's score and of each column that it tests."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from rulelab.data.table import Column, Numeric, Table
from rulelab.data.target import Target
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel
from rulelab.rules.operators import digits
from rulelab.rules.profile import ColumnProfile

_SOME, _LARGE = 0.1, 0.25  # the lenders' rule of thumb
_CHANCE = 0.01
_FEWEST_ROWS = 20  # in fewer, the half rows of the empty bands hide any shift


class Spread(NamedTuple):
    """The rows in each band, in training and now. `column` is None for the score."""

    column: str | None
    bands: list[str]
    then: np.ndarray
    now: np.ndarray

    @classmethod
    def of(
        cls,
        name: str | None,
        then: ColumnProfile,
        column: Column,
        n_rows: int,
        known: Sequence[str] = (),
    ) -> "Spread":
        now = then.counting(column, n_rows)
        counts = np.array([[*part.counts, part.missing] for part in (then, now)])
        is_used = counts.any(axis=0)
        bands = np.array([*_band_names(then, column, known), "missing"], dtype=object)
        return cls(name, bands[is_used].tolist(), *counts[:, is_used])

    @property
    def shares(self) -> np.ndarray:
        return np.array([counts / counts.sum() for counts in (self.then, self.now)])

    @property
    def psi(self) -> float:
        """The sum of (now - then) ln(now / then) over the shares. An empty band gets half a row."""
        counts = np.maximum([self.then, self.now], 0.5)
        then, now = counts / counts.sum(axis=1, keepdims=True)
        return float(((now - then) * np.log(now / then)).sum())

    @property
    def verdict(self) -> str:
        """Between two samples of one population, the index is about a scaled chi-square."""
        scale = 1 / self.then.sum() + 1 / self.now.sum()
        if self.psi < _SOME and self.now.sum() >= _FEWEST_ROWS:
            return "stable"
        if self.psi < max(_SOME, scale * chdtri(len(self.bands) - 1, _CHANCE)):
            return "too few rows to tell"
        return "some shift" if self.psi < _LARGE else "large shift"


def spreads(model: RuleModel, table: Table, said: Prediction[Target]) -> list[Spread]:
    """The score's, then each column's, as far as the model knows them from training."""
    found = []
    if score := _training_score(model):
        chances = said.scores[:, : len(model.classes)]
        now = Numeric(said.predicted) if model.readout else model.scores(chances)
        found.append(Spread.of(None, score, now, table.n_rows))
    for name, then in (model.profile.columns if model.profile else {}).items():
        if name in model.columns:
            found.append(
                Spread.of(name, then, table.columns[name], table.n_rows, model.known[name])
            )
    return found


def _training_score(model: RuleModel) -> ColumnProfile | None:
    if not model.has_taken:
        return model.profile.score if model.profile else None
    taken = [sum(rule.taken or ()) for rule in model]
    each = model.combination.outcomes().probabilities
    rows = each.repeat([*taken, max(sum(model.class_counts) - sum(taken), 0)], axis=0)
    return ColumnProfile.of(model.scores(rows), len(rows))


def ranges(cuts: Sequence[str]) -> list[str]:
    """The names of the bands that these cuts make."""
    if not cuts:
        return ["any value"]
    between = (f"above {low}, up to {high}" for low, high in pairwise(cuts))
    return [f"up to {cuts[0]}", *between, f"above {cuts[-1]}"]


def _band_names(profile: ColumnProfile, column: Column, known: Sequence[str]) -> list[str]:
    if isinstance(column, Numeric):
        return ranges([digits(column.from_number(cut)) for cut in profile.cuts])
    # A profile has no label's text, so the rules and the new rows lend theirs.
    labels = [*known, *column.values]
    spelt = dict(zip(profile.places(labels).tolist(), labels, strict=True))
    names = [spelt.get(place, "a label that is gone") for place in range(len(profile.labels))]
    return [*names, "other labels"]
