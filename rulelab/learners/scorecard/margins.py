"""A prediction interval, from the residuals of rows that a card did not see."""

import numpy as np

from rulelab.data.target import Number
from rulelab.learners.scorecard.amounts import AmountCard
from rulelab.learners.scorecard.card import Brief
from rulelab.learners.scorecard.sample import Sample
from rulelab.rules.readouts import Margins


def unseen_margins(sample: Sample, brief: Brief, card: AmountCard, whole: Number) -> Margins:
    said = card.amounts.predicted(card.draft.totals(card.worths))
    cut = round(float(np.median(said)), card.amounts.decimals)
    left = sample.task.y - said
    below, above = np.abs(np.quantile(left, [0.05, 0.95])).round(card.amounts.decimals).tolist()
    return Margins((cut,), (below, below), (above, 2 * above), 0.0 if whole.y.min() >= 0 else None)
