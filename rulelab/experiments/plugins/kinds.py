"""Which kind of target anyone's learner is for, and how a survival model's answers are read."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.errors import InputError, warn
from rulelab.statistics.survival import stepped

_LEARNERS = {Classes: "a classifier", Number: "a regressor", Survival: "a survival model"}
_ESTIMATOR_TYPES = {"classifier": Classes, "regressor": Number}
# They answer as their `estimator` does.
_WRAPPERS = {"BaseSearchCV": "best_estimator_", "_ScoreOverrideMixin": "estimator_"}
_CURVES_AT_ONCE = 1000  # each has a value for every time of the training rows


def no_learner(kind: type[Target]) -> InputError:
    return InputError(f"is not {_LEARNERS[kind]}: a class with fit and predict")


def check_kind(learner: Any, kind: type[Target], whose: str) -> None:
    """Refuse a learner for another kind than that of `whose` target."""
    if not hasattr(learner, "predict"):
        raise no_learner(kind)
    if (own := _kind_of(_last(learner)[0], kind)) is None:
        raise no_learner(kind)
    if own is not kind:
        raise InputError(
            f"is {_LEARNERS[own]}, and the target of {whose} is {kind.noun}. "
            f"Use {_LEARNERS[kind]}, such as scorecard{or_read_as(own, kind)}"
        )


def or_read_as(wanted: type[Target], found: type[Target]) -> str:
    """The end of a message: the mend if it is the target that was misread."""
    if found is Survival:
        return ""
    keys = {Classes: "list the target under nominal", Number: "give numeric: true"}
    return f", or {keys.get(wanted, 'name the event column')} in the data set's entry"


def _kind_of(learner: Any, otherwise: type[Target]) -> type[Target] | None:
    """A class that does not say is taken on trust. None is for one of another job."""
    if hasattr(learner, "target_kind"):
        return learner.target_kind
    # Some of scikit-survival's are built on a classifier or a regressor.
    if "SurvivalAnalysisMixin" in _bases(learner) or hasattr(learner, "predict_survival_function"):
        return Survival
    if hasattr(learner, "__sklearn_tags__") and (said := get_tags(learner).estimator_type):
        return _ESTIMATOR_TYPES.get(said)
    if isinstance(learner, ClassifierMixin | RegressorMixin):  # listed too late to set the tags
        return Classes if isinstance(learner, ClassifierMixin) else Number
    return Classes if hasattr(learner, "predict_proba") else otherwise


def may_predict_times(cls: type) -> bool:
    """Such a class refuses a time of 0, or takes its logarithm."""
    return hasattr(cls, "_predict_risk_score")


def predicts_times(learner: Any) -> bool:
    """Whether a fitted survival model's `predict` falls with the hazard, as a time does."""
    last = _last(learner)[0]
    return not getattr(getattr(last, "final_estimator_", last), "_predict_risk_score", True)


def risks_of(learner: Any, X: Any, times: np.ndarray) -> np.ndarray:
    """Rows x times: the chance of the event by then, or NaN if the model only ranks."""
    last, X = _last(learner, X)
    if hasattr(last, "predict_risk"):
        return np.asarray(last.predict_risk(X, times), dtype=float)
    if hasattr(last, "predict_survival_function") and not predicts_times(last):
        parts = (X[at : at + _CURVES_AT_ONCE] for at in range(0, np.shape(X)[0], _CURVES_AT_ONCE))
        curves = (curve for part in parts for curve in last.predict_survival_function(part))
        try:
            return np.array([stepped(curve.x, 1 - curve.y, times) for curve in curves])
        except (ValueError, NotImplementedError) as error:  # its settings rule them out
            warn(f"it gives no survival curves: {error}")
    return np.full((np.shape(X)[0], len(times)), np.nan)


def _last(learner: Any, X: Any = None) -> tuple[Any, Any]:
    """The estimator that answers for a pipeline or a search, and any `X` as it reaches that."""
    if isinstance(learner, Pipeline):
        return _last(learner[-1], None if X is None else _passed(learner, X))
    for name in _WRAPPERS.keys() & _bases(learner):
        return _last(getattr(learner, _WRAPPERS[name], learner.estimator), X)
    return learner, X


def _passed(pipeline: Pipeline, X: Any) -> Any:
    for _, step in pipeline.steps[:-1]:
        X = step.transform(X) if hasattr(step, "transform") else X
    return X


def _bases(learner: Any) -> set[str]:
    return {cls.__name__ for cls in type(learner).__mro__}
