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


class Line(NamedTuple):
    """The `columns` that it tests, and its axes, whose contexts do not overlap."""

    columns: frozenset[str | int]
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
        self.lines, keys = np.zeros(len(lines), LINE), dict[frozenset[str | int], int]()
        self.lines["key"] = [keys.setdefault(line.columns, len(keys)) for line in lines]
        self.lines["first"] = steps["line"].searchsorted(np.arange(len(lines)))
        self.lines["stop"] = np.append(self.lines["first"][1:], len(steps))
        self._rows = self._laid_out()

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

    def aim(self, objective: Objective, fit: Solution) -> np.ndarray:
        """Take each row's gradient and Hessian at this fit, and return them: 2 x rows."""
        stats = self._rows.stats[: self.n_rows]
        stats["gradient"], stats["hessian"] = found = objective.derivatives(fit.scores)
        return np.array(found, float)

    def crossed(self, covers: np.ndarray) -> np.ndarray:
        """The gradient and Hessian that each of these sets of rows shares with each step: covers x
        2 x steps."""
        padded = np.zeros((len(covers), len(self._rows.stats)), bool)
        padded[:, : self.n_rows] = covers
        found = np.empty((len(covers), 2, len(self.steps)))
        for cover, out in zip(pack(padded), found, strict=True):
            cross(self._rows._replace(cover=cover), self.steps, out)
        return found

    def sweep(
        self, objective: Objective, fit: Solution, terms: Sequence[int], room: int
    ) -> tuple[Sweep, np.ndarray]:
        """The quadratic about a fit of these terms, with `room` for more; and what `crossed` gives
        for the intercept and each term."""
        size, most = len(terms) + 1, len(terms) + 1 + room
        megabytes = len(self.steps) * (most + 2 * size) * 8 / 1e6
        limits.SEARCH_MB.check(megabytes, "The table of cut points", "Set max_cuts")
        whole, crossed = self.aim(objective, fit).sum(axis=1), self.crossed(fit.design > 0)
        (gradients, hessians), shared = crossed[0], np.ascontiguousarray(crossed[:, 1])
        ridges = objective.ridges(size)
        curvature = np.column_stack([np.append(whole[1], hessians[terms]), shared[:, terms]])
        descent = np.append(whole[0], gradients[terms]) - ridges * fit.weights
        inverse, slopes = np.empty((most, most)), np.empty((most, len(self.steps)))
        inverse[:size, :size] = np.linalg.inv(curvature + np.diag(ridges))
        own = np.matmul(inverse[:size, :size], shared, out=slopes[:size])
        sweep = Sweep(
            self._rows,
            self.steps,
            np.array([-1, *terms, *[-1] * room]),
            np.array([size]),
            np.append(fit.weights + inverse[:size, :size] @ descent, np.zeros(room)),
            inverse,
            slopes,
            gradients - descent @ own,
            hessians + objective.ridge - np.einsum("ij,ij->j", own, shared),
            hessians.copy(),
            np.empty((2, len(self.steps))),
            objective.ridge,
        )
        return sweep, crossed
