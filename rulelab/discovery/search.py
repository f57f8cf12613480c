"""The search half of `discover`: a few different subgroups, and the richer cores within them."""

import heapq
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.discovery.bodies import Body
from rulelab.discovery.conditions import MOST_KEPT, Penalty
from rulelab.discovery.covering import WIDTH, Context, CoveringRun, Found
from rulelab.discovery.evidence import Scores
from rulelab.engine.beam import Beam
from rulelab.engine.binning import by_gaps
from rulelab.engine.rows import size
from rulelab.progress import tracked

# A small subgroup's conditions show little one by one, so few rows get a broader beam too. Tiny
# groups would fill it, so its members need some rows, or a hundredth of all if that is fewer.
_BROADEST, _BEAM_ROWS, _BROAD_ROWS = 100, 1_000_000, 40
_FEW_OUTCOMES = 10  # any more share the work of so many broad beams
_LONG_SHOTS = 20
_LONG_SHOTS_WEIGHT = 0.5  # of them all together


class Proposal(NamedTuple):
    """A core's `body` includes that of its `parent`, which is the place of an earlier proposal.
    Its `weight` is its claim on the 5% of false findings, against that of the others."""

    body: Body
    parent: int | None = None
    weight: float = 1


class SubgroupSearch:
    """For one outcome after another, over one binned table."""

    def __init__(self, task: Task[Target], max_length: int, max_cuts: int, outcomes: int) -> None:
        self.task, self.max_length = task, max_length
        self._beam_rows = _BEAM_ROWS * _FEW_OUTCOMES // max(outcomes, _FEW_OUTCOMES)
        self.binned = by_gaps(task, max_cuts, thresholds="observed")

    def proposals(
        self, scores: Scores, among: np.ndarray, min_rows: int, most: int
    ) -> list[Proposal]:
        """Up to `most`, for the rows `among`. Each step takes the stronger of the next subgroup
        and the next core of any taken so far. If those run out, long shots follow."""
        within = self.binned.rows.where(among)
        if not self.task.table.columns or not scores.sums(within).scatter:
            return []
        context = self._context(scores, size(within), min_rows)
        taken: list[Proposal] = []
        waiting: list[tuple[float, int, Found, CoveringRun]] = []
        runs = [top := CoveringRun(context, within, self.max_length, None)]
        for _ in tracked(range(most), "subgroup"):
            for run in runs:
                if run.room > 0 and (found := run.take_next()):
                    place = -1 if run.parent is None else run.parent
                    heapq.heappush(waiting, (-found.strength, place, found, run))
            if not waiting:
                shots = [*islice(top.long_shots(), _LONG_SHOTS)]
                return taken + [Proposal(b, None, _LONG_SHOTS_WEIGHT / len(shots)) for b in shots]
            *_, found, run = heapq.heappop(waiting)
            above = () if run.parent is None else taken[run.parent].body
            runs = [run, CoveringRun(context, found.fresh, run.room - len(found.body), len(taken))]
            taken.append(Proposal(above + found.body, run.parent))
        return taken

    def _context(self, scores: Scores, rows: int, min_rows: int) -> Context:
        # Neighbouring peaks of a column are near twins, and bounds are moved to their best later.
        beam = partial(Beam, self.binned, prune=False, most_kept=MOST_KEPT, peaks=1, is_wide=True)
        broad, width = None, min(self._beam_rows // rows, _BROADEST)
        if width > WIDTH:
            broad = beam(width, max(min_rows, min(_BROAD_ROWS, rows // 100)))
        searching = scores, scores.stats(), beam(WIDTH, min_rows), broad, min_rows
        return Context(self.task.table, self.binned, Penalty(self.binned), *searching)
