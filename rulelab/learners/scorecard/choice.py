"""Which rules go on a card: those that the labels alone pay for, or those a teacher suggests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.learners.scorecard.additive import Additive
from rulelab.learners.scorecard.logistic import Logistic
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import Budget, search
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.signs import Signs, leans_of
from rulelab.learners.scorecard.teacher import Lesson, Teacher


@dataclass
class Chooser:
    """Chooses the rules of each of `cards` cards for a sample."""

    sample: Sample
    cards: int
    budget: Budget
    rng: np.random.Generator

    def rules(self, y: np.ndarray, directions: np.ndarray) -> tuple[Additive, np.ndarray]:
        """The card for the class that `y` marks, and each row's target for calibrating it."""
        binned, weights = self.sample.binned, self.sample.weights
        labels = Logistic(y, weights, SETTINGS.ridge)
        signs = Signs(binned, leans_of(y, weights), directions)
        empty = Additive.empty(labels.balanced(), signs)
        rarer = min(weights @ y, weights @ (1 - y))
        if not binned.columns or rarer < 1.5:  # one row of a class tells nothing
            return empty, y
        plain, price = search(empty, self.budget, naming=1)
        if _separates(plain, y):
            plain = _fewest(plain, y)
            if SETTINGS.rows_per_test * plain.tests <= min(y.sum(), (1 - y).sum()):
                return plain, y
        if len(y) > SETTINGS.taught_rows:
            return plain, y
        lesson = self._teacher.lesson(y, max(SETTINGS.trees // self.cards, 3 * SETTINGS.parts))
        ignorance, loss = (
            labels.pooled(card.patterns.of_row).fit(card.fit.design).loss for card in (empty, plain)
        )
        # One rule for each nat that the teacher saves on unseen labels: none for noise.
        earned = int(max(min(ignorance - lesson.loss, rarer), len(plain.bodies)))
        if not earned or loss + SETTINGS.handicap * price <= lesson.loss:
            return plain, y
        kept = np.sort(np.argsort(-lesson.merits, kind="stable")[: SETTINGS.columns])
        signs = Signs(self._teacher.binned(kept), signs.leans, directions[kept])
        taught = self._taught(lesson, y)
        budget = self.budget._replace(rules=min(earned, self.budget.rules))
        naming = SETTINGS.taught_naming * lesson.loss / ignorance
        card, _ = search(Additive.empty(taught.balanced(), signs), budget, naming)
        chances = lesson.chances[: len(y)]
        return card, chances + SETTINGS.own_label_in_slope * (y - chances)

    @cached_property
    def _teacher(self) -> Teacher:
        """Fewer rows are made up the more there are of real ones, of cards and of columns."""
        most = SETTINGS.made_up
        wanted = max(most - self.sample.task.n_rows / 2, most / 3) / self.cards
        wanted *= min(1, 2 * SETTINGS.columns / len(self.sample.binned.columns))
        return Teacher(self.sample, max(int(wanted), most // 10), self.rng)

    def _taught(self, lesson: Lesson, y: np.ndarray) -> Logistic:
        """The teacher's rows, real and made up, which together weigh as much as the real ones."""
        real, made_up = len(y), len(lesson.chances) - len(y)
        total = float(self.sample.weights.sum())
        share = max(total / (total + SETTINGS.made_up_worth), SETTINGS.least_real)
        mass = np.r_[share * self.sample.weights, np.full(made_up, (1 - share) * total / made_up)]
        target = lesson.chances.astype(np.float32)
        target[:real] += SETTINGS.own_label * (y - target[:real])
        return Logistic(target, mass.astype(np.float32), SETTINGS.ridge)


def _separates(card: Additive, y: np.ndarray) -> bool:
    log_odds = card.fit.log_odds[card.patterns.of_row]
    return log_odds[y == 1].min() > log_odds[y == 0].max()


def _fewest(card: Additive, y: np.ndarray) -> Additive:
    """Where no error is left, further rules only share out the ridge's penalty."""
    for body in card.bodies:
        fewer = card.refitted(other for other in card.bodies if other != body)
        card = fewer if _separates(fewer, y) else card
    return card
