"""Which rules go on a card: those that the labels alone pay for, or those a teacher suggests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.learners.scorecard.additive import Additive
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import Budget, search
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.signs import Signs, residuals_of
from rulelab.learners.scorecard.teacher import SoftLabels, Teacher


@dataclass
class Chooser:
    """Chooses the rules of each of `cards` cards for a sample."""

    sample: Sample
    cards: int
    budget: Budget
    rng: np.random.Generator

    def rules(self, y: np.ndarray, directions: np.ndarray) -> tuple[Additive, np.ndarray]:
        """The card for the target `y`, and each row's target for calibrating it."""
        binned, weights, loss = self.sample.binned, self.sample.weights, self.sample.loss
        labels = Objective.of(loss, y, weights)
        signs = Signs(binned, residuals_of(y, weights), directions)
        empty = Additive.empty(labels.for_search(), signs)
        size = loss.limiting_size(y, weights)
        if not binned.columns or size < 1.5:  # one row tells nothing
            return empty, y
        plain, penalty = search(empty, self.budget, mdl=True)
        if _separates(plain, y):
            return _fewest(plain, y), y
        if len(y) > SETTINGS.taught_rows:
            return plain, y
        soft = self._teacher.soft_labels(y, max(SETTINGS.trees // self.cards, 3 * SETTINGS.folds))
        null_loss, plain_loss = (
            labels.pooled(card.patterns.of_row).fit(card.fit.design).loss for card in (empty, plain)
        )
        # One rule for each nat that the teacher saves on unseen labels: none for noise.
        most_rules = int(max(min(null_loss - soft.loss, size), len(plain.bodies)))
        if not most_rules or plain_loss + SETTINGS.handicap * penalty <= soft.loss:
            return plain, y
        kept = np.sort(np.argsort(-soft.importances, kind="stable")[: SETTINGS.columns])
        signs = Signs(self._teacher.binned(kept), signs.residuals, directions[kept])
        taught = self._taught(soft, y)
        budget = self.budget._replace(rules=min(most_rules, self.budget.rules))
        # The teacher's answers hold little noise, so a test need not pay its description length.
        card, _ = search(Additive.empty(taught.for_search(), signs), budget, mdl=False)
        # Synthetic rows would flatten the calibration, so they have no say in it.
        return card, taught.target[: len(y)]

    @cached_property
    def _teacher(self) -> Teacher:
        """With fewer synthetic rows the more there are of real ones, of cards and of columns."""
        most = SETTINGS.synthetic
        wanted = max(most - self.sample.task.n_rows / 2, most / 3) / self.cards
        wanted *= min(1, 2 * SETTINGS.columns / len(self.sample.binned.columns))
        return Teacher(self.sample, max(int(wanted), most // 10), self.rng)

    def _taught(self, soft: SoftLabels, y: np.ndarray) -> Objective:
        """The teacher's rows, real and synthetic, which together weigh as much as the real ones."""
        weights, target = self.sample.weights, soft.means.astype(np.float32)
        target[: len(y)] += SETTINGS.own_label * (y - target[: len(y)])
        mass = np.pad(weights, (0, len(target) - len(y)), "mean") * (len(y) / len(target))
        return Objective.of(self.sample.loss, target, mass)


def _separates(card: Additive, y: np.ndarray) -> bool:
    return card.objective.loss.separates(y, card.fit.scores[card.patterns.of_row])


def _fewest(card: Additive, y: np.ndarray) -> Additive:
    """Where no error is left, further rules only share out the ridge's penalty."""
    for body in card.bodies:
        fewer = card.refitted(other for other in card.bodies if other != body)
        card = fewer if _separates(fewer, y) else card
    return card
