"""One card, from the rows and any given rules to its rules with their points or amounts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.engine.binned import MEMBER, BinnedColumn
from rulelab.learners.scorecard.axes import Axis, given_axis, plain_axis
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.directions import Directed, constraints
from rulelab.learners.scorecard.grid import Columns, Line, Steps
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.points import Levels, whole_points
from rulelab.learners.scorecard.search import search
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import UNLIMITED
from rulelab.learners.scorecard.wording import banded
from rulelab.rules.bands import lines_of
from rulelab.rules.condition import Condition
from rulelab.rules.given import GivenRule
from rulelab.rules.lines import Line as Shown
from rulelab.rules.rule import Rule


class Draft(NamedTuple):
    """A card whose bands have real weights, which are still to be rounded to their `worths`: points
    or amounts. It was searched on the `columns`, and an empty one `found` no steps. Smaller points
    may lose `slack` nats."""

    table: Table
    columns: Directed
    brief: Brief
    found: Steps | None = None
    given_steps: Sequence[int] = ()
    slack: float = 0

    @classmethod
    def of(cls, table: Table, columns: Directed, objective: Objective, brief: Brief) -> "Draft":
        plain = _plain_lines(columns, objective) if brief.budget else []
        given_lines, places = _given_lines(table, brief.given)
        if not plain and not brief.given:
            return cls(table, columns, brief)
        if not plain:
            objective = replace(objective, ridge=SETTINGS.ridges[1])
        found = search(plain, given_lines, objective, brief.budget)
        first = sum(len(axis.steps) for line in plain for axis in line.axes)
        given = [first + place for place in places]
        return cls(table, columns, brief, found, given, SETTINGS.points_slack * found.fit.loss)

    def refitted(self, objective: Objective) -> "Draft":
        """The same bands, on other rows."""
        if not self.found:
            return self
        found = self.found._replace(objective=replace(objective, ridge=self.found.objective.ridge))
        return self._replace(found=found.refitted(found.terms, found.fit.weights))

    @property
    def scores(self) -> np.ndarray:
        """Of each row, before any rounding."""
        return self.found.fit.scores if self.found else np.zeros(self.table.n_rows, np.float32)

    @property
    def places(self) -> list[int]:
        """Of the given rules, among the bands."""
        return [*map(self.found.terms.index, self.given_steps)] if self.found else []

    @property
    def weights(self) -> np.ndarray:
        """Of the bands."""
        return self.found.nesting @ self.found.fit.weights[1:] if self.found else np.zeros(0)

    @property
    def fixed(self) -> np.ndarray:
        """Each band's worth if it was given, or else NaN."""
        fixed = np.full(len(self.weights), np.nan)
        fixed[self.places] = [np.nan if r.points is None else r.points for r in self.brief.given]
        return fixed

    def levels(self) -> Levels:
        if not self.found:
            return Levels(self.weights, np.zeros((0, 0)), self.fixed, np.zeros((0, 0)))
        grid, terms, objective, fit = self.found
        curvature = objective.curvature(fit, objective.derivatives(fit.scores)[1])
        shared = np.outer(curvature[0, 1:], curvature[0, 1:]) / curvature[0, 0]
        to_steps = np.linalg.inv(self.found.nesting).round()
        curvature = to_steps.T @ (curvature[1:, 1:] - shared) @ to_steps
        signed = grid.steps["sign"][terms, None] * to_steps
        kept = constraints([r.conditions for r in self.brief.given], self.brief.named, self.table)
        bounds = np.vstack([signed[signed.any(axis=1)], kept @ np.eye(len(terms))[self.places]])
        return Levels(self.weights, curvature, self.fixed, bounds)

    def points(self) -> np.ndarray:
        """Its worths as whole points."""
        return whole_points(self.levels(), self.slack) if self.found else np.zeros(0, int)

    def rules(self, worths: np.ndarray, label: Label) -> list[Rule]:
        if not self.found:
            return []
        given, named, _, budget = self.brief
        bands = [(r.conditions, worths[at]) for r, at in zip(given, self.places, strict=True)]
        directed = [name for name, direction in named.items() if direction]
        adds_up = budget is not None and budget.conditions < UNLIMITED
        bands += banded(self.found, worths, self.table, directed, adds_up)
        return [Rule(body, label, weight=own) for body, own in bands]

    def totals(self, worths: np.ndarray) -> np.ndarray:
        """Of each row of the sample."""
        if not self.found:
            return np.zeros(self.table.n_rows, worths.dtype)
        steps = self._steps(worths)
        if worths.dtype.kind == "i":
            return (steps.astype(np.float32) @ self.found.fit.design[1:]).astype(int)
        return sum(map(np.multiply, steps, self.found.fit.design[1:]), np.zeros(self.table.n_rows))

    def optimism(self, points: np.ndarray) -> float:
        """The nats that its chosen steps take from the loss by chance alone."""
        chosen = self._steps(points) * np.isnan(self.fixed) if self.found else ()
        return SETTINGS.optimism * np.count_nonzero(chosen)

    def _steps(self, worths: np.ndarray) -> np.ndarray:
        assert self.found
        return np.linalg.inv(self.found.nesting).round() @ worths


def key_of(column: BinnedColumn) -> str | Condition:
    """As in a line's `columns`. Each member of a set is a column of its own."""
    is_member = column.kind == MEMBER
    return Condition(column.name, *column.reading(0, False)) if is_member else column.name


def _plain_lines(columns: Directed, rows: Objective) -> list[Line]:
    """One for each column."""
    residuals = (rows.target - np.average(rows.target, weights=rows.mass)) * rows.mass
    return [
        Line(frozenset([key_of(column)]), (plain_axis(column, direction, residuals, rows.mass),))
        for column, direction in columns
    ]


def _given_lines(table: Table, given: Sequence[GivenRule]) -> tuple[list[Line], np.ndarray]:
    """With the place of each rule among their steps."""
    rules = {at: Rule(rule.conditions, "") for at, rule in enumerate(given)}
    axes = defaultdict[Columns, dict[tuple[int, ...], Axis]](dict)
    for line in lines_of(rules, table.schema):
        for chain in _chains(line, table):
            sizes = [sum(len(test.parts) for test in rules[at].conditions) for at in chain]
            axis = given_axis([rules[at].covers(table) for at in chain], sizes)
            tests = rules[chain[0]].conditions
            axes[frozenset(t if t.op == "contains" else t.column for t in tests)][chain] = axis
    order = [at for own in axes.values() for chain in own for at in chain]
    return [Line(key, tuple(own.values())) for key, own in axes.items()], np.argsort(order)


def _chains(line: Shown, table: Table) -> list[tuple[int, ...]]:
    """A line's rules. Those that lead from a number's band of 0 to either end go together, so that
    they are smoothed as the search would have, and a card that is not edited comes back."""
    held = [band.rules for band in line.bands[:-1]]  # the last is that of missing values
    numbers = [at for own in held for at in own]
    is_ordered = len(line.columns) == 1 and table.schema[line.columns[0]] in ("numeric", "date")
    chains = []
    if is_ordered and () in held and len(set(numbers)) == len(numbers) == sum(map(bool, held)):
        ends = ([own[0] for own in takewhile(bool, way)] for way in (held, held[::-1]))
        chains = [tuple(reversed(end)) for end in ends if end]
    chained = {at for chain in chains for at in chain}
    return chains + [(at,) for at in line.rules if at not in chained]
