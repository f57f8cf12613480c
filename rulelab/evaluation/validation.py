"""How well a method does on rows that it did not see: `validate`, and what `rulelab fit` prints."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from rulelab.data.files.roles import times_of
from rulelab.data.folds import Fold
from rulelab.data.grouping import grouped
from rulelab.data.leaks import check_leaks
from rulelab.data.order import canonical
from rulelab.data.splits import splitter_of
from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Classes, Label, Target
from rulelab.data.task import Role, T, Task
from rulelab.data.values.identifiers import kept, settled
from rulelab.errors import InputError, RulelabWarning
from rulelab.evaluation.aims import aim_of
from rulelab.evaluation.method import RuleMethod, aimed
from rulelab.evaluation.optimism import less_optimism, search_behind
from rulelab.evaluation.prediction import fit_predict
from rulelab.evaluation.unseen import Rivals, Validation
from rulelab.evaluation.yardsticks import Yardsticks, yardsticks_of
from rulelab.learners.base import RuleEstimator
from rulelab.learners.scorecard.learner import CardLearner
from rulelab.progress import tracked
from rulelab.rules.given import given_rules
from rulelab.rules.origin import Origin
from rulelab.rules.profile import without_profiles

# Three folds train on twice the table in all, so that validation at most triples the time. On a
# smaller table, starting up takes longer than five do.
_FOLDS, _FEWER_FOLDS, _FEWER_FROM = 5, 3, 8_000
# A fifth is test enough once it has 10,000 rows, 500 of them events or outside the commonest class.
_HOLDOUT, _HOLDOUT_FROM, _HOLDOUT_OTHERS = 0.2, 50_000, 2_500
_AS_GIVEN = "New rows will bear these figures out only if the rules were not drawn from these rows."


def validate(
    learner: RuleEstimator,
    X: Frame,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    independent: bool = False,
    positive: Label | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    flag_share: float | None = None,
    min_precision: float | None = None,
    prior: float | None = None,
    folds: int | None = None,
    random_state: int = 0,
) -> Validation:
    """Fit copies of `learner` on parts of the rows, and measure each on the rest.

    Rows with one value of `groups` stay on one side; by default so do those of an identifier that
    repeats, and copies, unless the rows are `independent`. With `time`, each split trains on the
    past. Of more than two classes, `positive` is set against the rest. Costs, `flag_share` or
    `min_precision` set each fold's cut-off for that class, by default the learner's or the rarer.
    Without `folds`, the size of the table decides the splits. `learner` is left as it is.
    `y` is what its `fit` takes: classes, numbers, or events and times.
    """
    if not isinstance(learner, RuleEstimator):
        raise InputError(
            f"validate takes a rule learner, such as rulelab.Scorecard(), not {learner!r:.60}. "
            "`rulelab run` measures any model"
        )
    if folds is not None and not (isinstance(folds, int | np.integer) and folds >= 2):
        raise InputError(f"folds must be a whole number from 2 up, not {folds!r}")
    given = {"weight": sample_weight, "group": groups, "time": time}
    task: Task[Any] = _task(learner.target_kind, as_frame(X), y, given, independent)
    aim = aim_of(cost_fp, cost_fn, prior, flag_share, min_precision)
    method = RuleMethod(learner, None)
    if isinstance(task.target, Classes):
        method, task = aimed(learner, task.with_target(task.target.about(positive)), aim)
    elif aim or positive is not None:
        raise InputError(
            f"positive, costs and cut-offs are for classes, and the target is {task.target.noun}. "
            "Leave them out"
        )
    if _given(learner):  # which the folds check less strictly
        rules = given_rules(_given(learner), task.typed())
        method = replace(
            method, learner=clone(method.learner).set_params(rules=[r.entry for r in rules])
        )
    check_leaks(task, stops=False)
    saved = getattr(learner, "saved_", None)
    return validation_of(method, task, folds, random_state, saved and saved.origin)


def validation_of(
    method: RuleMethod,
    task: Task[Target],
    folds: int | None = None,
    seed: int = 0,
    origin: Origin | None = None,
) -> Validation:
    """`origin` is that of any rules that the learner is given. Raises an InputError where the rows
    are too few to split, or would flatter those rules."""
    with warnings.catch_warnings(), without_profiles():
        warnings.simplefilter("ignore", RulelabWarning)  # they would repeat those of the one fit
        task, typed = _in_canonical_order(task)
        given = given_rules(_given(method.learner), typed)
        beside = yardsticks_of(task, method.costs)
        drawn, needed = _splits(beside, folds, seed), getattr(method.learner, "positive", None)
        usable = [fold for fold in drawn if beside.can_teach(task.target.take(fold.train), needed)]
        if not usable:
            raise InputError(f"the training rows of every split lack {beside.lacks}")
        own, strong = [], []
        for fold in tracked(usable, "fold"):
            own.append(fit_predict(method, *fold.sides(task)).without_features())
            strong.append(fit_predict(beside.strong, *fold.sides(typed)).without_features())
    splits = splitter_of(task).describe(usable)
    if weight := task.roles.get("weight"):
        splits += f"; weighted by {weight.source}"
    tested = task.without_features().take(np.concatenate([fold.test for fold in usable]))
    notes = beside.notes()
    if unusable := len(drawn) - len(usable):
        notes.append(f"Left out {unusable} split(s) whose training rows lack {beside.lacks}.")
    rivals = Rivals(beside, strong, beside.constants(tested, usable))
    validation = Validation.of(method, tested, own, rivals, splits, notes)
    if not given:
        return validation
    with warnings.catch_warnings(action="ignore", category=RulelabWarning), without_profiles():
        if (search := search_behind(method, given, task, origin)) is None:
            return replace(validation, is_of_given_rules=True, notes=[_AS_GIVEN, *validation.notes])
        both = []
        for each in (search.refit, search.method):
            sides = (fold.sides(search.task) for fold in tracked(usable, "fold"))
            said = [fit_predict(each, *pair).without_features() for pair in sides]
            both.append(Validation.of(each, tested, said, rivals, splits, ()))
    return replace(less_optimism(validation, *both), is_of_given_rules=True)


def _given(learner: RuleEstimator) -> list[object]:
    return [*(learner.rules or ())] if isinstance(learner, CardLearner) else []


def _task(
    kind: type[T],
    X: pd.DataFrame,
    y: ArrayLike,
    given: Mapping[str, ArrayLike | None],
    independent: bool,
) -> Task[T]:
    """Checked as for `fit`, and with just the rows and columns that it would use."""
    if independent and given["group"] is not None:
        raise InputError("the rows cannot both be independent and have groups. Choose one")
    groups = np.arange(len(X)) if independent else given["group"]
    task = Task.of_kind(kind, X, y, given["weight"], groups)
    values = {name: role.values for name, role in task.roles.items()}
    if independent:
        values["independent"] = values.pop("group")
    if (time := given["time"]) is not None:
        values["time"] = times_of(time, len(X), task.places)
    roles = {
        role: Role(str(getattr(given.get(role), "name", None) or role), each)
        for role, each in values.items()
    }
    task = grouped(replace(task, roles=roles), kept(X))
    used = X.loc[:, [str(name) in task.table.columns for name in X.columns]].take(task.places)
    return replace(task, features=settled(used))


def _in_canonical_order(task: Task[T]) -> tuple[Task[T], Task[T]]:
    """So that the order of a file changes no fold. The second is the first, typed."""
    task, time = replace(task, places=np.arange(task.n_rows)), task.roles.get("time")
    typed = canonical(task.typed(), *[pd.factorize(time.values, sort=True)[0]] if time else [])
    return task.take(typed.places), typed


def _splits(beside: Yardsticks[Target], folds: int | None, seed: int) -> list[Fold]:
    task = beside.task
    splitter, sizes = splitter_of(task), beside.telling(task.target)
    if max(sizes, default=0) < 2:
        raise InputError(f"it takes {beside.needs} to learn on one and test on one")
    if folds:
        return splitter.draw(folds, seed=seed)
    if task.n_rows >= _HOLDOUT_FROM and sum(sizes) >= _HOLDOUT_OTHERS:
        with suppress(InputError):  # a few large groups may leave no fifth
            return splitter.draw(seed=seed, holdout=_HOLDOUT)
    most = min(_FOLDS if task.n_rows < _FEWER_FROM else _FEWER_FOLDS, max(sizes), task.n_rows // 2)
    for count in range(most, 1, -1):
        with suppress(InputError):  # too few groups or times for so many
            return splitter.draw(count, seed=seed)
    with suppress(InputError):
        return splitter.draw(seed=seed, holdout=0.5)
    time, group = task.roles.get("time"), task.roles.get("group")
    if time and group and np.ptp(time.values):
        raise InputError(
            f"the later rows bring no new {group.source}. To test on later rows of known groups, "
            "give the time and --independent, and --drop that column"
        )
    column = time or task.roles["group"]
    raise InputError(f"{column.source} has too few different values to split the rows by")
