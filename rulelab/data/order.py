"""An order of rows and columns that follows from their values alone.

Whatever draws at random draws from this order, so that sorting a file changes no result. Only
ranks count, so a column's unit and name play no part either.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from rulelab.data.ranks import ranks
from rulelab.data.table import Table
from rulelab.data.target import Target
from rulelab.data.task import T, Task, numbered

_WIDEST = 2**30  # times a column's ranks, this still fits 64 bits


def canonical(task: Task[T], *others: np.ndarray) -> Task[T]:
    """The task with its rows and columns in that order. `others` are whatever else the rows have,
    such as a time or a treatment, in whole numbers."""
    task = with_canonical_columns(task, *others)
    return task.take(row_order(task, *others))


def with_canonical_rows(task: Task[T]) -> Task[T]:
    """For a learner whose ties go to the earlier column."""
    return task.take(row_order(with_canonical_columns(task)))


def with_canonical_columns(task: Task[T], *others: np.ndarray) -> Task[T]:
    """Those with the fewest values first, as people say "monthly, and under a year"."""
    columns, outcome = task.table.columns, sum(others, task.target.codes.astype(np.int64))
    leans = task.n_rows * outcome - outcome.sum()

    def signature(name: str) -> tuple[int, list[int], str]:
        values = task.table.keys(name)
        ordered = np.sort(values, kind="stable" if values.itemsize <= 2 else None)  # by radix
        quartiles = ordered[np.arange(1, 4) * len(ordered) // 4]
        distinct = int(np.count_nonzero(ordered[1:] > ordered[:-1]))
        return distinct, [abs(leans @ (values >= cut)) for cut in quartiles], name

    table = Table({name: columns[name] for name in sorted(columns, key=signature)}, task.n_rows)
    return replace(task, features=table)


def row_order(task: Task[Target], *others: np.ndarray) -> np.ndarray:
    """By the columns from the last, which tells most rows apart, and then by all else."""
    groups = numbered(task.roles["group"].values) if "group" in task.roles else None
    rest = [key for key in (task.target.codes, *others, task.weights, groups) if key is not None]
    columns = map(task.table.keys, reversed(task.table.columns))
    return _lexsort(chain(columns, rest), task.n_rows)


def _lexsort(keys: Iterable[np.ndarray], n_rows: int) -> np.ndarray:
    """As numpy's, but each key is sorted only among the rows that still tie: many times faster."""
    order, tied, runs = np.arange(n_rows), np.arange(n_rows), np.zeros(n_rows, np.int64)
    rows = order.copy()
    for key in keys:
        values = key[rows]
        if values.dtype.kind == "i" and values.itemsize <= 4:
            own = values.astype(np.int64) + 1
        else:
            own = ranks(values)
            own[own < 0] = own.max() + 1
        runs = runs * (own.max() + 1) + own
        if runs.max() > _WIDEST:
            by_run = np.argsort(runs)
            order[tied], is_same = rows[by_run], np.diff(runs[by_run]) == 0
            is_tied = np.append(is_same, False) | np.append(False, is_same)
            tied, runs = tied[is_tied], np.cumsum(np.append(False, ~is_same))[is_tied]
            if not len(rows := order[tied]):
                return order
    order[tied] = rows[np.argsort(runs)]
    return order
