"""Scorecard: lines of bands worth whole points, and a table from their total to a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.positive import renumbered
from rulelab.data.table import Frame
from rulelab.data.target import Label
from rulelab.data.task import Task
from rulelab.errors import InputError, listing, warn
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Class
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.calibration import Calibration, points_tables
from rulelab.learners.scorecard.card import Draft
from rulelab.learners.scorecard.directions import Directed, Trends, named_directions
from rulelab.learners.scorecard.learner import CardLearner, one_thread
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.progress import tracked
from rulelab.rules.combiners import PointsTable
from rulelab.rules.given import GivenRule
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally


@dataclass(kw_only=True, eq=False, repr=False)
class Scorecard(CardLearner, RuleLearner):
    """Lines of bands, each worth whole points, whose total gives the probability.

    Parameters
    ----------
    max_lines : the most lines on a card, each a column or a set of columns. There is one card for
        two classes, else one for each.
    rules : a list of rules to fit the points of, in place of a search. Each is a text, or a mapping
        with `if` and either fixed `points` or the class to `predict` whatever the total.
    grow : whether to search for further lines around those rules.
    max_conditions : the most conditions on a card. A number's rules are then cuts that add up.
    max_rules : the most rules on a card: bands whose points are not 0.
    max_length : the most columns in a line.
    monotonic : by column, 1 if the card's probability may only rise with it, -1 if only fall, or
        0 for either. "auto", and a column left out, follow a clear trend; None sets no direction.
    max_cuts : the most thresholds tried on a numeric column; "auto" is 64 to 255, by the rows.
    search_rows : a larger table is searched on a sample of this many rows; None never samples.
    positive : of two classes, the one that the card scores; by default the rarer.
    random_state : seeds the sample that a large table is searched on.
    """

    follows_positive = True
    former_defaults: ClassVar[dict[str, object]] = {"max_lines": None, "rules": None, "grow": False}

    positive: Class = None

    def fit(  # type: ignore[override]
        self,
        X: Frame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Weights are relative: their unit does not matter. Rules still count rows. Rows with the
        same value in `groups` are less evidence the more they are alike."""
        return self._fit(self._task(X, y, sample_weight, groups))

    def learn(self, task: Task) -> RuleModel:
        targets = self._targets(task)
        brief = self._brief(task)
        if len(task.target.classes) == 1:
            certain = PointsTable(task.target.labels[0], 0, (1.0,))
            return RuleModel.counted([], task, "points", tables=[certain])
        sample = self._sample(task)
        with one_thread():
            cards = [self._card(sample, brief, head, task) for head in tracked(targets, "card")]
        rules, curves = [rule for own, _ in cards for rule in own], [curve for _, curve in cards]
        prior = Tally(task).prior
        mass = sample.weights * sample.stands_for
        tables = points_tables(curves, prior[targets], mass)
        if not rules:
            self._warn_if_counts(task, sample)
        policies = [Rule(r.conditions, r.predict) for r in brief.given if r.predict is not None]
        return RuleModel.counted(
            rules, task, "points", default=prior, tables=tables, policies=policies
        )

    def settled_positive(self, task: Task) -> Label | None:
        """The class that the directions are about, if any are given, checked as `fit` checks it."""
        if not isinstance(self.monotonic, dict):
            return None
        task = Task.of(task.X, task.target.series)
        (target,), sample = self._targets(task), self._sample(task)
        brief = Brief((), named_directions(self.monotonic, task), True, None)
        is_own, label = (sample.task.y == target).astype(np.float32), task.target.labels[target]
        self._directions(sample, is_own, label, brief, task)
        return label

    def _targets(self, task: Task) -> list[int]:
        """The classes that get a card."""
        named = task.target.to_learn(self.positive)
        if len(task.target.classes) == 2:
            return named if len(named) == 1 else task.target.heads
        if len(named) < (classes := len(task.target.classes)):
            warn(
                f"each of the {classes} classes gets a card. For one against the rest, "
                f"fit on y == {self.positive!r}, or pass --positive"
            )
        return task.target.to_learn(None)

    def _card(
        self, sample: Sample, brief: Brief, head: int, task: Task
    ) -> tuple[list[Rule], Calibration]:
        y, label = (sample.task.y == head).astype(np.float32), task.target.labels[head]
        columns = self._directions(sample, y, label, brief, task)
        own = brief._replace(given=_on_card(brief.given, label, len(task.target.classes)))
        draft = Draft.of(
            sample.task.table, columns, Objective.of(sample.loss, y, sample.weights), own
        )
        rules, totals = draft.rules(points := draft.points(), label), draft.totals(points)
        worths, rows = np.array([rule.weight for rule in rules], int), sample.as_whole(y)
        return rules, Calibration.of(label, worths, totals, rows, draft.optimism(points))

    def _directions(
        self, sample: Sample, y: np.ndarray, label: Label, brief: Brief, whole: Task
    ) -> Directed:
        """For each column, the direction that was given, or else that of a clear trend."""
        trends = Trends.of(sample.binned.columns, y, sample.weights, brief)
        if against := [*map(repr, trends.against)]:
            problem = (
                f"the card is for the class {label!r}, whose rate goes against the direction "
                f"given for {listing(against)}"
            )
            if trends.given @ trends.clear < 0 and not self._knows_its_class(whole):
                raise InputError(
                    f"{problem}. Name the class that the directions are about, with --positive or "
                    "positive=. scikit-learn's ensembles, and cross_val_predict without n_jobs=1, "
                    "call the classes 0 and 1"
                )
            warn(problem)
        return trends.directed

    def _knows_its_class(self, task: Task) -> bool:
        """Not if it is hidden, or is the rarer by no more than another sample would turn round."""
        if self.positive is None:
            return np.ptp(task.target.counts) > task.n_rows**0.5
        return renumbered(self.positive, task.target.classes)[1]


def _on_card(given: Sequence[GivenRule], label: Label, classes: int) -> list[GivenRule]:
    """Of two classes, points for one are points against the other."""
    return [
        rule if rule.card in (None, label) else rule._replace(points=rule.points and -rule.points)
        for rule in given
        if rule.predict is None and (rule.card in (None, label) or classes == 2)
    ]
