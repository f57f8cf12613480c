"""One randomised regression tree, grown and applied in the same pass and never stored."""

from typing import Any, NamedTuple

import numpy as np

from rulelab.engine.kernel import kernel, record, step

#: A node has the training rows `order[start:stop]`, whose targets add up to `total`, and the test
#: rows `order[begin:end]`.
NODE = record(start="i8", stop="i8", total="i8", begin="i8", end="i8")
#: The best split so far sends the bins `low` to `high` left, and with them `total` of the targets.
#: `seed` is the generator's state.
SPLIT = record(gain="f8", column="i8", low="i8", high="i8", total="i8", seed="i8")
LEVELS = 255
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


class Forest(NamedTuple):
    cells: np.ndarray  # columns x rows, with each column's bins from 0
    is_ordered: np.ndarray
    y: np.ndarray  # whole numbers up to LEVELS, which add up twice as fast as floats
    tries: int  # columns tried at each node
    columns: np.ndarray  # any permutation of them
    votes: np.ndarray
    importances: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, is_ordered: np.ndarray, y: np.ndarray) -> "Forest":
        (width, size), y = cells.shape, y.astype(np.uint8)
        sums = np.zeros(size), np.zeros(width)
        return cls(cells, is_ordered, y, round(width**0.5), np.arange(width), *sums)

    def grow(self, train: np.ndarray, test: np.ndarray, seed: int) -> None:
        """Grow a full tree on the rows `train`. Add to the `votes` of the rows `test` the mean `y`
        of their leaf, and to each column's importance the squared error that it removes."""
        order, stack = np.concatenate([train, test]), np.empty(len(train) + 1, NODE)
        stack[0] = (0, len(train), self.y[train].sum(), len(train), len(order))
        _grow(self, order.astype(np.uint32), stack, np.array([(0, 0, 0, 0, 0, seed)], SPLIT))


@kernel
def _grow(forest: Forest, order: np.ndarray, stack: np.ndarray, splits: np.ndarray) -> None:
    top, split = 0, splits[0]
    while top >= 0:
        node = stack[top]
        size, split.gain = node.stop - node.start, -1.0
        if node.begin < node.end and _is_mixed(forest.y, order, node.start, node.stop):
            _find_split(forest, order, node, split)
        if split.gain < 0:
            for index in range(np.uint64(node.begin), np.uint64(node.end)):
                forest.votes[order[index]] += node.total / size
            top -= 1
        else:
            forest.importances[split.column] += split.gain - node.total * node.total / size
            top += 1
            right, cells = stack[top], forest.cells[split.column]
            right.stop, right.end = node.stop, node.end
            right.start = node.stop = _partition(cells, split, order, node.start, node.stop)
            right.begin = node.end = _partition(cells, split, order, node.begin, node.end)
            right.total, node.total = node.total - split.total, split.total


@step
def _is_mixed(y: np.ndarray, order: np.ndarray, start: int, stop: int) -> bool:
    other = start + 1
    while other < stop and y[order[other]] == y[order[start]]:
        other += 1
    return other < stop


@step
def _find_split(forest: Forest, order: np.ndarray, node: Any, split: Any) -> None:
    """The best of random splits on the first `tries` random columns that they divide."""
    columns, tried, drawn = forest.columns, 0, 0
    while (tried < forest.tries) & (drawn < len(columns)):
        other = drawn + _below(split, len(columns) - drawn)
        column = columns[other]
        columns[other], columns[drawn] = columns[drawn], column
        tried, drawn = tried + _try_column(forest, order, node, split, column), drawn + 1


@step
def _try_column(forest: Forest, order: np.ndarray, node: Any, split: Any, column: int) -> bool:
    """Whether a random cut divides the node; keep it if it is the best so far. It sends left the
    bin of a random row, or all bins up to halfway between two rows'."""
    cells, size = forest.cells[column], node.stop - node.start
    low = high = np.int64(cells[order[node.start + _below(split, size)]])
    if forest.is_ordered[column]:
        other = cells[order[node.start + _below(split, size)]]
        low, high = np.int64(0), (high + other - _below(split, 2)) >> 1
    rows = total = np.int64(0)
    for index in range(np.uint64(node.start), np.uint64(node.stop)):
        is_left = np.int64(_is_between(cells[order[index]], low, high))
        rows, total = rows + is_left, total + is_left * forest.y[order[index]]
    if (rows == 0) | (rows == size):
        return False
    rest = node.total - total
    gain = total * total / rows + rest * rest / (size - rows)
    if gain > split.gain:
        split.gain, split.column, split.total = gain, column, total
        split.low, split.high = low, high
    return True


@step
def _partition(cells: np.ndarray, split: Any, order: np.ndarray, start: int, stop: int) -> Any:
    """Move the rows that go left to the front, without a branch; return where they end."""
    front, low, high = np.uint64(start), split.low, split.high
    for index in range(front, np.uint64(stop)):
        row = order[index]
        order[index], order[front] = order[front], row
        front += np.uint64(_is_between(cells[row], low, high))
    return front


@step
def _is_between(cell: int, low: int, high: int) -> Any:
    return np.uint64(cell - low) < np.uint64(high + 1 - low)


@step
def _below(split: Any, limit: int) -> int:
    """A random number, from Knuth's 64-bit linear congruential generator."""
    split.seed = np.uint64(split.seed) * _MULTIPLIER + _INCREMENT
    return ((split.seed >> 33) & 0x7FFFFFFF) * limit >> 31
