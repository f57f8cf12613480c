"""The arms of an experiment: which is the control, whether they look randomised, and what the
columns predict of the outcome in all of them."""

import re

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rulelab.data.positive import class_index
from rulelab.data.table import as_labels
from rulelab.data.target import Classes
from rulelab.discovery.holdout import Holdout
from rulelab.discovery.outcomes import SEARCH_TAIL
from rulelab.engine.binned import BinnedColumn
from rulelab.errors import InputError, listing
from rulelab.statistics.contrast import winsorised

_CONTROL = re.compile(
    r"(?i)0|false|none|(no|not|control|placebo)([\W_].*)?|untreated|hold.?out|baseline"
)
_MOST_ARMS = 20
_FALSE_ALARMS = 0.01  # of randomised experiments
_FEWEST_EXPECTED = 5  # rows of an arm in a bin, for the chi-square test to hold
_SWEEPS = 2


def arms_of(treatment: pd.Series, control: object) -> tuple[Classes, int]:
    """Each row's arm, and the place of the control among the arms."""
    if not 2 <= (count := treatment.nunique()) <= _MOST_ARMS:
        raise InputError(
            f"the treatment has {count:,} different value(s), and must have 2 to {_MOST_ARMS} "
            "arms. Choose the column that says what each row was given"
        )
    is_plain = treatment.dtype.kind in "biu"  # a dose of 0.5 is no class, but its text is
    arms = Classes.of(treatment if is_plain else as_labels(treatment))
    return arms, _control(arms.texts, control)


def _control(arms: list[str], control: object) -> int:
    if control is not None:
        return class_index(arms, control, "control")
    if len(likely := [at for at, arm in enumerate(arms) if _CONTROL.fullmatch(arm)]) == 1:
        return likely[0]
    if [arm.lower() for arm in arms] == ["a", "b"]:
        return 0
    raise InputError(f"name the arm to compare with, by --control. Choose from: {listing(arms)}")


def unbalanced(given: Classes, columns: list[BinnedColumn], split: Holdout) -> list[str]:
    """The columns that tell the arms apart by more than chance, the plainest first.

    Each arm's share is tested across each column's bins. A group is judged by its first row.
    """
    rows = np.flatnonzero(split.searched | split.cases)
    if split.groups is not None:
        rows = rows[np.unique(split.groups[rows], return_index=True)[1]]
    weights = np.ones(len(rows)) if split.weights is None else split.weights[rows]
    arms, count = given.y[rows], len(given.classes)
    shares = np.bincount(arms, weights, count) / weights.sum()
    tested = np.flatnonzero(shares * (1 - shares) > 1e-12)[count == 2 :]
    lowest: dict[str, float] = {}
    for column in columns:
        codes, bins = column.codes[rows].astype(int) + 1, column.size + 1
        table = np.bincount(codes * count + arms, weights, bins * count).reshape(bins, count)
        totals, squares = table.sum(axis=1), np.bincount(codes, weights**2, bins)
        for arm in tested:
            spread = shares[arm] * (1 - shares[arm])
            if (full := spread * totals**2 > _FEWEST_EXPECTED * squares).any():
                gaps = (table[:, arm] - shares[arm] * totals)[full]
                p = chdtrc(full.sum(), (gaps**2 / (spread * squares[full])).sum())
                lowest[column.name] = min(lowest.get(column.name, 1), p)
    failed = [name for name, p in lowest.items() if p * len(columns) * len(tested) < _FALSE_ALARMS]
    return sorted(failed, key=lowest.__getitem__)


def expected_values(
    values: np.ndarray, given: Classes, columns: list[BinnedColumn], searched: np.ndarray
) -> np.ndarray:
    """For every row, the sum of a term for each column's bin, fitted on the `searched` rows beside
    a term for the arm. Terms shrink by as much as noise could explain them (empirical Bayes)."""
    left, arms = winsorised(values[searched], SEARCH_TAIL), given.y[searched]
    expected = np.zeros(len(values))
    for _ in range(_SWEEPS):
        left = left - (np.bincount(arms, left) / np.bincount(arms).clip(1))[arms]
        for column in columns:
            codes = column.codes[searched].astype(int) + 1
            rows, sums = (np.bincount(codes, v, column.size + 1) for v in (None, left))
            between = (sums**2 / rows.clip(1)).sum()
            noise = (left @ left - between) / max(len(left) - np.count_nonzero(rows), 1)
            if (signal := (between - np.count_nonzero(rows) * noise) / len(left)) > 0:
                terms = sums / (rows + max(noise / signal, 1))
                left = left - terms[codes]
                expected += np.roll(terms, -1)[column.codes]
    return expected
