"""How often a rule's like turns up in models that were learned from other samples of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.values.labels import as_text
from rulelab.rules.model import RuleModel

#: The correlation from which two rules' rows, or two lines' points, are alike. A rare rule reaches
#: it with another that picks two thirds of its rows.
ALIKE = 0.8
_MOST_ROWS, _ROWS_AT_ONCE = 20_000, 2_000


class _Parts(NamedTuple):
    """A model's rules, or a card's lines: what each gives each row, for which class, and the places
    of its rules."""

    values: np.ndarray
    labels: np.ndarray
    rules: list[list[int]]

    @classmethod
    def of(cls, model: RuleModel, X: pd.DataFrame) -> "_Parts":
        values, rules = model.covers(X), [[at] for at in range(len(model))]
        if cards := model.combination.cards:
            lines = (line for card in cards for line in card.lines)
            rules = [own for line in lines if (own := [number - 1 for number in line.rules])]
            points = np.array([rule.weight for rule in model]) * unit_scale(model)
            points = points.astype(np.float32)
            values = np.reshape([values[:, own] @ points[own] for own in rules], (-1, len(X))).T
        return cls(values, np.array([as_text(model[own[0]].label) for own in rules], str), rules)

    def bodies(self, model: RuleModel) -> list[int]:
        """Equal where the same tests push the same way."""
        keys = [(frozenset(rule.conditions), (rule.weight or 0) < 0) for rule in model]
        return [hash(frozenset(keys[at] for at in own)) for own in self.rules]


def recurrence(model: RuleModel, others: Sequence[RuleModel], X: pd.DataFrame) -> np.ndarray:
    """For each rule, how many of the `others` have one that picks much the same rows of `X` for the
    same class. On a card a rule recurs with its line, whose points must rise and fall with those of
    some line of the other: where a narrow band ends is chance, even on a stable line."""
    X = X.take(np.random.default_rng(0).permutation(len(X))[:_MOST_ROWS])
    own, found = _Parts.of(model, X), np.zeros(len(model), dtype=int)
    # Of two classes, points against one are points for the other.
    opposed = -1 if model.tables and len(model.classes) == 2 else 0
    for other in others:
        theirs = _Parts.of(other, X)
        likeness = correlations(own.values, theirs.values)
        # A rule may pick all rows of the sample, or none.
        likeness[np.equal.outer(own.bodies(model), theirs.bodies(other))] = 1
        likeness *= np.where(own.labels[:, None] == theirs.labels, 1, opposed)
        for at in np.flatnonzero((likeness >= ALIKE).any(axis=1)):
            found[own.rules[at]] += 1
    return found


def unit_scale(model: RuleModel) -> float:
    """A power of 2 that brings a card's amounts, of any size, within single precision."""
    return 2.0 ** -int(np.frexp(max((abs(rule.weight or 0) for rule in model), default=1))[1])


def correlations(a: np.ndarray, b: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Of each column of `a` with each of `b`; 0 where one is constant."""
    shares = np.full(len(a), 1 / len(a)) if weights is None else weights / weights.sum()
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(a), _ROWS_AT_ONCE)]
    means = [sum(shares[part] @ each[part] for part in parts) for each in (a, b)]
    both, spreads = np.zeros((a.shape[1], b.shape[1])), [np.zeros(e.shape[1]) for e in (a, b)]
    for part in parts:
        roots = np.sqrt(shares[part, None])
        x, y = ((each[part] - mean) * roots for each, mean in zip((a, b), means, strict=True))
        both += x.T.astype(np.float32) @ y.astype(np.float32)
        spreads[0] += (x**2).sum(axis=0)
        spreads[1] += (y**2).sum(axis=0)
    spread = np.sqrt(np.outer(*(np.where(each > 1e-18, each, np.inf) for each in spreads)))
    return both / spread
