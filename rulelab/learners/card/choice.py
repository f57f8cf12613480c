"""Which rules go on a card: those that the labels alone pay for, or those the teacher suggests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.learners.card.additive import Additive
from rulelab.learners.card.logistic import Logistic
from rulelab.learners.card.teacher import Lesson, Teacher
from rulelab.search.climb import MOST_TESTS
from rulelab.search.dense import Dense

# Beyond this many rows the labels say enough, and there is no teacher.
TAUGHT_ROWS = 10_000
MADE_UP = 3000
TREES = 60
COLUMNS = 48
RIDGE = 0.2
PRICE = 0.05
HARD = 0.5
REAL = 2000
STARTS = 3
SWEEPS = 2
OPT = 1.0
EVID = 1.0
CRISP = 20


@dataclass
class Chooser:
    """The effort of a fit is shared among its `cards`."""

    dense: Dense
    y: np.ndarray
    cards: int
    max_rules: int | None
    max_length: int | None
    rng: np.random.Generator

    def rules(self, target: int) -> Additive:
        y = (self.y == target).astype(np.float32)
        # Naming a test costs the log of the number of tests: no chance pattern can pay that.
        choices = (
            2.0 * len(self.dense.first) * np.maximum(self.dense.stop - self.dense.first - 1, 1)
        )
        plain = self._start(self.dense, Logistic(y, np.ones_like(y), RIDGE), np.log(choices))
        ignorance = plain.fit.loss
        if not self.dense.cells.size:
            return plain
        if len(y) > TAUGHT_ROWS:
            return self._improve(plain, self.max_rules)
        plain.grow(self.max_rules, 1)
        plain.revise(0)
        log_odds, tests = plain.fit.log_odds, sum(map(len, plain.bodies))
        separates = log_odds[y == 1].min() > log_odds[y == 0].max()
        if separates and CRISP * tests <= min(y.sum(), len(y) - y.sum()):
            return plain
        lesson = self._teacher.lesson(y, max(TREES // self.cards, 15))
        if plain.fit.loss + OPT * sum(map(plain.price, plain.bodies)) <= lesson.loss:
            return self._improve(plain, self.max_rules) if plain.bodies else plain
        most = min(int(EVID * (ignorance - lesson.loss)), self.max_rules or len(y))
        return self._improve(self._taught(lesson, y), most)

    @cached_property
    def _teacher(self) -> Teacher:
        made_up = MADE_UP / self.cards * min(1, 60 / len(self.dense.first))
        return Teacher(self.dense, self.y, max(int(made_up), 300), self.rng)

    def _taught(self, lesson: Lesson, y: np.ndarray) -> Additive:
        n, size = len(y), len(lesson.chances)
        real = max(n / (n + REAL), 0.2)
        mass = np.r_[np.full(n, real), np.full(size - n, (1 - real) * n / (size - n))]
        target = lesson.chances.astype(np.float32)
        target[:n] += HARD * (y - target[:n])
        kept = np.sort(np.argsort(-lesson.merits, kind="stable")[:COLUMNS])
        logistic = Logistic(target, mass.astype(np.float32), RIDGE)
        return self._start(self._teacher.dense.columns(kept), logistic, np.full(len(kept), PRICE))

    def _start(self, dense: Dense, logistic: Logistic, prices: np.ndarray) -> Additive:
        return Additive(dense, logistic, prices, min(self.max_length or MOST_TESTS, MOST_TESTS))

    def _improve(self, card: Additive, most: int | None) -> Additive:
        starts = STARTS if self.cards < 5 else 1
        card.grow(most, starts)
        for sweep in range(max(SWEEPS // self.cards, 1)):
            card.revise(starts if sweep % 2 == 0 and self.cards < 5 else 0)
            card.grow(most, starts)
        return card
