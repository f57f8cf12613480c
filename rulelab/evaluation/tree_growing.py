"""One tree of gradient boosting, grown best leaf first on histograms (Ke et al. 2017)."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.kernel import Record, kernel, record, step

_L2, _LEAST_HESSIAN = 1.0, 1e-3
_LABEL_ROWS = 10  # a label needs about so many rows to be placed, and its mean is shrunk by as many

#: Its bins are `first` to `first + size` in a histogram, of which the last is for missing values.
FEATURE = record(first="i8", size="i8", is_nominal="?", has_missing="?")
SUMS = record(gradient="f8", hessian="f8", rows="f8")
#: It has `rows[start:stop]`, whose sums these are. Once split, its children are `left` and the next
#: node; until then, `left` is 0. The `gain` and the fields after it are those of its best split.
NODE = record(
    **dict.fromkeys(["start", "stop", "histogram", "left", "feature", "left_rows"], "i8"),
    **dict.fromkeys(
        ["gradient", "hessian", "value", "gain", "left_gradient", "left_hessian"], "f8"
    ),
)


class Tree(NamedTuple):
    nodes: np.ndarray
    goes_left: np.ndarray  # nodes x bins

    @classmethod
    def empty(cls, leaves: int) -> "Tree":
        return cls(np.zeros(2 * leaves - 1, NODE), np.zeros((2 * leaves - 1, 256), bool))


class Grower(NamedTuple):
    """What the trees of one model share."""

    bins: np.ndarray  # rows x features
    features: np.ndarray
    least_rows: int  # of a leaf
    histograms: np.ndarray  # one for each leaf
    rows: np.ndarray  # each node's, together
    spare: np.ndarray
    order: np.ndarray  # of one feature's bins

    @classmethod
    def of(
        cls,
        bins: np.ndarray,
        sizes: np.ndarray,
        is_nominal: np.ndarray,
        leaves: int,
        least_rows: int,
    ) -> "Grower":
        """A feature's `size` is also its bin for missing values."""
        features = np.zeros(len(sizes), FEATURE)
        features["first"], features["size"] = np.cumsum(sizes + 1) - sizes - 1, sizes
        features["is_nominal"], features["has_missing"] = is_nominal, bins.max(axis=0) == sizes
        histograms = np.empty((leaves, (sizes + 1).sum()), SUMS)
        rows, spare = np.empty((2, len(bins)), np.uint32)
        return cls(bins, features, least_rows, histograms, rows, spare, np.empty(256, np.int32))


@kernel
def grow(grower: Grower, slopes: np.ndarray, tree: Tree, rate: float, totals: np.ndarray) -> None:
    """Fit an empty tree to `slopes`, each row's gradient and Hessian, and add it to `totals`."""
    nodes, root, count = tree.nodes, tree.nodes[0], 1
    for row in range(len(slopes)):
        grower.rows[row] = row
        root.gradient += slopes[row, 0]
        root.hessian += slopes[row, 1]
    root.stop, smaller, fresh = len(slopes), 0, 0
    while count < len(nodes):
        _add_up(grower, slopes, nodes[smaller])
        if count > 1:
            _subtract(grower, nodes[smaller], nodes[2 * fresh + 1 - smaller])
        for index in range(fresh, count):
            _find_split(grower, nodes[index], tree.goes_left[index])
        best = _best_leaf(nodes, count)
        if best < 0:
            break
        _partition(grower, nodes[best], tree.goes_left[best])
        smaller = _add_children(nodes, nodes[best], count)
        fresh, count = count, count + 2
    for index in range(count):
        node = nodes[index]
        node.value *= rate
        for place in range(node.start, node.start if node.left else node.stop):
            totals[grower.rows[place]] += node.value


@kernel
def add_values(tree: Tree, bins: np.ndarray, totals: np.ndarray) -> None:
    """Add the value of each row's leaf to its total."""
    for row in range(len(bins)):
        at = np.uint64(0)
        while tree.nodes[at].left:
            node = tree.nodes[at]
            at = np.uint64(node.left + 1 - tree.goes_left[at, bins[row, np.uint64(node.feature)]])
        totals[row] += tree.nodes[at].value


@step
def _add_up(grower: Grower, slopes: np.ndarray, node: Record) -> None:
    histogram, features = grower.histograms[node.histogram], grower.features
    for index in range(len(histogram)):
        sums = histogram[index]
        sums.gradient = sums.hessian = sums.rows = 0.0
    for place in range(node.start, node.stop):
        row = grower.rows[np.uint64(place)]
        gradient, hessian = slopes[row, 0], slopes[row, 1]
        for feature in range(len(features)):
            sums = histogram[np.uint64(features[feature].first + grower.bins[row, feature])]
            sums.gradient += gradient
            sums.hessian += hessian
            sums.rows += 1


@step
def _subtract(grower: Grower, smaller: Record, larger: Record) -> None:
    """The larger child has inherited its parent's histogram."""
    for index in range(grower.histograms.shape[1]):
        part = grower.histograms[smaller.histogram, index]
        whole = grower.histograms[larger.histogram, index]
        whole.gradient -= part.gradient
        whole.hessian -= part.hessian
        whole.rows -= part.rows


@step
def _find_split(grower: Grower, node: Record, goes_left: np.ndarray) -> None:
    """Take each feature's bins from either end of their order. Ties go to the first split tried."""
    if node.stop - node.start < 2 * grower.least_rows:
        return
    for index in range(len(grower.features)):
        feature, order = grower.features[index], grower.order
        sums = grower.histograms[node.histogram][feature.first :]
        count = _put_in_order(node, feature, sums, order)
        for turn in range(1 + (feature.is_nominal or feature.has_missing)):
            # Labels that are taken go left, and at most half are. Numbers keep their sides, and
            # the second turn leaves the missing ones on the left, with the lowest bin.
            most = (count + 1) // 2 - turn if feature.is_nominal else count - turn * (order[0] == 0)
            first, stride = turn * (count - 1), 1 - 2 * turn
            taken = _scan(grower, node, sums, first, stride, most, feature.is_nominal or turn == 0)
            if taken:
                node.feature = index
                _choose_sides(feature, order, first, stride, taken, goes_left)
                if not feature.has_missing:
                    goes_left[feature.size] = 2 * node.left_rows > node.stop - node.start


@step
def _choose_sides(
    feature: Record, order: np.ndarray, first: int, stride: int, taken: int, goes_left: np.ndarray
) -> None:
    """For every bin, also those in which the node has no row."""
    above = 0 if feature.is_nominal else order[first + stride * (taken - 1)] + (stride > 0)
    for own in range(feature.size):
        goes_left[own] = own < above
    goes_left[feature.size] = stride < 0 and not feature.is_nominal
    for place in range(taken if feature.is_nominal else 0):
        goes_left[order[first + stride * place]] = True


@step
def _put_in_order(node: Record, feature: Record, sums: np.ndarray, order: np.ndarray) -> int:
    """List the bins to split between, and count them. Labels rise with their mean gradient."""
    count, rows_to_hessian = 0, (node.stop - node.start) / node.hessian
    if not feature.is_nominal:
        for own in range(np.uint64(feature.size)):
            order[np.uint64(count)] = own
            count += sums[own].rows > 0
        return count
    for own in range(feature.size + 1):
        place = count
        if sums[own].hessian * rows_to_hessian >= _LABEL_ROWS:
            while place and _mean(sums[order[place - 1]]) >= _mean(sums[own]):
                order[place] = order[place - 1]
                place -= 1
            order[place] = own
            count += 1
    return count if count > 1 else 0


@step
def _mean(sums: Record) -> float:
    return sums.gradient / (sums.hessian + _LABEL_ROWS)


@step
def _scan(
    grower: Grower,
    node: Record,
    sums: np.ndarray,
    first: int,
    stride: int,
    most: int,
    is_left: bool,
) -> int:
    """How many bins of the order make a better split than the node has, if any. It keeps that."""
    whole = node.gradient, node.hessian, float(node.stop - node.start)
    loss, best, taken = node.gradient * node.value, node.gain, 0
    part = kept = 0.0, 0.0, 0.0
    for place in range(most):
        own = sums[np.uint32(grower.order[np.uint64(first + stride * place)])]
        part = part[0] + own.gradient, part[1] + own.hessian, part[2] + own.rows
        rest = whole[0] - part[0], whole[1] - part[1], whole[2] - part[2]
        left, right = (part, rest) if is_left else (rest, part)
        gain = loss - left[0] * _value(left[0], left[1]) - right[0] * _value(right[0], right[1])
        if _is_enough(grower, part) & _is_enough(grower, rest) & (gain > best):
            best, taken, kept = gain, place + 1, left
    if taken:
        node.gain = best
        node.left_gradient, node.left_hessian, node.left_rows = kept
    return taken


@step
def _is_enough(grower: Grower, sums: tuple[float, float, float]) -> bool:
    return (sums[1] >= _LEAST_HESSIAN) & (sums[2] >= grower.least_rows)


@step
def _value(gradient: float, hessian: float) -> float:
    """Newton's step."""
    return -gradient / (hessian + _L2 + 1e-15)


@step
def _best_leaf(nodes: np.ndarray, count: int) -> int:
    best, gain = -1, 0.0
    for index in range(count):
        if not nodes[index].left and nodes[index].gain > gain:
            best, gain = index, nodes[index].gain
    return best


@step
def _partition(grower: Grower, node: Record, goes_left: np.ndarray) -> None:
    """Put the rows that go left first. Each is written to both sides, which spares a branch."""
    rows, left, right = grower.rows, node.start, 0
    for place in range(node.start, node.stop):
        row = rows[np.uint64(place)]
        is_left = goes_left[grower.bins[row, np.uint64(node.feature)]]
        rows[np.uint64(left)] = grower.spare[np.uint64(right)] = row
        left, right = left + is_left, right + 1 - is_left
    for place in range(right):
        rows[np.uint64(left + place)] = grower.spare[place]


@step
def _add_children(nodes: np.ndarray, parent: Record, count: int) -> int:
    """After the `count` nodes so far. Gives the place of the one with fewer rows."""
    left, right, parent.left = nodes[count], nodes[count + 1], count
    left.start, left.stop = parent.start, parent.start + parent.left_rows
    right.start, right.stop = left.stop, parent.stop
    left.gradient, right.gradient = parent.left_gradient, parent.gradient - parent.left_gradient
    left.hessian, right.hessian = parent.left_hessian, parent.hessian - parent.left_hessian
    left.value = _value(left.gradient, left.hessian)
    right.value = _value(right.gradient, right.hessian)
    left.histogram = right.histogram = parent.histogram
    smaller = count + (2 * parent.left_rows >= parent.stop - parent.start)
    nodes[smaller].histogram = (count + 1) // 2
    return smaller
