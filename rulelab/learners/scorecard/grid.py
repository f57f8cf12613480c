"""The steps on offer along some axes, and the loss as a quadratic in all of them at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.binned import COLUMN, TEST, Bins
from rulelab.engine.histogram import zeros
from rulelab.engine.rows import pack
from rulelab.learners.scorecard.axes import Axis, Stretch
from rulelab.learners.scorecard.objective import Objective, Solution
from rulelab.learners.scorecard.stepwise import LINE
from rulelab.learners.scorecard.sweep import STEP, SUMS, Rows, Sweep, cross
from rulelab.rules.condition import Condition

#: Their names; for a member of a set, which is a column of its own, its condition.
Columns = frozenset[str | Condition]


class Line(NamedTuple):
    """The `columns` that it tests, and its axes, whose contexts do not overlap."""

    columns: Columns
    axes: tuple[Axis, ...]


class Grid:
    """Its bins, `steps` and `lines` are numbered through all axes."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.listed, self.axes = lines, [axis for line in lines for axis in line.axes]
        self._firsts = np.cumsum([0, *(axis.column.size + 2 for axis in self.axes)])
        self.n_rows, counts = len(self.axes[0].places), [len(axis.steps) for axis in self.axes]
        self.steps = steps = np.frombuffer(bytearray().join(a.steps.data for a in self.axes), STEP)
        steps["axis"] = np.repeat(np.arange(len(counts)), counts)
        of_axis = np.repeat(np.arange(len(lines)), [len(line.axes) for line in lines])
        steps["line"] = of_axis[steps["axis"]]
        for end in ("low", "stop"):
            steps[end] += self._firsts[steps["axis"]]
        self.lines, keys = np.zeros(len(lines), LINE), dict[Columns, int]()
        self.lines["key"] = [keys.setdefault(line.columns, len(keys)) for line in lines]
        self.lines["first"] = steps["line"].searchsorted(np.arange(len(lines)))
        self.lines["stop"] = np.append(self.lines["first"][1:], len(steps))
        self.rows = self._laid_out()

    def _laid_out(self) -> Rows:
        words = -(-self.n_rows // 64)
        megabytes = len(self.axes) * words * 512 / 1e6
        limits.SEARCH_MB.check(megabytes, "The binned table", "Use fewer rows or columns")
        cells = np.full((len(self.axes), 64 * words), self._firsts[-1] - 1, np.uint32)
        for own, axis, first in zip(cells, self.axes, self._firsts.tolist(), strict=False):
            np.add(axis.places, first, out=own[: self.n_rows])
        no_members = np.empty(0, np.int64), np.empty(0, np.uint32)
        bins = Bins(np.empty(0, COLUMN), np.empty(0, TEST), cells.T.copy(), *no_members)
        sums = zeros(self._firsts[-1] + 1, SUMS)
        return Rows(bins, cells, zeros(64 * words, SUMS), sums, np.zeros(words, np.uint64))

    def stretch(self, step: int) -> Stretch:
        axis, _, low, stop, *_ = self.steps.item(step)
        return Stretch(axis, low - self._firsts.item(axis), stop - self._firsts.item(axis))

    def design(self, terms: Sequence[int]) -> np.ndarray:
        """Terms x rows, with the intercept first."""
        design = np.ones((len(terms) + 1, self.n_rows), np.float32)
        for own, step in zip(design[1:], terms, strict=True):
            axis, low, stop = self.stretch(step)
            own[:] = self.axes[axis].places - np.uint32(low) < stop - low
        return design

    def aim(self, objective: Objective, fit: Solution) -> None:
        """Take each row's gradient and Hessian at this fit."""
        stats = self.rows.stats[: self.n_rows]
        stats["gradient"], stats["hessian"] = objective.derivatives(fit.scores)

    def within(self, rows: np.ndarray | int | None) -> np.ndarray:
        """The gradient and Hessian of each step, and last of all steps' rows, within some rows, a
        step's, or all: 2 x (steps + 1)."""
        found, cover = np.empty((2, len(self.steps) + 1)), self.rows.cover
        if isinstance(rows, np.ndarray):
            cover[:] = pack(np.append(rows, np.zeros(-self.n_rows % 64, bool)))
        elif rows is None:
            cover.fill(~np.uint64(0))  # the padding weighs nothing
        cross(self.rows, self.steps, rows if isinstance(rows, int) else -1, found)
        return found


class Steps(NamedTuple):
    """A card in the making: `fit.weights[i + 1]` is the weight of the grid's step `terms[i]`."""

    grid: Grid
    terms: list[int]
    objective: Objective
    fit: Solution

    @property
    def columns(self) -> set[Columns]:
        """Those of each line in use."""
        return {self.grid.listed[at].columns for at in self.grid.steps["line"][self.terms]}

    @property
    def nesting(self) -> np.ndarray:
        """Bands x steps. A step's band is its stretch less those within it, and has the weights of
        all the steps around it."""
        low, stop = (self.grid.steps[end][self.terms] for end in ("low", "stop"))
        return ((low[:, None] >= low) & (stop[:, None] <= stop)).astype(float)

    @property
    def turns(self) -> int:
        """How often the points along a number turn from rising to falling, or back."""
        steps = self.grid.steps[self.terms]
        order = np.argsort(np.where(steps["side"] > 0, steps["low"], steps["stop"]))
        order = order[steps["side"][order] != 0]
        axes, rises = steps["axis"][order], (steps["side"] * self.fit.weights[1:])[order] > 0
        return int(np.sum((axes[1:] == axes[:-1]) & (rises[1:] != rises[:-1])))

    def refitted(self, terms: Sequence[int], start: np.ndarray) -> "Steps":
        """With these terms, less any whose weight would have the wrong sign."""
        terms, design = [*terms], self.grid.design(terms)
        while True:
            fit = self.objective.fit(design, start)
            agreement = np.append(0, fit.weights[1:] * self.grid.steps["sign"][terms])
            if not (worst := agreement.argmin()):
                return self._replace(terms=terms, fit=fit)
            del terms[worst - 1]
            design, start = np.delete(design, worst, axis=0), np.delete(fit.weights, worst)

    def offered(self, kept: int, new: Sequence[Line]) -> "Steps":
        """On a grid of the first lines, so many as are `kept`, those in use, and the `new`."""
        own = self.grid.steps["line"][self.terms]
        places = np.union1d(np.arange(kept), own)
        grid = Grid([*(self.grid.listed[at] for at in places), *new])
        moved = grid.lines["first"][places.searchsorted(own)] - self.grid.lines["first"][own]
        return self._replace(grid=grid, terms=(self.terms + moved).tolist())

    def sweep(self, room: int) -> Sweep:
        """The quadratic about its fit, with `room` for so many more terms."""
        grid, terms, objective, fit = self
        size, offers = len(terms) + 1, len(grid.steps)
        megabytes = offers * (5 * size + room) * 4 / 1e6
        limits.SEARCH_MB.check(megabytes, "The table of cut points", "Set max_cuts")
        grid.aim(objective, fit)
        gradients, hessians = whole = grid.within(None)
        shared = np.array([hessians, *(grid.within(term)[1] for term in terms)])
        inverse = np.empty((size + room, size + room))
        slopes = np.empty((size + room, offers), np.float32)  # which then stay in the cache
        own, ridges = [-1, *terms], objective.ridges(fit.weights)
        inverse[:size, :size] = np.linalg.inv(shared[:, own] + np.diag(ridges))
        slopes[:size] = exact = inverse[:size, :size] @ shared[:, :-1]
        descent = gradients[own] - ridges * fit.weights
        return Sweep(
            grid.rows,
            grid.steps,
            np.array(own + [-1] * room),
            np.array([size]),
            np.append(fit.weights + inverse[:size, :size] @ descent, np.zeros(room)),
            inverse,
            slopes,
            gradients[:-1] - descent @ exact,
            hessians[:-1] + objective.ridge - np.einsum("ij,ij->j", exact, shared[:, :-1]),
            hessians,
            np.empty_like(whole),
            objective.ridge,
        )
