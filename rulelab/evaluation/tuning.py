"""Choosing between methods, by splits of the training rows alone."""

from collections.abc import Callable, Sequence

import numpy as np

from rulelab.data.splits import tuning_folds
from rulelab.data.task import T, Task
from rulelab.evaluation.prediction import Method, Prediction, fit_predict


def best_method(
    methods: Sequence[Method[T]],
    train: Task[T],
    merit: Callable[[Prediction[T]], float | None],
    folds: int,
    seed: int,
    with_training: bool = False,
) -> int | None:
    """The place of the one with the highest mean merit, and on a tie the first. None if no fold
    gives any a merit."""
    merits: list[list[float]] = [[] for _ in methods]
    for fold in tuning_folds(train, folds, seed):
        sides = fold.sides(train)
        for method, found in zip(methods, merits, strict=True):
            if (value := merit(fit_predict(method, *sides, with_training))) is not None:
                found.append(value)
    means = [float(round(np.mean(found), 10)) if found else -np.inf for found in merits]
    return int(np.argmax(means)) if any(merits) else None
