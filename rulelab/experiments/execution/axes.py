"""Label noise and training size: what a config may vary in the rows that a learner is given."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rulelab.data.folds import Fold
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.experiments.plugins.algorithm import Algorithm, grid_points

NEUTRAL = {"label_noise": 0, "train_size": 1}


def along_axes(algorithms: list[Algorithm], axes: Mapping[str, Iterable[float]]) -> list[Algorithm]:
    """Each algorithm at each point, labelled as if the axes were parameters of its grid."""
    points = grid_points({name: list(values) for name, values in axes.items() if values})
    return [replace(a, label=labelled(a.label, p), axes=p) for a in algorithms for p in points]


def labelled(label: str, point: Mapping[str, float]) -> str:
    if not point:
        return label
    start = f"{label[:-1]}," if label.endswith("]") and "=" in label else f"{label}["
    return start + ",".join(f"{name}={value:.15g}" for name, value in point.items()) + "]"


def in_force(axes: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in axes.items() if value != NEUTRAL[name]}


def training_rows(
    task: Task[Target], fold: Fold, axes: Mapping[str, float], seed: int
) -> Task[Target]:
    """The rows to learn from, as the learner gets them.

    The draws depend on the fold alone. So all learners get the same rows, a smaller sample lies
    within a larger one, and less noise is part of more.
    """
    train, axes = task.take(fold.train), in_force(axes)
    fold_seed = zlib.crc32(fold.train.astype("<i8").tobytes()) if axes else 0
    if "train_size" in axes:
        draws = np.random.default_rng([seed, fold_seed, 0])
        train = train.take(_sample(train, axes["train_size"], draws))
    if "label_noise" in axes:
        draws = np.random.default_rng([seed, fold_seed, 1])
        train = train.with_target(_noisy(train.target, axes["label_noise"], draws))
    return train


def _sample(train: Task[Target], share: float, draws: np.random.Generator) -> np.ndarray:
    """That share of each class; or of the groups, each whole. At least one of each."""
    if (units := train.groups) is None:
        units, strata = np.arange(train.n_rows), train.target.strata
    else:
        strata = np.zeros(units.max() + 1)
    lots = pd.Series(draws.random(len(strata))).groupby(strata)
    is_kept = lots.rank(method="first") <= np.maximum(1, np.round(share * lots.transform("size")))
    return np.flatnonzero(is_kept.to_numpy()[units])


def _noisy(target: Target, share: float, draws: np.random.Generator) -> Target:
    """That share of the rows gets one of the other classes or outcomes, each as likely."""
    codes, rows = pd.factorize(target.codes)[0], len(target.y)
    examples = np.unique(codes, return_index=True)[1]
    order, shifts = draws.permutation(rows), draws.integers(1, max(2, len(examples)), rows)
    flipped = order[: round(share * rows)]
    codes[flipped] = (codes + shifts)[flipped] % len(examples)
    return target.take(examples[codes])
