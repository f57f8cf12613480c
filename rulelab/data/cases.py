"""Rows that are one case although nobody said so: one person's visits, or copies.

With such rows on both sides of a split, a learner is tested on what it has seen.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.ranks import first_equal, ranks
from rulelab.data.table import Nominal, Numeric, Table
from rulelab.data.target import Target
from rulelab.data.values.identifiers import names_cases
from rulelab.errors import InputError, listing

COPIES = "identical rows"
# Fewer copies than so many, or than this share of every class, can lift no figure by a point.
_FEWEST_COPIES, _LEAST_COPIED = 5, 0.02
# A column that has no telling name must have many values, none of them common, whose rows disagree
# half as often as chance has it, where that is often enough to count.
_FEWEST_VALUES, _MOST_SHARED, _PURE, _FEWEST_BY_CHANCE = 20, 0.25, 0.5, 20
# Values that independent columns would bring together this often may well recur by chance.
_COMMON = 5
_GLANCE = 20_000  # rows
_APART = 0.2  # more disagreement, as a share of chance's, once neighbouring numbers are pooled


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
            is_many = len(column.values) >= _FEWEST_VALUES
            is_pure = is_many and answers is not None and _tells_cases_apart(column.codes, answers)
            is_pure = is_pure and _are_alike(column.codes, (others or table).without([name]))
            if is_pure or names_cases(name, column):
                found[name] = _groups(column.numbers)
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


def by_likeness(
    table: Table, target: Target, keep: Collection[str], dropped: Table | None
) -> Cases | None:
    """By copies, or by the numbers that are as good as a name, `dropped` ones included: whichever
    makes fewer cases. Copies have the very same outcome, and a person's rows a like one."""
    answers = target.bands

    def are_many(rows: np.ndarray) -> bool:
        copied = np.bincount(answers, rows) >= _LEAST_COPIED * np.bincount(answers).clip(1)
        return rows.sum() >= _FEWEST_COPIES and copied.any()

    found, first = [], first_equal(table)
    is_repeat = first != np.arange(table.n_rows)
    if are_many(is_repeat) and are_many(is_copy := copies(table, first, target.codes)):
        found.append(Cases(COPIES, np.where(is_copy, first, np.arange(table.n_rows))))
    columns = table.without(keep).columns | (dropped.columns if dropped else {})
    private = {
        name: column.numbers
        for name, column in sorted(columns.items())
        if isinstance(column, Numeric) and _is_private(column.numbers, answers)
    }
    if private:
        frame = pd.DataFrame(private)
        has_any = frame.notna().any(axis=1)
        together = frame.groupby(list(frame), dropna=False).ngroup().where(has_any)
        found.append(Cases(" and ".join(private), _groups(together.to_numpy())))
    # A twentieth fewer, since a few cases share all those numbers by chance.
    sizes = [len(pd.unique(groups)) * (0.95 if by == COPIES else 1) for by, groups in found]
    return found[np.argmin(sizes)] if found else None


def copies(table: Table, first: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Which rows seem a copy of the `first` that has the same values.

    Separate cases coincide too, where columns have few values. Repeats are taken for copies
    when their values are rare, when there are over twice as many as chance gives, and when they
    disagree on the outcome, which `answers` number, less than a quarter as often as any two
    rows do.
    """
    is_repeat = first != np.arange(table.n_rows)
    if not is_repeat.any():
        return is_repeat
    expected = np.full(table.n_rows, float(table.n_rows))
    for name, column in reversed(table.columns.items()):
        codes = column.codes if isinstance(column, Nominal) else ranks(table.keys(name))
        codes = codes.astype(np.intp) + 1
        expected *= (np.bincount(codes) / table.n_rows)[codes]
    is_rare = expected < _COMMON
    twins = (np.bincount(first)[first] - 1) @ is_rare
    seen, by_chance = disagreements(first, answers, is_rare)
    are_copies = twins > 2 * expected[is_rare].sum() and seen < by_chance / 4
    return is_rare & is_repeat & are_copies


def disagreements(
    groups: np.ndarray, answers: np.ndarray, among: np.ndarray
) -> tuple[float, float]:
    """How many rows of `among` differ in their answer from one drawn from their group, and how
    many would if groups said nothing of answers."""
    groups, shares = groups[among], np.bincount(answers) / len(answers)
    pairs, alike = np.unique(groups * len(shares) + answers[among], return_counts=True)
    sizes = np.bincount(groups)
    seen = len(groups) - (alike**2 / sizes[pairs // len(shares)]).sum()
    return seen, (len(groups) - np.count_nonzero(sizes)) * float(1 - shares @ shares)


def share_their_outcome(groups: np.ndarray, answers: np.ndarray) -> bool:
    return _disagreement(groups, answers) < _PURE


def _groups(values: np.ndarray) -> np.ndarray:
    """Numbered in the order of the values. A row without one is a case of its own."""
    groups = pd.factorize(values, sort=True)[0]
    return np.where(groups < 0, groups.max() + np.cumsum(groups < 0), groups)


def _tells_cases_apart(codes: np.ndarray, answers: np.ndarray) -> bool:
    """Whether there are many values, and the rows of each mostly have one outcome."""
    if not _are_many_values(codes.max() + 1, len(codes)) or np.mean(codes >= 0) < 1 / 2:
        return False
    is_spread = np.bincount(codes[codes >= 0]).max() <= _MOST_SHARED * len(codes)
    return is_spread and share_their_outcome(codes, answers)


def _are_many_values(distinct: int, rows: int) -> bool:
    return distinct >= max(_FEWEST_VALUES, rows**0.5)


def _disagreement(codes: np.ndarray, answers: np.ndarray) -> float:
    """Among the rows of one code, as a share of what chance gives."""
    seen, by_chance = disagreements(codes.astype(np.int64), answers, codes >= 0)
    return seen / by_chance if by_chance >= _FEWEST_BY_CHANCE else 1


def _are_alike(codes: np.ndarray, table: Table) -> bool:
    """Whether the rows of one label vary less than half as much as all rows, in some column."""
    for name in table.columns:
        values = pd.Series(table.keys(name)[codes >= 0]).rank()
        spreads = values.groupby(codes[codes >= 0]).var()
        if spreads.mean() < values.var() / 2:
            return True
    return False


def _is_private(numbers: np.ndarray, answers: np.ndarray) -> bool:
    """Whether each number has its own outcome, and the next has another, as with an income that
    stands in each of a person's rows. Where a number merely predicts well, the next agrees."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    if not _are_many_values(distinct, len(numbers)) or distinct > len(ordered) / 2:
        return False  # a case has two rows at least, on average
    if len(ordered) > 2 * _GLANCE:  # the numbers round the median clear most columns
        low, high = ordered[len(ordered) // 2 + np.array([-_GLANCE, _GLANCE]) // 2]
        near = np.flatnonzero((low <= numbers) & (numbers <= high))
        if not share_their_outcome(pd.factorize(numbers[near])[0], answers[near]):
            return False
    if not _tells_cases_apart(codes := ranks(numbers), answers):
        return False
    return _disagreement(codes // 2, answers) > _disagreement(codes, answers) + _APART
