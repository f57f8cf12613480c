"""Three ways to bin a table. They differ in where a numeric column is cut, and how a cut reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Literal

import numpy as np

from rulelab.data.cuts.methods import quantile_gaps, round_cuts
from rulelab.data.cuts.rounding import Thresholds, bound_in_gap, tidy
from rulelab.data.ranks import ascending
from rulelab.data.table import Nominal, Numeric, SetValued, Table
from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.engine.binned import (
    INTERVALS,
    MEMBER,
    NOMINAL,
    NUMERIC,
    SET,
    BinnedColumn,
    BinnedTable,
    Comparison,
)
from rulelab.engine.rows import Rows

MaxCuts = int | Literal["auto"] | None
# `max_cuts="auto"`: every cut point up to this many rows, and this many quantiles beyond.
EXACT_ROWS, AUTO_CUTS = 20_000, 255
# Where each member of a set becomes a column, this many of the commonest do.
MEMBERS = 500


def most_cuts(task: Task[Target], max_cuts: MaxCuts) -> int | None:
    """What "auto" means for a table, and so for any sample of it."""
    if max_cuts != "auto":
        return max_cuts
    return None if task.n_rows <= EXACT_ROWS else AUTO_CUTS


def by_gaps(
    task: Task[Target], max_cuts: MaxCuts = "auto", thresholds: Thresholds = "between"
) -> BinnedTable:
    """Cut in the gaps between values: all, or those nearest `max_cuts` quantiles."""

    def cut(name: str, column: Numeric) -> BinnedColumn:
        ordered = column.numbers[rows := ascending(column.numbers)]
        gaps = quantile_gaps(ordered, most_cuts(task, max_cuts))
        below, above, is_date = ordered[gaps - 1], ordered[gaps], column.kind == "date"

        def reading(place: int, is_above: bool) -> Comparison:
            gap = below.item(place), above.item(place)
            op, number = bound_in_gap(*gap, is_above, thresholds, is_date)
            return op, column.from_number(number)

        return BinnedColumn(name, NUMERIC, _places(column, rows, below), len(gaps) + 1, reading)

    return BinnedTable(_sets_last(_columns(task.table, cut)), _rows(task.target))


def by_intervals(
    task: Task, cuts: Mapping[str, list[float]], sets_last: bool = False
) -> BinnedTable:
    """Each interval between a discretizer's `cuts` is a value. A column with no cut is left out."""

    def cut(name: str, column: Numeric) -> BinnedColumn:
        edges = list(dict.fromkeys(column.from_number(tidy(point)) for point in cuts[name]))
        said: list[Comparison] = [("in", ends) for ends in pairwise(edges)]
        said = [("<=", edges[0]), *said, (">", edges[-1])]
        numbers = np.array([column.to_number(edge) for edge in edges])
        codes = _places(column, ascending(column.numbers), numbers)
        return BinnedColumn(name, INTERVALS, codes, len(said), lambda place, _: said[place])

    columns = task.table.columns.items()
    uncut = [name for name, c in columns if isinstance(c, Numeric) and not len(cuts[name])]
    binned = [*_columns(task.table.without(uncut), cut)]
    return BinnedTable(_sets_last(binned) if sets_last else binned, _rows(task.target))


def by_round_numbers(table: Table, max_cuts: int | None) -> BinnedTable:
    """Cut at round numbers, with the rows in their own order. Each cell is one bin, so cells can
    be recombined into new rows. Constant columns are left out."""

    def cut(name: str, column: Numeric) -> BinnedColumn:
        rows = ascending(column.numbers)
        cuts = round_cuts(column.numbers[rows], max_cuts, is_date=column.kind == "date")

        def reading(place: int, is_above: bool) -> Comparison:
            return ">" if is_above else "<=", column.from_number(tidy(cuts.item(place)))

        return BinnedColumn(name, NUMERIC, _places(column, rows, cuts), len(cuts) + 1, reading)

    binned = _columns(table, cut, by_member=True)
    varying = [column for column in binned if column.codes.min() < column.codes.max()]
    return BinnedTable(varying, Rows.unsorted(table.n_rows))


def _columns(
    table: Table, cut: Callable[[str, Numeric], BinnedColumn], by_member: bool = False
) -> Iterator[BinnedColumn]:
    for name, column in table.columns.items():
        if isinstance(column, Numeric):
            yield cut(name, column)
        elif by_member and isinstance(column, SetValued):
            yield from _by_member(name, column, table.n_rows)
        else:
            yield _by_value(name, column, table.n_rows)


def _places(column: Numeric, rows: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Given its `rows` in ascending order, only the cuts need a search, and not each number."""
    ends = np.concatenate([[0], column.numbers[rows].searchsorted(cuts, "right"), [len(rows)]])
    places = np.full(len(column.numbers), -1, np.min_scalar_type(-len(cuts) - 2))
    places[rows] = np.arange(len(cuts) + 1, dtype=places.dtype).repeat(ends[1:] - ends[:-1])
    return places


def _by_value(name: str, column: Nominal | SetValued, n_rows: int) -> BinnedColumn:
    is_nominal, values = isinstance(column, Nominal), column.values

    def reading(place: int, is_negated: bool) -> Comparison:
        return "!=" if is_negated else "=" if is_nominal else "contains", values[place]

    if isinstance(column, Nominal):
        return BinnedColumn(name, NOMINAL, column.codes, len(values), reading)
    holders, firsts = np.unique(column.rows, return_index=True)
    codes = np.full(n_rows, -1)
    codes[holders] = column.codes[firsts]
    further = np.delete(column.rows, firsts), np.delete(column.codes, firsts)
    return BinnedColumn(name, SET, codes, len(values), reading, further)


def _by_member(name: str, column: SetValued, n_rows: int) -> Iterator[BinnedColumn]:
    holders = np.bincount(column.codes)
    rows = np.split(column.rows[np.argsort(column.codes, kind="stable")], np.cumsum(holders))
    for code in np.sort(np.argsort(-holders, kind="stable")[:MEMBERS]):
        codes = np.full(n_rows, -1, dtype=np.int8)
        codes[rows[code]] = 0
        said: Comparison = ("contains", column.values[code])
        yield BinnedColumn(name, MEMBER, codes, 1, lambda *_, said=said: said)


def _sets_last(columns: Iterable[BinnedColumn]) -> list[BinnedColumn]:
    """Ties go to the earlier column, and so to any other before a set-valued one."""
    return sorted(columns, key=lambda column: column.kind == SET)


def _rows(target: Target) -> Rows:
    """In a block for each class, or else all in one."""
    if isinstance(target, Classes):
        return Rows(target.y, len(target.classes))
    return Rows.unsorted(len(target.y))
