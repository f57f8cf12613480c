"""What the APRIORI-SD paper's Table 9 leaves possible for its Tables 8, 12 and 13."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rulelab.papers.published import FOLDS, ROUNDING, counts_of, published_study


class Contradiction(NamedTuple):
    """A published figure above the `most` that the published `size` allows."""

    dataset: str
    size: float
    metric: str
    published: float
    most: float


def most_possible(size: float, shares: np.ndarray) -> dict[str, float]:
    """For folds with `size` rules on average, the default rule included, and these class shares.

    Each rule names one class, so k rules support at most the k largest classes (Eq. 10). That is
    concave in k, so unequal folds do no better than its value at their mean. At least 2 - `size`
    of the folds have the default rule alone, which gives all rows one class and one score.
    """
    largest = np.cumsum(np.sort(shares)[::-1]).clip(max=1)
    bare = max(2 - size, 0)
    return {
        "SUP": float(np.interp(size, np.arange(1, len(shares) + 1), largest)),
        "ACC": 100 * (1 - bare * (1 - largest[0])),
        "AUC": 100 * (1 - bare / 2),
    }


def contradictions(
    algorithm: str = "apriori-sd", more_rules: int = 0, is_uneven: bool = False
) -> Iterator[Contradiction]:
    """On the bundled data sets, with all rounding in the paper's favour.

    To try what they rest on, each fold can have `more_rules`. If it `is_uneven`, it has the most
    rows of each class and the fewest in all that a stratified fold can.
    """
    study = published_study("apriori-sd")
    for name, size in study.means("SIZE", algorithm).items():
        if counts := counts_of(name):
            rows = np.array([*counts.classes.values()])
            shares = (
                np.ceil(rows / FOLDS) / (rows.sum() // FOLDS) if is_uneven else rows / rows.sum()
            )
            for metric, most in most_possible(size + ROUNDING["SIZE"] + more_rules, shares).items():
                published = study.means(metric, algorithm).get(name, 0)
                if published - ROUNDING[metric] > most:
                    yield Contradiction(name, size, metric, published, most)


def contradicted_sets(algorithm: str = "apriori-sd", **leeway: Any) -> list[str]:
    return [*dict.fromkeys(each.dataset for each in contradictions(algorithm, **leeway))]
