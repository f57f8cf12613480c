"""A card for a number, from a sample's rows to its base and its round amounts."""

from typing import NamedTuple

import numpy as np

from rulelab.data.target import Number
from rulelab.learners.scorecard.card import Brief, Draft
from rulelab.learners.scorecard.directions import Trends
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.points import exact_worths
from rulelab.learners.scorecard.sample import Sample
from rulelab.rules.readouts import Amounts
from rulelab.rules.rule import Rule


class AmountCard(NamedTuple):
    draft: Draft
    worths: np.ndarray
    amounts: Amounts
    against: list[str]

    @classmethod
    def of(cls, sample: Sample, brief: Brief, whole: Number) -> "AmountCard":
        y, w = sample.task.y, sample.weights
        mean = np.average(y, weights=w)
        sd = np.sqrt(np.average((y - mean) ** 2, weights=w)) or 1.0
        z = ((y - mean) / sd).astype(np.float32)
        trends = Trends.of(sample.binned.columns, z, w, brief.named, brief.follows_trends)
        draft = Draft.of(sample, Objective.of(sample.loss, z, 2 * w), brief, trends.directions)
        digits = 1 - int(np.floor(np.log10(sd / 2)))
        worths = exact_worths(draft.levels, sd)
        worths = np.where(np.isnan(draft.levels.fixed), worths.round(digits), worths)
        base = round(float(np.average(y - draft.totals(worths), weights=w)), digits)
        name = str(whole.name or "y")
        least, most = (round(float(v), max(digits, 0)) for v in (whole.y.min(), whole.y.max()))
        given = (np.format_float_positional(rule.points or 0) for rule in brief.given)
        decimals = max([digits, 0, *(len(text.partition(".")[2]) for text in given)])
        return cls(draft, worths, Amounts(name, base, least, most, decimals), trends.against)

    @property
    def rules(self) -> list[Rule]:
        return self.draft.rules(self.worths, self.amounts.target)
