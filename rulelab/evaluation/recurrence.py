"""How often a rule's like turns up in models that were learned from other samples of the rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulelab.data.values.labels import as_text
from rulelab.rules.model import RuleModel

#: The correlation between the rows of two rules from which they are alike. A rare rule reaches
#: it with another that picks two thirds of its rows.
ALIKE = 0.8
_MOST_ROWS, _ROWS_AT_ONCE = 20_000, 2_000


def recurrence(model: RuleModel, others: Sequence[RuleModel], X: pd.DataFrame) -> np.ndarray:
    """For each rule, how many of the `others` have one that picks much the same rows of `X` to
    the same effect. On a card, points for the rows left out are points against those picked."""
    X = X.take(np.random.default_rng(0).permutation(len(X))[:_MOST_ROWS])
    covers, found = model.covers(X), np.zeros(len(model), dtype=int)
    for other in (other for other in others if len(other) and len(model)):
        likeness = _correlations(covers, other.covers(X))
        # A rule may pick all rows of the sample, or none.
        bodies = [[hash(frozenset(rule.conditions)) for rule in each] for each in (model, other)]
        likeness[np.equal.outer(*bodies)] = 1
        agreement = _agreement(model, other)
        is_alike = likeness * agreement >= ALIKE
        found += (is_alike if model.tables else is_alike & (agreement > 0)).any(axis=1)
    return found


def _correlations(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of each column of `a` with each of `b`; 0 where one is constant."""
    both = np.zeros((a.shape[1], b.shape[1]))
    for start in range(0, len(a), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        both += a[part].T.astype(np.float32) @ b[part].astype(np.float32)
    p, q = a.mean(axis=0), b.mean(axis=0)
    spread = np.sqrt(np.outer(p * (1 - p), q * (1 - q)))
    return (both / len(a) - np.outer(p, q)) / np.where(spread > 0, spread, np.inf)


def _agreement(model: RuleModel, other: RuleModel) -> np.ndarray:
    """1 where two rules push the same way, -1 where opposite ways, 0 for unrelated classes."""
    labels = [np.array([as_text(rule.label) for rule in each]) for each in (model, other)]
    signs = [np.sign([rule.weight or 1 for rule in each]) for each in (model, other)]
    apart = -1 if len(model.classes) == 2 else 0
    return np.where(labels[0][:, None] == labels[1], 1, apart) * np.outer(*signs)
