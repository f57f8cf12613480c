"""Scorecard: a few rules worth whole points, and a table from their total to a probability."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rulelab.data.task import Task
from rulelab.errors import warn
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Class, Cuts, Directions, Seed
from rulelab.learners.scorecard.choice import Chooser
from rulelab.learners.scorecard.points import points_table, whole_points
from rulelab.learners.scorecard.polish import polished
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import Budget
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.signs import clear_direction, named_directions
from rulelab.learners.scorecard.wording import conditions, in_order
from rulelab.progress import tracked
from rulelab.rules.combiners import PointsTable
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class Scorecard(RuleLearner):
    """A few rules, each worth whole points, whose total gives the probability.

    Parameters
    ----------
    max_conditions : the most conditions on a card. Here and in a rule, a range counts as two.
    max_rules : the most rules on a card. There is one card for two classes, else one for each.
    max_length : the most conditions in a rule.
    monotonic : by column, 1 if the card's probability may only rise with it, -1 if only fall, or
        0 for either. "auto", and a column left out, follow a clear trend; None sets no direction.
    max_cuts : the most thresholds tried on a numeric column; "auto" is 32 to 255, by the rows.
    search_rows : a larger table is searched on a sample of this many rows; None never samples.
    positive : of two classes, the one that the card scores; by default the rarer.
    random_state : seeds the teacher, and the sample that a large table is searched on.
    """

    follows_positive = True

    max_conditions: Cap = 20
    max_rules: Cap = 10
    max_length: Cap = 3
    monotonic: Directions = "auto"
    max_cuts: Cuts = "auto"
    search_rows: Cap = 100_000
    positive: Class = None
    random_state: Seed | None = 0

    def fit(  # type: ignore[override]
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Weights are relative: their unit does not matter. Rules still count rows. Rows with the
        same value in `groups` are less evidence the more they are alike."""
        return self._fit(self._task(X, y, sample_weight, groups))

    def learn(self, examples: Task) -> RuleModel:
        targets = self._targets(examples)
        named = named_directions(self.monotonic, examples)
        if len(examples.classes) == 1:
            certain = PointsTable(examples.labels[0], 0, (1.0,))
            return RuleModel.counted([], examples, "points", tables=[certain])
        chooser = self._chooser(examples, len(targets))
        cards = [self._card(examples, t, chooser, named) for t in tracked(targets, "card")]
        rules, tables = [rule for own, _ in cards for rule in own], [table for _, table in cards]
        evidence = chooser.sample.weights.sum()
        if (
            not rules
            and examples.weights is not None
            and evidence < chooser.sample.task.n_rows / 2 + 1
        ):
            warn(
                f"Scorecard takes weights as relative, and these rows as the evidence of "
                f"{evidence:,.0f}. If the weights count repeats, repeat the "
                "rows instead"
            )
        prior = examples.class_weights / examples.class_weights.sum()
        return RuleModel.counted(rules, examples, "points", default=prior, tables=tables)

    def _targets(self, task: Task) -> list[int]:
        """The classes that get a card. Of two that are equally rare, the later."""
        named = task.targets(self.positive)
        if len(task.classes) != 2:
            return task.targets(None)
        return [1 - int(np.argmax(task.class_counts))] if self.positive is None else named

    def _chooser(self, examples: Task, cards: int) -> Chooser:
        rng = np.random.default_rng(self.random_state)
        length = min(filter(None, [self.max_length, self.max_conditions, SETTINGS.longest]))
        budget = Budget(self.max_rules or np.inf, self.max_conditions or np.inf, length)
        return Chooser(
            Sample.of(examples, self.search_rows, self.max_cuts, rng), cards, budget, rng
        )

    def _card(
        self, examples: Task, target: int, chooser: Chooser, named: dict[str, int]
    ) -> tuple[list[Rule], PointsTable]:
        sample, label = chooser.sample, examples.labels[target]
        y = (sample.task.y == target).astype(np.float32)
        directions = np.zeros(len(sample.binned.columns), dtype=int)
        for place, column in enumerate(sample.binned.columns if self.monotonic is not None else ()):
            trend = clear_direction(column, y, sample.weights)
            directions[place] = named.get(column.name, trend)
            if directions[place] * trend < 0:
                way = "rises" if trend > 0 else "falls"
                warn(
                    f"the card is for the class {label!r}, whose rate {way} with {column.name!r}, "
                    "against the direction that was given. If that is about the other class, name "
                    "it as positive"
                )
        card, taught = chooser.rules(y, directions)
        card = polished(card, sample.task, examples, target)
        points = whole_points(card.fit, card.logistic)
        worths = {body: int(p) for body, p in zip(card.bodies, points, strict=True) if p}
        directed = [name for name, direction in named.items() if direction]
        rules = [
            Rule(conditions(card.binned, b, examples.table, directed), label, weight=worths[b])
            for b in in_order(card.binned, worths)
        ]
        whole = sample.as_whole(taught, y).pooled(card.patterns.of_row)
        return rules, points_table(label, points, card.fit.design[1:], whole)
