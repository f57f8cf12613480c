"""How the rules that hold for a row become its class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from rulelab.rules.rule import Label, Rule

if TYPE_CHECKING:
    from rulelab.rules.model import RuleModel

Combiner = Literal[
    "first-match",
    "first-match-per-class",
    "summed-counts",
    "averaged-probabilities",
    "weighted-vote",
    "points",
]


@dataclass(frozen=True)
class PointsTable:
    """The probability of `label` at each total of its card's points, from `lowest` up."""

    label: Label
    lowest: int
    probabilities: tuple[float, ...]


def distribution(rule: Rule) -> np.ndarray:
    """What a rule says of each class: its own estimate, or the shares of its counts."""
    if rule.probabilities is not None:
        return np.array(rule.probabilities)
    counts = np.array(rule.counts) if rule.rows else np.ones(len(rule.counts))
    return counts / counts.sum()


def first_only(covers: np.ndarray) -> np.ndarray:
    """`covers` (rows x rules) with only the first rule that holds left in each row."""
    first = np.zeros_like(covers)
    if covers.size:
        first[np.arange(len(covers)), covers.argmax(axis=1)] = covers.any(axis=1)
    return first


def deciders(model: "RuleModel", covers: np.ndarray) -> np.ndarray:
    """Those of the rules that hold which have a say."""
    if model.combiner == "first-match":
        return first_only(covers)
    if model.combiner == "first-match-per-class":
        covers = covers.copy()
        for index in range(len(model.classes)):
            own = model.heads == index
            covers[:, own] = first_only(covers[:, own])
    return covers


def combine(model: "RuleModel", covers: np.ndarray) -> np.ndarray:
    """Probabilities, rows x classes. A row that no rule speaks for gets the default."""
    scores = _SCORES[model.combiner](model, deciders(model, covers))
    scores[scores.sum(axis=1) == 0] = model.default
    return scores / scores.sum(axis=1, keepdims=True)


def _summed(model: "RuleModel", deciding: np.ndarray, says: list[np.ndarray]) -> np.ndarray:
    # Rule by rule, so that rows with the same rules tie exactly; a matrix product need not.
    scores = np.zeros((len(deciding), len(model.classes)))
    for index, said in enumerate(says):
        scores[deciding[:, index]] += said
    return scores


def _distributions(model: "RuleModel", deciding: np.ndarray) -> np.ndarray:
    return _summed(model, deciding, [distribution(rule) for rule in model])


def _counts(model: "RuleModel", deciding: np.ndarray) -> np.ndarray:
    return _summed(model, deciding, [np.array(rule.counts) for rule in model])


def _votes(model: "RuleModel", deciding: np.ndarray) -> np.ndarray:
    weights = [1.0 if rule.weight is None else rule.weight for rule in model]
    ballots = np.eye(len(model.classes))[model.heads]
    return _summed(model, deciding, list(ballots * np.array(weights)[:, None]))


def _own_lists(model: "RuleModel", deciding: np.ndarray) -> np.ndarray:
    scores = np.tile(model.default, (len(deciding), 1))
    for index, (rule, head) in enumerate(zip(model, model.heads, strict=True)):
        scores[deciding[:, index], head] = distribution(rule)[head]
    return scores


def _points(model: "RuleModel", deciding: np.ndarray) -> np.ndarray:
    totals = _votes(model, deciding).astype(int)
    scores = np.zeros(totals.shape)
    for table in model.tables:
        head = model.classes.index(table.label)
        scores[:, head] = np.array(table.probabilities)[totals[:, head] - table.lowest]
    if len(model.classes) == 2 and len(model.tables) == 1:
        scores[:, 1 - head] = (1 - scores[:, head]).round(15)  # 0.34, not 0.33999999999999997
    return scores


_SCORES: dict[Combiner, Callable[["RuleModel", np.ndarray], np.ndarray]] = {
    "first-match": _distributions,
    "first-match-per-class": _own_lists,
    "summed-counts": _counts,
    "averaged-probabilities": _distributions,
    "weighted-vote": _votes,
    "points": _points,
}
