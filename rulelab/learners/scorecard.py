"""Scorecard: a few rules worth whole points, and a table from their total to a probability."""

from typing import Any

import numpy as np

from rulelab.data.examples import Examples
from rulelab.learners.base import RuleLearner
from rulelab.learners.card.additive import Additive, Body
from rulelab.learners.card.logistic import Logistic
from rulelab.learners.card.points import printed_chances, whole_points
from rulelab.learners.card.teacher import Lesson, Teacher
from rulelab.rules.combiners import PointsTable
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule
from rulelab.search.climb import MOST_TESTS
from rulelab.search.dense import Binned, Dense

SEARCH_ROWS = 100_000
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
OPT = 2.0
CUTS = 32
FINAL = 0


class Scorecard(RuleLearner):
    """A few rules, each worth whole points, whose total gives the probability.

    Parameters
    ----------
    max_rules : the most rules on a card. There is one card for two classes, else one for each.
    max_length : the most conditions in a rule.
    max_cuts : the most thresholds tried on a numeric column; "auto" is 32 to 255, by the rows.
    positive : of two classes, the one that the card scores; by default the rarer.
    random_state : seeds the teacher, and the sample that a large table is searched on.
    """

    def __init__(
        self,
        *,
        max_rules: int | None = 10,
        max_length: int | None = 4,
        max_cuts: int | str | None = "auto",
        positive: Any = None,
        random_state: int | None = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_length = max_length
        self.max_cuts = max_cuts
        self.positive = positive
        self.random_state = random_state

    def learn(self, examples: Examples) -> RuleModel:
        rng = np.random.default_rng(self.random_state)
        targets = examples.targets(None)
        named = None if self.positive is None else examples.class_index(self.positive)
        if len(targets) == 2:
            targets = [1 - int(np.argmax(examples.class_counts)) if named is None else named]
        rows, mass = _sample(examples, rng)
        cuts: Any = self.max_cuts
        binned = Binned(
            examples.table, rows, min(max(len(rows) // 20, CUTS), 255) if cuts == "auto" else cuts
        )
        y, dense = examples.y[rows], binned.dense
        teacher = None
        effort = 1 / len(targets)
        if dense.cells.size and len(examples.classes) > 1 and len(y) <= TAUGHT_ROWS:
            made_up = max(int(MADE_UP * effort * min(1, 60 / len(dense.cells))), 300)
            teacher = Teacher(dense, y, made_up, rng)
        rules, tables = [], []
        for target in targets:
            label = examples.labels[target]
            if len(examples.classes) == 1:
                tables.append(PointsTable(label, 0, (1.0,)))
                continue
            is_target = (y == target).astype(np.float32)
            card = self._card(dense, is_target, mass, teacher, effort)
            bodies, points, table = _finish(card, dense, label)
            tables.append(table)
            for index in np.argsort(-points, kind="stable"):
                if points[index]:
                    conditions = tuple(map(binned.condition, bodies[index]))
                    rules.append(Rule(conditions, label, weight=int(points[index])))
        return RuleModel.counted(rules, examples, "points", default=examples.prior, tables=tables)

    def _card(self, dense, y, mass, teacher, effort):
        tests = np.maximum(dense.stop - dense.first - 1, 1)
        prices = np.log(2.0 * tests * len(tests))
        plain = self._search(
            dense, Logistic(y, mass, RIDGE), prices, effort if teacher is None else 0
        )
        if teacher is None:
            return plain
        lesson = teacher.lesson(y, int(TREES * max(effort, 0.25)))
        if (
            plain.fit.loss
            + OPT * max(sum(map(len, plain.bodies)), 1)
            - 3 * (not plain.bodies) * 1.3
            <= lesson.loss
        ):
            if FINAL:
                for _ in range(2):
                    plain.revise(STARTS)
                    plain.grow(self.max_rules, STARTS)
            return plain
        n, size = len(y), len(lesson.chances)
        real = max(n / (n + REAL), 0.2)
        weight = np.r_[np.full(n, real), np.full(size - n, (1 - real) * n / (size - n))]
        target = lesson.chances.astype(np.float32)
        target[:n] += HARD * (y - target[:n])
        kept = np.sort(np.argsort(-lesson.merits, kind="stable")[:COLUMNS])
        logistic = Logistic(target, weight.astype(np.float32), RIDGE)
        return self._search(
            teacher.dense.columns(kept), logistic, np.full(len(kept), PRICE), effort
        )

    def _search(self, dense, logistic, prices, effort):
        card = Additive(dense, logistic, prices, min(self.max_length or MOST_TESTS, MOST_TESTS))
        if len(dense.cells):
            card.grow(self.max_rules, STARTS if effort > 0.2 else 1)
            for sweep in range(max(round(SWEEPS * effort), 1)):
                card.revise(STARTS if sweep % 2 == 0 and effort > 0.2 else 0)
                card.grow(self.max_rules, STARTS if effort > 0.2 else 1)
        return card


def _finish(card, dense, label):
    by_cover = {}
    for body in card.bodies:
        cover = dense.cover(body)
        for test in body:
            shorter = tuple(t for t in body if t != test)
            if np.array_equal(dense.cover(shorter), cover):
                body = shorter
        if body and cover.any():
            by_cover.setdefault(cover.tobytes(), body)
    bodies = list(by_cover.values())
    design = np.array([card.dense.cover(body) for body in [(), *bodies]], dtype=np.float32)
    fit = card.logistic.fit(design, card.fit.weights if len(bodies) == len(card.bodies) else None)
    points = whole_points(design, fit.weights, card.logistic)
    totals = points @ design[1:]
    norm = max(np.linalg.norm(points), 1)
    line = card.logistic.fit(
        np.array([design[0], totals / norm]),
        np.array([fit.weights[0], np.linalg.norm(fit.weights[1:])]),
    ).weights
    lowest = int(points[points < 0].sum())
    every = np.arange(lowest, points[points > 0].sum() + 1)
    rows = np.bincount((totals - lowest).astype(int), card.logistic.mass, len(every))
    return (
        bodies,
        points,
        PointsTable(label, lowest, printed_chances(line[0] + line[1] * every / norm, rows)),
    )


def _sample(examples, rng):
    """Up to SEARCH_ROWS rows, as even among the classes as can be, and how many each stands for."""
    counts = examples.class_counts
    if examples.n_rows <= SEARCH_ROWS:
        return np.arange(examples.n_rows), np.ones(examples.n_rows, dtype=np.float32)
    ordered = np.sort(counts)
    cap = int(np.max((SEARCH_ROWS - np.cumsum(ordered) + ordered) / np.arange(len(counts), 0, -1)))
    share = np.minimum(cap / counts, 1)[examples.y]
    rows = np.flatnonzero(rng.random(examples.n_rows) < share)
    mass = 1 / share[rows]
    return rows, (mass / mass.mean()).astype(np.float32)
