"""What every learner has in common: the scikit-learn protocol, and checks on its input."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rulelab.data.cuts.discretizer import Discretizer
from rulelab.data.files.roles import times_of
from rulelab.data.positive import class_places
from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Classes, Label, Target
from rulelab.data.task import Role, Task
from rulelab.data.values.texts import Text
from rulelab.errors import InputError, listing, unknown, warn
from rulelab.learners.parameters import PerRow, check
from rulelab.rules.drift import model_and_table
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import without_profiles


class Estimator(BaseEstimator):
    """It takes nominal, numeric, date, set-valued and missing values as they are."""

    #: What it learns to predict.
    target_kind: ClassVar[type[Target]] = Classes
    #: Whether a class of interest is its `positive`. Where it is not, that parameter leaves the
    #: other classes without rules, which only its user may ask for.
    follows_positive: ClassVar[bool] = False
    #: The parameters that older files and pickles lack, as they were in effect before they existed.
    former_defaults: ClassVar[dict[str, object]] = {}

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(self.former_defaults | state)

    def check_params(self) -> None:
        """Refuse a bad parameter without needing any data."""
        params = self.get_params(deep=False)
        check(type(self), params)
        if "discretizer" in params:
            Discretizer.of(params["discretizer"])

    def settled_positive(self, task: Task) -> Label | None:
        """Of a task's two classes, the one that its parameters take for granted. Each fold must be
        told, as its own rarer class may be the other."""
        return None

    def set_params(self, **params: object) -> Self:
        known = self.get_params(deep=False)
        for name in params:
            if name.partition("__")[0] not in known:
                raise unknown(f"{type(self).__name__} parameter", name, known)
        return super().set_params(**params)

    def _task(
        self,
        X: Frame,
        y: object,
        sample_weight: PerRow = None,
        groups: PerRow = None,
        time: PerRow = None,
    ) -> Task[Any]:
        """Begin `fit`: check everything, and set the attributes that scikit-learn expects."""
        self.check_params()
        task = Task.of_kind(self.target_kind, X, y, sample_weight, groups)
        if time is not None:
            task = task.with_roles(time=Role("time", times_of(time, len(as_frame(X)), task.places)))
        if isinstance(task.target, Classes):
            self.classes_ = task.target.classes
        self.n_features_in_ = len(task.schema)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array(list(task.schema), dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return task

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class Learner(ClassifierMixin, Estimator):
    """A classifier."""

    def predict(self, X: Frame) -> np.ndarray:
        """The most probable class; on a tie, the first in `classes_`."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def score(self, X: Frame, y: ArrayLike, sample_weight: PerRow = None) -> float:
        """Accuracy. The classes may come in another type, as 1 or True for a file's "1"."""
        from sklearn.metrics import accuracy_score

        said, true = Text(pd.Series(self.predict(X))), Text(pd.Series(np.ravel(y)))
        classes = getattr(self, "classes_", said.spelt)
        labels = [np.append(class_places(classes, y.spelt), -1)[y.codes] for y in (true, said)]
        return accuracy_score(*labels, sample_weight=sample_weight)


class RuleEstimator(Estimator):
    """Its fitted state is the RuleModel `rules_`, which a subclass's `learn` makes."""

    def learn(self, task: Task[Any]) -> RuleModel:
        raise NotImplementedError

    def _fit(self, task: Task[Any]) -> Self:
        self.rules_ = self.learn(task).profiled(task)
        return self

    @property
    def _repr_html_(self) -> Callable[[], str]:
        """Once fitted, a notebook shows the rules in place of scikit-learn's diagram."""
        return self.rules_._repr_html_ if hasattr(self, "rules_") else super()._repr_html_

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        if not hasattr(self, "rules_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


class RuleLearner(Learner, RuleEstimator):
    """A classifier whose fitted state is the RuleModel `rules_`.

    A subclass writes `learn`, or its own `fit` that sets `rules_`.
    """

    #: True where one class is left to the default rule by design, as in a rule list.
    has_default_class: ClassVar[bool] = False

    def fit(self, X: Frame, y: ArrayLike, **refused: object) -> Self:
        """Takes no `sample_weight`: scikit-learn looks for that name among the arguments to tell
        which learners use weights."""
        name = type(self).__name__
        if refused.pop("sample_weight", None) is not None:
            raise InputError(
                f"{name} cannot use row weights (sample_weight). "
                "Leave them out, or choose Scorecard, CART, SubgroupClassifier or SVM"
            )
        if refused:
            raise TypeError(f"{name}.fit() got an unexpected keyword argument {min(refused)!r}")
        return self._fit(self._task(X, y))

    def _fit(self, task: Task) -> Self:
        super()._fit(task)
        self._name_classes_without_rules(task)
        return self

    def predict_proba(self, X: Frame) -> np.ndarray:
        check_is_fitted(self, "rules_")
        model, table = model_and_table(self, X)
        return model.probabilities(table)

    def predict(self, X: Frame) -> np.ndarray:
        """By the model's cut-off, or else the most probable class; on a tie, the first."""
        check_is_fitted(self, "rules_")
        # A subclass's own `fit` need only set `rules_`.
        classes = getattr(self, "classes_", np.array(self.rules_.classes))
        probabilities = self.predict_proba(X)
        if self.rules_.policies:
            with without_profiles():  # any drift has been warned of
                X = model_and_table(self, X)[1]
        return classes[self.rules_.decided(X, probabilities)]

    def _name_classes_without_rules(self, task: Task) -> None:
        model = self.rules_
        served = model.combination.served()
        if self.has_default_class and served:
            served.add(int(np.argmax(model.default)))
        targets = task.target.to_learn(getattr(self, "positive", None))
        if bare := [model.classes[index] for index in targets if index not in served]:
            warn(f"{type(self).__name__} found no rule for the class(es) {listing(bare)}")
