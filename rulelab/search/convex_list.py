"""ROCCER's rule list for one class, kept convex in ROC space as rules are offered to it."""

import numpy as np

from rulelab.search.bitset import assign, count_both, count_outside, intersect
from rulelab.search.items import Items
from rulelab.search.kernel import kernel

Body = tuple[int, ...]
#: The rules of one segment of the curve, with their covers: a disjunction.
Entry = dict[Body, np.ndarray]


class ConvexList:
    """Each entry takes the rows that earlier ones leave, and the default takes the rest.

    Attributes
    ----------
    entries : in order, without the default.
    segments : the (positives, negatives) that each takes, and last the default's.
    """

    def __init__(self, items: Items, target: int) -> None:
        self._items = items
        self._start, self._stop = items.rows.bounds[target : target + 2]
        self.entries: list[Entry] = []
        self._unions: list[np.ndarray] = []
        self._measure()

    def __len__(self) -> int:
        return sum(map(len, self.entries))

    def offer(self, bodies: np.ndarray) -> None:
        """Insert each of `bodies`, in turn, where it first lies above the curve, if anywhere."""
        cover = np.empty_like(self._items.rows.everything)
        while True:
            index, place = _first_above(
                self._items.bits, bodies, self._left, self.segments, self._start, self._stop, cover
            )
            if index == len(bodies):
                break
            body = tuple(item for item in bodies[index].tolist() if item >= 0)
            self.entries.insert(place, {body: cover.copy()})
            self._unions.insert(place, cover.copy())
            self._repair(place)
            bodies = bodies[index + 1 :]
        self._drop_idle_rules()

    def drop_last_rule(self) -> None:
        self.entries[-1].popitem()
        self._unions[-1] = np.zeros_like(self._unions[-1])
        for cover in self.entries[-1].values():
            self._unions[-1] |= cover
        self._repair(len(self.entries))

    def _measure(self) -> None:
        everything = self._items.rows.everything
        covered = np.bitwise_or.accumulate([~everything, *self._unions, everything])
        self._left = ~covered
        members = np.bitwise_count(covered[1:] ^ covered[:-1])
        positives = members[:, self._start : self._stop].sum(axis=1, dtype=np.int64)
        self.segments = np.c_[positives, members.sum(axis=1, dtype=np.int64) - positives]

    def _repair(self, new: int) -> None:
        """Mend the first concavity until none is left: up to the `new` entry by merging the two
        sides into a disjunction, and after it by deleting the entry that makes the dent."""
        while True:
            self._measure()
            positives, negatives = self.segments.T
            turns = positives[:-1] * negatives[1:] - positives[1:] * negatives[:-1]
            idle = positives[:-1] == 0
            idle[-1:] |= turns[-1:] <= 0  # no better than the default
            if idle.any():
                place = int(idle.argmax())
            elif (turns < 0).any():
                place = int((turns < 0).argmax())
                if place <= new:
                    self.entries[place + 1] = self.entries[place] | self.entries[place + 1]
                    self._unions[place + 1] |= self._unions[place]
            else:
                return
            del self.entries[place], self._unions[place]
            new -= place < new

    def _drop_idle_rules(self) -> None:
        """Shorten each disjunction by the rules, last first, that add no row to the others."""
        for entry, left in zip(self.entries, self._left, strict=False):
            covers = np.array(list(entry.values())) & left
            before, after = np.bitwise_or.accumulate([~left, *covers[:-1]]), np.zeros_like(left)
            for body, cover, earlier in reversed(list(zip(entry, covers, before, strict=True))):
                if (cover & ~earlier & ~after).any():
                    after |= cover
                else:
                    del entry[body]


@kernel
def _first_above(
    bits: np.ndarray,
    bodies: np.ndarray,
    left: np.ndarray,
    segments: np.ndarray,
    start: int,
    stop: int,
    cover: np.ndarray,
) -> tuple[int, int]:
    """The first body that, placed before some entry, ends strictly above that entry's segment
    and not to its right; and the first such entry. Leaves the body's rows in `cover`."""
    for index in range(len(bodies)):
        assign(left[0], cover)
        for item in bodies[index]:
            if item >= 0:
                intersect(cover, bits[item], cover)
        for place in range(len(segments)):
            positives = count_both(cover, left[place], start, stop)
            if positives == 0:
                break
            negatives = count_outside(cover, left[place], start, stop)
            rise, run = segments[place, 0], segments[place, 1]
            if negatives <= run and (positives * run > negatives * rise or positives > rise):
                return index, place
    return len(bodies), 0
