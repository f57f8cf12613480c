"""C4.5rules (Quinlan 1993): a tree's paths, simplified, sifted and put in order."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from rulelab import limits
from rulelab.data.task import Task
from rulelab.engine.binned import NOMINAL, BinnedTable
from rulelab.engine.binning import MaxCuts, by_gaps
from rulelab.engine.rows import Rows, size
from rulelab.learners.common.c45.rule_subset import shortest_subset
from rulelab.learners.common.c45.tree import leaves
from rulelab.progress import tracked
from rulelab.rules.rule import Rule

# C4.5's confidence level, and the normal deviate that its table gives for it.
_CONFIDENCE, _Z = 0.25, 0.6925
# C4.5 never lets a rule fire whose pessimistic error is higher.
_WORST_ERROR = 0.7


@dataclass(frozen=True, eq=False)
class _Path:
    tests: tuple[int, ...]
    label: int
    cover: np.ndarray
    hits: int
    error: float


def tree_rules(
    task: Task,
    max_length: int | None,
    max_rules: int | None,
    max_cuts: MaxCuts,
    random_state: int | None,
) -> list[Rule]:
    """The rules in C4.5's order. Past `max_rules`, those that hold for the most rows of their
    class are kept."""
    binned, random = by_gaps(task, max_cuts), np.random.default_rng(random_state)
    test_bits = _test_bits(binned)
    groups = []
    for label, paths in enumerate(_simplified_paths(binned, task, max_length)):
        if paths:
            covers = np.array([path.cover for path in paths])
            bits = np.array([_path_bits(binned, path.tests, test_bits) for path in paths])
            chosen = np.flatnonzero(shortest_subset(binned.rows, label, covers, bits, random))
            group = [paths[index] for index in chosen if paths[index].error <= _WORST_ERROR]
            groups += [sorted(group, key=lambda path: path.error)] if group else []
    paths = _without_harmful(binned.rows, *_ordered(binned.rows, groups))
    kept = set(sorted(paths, key=lambda path: -path.hits)[:max_rules])
    return [Rule(binned.body(p.tests), task.target.labels[p.label]) for p in paths if p in kept]


def pessimistic_error(errors: int, rows: int) -> float:
    """An upper confidence limit on the error rate."""
    if errors == rows:
        return 1.0
    if errors == 0:
        return 1 - _CONFIDENCE ** (1 / rows)
    seen = errors + 0.5
    margin = _Z * math.sqrt(seen * (1 - seen / rows) + _Z**2 / 4)
    return (seen + _Z**2 / 2 + margin) / (rows + _Z**2)


def _simplified_paths(binned: BinnedTable, task: Task, max_length: int | None) -> list[list[_Path]]:
    """For each class, the distinct rules that beat guessing it."""
    found = leaves(binned, max_length)
    megabytes = len(found) * binned.rows.words * 16 / 1e6
    limits.SEARCH_MB.check(megabytes, "The table of rows x leaves", "Set max_length")
    by_cover: list[dict[bytes, _Path]] = [{} for _ in task.target.classes]
    for leaf in tracked(found, "path"):
        covers = np.array([binned.cover(test) for test in [(), *zip(leaf.tests), ()]])
        path = _simplify(binned.rows, list(leaf.tests), covers, leaf.label)
        guessing = 1 - (task.target.counts[leaf.label] + 1) / (task.n_rows + 2)
        if path.tests and path.error < guessing:
            by_cover[leaf.label].setdefault(path.cover.tobytes(), path)
    return [list(paths.values()) for paths in by_cover]


def _simplify(rows: Rows, tests: list[int], covers: np.ndarray, label: int) -> _Path:
    """While a test can go without raising the pessimistic or the plain error rate, delete the
    one that leaves the lowest pessimistic rate; on a tie, the one nearest the root.

    `covers` has the bitset of each test, between two of all rows.
    """
    start, stop = rows.words_of(label)
    while True:
        up_to = np.bitwise_and.accumulate(covers)
        down_to = np.bitwise_and.accumulate(covers[::-1])[::-1]
        up_to[:-2] &= down_to[2:]  # now the cover without each test, and then with all
        members = np.bitwise_count(up_to[:-1])
        *sizes, covered = members.sum(axis=1).tolist()
        *hits, correct = members[:, start:stop].sum(axis=1).tolist()
        error = pessimistic_error(covered - correct, covered)
        deletions = [
            (without, place)
            for place, (p, n) in enumerate(zip(hits, sizes, strict=True))
            if (without := pessimistic_error(n - p, n)) <= error or p * covered >= correct * n
        ]
        if not deletions:
            return _Path(tuple(tests), label, up_to[-1].copy(), correct, error)
        place = min(deletions)[1]
        del tests[place]
        covers = np.delete(covers, place + 1, axis=0)


def _test_bits(binned: BinnedTable) -> np.ndarray:
    """For each column, the bits that name it and then a value or a cut."""
    bits = [
        _entropy(np.bincount(column.codes + 1, minlength=column.size + 1)[1:])
        if column.kind == NOMINAL
        else 1 + math.log2(max(column.size, 1)) / 2
        for column in binned.columns
    ]
    return np.array(bits) + _entropy(np.array(bits))


def _entropy(amounts: np.ndarray) -> float:
    return float(entr(amounts / amounts.sum()).sum() / math.log(2)) if amounts.any() else 0.0


def _path_bits(binned: BinnedTable, tests: tuple[int, ...], test_bits: np.ndarray) -> float:
    named = test_bits[list(map(binned.column_of, tests))].sum()
    return named + math.log2(len(tests)) - math.log2(math.factorial(len(tests)))


def _ordered(rows: Rows, groups: list[list[_Path]]) -> tuple[list[_Path], int]:
    """Class after class, always the one with the fewest false positives among the rows left;
    and the commonest class of the rows that no rule covers."""
    covers = {g[0].label: np.bitwise_or.reduce([path.cover for path in g]) for g in groups}
    mistakes = {label: cover & ~rows.of_class(label) for label, cover in covers.items()}
    left, ordered = rows.everything.copy(), []
    while groups:
        first = min(groups, key=lambda group: size(mistakes[group[0].label] & left))
        groups = [group for group in groups if group is not first]
        ordered += first
        left &= ~covers[first[0].label]
    by_commonness = np.lexsort([-rows.counts, -rows.class_counts(left)])
    return ordered, int(by_commonness[0])


def _without_harmful(rows: Rows, paths: list[_Path], default: int) -> list[_Path]:
    """Drop, last to first, each rule without which the list gets more rows right."""
    of_class = {label: rows.of_class(label) for label in {default, *(p.label for p in paths)}}
    while True:
        left, takes = rows.everything, []
        for path in paths:
            takes.append(left & path.cover)
            left = left & ~path.cover
        right, kept = of_class[default], []
        for path, taken in zip(reversed(paths), reversed(takes), strict=True):
            own = of_class[path.label]
            if size(taken & own) >= size(taken & right):
                kept.append(path)
                right = path.cover & own | right & ~path.cover
        if len(kept) == len(paths):
            return paths
        paths = kept[::-1]
