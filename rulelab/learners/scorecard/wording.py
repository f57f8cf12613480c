"""A card's steps as rules: one for each band that has points."""

from collections.abc import Collection, Iterator
from itertools import groupby

import numpy as np

from rulelab.data.table import Numeric, Table
from rulelab.engine.binned import MEMBER, NOMINAL, NUMERIC
from rulelab.learners.scorecard.axes import Axis
from rulelab.learners.scorecard.grid import Steps
from rulelab.rules.condition import Condition

Body = tuple[Condition, ...]
Band = tuple[list[int], float]  # some places of an axis, and their points


def banded(
    card: Steps, points: np.ndarray, table: Table, directed: Collection[str], adds_up: bool
) -> Iterator[tuple[Body, float]]:
    """Each band that has `points`, with the line that moves the total most first. Given rules are
    left out. With `adds_up` a cut is one rule, on top of those before it: that says the same in
    fewer conditions, since a range names two cuts."""
    grid, by_axis, lines = card.grid, dict[int, np.ndarray](), dict[int, set[int]]()
    for term in np.argsort(card.nesting.sum(axis=1), kind="stable"):  # the outer first
        at, low, stop = grid.stretch(card.terms[term])
        if (column := grid.axes[at].column).name:
            by_axis.setdefault(at, np.zeros(column.size + 2, points.dtype))[low:stop] = points[term]
            lines.setdefault(grid.steps["line"][card.terms[term]], set()).add(at)

    def rank(axes: list[int]) -> tuple[int, float, int]:
        totals = sum(by_axis[at][grid.axes[at].places] for at in axes)
        return len(grid.axes[axes[0]].context), -float(f"{np.var(totals):.9e}"), axes[0]

    def said(at: int, places: list[int]) -> Condition:
        return _condition(grid.axes[at], places, table, directed)

    for at in (at for axes in sorted(map(sorted, lines.values()), key=rank) for at in axes):
        axis = grid.axes[at]
        context = [said(other, [*range(low, stop)]) for other, low, stop in axis.context]
        *known, missing, _ = by_axis[at].tolist()
        has_cuts = adds_up and axis.column.kind == NUMERIC
        bands = _cuts(known) if has_cuts else _bands(known, axis.column.kind == NOMINAL)
        for places, own in [*bands, ([len(known)], missing)]:
            if own:
                yield (*context, said(at, places)), own


def _bands(points: list[float], are_labels: bool) -> list[Band]:
    """Numbers rising, or labels by their points. Neighbours with the same points are one band."""
    order = sorted(range(len(points)), key=lambda place: -points[place] * are_labels)
    return [([*places], own) for own, places in groupby(order, points.__getitem__)]


def _cuts(points: list[float]) -> list[Band]:
    """What each cut adds, going outward from a band of 0."""
    size, zero = len(points), int(np.abs(points).argmin())
    below = [([*range(at + 1)], points[at] - points[at + 1]) for at in range(zero)]
    above = [([*range(at, size)], points[at] - points[at - 1]) for at in range(zero + 1, size)]
    return [*below, ([*range(size)], points[zero]), *above]


def _condition(axis: Axis, places: list[int], table: Table, directed: Collection[str]) -> Condition:
    """A `directed` 0/1 column keeps its `>`, since `= 1` would stop holding as it rose to 2."""
    column, low, high = axis.column, places[0], places[-1]
    if column.kind == MEMBER:
        return Condition(column.name, *column.reading(0, False))
    if low == column.size or len(places) == column.size:
        return Condition(column.name, "is missing" if low == column.size else "is known")
    if column.kind == NOMINAL:
        labels = tuple(column.reading(code, False)[1] for code in sorted(axis.order[places]))
        return Condition(column.name, *(("one of", labels) if labels[1:] else ("=", labels[0])))
    if column.size == 2 and column.name not in directed and _is_flag(table, column.name):
        return Condition(column.name, "=", float(low))
    if low and high + 1 < column.size:
        ends = (column.reading(place, False)[1] for place in (low - 1, high))
        return Condition(column.name, "in", tuple(ends))
    return Condition(column.name, *column.reading(low - 1 if low else high, low > 0))


def _is_flag(table: Table, name: str) -> bool:
    column = table.columns[name]
    if not isinstance(column, Numeric) or column.kind != "numeric":
        return False
    numbers = column.numbers
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())
