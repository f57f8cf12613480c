"""From the user's numbers to the float32 that a scikit-learn tree compares, and back."""

import numpy as np
from scipy.sparse import csr_array

from rulelab.data.cuts.rounding import DAY, roundest
from rulelab.data.table import Table
from rulelab.data.task import Task
from rulelab.learners.common.encoding import Encoder

_MOST_DECIMALS = 6  # float32 holds no more
# From this many encoded columns for each real one, a tree grows faster on a sparse matrix.
_SPARSE_FROM = 10


def tree_encoder(task: Task) -> Encoder:
    """Leaves missing numbers to the tree, which would else spend splits on fencing off the median.
    A sparse matrix may hold none, so a wide table keeps the median."""
    encoder = Encoder().fit_task(task)
    if not _is_wide(encoder):
        for fills in encoder.fills_.values():
            fills["nan"] = np.nan
    return encoder


def _is_wide(encoder: Encoder) -> bool:
    return encoder.width >= _SPARSE_FROM * max(len(encoder.schema_), 1)


def tree_matrix(encoder: Encoder, table: Table) -> np.ndarray | csr_array:
    """The encoded table. It is sparse where it is wide, as with a zip code or a set of words."""
    if not _is_wide(encoder):
        return as_float32(encoder.transform(table))
    rows, places, values = map(np.concatenate, zip(*encoder.cells(table), strict=True))
    where = rows.astype(np.int32), places.astype(np.int32)
    return csr_array((as_float32(values), where), shape=(table.n_rows, encoder.width))


def as_float32(matrix: np.ndarray) -> np.ndarray:
    """The numbers as a tree compares them; the largest float32 for any that is larger."""
    largest = float(np.finfo(np.float32).max)
    return np.clip(matrix, -largest, largest, out=np.empty(matrix.shape, np.float32))


def readable_cuts(thresholds: np.ndarray, numbers: np.ndarray, is_date: bool) -> np.ndarray:
    """Short cuts that leave each of `numbers` on the side to which the tree sends it.

    The threshold infinity, which parts known values from missing ones, stays.
    """
    cuts, is_finite = thresholds.copy(), np.isfinite(thresholds)
    finite, values = thresholds[is_finite], np.unique(numbers)
    places = np.searchsorted(as_float32(values).astype(float), finite, side="right")
    padded = np.r_[np.nan, values, np.nan]
    below, above = padded[places], padded[places + 1]
    below = np.where(np.isnan(below), np.fmin(finite, above - 1), below)
    above = np.where(np.isnan(above), np.maximum(finite, below) + 1, above)
    near = np.clip(finite, below, above)
    offers = [roundest(below / 2 + near / 2, near / 2 + above / 2, is_date), below]
    if grid := _grid(values, is_date):  # then new values on the grid go the tree's way too
        size, parts = grid
        steps = np.round(finite * parts / size)
        steps -= as_float32(steps * size / parts) > finite
        offers.insert(0, steps * size / parts + 0.0)
    fits = (below <= offers) & (offers < above)
    cuts[is_finite] = np.choose(fits.argmax(axis=0), offers)
    return cuts


def _grid(values: np.ndarray, is_date: bool) -> tuple[int, int] | None:
    """The step of which all values are multiples, as a fraction: a day, or 1, 1/10, 1/100, ..."""
    steps = [(DAY, 1)] if is_date else [(1, 10**power) for power in range(_MOST_DECIMALS)]
    with np.errstate(over="ignore"):
        fit = ((n, d) for n, d in steps if (np.round(values * d / n) * n / d == values).all())
        return next(fit, None)
