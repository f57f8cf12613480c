"""One split, and the stratified draws from which every `Splitter` makes its own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.task import T, Task
from rulelab.errors import InputError


class Fold(NamedTuple):
    """One split. `repeat` and `fold` count from 0; `train` and `test` are rising row positions."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def testing(cls, in_test: np.ndarray, repeat: int = 0, fold: int = 0) -> "Fold":
        """The split that trains on every other row."""
        return cls(repeat, fold, np.flatnonzero(~in_test), np.flatnonzero(in_test))

    def sides(self, task: Task[T]) -> tuple[Task[T], Task[T]]:
        return task.take(self.train), task.take(self.test)


def draw_folds(
    y: ArrayLike, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
) -> list[Fold]:
    """`repeats` stratified partitions into `folds`, or one split each with `holdout` as test share.

    The partitions are those of scikit-learn's `RepeatedStratifiedKFold(random_state=seed)`, so
    results from other code can be paired with ours. A class with fewer rows than there are folds
    is absent from some test folds.
    """
    classes = pd.factorize(pd.Series(y), use_na_sentinel=False)[0]
    random = np.random.RandomState(seed)
    drawn = []
    for repeat in range(repeats):
        if holdout is None:
            tests = _partition(classes, folds, random)
        else:
            tests = [_held_out(classes, holdout, random)]
        for fold, test in enumerate(tests):
            drawn.append(Fold.testing(np.isin(np.arange(len(classes)), test), repeat, fold))
    return drawn


def _partition(classes: np.ndarray, folds: int, random: np.random.RandomState) -> list[np.ndarray]:
    if not 2 <= folds <= len(classes):
        raise InputError(
            f"{len(classes)} rows cannot be split into {folds} folds. "
            "Set folds to at least 2 and at most the number of rows"
        )
    if np.bincount(classes).max() < folds:  # scikit-learn refuses when every class is this small
        rows = _shuffled_by_class(classes, random)
        return [rows[fold::folds] for fold in range(folds)]
    # As `StratifiedKFold` does, whose import takes longer than a small table's validation.
    turns, ends = np.arange(len(classes)) % folds, np.cumsum(np.bincount(classes))
    dealt = [random.permutation(np.sort(own)) for own in np.split(turns, ends[:-1])]
    fold_of = np.empty(len(classes), int)
    fold_of[np.argsort(classes, kind="stable")] = np.concatenate(dealt)
    return [np.flatnonzero(fold_of == fold) for fold in range(folds)]


def _held_out(classes: np.ndarray, share: float, random: np.random.RandomState) -> np.ndarray:
    size = round(share * len(classes))
    if not 0 < size < len(classes):
        raise InputError(
            f"a holdout of {share} of {len(classes)} rows leaves no rows to "
            f"{'test' if size <= 0 else 'train'} on. Choose a share nearer to 0.5"
        )
    # Evenly spaced picks give each class its share to within a row, however small the class.
    picks = (2 * np.arange(size) + 1) * len(classes) // (2 * size)
    return _shuffled_by_class(classes, random)[picks]


def _shuffled_by_class(classes: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    rows = random.permutation(len(classes))
    return rows[np.argsort(classes[rows], kind="stable")]
