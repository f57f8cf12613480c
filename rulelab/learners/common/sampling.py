"""Fewer rows, for the learners whose time grows with the square of the rows or faster."""

import numpy as np

from rulelab.data.order import with_canonical_rows
from rulelab.data.task import Task
from rulelab.errors import warn


def sampled(task: Task, most: int | None, seed: int | None, who: str, setting: str) -> Task:
    """About `most` rows, rounded up in each class so that none is lost. Their order is the
    canonical one, as that of the file would steer the learner's own draws too."""
    task = with_canonical_rows(task)
    if most is None or task.n_rows <= most:
        return task
    random, keep = np.random.default_rng(seed), np.zeros(task.n_rows, dtype=bool)
    for label, count in enumerate(-(-task.target.counts * most // task.n_rows)):
        keep[random.choice(np.flatnonzero(task.y == label), count, replace=False)] = True
    if keep.all():
        return task
    warn(
        f"{who} learns from a sample of {keep.sum():,} of the {task.n_rows:,} rows; "
        f"raise {setting} to use more"
    )
    return task.subset(keep)
