"""`fit_predict`, and the one record of what a model said about some rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple

import numpy as np

from rulelab.data.memo import unshared_time
from rulelab.data.positive import class_places
from rulelab.data.survival import Survival
from rulelab.data.target import Target
from rulelab.data.task import T, Task
from rulelab.evaluation.rule_measures import Convention, Covers
from rulelab.rules.readouts import Risks

if TYPE_CHECKING:
    import pandas as pd

    from rulelab.data.table import Table
    from rulelab.rules.model import RuleModel


class ModelSize(NamedTuple):
    """SIZE, without a default rule, and CONDITIONS."""

    rules: int
    conditions: int


class Fitted:
    """A model, as the measures see it. This one has no rules and can be asked nothing."""

    @property
    def rules(self) -> RuleModel | None:
        return None

    @property
    def size(self) -> ModelSize | None:
        if (rules := self.rules) is None:
            return None
        return ModelSize(len(rules), sum(len(rule.conditions) for rule in rules))

    def as_the_rules_see(self, rows: Task[Target]) -> pd.DataFrame | Table | np.ndarray:
        return rows.features

    def answer(self, rows: Task[Target]) -> tuple[np.ndarray, np.ndarray]:
        """The `predicted` and `scores` of a Prediction."""
        raise NotImplementedError


class FittedRules(Fitted):
    def __init__(self, rules: RuleModel) -> None:
        self._rules = rules

    @property
    def rules(self) -> RuleModel:
        return self._rules

    def answer(self, rows: Task[Target]) -> tuple[np.ndarray, np.ndarray]:
        """The rows' target may have classes that the model never saw."""
        if readout := self.rules.readout:
            totals, scores = self.rules.totals(rows.features), np.zeros((rows.n_rows, 0))
            if isinstance(readout, Risks) and isinstance(rows.target, Survival):
                scores = readout.risks(totals, rows.target.grid)
            return readout.predicted(totals), scores
        classes, known = rows.target.texts, self.rules.probabilities(rows.features)
        places = class_places(classes, self.rules.classes)
        scores = np.zeros((len(known), len(classes)))
        scores[:, places] = known
        return places[self.rules.decided(rows.features, known)], scores


@dataclass(frozen=True, eq=False)
class Prediction(Generic[T]):
    """What a `model` said about some `rows`, which have the truth, the weights and the groups.

    Attributes
    ----------
    predicted : in the form of the truth, `rows.y`. For classes, their places; for a time to an
        event, a number that rises with the hazard.
    scores : rows x classes. Probabilities; or margins, from a learner that only ranks; or 1 and -1.
        A number has none. For an event, the risk by each time of the target's `grid`, or NaN.
    seconds : the CPU time of the fit.
    training : the same for the rows that it learned from, if that was asked for.
    convention : which rows count for a rule.
    """

    rows: Task[T]
    predicted: np.ndarray
    scores: np.ndarray
    model: Fitted = field(default_factory=Fitted)
    seconds: float | None = None
    training: Prediction[T] | None = None
    convention: Convention = field(default_factory=Convention)

    @staticmethod
    def joined(rows: Task[T], parts: Sequence[Prediction[T]]) -> Prediction[T]:
        """Those of several folds, whose test `rows` follow one another."""
        predicted, scores = zip(*((part.predicted, part.scores) for part in parts), strict=True)
        return Prediction(rows, np.concatenate(predicted), np.concatenate(scores))

    @property
    def actual(self) -> np.ndarray:
        return self.rows.y

    @property
    def target(self) -> T:
        return self.rows.target

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Scaled so that no product overflows: by a power of 2, which changes no ratio."""
        weights = self.rows.weights
        return None if weights is None else np.ldexp(weights, -np.frexp(weights.max())[1])

    @cached_property
    def each(self) -> np.ndarray:
        return np.ones(len(self.actual)) if self.weights is None else self.weights

    @cached_property
    def has_finite_scores(self) -> bool:
        return bool(np.isfinite(self.scores).all())

    @cached_property
    def probabilities(self) -> np.ndarray | None:
        """The scores, unless they only rank, as an SVM's margins do."""
        scores = self.scores
        are_shares = scores.size and scores.min() >= 0 and np.abs(scores.sum(1) - 1).max() <= 1e-4
        return scores if are_shares else None

    @cached_property
    def covers(self) -> Covers | None:
        if (rules := self.model.rules) is None:
            return None
        X = self.model.as_the_rules_see(self.rows)
        return Covers(rules, X, self.rows.of_classes(), self.convention)

    def take(self, rows: np.ndarray) -> Prediction[T]:
        own = self.rows.take(rows)
        return replace(self, rows=own, predicted=self.predicted[rows], scores=self.scores[rows])

    def without_features(self) -> Prediction[T]:
        """To keep, without the room that its columns take."""
        return replace(self, rows=self.rows.without_features())

    def counted_by(self, convention: Convention) -> Prediction[T]:
        training = self.training and self.training.counted_by(convention)
        return replace(self, convention=convention, training=training)


#: Whatever makes a model of training rows: a learner, with any tuning or costs.
Method = Callable[[Task[T]], Fitted]


def predict(model: Fitted, rows: Task[T]) -> Prediction[T]:
    return Prediction(rows, *model.answer(rows), model)


def fit_predict(
    method: Method[T], train: Task[T], test: Task[T], with_training: bool = False
) -> Prediction[T]:
    """Fit on one side of a split, and predict the other. The method never sees the test rows."""
    start = unshared_time()
    model = method(train)
    seconds = unshared_time() - start
    tested = predict(model, test)
    training = predict(model, train) if with_training else None
    return replace(tested, seconds=seconds, training=training)
