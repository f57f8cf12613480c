"""The test half of `discover`: what the held-out rows say of each subgroup."""

from typing import NamedTuple

import numpy as np

from rulelab.data.table import Table
from rulelab.discovery.bodies import plainest
from rulelab.discovery.outcomes import Mean
from rulelab.discovery.search import Proposal
from rulelab.rules.rule import Rule
from rulelab.statistics.exact import ALPHA
from rulelab.statistics.holm import holm


class Tested(NamedTuple):
    """`path` has the places of its parents among their outcome's proposals, and then its own.
    It covers the rows `inside`, and is set against the others of `scope`."""

    outcome: Mean
    path: tuple[int, ...]
    rule: Rule
    inside: np.ndarray
    scope: np.ndarray
    weight: float
    p: float


def held_out_tests(outcome: Mean, proposals: list[Proposal], table: Table) -> list[Tested]:
    """Each with its uncorrected p: the larger of that in its parent, or in the table, and that
    without the rows of the likely subgroups before it, so that none passes on another's rows."""
    cases, tested = outcome.split.cases & outcome.among, list[Tested]()
    left: dict[int | None, np.ndarray] = {None: cases}
    for place, (body, parent, weight) in enumerate(proposals):
        rule = Rule(plainest(body, table), outcome.label)
        inside = rule.covers(table)
        path = () if parent is None else tested[parent].path
        scope = outcome.among if parent is None else tested[parent].inside
        p = outcome.p(inside, cases & scope)
        if p <= ALPHA and (left[parent] != cases & scope).any():
            p = max(p, outcome.p(inside, left[parent]))
        left[place] = left[parent] & inside
        if p <= ALPHA * weight:
            left[parent] = left[parent] & ~inside
        tested.append(Tested(outcome, (*path, place), rule, inside, scope, weight, p))
    return tested


def confirmed(tested: list[Tested]) -> list[Tested]:
    """Those that pass after Holm's correction for them all, cores included. A core stands only
    with its parent, which must come earlier in the list."""
    passed: dict[tuple, Tested] = {}
    corrected = holm([t.p for t in tested], [t.weight for t in tested])
    for each, p in zip(tested, corrected, strict=True):
        has_parent = len(each.path) == 1 or (each.outcome, each.path[:-1]) in passed
        if p is not None and p <= ALPHA and has_parent:
            passed[each.outcome, each.path] = each._replace(p=p)
    return list(passed.values())
