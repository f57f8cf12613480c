"""Beam search, general to specific: expand each rule, score its children, select the best."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine import heuristics
from rulelab.engine.binned import ABOVE, NUMERIC, BinnedTable, Bins, narrow
from rulelab.engine.bitset import ONE, assign, lowest_bit, same
from rulelab.engine.heuristics import Heuristic
from rulelab.engine.histogram import multiply, put
from rulelab.engine.kernel import Record, kernel, record, step
from rulelab.engine.significance import Significance, Window, is_significant
from rulelab.engine.tally import Ledger, Thinning, tally

Tests = tuple[int, ...]
# Children wait in line at this multiple of the width, since many turn out to be twins.
_WAITING = 4
# Equal sums taken in another order differ by less than these shares.
_ROUNDING, _ROUGH_ROUNDING = 1e-12, 1e-9

#: A member of the beam with one more test. `bound` is the most that its own children could score.
CHILD = record(quality="f8", bound="f8", parent="i8", test="i8")
#: The member being expanded, the children in line and the quality that it takes to join them;
#: and the best rule so far, whose `parent` is -1 unless it is of this level.
PROGRESS = record(member="i8", waiting="i8", floor="f8", quality="f8", parent="i8", test="i8")


class Level(NamedTuple):
    """The members of the beam."""

    bodies: np.ndarray  # members x tests
    covers: np.ndarray


class Aim(NamedTuple):
    """What one search maximises, and within which limits; see `Beam`."""

    stats: np.ndarray
    heuristic: Heuristic
    min_rows: float
    most_kept: float
    peaks: int
    max_length: int
    width: int
    prune: bool


class Scratch(NamedTuple):
    ledger: Ledger
    scores: np.ndarray  # of the tallied tests; minus infinity for one that makes no child
    picks: np.ndarray
    progress: np.ndarray


class Searched(NamedTuple):
    """`best` is () if no rule is acceptable. Ties go to the shorter rule, then to the better
    parent, then to the earlier column and the lower value."""

    best: Tests
    quality: float
    levels: list[tuple[np.ndarray, np.ndarray]]  # bodies and their qualities

    def visited(self, most: int | None = None) -> list[tuple[Tests, float]]:
        """Each rule that entered the beam, or the `most` best of each length, with its quality,
        shortest first."""
        return [
            (tuple(body), quality)
            for bodies, qualities in self.levels
            for body, quality in zip(bodies[:most].tolist(), qualities[:most].tolist(), strict=True)
        ]


class Beam:
    """Keeps the `width` best distinct rules a level; None is exhaustive.

    A child keeps at least `min_rows`, and less than the share `most_kept` of its parent. With
    `prune`, only rules that could still beat the best enter the beam. `is_wide` offers
    `is missing`, `is known` and `!=`, which the papers' languages lack. A rule's children take at
    most `peaks` cuts on each side of a column: by default, half the width.
    """

    def __init__(
        self,
        binned: BinnedTable,
        width: int | None,
        min_rows: float = 0,
        prune: bool = True,
        most_kept: float = 1 - _ROUGH_ROUNDING,
        peaks: int | None = None,
        is_wide: bool = False,
    ) -> None:
        self.binned, self._prune = binned, prune
        member_bytes = 16 * binned.rows.words + (_WAITING + 1) * CHILD.itemsize
        self._most = min(limits.SEARCH_MB.value * 10**6 // member_bytes, limits.CANDIDATES.value)
        self._width = int(min(width or self._most + 1, self._most + 1))
        self._terms = float(min_rows), most_kept, peaks or self._width >> 1 or 1
        size = 2 * binned.n_bins
        scores, picks, progress = np.empty(size), np.empty(size, np.int64), np.empty(1, PROGRESS)
        self._scratch = Scratch(Ledger.of(binned, is_wide=is_wide), scores, picks, progress)
        # A wide beam is given few cuts, so it would gain less than it takes to compile.
        self._thinning = None if is_wide else Thinning.of(binned, min_rows)
        self._is_shared, self._line = bool(binned.spans["share"].any()), np.empty(0, CHILD)

    @cached_property
    def _window(self) -> Window:
        return Window.of(self.binned)

    def search(
        self,
        cover: np.ndarray,
        stats: np.ndarray,
        heuristic: Heuristic,
        max_length: int | None,
        significance: tuple[np.ndarray, float] | None = None,
    ) -> Searched:
        """Specialise the empty rule within `cover`. With `significance`, the best rule's
        likelihood ratio against those class shares must pass that critical ratio."""
        bins, rows, demand = self.binned.bins, self.binned.rows, None
        # What is None is not compiled, so a search does not wait for what only CN2 asks.
        scaled = np.empty_like(stats) if self._is_shared else None
        if significance and significance[1] > 0:
            with np.errstate(divide="ignore"):  # no row is of a class whose share is 0
                demand = Significance(np.log(significance[0]), significance[1], self._window)
        longest, width, scratch = int(max_length or rows.size), self._width, self._scratch
        aim = Aim(stats, heuristic, *self._terms, longest, width, self._prune)
        level = Level(np.empty((1, 0), np.int64), cover[None])
        found, room, tests = Searched((), 0.0, []), self._most, len(scratch.scores)
        for length in range(1, longest + 1):
            line = self._line_of(2 * min(_WAITING * width, len(level.covers) * tests) + tests + 1)
            waiting, quality, parent, test = _expand(
                bins, aim, level, found.quality, scratch, line, self._thinning, scaled, demand
            )
            if parent >= 0:
                found = Searched((*level.bodies[parent].tolist(), test), quality, found.levels)
            if (members := min(waiting, width)) > room:
                is_memory = self._most < limits.CANDIDATES.value
                passed = limits.SEARCH_MB if is_memory else limits.CANDIDATES
                raise passed.error("The beam", "Lower beam_width or max_length")
            bodies = np.empty((members, length), np.int64)
            new = Level(bodies, np.empty((members, len(cover)), np.uint64))
            to_beat = quality if self._prune else -np.inf
            if not (members := members and _select(bins, level, line[:waiting], to_beat, new)):
                break
            level, room = Level(bodies[:members], new.covers[:members]), room - members
            found.levels.append((level.bodies, line["quality"][:members].copy()))
        return found

    def _line_of(self, size: int) -> np.ndarray:
        """Kept between levels, as fresh memory costs more than a small cover's tally."""
        if len(self._line) < size:
            self._line = np.empty(size, CHILD)
        return self._line


@kernel
def _expand(
    bins: Bins,
    aim: Aim,
    level: Level,
    best: float,
    scratch: Scratch,
    line: np.ndarray,
    thinning: Thinning | None,
    scaled: np.ndarray | None,
    significance: Significance | None,
) -> tuple[int, float, int, int]:
    """Put the best children of all members in `line`. Return how many, and then the quality,
    parent and test of the best rule so far. `scaled` is scratch, if rows can pass tests in part."""
    progress, most = scratch.progress[0], _WAITING * aim.width
    progress.waiting, progress.floor, progress.quality, progress.parent = 0, -np.inf, best, -1
    for member in range(len(level.covers)):
        body, cover, stats = level.bodies[member], level.covers[member], aim.stats
        progress.member = member
        if scaled is not None:  # noqa: SIM102  (numba drops a branch only on a plain test for None)
            if len(body):
                _share_out(bins, body, cover, aim.stats, scaled)
                stats = scaled
        for attempt in range(2):
            fewest = len(scratch.scores) if attempt else aim.peaks
            listed = tally(bins, cover, stats, scratch.ledger, thinning, fewest)
            _score(aim, scratch, listed)
            _forbid_repeats(bins, body, scratch)
            if _challenge_best(bins, aim, cover, scratch, listed, attempt == 0, significance):
                break
        if not aim.prune or len(body) + 1 < aim.max_length:
            for run in range(-1, 2 * len(bins.columns)):
                _queue(aim, scratch, _pick(bins, aim.peaks, scratch, run), line)
        if progress.waiting >= 2 * most or member + 1 == len(level.covers):
            _sort(line, progress.waiting)
            if progress.waiting >= most:
                progress.waiting, progress.floor = most, line[most - 1].quality
    return progress.waiting, progress.quality, progress.parent, progress.test


@step
def _score(aim: Aim, scratch: Scratch, listed: int) -> None:
    too_many = scratch.ledger.whole[0].rows * aim.most_kept
    for place in range(listed):
        sums = scratch.ledger.sums[place]
        quality = heuristics.quality(aim.heuristic, sums.positive, sums.negative)
        is_child = (aim.min_rows <= sums.rows) & (sums.rows < too_many)
        scratch.scores[place] = quality if is_child else -np.inf


@step
def _forbid_repeats(bins: Bins, body: np.ndarray, scratch: Scratch) -> None:
    """A rule has no test twice, and one bound a side on each numeric column."""
    for index in range(len(body)):
        used = body[index]
        test = bins.tests[used]
        is_bound, run = bins.columns[test.column].kind == NUMERIC, 2 * test.column
        run += test.kind == ABOVE
        for place in range(scratch.ledger.runs[run], scratch.ledger.runs[run + 1]):
            if is_bound | (scratch.ledger.tests[place] == used):
                scratch.scores[place] = -np.inf


@step
def _challenge_best(
    bins: Bins,
    aim: Aim,
    cover: np.ndarray,
    scratch: Scratch,
    listed: int,
    is_thinned: bool,
    significance: Significance | None,
) -> bool:
    """Return whether that is settled. A thinned tally settles it only if its best child is
    significant, as a cut that it leaves out may be significant where a better one is not."""
    best, ledger, top = scratch.progress[0], scratch.ledger, 0.0
    if significance is not None:
        significance.window.state[0].column = -1
    for place in range(listed if is_thinned else 0):  # so that lesser children need no test
        if scratch.scores[place] > top and _is_acceptable(aim, ledger.sums[place]):
            top = scratch.scores[place]
    for place in range(listed):
        score, test = scratch.scores[place], ledger.tests[place]
        if (score > best.quality * (1 + _ROUNDING)) & (score > top * (1 - _ROUGH_ROUNDING)):
            if not _is_acceptable(aim, ledger.sums[place]):
                continue
            if significance is not None:  # noqa: SIM102
                if not is_significant(bins, cover, bins.tests[test], significance):
                    if is_thinned:
                        return False
                    continue
            best.quality, best.parent, best.test = score, best.member, test
    return True


@step
def _is_acceptable(aim: Aim, sums: Record) -> bool:
    return heuristics.acceptable(aim.heuristic, sums.positive, sums.negative)


@step
def _pick(bins: Bins, peaks: int, scratch: Scratch, run: int) -> int:
    """Put the places of a run that may join the line in `picks`, and return how many.

    Neighbouring cuts are near twins and would fill the beam. So of many cuts only the best few
    local maxima may join, as in CN2. Run -1 has the tests of a wide ledger.
    """
    scores, picks, picked, least = scratch.scores, scratch.picks, 0, scratch.progress[0].floor
    start, stop = scratch.ledger.runs[run] if run >= 0 else 0, scratch.ledger.runs[run + 1]
    takes_all = run < 0 or stop - start <= peaks or bins.columns[run >> 1].kind != NUMERIC
    for place in range(start, stop):
        score, at = scores[np.uint64(place)], picked
        if score <= least:
            continue
        if not takes_all:
            if place > start and not score > scores[np.uint64(place - 1)]:
                continue
            if place + 1 < stop and not score >= scores[np.uint64(place + 1)]:
                continue
            while at and score > scores[picks[at - 1]]:
                picks[at] = picks[at - 1]
                at -= 1
        picks[at] = place
        picked += takes_all | (picked < peaks)
        if picked == peaks and not takes_all:
            least = scores[picks[picked - 1]]
    return picked


@step
def _queue(aim: Aim, scratch: Scratch, picked: int, line: np.ndarray) -> None:
    progress = scratch.progress[0]
    to_beat = progress.quality if aim.prune else -np.inf
    for index in range(picked):
        place, child = scratch.picks[index], line[progress.waiting]
        child.quality, child.parent = scratch.scores[place], progress.member
        child.test = scratch.ledger.tests[place]
        child.bound = heuristics.bound(aim.heuristic, scratch.ledger.sums[place].positive)
        progress.waiting += (child.quality > progress.floor) & (child.bound > to_beat)


@step
def _sort(line: np.ndarray, size: int) -> None:
    """By quality, then parent, then test. Shell's method, as numba's sort is slow to compile."""
    child, gap = line[size], size
    while gap > 1:
        gap = gap // 5 | 1
        for place in range(gap, size):
            line[size] = line[place]
            while place >= gap and _precedes(child, line[place - gap]):
                line[place] = line[place - gap]
                place -= gap
            line[place] = child


@step
def _precedes(child: Record, other: Record) -> bool:
    if child.quality != other.quality:
        return child.quality > other.quality
    return child.test < other.test if child.parent == other.parent else child.parent < other.parent


@kernel
def _select(bins: Bins, parents: Level, line: np.ndarray, to_beat: float, new: Level) -> int:
    """Fill the `new` level with the first children that have distinct rows, and move these to
    the front of `line`. Return how many."""
    chosen = 0
    for place in range(len(line)):
        child = line[place]
        if chosen < len(new.covers) and child.bound > to_beat:
            body, cover = new.bodies[chosen], new.covers[chosen]
            narrow(bins, parents.covers[child.parent], bins.tests[child.test], cover, True)
            assign(parents.bodies[child.parent], body)
            body[-1], line[chosen] = child.test, child
            chosen += not _has_twin(line, new.covers, chosen)
    return chosen


@step
def _has_twin(line: np.ndarray, covers: np.ndarray, new: int) -> bool:
    """Whether a child already in the beam has the same rows; only its equals in quality can."""
    quality, other = line[new].quality, new - 1
    while other >= 0 and line[other].quality - quality <= _ROUGH_ROUNDING * abs(quality):
        if same(covers[other], covers[new]):
            return True
        other -= 1
    return False


@step
def _share_out(
    bins: Bins, body: np.ndarray, cover: np.ndarray, stats: np.ndarray, scaled: np.ndarray
) -> None:
    """Scale each covered row by the part of it that passes the body's tests."""
    for word in range(len(cover)):
        left = cover[word]
        while left:
            slot, part = np.uint64(64 * word + lowest_bit(left)), 1.0
            left &= left - ONE
            for place in range(len(body) - 1, -1, -1):
                index = bins.tests[body[place]].column
                if bins.matrix[slot, index] == bins.columns[index].missing:
                    part *= bins.columns[index].share
            put(scaled[slot], stats[slot])
            multiply(scaled[slot], part)
