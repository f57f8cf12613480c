"""The log-rank test of some rows against the others, and the hazard ratio between them."""

import math

import numpy as np
from scipy.special import expit, ndtr, ndtri, rel_entr, stdtr, stdtrit

from rulelab.statistics.contrast import HANDFUL
from rulelab.statistics.exact import ALPHA
from rulelab.statistics.survival import RiskSets
from rulelab.statistics.variance import by_case, effective_size, variance

_WIDEST = 20.0  # a log hazard ratio beyond this is infinite


class LogRank:
    """The score of Cox's model for the rows `inside`, with Breslow's ties. With weights or groups,
    its variance is the larger of the model's and the cluster-robust one (Lin and Wei 1989)."""

    def __init__(
        self, sets: RiskSets, inside: np.ndarray, groups: np.ndarray | None = None
    ) -> None:
        self._sets, self._inside, self._groups = sets, inside, groups
        self._is_plain = groups is None and bool((sets.weights == 1).all())
        self._observed = float(sets.weights @ (sets.is_event & inside))
        self._at_risk = sets.at_risk(inside), sets.at_risk(~inside)
        self._squares = [sets.at_risk(sets.weights * side) for side in (inside, ~inside)]
        with np.errstate(divide="ignore"):
            self._log_odds = np.log(self._at_risk[0]) - np.log(self._at_risk[1])
        sides = [by_case(sets.weights * side, groups) for side in (inside, ~inside)]
        self._cases = min(map(np.count_nonzero, sides))
        self._freedom = max(min(map(effective_size, sides)) - 1, 1)

    @property
    def z(self) -> float:
        """Positive if the rows inside have more events than expected. Its square is Mantel's χ²."""
        rows = np.bincount(self._sets.places)[::-1].cumsum()[::-1]
        tied = np.bincount(self._sets.places, self._sets.is_event)
        spread = self._model_variance(0, (rows - tied) / (rows - 1).clip(1))
        spread = spread if self._is_plain else max(spread, self._robust_variance(0))
        return self._score(0) / math.sqrt(spread) if spread > 0 else 0.0

    def p(self, sign: int = 1) -> float:
        """One-sided, that the hazard inside is higher or, with a `sign` of -1, lower.

        Where few events are expected, χ² overstates an excess. So it is scaled by the G statistic
        of the observed and expected events over their Pearson's statistic, if that is smaller.
        """
        if self._cases < HANDFUL or not (z := sign * self.z) > 0:
            return 1.0
        total, excess = self._sets.events.sum(), self._score(0)
        observed = np.array([self._observed, max(total - self._observed, 0)])
        expected = observed - [excess, -excess]
        if excess**2 > 1e-9 * total:  # or rounding would decide
            ratio = 2 * rel_entr(observed, expected).sum() / (excess**2 / expected).sum()
            z *= math.sqrt(np.clip(ratio, 0, 1))
        return float(ndtr(-z) if self._is_plain else stdtr(self._freedom, -z))

    def hazard_ratio(self) -> tuple[float, float, float]:
        """With its 95% interval: the ratios that the score test does not reject. So a side without
        events has one too."""
        best, level = self._where(0), 1 - ALPHA / 2
        reach = float(ndtri(level) if self._is_plain else stdtrit(self._freedom, level))
        if not self._is_plain:
            near = best if math.isfinite(best) else 0
            effect = self._robust_variance(near) / (self._model_variance(near) or 1)
            reach *= math.sqrt(max(effect, 1))
        return math.exp(best), math.exp(self._where(reach)), math.exp(self._where(-reach))

    def _where(self, z: float) -> float:
        """The log ratio at which the score is so many standard errors."""
        from scipy.optimize import brentq

        def gap(log_ratio: float) -> float:
            return self._score(log_ratio) - z * math.sqrt(self._model_variance(log_ratio))

        if gap(-_WIDEST) <= 0:
            return -math.inf
        return math.inf if gap(_WIDEST) >= 0 else float(brentq(gap, -_WIDEST, _WIDEST))

    def _shares(self, log_ratio: float) -> np.ndarray:
        """At each time, the chance that an event is inside."""
        return expit(self._log_odds + log_ratio)

    def _score(self, log_ratio: float) -> float:
        return self._observed - float(self._sets.events @ self._shares(log_ratio))

    def _model_variance(self, log_ratio: float, ties: np.ndarray | float = 1) -> float:
        share, ratio = self._shares(log_ratio), math.exp(log_ratio)
        squares = ratio * self._squares[0] * (1 - share) ** 2 + self._squares[1] * share**2
        hazards = self._sets.events / (ratio * self._at_risk[0] + self._at_risk[1])
        return float(hazards @ (squares * ties))

    def _robust_variance(self, log_ratio: float) -> float:
        sets, inside, share = self._sets, self._inside, self._shares(log_ratio)
        ratios = np.exp(log_ratio * inside)
        hazards = sets.hazards(ratios)
        due = inside * hazards.cumsum()[sets.places] - (hazards * share).cumsum()[sets.places]
        residuals = sets.is_event * (inside - share[sets.places]) - ratios * due
        return variance(sets.weights * residuals, self._groups)
