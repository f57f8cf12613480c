"""A card for a time to an event, from a sample's rows to its points and its baseline hazard."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from rulelab.data.survival import Survival
from rulelab.errors import InputError
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.calibration import shrunk_slope
from rulelab.learners.scorecard.card import Draft
from rulelab.learners.scorecard.directions import Trends
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.smooth import Smooth
from rulelab.learners.scorecard.smoothing import smoothed
from rulelab.rules.profile import band_cuts
from rulelab.rules.readouts import Risks
from rulelab.rules.rule import Rule
from rulelab.statistics.survival import RiskSets, stepped

_MOST_TIMES = 500  # at which the baseline is kept
_BANDS, _ROWS_TO_A_BAND = 4, 30
_DECIMALS = 3  # of a risk, and more for a rare event


class HazardCard(NamedTuple):
    """`against` is as for `Trends`."""

    rules: list[Rule]
    risks: Risks
    against: list[str]

    @classmethod
    def of(cls, sample: Sample, brief: Brief, whole: Survival) -> "HazardCard":
        """The search holds the baseline of a smooth model fixed. Cox's model of the total then
        gives the slope."""
        target = sample.task.target
        assert isinstance(target, Survival)
        sets = target.risk_sets(sample.weights)
        rows = _exposed(sample, sets, 1)
        trends = Trends.of(sample.binned.columns, sets.residuals, sample.weights, brief)
        if brief.budget:
            smooth = Smooth.of(sample, rows)
            rows = _exposed(sample, sets, np.exp(smooth.scores))
        draft = Draft.of(sample.task.table, trends.directed, rows, brief)
        if brief.budget:
            draft, optimism = smoothed(draft, smooth)
        points, name = draft.points(), str(whole.name or "time")
        totals, event = draft.totals(points), str(whole.event_name or "event")
        slope = _slope(sets, totals, points, optimism if brief.budget else draft.optimism(points))
        times = _times(sets, whole.horizons)
        hazards = _baseline(slope * totals, sets.weights, _mean_risks(sets, totals, times))
        curve = tuple(times.tolist()), tuple(float(f"{hazard:.6g}") for hazard in hazards)
        rarest = min((risk for risk in sets.risk(whole.horizons) if risk > 0), default=1)
        decimals = int(np.clip(1 - np.floor(np.log10(rarest)), _DECIMALS, 9))
        risks = Risks(name, event, whole.horizons, slope, *curve, float(whole.time.max()), decimals)
        return cls(draft.rules(points, name), risks, trends.against)


def _exposed(sample: Sample, sets: RiskSets, ratios: np.ndarray | float) -> Objective:
    """Each row's event against the baseline hazard that it lived through."""
    exposure = np.maximum(sets.hazards(ratios).cumsum()[sets.places], 1e-9).astype(np.float32)
    return Objective.of(sample.loss, sets.is_event / exposure, sample.weights * exposure)


def _slope(sets: RiskSets, totals: np.ndarray, points: np.ndarray, optimism: float) -> float:
    # Scaled so that the slope bears the same ridge as the weights did.
    scaled = totals / (size := max(float(np.linalg.norm(points)), 1))

    def cost(slope: float) -> float:
        return sets.efron_loss(slope * scaled) + SETTINGS.ridges[0] * slope**2 / 2

    slope = minimize_scalar(cost, (0, 1), tol=1e-4).x
    saved = sets.efron_loss(0 * scaled) - sets.efron_loss(slope * scaled)
    if (shrunk := shrunk_slope(slope, saved, optimism)) is None:
        raise InputError(
            "a card's points rise with the risk, but the event is rarer where the fixed points are "
            "higher. Turn their signs round"
        )
    return float(f"{shrunk / size:.6g}")


def _times(sets: RiskSets, horizons: tuple[float, ...]) -> np.ndarray:
    """Those of the events. Of very many, evenly spread ones and the horizons."""
    times, events = sets.times[sets.events > 0], sets.events[sets.events > 0]
    if len(times) <= _MOST_TIMES:
        return times
    kept = (events.cumsum() / events.sum()).searchsorted(np.linspace(0, 1, _MOST_TIMES))
    return np.union1d(times[kept.clip(max=len(times) - 1)], horizons)


def _mean_risks(sets: RiskSets, totals: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The mean of the Kaplan-Meier risks of a few bands of the total. One curve for all rows would
    be too low if those at high risk are censored sooner, as new customers are."""
    cuts = band_cuts(np.sort(totals).astype(float), _ROWS_TO_A_BAND, bands=_BANDS)
    bands, risks = np.searchsorted(cuts, totals), np.zeros(len(times))
    for band in np.unique(bands):
        own = replace(sets, weights=sets.weights * (bands == band))
        risks += stepped(own.times, 1 - own.survival, times) * own.weights.sum()
    return risks / sets.weights.sum()


def _baseline(scores: np.ndarray, weights: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """The cumulative hazards at which rows of these log hazard ratios have these mean risks.
    Breslow's estimate misses them wherever the hazards are not quite proportional."""
    distinct, places = np.unique(scores, return_inverse=True)
    shares, logs = np.bincount(places, weights) / weights.sum(), np.zeros(len(risks))
    for step in 32 / 2.0 ** np.arange(30):  # bisection
        means = shares @ -np.expm1(-np.exp(distinct.clip(-50, 50)[:, None] + logs))
        logs += np.where(means < risks.clip(max=1 - 1e-4), step, -step)
    return np.exp(logs) * (risks > 0)
