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
from rulelab.learners.scorecard.teacher import Lesson, Teacher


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
        plain, penalty = search(empty, self.budget, mdl=1)
        if _separates(plain, y):
            plain = _fewest(plain, y)
            if SETTINGS.rows_per_test * plain.tests <= loss.limiting_size(y, np.ones_like(y)):
                return plain, y
        if len(y) > SETTINGS.taught_rows:
            return plain, y
        lesson = self._teacher.lesson(y, max(SETTINGS.trees // self.cards, 3 * SETTINGS.parts))
        null_loss, plain_loss = (
            labels.pooled(card.patterns.of_row).fit(card.fit.design).loss for card in (empty, plain)
        )
        # One rule for each nat that the teacher saves on unseen labels: none for noise.
        earned = int(max(min(null_loss - lesson.loss, size), len(plain.bodies)))
        if not earned or plain_loss + SETTINGS.handicap * penalty <= lesson.loss:
            return plain, y
        kept = np.sort(np.argsort(-lesson.merits, kind="stable")[: SETTINGS.columns])
        signs = Signs(self._teacher.binned(kept), signs.residuals, directions[kept])
        taught = self._taught(lesson, y)
        budget = self.budget._replace(rules=min(earned, self.budget.rules))
        mdl = SETTINGS.taught_mdl * lesson.loss / null_loss
        card, _ = search(Additive.empty(taught.for_search(), signs), budget, mdl)
        means = lesson.means[: len(y)]
        return card, means + SETTINGS.own_label_in_slope * (y - means)

    @cached_property
    def _teacher(self) -> Teacher:
        """Fewer rows are made up the more there are of real ones, of cards and of columns."""
        most = SETTINGS.made_up
        wanted = max(most - self.sample.task.n_rows / 2, most / 3) / self.cards
        wanted *= min(1, 2 * SETTINGS.columns / len(self.sample.binned.columns))
        return Teacher(self.sample, max(int(wanted), most // 10), self.rng)

    def _taught(self, lesson: Lesson, y: np.ndarray) -> Objective:
        """The teacher's rows, real and made up, which together weigh as much as the real ones."""
        real, made_up = len(y), len(lesson.means) - len(y)
        total = float(self.sample.weights.sum())
        share = max(total / (total + SETTINGS.made_up_mass), SETTINGS.least_real)
        mass = np.r_[share * self.sample.weights, np.full(made_up, (1 - share) * total / made_up)]
        target = lesson.means.astype(np.float32)
        target[:real] += SETTINGS.own_label * (y - target[:real])
        return Objective.of(self.sample.loss, target, mass.astype(np.float32))


def _separates(card: Additive, y: np.ndarray) -> bool:
    return card.objective.loss.separates(y, card.fit.scores[card.patterns.of_row])


def _fewest(card: Additive, y: np.ndarray) -> Additive:
    """Where no error is left, further rules only share out the ridge's penalty."""
    for body in card.bodies:
        fewer = card.refitted(other for other in card.bodies if other != body)
        card = fewer if _separates(fewer, y) else card
    return card
