"""A fitted scikit-learn tree as a rule list in the user's own columns, one rule for each leaf.

A tree sends a missing value down one side of each test, and no condition says "or missing", nor
"does not contain". A leaf that needs such a condition leaves it out, and comes after the leaves
of the other side, which take their rows first. All other leaves are disjoint.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import Tree

from rulelab.data.positive import class_places
from rulelab.data.table import MISSING, Nominal, Numeric, SetValued, Table
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing
from rulelab.learners.common.encoding import Encoder
from rulelab.learners.trees.numbers import as_float32, readable_cuts, tree_matrix
from rulelab.rules.condition import Condition
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

_MOST_LISTED = 4  # values in one condition
_LEAF = -1
_TRUTHS = {"False": 0.0, "True": 1.0}

Body = tuple[Condition, ...]


def tree_rules(
    tree: DecisionTreeClassifier,
    encoder: Encoder | None,
    task: Task,
    *,
    numbered: bool | None = None,
) -> RuleModel:
    """The leaves of a `DecisionTreeClassifier`, each with the tree's own probabilities.

    Parameters
    ----------
    encoder : what made the tree's matrix of the task; None if it got the numbers as they are.
    numbered : whether the tree's classes are 0, 1, ... in the task's order, or else its labels.
        It may be left out unless both readings fit and they differ.
    """
    nodes = tree.tree_
    if nodes.n_outputs != 1 or not hasattr(tree, "classes_"):
        raise InputError("only a tree that predicts one class for each row can become rules")
    shares = np.zeros((nodes.node_count, len(task.target.classes)))
    shares[:, _class_places(tree.classes_, task, numbered)] = nodes.value[:, 0]
    totals = shares.sum(axis=1, keepdims=True)
    shares = np.where(totals > 0, shares / np.where(totals > 0, totals, 1), shares[0] / totals[0])

    splits = _Splits(nodes, encoder, task)
    taken = np.zeros(shares.shape, dtype=int)
    np.add.at(taken, (splits.leaves_of_rows(), task.y), 1)
    count, rules = _Counter(task), []
    for leaf, body, is_whole in _leaves(splits):
        head = int(shares[leaf].argmax())
        own, says = tuple(taken[leaf].tolist()), tuple(shares[leaf].tolist())
        counts = own if is_whole else count(body)
        rules.append(Rule(body, task.target.labels[head], counts, counts[head], says, taken=own))
    labels, sizes = task.target.labels, tuple(task.target.counts)
    return RuleModel(tuple(rules), "first-match", labels, sizes, tuple(shares[0]), task.schema)


def _class_places(classes: np.ndarray, task: Task, numbered: bool | None) -> list[int]:
    labels = task.target.labels
    meanings = {False: labels, True: range(len(labels))}
    tried = (known for is_numbered, known in meanings.items() if numbered in (None, is_numbered))
    readings = [places for known in tried if -1 not in (places := [*class_places(known, classes)])]
    if not readings:
        texts = map(as_text, classes)
        raise InputError(f"the tree's classes, {listing(texts)}, are not those of the data")
    if readings[0] != readings[-1]:
        raise InputError("the tree's classes may be labels or their numbers: give numbered=")
    return readings[0]


class _Split(NamedTuple):
    column: str
    value: str | None  # that a 0/1 column of the encoder stands for
    cut: float = 0.5
    is_missing_left: bool = True


@dataclass(frozen=True)
class _Range:
    """The numbers in (low, high]. `has_gaps`: training rows lack the column, and would get here."""

    name: str
    column: Numeric | Nominal
    has_gaps: bool
    low: float = -np.inf
    high: float = np.inf

    def sides(self, split: _Split) -> tuple["_Range", "_Range"]:
        left, right = (self.has_gaps and split.is_missing_left == side for side in (True, False))
        return (
            replace(self, high=min(split.cut, self.high), has_gaps=left),
            replace(self, low=max(split.cut, self.low), has_gaps=right),
        )

    @property
    def is_whole(self) -> bool:
        """Whether `body` says all of it."""
        return not self.has_gaps or self.low == np.inf

    @cached_property
    def body(self) -> Body:
        if self.has_gaps:
            return (Condition(self.name, "is missing"),) if self.is_whole else ()
        if isinstance(self.column, Nominal):
            return self._labels(self.column.values)
        bounds = [self.column.from_number(b) for b in (self.low, self.high) if np.isfinite(b)]
        if len(bounds) == 1:
            return (Condition(self.name, "<=" if np.isfinite(self.high) else ">", bounds[0]),)
        return (Condition(self.name, "in" if bounds else "is known", tuple(bounds)),)

    def _labels(self, values: tuple[str, ...]) -> Body:
        """For truths, and categories of numbers, that the tree got as numbers."""
        inside = [value for value in values if self.low < _number(value) <= self.high]
        if len(inside) == 1:
            return (Condition(self.name, "=", inside[0]),)
        if len(inside) == len(values):
            return (Condition(self.name, "is known"),)
        if 0 < len(inside) <= _MOST_LISTED:
            return (Condition(self.name, "one of", tuple(inside)),)
        return _none_of(self.name, [value for value in values if value not in inside])


@dataclass(frozen=True)
class _Values:
    """The rows that have all the values `held` and none of those `lacked`."""

    name: str
    column: Nominal | SetValued
    has_gaps: bool
    held: tuple[str, ...] = ()
    lacked: tuple[str, ...] = ()

    def sides(self, split: _Split) -> tuple["_Values", "_Values"]:
        value = str(split.value)
        return replace(self, lacked=(*self.lacked, value)), replace(self, held=(*self.held, value))

    @property
    def is_whole(self) -> bool:
        """Whether `body` says all of it."""
        if isinstance(self.column, SetValued):
            return not self.lacked
        return bool(self.held) or not self.has_gaps

    @cached_property
    def body(self) -> Body:
        if isinstance(self.column, SetValued):
            return tuple(Condition(self.name, "contains", member) for member in self.held)
        if self.held:
            return (Condition(self.name, "=", self.held[0]),)
        if self.has_gaps:
            return ()
        if set(self.column.values) == _TRUTHS.keys():
            return (Condition(self.name, "=", str(self.lacked[0] == "False")),)
        return _none_of(self.name, sorted(self.lacked))


_Region = _Range | _Values  # what a path asks of one column


def _none_of(name: str, values: list[str]) -> Body:
    parts = (values[at : at + _MOST_LISTED] for at in range(0, len(values), _MOST_LISTED))
    return tuple(
        Condition(name, "none of", tuple(part)) if part[1:] else Condition(name, "!=", part[0])
        for part in parts
    )


class _Splits:
    """The tree's tests, by node, on the task's columns. `roots` has each column untested."""

    def __init__(self, nodes: Tree, encoder: Encoder | None, task: Task) -> None:
        self.children = np.column_stack([nodes.children_left, nodes.children_right]).tolist()
        sources = encoder.sources() if encoder else [(name, None) for name in task.schema]
        if nodes.n_features != max(len(sources), 1):
            raise InputError(f"the tree has {nodes.n_features} columns, the data {len(sources)}")
        self._nodes, self._encoder, self._table = nodes, encoder, task.table
        self.roots: dict[str, _Region] = {}
        self.at: dict[int, _Split] = {}
        features = np.where(nodes.children_left == _LEAF, _LEAF, nodes.feature)
        self._tested = {f: sources[f] for f in np.unique(features).tolist() if f != _LEAF}
        for feature, (name, value) in self._tested.items():
            users = np.flatnonzero(features == feature)
            if value is None:
                splits = self._of_numbers(name, users)
            else:
                splits = [self._of_value(name, value)] * len(users)
            self.at.update(zip(users.tolist(), splits, strict=True))

    def leaves_of_rows(self) -> np.ndarray:
        if not self._encoder:
            matrix = np.zeros((self._table.n_rows, self._nodes.n_features), np.float32)
            for feature, (name, _) in self._tested.items():
                matrix[:, feature] = as_float32(_as_given(name, self._table))
            return self._nodes.apply(matrix)
        return self._nodes.apply(tree_matrix(self._encoder, self._table))

    def _of_value(self, name: str, value: str) -> _Split:
        column: Any = self._table.columns[name]
        if name not in self.roots:
            has_gaps = isinstance(column, Nominal) and bool((column.codes == MISSING).any())
            self.roots[name] = _Values(name, column, has_gaps)
        return _Split(name, value)

    def _of_numbers(self, name: str, users: np.ndarray) -> list[_Split]:
        column: Any = self._table.columns.get(name)
        numbers = column.numbers if self._encoder else _as_given(name, self._table)
        known, thresholds = numbers[~np.isnan(numbers)], self._nodes.threshold[users]
        self.roots[name] = _Range(name, column, len(known) < len(numbers))
        is_missing_left = self._nodes.missing_go_to_left[users] > 0
        if self._encoder:
            known, fill = (self._encoder.filled(name, cells) for cells in (known, [np.nan]))
            is_fill_left = as_float32(fill) <= thresholds
            is_missing_left = np.where(np.isnan(fill), is_missing_left, is_fill_left)
        cuts = readable_cuts(thresholds, known, column.kind == "date").tolist()
        return [_Split(name, None, *t) for t in zip(cuts, is_missing_left.tolist(), strict=True)]


def _as_given(name: str, table: Table) -> np.ndarray:
    """A column as a tree without an encoder got it."""
    column = table.columns.get(name)
    if isinstance(column, Nominal):
        return np.array([*map(_number, column.values), np.nan])[column.codes]
    if isinstance(column, Numeric) and column.kind == "numeric":
        return column.numbers
    what = "an identifier" if column is None else f"a {column.kind} column"
    raise InputError(f"the tree tests {name}, {what}, as a number. Encode the table for it")


def _number(label: str) -> float:
    try:
        return _TRUTHS[label] if label in _TRUTHS else float(label)
    except ValueError:
        raise InputError(f"the tree cannot have got {label!r} as a number") from None


def _leaves(splits: _Splits) -> Iterator[tuple[int, Body, bool]]:
    """Each leaf in the list's order, its conditions, and whether they say all of its path."""
    pending: list[tuple[int, dict[str, _Region]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        if (split := splits.at.get(node)) is None:
            body = tuple(condition for part in path.values() for condition in part.body)
            yield node, body, all(part.is_whole for part in path.values())
            continue
        region = path.get(split.column, splits.roots[split.column])
        parts: tuple[_Region, _Region] = region.sides(split)
        sides = [*zip(splits.children[node], parts, strict=True)]
        # The side that holds a value, or else the one without the gaps, goes first.
        is_right_first = split.value is not None or (region.has_gaps and split.is_missing_left)
        for child, part in sides if is_right_first else sides[::-1]:
            pending.append((child, path | {split.column: part}))


class _Counter:
    """Counts a body's rows of each class, on bitsets. Neighbouring leaves share conditions."""

    def __init__(self, task: Task) -> None:
        self._classes = [_bits(task.y == label) for label in range(len(task.target.classes))]
        self._rows = lru_cache(maxsize=1000)(lambda test: _bits(test.holds(task.table)))

    def __call__(self, body: Body) -> tuple[int, ...]:
        rows = reduce(and_, map(self._rows, body), -1)
        return tuple((rows & members).bit_count() for members in self._classes)


def _bits(rows: np.ndarray) -> int:
    return int.from_bytes(np.packbits(rows).tobytes(), "little")
