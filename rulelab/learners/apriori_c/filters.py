"""Feature subset selection, APRIORI-C's step 3: score each item against the classes."""

import numpy as np

from rulelab.engine.items import Items
from rulelab.engine.rows import unpack

# RELIEF compares every pair of the rows it looks at.
_RELIEF_ROWS = 1000


def best_items(items: Items, method: str, count: int) -> np.ndarray:
    """The `count` items that score highest, the earlier on a tie, in their own order."""
    score = {"correlation": _correlation, "odds-ratio": _odds_ratio, "relief": _relief}[method]
    return np.sort(np.argsort(-score(items), kind="stable")[:count])


def _fourfold_tables(items: Items) -> tuple[np.ndarray, ...]:
    """For each item and class: rows with both, the item alone, the class alone, and neither."""
    both = items.rows.class_counts(items.bits).astype(float)
    classes = items.rows.counts
    item_alone = both.sum(axis=1, keepdims=True) - both
    return both, item_alone, classes - both, classes.sum() - classes - item_alone


def _correlation(items: Items) -> np.ndarray:
    """The phi coefficient with the class that the item speaks for most."""
    a, b, c, d = _fourfold_tables(items)
    spread = np.sqrt((a + b) * (c + d) * (a + c) * (b + d))
    return ((a * d - b * c) / np.maximum(spread, 1)).max(axis=1)


def _odds_ratio(items: Items) -> np.ndarray:
    """The highest odds ratio over the classes, with half a row added to each cell."""
    a, b, c, d = (cell + 0.5 for cell in _fourfold_tables(items))
    return (a * d / (b * c)).max(axis=1)


def _relief(items: Items) -> np.ndarray:
    """How much more often an item parts a row from its nearest miss than from its nearest hit."""
    slots = np.flatnonzero(items.rows.y >= 0)
    slots = slots[:: -(-len(slots) // _RELIEF_ROWS)]
    held = np.array([unpack(bits)[slots] for bits in items.bits], dtype=float)
    held = held.reshape(-1, len(slots)).T
    distances = held @ (1 - held).T + (1 - held) @ held.T
    np.fill_diagonal(distances, np.inf)
    is_hit = items.rows.y[slots, None] == items.rows.y[slots]

    def differences(among: np.ndarray) -> np.ndarray:
        nearest = np.where(among, distances, np.inf)
        exists = np.isfinite(nearest.min(axis=1))
        return np.abs(held - held[nearest.argmin(axis=1)])[exists].sum(axis=0)

    return differences(~is_hit) - differences(is_hit)
