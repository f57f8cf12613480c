"""What a subgroup can stand out in. An outcome gives each row's score for the search, and the
test and the estimate for the held-out rows. Arguments called `rows` are masks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulelab.data.target import Label
from rulelab.discovery.holdout import Holdout, at
from rulelab.discovery.results import (
    AnySubgroup,
    Comparison,
    EffectSubgroup,
    HazardSubgroup,
    MeanSubgroup,
    Measurement,
    Subgroup,
)
from rulelab.rules.rule import Rule
from rulelab.statistics import intervals
from rulelab.statistics.contrast import HANDFUL, Contrast, winsorised
from rulelab.statistics.exact import fisher, is_too_small
from rulelab.statistics.logrank import LogRank
from rulelab.statistics.survival import RiskSets

# Of each tail. The search can winsorise more than the test, whose claim is about the mean.
SEARCH_TAIL = 0.01
_PERCENTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
_UNSEEN = 3.7  # rows of one kind to be expected in a sample, for 97.5% of samples to have any


@dataclass(frozen=True, eq=False)
class Mean:
    """A number, sought higher or, with a `sign` of -1, lower. `label` heads its rules."""

    label: Label
    values: np.ndarray
    sign: int
    split: Holdout

    @property
    def among(self) -> np.ndarray:
        """The rows that have a say."""
        return np.ones(len(self.values), dtype=bool)

    def scores(self) -> np.ndarray:
        """From 0 to 1, for the searched rows."""
        return _from_0_to_1(self.sign * winsorised(self.values[self.split.searched], SEARCH_TAIL))

    def min_rows(self, scores: np.ndarray) -> int:
        """Where high scores are rare, a few in a row would outshine every real subgroup."""
        return max(HANDFUL, round(0.4 / max(scores.mean(), 0.008)))

    def p(self, inside: np.ndarray, rows: np.ndarray) -> float:
        """That of the `rows`, those `inside` stand out from the others."""
        values, cells = self.sign * winsorised(self.values[rows]), inside[rows].astype(np.intp)
        return Contrast(values, cells, (-1, 1), *self.split.to_test(rows)).p((0, 0), (0, 1))

    def value(self, rows: np.ndarray) -> float:
        weights = at(self.split.weights, rows)
        return float(np.average(self.values[rows], weights=weights)) if rows.any() else np.nan

    def estimate(self, rows: np.ndarray) -> Measurement:
        """Copies count in the value, but do not narrow its interval."""
        value = self.value(rows)
        low, high = map(float, self._interval(value, rows & self.split.cases))
        return Measurement(value, low, high, int(rows.sum()), self._detail(rows))

    def subgroup(self, rule: Rule, inside: np.ndarray, scope: np.ndarray, p: float) -> AnySubgroup:
        """What the held-out rows show of those `inside`, against the others of `scope`."""
        return MeanSubgroup(rule, self._compared(inside, scope), p)

    def is_too_small(self) -> bool:
        """As for the class of the rows beyond the median."""
        if (self.values == self.values[0]).all():  # more such rows would not help
            return False
        if not (cases := self.split.cases & self.among).any():
            return True
        values, size = self.values[cases], self._effective_size(cases)
        beyond = max(np.mean(values > np.median(values)), np.mean(values < np.median(values)))
        return is_too_small(round(size), round(size * beyond))

    def _compared(self, inside: np.ndarray, scope: np.ndarray) -> Comparison:
        everyone = self.split.held_out & self.among
        coverage = np.average(inside[everyone], weights=at(self.split.weights, everyone))
        estimates = self.estimate(everyone & inside), self.estimate(everyone & scope & ~inside)
        return Comparison(*estimates, self.value(everyone), float(coverage))

    def _effective_size(self, cases: np.ndarray) -> float:
        """How many independent rows of equal weight these are worth."""
        return float(_mean_of(self.values[cases], *self.split.to_test(cases)).effective_sizes[0])

    def _interval(self, value: float, cases: np.ndarray) -> tuple[float, float]:
        contrast = _mean_of(self.values[cases], *self.split.to_estimate(cases))
        # A sample that misses the far end of a long tail also hides its own skew.
        tails = self._unseen(self.values[self.split.cases].mean(), contrast.effective_sizes[0])
        margins = contrast.margins() + tails - tails.min()
        below, above = np.maximum(margins, self._unseen(value, contrast.effective_sizes[0]))
        lowest, highest = self._limits
        return max(value - below, lowest), min(value + above, highest)

    def _unseen(self, mean: float, size: float) -> np.ndarray:
        """How far down and up a mean could move by rows that its sample happens to lack, so that
        a group of nothing but zeros still has an interval."""
        gaps = self.values[self.split.cases] - mean
        sides = gaps[gaps < 0], gaps[gaps > 0]
        typical = [abs(side.mean()) if len(side) else 0 for side in sides]
        return np.array(typical) * min(_UNSEEN / size, 1)

    @cached_property
    def _limits(self) -> tuple[float, float]:
        return 0 if self.values.min() >= 0 else -np.inf, 0 if self.values.max() <= 0 else np.inf

    def _detail(self, rows: np.ndarray) -> tuple[float, ...]:
        weights = at(self.split.weights, rows)
        found = np.quantile(self.values[rows], _PERCENTILES, method="inverted_cdf", weights=weights)
        return tuple(found.tolist())


class Rate(Mean):
    """A number that is 0 or 1, such as whether a model errs."""

    def p(self, inside: np.ndarray, rows: np.ndarray) -> float:
        if not self.split.is_plain:
            return super().p(inside, rows)
        return fisher(inside[rows], self.values[rows] == (self.sign > 0))

    def _interval(self, value: float, cases: np.ndarray) -> tuple[float, float]:
        weights, groups = self.split.to_estimate(cases)
        share = intervals.mean_of(self.values[cases], weights)
        assert share is not None  # a subgroup without cases on each side is never confirmed
        _, low, high = replace(share, value=value).interval(groups)
        if weights is None:
            return low, high
        # A sample whose heavy rows happen to lack a rare class shows too little variance.
        typical = share.evidence / share.evidence.sum() * np.sqrt(max(value * (1 - value), 0))
        kish = intervals.Estimate(value, typical, share.evidence).interval()
        return min(low, kish.low), max(high, kish.high)

    def _detail(self, rows: np.ndarray) -> tuple[float, ...]:
        return ()


class Share(Rate):
    """Whether a row is in the class `label`."""

    def subgroup(self, rule: Rule, inside: np.ndarray, scope: np.ndarray, p: float) -> AnySubgroup:
        comparison = self._compared(inside, scope)
        share, low, high, held_out, _ = comparison.inside
        correct, base = int(self.values[self.split.held_out & inside].sum()), comparison.base
        wracc = comparison.coverage * (share - base)
        return Subgroup(rule, held_out, correct, base, (low, high), wracc, p, None, comparison)


@dataclass(frozen=True, eq=False)
class Effect(Mean):
    """The mean of the rows that are `treated`, with the arm `label`, less that of the `controls`.

    `expected` is what the columns predict of each row, whatever its arm. In a randomised trial,
    taking it away changes no effect, and only leaves less noise in the search and the test.
    """

    treated: np.ndarray
    controls: np.ndarray
    expected: np.ndarray

    @property
    def among(self) -> np.ndarray:
        return self.treated | self.controls

    def scores(self) -> np.ndarray:
        """The transformed outcome, whose mean in any group rises with the effect there."""
        rows, scores = self.split.searched & self.among, np.zeros(len(self.values))
        if self._has_both_arms(rows):
            share = np.average(self.treated[rows], weights=at(self.split.evidence, rows))
            pulls = (self.treated[rows] - share) * self._surprises(rows, SEARCH_TAIL)
            scores[rows] = _from_0_to_1(self.sign * pulls)
        return scores[self.split.searched]

    def min_rows(self, scores: np.ndarray) -> int:
        """Enough for twice a handful in the smaller arm."""
        return round(2 * HANDFUL * self.among.sum() / min(self.treated.sum(), self.controls.sum()))

    def p(self, inside: np.ndarray, rows: np.ndarray) -> float:
        """Of the difference between the effects inside and outside."""
        if not self._has_both_arms(rows):
            return 1.0
        values, cells = self.sign * self._surprises(rows), 2 * inside[rows] + self.treated[rows]
        contrast = Contrast(values, cells, (1, -1, -1, 1), *self.split.to_test(rows))
        return contrast.p((0, 1, 0, 1), (0, 0, 1, 1))

    def value(self, rows: np.ndarray) -> float:
        control, treated = self._detail(rows)
        return treated - control

    def subgroup(self, rule: Rule, inside: np.ndarray, scope: np.ndarray, p: float) -> AnySubgroup:
        return EffectSubgroup(rule, self._compared(inside, scope), p)

    def _effective_size(self, cases: np.ndarray) -> float:
        arms = cases & self.treated, cases & self.controls
        sizes = [Mean._effective_size(self, arm) if arm.any() else 1 for arm in arms]
        return sizes[0] * sizes[1] / sum(sizes)

    def _interval(self, value: float, cases: np.ndarray) -> tuple[float, float]:
        values, cells = self.values[cases], self.treated[cases].astype(np.intp)
        contrast = Contrast(values, cells, (-1, 1), *self.split.to_estimate(cases))
        control, treated = map(self._unseen, contrast.means, contrast.effective_sizes)
        below, above = np.maximum(contrast.margins(), np.maximum(treated, control[::-1]))
        return value - below, value + above

    def _detail(self, rows: np.ndarray) -> tuple[float, ...]:
        return tuple(Mean.value(self, rows & arm) for arm in (self.controls, self.treated))

    def _has_both_arms(self, rows: np.ndarray) -> bool:
        return bool((rows & self.treated).any() and (rows & self.controls).any())

    def _surprises(self, rows: np.ndarray, tail: float = 0) -> np.ndarray:
        """What neither the columns nor the arm explain. An effect that is the same for all is
        taken out before the extremes are winsorised, which would otherwise bend it."""
        values, treated = (self.values - self.expected)[rows], self.treated[rows]
        for arm in (treated, ~treated):
            values[arm] -= winsorised(values[arm], tail).mean()
        return winsorised(values, tail)


@dataclass(frozen=True, eq=False)
class Hazard(Mean):
    """How soon an event comes. The `values` are 1 where it came at the row's time, and 0 where the
    row was censored then."""

    times: np.ndarray
    horizon: float

    def scores(self) -> np.ndarray:
        scores = self._sets(self.split.searched, self.split.evidence).residuals
        return _from_0_to_1(self.sign * winsorised(scores, SEARCH_TAIL))

    def p(self, inside: np.ndarray, rows: np.ndarray) -> float:
        sets = self._sets(rows, self.split.evidence)
        return LogRank(sets, inside[rows], at(self.split.groups, rows)).p(self.sign)

    def subgroup(self, rule: Rule, inside: np.ndarray, scope: np.ndarray, p: float) -> AnySubgroup:
        """Copies count in the risks, but not in the ratio."""
        held_out, cases, weights = self.split.held_out, self.split.cases, self.split.weights

        def side(ratio: tuple[float, float, float], rows: np.ndarray) -> Measurement:
            risk = float(self._sets(rows, weights).risk(self.horizon))
            return Measurement(*ratio, int(rows.sum()), (self.horizon, risk))

        test = LogRank(self._sets(cases, weights), inside[cases], at(self.split.groups, cases))
        sides = side(test.hazard_ratio(), held_out & inside), side((1, 1, 1), held_out & ~inside)
        coverage = np.average(inside[held_out], weights=at(weights, held_out))
        return HazardSubgroup(rule, Comparison(*sides, 1, float(coverage)), p)

    def is_too_small(self) -> bool:
        """As for the class of the rows that have the event, but more of those do no harm."""
        if not (cases := self.split.cases).any():
            return True
        size = self._effective_size(cases)
        return is_too_small(round(size), round(size * min(self.values[cases].mean(), 1 / 2)))

    def _sets(self, rows: np.ndarray, weights: np.ndarray | None) -> RiskSets:
        return RiskSets.of(self.times[rows], self.values[rows], at(weights, rows))


def _mean_of(values: np.ndarray, weights: np.ndarray | None, groups: np.ndarray | None) -> Contrast:
    return Contrast(values, np.zeros(len(values), np.intp), (1,), weights, groups)


def _from_0_to_1(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1)
