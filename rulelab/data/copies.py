"""Rows that were entered twice. A copy on both sides of a split would confirm itself."""

import numpy as np
import pandas as pd

from rulelab.data.table import Table

# Values that independent columns would bring together this often may well recur by chance.
_COMMON = 5


def first_alike(table: Table, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row: the first row with the same values, and whether it seems a copy of that.

    Separate cases coincide too, where columns have few values. Repeats are taken for copies
    when their values are rare, when there are over twice as many as chance gives, and when they
    disagree on the outcome, which `answers` number, less than a quarter as often as any two
    rows do.
    """
    rows = np.arange(table.n_rows)
    pattern, expected = np.zeros(len(rows), dtype=np.int64), np.full(len(rows), float(len(rows)))
    for name in reversed(table.columns):  # in canonical order, the finest first
        codes = pd.factorize(table.keys(name), use_na_sentinel=False)[0]
        expected *= np.bincount(codes)[codes] / len(rows)
        pattern = pd.factorize(pattern * len(rows) + codes)[0]
        if pattern.max() == rows[-1]:
            return rows, np.zeros(len(rows), dtype=bool)
    first = np.unique(pattern, return_index=True)[1][pattern]
    is_rare = expected < _COMMON
    twins = (np.bincount(pattern)[pattern] - 1)[is_rare].sum()
    seen, by_chance = disagreements(pattern, answers, is_rare)
    are_copies = twins > 2 * expected[is_rare].sum() and seen < by_chance / 4
    return first, is_rare & (first != rows) & are_copies


def disagreements(
    groups: np.ndarray, answers: np.ndarray, among: np.ndarray
) -> tuple[float, float]:
    """How many rows of `among` differ in their answer from one drawn from their group, and how
    many would if groups said nothing of answers."""
    groups, shares = groups[among], np.bincount(answers) / len(answers)
    alike = pd.factorize(groups * len(shares) + answers[among])[0]
    sizes = np.bincount(groups)
    seen = (1 - np.bincount(alike)[alike] / sizes[groups]).sum()
    return seen, (len(groups) - np.count_nonzero(sizes)) * float(1 - shares @ shares)
