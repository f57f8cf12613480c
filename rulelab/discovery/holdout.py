"""Which rows are searched, which are held out, and how much each counts as evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulelab.data.cases import copies
from rulelab.data.ranks import first_equal
from rulelab.data.splits import splitter_of
from rulelab.data.target import Target
from rulelab.data.task import Role, Task

# Finding a subgroup takes more evidence than confirming it, so from here the search gets 2/3.
_MANY_CASES = 2_000
_MOST_SEARCHED = 250_000  # rows: more would cost time and sharpen little


@dataclass(frozen=True, eq=False)
class Holdout:
    """Masks of the rows to search, those held out, and those held out that count as evidence.

    `weights` are the user's. In `evidence` a group's rows share theirs, so that it counts once.
    Each of these and `groups` is None where it would make no difference.
    """

    searched: np.ndarray
    held_out: np.ndarray
    cases: np.ndarray
    weights: np.ndarray | None
    evidence: np.ndarray | None
    groups: np.ndarray | None

    @property
    def is_plain(self) -> bool:
        return self.weights is None and self.groups is None

    def to_test(self, rows: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The weights and the groups of these rows, as a search or a test counts them."""
        return at(self.evidence, rows), at(self.groups, rows)

    def to_estimate(self, rows: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """As `to_test`, with the user's own weights."""
        return at(self.weights, rows), at(self.groups, rows)


def at(values: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[rows]


def held_out_rows(task: Task[Target], seed: int, notes: list[str]) -> Holdout:
    """Stratified by the target, and by the role `arm` if the task has it.

    A copy goes to the side of its original, and is neither searched nor counted as evidence,
    unless its outcome differs. A group stays on one side.
    """
    rows, groups, weights = np.arange(task.n_rows), task.groups, task.weights
    if weights is not None:
        weights = weights / weights.max()
        weights = None if (weights == 1).all() else weights / weights.mean()
    evidence, counts, answers = weights, np.ones(len(rows), bool), task.target.codes
    if arms := task.roles.get("arm"):  # copies agree on this too
        answers = answers.astype(np.int64) * (arms.values.max() + 1) + arms.values
    if groups is None:
        units = _originals(task, answers, notes)
        if (units != rows).any():
            counts = ~pd.DataFrame({"unit": units, "answer": answers}).duplicated().to_numpy()
    else:
        units = np.unique(groups, return_index=True)[1][groups]
        if (sizes := np.bincount(groups)).max() > 1:
            evidence = (1 if weights is None else weights) / sizes[groups]
        else:
            groups = None
    cases, held_out = np.count_nonzero(units == rows), np.zeros(len(rows), dtype=bool)
    if cases > 1:
        share = 1 / 2 if cases < _MANY_CASES else 1 / 3
        share = max(share, min(1 - _MOST_SEARCHED / counts.sum(), 1 - _MANY_CASES / cases))
        splitter = splitter_of(task.with_roles(case=Role("case", units)))
        held_out[splitter.draw(seed=seed, holdout=share)[0].test] = True
    return Holdout(~held_out & counts, held_out, held_out & counts, weights, evidence, groups)


def _originals(task: Task[Target], answers: np.ndarray, notes: list[str]) -> np.ndarray:
    """For each row, the original of which it is a copy, or else the row itself."""
    first = first_equal(task.table)
    is_copy = copies(task.table, first, pd.factorize(answers)[0])
    rows = np.arange(len(first))
    if is_copy.any():
        notes.append(
            f"{is_copy.sum():,} of {len(first):,} rows repeat an earlier row and look like copies, "
            "so they add nothing to p or to an interval. If they are separate cases, "
            "pass --independent."
        )
    if (repeats := np.count_nonzero((first != rows) & ~is_copy)) > len(first) / 20:
        notes.append(
            f"{repeats:,} of {len(first):,} rows have the same values as an earlier row, and were "
            "taken for separate cases. If they are copies, p is too low: remove them."
        )
    return np.where(is_copy, first, rows)
