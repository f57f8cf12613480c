"""Where each training row sits in a bitset."""

from collections.abc import Callable, Iterable

import numpy as np


class Rows:
    """Rows take slots class by class, each class starting on a new word.

    The rows of a class in any cover are then a popcount over that class's words, with no mask.

    Attributes
    ----------
    counts : the rows of each class.
    slots : the slot of each row.
    bounds : class c has the words `bounds[c]` to `bounds[c + 1]`.
    y : the class in each slot, -1 in padding.
    everything : the bitset of all rows.
    """

    def __init__(self, y: np.ndarray, classes: int) -> None:
        self.counts = counts = np.bincount(y, minlength=classes)
        self.bounds = np.concatenate([[0], np.cumsum((counts + 63) // 64)])
        self.words = int(self.bounds[-1])
        self.size = 64 * self.words
        padding_before = 64 * self.bounds[:-1] - (np.cumsum(counts) - counts)
        # On so narrow a type numpy's stable sort is a radix sort.
        by_class = np.argsort(y.astype(np.min_scalar_type(len(counts))), kind="stable")
        self.slots = np.empty(len(y), dtype=np.int64)
        self.slots[by_class] = np.arange(len(y)) + np.repeat(padding_before, counts)
        self.y = np.full(self.size, -1, dtype=np.int32)
        self.y[self.slots] = y
        self.everything = pack(self.y >= 0)

    @classmethod
    def unsorted(cls, n_rows: int) -> "Rows":
        """Each row in the slot of its own number, for a search that does not count classes."""
        return cls(np.zeros(n_rows, dtype=np.uint8), 1)

    def words_of(self, target: int) -> tuple[int, int]:
        """Where a class's words start and stop."""
        return self.bounds.item(target), self.bounds.item(target + 1)

    def of_class(self, target: int) -> np.ndarray:
        return pack(self.y == target)

    def where(self, holds: np.ndarray) -> np.ndarray:
        """The bitset of the rows for which `holds`, given in the table's order, is true."""
        by_slot = np.zeros(self.size, dtype=bool)
        by_slot[self.slots] = holds
        return pack(by_slot)

    def class_counts(self, covers: np.ndarray) -> np.ndarray:
        """The rows of each class in a bitset, or in each of a stack of them."""
        return np.add.reduceat(np.bitwise_count(covers), self.bounds[:-1], axis=-1, dtype=np.int64)


def pack(by_slot: np.ndarray) -> np.ndarray:
    return np.packbits(by_slot, axis=-1, bitorder="little").view(np.uint64)


def unpack(cover: np.ndarray) -> np.ndarray:
    """Whether each slot is in the bitset."""
    return np.unpackbits(cover.view(np.uint8), axis=-1, bitorder="little").view(bool)


def size(cover: np.ndarray) -> int:
    return int(np.bitwise_count(cover).sum())


def without_implied(
    parts: Iterable[int], cover: Callable[[tuple[int, ...]], np.ndarray]
) -> tuple[int, ...]:
    """The parts of a body less any that the others imply; of twins, the earlier stays."""
    kept = tuple(map(int, parts))
    whole = cover(kept).tobytes()
    for index in reversed(range(len(kept))):
        others = kept[:index] + kept[index + 1 :]
        if cover(others).tobytes() == whole:
            kept = others
    return kept
