"""Lines on several columns that may pay: those in which a column's effect differs by a context."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from rulelab.engine.kernel import kernel
from rulelab.learners.scorecard.axes import Stretch, axis_within, inside
from rulelab.learners.scorecard.grid import Columns, Grid, Line, Steps
from rulelab.learners.scorecard.settings import SETTINGS

Context = tuple[Stretch, ...]
_SHORTLIST = 100


class Interactions:
    """The first `plain` lines of the `grid` are the single columns. A line has at most `length`
    columns, pays `penalty` for each further one, and is never on a `closed` set of them."""

    def __init__(
        self, grid: Grid, plain: int, length: int, penalty: float, closed: set[Columns]
    ) -> None:
        self._grid, self._plain, self._length = grid, plain, length
        self._penalty, self._closed = penalty, closed
        self._places = {id(axis.column): at for at, axis in enumerate(grid.axes[:plain])}
        self._tried = set[tuple[Context, int]]()

    def lines(self, card: Steps, has_room: bool) -> Iterator[Line]:
        """The most promising first. None is offered twice."""
        contexts = self._contexts(card, has_room and not self._tried)
        offers, offered, in_use = [], set(self._closed), card.columns
        gains, best = self._screened(card, contexts)
        # Several may be on one set of columns, or tried already.
        least = np.sort(gains, axis=None)[-_SHORTLIST:].min(initial=np.inf)
        for at, axis in np.argwhere(gains >= max(SETTINGS.promise, least)).tolist():
            places = [axis, *(stretch.axis for stretch in contexts[at])]
            columns = frozenset().union(*(self._grid.listed[place].columns for place in places))
            # A rival would have to take a line's place, and one side leaves half of a line unused.
            shares = 1 + (columns in in_use) + (len(self._sides(contexts[at])) < 2)
            promise = gains[at, axis] / shares - self._penalty * len(places) / 2
            if len(columns) == len(places) and (contexts[at], axis) not in self._tried:
                offers.append((-promise, contexts[at], best.item(at, axis), columns))
        for _, context, step, columns in sorted(offers, key=lambda offer: offer[0]):
            if columns not in offered and (line := self._line(columns, context, step)).axes:
                offered.add(columns)
                yield line

    def _line(self, columns: Columns, context: Context, step: int) -> Line:
        """Along the axis of the `step`."""
        axis, low, stop = self._grid.stretch(step)
        axes, sides = self._grid.axes, self._sides(context)
        self._tried.update((side, axis) for side in sides)
        within = (axis_within(axes, side, axes[axis], low or stop) for side in sides)
        return Line(columns, tuple(filter(None, within)))

    def _sides(self, context: Context) -> list[Context]:
        """A context on one column brings its other side along, if that is one stretch."""
        other = len(context) == 1 and self._grid.axes[context[0].axis].opposite(context[0])
        return [context, (other,)] if other else [context]

    def _contexts(self, card: Steps, with_others: bool) -> list[Context]:
        """The card's steps and their parts. Two columns may also matter only together, so
        `with_others` each unused one brings its middle step."""
        found = list[Context]()
        for stretch in map(card.grid.stretch, card.terms):
            axis = card.grid.axes[stretch.axis]
            if (place := self._places.get(id(axis.column))) is not None:
                body = tuple(sorted([*axis.context, stretch._replace(axis=place)]))
                found += [body, *combinations(body, len(body) - 1)]
        used = {stretch.axis for context in found for stretch in context}
        others = [at for at in range(self._plain * with_others) if at not in used]
        for at in others[: SETTINGS.unused_contexts]:
            if len(steps := self._grid.axes[at].steps):
                _, _, low, stop, *_ = steps.item(np.argmax(steps["stop"] - steps["low"]))
                found.append((Stretch(at, low, stop),))
        return [context for context in dict.fromkeys(found) if 0 < len(context) < self._length]

    def _screened(self, card: Steps, contexts: Sequence[Context]) -> tuple[np.ndarray, np.ndarray]:
        """What the best interaction of each context with each column promises, and its step."""
        grid, gains = self._grid, np.zeros((len(contexts), self._plain))
        best = np.zeros(gains.shape, int)
        grid.aim(card.objective, card.fit)
        steps, whole = grid.steps[: grid.lines["stop"][self._plain - 1]], grid.within(None)
        for context, *own in zip(contexts, gains, best, strict=True):
            _screen(steps, whole, grid.within(inside(grid.axes, context)), *own)
        return gains, best


@kernel
def _screen(
    steps: np.ndarray, whole: np.ndarray, within: np.ndarray, gains: np.ndarray, best: np.ndarray
) -> None:
    """For each axis, the most that the interaction in the 2 x 2 table of a context and a step
    saves beyond its penalty, as in FAST (Lou, Caruana, Gehrke and Hooker 2013)."""
    for at in range(len(steps)):
        g11, h11 = within[0, at], within[1, at]
        g10, h10 = within[0, -1] - g11, within[1, -1] - h11
        g01, h01 = whole[0, at] - g11, whole[1, at] - h11
        g00, h00 = whole[0, -1] - g11 - g10 - g01, whole[1, -1] - h11 - h10 - h01
        v11, v10, v01, v00 = 1 / (h11 + 1), 1 / (h10 + 1), 1 / (h01 + 1), 1 / (h00 + 1)
        effect = g11 * v11 - g10 * v10 - g01 * v01 + g00 * v00
        gain = effect * effect / (2 * (v11 + v10 + v01 + v00)) - steps[at].penalty
        if gain > gains[steps[at].axis]:
            gains[steps[at].axis], best[steps[at].axis] = gain, at
