"""Columns that are not what the model learned from: a broken feed, not a slow shift.

A segment of the rows, such as one region, may be far from the whole too, but it holds only what
the whole held. So a column `is_broken` where it has much that training hardly had.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Column, Frame, Nominal, Numeric, Table, as_frame
from rulelab.errors import InputError, listing, warn
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import ColumnProfile, Range, are_profiles_on, label_counts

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
    if model.profile is None or table.n_rows < _FEWEST_ROWS:
        return {}
    found, tests = {}, {test for rule in model.rules + model.policies for test in rule.conditions}
    by_presence = {test.column for test in tests if not test.values}
    for name, now in model.profile.counting(table).items():
        parts = model.profile.columns[name], now, model.profile.rows, table.n_rows
        change = _Change(table.columns[name], *parts)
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
    """A column's new cells, and its profile `then` and `now`, of so many rows each."""

    column: Column
    then: ColumnProfile
    now: ColumnProfile
    rows_then: int
    rows_now: int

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
        if not (isinstance(self.column, Numeric) and then.usual and then.unusual and now.unusual):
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
            yield _other_scale(self.column.numbers, then, then.usual, int(small.of_then))

    def renamed(self, tested: Collection[str]) -> Iterator[Fault]:
        """A common label that the rules test is gone, and a new one has come."""
        if not isinstance(column := self.column, Nominal):
            return
        here = {label for label, n in zip(column.values, label_counts(column), strict=True) if n}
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
        then, column = self.then, self.column
        known = self.rows_then - then.missing, self.rows_now - self.now.missing
        if isinstance(column, Numeric) or not all(known):
            return
        # In rows, since the members of one set are not separate evidence.
        old, new = (part.counts[-1] / (sum(part.counts) or 1) for part in (then, self.now))
        rare = _Share(old * known[0], known[0], new * known[1], known[1])
        if rare.rose(_MORE_NEW) or (rare.is_all() and old < _NEARLY_ALL):
            counts = label_counts(column)
            sizes = counts * (then.places(column.values) == len(then.labels))
            most = [column.values[at] for at in np.argsort(-sizes, kind="stable")[:3] if sizes[at]]
            text = (
                f"has new or rare labels, such as {listing(map(repr, most))}, in "
                f"{rare.against('values')}. Write them as in the training data"
            )
            is_segment = old > 0 and np.count_nonzero(counts) == 1  # of a label that was scarce
            are_new = counts @ then.are_new(column.values) >= _NEARLY_ALL * counts.sum()
            yield Fault(text, are_new and not is_segment)

    def _stand_in(self, rows_then: int, gone: str | None = None) -> str | float | None:
        """A new value that has come in about the number of the rows that are gone."""
        expected, column = rows_then * self.rows_now / self.rows_then, self.column
        values: np.ndarray | tuple[str, ...]
        if isinstance(column, Numeric):
            values, counts = np.unique(column.numbers, return_counts=True)
            bands = np.array(self.then.counts)[np.searchsorted(self.then.cuts, values)]
            extra = counts - bands * self.rows_now / self.rows_then  # beyond its whole band's due
            extra *= all(self.now.counts)  # or the rows were chosen by this column
        else:
            values, places = column.values, self.then.places([*column.values, gone or ""])
            is_respelt = (places[:-1] == places[-1]) & (places[-1] < len(self.then.labels))
            extra = label_counts(column) * (self.then.are_new(values) | is_respelt)
        is_common = expected >= max(FEWEST_EXPECTED, _COMMON * self.rows_now)
        is_found = is_common and extra.max(initial=0) >= max(expected / 3, _FEWEST_STRAYS)
        return values[extra.argmax()] if is_found else None


def _other_scale(numbers: np.ndarray, then: ColumnProfile, usual: Range, trained: int) -> Fault:
    """Broken if many sizes lie where none of the `trained` did, or if a large factor makes the
    spread that of training. The low or high rows of a segment have another spread."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    sizes, (low, high) = np.abs(numbers[numbers != 0]), usual
    typical = float(f"{np.median(sizes):.2g}")
    least, most = then.extent or (low / 20, high * 20)  # formats 1 and 2 have none
    past = np.mean((sizes < least) | (sizes > most))
    due = max(_PAST_IN_A_SEGMENT / trained, _LEAST_PAST, _FEWEST_STRAYS / len(sizes))
    is_broken = past >= min(due, 0.75)
    if len(then.cuts) >= _FEWEST_CUTS:
        factors = typical / (low * high) ** 0.5 * np.geomspace(1 / 2, 2, 41)
        below = numbers.searchsorted(np.outer(factors, then.cuts), "right") / len(numbers)
        gaps = np.abs(below - np.cumsum(then.counts)[:-1] / sum(then.counts)).max(axis=1)
        best = factors[gaps.argmin()]
        is_broken |= gaps.min() <= _SAME_SPREAD and max(best, 1 / best) >= _LARGE_FACTOR
    return Fault(
        f"seems to be on another scale: a typical value is {typical:,.10g}, against "
        f"{low:,.10g} to {high:,.10g} in training. Check its unit",
        bool(is_broken),
    )
