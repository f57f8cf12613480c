"""How well a method does on rows that it did not see: `validate`, and what `rulelab fit` prints."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from rulelab.data.cases import cases_of
from rulelab.data.dataset import Dataset, Role
from rulelab.data.grouping import needs_splitting
from rulelab.data.leaks import check_leaks
from rulelab.data.order import canonical
from rulelab.data.roles import times_of
from rulelab.data.table import as_frame, as_labels
from rulelab.data.task import REST, Task
from rulelab.data.values.identifiers import kept, settled
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, RulelabWarning, listing, unknown
from rulelab.evaluation.boosting import boosted
from rulelab.evaluation.folds import Fold
from rulelab.evaluation.operating_point import Costs, OperatingPoint, best_operating_point
from rulelab.evaluation.splits import splitter_of
from rulelab.evaluation.unseen import Answers, Stakes, Tested, Validation
from rulelab.learners.base import RuleLearner
from rulelab.progress import tracked
from rulelab.rules.profile import without_profiles

# Three folds train on twice the table in all, so that validation at most triples the time. On a
# smaller table, starting up takes longer than five do.
_FOLDS, _FEWER_FOLDS, _FEWER_FROM = 5, 3, 8_000
# A fifth is test enough once it has 10,000 rows, 500 of them outside the commonest class.
_HOLDOUT, _HOLDOUT_FROM, _HOLDOUT_OTHERS = 0.2, 50_000, 2_500
_FEW_ROWS = 10


def validate(
    learner: RuleLearner,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
    independent: bool = False,
    positive: Any = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prior: float | None = None,
    folds: int | None = None,
    random_state: int = 0,
) -> Validation:
    """Fit copies of `learner` on parts of the rows, and measure each on the rest.

    Rows with one value of `groups` stay on one side; by default so do those of an identifier that
    repeats, and copies, unless the rows are `independent`. With `time`, each split trains on the
    past. Of more than two classes, `positive` is set against the rest. Costs and a prior are about
    that class, by default the learner's or else the rarer.
    Without `folds`, the size of the table decides the splits. `learner` is left as it is.
    """
    if not isinstance(learner, RuleLearner):
        raise InputError(
            f"validate takes a rule learner, such as rulelab.Scorecard(), not {learner!r:.60}. "
            "`rulelab run` measures any classifier"
        )
    if folds is not None and not (isinstance(folds, int | np.integer) and folds >= 2):
        raise InputError(f"folds must be a whole number from 2 up, not {folds!r}")
    given = {"weight": sample_weight, "group": groups, "time": time}
    dataset = _dataset(as_frame(X), y, given, independent)
    costs = costs_of(cost_fp=cost_fp, cost_fn=cost_fn, prior=prior)
    dataset = about_one_class(replace(dataset, positive=positive), learner, costs)
    check_leaks(dataset, stops=False)
    return validation_of(learner, dataset, costs, folds, random_state)


def costs_of(**settings: float | None) -> Costs | None:
    """None unless one of the settings is given."""
    given = {name: value for name, value in settings.items() if value is not None}
    return Costs(**given) if given else None


def about_one_class(dataset: Dataset, learner: RuleLearner, costs: Costs | None) -> Dataset:
    """With the class of interest, if there is one, against all others. Costs need one."""
    y, positive = dataset.y, dataset.positive
    is_directed = hasattr(learner, "card_class") and isinstance(learner.monotonic, dict)
    if positive is None and is_directed and len(dataset.classes) == 2:
        positive = learner.card_class(dataset.X, y)
    if positive is None and costs:
        positive = getattr(learner, "positive", None)
    if positive is None and costs:
        if len(dataset.classes) > 2:
            raise InputError(
                "costs and a prior need two classes. Set one against the rest with --positive"
            )
        positive = dataset.rarer
    if positive is not None and as_text(positive) not in dataset.classes:
        raise unknown("positive class", positive, dataset.classes)
    if positive is not None and len(dataset.classes) > 2:
        positive, y = as_text(positive), as_labels(y)
        y = y.where(y == positive, REST.format(positive))
    return replace(dataset, y=y, positive=positive)


def aimed(learner: RuleLearner, dataset: Dataset, costs: Costs | None) -> RuleLearner:
    """The learner, set to learn rules for the class of interest. Where that is named for the
    costs, it must neither leave the other class without rules nor turn a card round."""
    takes_it = "positive" in learner.get_params()
    if costs:
        takes_it = learner.follows_positive and learner.positive is None
    if dataset.positive is None or not takes_it:
        return learner
    return clone(learner).set_params(positive=dataset.positive)


def fit_on(learner: RuleLearner, dataset: Dataset, costs: Costs | None) -> OperatingPoint | None:
    """The whole method: learn, then with `costs` set the model to the cheapest answers."""
    roles: dict[str, Any] = {} if dataset.weights is None else {"sample_weight": dataset.weights}
    if dataset.groups is not None and has_fit_parameter(learner, "groups"):
        roles["groups"] = dataset.groups
    learner.fit(dataset.X, dataset.y, **roles)
    if costs is None:
        return None
    rows = dataset.X, dataset.y, dataset.weights
    point = best_operating_point(learner.rules_, dataset.positive, costs, *rows)
    learner.rules_ = point.rules
    return point


def validation_of(
    learner: RuleLearner,
    dataset: Dataset,
    costs: Costs | None = None,
    folds: int | None = None,
    seed: int = 0,
) -> Validation:
    """Raises an InputError where the rows are too few to split."""
    with warnings.catch_warnings(), without_profiles():
        warnings.simplefilter("ignore", RulelabWarning)  # they would repeat those of the one fit
        dataset, task = _in_canonical_order(dataset)
        stakes = Stakes.of(costs, task, dataset.positive) if costs else None
        learner, needed = aimed(learner, dataset, costs), []
        if (positive := getattr(learner, "positive", None)) is not None:
            needed = [task.class_index(positive)]
        drawn = _splits(dataset, task, folds, seed)
        usable = [fold for fold in drawn if _can_teach(task.y[fold.train], needed)]
        if not usable:
            raise InputError("no split has enough classes among its training rows to learn from")
        models, own, yardstick = [], [], []
        for fold in tracked(usable, "fold"):
            fit_on(fitted := clone(learner), dataset.take(fold.train), costs)
            models.append(fitted.rules_)
            own.append(_answers(fitted, dataset.X.take(fold.test), task))
            yardstick.append(_boosted_answers(task, fold, stakes))
    notes = _notes(task, len(drawn) - len(usable))
    tested = Tested(task, [fold.test for fold in usable], stakes)
    splits = splitter_of(dataset).describe(usable)
    if weight := dataset.roles.get("weight"):
        splits += f"; weighted by {weight.source}"
    return Validation.of(type(learner).__name__, tested, own, yardstick, splits, notes, models)


def _dataset(X: pd.DataFrame, y: Any, given: Mapping[str, Any], independent: bool) -> Dataset:
    """Checked as for `fit`, and with just the rows and columns that it would use."""
    if independent and given["group"] is not None:
        raise InputError("the rows cannot both be independent and have groups. Choose one")
    task = Task.of(X, y, given["weight"], np.arange(len(X)) if independent else given["group"])
    values = {"weight": task.weights, "independent" if independent else "group": task.groups}
    if (time := given["time"]) is not None:
        if np.shape(time) != (len(X),):
            raise InputError(f"time needs one value for each of the {len(X):,} rows")
        values["time"] = times_of(pd.Series(time).take(task.places))
    roles = {
        role: Role(str(getattr(given.get(role), "name", None) or role), each)
        for role, each in values.items()
        if each is not None
    }
    cases = task.groups is None and cases_of(task.table, task.y, task.identifiers, kept(X))
    if cases and needs_splitting(cases, roles, bool(task.identifiers), task.y):
        roles["group"] = Role(*cases)
    used = X.loc[:, [str(name) in task.table.columns for name in X.columns]].take(task.places)
    classes = pd.Series(task.classes[task.y], name=getattr(y, "name", None))
    return Dataset("X", settled(used), classes, roles=roles)


def _in_canonical_order(dataset: Dataset) -> tuple[Dataset, Task]:
    """So that the order of a file changes no fold."""
    group, time = (dataset.roles.get(role) for role in ("group", "time"))
    task = Task.of(dataset.X, dataset.y, dataset.weights, group and group.values)
    task = canonical(task, *[pd.factorize(time.values, sort=True)[0]] if time else [])
    return dataset.take(task.places), task


def _splits(dataset: Dataset, task: Task, folds: int | None, seed: int) -> list[Fold]:
    splitter, sizes = splitter_of(dataset), np.sort(task.class_counts)
    if len(sizes) < 2 or sizes[-2] < 2:
        raise InputError("it takes two classes with two rows each to learn on one and test on one")
    if folds:
        return splitter.draw(folds, seed=seed)
    if task.n_rows >= _HOLDOUT_FROM and sizes[:-1].sum() >= _HOLDOUT_OTHERS:
        with suppress(InputError):  # a few large groups may leave no fifth
            return splitter.draw(seed=seed, holdout=_HOLDOUT)
    most = min(_FOLDS if task.n_rows < _FEWER_FROM else _FEWER_FOLDS, sizes[-2])
    for count in range(most, 1, -1):
        with suppress(InputError):  # too few groups or times for so many
            return splitter.draw(count, seed=seed)
    with suppress(InputError):
        return splitter.draw(seed=seed, holdout=0.5)
    time, group = dataset.roles.get("time"), dataset.roles.get("group")
    if time and group and np.ptp(time.values):
        raise InputError(
            f"the later rows bring no new {group.source}. To test on later rows of known groups, "
            "give the time and --independent, and --drop that column"
        )
    column = time or dataset.roles["group"]
    raise InputError(f"{column.source} has too few different values to split the rows by")


def _can_teach(y: np.ndarray, needed: list[int]) -> bool:
    seen = np.unique(y)
    return len(seen) > 1 and bool(np.isin(needed, seen).all())


def _answers(fitted: RuleLearner, X: pd.DataFrame, task: Task) -> Answers:
    """In the classes of the whole table, some of which a fold may not have seen."""
    model = fitted.rules_
    places = np.array([task.class_index(label) for label in model.classes])
    known, scores = model.probabilities(X), np.zeros((len(X), len(task.classes)))
    scores[:, places] = known
    return Answers(scores, places[model.predicted(known)])


def _boosted_answers(task: Task, fold: Fold, stakes: Stakes | None) -> Answers:
    scores = boosted(task, fold.train, fold.test)
    worth = 1 if stakes is None else stakes.of_a_row(task, fold.train)
    return Answers(scores, (scores * worth).argmax(axis=1))


def _notes(task: Task, unusable: int) -> list[str]:
    notes = []
    sizes = zip(task.labels, task.class_counts, strict=True)
    if rare := [f"{as_text(label)} ({rows})" for label, rows in sizes if rows < _FEW_ROWS]:
        notes.append(f"Too few rows to say much about: {listing(rare)}.")
    if unusable:
        notes.append(f"Left out {unusable} split(s) whose training rows lack a class.")
    return notes
