"""Weighted covering: one subgroup after another, each the best on the rows left by the earlier."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Numeric, Table
from rulelab.discovery.bodies import Body, rounded
from rulelab.discovery.conditions import MARGIN, Penalty, Pruner
from rulelab.discovery.evidence import Scores
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam, Searched, Tests
from rulelab.engine.binned import BinnedTable
from rulelab.engine.covering import Covering
from rulelab.engine.rows import size, unpack

WIDTH = 20
_DECAY = 0.25  # of a row's weight, each time it is covered
_LISTS_TRIED = 8  # the best proposals, whose nominal conditions may gain or lose values
_MOST_SHARED = 0.5  # of the rows in either of two subgroups
_LEAST_NEW = 0.25  # of a subgroup's total score
_MOST_PARTS = _LONGEST_PARENT = 3
_LEAST_RING = 0.25  # of a part's excess, in the rows round it, for those to belong with it


class _Bar(NamedTuple):
    """What is worth a test. Weaker proposals would only raise the bar for the rest."""

    evidence: float  # times the penalty
    most_rows: float  # as a share of those searched


_SUBGROUP, _CORE, _LONG_SHOT = _Bar(0.6, 1), _Bar(1, 0.8), _Bar(0.3, 0.5)


class Found(NamedTuple):
    body: Body
    cover: np.ndarray
    fresh: np.ndarray  # the rows of `cover` that no earlier subgroup has
    strength: float


@dataclass(eq=False)
class CoveringRun:
    """A covering of the rows `within`: all, or those of a `parent`. Its subgroups have `room` for
    so many conditions. Evidence is weighed on the uncovered rows."""

    table: Table
    binned: BinnedTable
    scores: Scores
    stats: np.ndarray  # the scores, as a beam takes them
    beam: Beam
    broad_beam: Beam | None
    min_rows: int
    within: np.ndarray
    room: int
    parent: int | None = None

    def __post_init__(self) -> None:
        self.penalty = Penalty(self.binned)
        self._pruner = partial(Pruner, self.binned, self.scores, self.penalty)
        self._covering = Covering(self.within, k=None)
        self._found: list[Found] = []
        self._sharp: list[Tests] = []  # what the broad beam last saw

    def take_next(self) -> Found | None:
        """The best subgroup that is new and worth a test on the held-out rows, if any is. A core
        adds one condition if one will do, so that each step down is easy to follow."""
        is_core = self.parent is not None
        for length in dict.fromkeys([1 if is_core else self.room, self.room]):
            if found := self._best(length, _CORE if is_core else _SUBGROUP):
                self._found.append(found)
                self._covering.mark(found.cover)
                return found
        return None

    def long_shots(self) -> Iterator[Body]:
        """The best of what `take_next` last found too weak. A small subgroup often shows no more
        in the searched rows than the luckiest noise, and the held-out rows can tell them apart."""
        left = self._covering.uncovered
        proposed = map(self._pruner(left, _SUBGROUP.evidence).pruned, self._sharp)
        for tests in _ranked(proposed, lambda tests: self._gain(tests, left)):
            if self._passes(tests, _LONG_SHOT) and (found := self._finished(tests, _LONG_SHOT)):
                self._found.append(found)
                yield found.body

    def _best(self, length: int, bar: _Bar) -> Found | None:
        left = self._covering.uncovered
        if not (whole := self.scores.sums(left)).scatter:
            return None

        @cache
        def merit(tests: Tests) -> float:
            part = self.scores.sums(self.binned.cover(tests, left))
            return whole.fit(part.total, part.weight) - self.penalty(tests) / 2

        pruner = self._pruner(left)
        proposed = _ranked(map(pruner.pruned, self._proposed(left, length)), merit)
        listed = cache(lambda tests: pruner.pruned(pruner.with_lists(tests)))
        for tests in _ranked([*proposed, *map(listed, proposed[:_LISTS_TRIED])], merit):
            # Listed again, or `a != y` would stand in for an `a = x` that is a near-copy.
            if self._passes(tests, bar) and (found := self._finished(tests := listed(tests), bar)):
                best = self._at_best_level(tests, found.fresh, pruner) if length > 1 else tests
                return (best != tests and self._finished(best, bar)) or found
        return None

    def _proposed(self, left: np.ndarray, length: int) -> Iterator[Tests]:
        """Weighted WRAcc proposes broad subgroups, and the z-score small, sharp ones."""
        stats, is_within = self.stats, unpack(self.within)
        if self._found:
            stats = self.scores.stats(self._covering.weights(lambda times: _DECAY**times))
        wracc = heuristics.linear(*(1 / (stats[f] @ is_within) for f in ("positive", "negative")))
        yield from _best_of(self.beam.search(self.within, stats, wracc, length))
        yield from _best_of(self._sharpest(self.beam, left, length))
        if self.broad_beam and self.parent is None:
            yield from _best_of(searched := self._sharpest(self.broad_beam, left, length))
            self._sharp = [tests for tests, _ in searched.visited()]

    def _sharpest(self, beam: Beam, within: np.ndarray, length: int) -> Searched:
        if not 0 < (sums := self.scores.sums(within)).mean < 1:
            return Searched((), 0, [])
        z_score = heuristics.binomial(sums.total, sums.weight)
        return beam.search(within, self.stats, z_score, length)

    def _at_best_level(self, tests: Tests, cover: np.ndarray, pruner: Pruner) -> Tests:
        """The widest subgroup of which this one, with its `cover`, is a core; else its best part.

        Otherwise a core would hide its parent, and `a and b` and `a and c` would be just `a`.
        """
        left = pruner.within
        for length in range(1, min(len(tests), _LONGEST_PARENT + 1)):
            for some in _ranked(combinations(tests, length), lambda some: self._gain(some, left)):
                wider = self.binned.cover(some, left)
                ring, outside = wider & ~cover, left & ~wider
                if (
                    self._excess(ring, outside) >= _LEAST_RING * self._excess(cover, outside)
                    and self.scores.evidence(ring, ring | outside) >= self.penalty(some)
                    and pruner.pruned(some) == some
                    and not self._explaining_part(some, left)
                ):
                    return some
        return pruner.pruned(tests + self._explaining_part(tests, left))

    def _explaining_part(self, tests: Tests, left: np.ndarray) -> Tests:
        """The best of a few sharper parts, if nothing stands out in the subgroup without them.
        Slices of one slope are no parts."""
        whole = rest = self.binned.cover(tests, left)
        outside, room = left & ~whole, self.room - len(tests)
        parts: list[Tests] = []
        while room and len(parts) < _MOST_PARTS:
            pruner, gain = self._pruner(rest), partial(self._gain, within=rest)
            proposed = _best_of(self._sharpest(self.beam, rest, room))
            ranked = _ranked(map(pruner.pruned, proposed), gain)
            if not ranked or gain(best := ranked[0]) <= MARGIN:
                break
            if _shape(self.binned.body(best)) in (_shape(self.binned.body(p)) for p in parts):
                break
            parts.append(pruner.with_lists(best))
            rest = rest & ~self.binned.cover(parts[-1])
            if (
                size(rest) >= size(whole) / 10
                and self._excess(rest, outside) < _LEAST_RING * self._excess(whole, outside)
                and self.scores.evidence(rest, rest | outside) < self.penalty(tests)
            ):
                return parts[0]
        return ()

    def _gain(self, tests: Tests, within: np.ndarray) -> float:
        return self.scores.evidence(self.binned.cover(tests, within), within) - self.penalty(tests)

    def _excess(self, cover: np.ndarray, other: np.ndarray) -> float:
        return self.scores.sums(cover).mean - self.scores.sums(other).mean

    def _passes(self, tests: Tests, bar: _Bar) -> bool:
        cover = self.binned.cover(tests, self.within)
        return bool(self._judged(tests, self.binned.body(tests), cover, bar))

    def _finished(self, tests: Tests, bar: _Bar) -> Found | None:
        """With round bounds, in the order of the columns, if it still passes then."""
        binned, table, rows = self.binned, self.table, self.binned.rows
        essential = binned.essential(tests, self.within)
        needed = sorted(essential, key=lambda t: (binned.column_of(t), t))
        body, left = list(binned.body(needed)), self._covering.uncovered
        holds, is_left = [condition.holds(table) for condition in body], unpack(left)[rows.slots]

        def without(at: int) -> np.ndarray:
            return np.all([is_left, *holds[:at], *holds[at + 1 :]], axis=0)

        for at, condition in enumerate(body):
            if isinstance(column := table.columns[condition.column], Numeric) and condition.values:
                body[at] = rounded(condition, column, without(at), rows, self.scores, self.min_rows)
                holds[at] = body[at].holds(table)
        # A bound that became `is known`, or whose neighbours moved, may no longer earn its place.
        for at, condition in enumerate(body):
            if condition.op == "is known" and len(body) > 1:
                kept, wider = rows.where(without(at) & holds[at]), rows.where(without(at))
                if self._pruner(left).gain(needed[at], kept, wider) < 0:
                    return self._finished((*needed[:at], *needed[at + 1 :]), bar)
        return self._judged(tests, tuple(body), self.within & rows.where(np.all(holds, 0)), bar)

    def _judged(self, tests: Tests, body: Body, cover: np.ndarray, bar: _Bar) -> Found | None:
        """None unless the subgroup is worth a test, and no near-copy of an earlier one."""
        left, needed = self._covering.uncovered, bar.evidence * self.penalty(tests)
        strength = self.scores.evidence(fresh := cover & left, left)
        if (
            strength < needed
            or self.scores.evidence(cover, self.within) < needed
            or self.scores.sums(fresh).total < _LEAST_NEW * self.scores.sums(cover).total
            or size(cover) > bar.most_rows * size(self.within)
            or any(
                _shape(body) == _shape(earlier.body)
                or size(cover & earlier.cover) > _MOST_SHARED * size(cover | earlier.cover)
                for earlier in self._found
            )
        ):
            return None
        return Found(body, cover, fresh, strength)


def _ranked(proposed: Iterable[Tests], merit: Callable[[Tests], float]) -> list[Tests]:
    """Each once, the best first. Ties go to the shorter, and then to the earlier columns."""
    return sorted({*proposed}, key=lambda tests: (-merit(tests), len(tests), tests))


def _best_of(searched: Searched) -> list[Tests]:
    return [tests for tests, _ in searched.visited(WIDTH)]


def _shape(body: Body) -> set[tuple]:
    """The conditions less their thresholds: `age >= 45` after `age >= 50` is no news."""
    return {(c.column, c.operator.side or (c.op, c.value)) for c in body}
