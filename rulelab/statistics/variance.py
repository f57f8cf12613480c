"""Variances of rows that have weights, or come in groups. A case is a group, or else a row.

`influence` is what each row adds to the error of a figure, and `groups` are numbered from 0.
"""

import numpy as np


def by_case(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    return values if groups is None else np.bincount(groups, values)


def variance(influence: np.ndarray, groups: np.ndarray | None = None) -> float:
    """The cluster-robust (sandwich) variance."""
    return float(np.square(by_case(influence, groups)).sum())


def design_effect(influence: np.ndarray, groups: np.ndarray | None) -> float:
    """How many times the groups raise the variance; at least once."""
    if groups is None:
        return 1.0
    if not (alone := variance(influence)):  # all rows agree, as if they were copies
        return len(groups) / len(np.unique(groups))
    return max(variance(influence, groups) / alone, 1.0)


def effective_size(weights: np.ndarray) -> float:
    """How many cases of equal weight these are worth (Kish 1965)."""
    return float(weights.sum() ** 2 / max(np.square(weights).sum(), 1e-300))
