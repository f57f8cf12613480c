"""ScorecardRegressor: a base amount, and lines of bands that add round amounts to it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from rulelab.data.table import Frame
from rulelab.data.target import Number, Target
from rulelab.data.task import Task
from rulelab.errors import warn
from rulelab.learners.scorecard.amounts import AmountCard
from rulelab.learners.scorecard.learner import CardLearner, one_thread
from rulelab.learners.scorecard.margins import bounded, unseen_margins
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import are_profiles_on
from rulelab.rules.readouts import Amounts


@dataclass(kw_only=True, eq=False, repr=False)
class ScorecardRegressor(RegressorMixin, CardLearner):
    """A base amount plus round amounts in the target's own units, in lines of bands.

    It has the parameters of `Scorecard`, but for `positive`. A direction is that of the prediction,
    and a given rule's `points` are an amount.
    """

    target_kind = Number

    def fit(
        self,
        X: Frame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Weights and groups are as for `Scorecard`. The interval comes from rows that a card did
        not see: of other `groups` and, given each row's `time`, later."""
        return self._fit(self._task(X, y, sample_weight, groups, time))

    def learn(self, task: Task[Number]) -> RuleModel:
        brief, sample = self._brief(task), self._sample(task).representative()

        def card_of(rows: Task[Target]) -> AmountCard:
            return AmountCard.of(self._sample(rows).representative(), brief)

        with one_thread():
            rules, amounts, outliers, against = AmountCard.of(sample, brief)
            if are_profiles_on.get():  # the models of a cross-validation need no interval
                margins = unseen_margins(sample, card_of, amounts)
                amounts = replace(amounts, margins=bounded(margins, task.y, amounts))
        self._warn_of_trends(against, amounts.target)
        if len(outliers):
            warn(
                f"{amounts.target} is far beyond all its other values in {len(outliers):,} row(s), "
                f"such as {outliers[np.abs(outliers).argmax()]:,.6g}. The card takes those for "
                "mistakes, and leaves them out of its mean"
            )
        if not rules:
            self._warn_if_counts(task, sample)
        return RuleModel.totalled(rules, task, amounts)

    def predict(self, X: Frame) -> np.ndarray:
        totals, amounts = self._read(X, Amounts)
        return amounts.predicted(totals)

    def predict_interval(self, X: Frame) -> np.ndarray:
        """Rows x 2: the low and the high end of a 90% prediction interval."""
        totals, amounts = self._read(X, Amounts)
        return np.column_stack(amounts.answers(totals)[1:] or [totals * np.nan] * 2)
