"""Columns that are not what the model learned from: a broken feed, not a slow shift.

A segment of the rows, such as one region, may be far from the whole too, but it holds only what
the whole held. So a column `is_broken` where it has much that training hardly had.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from math import log
from typing import Any, NamedTuple

import numpy as np

from rulelab.data.parts import Parts, count, median
from rulelab.data.table import Column, Frame, Nominal, Numeric, Table, as_frame
from rulelab.errors import InputError, listing, warn
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import ColumnProfile, Range, are_profiles_on, tallied

_FEWEST_ROWS = 10  # fewer are single cases, which may be as odd as they like
FEWEST_EXPECTED = 7  # rows: chance leaves so many out once in a thousand files
_EVIDENCE = 25  # a G statistic that chance reaches once in a million times
_MOST_WARNINGS = 5
# How far a share must rise to mean a fault.
_MORE_MISSING, _MORE_NEW, _MORE_OUTSIDE, _OTHER_SIGN = 0.2, 0.25, 0.3, 0.5
_HARDLY, _COMMON, _NEARLY_ALL = 0.01, 0.05, 0.9
_FEWEST_STRAYS = 5  # fewer may have a label or a size that training had too seldom to keep
# Five training rows lie past each end of the extent. Were they all in one segment of a twentieth of
# the rows, it would have this many in a table of the training's size.
_PAST_IN_A_SEGMENT, _LEAST_PAST = 100, 0.1
# A dear region may have the spread of the whole at twice its prices, but not at ten times.
_LARGE_FACTOR, _FEWEST_CUTS, _SAME_SPREAD = 10, 5, 0.12  # the last is Kolmogorov's distance


class Fault(NamedTuple):
    text: str
    is_broken: bool

    def __str__(self) -> str:
        return self.text


def model_and_table(model: object, X: Frame) -> tuple[RuleModel, Table]:
    """The rules of a fitted learner, and `X` as it reads new rows, with any warnings of drift."""
    rules = getattr(model, "rules_", model)
    if not isinstance(rules, RuleModel):
        raise InputError(
            f"this needs a fitted rule learner or a RuleModel, not {type(model).__name__}"
        )
    frame, saved = as_frame(X, rules.schema, type(model).__name__), getattr(model, "saved_", None)
    # A loaded learner that was not fitted again reads a frame as its training file was read.
    table = saved.table(frame) if saved and saved.model is rules else rules.table(frame)
    if are_profiles_on.get():
        warn_of_drift(drift(rules, table))
    return rules, table


def warn_of_drift(found: dict[str, Fault]) -> None:
    for name in list(found)[:_MOST_WARNINGS]:
        warn(f"column {name!r} {found[name]}")
    if others := list(found)[_MOST_WARNINGS:]:
        warn(f"these columns are unlike their training data too: {listing(others)}")


def drift(model: RuleModel, table: Table) -> dict[str, Fault]:
    """What is amiss with each column that is unlike its profile."""
    columns = {name: Parts.of(column) for name, column in table.columns.items()}
    return drift_in_parts(model, columns, table.n_rows)


def drift_in_parts(
    model: RuleModel, columns: Mapping[str, Parts[Column]], n_rows: int
) -> dict[str, Fault]:
    if model.profile is None or n_rows < _FEWEST_ROWS:
        return {}
    found, tests = {}, {test for rule in model.rules + model.policies for test in rule.conditions}
    by_presence = {test.column for test in tests if not test.values}
    for name in filter(model.profile.columns.__contains__, columns):
        change = _Change.of(columns[name], model.profile.columns[name], model.profile.rows, n_rows)
        faults = [*change.emptied(name in by_presence)]
        if tested := model.known[name]:
            faults += [*change.rescaled(), *change.renamed(tested), *change.relabelled()]
        if faults:
            found[name] = max(faults, key=lambda fault: fault.is_broken)
    return found


class _Share(NamedTuple):
    """How many of how many, in training and in the new rows."""

    then: float
    of_then: float
    now: float
    of_now: float

    @property
    def rest(self) -> "_Share":
        return self._replace(then=self.of_then - self.then, now=self.of_now - self.now)

    def rose(self, by: float) -> bool:
        return self._is_proven() and self.now / self.of_now - self.then / self.of_then >= by

    def is_all(self) -> bool:
        return self.now == self.of_now and self._is_proven()

    def is_new(self) -> bool:
        """Whether most rows are now as training's hardly ever were."""
        return self.then < _HARDLY * self.of_then and self.now >= self.of_now / 2

    def _is_proven(self) -> bool:
        """By the G test of two samples, so that a small training table is no standard either."""
        if self.of_now < _FEWEST_ROWS or not self.of_then:
            return False
        evidence = 0.0
        for side in (self, self.rest):
            pooled = (side.then + side.now) / (side.of_then + side.of_now)
            parts = (side.then, side.of_then), (side.now, side.of_now)
            evidence += sum(2 * n * log(n / total / pooled) for n, total in parts if n > 0 < pooled)
        return evidence >= _EVIDENCE

    def against(self, noun: str = "rows") -> str:
        now, then = self.now / self.of_now, self.then / self.of_then
        return f"{now:.0%} of its {noun}, against {then:.0%} in training"


@dataclass(frozen=True)
class _Change:
    """A column's profile `then` and `now`, of so many rows each. Its new cells are `numbers`, or
    else `labels` with so many `counts`."""

    then: ColumnProfile
    now: ColumnProfile
    rows_then: int
    rows_now: int
    numbers: Parts[np.ndarray] | None = None
    labels: tuple[str, ...] = ()
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    is_nominal: bool = False

    @classmethod
    def of(cls, parts: Parts[Any], then: ColumnProfile, rows_then: int, rows: int) -> "_Change":
        if isinstance(first := parts.first, Numeric):
            numbers = parts.map(lambda part: part.numbers)
            return cls(then, then.of_parts(numbers), rows_then, rows, numbers)
        labels, missing = tallied(parts, rows)
        now, counts = then.of_labels(labels, missing), np.array([*labels.values()], int)
        return cls(then, now, rows_then, rows, None, (*labels,), counts, isinstance(first, Nominal))

    def emptied(self, is_tested: bool) -> Iterator[Fault]:
        missing = _Share(self.then.missing, self.rows_then, self.now.missing, self.rows_now)
        if missing.rose(_MORE_MISSING) or missing.is_all():
            text = f"is empty in {missing.against()}. Check where the data comes from"
            yield Fault(text, missing.is_all() or missing.is_new())
        elif is_tested and missing.rest.is_all():
            text = (
                f"is empty in {missing.against()}, and the rules test for that. "
                "If its gaps were filled in, leave them empty"
            )
            yield Fault(text, self._stand_in(self.then.missing) is not None)

    def rescaled(self) -> Iterator[Fault]:
        then, now = self.then, self.now
        if not (self.numbers and then.usual and then.unusual and now.unusual):
            return
        known = sum(then.counts), sum(now.counts)
        zero, *others = zip(then.unusual, now.unusual, strict=True)
        zeros = _Share(zero[0], known[0], zero[1], known[1])
        negative, small, large = (
            _Share(old, known[0] - zero[0], new, known[1] - zero[1]) for old, new in others
        )
        if zeros.is_all():
            text = f"is 0 in {zeros.against('values')}. Check where the data comes from"
            yield Fault(text, zeros.is_new())
        elif negative.rose(_OTHER_SIGN) or negative.rest.rose(_OTHER_SIGN):
            text = f"is negative in {negative.against('values other than 0')}. Check its sign"
            yield Fault(text, negative.is_new() or negative.rest.is_new())
        elif any(s.rose(_MORE_OUTSIDE) and s.now > s.of_now / 2 for s in (small, large)):
            yield _other_scale(self.numbers, then, then.usual, int(small.of_then))

    def renamed(self, tested: Collection[str]) -> Iterator[Fault]:
        """A common label that the rules test is gone, and a new one has come."""
        if not self.is_nominal:
            return
        here = {label for label, n in zip(self.labels, self.counts, strict=True) if n}
        for label, place in zip(tested, self.then.places(tested), strict=True):
            rows = self.then.counts[place] * (place < len(self.then.labels))
            if label not in here and (new := self._stand_in(rows, label)) is not None:
                yield Fault(
                    f"has {new!r}, which is new, and no row with {label!r}, which the rules test "
                    f"and {rows / self.rows_then:.0%} of the training rows had. If they mean the "
                    "same, write it as in the training data",
                    True,
                )

    def relabelled(self) -> Iterator[Fault]:
        then, labels, counts = self.then, self.labels, self.counts
        known = self.rows_then - then.missing, self.rows_now - self.now.missing
        if self.numbers or not all(known):
            return
        # In rows, since the members of one set are not separate evidence.
        old, new = (part.counts[-1] / (sum(part.counts) or 1) for part in (then, self.now))
        rare = _Share(old * known[0], known[0], new * known[1], known[1])
        if rare.rose(_MORE_NEW) or (rare.is_all() and old < _NEARLY_ALL):
            sizes = counts * (then.places(labels) == len(then.labels))
            most = [labels[at] for at in np.argsort(-sizes, kind="stable")[:3] if sizes[at]]
            text = (
                f"has new or rare labels, such as {listing(map(repr, most))}, in "
                f"{rare.against('values')}. Write them as in the training data"
            )
            is_segment = old > 0 and np.count_nonzero(counts) == 1  # of a label that was scarce
            are_new = counts @ then.are_new(labels) >= _NEARLY_ALL * counts.sum()
            yield Fault(text, are_new and not is_segment)

    def _stand_in(self, rows_then: int, gone: str | None = None) -> str | float | None:
        """A new value that has come in about the number of the rows that are gone."""
        expected = rows_then * self.rows_now / self.rows_then
        values: np.ndarray | tuple[str, ...]
        if self.numbers:
            values, counts = _frequent(self.numbers, _COMMON / 4)
            bands = np.array(self.then.counts)[np.searchsorted(self.then.cuts, values)]
            extra = counts - bands * self.rows_now / self.rows_then  # beyond its whole band's due
            extra *= all(self.now.counts)  # or the rows were chosen by this column
        else:
            values, places = self.labels, self.then.places([*self.labels, gone or ""])
            is_respelt = (places[:-1] == places[-1]) & (places[-1] < len(self.then.labels))
            extra = self.counts * (self.then.are_new(values) | is_respelt)
        is_common = expected >= max(FEWEST_EXPECTED, _COMMON * self.rows_now)
        is_found = is_common and extra.max(initial=0) >= max(expected / 3, _FEWEST_STRAYS)
        return values[extra.argmax()] if is_found else None


def _frequent(numbers: Parts[np.ndarray], share: float) -> tuple[np.ndarray, np.ndarray]:
    """Values and their counts. Any that has this share of all rows has it of some part's too."""
    values = np.empty(0)
    for part in numbers:
        own, counts = np.unique(part, return_counts=True)
        values = np.union1d(values, own[counts >= share * len(part)])
    ordered = map(np.sort, numbers)
    return values, np.asarray(
        sum(n.searchsorted(values, "right") - n.searchsorted(values) for n in ordered)
    )


def _other_scale(
    numbers: Parts[np.ndarray], then: ColumnProfile, usual: Range, trained: int
) -> Fault:
    """Broken if many sizes lie where none of the `trained` did, or if a large factor makes the
    spread that of training. The low or high rows of a segment have another spread."""
    numbers = numbers.map(lambda part: part[~np.isnan(part)])
    sizes, (low, high) = numbers.map(lambda part: np.abs(part[part != 0])), usual
    typical, n_sizes = float(f"{median(sizes):.2g}"), sum(map(len, sizes))
    least, most = then.extent or (low / 20, high * 20)  # formats 1 and 2 have none
    past = count((part < least) | (part > most) for part in sizes) / n_sizes
    due = max(_PAST_IN_A_SEGMENT / trained, _LEAST_PAST, _FEWEST_STRAYS / n_sizes)
    is_broken = past >= min(due, 0.75)
    if len(then.cuts) >= _FEWEST_CUTS:
        factors = typical / (low * high) ** 0.5 * np.geomspace(1 / 2, 2, 41)
        cuts = np.outer(factors, then.cuts)
        below = sum(np.sort(n).searchsorted(cuts, "right") for n in numbers) / sum(
            map(len, numbers)
        )
        gaps = np.abs(below - np.cumsum(then.counts)[:-1] / sum(then.counts)).max(axis=1)
        best = factors[gaps.argmin()]
        is_broken |= gaps.min() <= _SAME_SPREAD and max(best, 1 / best) >= _LARGE_FACTOR
    return Fault(
        f"seems to be on another scale: a typical value is {typical:,.10g}, against "
        f"{low:,.10g} to {high:,.10g} in training. Check its unit",
        bool(is_broken),
    )
