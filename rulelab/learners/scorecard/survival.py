"""SurvivalScorecard: whole points, and a table from their total to the risk by each horizon."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from rulelab.data.survival import Survival, checked_times
from rulelab.data.table import Frame
from rulelab.data.task import Task
from rulelab.learners.parameters import Horizons, PerRow
from rulelab.learners.scorecard.hazards import HazardCard
from rulelab.learners.scorecard.learner import CardLearner, one_thread
from rulelab.rules.model import RuleModel
from rulelab.rules.readouts import Risks
from rulelab.statistics.concordance import concordance


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalScorecard(CardLearner):
    """Lines of bands, each worth whole points, whose total gives the risk of an event by any time.

    It has the parameters of `Scorecard`, but for `positive`. A direction is that of the risk.

    Parameters
    ----------
    at : the horizons by which the card gives the risk; by default, round ones within the follow-up.
    """

    target_kind = Survival

    at: Horizons = None

    def fit(
        self, X: Frame, y: ArrayLike, sample_weight: PerRow = None, groups: PerRow = None
    ) -> Self:
        """`y` is scikit-survival's structured array of event and time, or a frame of those two.
        Weights and groups are as for `Scorecard`."""
        return self._fit(self._task(X, y, sample_weight, groups))

    def learn(self, task: Task[Survival]) -> RuleModel:
        task.target.check_events()
        task = task.with_target(task.target.by(self.at))
        brief, sample = self._brief(task), self._sample(task).representative()
        with one_thread():
            rules, risks, against = HazardCard.of(sample, brief, task.target)
        self._warn_of_trends(against, f"the risk of {risks.event}")
        if not rules:
            self._warn_if_counts(task, sample)
        return RuleModel.totalled(rules, task, risks)

    def predict(self, X: Frame) -> np.ndarray:
        """Each row's total of points, which rises with the hazard."""
        return self._read(X, Risks)[0]

    def predict_risk(self, X: Frame, at: ArrayLike | None = None) -> np.ndarray:
        """The chance of the event by a time within the follow-up. For several times, by default the
        card's horizons: rows x times."""
        totals, risks = self._read(X, Risks)
        times = checked_times(risks.horizons if at is None else at, risks.follow_up)
        return risks.risks(totals, times.ravel()).reshape(len(totals), *times.shape)

    def score(self, X: Frame, y: ArrayLike, sample_weight: PerRow = None) -> float:
        """Harrell's C-index, from 0 to 1. It is NaN if no row outlasts an event."""
        points = self.predict(X)
        rows = Task.of_kind(Survival, pd.DataFrame({"points": points}), y, sample_weight)
        target, each = rows.target, np.ones(rows.n_rows) if rows.weights is None else rows.weights
        found = concordance(target.codes, target.event, points[rows.places], each / each.max())
        return float(found.value) if found else np.nan

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
