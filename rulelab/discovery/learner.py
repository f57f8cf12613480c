"""`discover` as a learner. Nothing else in this package imports it, or scikit-learn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from rulelab.data.survival import Survival
from rulelab.data.table import Frame
from rulelab.data.target import Number
from rulelab.discovery import discover
from rulelab.errors import RulelabWarning, listing, warn
from rulelab.learners.base import RuleEstimator, RuleLearner
from rulelab.learners.parameters import Cap, Class, Count, Horizons, PerRow, Seed
from rulelab.learners.scorecard.regressor import ScorecardRegressor
from rulelab.learners.scorecard.survival import SurvivalScorecard
from rulelab.rules.model import RuleModel


@dataclass(kw_only=True, eq=False, repr=False)
class SubgroupClassifier(RuleLearner):
    """The subgroups that `discover` confirms on held-out rows, as a model.

    Parameters
    ----------
    positive : the class to describe. By default the rarer of two classes, or each of more.
    top : the most subgroups, cores included. By default 5, or the number of classes if higher.
    max_length : the most conditions in a subgroup.
    max_cuts : the most cut points tried in a numeric column, before they are rounded.
    keep_duplicates : take identical rows for separate cases, even where they look like copies.
    random_state : seeds the split into rows to search and rows to confirm on.

    Attributes
    ----------
    discovery_ : what `discover` returned, with each subgroup's held-out figures; None if the
        rows have one class.
    """

    positive: Class = None
    top: Cap = None
    max_length: Count = 3
    max_cuts: Count = 255
    keep_duplicates: bool = False
    random_state: Seed = 0

    def fit(  # type: ignore[override]
        self,
        X: Frame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Weights are relative. Rows with the same value in `groups` count as one case."""
        task = self._task(X, y, sample_weight, groups)
        self.discovery_ = found = None
        if len(task.target.classes) > 1:
            settings = {own.name: getattr(self, own.name) for own in fields(SubgroupClassifier)}
            with _without_repeated_warnings():
                self.discovery_ = found = discover(
                    X, y, numeric=False, sample_weight=sample_weight, groups=groups, **settings
                )
        rules = found.rules.rules if found else ()
        self.rules_ = RuleModel.counted(rules, task, "averaged-probabilities").profiled(task)
        if found is not None and not found:
            warn(f"{found.summary} So every row gets the class shares of all rows")
        elif found and (bare := [c for c in found.targets if all(r.label != c for r in rules)]):
            warn(f"{type(self).__name__} confirmed no subgroup for the class(es) {listing(bare)}")
        return self


@dataclass(kw_only=True, eq=False, repr=False)
class _SubgroupCard(RuleEstimator):
    """The subgroups that `discover` confirms, as the given rules of the card `card_`."""

    _card: ClassVar[type[ScorecardRegressor | SurvivalScorecard]]

    top: Cap = None
    max_length: Count = 3
    max_cuts: Count = 255
    keep_duplicates: bool = False
    random_state: Seed = 0

    def fit(
        self, X: Frame, y: ArrayLike, sample_weight: PerRow = None, groups: PerRow = None
    ) -> Self:
        """Weights are relative. Rows with the same value in `groups` count as one case."""
        target, settings = self._task(X, y, sample_weight, groups).target, self.get_params()
        own = {"at": settings.pop("at")} if "at" in settings else {}
        settings |= own or {"numeric": True}
        self.discovery_ = found = None
        with _without_repeated_warnings():
            if target.codes.any():
                found = discover(X, y, sample_weight=sample_weight, groups=groups, **settings)
            rules = [subgroup.rule.body for subgroup in found or ()]
            card = self._card(rules=rules, monotonic=None, random_state=self.random_state, **own)
            self.card_: Any = card.fit(X, y, sample_weight, groups)
        self.discovery_, self.rules_ = found, card.rules_
        if found is not None and not found:
            warn(f"{found.summary} So every row gets the same prediction")
        return self

    def predict(self, X: Frame) -> np.ndarray:
        return self._fitted.predict(X)

    @property
    def _fitted(self) -> Any:
        check_is_fitted(self, "card_")
        return self.card_


@dataclass(kw_only=True, eq=False, repr=False)
class SubgroupRegressor(RegressorMixin, _SubgroupCard):
    """A base amount, and one for each subgroup in which `discover` confirms a higher mean.

    It has the parameters and attributes of `SubgroupClassifier`, but for `positive`.
    """

    target_kind, _card = Number, ScorecardRegressor

    def predict_interval(self, X: Frame) -> np.ndarray:
        return self._fitted.predict_interval(X)


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalSubgroups(_SubgroupCard):
    """Points for each subgroup in which `discover` confirms a higher hazard.

    It has the parameters and attributes of `SubgroupClassifier`, but for `positive`.

    Parameters
    ----------
    at : the horizons by which the card gives the risk; by default, round ones within the follow-up.
    """

    target_kind, _card = Survival, SurvivalScorecard

    at: Horizons = None

    def predict_risk(self, X: Frame, at: ArrayLike | None = None) -> np.ndarray:
        return self._fitted.predict_risk(X, at)

    def score(self, X: Frame, y: ArrayLike, sample_weight: PerRow = None) -> float:
        return self._fitted.score(X, y, sample_weight)


@contextmanager
def _without_repeated_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "left out", RulelabWarning)  # as `_task` has said
        yield
