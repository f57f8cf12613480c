"""Columns that give the outcome away, as one that is filled in afterwards does.

Sort the rows by a column. If that column settles the outcome, neighbours have the same outcome;
if it says nothing, they differ as much as any two rows. One minus the ratio of those differences
is, for numbers, Chatterjee's ξ (JASA 2021), and for classes an estimate of Goodman and Kruskal's τ.
"""

import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rulelab.data.table import Column, Nominal, Numeric, Table
from rulelab.data.values.labels import as_text
from rulelab.errors import warn

# Of two even classes, that leaves one row in 40 wrong. Chance reaches it once in 100,000 columns
# at most: the one change of class that any column leaves is too much in fewer than 20 rows.
_SETTLED = 0.9
_CHANCE = 1e-5
# Gaps also tell when nearly none lie outside one class, and they mark most of that class.
_STRAYS, _MOST = 0.01, 0.5
# A first look at this many rows of each class clears the columns that are far from telling.
_SAMPLE, _SUSPECT = 5_000, 0.5
_FEW_VALUES = 20  # with more, rows that agree in every column are copies and not coincidences


@dataclass(frozen=True)
class Leak:
    column: str
    evidence: str

    def __str__(self) -> str:
        return (
            f"column {self.column!r} gives the outcome away: {self.evidence}. Unless it is known "
            f"before the outcome is, pass --drop {shlex.quote(self.column)}"
        )


def warn_of_leaks(X: pd.DataFrame, y: Any, numeric: bool = False, groups: Any = None) -> list[Leak]:
    """As `find_leaks`, with a warning for each."""
    leaks = find_leaks(X, y, numeric, groups)
    for leak in leaks:
        warn(str(leak))
    return leaks


def find_leaks(X: pd.DataFrame, y: Any, numeric: bool = False, groups: Any = None) -> list[Leak]:
    """The columns from which alone `y` can be read. `y` holds classes, unless it is `numeric`."""
    outcome = _Outcome.of(pd.Series(y), numeric)
    # Shuffled, so that the file's order breaks no tie.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(outcome.values >= 0))
    strata = pd.Series(outcome.strata()[rows])
    sample = rows[strata.groupby(strata).cumcount() < _SAMPLE]
    if not len(rows) or not np.ptp(outcome.values[rows]):
        return []
    suspects = [
        name
        for name, key in _keys(X, outcome, sample).items()
        if outcome.settled_by(key, sample) >= _SUSPECT or outcome.told_by_gaps(key, sample, 0.1)
    ]
    if not suspects:
        return []
    leaks = []
    for name, key in _keys(X.rename(columns=str)[suspects], outcome, rows).items():
        evidence = outcome.told_by_gaps(key, rows, _STRAYS)
        if not evidence and (share := outcome.settled_by(key, rows)) >= _SETTLED:
            if _rests_on_copies(key, rows, outcome, X, groups):
                continue
            evidence = f"alone it accounts for {np.floor(100 * share):.0f}% of {outcome.name}"
        if evidence:
            leaks.append(Leak(name, evidence))
    return leaks


@dataclass(frozen=True)
class _Outcome:
    """`values` are ranks, or indexes of the `classes`; -1 where the outcome is missing."""

    name: str
    values: np.ndarray
    classes: list[str] | None

    @classmethod
    def of(cls, y: pd.Series, numeric: bool) -> "_Outcome":
        name = "the outcome" if y.name is None else str(y.name)
        if numeric:
            return cls(name, y.astype(float).rank().fillna(-1).to_numpy(), None)
        codes, classes = pd.factorize(y)
        return cls(name, codes, [as_text(label) for label in classes])

    def strata(self) -> np.ndarray:
        """The classes; of numbers, the middle value, which may fill most rows, and the others."""
        return self.values if self.classes else self.values == np.median(self.values)

    def settled_by(self, key: np.ndarray, rows: np.ndarray) -> float:
        """1 where `key`, a number for each of `rows`, settles the outcome; 0 if it is no help."""
        values, n = self.values[rows], len(rows)
        steps = np.diff(values[np.argsort(key, kind="stable")])
        if self.classes:
            seen, by_chance = np.count_nonzero(steps), n - (np.bincount(values) ** 2).sum() / n
        else:
            seen, by_chance = np.abs(steps).sum(), 2 * np.sort(values) @ np.arange(1 - n, n, 2) / n
        return 1 - seen / by_chance if by_chance > 0 else 0

    def told_by_gaps(self, key: np.ndarray, rows: np.ndarray, strays: float) -> str:
        """The evidence, if the column is known, or missing, in one class alone."""
        is_missing = np.isnan(key)
        if not self.classes or not is_missing.any():
            return ""
        values, n = self.values[rows], len(rows)
        sizes = np.bincount(values)
        for word, side in (("known", ~is_missing), ("missing", is_missing)):
            counts = np.bincount(values[side], minlength=len(sizes))
            top = counts.argmax()
            inside, outside, others = counts[top], counts.sum() - counts[top], n - sizes[top]
            if (
                inside >= _MOST * sizes[top]
                and outside <= strays * counts.sum() * others / n
                and scipy.stats.hypergeom.cdf(outside, n, others, counts.sum()) < _CHANCE
            ):
                return (
                    f"it is {word} in {inside:,} of the {sizes[top]:,} rows with {self.name} = "
                    f"{self.classes[top]}, and in {outside:,} of the other {others:,}"
                )
        return ""


def _keys(X: pd.DataFrame, outcome: _Outcome, rows: np.ndarray) -> dict[str, np.ndarray]:
    """For each column, the numbers to sort `rows` by; NaN where it is missing."""
    columns = Table.of(X.take(rows)).columns
    return {name: _key(column, outcome.values[rows]) for name, column in columns.items()}


def _key(column: Column, outcome: np.ndarray) -> np.ndarray:
    if isinstance(column, Numeric):
        return column.numbers
    if isinstance(column, Nominal):
        return np.where(column.codes < 0, np.nan, column.codes)
    key = np.zeros(len(outcome))
    if len(column.codes):  # a set is judged by the member that moves the outcome most
        pull = np.bincount(column.codes, (outcome - outcome.mean())[column.rows])
        key[column.rows[column.codes == np.abs(pull).argmax()]] = 1
    return key


def _rests_on_copies(
    key: np.ndarray, rows: np.ndarray, outcome: _Outcome, X: pd.DataFrame, groups: Any
) -> bool:
    """A fine measurement tells cases apart, so it seems to settle the outcome of their copies."""
    if len(pd.unique(key)) <= _FEW_VALUES:
        return False
    if groups is None:
        groups = pd.util.hash_pandas_object(X.loc[:, X.dtypes.map(str) != "object"], index=False)
    cases = pd.DataFrame({"case": np.asarray(groups)[rows], "key": key})
    first = ~cases.duplicated().to_numpy()
    return outcome.settled_by(key[first], rows[first]) < _SUSPECT
