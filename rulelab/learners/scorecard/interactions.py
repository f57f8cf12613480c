"""Lines on several columns that may pay: those in which a column's effect differs by a context."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from rulelab.engine.kernel import kernel
from rulelab.learners.scorecard.axes import Stretch, axis_within, inside
from rulelab.learners.scorecard.grid import Grid, Line

Context = tuple[Stretch, ...]


class Interactions:
    """The first `plain` axes of every grid are those of single columns, each a line of its own.
    None is offered twice, nor on a `closed` set of columns."""

    def __init__(self, plain: int, length: int, weights: np.ndarray, closed: set) -> None:
        self._plain, self._length, self._weights, self._closed = plain, length, weights, closed
        self._tried = set[tuple[Context, int]]()

    def lines(
        self, grid: Grid, terms: Sequence[int], crossed: np.ndarray, stats: np.ndarray, least: float
    ) -> Iterator[Line]:
        """The most promising first, while they promise to save `least`."""
        contexts, gains = self._screened(grid, terms, crossed, stats)
        offered = set(self._closed)
        for place in np.argsort(-gains, axis=None, kind="stable"):
            at, axis = divmod(int(place), self._plain)
            context = contexts[at]
            if not gains[at, axis] > least:
                return
            columns = frozenset().union(*(grid.listed[a].columns for a, *_ in [*context, [axis]]))
            if columns not in offered and (context, axis) not in self._tried:
                offered.add(columns)
                sides = [context]
                if len(context) == 1 and (other := grid.axes[context[0].axis].opposite(*context)):
                    sides.append((other,))
                self._tried.update((side, axis) for side in sides)
                axes = [axis_within(grid.axes, s, grid.axes[axis], self._weights) for s in sides]
                if any(axes):
                    yield Line(columns, tuple(filter(None, axes)))

    def _screened(
        self, grid: Grid, terms: Sequence[int], crossed: np.ndarray, stats: np.ndarray
    ) -> tuple[list[Context], np.ndarray]:
        """The card's steps and their parts, and the best interaction of each with each column."""
        places = {id(axis.column): at for at, axis in enumerate(grid.axes[: self._plain])}
        known, parts = dict[Context, np.ndarray](), dict[Context, None]()
        for term, own in zip(terms, crossed[1:], strict=True):
            axis = grid.axes[(stretch := grid.stretch(term)).axis]
            if id(axis.column) in places:
                body = tuple(
                    sorted([*axis.context, stretch._replace(axis=places[id(axis.column)])])
                )
                known |= {body: own} if len(body) < self._length else {}
                parts |= dict.fromkeys(filter(None, combinations(body, len(body) - 1)))
        if new := [part for part in parts if part not in known]:
            covers = np.array([inside(grid.axes, part) for part in new])
            known |= zip(new, grid.crossed(covers), strict=True)
        gains = np.zeros((len(known), self._plain))
        steps, whole = grid.steps[: grid.lines["stop"][self._plain - 1]], stats.sum(axis=1)
        for (context, own), out in zip(known.items(), gains, strict=True):
            _screen(steps, crossed[0], own, whole, stats @ inside(grid.axes, context), out)
            out[[axis for axis, *_ in context]] = 0
        return [*known], gains


@kernel
def _screen(
    steps: np.ndarray,
    of_steps: np.ndarray,
    shared: np.ndarray,
    whole: np.ndarray,
    of_context: np.ndarray,
    gains: np.ndarray,
) -> None:
    """For each axis, the most that the interaction in the 2 x 2 table of a context and a step
    saves beyond its penalty, as in FAST (Lou, Caruana, Gehrke and Hooker 2013)."""
    for at in range(len(steps)):
        g11, h11 = shared[0, at], shared[1, at]
        g10, h10 = of_context[0] - g11, of_context[1] - h11
        g01, h01 = of_steps[0, at] - g11, of_steps[1, at] - h11
        g00, h00 = whole[0] - g11 - g10 - g01, whole[1] - h11 - h10 - h01
        v11, v10, v01, v00 = 1 / (h11 + 1), 1 / (h10 + 1), 1 / (h01 + 1), 1 / (h00 + 1)
        effect = g11 * v11 - g10 * v10 - g01 * v01 + g00 * v00
        gain = effect * effect / (2 * (v11 + v10 + v01 + v00)) - steps[at].penalty
        gains[steps[at].axis] = max(gains[steps[at].axis], gain)
