"""Exhaustive searches that give a frame of rules rather than a model."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab import limits
from rulelab.data.cuts.discretizer import Discretizer
from rulelab.data.table import Frame
from rulelab.data.task import Task
from rulelab.engine.best_rule import Goal, best_rules
from rulelab.engine.binning import by_intervals
from rulelab.engine.items import Items
from rulelab.engine.itemsets import Constraints
from rulelab.engine.joining import joined
from rulelab.engine.listing import Candidates, mine
from rulelab.learners.common.association import items_of
from rulelab.learners.parameters import Cap, Count, Share, Support, check
from rulelab.rules.frames import rule_frame


def mine_rules(
    X: Frame,
    y: ArrayLike,
    min_support: Support = 0.03,
    min_confidence: Share = 0.8,
    max_length: Cap = 5,
    minimal: bool = True,
    *,
    discretizer: object = "kononenko",
) -> pd.DataFrame:
    """Every class association rule, shortest first, in the form of `rules_.to_frame()`.

    Parameters
    ----------
    min_support : the least share of all rows that have both the body and the class.
    min_confidence : the least share of the body's rows that have the class.
    max_length : the most conditions in a body; None for any number.
    minimal : drop a rule when a part of its body already makes a rule for that class.
    discretizer : how numeric columns become intervals; see `Discretizer`.
    """
    check(mine_rules, locals())
    task = Task.of(X, y)
    constraints = Constraints.of(
        task.n_rows, min_support, min_confidence, max_length, minimal, twins=True
    )
    cuts = Discretizer.of(discretizer).shared_cuts(task)
    items = Items.of(by_intervals(task, cuts), constraints.min_correct)
    return _as_frame(mine(items, constraints), items, task)


def top_subgroups(
    X: Frame,
    y: ArrayLike,
    positive: object,
    k: Count = 10,
    max_length: Cap = 4,
    *,
    discretizer: object = "kononenko",
) -> pd.DataFrame:
    """Exactly the `k` subgroups with the highest WRAcc for the class `positive`, best first.

    Ties go to the shorter body. Subgroups may overlap or even share all their rows; for a few
    that differ and hold up on new rows, see `discover`.
    """
    check(top_subgroups, locals())
    limits.CANDIDATES.check(k, "k", "Lower it")
    task = Task.of(X, y)
    target = task.target.index(positive)
    items = items_of(task, discretizer)
    any_rule = Constraints.of(task.n_rows, 0, 0, max_length, minimal=False, twins=True)
    positives = float(task.target.counts[target])
    goal = Goal.of(items.rows, target, task.n_rows - positives, positives)
    found, _ = best_rules(items, any_rule._replace(min_correct=0), goal, int(k))

    bodies = np.full((len(found), max((len(body) for body, _ in found), default=1)), -1, np.int32)
    counts = np.empty((len(found), len(task.target.classes)), dtype=np.int64)
    for index, (body, _) in enumerate(found):
        bodies[index, : len(body)] = body
        counts[index] = items.class_counts(body)
    best = Candidates(bodies, np.full(len(found), target), counts.sum(axis=1), counts[:, target])
    return _as_frame(best, items, task)


def _as_frame(rules: Candidates, items: Items, task: Task) -> pd.DataFrame:
    bodies, lengths = joined([*map(str, items.conditions)], rules.bodies, " and ")
    labels = task.target.labels
    if all(isinstance(label, str) for label in labels):
        classes, _ = joined([*map(str, labels)], rules.heads.astype(np.int32)[:, None], "")
    else:
        classes = pd.Series(labels).array.take(rules.heads)
    return rule_frame(
        bodies,
        classes,
        lengths,
        rules.rows,
        rules.correct,
        task.target.counts[rules.heads],
        task.n_rows,
    )
