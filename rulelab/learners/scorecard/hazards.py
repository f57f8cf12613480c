"""A card for a time to an event, from a sample's rows to its points and its baseline hazard."""

import numpy as np

from rulelab.data.survival import Survival
from rulelab.learners.scorecard.card import Brief, Draft
from rulelab.learners.scorecard.directions import Trends
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.rules.readouts import Risks
from rulelab.rules.rule import Rule


def hazard_card(
    sample: Sample, brief: Brief, whole: Survival
) -> tuple[list[Rule], Risks, list[str]]:
    own, w = sample.task.target, sample.weights
    assert isinstance(own, Survival)
    sets = own.risk_sets(w)
    exposure = sets.hazards().cumsum()[sets.places]
    y = (own.event / np.maximum(exposure, 1e-9)).astype(np.float32)
    rows = Objective.of(sample.loss, y, (w * exposure).astype(np.float32))
    trends = Trends.of(sample.binned.columns, own.event - exposure, w, brief.named, True)
    draft = Draft.of(sample, rows, brief, trends.directions)
    points, name = draft.points(), str(whole.name or "time")
    totals = draft.totals(points)
    slope = max(float(sets.cox(totals[None], 1)[0]), 0)
    hazards, seen = sets.hazards(np.exp(slope * totals)).cumsum(), sets.events > 0
    curve = tuple(sets.times[seen].tolist()), tuple(hazards[seen].tolist())
    event, last = str(whole.event_name or "event"), float(whole.time.max())
    risks = Risks(name, event, whole.horizons, slope, *curve, last, 3)
    return draft.rules(points, name), risks, trends.against
