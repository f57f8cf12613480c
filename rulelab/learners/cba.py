"""CBA: Liu, Hsu and Ma (1998). CBA-RG generates the rules, and CBA-CB, as M1, builds the list."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from rulelab.data.ranks import distinct_rows
from rulelab.data.task import Task
from rulelab.engine.items import Body, Items
from rulelab.engine.itemsets import Constraints
from rulelab.engine.kernel import kernel, step
from rulelab.engine.listing import Candidates, TooManyRules, mine
from rulelab.learners.base import RuleLearner
from rulelab.learners.common.association import items_of
from rulelab.learners.common.c45 import pessimistic_error
from rulelab.learners.parameters import Cap, Share, Support
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

_STRIDE = 4096  # rules tried between returns to Python, where an interrupt is seen


@dataclass(kw_only=True, eq=False, repr=False)
class CBA(RuleLearner):
    """A list of association rules by falling confidence, cut where it makes the fewest errors.

    Parameters
    ----------
    min_support, min_confidence, max_length : which rules there are; see `mine_rules`.
    max_candidates : bodies grow longer for as long as all the rules with `min_support`, whatever
        their confidence, are no more than this. Single conditions always count.
    prune : drop a rule whose pessimistic error is lower without one of its conditions.
    max_rules : cut the list no later than here.
    discretizer : how numeric columns become intervals; see `Discretizer`.
    """

    has_default_class = True

    min_support: Support = 0.01
    min_confidence: Share = 0.5
    max_candidates: Cap = 80_000
    prune: bool = False
    max_length: Cap = None
    max_rules: Cap = None
    discretizer: object = "fayyad-irani"

    def learn(self, task: Task) -> RuleModel:
        if len(task.target.classes) == 1:
            return RuleModel.counted([], task, "first-match")
        asked = self.min_support, self.min_confidence, self.max_length
        limits = Constraints.of(task.n_rows, *asked, minimal=False, twins=True)
        items = items_of(task, self.discretizer, limits.min_correct)
        items = items.only(np.flatnonzero((items.bits != items.rows.everything).any(axis=1)))
        ruleitems = frequent_ruleitems(items, limits, self.max_candidates)
        ranked = possible_rules(ruleitems, limits)
        if self.prune:
            ranked = pruned(ranked, ruleitems, items.rows.counts)
        chosen = list(islice(_database_coverage(ranked, ruleitems, items), self.max_rules))
        if chosen:  # M1's third step: up to the first rule at which the total errors are fewest
            chosen = chosen[: 1 + np.argmin([each.total_errors for each in chosen])]
        rules = tuple(_as_rule(each, items, task) for each in chosen)
        # The default class is the commonest of the rows left. A row of the prior breaks a tie.
        left = task.target.counts - sum(each.taken for each in chosen) + task.target.prior
        counts, default = tuple(task.target.counts), tuple(left / left.sum())
        return RuleModel(rules, "first-match", task.target.labels, counts, default, task.schema)


class _Chosen(NamedTuple):
    body: Body
    head: int
    taken: np.ndarray  # the rows of each class for which it is the first to hold
    total_errors: int  # of the list up to here, with its default class


def _as_rule(chosen: _Chosen, items: Items, task: Task) -> Rule:
    """Its probabilities come from all its rows, so it predicts its own class wherever it stands."""
    counts = items.class_counts(chosen.body)
    figures = tuple(counts.tolist()), int(counts[chosen.head]), counts / counts.sum()
    body, taken = items.body(chosen.body), tuple(chosen.taken.tolist())
    return Rule(body, task.target.labels[chosen.head], *figures, taken=taken)


def frequent_ruleitems(items: Items, limits: Constraints, most: int | None) -> Candidates:
    """CBA-RG's passes: each body and class with enough support, up to the last length that fits."""
    limits = limits.within(items)._replace(confidence_numerator=0)
    if most is None:
        return mine(items, limits)
    found = mine(items, limits._replace(max_length=1))
    for length in range(2, limits.max_length + 1):
        try:
            found = mine(items, limits._replace(max_length=length), max_rules=most)
        except TooManyRules:
            break
        if found.bodies.shape[1] < length:
            break
    return found


def possible_rules(ruleitems: Candidates, limits: Constraints) -> np.ndarray:
    """For each body its most confident ruleitem, if that is confident enough, by precedence:
    confidence, then support, then which was generated first."""
    correct, rows = ruleitems.correct, ruleitems.rows
    order = np.lexsort([-correct, -correct / rows])
    is_confident = correct * limits.confidence_denominator >= rows * limits.confidence_numerator
    order = order[is_confident[order]]
    _, bodies = distinct_rows(ruleitems.bodies[order])
    return order[np.sort(np.unique(bodies, return_index=True)[1])]


def pruned(ranked: np.ndarray, ruleitems: Candidates, class_counts: np.ndarray) -> np.ndarray:
    """Without each rule r whose pessimistic error is above that of some r with a condition less."""
    error_of, total = cache(pessimistic_error), int(class_counts.sum())
    keys = [(ruleitems.body(index), head) for index, head in enumerate(ruleitems.heads.tolist())]
    wrong, rows = (ruleitems.rows - ruleitems.correct).tolist(), ruleitems.rows.tolist()
    errors = dict(zip(keys, map(error_of, wrong, rows), strict=True))
    errors |= {((), head): error_of(total - n, total) for head, n in enumerate(class_counts)}

    def is_kept(body: Body, head: int) -> bool:
        return all(errors[body, head] <= errors[r, head] for r in combinations(body, len(body) - 1))

    return ranked[np.array([is_kept(*keys[index]) for index in ranked], dtype=bool)]


class _Ranked(NamedTuple):
    bodies: np.ndarray
    heads: np.ndarray
    bits: np.ndarray  # items x words
    bounds: np.ndarray  # of each class's words


def _database_coverage(
    ranked: np.ndarray, ruleitems: Candidates, items: Items
) -> Iterator[_Chosen]:
    """M1's second step. A rule that is right about a remaining row joins the list, and takes all
    that it covers."""
    rows, left, errors, place = items.rows, items.rows.everything.copy(), 0, 0
    rules = _Ranked(ruleitems.bodies[ranked], ruleitems.heads[ranked], items.bits, rows.bounds)
    while place < len(ranked) and left.any():
        stop = min(place + _STRIDE, len(ranked))
        if (place := _next_marked(rules, left, place, stop)) < stop:
            body, head = ruleitems.body(ranked[place]), rules.heads[place]
            covered = left & items.cover(body)
            left ^= covered
            taken, remaining = rows.class_counts(covered), rows.class_counts(left)
            errors += taken.sum() - taken[head]
            yield _Chosen(body, head, taken, errors + remaining.sum() - remaining.max())
            place += 1


@kernel
def _next_marked(rules: _Ranked, left: np.ndarray, start: int, stop: int) -> int:
    """The first rule from `start` that is right about a row that is left, or else `stop`."""
    place = start
    while place < stop and not _is_marked(rules, place, left):
        place += 1
    return place


@step
def _is_marked(rules: _Ranked, place: int, left: np.ndarray) -> bool:
    head, longest = rules.heads[place], rules.bodies.shape[1]
    for word in range(rules.bounds[head], rules.bounds[head + 1]):
        held, at = left[word], 0
        while held and at < longest and rules.bodies[place, at] >= 0:
            held &= rules.bits[rules.bodies[place, at], word]
            at += 1
        if held:
            return True
    return False
