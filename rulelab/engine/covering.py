"""The covering algorithm, plain or weighted: how often the chosen rules cover each row."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count, islice
from typing import TypeVar

import numpy as np

from rulelab.engine.rows import unpack
from rulelab.progress import tracked

T = TypeVar("T")


class Covering:
    """Rows stay until they are covered more than `k` times: 0 is separate-and-conquer.

    `layers[i]` is the bitset of the rows covered exactly i times.
    """

    def __init__(self, rows: np.ndarray, k: int | None = 0) -> None:
        self.layers = [rows.copy()]
        self._k = k

    @property
    def remaining(self) -> np.ndarray:
        return reduce(np.bitwise_or, self.layers)

    @property
    def uncovered(self) -> np.ndarray:
        return self.layers[0]

    def steps(self, max_rules: int | None) -> Iterator[int]:
        """Count the rules to be found, until there are enough or no row remains."""
        for step in tracked(islice(count(), max_rules), "rule"):
            if not self.remaining.any():
                return
            yield step

    def mark(self, cover: np.ndarray) -> None:
        """Count the rows of `cover` as covered once more."""
        moved = [layer & cover for layer in self.layers]
        self.layers = [layer & ~cover for layer in self.layers]
        for times, rows in enumerate(moved, start=1):
            if times < len(self.layers):
                self.layers[times] |= rows
            elif rows.any() and (self._k is None or times <= self._k):
                self.layers.append(rows)

    def weights(self, decay: Callable[[int], float]) -> np.ndarray:
        """The weight in each slot: `decay(times covered)`, or 0 once the row has gone."""
        weights = np.zeros(64 * len(self.uncovered))
        for times, layer in enumerate(self.layers):
            weights[unpack(layer)] = decay(times)
        return weights


def in_turns(per_class: list[Iterator[T]], max_rules: int | None) -> list[T]:
    """The rules of each class, class by class. The classes take turns to find theirs, so that a
    cap leaves none of them out."""
    found: list[list[T]] = [[] for _ in per_class]
    waiting, total = deque(zip(per_class, found, strict=True)), 0
    for _ in tracked(count(), "search"):
        if not waiting or total == max_rules:
            break
        rules, kept = waiting.popleft()
        if (rule := next(rules, None)) is not None:
            kept.append(rule)
            total += 1
            waiting.append((rules, kept))
    return [rule for kept in found for rule in kept]
