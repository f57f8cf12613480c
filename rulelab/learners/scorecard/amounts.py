"""A card for a number, from a sample's rows to its base and its round amounts."""

from dataclasses import replace
from decimal import Decimal
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from rulelab.data.cuts.rounding import roundest
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.card import Draft
from rulelab.learners.scorecard.directions import Trends
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.outliers import Huber, fences, mistakes, with_tails
from rulelab.learners.scorecard.points import round_amounts
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.smooth import Smooth, noise_of
from rulelab.learners.scorecard.smoothing import smoothed
from rulelab.rules.readouts import Amounts
from rulelab.rules.rule import Rule
from rulelab.statistics.intervals import mean_of

_MOST_SEARCHES = 2
_FURTHEST = 1e4  # deviations, for single precision


class AmountCard(NamedTuple):
    """`outliers` are the values that it left out, and `against` is as for `Trends`."""

    rules: list[Rule]
    amounts: Amounts
    outliers: np.ndarray
    against: list[str]

    @classmethod
    def of(cls, sample: Sample, brief: Brief) -> "AmountCard":
        """Huber's loss finds the bands and their proportions, so that no few rows can buy a band.
        All credible rows then correct those, so that the card predicts the mean."""
        y, weights = sample.task.y, sample.weights.astype(float)
        credible = y.clip(*fences(y))
        centre, spread = np.average(credible, weights=weights), _deviation(credible, weights)
        unit = SETTINGS.units[not brief.budget]
        draft, noise, against = _draft(sample, brief, (y - centre) / spread, credible != y, unit)
        unit *= spread
        left, reach = y - draft.totals(draft.weights * unit), SETTINGS.huber * noise * spread
        left -= np.median(left)
        is_outlier = mistakes((credible != y) & (np.abs(left) > reach))
        weights[is_outlier], y = 0, np.where(is_outlier, centre, y)
        draft = with_tails(draft, (left - left.clip(-reach, reach)) * ~is_outlier / unit, weights)
        totals = draft.totals(draft.weights * unit)
        unit *= (slope := _slope(totals, y, weights))
        error, explained = _deviation(y - slope * totals, weights), _deviation(totals, weights)
        worths = round_amounts(draft.levels(), unit, error / (slope * explained))
        # The base may move the mean by little, against both the noise and the mean itself.
        sizes = 0.02 * max(error, 0.03 * spread), 0.01 * np.average(np.abs(y), weights=weights)
        base = np.average(y - draft.totals(worths), weights=weights)
        base = _round(base, min(sizes) * (np.ptp(y) > 0))
        decimals = max(map(_decimals, [base, *worths, _power(5 * sizes[0]) * (np.ptp(y) > 0)]))
        name = str(sample.task.target.name or "y")
        amounts = Amounts(name, base, *_limits(y, decimals), decimals)
        rules = draft.rules(worths, name)
        rules = [replace(rule, weight=round(rule.weight or 0.0, decimals)) for rule in rules]
        return cls(rules, amounts, sample.task.y[is_outlier], against)


def _draft(
    sample: Sample, brief: Brief, y: np.ndarray, is_far: np.ndarray, unit: float
) -> tuple[Draft, float, list[str]]:
    """For a standardised `y`: a card with weights in that `unit`, and the noise's deviation."""
    weights = sample.weights
    y = y.clip(-_FURTHEST, _FURTHEST).astype(np.float32)
    rows = Objective.of(sample.loss, y.clip(y[~is_far].min(), y[~is_far].max()), weights)
    if brief.budget:
        smooth = Smooth.of(sample, rows)
    else:  # the other columns must play no part
        scores = Draft.of(sample.task.table, (), rows, brief).scores
        smooth = Smooth(scores, len(brief.given), noise_of(rows, scores, len(brief.given)))
    noise, smooth = smooth.noise**0.5, smooth._replace(scores=smooth.scores / unit)
    huber = Huber(y / unit, weights * (unit / noise) ** 2, reach := SETTINGS.huber * noise / unit)
    rows = huber.winsorised(smooth.scores)
    trends = Trends.of(sample.binned.columns, rows.target, weights, brief)
    for _ in range(_MOST_SEARCHES):
        first = Draft.of(sample.task.table, trends.directed, rows, brief)
        draft = huber.refitted(first)
        # The rows of a band that the smooth model could not see were cut short, and have come back.
        if (moved := np.abs(draft.scores - first.scores).max()) < reach:
            break
        rows = huber._replace(reach=reach + moved).winsorised(draft.scores)
    if brief.budget:
        draft, _ = smoothed(draft, smooth)
    return draft, noise, trends.against


def _deviation(values: np.ndarray, weights: np.ndarray) -> float:
    """Standard; and never 0, as it divides."""
    centred = values - np.average(values, weights=weights)
    largest = float(np.abs(centred).max()) or 1
    return largest * float(np.average((centred / largest) ** 2, weights=weights)) ** 0.5 or 1e-150


def _slope(totals: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Of `y` on the totals, as far as it is beyond doubt that a long tail makes it more than 1."""
    x, left = (each - np.average(each, weights=weights) for each in (totals, y - totals))
    if not np.ptp(totals[weights > 0]):
        return 1
    x, left = x / (size := _deviation(x, weights)), left / size
    excess = mean_of(x * left, weights, None)
    assert excess
    variance = float(excess.influence @ excess.influence)
    return 1 + max(excess.value - variance / excess.value, 0) if excess.value > 0 else 1


def _round(number: float, slack: float) -> float:
    if number - slack == number + slack:
        return float(f"{number:.15g}")
    return float(roundest(np.array([number - slack]), np.array([number + slack]))[0])


def _power(size: float) -> float:
    return float(f"1e{floor(log10(size))}")


def _decimals(number: float) -> int:
    return max(-int(Decimal(f"{number:.15g}").normalize().as_tuple().exponent), 0)


def _limits(y: np.ndarray, decimals: int) -> tuple[float, float]:
    """Round numbers around all values."""
    if not np.ptp(y):
        return float(y[0]), float(y[0])
    step = max(_power(np.ptp(y) / 20), 10.0**-decimals)
    ends = floor(y.min() / step + 1e-9) * step, ceil(y.max() / step - 1e-9) * step
    return round(ends[0], decimals), round(ends[1], decimals)
