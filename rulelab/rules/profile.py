"""What a model keeps of its training columns: counts, round numbers, and no row's own values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import pairwise
from math import inf
from operator import add
from typing import Any
from zlib import crc32

import numpy as np

from rulelab.data.cuts.rounding import roundest
from rulelab.data.table import Column, Nominal, Numeric, SetValued, Table
from rulelab.data.values.labels import meaning

MOST_ROWS = 100_000  # a sample of so many gives every share to within half a point
_BANDS = 10  # as is usual for a stability index
FEWEST_ROWS = 5  # a band or a label with fewer would describe single people
_MOST_LABELS, _MOST_RARER = 30, 500
_MARGIN = 1.25
_USUAL_FACTOR = 1.8  # under the 2.2 of pounds for kilograms, and over a few years' inflation

Range = tuple[float, float]
are_profiles_on = ContextVar("are_profiles_on", default=True)


@contextmanager
def without_profiles() -> Iterator[None]:
    """For the short-lived models of a cross-validation: make no profile, and warn of no drift."""
    token = are_profiles_on.set(False)
    try:
        yield
    finally:
        are_profiles_on.reset(token)


@dataclass(frozen=True)
class ColumnProfile:
    """Limits that were set on the training rows, and how some rows fall within them.

    Attributes
    ----------
    missing : the rows without a value.
    counts : the numbers up to each of `cuts` and those above the last; or the rows with each of
        `labels` and those with any other. A set's members count as labels.
    labels : the common ones, each as its checksum.
    usual : the range in which most numbers' sizes lie, zeros aside.
    unusual : the numbers that are zero, negative, smaller than usual and larger than usual.
    extent : the range of nearly all those sizes, from a little past the fifth from each end.
    rarer : the checksums of the labels that come after the common ones.
    """

    missing: int = 0
    counts: tuple[int, ...] = (0,)
    cuts: tuple[float, ...] = ()
    labels: tuple[int, ...] = ()
    usual: Range | None = None
    unusual: tuple[int, int, int, int] | None = None
    extent: Range | None = None
    rarer: tuple[int, ...] = ()

    @classmethod
    def of(cls, column: Column, n_rows: int) -> "ColumnProfile":
        if not isinstance(column, Numeric):
            labels, missing = tallied([column], n_rows)
            sizes = _sizes(labels)
            ranked = sorted(sizes, key=lambda label: (-sizes[label], label))
            shared = tuple(label for label in ranked if sizes[label] >= FEWEST_ROWS)
            rarer = shared[_MOST_LABELS:][:_MOST_RARER]
            return cls(labels=shared[:_MOST_LABELS], rarer=rarer).of_labels(labels, missing)
        ordered = np.sort(column.numbers)
        finite = ordered[np.isfinite(ordered)]
        cuts = band_cuts(finite, FEWEST_ROWS, column.kind == "date")
        usual, extent = _ranges(finite) if column.kind == "numeric" else (None, None)
        return cls(cuts=cuts, usual=usual, extent=extent)._of_numbers(ordered)

    def counting(self, column: Column, n_rows: int) -> "ColumnProfile":
        """The same limits, with the counts of these rows."""
        if isinstance(column, Numeric):
            return self._of_numbers(np.sort(column.numbers))
        return self.of_labels(*tallied([column], n_rows))

    def of_parts(self, numbers: Iterable[np.ndarray]) -> "ColumnProfile":
        """The same limits, with the counts of all these numbers."""
        return reduce(ColumnProfile._plus, (self._of_numbers(np.sort(part)) for part in numbers))

    def _plus(self, other: "ColumnProfile") -> "ColumnProfile":
        counts = tuple(map(add, self.counts, other.counts))
        unusual: Any = self.unusual and tuple(map(add, self.unusual, other.unusual or ()))
        return replace(self, missing=self.missing + other.missing, counts=counts, unusual=unusual)

    def _of_numbers(self, ordered: np.ndarray) -> "ColumnProfile":
        """NaN comes last."""
        *ends, known = ordered.searchsorted([*self.cuts, inf], "right").tolist()
        counts, unusual = tuple(b - a for a, b in pairwise([0, *ends, known])), None
        if self.usual:
            low, high = self.usual
            below = ordered.searchsorted([-high, 0, low]).tolist()
            up_to = ordered.searchsorted([-low, 0, high], "right").tolist()
            zeros = up_to[1] - below[1]
            smaller = max(below[2] - up_to[0] - zeros, 0)
            unusual = zeros, below[1], smaller, below[0] + known - up_to[2]
        return replace(self, missing=len(ordered) - known, counts=counts, unusual=unusual)

    def of_labels(self, labels: Mapping[str, int], missing: int) -> "ColumnProfile":
        """The same limits, with the counts that were `tallied`."""
        sizes = _sizes(labels)
        counts = (*(sizes.pop(label, 0) for label in self.labels), sizes.total())
        return replace(self, missing=missing, counts=counts, unusual=None)

    def places(self, labels: Iterable[str]) -> np.ndarray:
        """Where in `counts` each of these labels belongs."""
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([places.get(_checksum(label), len(places)) for label in labels], int)

    def are_new(self, labels: Iterable[str]) -> np.ndarray:
        """Which of these labels it is sure that no five training rows had."""
        is_cut_short = len(self.labels) == _MOST_LABELS and len(self.rarer) in (0, _MOST_RARER)
        is_sure = not (is_cut_short and self.counts[-1])
        return np.isin([*map(_checksum, labels)], self.labels + self.rarer, invert=True) & is_sure


@dataclass(frozen=True)
class Profile:
    """`rows` is how many were counted. `score` counts their `RuleModel.scores`. If they had
    weights, `weighted` has for each rule and class the share of all weight in its own rows."""

    rows: int
    columns: dict[str, ColumnProfile]
    score: ColumnProfile | None = None
    weighted: tuple[tuple[float, ...], ...] = ()

    @classmethod
    def of(
        cls, table: Table, score: Column | None, weighted: tuple[tuple[float, ...], ...]
    ) -> "Profile":
        rows = table.n_rows
        columns = {name: ColumnProfile.of(column, rows) for name, column in table.columns.items()}
        return cls(rows, columns, ColumnProfile.of(score, rows) if score else None, weighted)

    def counting(self, table: Table) -> dict[str, ColumnProfile]:
        """The profile of each of these columns that the training rows had too."""
        return {
            name: self.columns[name].counting(column, table.n_rows)
            for name, column in table.columns.items()
            if name in self.columns
        }

    def validate(self) -> None:
        for name, part in [*self.columns.items(), ("the score", self.score or ColumnProfile())]:
            if (
                len(part.counts) != len(part.cuts) + len(part.labels) + 1
                or min(*part.counts, *(part.unusual or ()), part.missing, self.rows - 1) < 0
                or part.missing > self.rows
                or bool(part.usual) != bool(part.unusual)
            ):
                raise ValueError(f"the profile of {name} does not add up")


def sampled(table: Table) -> Table:
    if table.n_rows <= MOST_ROWS:
        return table
    return table.subset(np.random.default_rng(0).permutation(table.n_rows) < MOST_ROWS)


@lru_cache(maxsize=1024)
def _checksum(label: str) -> int:
    """16 bits for a label, whatever its type or letter case. That tells a column's common
    labels from new ones, and is too little to spell a name."""
    return crc32(str(meaning(label)).encode(errors="replace")) & 0xFFFF


def tallied(parts: Iterable[Nominal | SetValued], n_rows: int) -> tuple[dict[str, int], int]:
    """The rows with each label, in the labels' order, and the rows with none."""
    members, counts, values, known = Counter[str](), np.zeros((), int), tuple[str, ...](), 0
    for part in parts:
        if isinstance(part, Nominal):  # whose parts share their values
            counts, values = counts + label_counts(part), part.values
        else:
            members.update(dict(zip(part.values, label_counts(part).tolist(), strict=True)))
            known += len(np.unique(part.rows))
    labels = dict(zip(values, counts.tolist(), strict=True) if values else sorted(members.items()))
    return labels, n_rows - known - int(counts.sum())


def _sizes(labels: Mapping[str, int]) -> Counter[int]:
    sizes = Counter[int]()
    for label, rows in labels.items():
        if rows:
            sizes[_checksum(label)] += rows
    return sizes


def label_counts(column: Nominal | SetValued) -> np.ndarray:
    return np.bincount(column.codes.astype(np.intp) + 1, minlength=len(column.values) + 1)[1:]


def band_cuts(
    ordered: np.ndarray, fewest: int = 1, is_date: bool = False, bands: int = _BANDS
) -> tuple[float, ...]:
    """Round numbers that part sorted ones into about so many bands, of `fewest` or more. A value
    that many rows share is never split, so there may be fewer."""
    inner = ordered[fewest - 1 : max(len(ordered) - fewest + 1, 0)]
    starts = fewest + (inner[:-1] != inner[1:]).nonzero()[0]
    if not len(starts):
        return ()
    aims, chosen = np.arange(1, bands) * len(ordered) / bands, [0]
    nearest = (starts[:-1] + starts[1:]).searchsorted(np.ceil(2 * aims).astype(int))
    for start in starts[nearest].tolist():
        if start >= chosen[-1] + fewest:
            chosen.append(start)
    ends = np.array([*chosen, len(ordered)])
    # Moving a cut past a few rows makes it rounder.
    at = ends[1:-1]
    slack = np.minimum(at - ends[:-2], ends[2:] - at) // 10
    cuts = roundest(ordered[at - 1 - slack], ordered[at + slack], is_date)
    return tuple(sorted({*cuts.tolist()}))


def _ranges(ordered: np.ndarray) -> tuple[Range, Range] | tuple[None, None]:
    """The usual sizes, from the lower to the upper quartile and at least `_USUAL_FACTOR` around
    the median; and their extent."""
    sizes = ordered[ordered != 0]
    if len(sizes) < FEWEST_ROWS:
        return None, None
    sizes = np.sort(np.abs(sizes)) if sizes[0] < 0 else sizes
    places = np.arange(float(len(sizes))) * (4 / (len(sizes) - 1))  # np.quantile is much slower
    lower, median, upper = np.interp([1, 2, 3], places, sizes).tolist()
    # A little wider than the quartiles, so that rounding leaves them inside.
    low, high = min(lower * 0.95, median / _USUAL_FACTOR), max(upper * 1.05, median * _USUAL_FACTOR)
    least, most = sizes[FEWEST_ROWS - 1] / _MARGIN, sizes[-FEWEST_ROWS] * _MARGIN
    return _rounded(low, high), _rounded(min(low, least), max(high, most))


def _rounded(low: float, high: float) -> Range:
    return float(f"{low:.2g}"), float(f"{high:.2g}")
