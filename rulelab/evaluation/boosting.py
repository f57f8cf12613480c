"""Gradient boosting as a yardstick: what a model that nobody can read makes of the same rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rulelab.data.table import Column, Nominal, Numeric, Table
from rulelab.data.target import Number, Target
from rulelab.data.task import T, Task
from rulelab.evaluation.aims import Costs
from rulelab.evaluation.boosted_trees import BoostedTrees
from rulelab.evaluation.prediction import Fitted

_BINS = 255
_LABELS = 64  # of one column, or members of one set: the commonest
_MOST_ROWS = 100_000
_LEAVES, _ROWS_TO_A_LEAF = 16, 125  # with fewer rows, it would fit the noise of a number
# A round grows a tree for each of more than two classes, and a tree costs about as much as 30
# columns more than it has. Past this much work there are fewer bins, and fewer, longer steps.
_WORK, _TREE = 12_000, 30
_FEWEST_ROUNDS, _MOST_ROUNDS = 10, 100


class Boosting(Fitted):
    """Of a typed task, for a number or classes. With `costs`, it gives the cheapest class."""

    def __init__(self, train: Task[Any], costs: Costs | None = None) -> None:
        self._costs = costs.at_risk(train) if costs else 1
        sample, weights = thinned(train, _MOST_ROWS)
        self._coders = {name: _coder(column) for name, column in sample.table.columns.items()}
        features, is_nominal = self._features(sample.table)
        y, classes, leaves = sample.y, 0, _LEAVES
        if isinstance(sample.target, Number):  # whose gradients must fit in single precision
            self._mean, self._spread = y.mean(), y.std() or 1
            y = (y - self._mean) / self._spread
            leaves = min(max(sample.n_rows // _ROWS_TO_A_LEAF, 4), _LEAVES)
        else:
            self._present, y = np.unique(y, return_inverse=True)
            classes = len(self._present)
        trees = classes if classes > 2 else 1
        rounds = _WORK // (trees * (len(is_nominal) + _TREE))
        rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
        self._model = BoostedTrees(
            classes,
            rounds,
            rate=min(10 / rounds, 0.5),
            leaves=leaves,
            least_rows=min(sample.n_rows // 20 + 1, 20),
            max_bins=_BINS if rounds == _MOST_ROUNDS else _LABELS,
        ).fit(features, is_nominal, y, weights)

    def answer(self, rows: Task[Target]) -> tuple[np.ndarray, np.ndarray]:
        scores = np.zeros((rows.n_rows, len(rows.target.texts)))
        said = self._model.predict(self._features(rows.table)[0])
        if isinstance(rows.target, Number):
            return self._mean + self._spread * said, scores
        scores[:, self._present] = said
        return (scores * self._costs).argmax(axis=1), scores

    def _features(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Rows x features, as small whole numbers, and which of those are labels. The last is
        constant, so that there is always one."""
        columns = [(table.columns[name], code) for name, code in self._coders.items()]
        coded = [(each, c.kind == "nominal") for c, code in columns for each in code(c, len(table))]
        values, is_nominal = zip(*coded, (np.zeros(len(table)), False), strict=True)
        return np.stack(values, axis=1, dtype=np.float32), np.array(is_nominal)


def thinned(train: Task[T], most: int) -> tuple[Task[T], np.ndarray | None]:
    """A large table's common strata are thinned out, and the rows kept weigh that much more."""
    weights = train.weights
    if train.n_rows > most:
        sizes = np.bincount(strata := train.target.strata)
        chances = np.minimum(most / np.count_nonzero(sizes) / sizes[strata], 1)
        is_drawn = np.random.default_rng(0).random(train.n_rows) < chances
        weights = ((1 if weights is None else weights) / chances)[is_drawn]
        train = train.subset(is_drawn)
    return train, None if weights is None else weights / weights.mean()


def _coder(taught: Column) -> Callable[[Any, int], list[np.ndarray]]:
    """From that column of some rows, and their number, to its features."""
    if isinstance(taught, Numeric):
        if not len(known := np.sort(taught.numbers[~np.isnan(taught.numbers)])):
            return lambda column, n_rows: []
        if len(cuts := np.unique(known)) > _BINS:
            # Half share out the rows, half the values: one value, such as 0, may fill most rows.
            cuts = np.union1d(*(each[:: len(each) // (_BINS // 2) + 1] for each in (known, cuts)))
        return lambda column, n_rows: [_bins(column.numbers, cuts)]
    if isinstance(taught, Nominal):
        common = commonest(taught.codes + 1)  # missing is a label like any other
        places = np.full(len(taught.values) + 1, np.nan, np.float32)
        places[common] = np.arange(len(common))
        return lambda column, n_rows: [places[column.codes + 1]]
    members = commonest(taught.codes)
    return lambda column, n_rows: [
        np.bincount(column.rows[column.codes == member], minlength=n_rows) > 0 for member in members
    ]


def _bins(numbers: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    bins = cuts[1:].searchsorted(numbers, "right")
    return np.where(np.isnan(numbers), np.nan, bins).astype(np.float32)


def commonest(codes: np.ndarray) -> np.ndarray:
    counts = np.bincount(codes)
    return np.argsort(-counts, kind="stable")[: min(_LABELS, np.count_nonzero(counts))]
