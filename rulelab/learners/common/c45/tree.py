"""An unpruned C4.5 tree, as the paths to its leaves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulelab.engine.binned import NUMERIC, SET, BinnedTable, offered_by
from rulelab.learners.common.c45.gain_ratio import EPSILON, MIN_ROWS, GainRatio


@dataclass(eq=False)
class Node:
    """`tests` lead here from the root; `errors` are its own as a leaf, by weight."""

    tests: tuple[int, ...]
    label: int
    weight: float
    errors: float
    parent: "Node | None"
    errors_below: float = 0.0
    is_leaf: bool = True


def leaves(binned: BinnedTable, max_length: int | None = None) -> list[Node]:
    """Grow the tree, undo the splits that save no error, and list the leaves with a row or more."""
    nodes = _grow(binned, max_length)
    for node in reversed(nodes):
        node.is_leaf |= node.errors_below >= node.errors - EPSILON
        if node.parent:
            node.parent.errors_below += node.errors if node.is_leaf else node.errors_below
    open_nodes: set[Node | None] = {None}
    for node in nodes:
        if node.parent in open_nodes and not node.is_leaf:
            open_nodes.add(node)
    return [n for n in nodes if n.is_leaf and n.parent in open_nodes and n.weight >= 1 - EPSILON]


def _grow(binned: BinnedTable, max_length: int | None) -> list[Node]:
    """Every node, depth first."""
    criterion, nodes = GainRatio(binned), []
    slots = np.sort(binned.rows.slots)
    waiting: list[tuple] = [(None, (), slots, np.ones(len(slots)))]
    while waiting:
        parent, tests, slots, weights = waiting.pop()
        counts = np.bincount(binned.rows.y[slots], weights)
        label, weight = int(counts.argmax()), float(counts.sum())
        node = Node(tests, label, weight, weight - counts[label], parent)
        nodes.append(node)
        if node.errors < EPSILON or weight < 2 * MIN_ROWS or len(tests) == max_length:
            continue
        if (place := criterion.best(slots, weights)) is not None:
            node.is_leaf = False
            branches = list(_branches(binned, place, slots, weights))
            waiting += [(node, tests + test, *rows) for test, *rows in reversed(branches)]
    return nodes


def _branches(
    binned: BinnedTable, place: int, slots: np.ndarray, weights: np.ndarray
) -> Iterator[tuple]:
    """The test, slots and weights of each branch. A row that lacks the value goes down them all,
    its weight shared out in proportion."""
    first_test = offered_by(place, False)
    column = binned.column_of(first_test)
    if binned.kinds[column] == SET:
        holds = binned.holds([first_test])[slots]
        yield (first_test,), slots[holds], weights[holds]
        yield (), slots[~holds], weights[~holds]  # no condition says "does not contain"
        return
    cells = binned.cells[column, slots].astype(np.int64)
    lacking, is_cut = cells == binned.spans["missing"][column], binned.kinds[column] == NUMERIC
    passed = offered_by(place, cells > place) if is_cut else offered_by(cells, False)
    known = weights[~lacking].sum()
    for test in np.unique(passed[~lacking]).tolist():
        holds = (passed == test) & ~lacking
        shared = np.where(lacking, weights * (weights[holds].sum() / known), weights)
        yield (test,), slots[holds | lacking], shared[holds | lacking]
