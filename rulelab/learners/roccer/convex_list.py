"""ROCCER's rule list for one class, kept convex in ROC space as rules are offered to it."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.bitset import assign, count_both, count_outside, intersect_each
from rulelab.engine.items import Body, Items, unpadded
from rulelab.engine.kernel import kernel, step

#: The rules of one segment of the curve, with their covers: a disjunction.
Entry = dict[Body, np.ndarray]


class ListCurve(NamedTuple):
    """For each entry and then the default: the rows that reach it, and the (positives, negatives)
    that it takes. The class has the words `start` to `stop`."""

    left: np.ndarray
    segments: np.ndarray
    start: int
    stop: int


class ConvexList:
    """Each entry takes the rows that earlier ones leave, and the default takes the rest.

    Attributes
    ----------
    entries : in order, without the default.
    curve : what they make in ROC space.
    """

    def __init__(self, items: Items, target: int) -> None:
        self._items = items
        self._words = items.rows.words_of(target)
        self.entries: list[Entry] = []
        # The rows of each entry and then of the default, and their curve; with room to grow.
        self._unions, self._left = np.array([[items.rows.everything]] * 2)
        self._segments = np.empty((1, 2), dtype=np.int64)
        self._repair(0, since=0)

    def __len__(self) -> int:
        return sum(map(len, self.entries))

    def offer(self, bodies: np.ndarray) -> None:
        """Insert each of `bodies`, in turn, where it first lies above the curve, if anywhere."""
        cover = np.empty_like(self._items.rows.everything)
        while True:
            index, place = _first_above(self._items.bits, bodies, self.curve, cover)
            if index == len(bodies):
                break
            self._insert(place, unpadded(bodies[index]), cover)
            bodies = bodies[index + 1 :]
        self._drop_idle_rules()

    def drop_last_rule(self) -> None:
        self.entries[-1].popitem()
        last = len(self.entries) - 1
        self._unions[last] = 0
        for cover in self.entries[-1].values():
            self._unions[last] |= cover
        self._repair(last + 1, since=last)

    def _insert(self, place: int, body: Body, cover: np.ndarray) -> None:
        self.entries.insert(place, {body: cover.copy()})
        if (end := len(self.entries)) == len(self._unions):
            parts = self._unions, self._left, self._segments
            self._unions, self._left, self._segments = (np.vstack([p, p]) for p in parts)
        self._unions[place + 1 : end + 1] = self._unions[place:end]
        self._unions[place] = cover
        self._repair(place, since=place)

    def _repair(self, new: int, since: int) -> None:
        """Mend the first concavity until none is left: up to the `new` entry by merging the two
        sides into a disjunction, and after it by deleting the entry that makes the dent.
        The curve still holds for the entries before `since`."""
        while True:
            end = len(self.entries) + 1
            self.curve = ListCurve(self._left[:end], self._segments[:end], *self._words)
            place, is_useless = _first_fault(self._unions, self.curve, since)
            if place < 0:
                return
            if place <= new and not is_useless:
                self.entries[place] |= self.entries.pop(place + 1)
                self._unions[place + 1] |= self._unions[place]
            else:
                del self.entries[place]
            self._unions[place : end - 1] = self._unions[place + 1 : end]
            new, since = new - (place < new), place

    def _drop_idle_rules(self) -> None:
        """Shorten each disjunction by the rules, last first, that add no row to the others."""
        for entry, left in zip(self.entries, self.curve.left, strict=False):
            covers = np.array(list(entry.values())) & left
            before, after = np.bitwise_or.accumulate([~left, *covers[:-1]]), np.zeros_like(left)
            for body, cover, earlier in reversed(list(zip(entry, covers, before, strict=True))):
                if (cover & ~earlier & ~after).any():
                    after |= cover
                else:
                    del entry[body]


@kernel
def _first_fault(unions: np.ndarray, curve: ListCurve, since: int) -> tuple[int, bool]:
    """Fill in the curve from `since`. Return the first entry that is useless,
    or failing that the first that is less steep than the next, or -1."""
    (left, segments, start, stop), last = curve, len(curve.left) - 1
    for place in range(since, last + 1):
        union, reaching = unions[place], left[place]
        segments[place, 0] = count_both(union, reaching, start, stop)
        segments[place, 1] = count_outside(union, reaching, start, stop)
        if place < last:
            if segments[place, 0] == 0:
                return place, True
            for word in range(len(union)):
                left[place + 1, word] = reaching[word] & ~union[word]
    dent = -1
    for place in range(last):
        rise, run = segments[place, 0], segments[place, 1]
        turn = rise * segments[place + 1, 1] - segments[place + 1, 0] * run
        if place + 1 == last and turn <= 0:  # no better than the default
            return place, True
        if turn < 0 and dent < 0:
            dent = place
    return dent, False


@kernel
def _first_above(
    bits: np.ndarray, bodies: np.ndarray, curve: ListCurve, cover: np.ndarray
) -> tuple[int, int]:
    """The first body that, placed before some entry, ends strictly above that entry's segment
    and not to its right; and the first such entry. Leaves the body's rows in `cover`."""
    left, segments, start, stop = curve
    for index in range(len(bodies)):
        assign(left[0], cover)
        intersect_each(bits, bodies[index], cover)
        positives = negatives = 64 * len(cover)
        for place in range(len(segments)):
            if place == 0 or segments[place - 1, 1]:  # or else the same negatives are left
                negatives = count_outside(cover, left[place], start, stop)
            # Positives only fall down the list, so the last count often settles it.
            if _is_above(positives, negatives, segments[place]):
                positives = count_both(cover, left[place], start, stop)
                if positives == 0:
                    break
                if _is_above(positives, negatives, segments[place]):
                    return index, place
    return len(bodies), 0


@step
def _is_above(positives: int, negatives: int, segment: np.ndarray) -> bool:
    rise, run = segment[0], segment[1]
    return negatives <= run and (positives * run > negatives * rise or positives > rise)
