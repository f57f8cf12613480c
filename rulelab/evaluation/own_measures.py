"""Measures that are not built in: a function of one's own, or a scikit-learn scorer."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if

from rulelab.data.target import Classes, Number, Target
from rulelab.errors import InputError
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel


class FoldView:
    """A Prediction as a user's function sees it: with the classes as text, and nothing to spoil.

    Attributes
    ----------
    X, actual, predicted, weights, groups : an entry for each row. The last two may be None.
        For a time to an event, `actual` has the fields event and time, and `predicted` rises with
        the hazard.
    scores : a column for each class: its probability, or else its margin. For an event, a column
        for each of some times: the risk by then, or NaN.
    positive : the class that is named, or else the rarer of two.
    rules : the learner's RuleModel, or None.
    covers : rows x rules, whether each body holds; or None.
    """

    def __init__(self, prediction: Prediction) -> None:
        self._said, self._rows = prediction, prediction.rows
        self.classes, self.positive = prediction.target.texts, prediction.target.positive_text

    @property
    def rules(self) -> RuleModel | None:
        return self._said.model.rules

    @property
    def covers(self) -> np.ndarray | None:
        if (rules := self.rules) is None:
            return None
        return rules.covers(self._said.model.as_the_rules_see(self._rows))

    @property
    def X(self) -> pd.DataFrame:
        return self._rows.X.copy(deep=False)

    @property
    def actual(self) -> np.ndarray:
        return self._as_read(self._said.actual)

    @property
    def predicted(self) -> np.ndarray:
        return self._as_read(self._said.predicted)

    @property
    def scores(self) -> pd.DataFrame:
        columns = getattr(self._said.target, "grid", self.classes)
        return pd.DataFrame(self._said.scores, columns=columns, copy=True)

    @property
    def probabilities(self) -> pd.DataFrame | None:
        """The scores, unless they only rank."""
        return self.scores if self.classes and self._said.probabilities is not None else None

    @property
    def weights(self) -> np.ndarray | None:
        return copy(self._rows.weights)

    @property
    def groups(self) -> np.ndarray | None:
        return copy(self._rows.stated_cases)

    def _as_read(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.classes, dtype=object)[values] if self.classes else values.copy()


@dataclass(frozen=True)
class OwnMeasure:
    """A function from FoldView to a number, or to None where it is undefined."""

    function: Callable[[FoldView], object]
    higher_is_better: bool
    title: str = ""
    digits: int = 3
    #: Of a number: whether it is in the target's units. By default a loss is taken to be.
    has_units: bool | None = None
    target: type[Target] = Target

    def __call__(self, fold: FoldView) -> object:
        return self.function(fold)

    @classmethod
    def named(cls, name: str) -> Self:
        """One of scikit-learn's scorers. Those of two classes are about the class 1."""
        scorer = get_scorer(name)

        def score(fold: FoldView) -> float | None:
            order = sorted(fold.classes, key=lambda label: label == fold.positive)
            return _scored(scorer, fold, {label: order.index(label) for label in fold.classes})

        title, kind = f"scikit-learn's {name}", _kind_of(scorer)
        return cls(score, True, title, has_units=scorer._sign < 0, target=kind)

    @classmethod
    def of(cls, given: object, path: str) -> "OwnMeasure":
        """What an import path names: a declared function, or a scorer from `make_scorer`."""
        if isinstance(given, OwnMeasure):
            return given
        if isinstance(given, type(get_scorer("accuracy"))):
            return cls(
                lambda fold: _scored(given, fold, _as_pandas_reads(fold.classes)),
                True,
                has_units=given._sign < 0,
                # It gets classes that are whole numbers as such, whose errors may be meant.
                target=Classes if _kind_of(given) is Classes else Target,
            )
        raise InputError(
            f"{path} does not declare itself a measure. Put "
            "@rulelab.measure(higher_is_better=True), or False, above a function of the fold; "
            "wrap a function of (y_true, y_pred) in scikit-learn's make_scorer"
        )


def measure(
    *misplaced: object,
    higher_is_better: bool | None = None,
    title: str = "",
    digits: int = 3,
    has_units: bool | None = None,
) -> Callable[[Callable[[FoldView], object]], OwnMeasure]:
    """Declare a function of the fold a measure, which a config can name by its import path.

    `title` and `digits` are for its tables. One that `has_units`, as a loss of a number has by
    default, is shown to four significant digits and compared across data sets in relative terms.
    """
    if misplaced or not isinstance(higher_is_better, bool):
        raise InputError("give the direction, as in @rulelab.measure(higher_is_better=False)")
    if digits not in range(13):
        raise InputError(f"digits must be a whole number from 0 to 12, not {digits!r}")

    def declared(function: Callable[[FoldView], object]) -> OwnMeasure:
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise InputError(
                "a measure takes one argument, the fold, with its .actual, .predicted, "
                ".probabilities and .rules"
            ) from None
        one_line = " ".join(str(title).split())
        return OwnMeasure(function, higher_is_better, one_line, int(digits), has_units)

    return declared


def _kind_of(scorer: Any) -> type[Target]:
    """By where scikit-learn keeps its function. Anyone else's may be for any."""
    module = getattr(scorer._score_func, "__module__", None) or ""
    if not module.startswith("sklearn."):
        return Target
    return Number if module.endswith("_regression") else Classes


def _as_pandas_reads(classes: list[str]) -> dict[str, Any]:
    """A scorer was written for the classes as its author's own code has them."""
    if all(label.removeprefix("-").isdecimal() and label == str(int(label)) for label in classes):
        return {label: int(label) for label in classes}
    if set(classes) == {"False", "True"}:
        return {"False": False, "True": True}
    return {label: label for label in classes}


def _scored(scorer: Any, fold: FoldView, labels: dict[str, Any]) -> float | None:
    replay = _Replay(fold, labels) if fold.classes else _ReplayOfNumbers(fold)
    methods = np.atleast_1d(getattr(scorer, "_response_method", "predict"))
    if not any(hasattr(replay, method) for method in methods):
        return None
    weights = {} if fold.weights is None else {"sample_weight": fold.weights}
    return scorer(replay, None, replay.coded(fold.actual), **weights)


class _ReplayOfNumbers(RegressorMixin, BaseEstimator):
    def __init__(self, fold: FoldView) -> None:
        self.fold = fold

    def coded(self, truth: np.ndarray) -> np.ndarray:
        return truth

    def predict(self, X: None) -> np.ndarray:
        return self.fold.predicted


class _Replay(ClassifierMixin, BaseEstimator):
    """Gives a scorer the stored answers, so that scoring needs no fitted learner."""

    def __init__(self, fold: FoldView, labels: dict[str, Any]) -> None:
        self.fold, self.labels = fold, labels
        self.classes_ = np.array(sorted(labels.values()))

    @cached_property
    def _scores(self) -> np.ndarray:
        return self.fold.scores[sorted(self.labels, key=self.labels.__getitem__)].to_numpy()

    def coded(self, classes: np.ndarray) -> np.ndarray:
        return pd.Series(classes).map(self.labels).to_numpy(self.classes_.dtype)

    def predict(self, X: None) -> np.ndarray:
        return self.coded(self.fold.predicted)

    @available_if(lambda self: self.fold.probabilities is not None)
    def predict_proba(self, X: None) -> np.ndarray:
        """XGBoost's sum to 1 only in single precision, and a scorer checks that by their type."""
        single = self._scores.astype(np.float32)
        was_single = (single == self._scores).all() and (self._scores.sum(axis=1) != 1).any()
        return single if was_single else self._scores

    @available_if(lambda self: self.fold.probabilities is None)
    def decision_function(self, X: None) -> np.ndarray:
        return self._scores[:, 1] if len(self.classes_) == 2 else self._scores
