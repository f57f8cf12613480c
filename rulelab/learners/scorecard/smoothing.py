"""A card that was searched on noisy rows, drawn again along a smooth model where that is better."""

import numpy as np

from rulelab.learners.scorecard.card import Draft, key_of
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.smooth import Smooth

_SHARES = np.linspace(0, 1, 11, dtype=np.float32)


def smoothed(draft: Draft, smooth: Smooth) -> tuple[Draft, float]:
    """With its optimism in nats. The two models are averaged by Mallows' criterion (Hansen 2007),
    and a card on the draft's own columns is fitted to that average, which has no noise. Sharp steps
    give the smooth model no share, and then the draft stands."""
    if not (found := draft.found) or not found.terms:
        return draft, 0
    rows, steps = found.objective, SETTINGS.step_optimism * len(found.terms)
    offers = [share * smooth.scores + (1 - share) * found.fit.scores for share in _SHARES]
    optimism = _SHARES * smooth.freedom + (1 - _SHARES) * steps
    best = int(np.argmin([rows.loss.value(rows.target, rows.mass, s) for s in offers] + optimism))
    if _SHARES[best] < SETTINGS.least_smoothing:
        return draft, steps
    mass, brief = rows.mass * np.float32(SETTINGS.smoothed_mass), draft.brief
    aim = Objective.of(rows.loss, rows.loss.inverse_link(offers[best]), mass)
    assert brief.budget
    budget = brief.budget._replace(length=max(map(len, found.columns)))
    used = frozenset().union(*found.columns)
    columns = [(c, way) for c, way in draft.columns if c.name in used or key_of(c) in used]
    again = Draft.of(draft.table, columns, aim, brief._replace(budget=budget))
    return again._replace(slack=draft.slack * SETTINGS.smoothed_mass), float(optimism[best])
