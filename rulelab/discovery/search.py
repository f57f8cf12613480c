"""The search half of `discover`: a few different subgroups, and the richer cores within them."""

import heapq
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.discovery.bodies import Body
from rulelab.discovery.conditions import MOST_KEPT
from rulelab.discovery.covering import WIDTH, CoveringRun, Found
from rulelab.discovery.evidence import Scores
from rulelab.discovery.outcomes import SEARCH_TAIL, Mean
from rulelab.engine.beam import Beam
from rulelab.engine.binning import by_gaps
from rulelab.engine.rows import size
from rulelab.progress import tracked
from rulelab.statistics.contrast import winsorised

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

    def proposals(self, outcome: Mean, most: int) -> list[Proposal]:
        """Up to `most`. Each step takes the stronger of the next subgroup and the next core of any
        taken so far. If those run out, long shots follow."""
        rows, values = outcome.split.searched, outcome.scores()
        weights, groups = outcome.split.to_test(rows)
        weights = None if weights is None else winsorised(weights, SEARCH_TAIL)
        scores = Scores(self.binned.rows, values, weights, groups)
        within = self.binned.rows.where(outcome.among[rows])
        if not self.task.table.columns or not scores.sums(within).scatter:
            return []
        taken: list[Proposal] = []
        waiting: list[tuple[float, int, Found, CoveringRun]] = []
        runs = [top := self._run(scores, within, outcome.min_rows(values))]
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
            room = run.room - len(found.body)
            runs = [run, replace(run, within=found.fresh, room=room, parent=len(taken))]
            taken.append(Proposal(above + found.body, run.parent))
        return taken

    def _run(self, scores: Scores, within: np.ndarray, min_rows: int) -> CoveringRun:
        # Neighbouring peaks of a column are near twins, and bounds are moved to their best later.
        beam = partial(Beam, self.binned, prune=False, most_kept=MOST_KEPT, peaks=1, is_wide=True)
        broad, rows = None, size(within)
        if (width := min(self._beam_rows // rows, _BROADEST)) > WIDTH:
            broad = beam(width, max(min_rows, min(_BROAD_ROWS, rows // 100)))
        searching = scores, scores.stats(), beam(WIDTH, min_rows), broad, min_rows
        return CoveringRun(self.task.table, self.binned, *searching, within, self.max_length)
