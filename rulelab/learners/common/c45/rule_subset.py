"""C4.5rules' choice among one class's rules: the subset with the shortest description."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from rulelab.engine.bitset import assign, popcount
from rulelab.engine.description_length import THEORY_WEIGHT, exception_bits
from rulelab.engine.kernel import kernel, step
from rulelab.engine.rows import Rows

_MOST_TRIED_IN_FULL = 10
_STARTS = 11


class _Rules(NamedTuple):
    covers: np.ndarray  # words x rules
    bits: np.ndarray
    is_own: np.ndarray  # whether each word is of their class
    positives: int
    total: int
    counted: np.ndarray  # the subset that `margins` is for
    #: The negatives and the positives that each rule would add or take away; last, all covered.
    margins: np.ndarray
    is_stale: np.ndarray  # for each word; false between calls


def shortest_subset(
    rows: Rows, target: int, covers: np.ndarray, bits: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Which rules to keep: the best of all subsets, or of hill climbs from random ones that hold
    0%, 10%, ... 100% of the rules. On a tie, the first found."""
    is_own, lengths = rows.of_class(target) > 0, np.empty(len(bits) + 1)
    margins = np.zeros((2, len(lengths)), dtype=np.int64)
    margins[:, :-1] = [np.bitwise_count(covers[:, side]).sum(axis=1) for side in (~is_own, is_own)]
    state = np.zeros(len(bits), dtype=bool), margins, np.zeros_like(is_own)
    rules = _Rules(covers.T.copy(), bits, is_own, int(rows.counts[target]), len(rows.slots), *state)

    def length(chosen: np.ndarray) -> float:
        _lengths(rules, chosen, lengths)
        return float(lengths[-1])

    def climb(chosen: np.ndarray) -> np.ndarray:
        while length(chosen) > lengths.min() + 1e-9:
            chosen[lengths.argmin()] ^= True
        return chosen

    if len(bits) <= _MOST_TRIED_IN_FULL:
        return min(np.array(list(product([False, True], repeat=len(bits))), dtype=bool), key=length)
    starts = (random.random(len(bits)) < share for share in np.linspace(0, 1, _STARTS))
    return min(map(climb, starts), key=length)


@kernel
def _lengths(rules: _Rules, chosen: np.ndarray, lengths: np.ndarray) -> None:
    """The description length with each rule put in or taken out, and last as it stands."""
    _, bits, _, positives, total, _, margins, _ = rules
    _recount(rules, chosen)
    theory, count = 0.0, 0
    for rule in range(len(chosen)):
        theory, count = theory + chosen[rule] * bits[rule], count + chosen[rule]
    # The order of the rules says nothing, which saves lg r! bits.
    saved = math.lgamma(count), math.lgamma(count + 1), math.lgamma(count + 2)
    for rule in range(len(lengths)):
        own = min(rule, len(bits) - 1)
        change = 0 if rule > own else -1 if chosen[rule] else 1
        wrong = margins[0, -1] + change * margins[0, own]
        hits = margins[1, -1] + change * margins[1, own]
        listed = theory + change * bits[own] - saved[change + 1] / math.log(2)
        lengths[rule] = THEORY_WEIGHT * listed + exception_bits(hits, wrong, positives, total, 0.5)


@step
def _recount(rules: _Rules, chosen: np.ndarray) -> None:
    """Bring `margins` up to date. A step of a climb moves one rule, and most touch few words."""
    for rule in range(len(chosen)):
        if chosen[rule] != rules.counted[rule]:
            for word in range(len(rules.covers)):
                rules.is_stale[word] |= rules.covers[word, rule] != 0
    for word in range(len(rules.covers)):
        if rules.is_stale[word]:
            margins, rules.is_stale[word] = rules.margins[np.int64(rules.is_own[word])], False
            _count(rules.covers[word], rules.counted, -1, margins)
            _count(rules.covers[word], chosen, 1, margins)
    assign(chosen, rules.counted)


@step
def _count(covers: np.ndarray, chosen: np.ndarray, sign: int, margins: np.ndarray) -> None:
    """Add or subtract one word's part of the margins."""
    once = twice = np.uint64(0)
    for rule in range(len(chosen)):
        cover = covers[rule] * np.uint64(chosen[rule])
        once, twice = once | cover, twice | once & cover
    for rule in range(len(chosen)):
        margins[rule] += sign * popcount(covers[rule] & ~(twice if chosen[rule] else once))
    margins[-1] += sign * popcount(once)
