"""One card, from the rows and any given rules to its rules with their points or amounts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.engine.binned import MEMBER
from rulelab.learners.scorecard.axes import Axis, given_axis, plain_axis
from rulelab.learners.scorecard.directions import constraints
from rulelab.learners.scorecard.grid import Columns, Line, Steps
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.points import Levels, whole_points
from rulelab.learners.scorecard.pruning import Budget
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import search
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import UNLIMITED
from rulelab.learners.scorecard.wording import banded
from rulelab.rules.bands import lines_of
from rulelab.rules.condition import Condition
from rulelab.rules.given import GivenRule
from rulelab.rules.lines import Line as Shown
from rulelab.rules.rule import Rule


class Brief(NamedTuple):
    """What is asked of a card. The directions that are `named` bind the `given` rules too; other
    columns may follow their trend. Without a `budget` there is no search."""

    given: Sequence[GivenRule]
    named: Mapping[str, int]
    follows_trends: bool
    budget: Budget | None


class Draft(NamedTuple):
    """A card whose bands have real weights, which are still to be rounded to their `worths`: points
    or amounts. The given rules are the bands at the `places`. An empty card has no steps."""

    brief: Brief
    table: Table
    found: Steps | None
    places: list[int]
    levels: Levels

    @classmethod
    def of(
        cls, sample: Sample, objective: Objective, brief: Brief, directions: np.ndarray
    ) -> "Draft":
        """`directions` are by column."""
        table, given = sample.task.table, brief.given
        plain = _plain_lines(sample, objective, directions) if brief.budget else []
        given_lines, places = _given_lines(table, given)
        if not plain and not given:
            none = np.zeros((0, 0))
            return cls(brief, table, None, [], Levels(np.zeros(0), none, np.zeros(0), none))
        if not plain:
            objective = replace(objective, ridge=SETTINGS.ridges[1])
        found = search(plain, given_lines, objective, brief.budget)
        first = sum(len(axis.steps) for line in plain for axis in line.axes)
        bands = [found.terms.index(first + place) for place in places]
        kept = constraints([rule.conditions for rule in given], brief.named, table)
        return cls(brief, table, found, bands, _levels(found, bands, given, kept))

    def points(self) -> np.ndarray:
        """Its worths as whole points."""
        if not self.found:
            return np.zeros(0, int)
        return whole_points(self.levels, SETTINGS.points_slack * self.found.fit.loss)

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
        chosen = self._steps(points) * np.isnan(self.levels.fixed) if self.found else ()
        return SETTINGS.optimism * np.count_nonzero(chosen)

    def _steps(self, worths: np.ndarray) -> np.ndarray:
        assert self.found
        return np.linalg.inv(self.found.nesting).round() @ worths


def _plain_lines(sample: Sample, objective: Objective, directions: np.ndarray) -> list[Line]:
    """One for each column. Each member of a set is a column of its own."""
    y, mass = objective.target, objective.mass
    residuals, lines = (y - np.average(y, weights=mass)) * mass, []
    for at, column in enumerate(sample.binned.columns):
        axis = plain_axis(column, directions.item(at), residuals, sample.weights)
        is_member = column.kind == MEMBER
        key = Condition(column.name, *column.reading(0, False)) if is_member else column.name
        lines.append(Line(frozenset([key]), (axis,)))
    return lines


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


def _levels(found: Steps, bands: list[int], given: Sequence[GivenRule], kept: np.ndarray) -> Levels:
    """The `given` rules are the `bands` at these places, and have `kept` for their constraints."""
    grid, terms, objective, fit = found
    curvature = objective.curvature(fit, objective.derivatives(fit.scores)[1])
    curvature = curvature[1:, 1:] - np.outer(curvature[0, 1:], curvature[0, 1:]) / curvature[0, 0]
    to_steps, fixed = np.linalg.inv(found.nesting).round(), np.full(len(terms), np.nan)
    fixed[bands] = [np.nan if rule.points is None else rule.points for rule in given]
    signed = grid.steps["sign"][terms, None] * to_steps
    bounds = np.vstack([signed[signed.any(axis=1)], kept @ np.eye(len(terms))[bands]])
    return Levels(found.nesting @ fit.weights[1:], to_steps.T @ curvature @ to_steps, fixed, bounds)
