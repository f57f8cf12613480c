"""Rules as a data frame, with a row of figures for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.target import Label
from rulelab.rules.combiners import Combiner


def model_frame(model: Combiner, favoured: np.ndarray, labels: Sequence[Label]) -> pd.DataFrame:
    """Each rule is counted for its `favoured` classes, which `labels` name."""
    rules = model.rules
    counts = np.array([rule.counts for rule in rules], dtype=int).reshape(favoured.shape)
    frame = rule_frame(
        pd.array([rule.body for rule in rules], dtype="str"),
        pd.Series(labels or model.classes).array[: len(rules)],
        np.array([len(rule.conditions) for rule in rules], dtype=int),
        counts.sum(axis=1),
        (counts * favoured).sum(axis=1),
        favoured @ model.class_counts,
        sum(model.class_counts),
    )
    if any(rule.weight is not None for rule in rules):
        frame = frame.assign(**model.weight_column())
    if not all(rule.proven for rule in rules):
        frame["proven"] = [rule.proven for rule in rules]
    return frame


def total_frame(model: Combiner) -> pd.DataFrame:
    """Of a card without classes."""
    columns = {
        "rule": pd.array([rule.body for rule in model.rules], dtype="str"),
        "length": np.array([len(rule.conditions) for rule in model.rules], dtype=int),
        "rows": np.array([rule.rows for rule in model.rules], dtype=int),
    }
    return pd.DataFrame(columns | model.weight_column())


def wracc(correct: np.ndarray, rows: np.ndarray, positives: ArrayLike, total: float) -> np.ndarray:
    """Weighted relative accuracy (Kavšek and Lavrač 2006, Eq. 2; with weighted counts, Eq. 3).

    A rule covers `rows` of `total` rows; `correct` of those are among the `positives` of its class.
    """
    return (correct * total - rows * positives) / total**2


def rule_frame(
    bodies: pd.api.extensions.ExtensionArray,
    classes: ArrayLike,
    lengths: np.ndarray,
    rows: np.ndarray,
    correct: np.ndarray,
    class_rows: np.ndarray,
    total: int,
) -> pd.DataFrame:
    """The frame in which rulelab lists rules, whether from a model or straight from a search."""
    return pd.DataFrame(
        {
            "rule": bodies,
            "class": classes,
            "length": lengths,
            "rows": rows,
            "correct": correct,
            "support": correct / total,
            "confidence": correct / np.where(rows > 0, rows, np.nan),
            "wracc": wracc(correct, rows, class_rows, total),
        },
        copy=False,
    )
