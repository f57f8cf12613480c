"""Rows that are one case although nobody said so: one person's visits, or copies.

With such rows on both sides of a split, a learner is tested on what it has seen.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.copies import disagreements, first_alike
from rulelab.data.table import Nominal, Numeric, Table
from rulelab.data.values.identifiers import names_cases
from rulelab.data.values.labels import Labels
from rulelab.errors import InputError, listing

COPIES = "identical rows"
# Fewer copies than so many, or than this share of every class, can lift no figure by a point.
_FEWEST_COPIES, _LEAST_COPIED = 5, 0.02
# A column that has no telling name must have many values, none of them common, whose rows disagree
# a tenth as often as chance has it, where that is often enough to count.
_FEWEST_VALUES, _MOST_SHARED, _PURE, _FEWEST_BY_CHANCE = 20, 0.25, 0.1, 10


class Cases(NamedTuple):
    """A number for each row, and what shows that the rows with one number are one case."""

    source: str
    groups: np.ndarray

    def __str__(self) -> str:
        rows, cases = len(self.groups), len(pd.unique(self.groups))
        alike = "copies" if self.source == COPIES else f"rows with one {self.source}"
        return (
            f"The {rows:,} rows seem to be {cases:,} cases, so {alike} stay on one side of a split."
        )


def repeating_identifiers(
    table: Table,
    answers: np.ndarray | None,
    keep: Collection[str] = (),
    others: Table | None = None,
) -> dict[str, np.ndarray]:
    """The columns that name a case with several rows, each as a number for every row's case.

    Without `answers`, which number the rows' outcomes, only a column's name and form count.
    With them, so do labels whose rows share their outcome and are alike in one of the `others`.
    """
    found = {}
    for name, column in table.without(keep).columns.items():
        if isinstance(column, Nominal):
            is_pure = answers is not None and _tells_cases_apart(column.codes, answers)
            is_pure = is_pure and _are_alike(column.codes, (others or table).without([name]))
            if is_pure or names_cases(name, Labels(column.codes, column.values)):
                found[name] = _groups(np.where(column.codes < 0, np.nan, column.codes))
        elif column.kind == "numeric" and names_cases(name, table.keys(name)):
            found[name] = _groups(table.keys(name))
    return found


def by_identifier(identifiers: Mapping[str, np.ndarray], choice: str) -> Cases | None:
    """Several must agree. `choice` says how to choose between those that do not."""
    if len({pd.factorize(groups)[0].tobytes() for groups in identifiers.values()}) > 1:
        raise InputError(
            f"{listing(map(repr, identifiers))} each look like an identifier that repeats, and "
            f"the rows of one case must stay on one side of a split. Which is the case? {choice}"
        )
    return Cases(name := min(identifiers), identifiers[name]) if identifiers else None


def cases_of(
    table: Table,
    answers: np.ndarray,
    identifiers: Mapping[str, np.ndarray],
    keep: Collection[str] = (),
    choice: str = "Pass it as groups=",
    copies: bool = True,
) -> Cases | None:
    """By one of the `identifiers`, or else by copies, or else by a number that is as good as a
    name. A caller that sees to `copies` itself gets None for them."""
    if identifiers:
        return by_identifier(identifiers, choice)
    first, is_copy = first_alike(table, answers)
    copied = np.bincount(answers, is_copy) >= _LEAST_COPIED * np.bincount(answers).clip(1)
    if is_copy.sum() >= _FEWEST_COPIES and copied.any():
        return Cases(COPIES, np.where(is_copy, first, np.arange(table.n_rows))) if copies else None
    measured = {
        name: _groups(column.numbers)
        for name, column in table.without(keep).columns.items()
        if isinstance(column, Numeric) and _is_private(column, answers)
    }
    finest = max(measured, key=lambda name: (measured[name].max(), name), default=None)
    return None if finest is None else Cases(finest, measured[finest])


def _groups(values: np.ndarray) -> np.ndarray:
    """Numbered in the order of the values. A row without one is a case of its own."""
    groups = pd.factorize(values, sort=True)[0]
    return np.where(groups < 0, groups.max() + np.cumsum(groups < 0), groups)


def _tells_cases_apart(codes: np.ndarray, answers: np.ndarray) -> bool:
    """Whether there are many values, and the rows of each have one outcome."""
    if codes.max() + 1 < max(_FEWEST_VALUES, len(codes) ** 0.5):
        return False
    is_known = codes >= 0
    if is_known.mean() < 1 / 2 or np.bincount(codes[is_known]).max() > _MOST_SHARED * len(codes):
        return False
    seen, by_chance = disagreements(codes.astype(np.int64), answers, is_known)
    return by_chance >= _FEWEST_BY_CHANCE and seen < _PURE * by_chance


def _are_alike(codes: np.ndarray, table: Table) -> bool:
    """Whether the rows of one label vary less than half as much as all rows, in some column."""
    for name in table.columns:
        values = pd.Series(table.keys(name)[codes >= 0]).rank()
        spreads = values.groupby(codes[codes >= 0]).var()
        if spreads.mean() < values.var() / 2:
            return True
    return False


def _is_private(column: Numeric, answers: np.ndarray) -> bool:
    """Whether each number has its own outcome, and the next has another, as with an income that
    stands in each of a person's rows. A number that merely predicts well changes seldom."""
    ordered = np.sort(column.numbers)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) < len(ordered) / 4:
        return False
    if not _tells_cases_apart(codes := pd.factorize(column.numbers, sort=True)[0], answers):
        return False
    lowest = pd.Series(answers[codes >= 0]).groupby(codes[codes >= 0]).min().to_numpy()
    shares = np.bincount(lowest) / len(lowest)
    return np.mean(lowest[1:] != lowest[:-1]) > (1 - shares @ shares) / 2
