"""C4.5rules' choice among one class's rules: the subset with the shortest description."""

import math
from itertools import product

import numpy as np

from rulelab.search.bitset import popcount
from rulelab.search.description_length import THEORY_WEIGHT, exception_bits
from rulelab.search.kernel import kernel
from rulelab.search.rows import Rows

_MOST_TRIED_IN_FULL = 10
_STARTS = 11


def shortest_subset(
    rows: Rows, target: int, covers: np.ndarray, bits: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Which rules to keep: the best of all subsets, or of hill climbs from random ones that hold
    0%, 10%, ... 100% of the rules. On a tie, the first found."""
    start, stop = rows.bounds[target : target + 2]
    counts = rows.class_counts(rows.everything)
    sizes = (start, stop, counts[target], counts.sum())
    depths, lengths = np.empty((2, rows.words), dtype=np.uint64), np.empty(len(bits) + 1)

    def length(chosen: np.ndarray) -> float:
        _lengths(covers, bits, chosen, *sizes, depths, lengths)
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
def _lengths(
    covers: np.ndarray,
    bits: np.ndarray,
    chosen: np.ndarray,
    start: int,
    stop: int,
    positives: int,
    total: int,
    depths: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """The description length with each rule put in or taken out, and last as it stands."""
    once, twice = depths[0], depths[1]
    for word in range(len(once)):
        once[word] = twice[word] = 0
    theory, count = 0.0, 0
    for rule in range(len(bits)):
        if chosen[rule]:
            theory, count = theory + bits[rule], count + 1
            for word in range(len(once)):
                twice[word] |= once[word] & covers[rule, word]
                once[word] |= covers[rule, word]
    for rule in range(len(lengths)):
        own = min(rule, len(bits) - 1)
        change = 0 if rule > own else -1 if chosen[rule] else 1
        cover, covered, hits = covers[own], 0, 0
        shared = twice if change < 0 else once
        for word in range(len(once)):
            covered += popcount(once[word]) + change * popcount(cover[word] & ~shared[word])
        for word in range(start, stop):
            hits += popcount(once[word]) + change * popcount(cover[word] & ~shared[word])
        # The order of the rules says nothing, which saves lg r! bits.
        rules = theory + change * bits[own] - math.lgamma(count + change + 1) / math.log(2)
        exceptions = exception_bits(hits, covered - hits, positives, total, 0.5)
        lengths[rule] = THEORY_WEIGHT * rules + exceptions
