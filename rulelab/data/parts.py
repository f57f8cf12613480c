"""Rows a part at a time, so that a long file needs no more memory than a short one.

Whatever is decided for a whole column takes a pass over its parts. A table that is read whole is
a single part, and touches no disk.
"""

import pickle
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import IO, Any, Generic, TypeVar

import numpy as np

from rulelab.errors import InputError

T = TypeVar("T")
U = TypeVar("U")
PART_ROWS = 50_000
_SIGN = np.uint64(1 << 63)


class Scratch(ExitStack):
    """The open files of one streamed reading. Its temporary ones have no name, so that nobody
    else can open them, and they go with the process however that ends."""

    def copy(self, blocks: Iterable[bytes]) -> IO[bytes]:
        file = self._new()
        for block in blocks:
            with _room():
                file.write(block)
                file.flush()
        return file

    def put(self, item: object) -> int:
        """Gives the place from which to `get` it."""
        place = self._items.seek(0, 2)
        with _room():
            pickle.dump(item, self._items, pickle.HIGHEST_PROTOCOL)
            self._items.flush()
        return place

    def get(self, place: int) -> Any:
        self._items.seek(place)
        return pickle.load(self._items)

    @cached_property
    def _items(self) -> IO[bytes]:
        return self._new()

    def _new(self) -> IO[bytes]:
        with _room():
            file = tempfile.TemporaryFile()  # noqa: SIM115
        self.callback(_discard, file)
        return file


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing tries once more to write what found no room
        file.close()


@contextmanager
def _room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write a temporary file in {tempfile.tempdir or 'any folder'}: "
            f"{error.strerror}. Make room there, or name another folder in TMPDIR"
        ) from error


class Parts(Generic[T]):
    """Can be gone through again and again. Each pass makes them anew, unless they are `kept`."""

    is_single = False

    def __init__(self, make: Callable[[], Iterable[T]], scratch: Scratch | None = None) -> None:
        self._make, self.scratch = make, scratch

    @staticmethod
    def of(item: U) -> "Parts[U]":
        return Spool([item])

    def __iter__(self) -> Iterator[T]:
        return iter(self._make())

    @property
    def first(self) -> T:
        return next(iter(self))

    def map(self, function: Callable[..., U], *others: "Parts[Any]") -> "Parts[U]":
        """Of each part, with the same part of any `others`. That of a single one is made once."""
        if self.is_single:
            return Spool([function(self.first, *(other.first for other in others))], self.scratch)
        return Parts(lambda: map(function, self, *others), self.scratch)

    def then(self, step: Callable[["Parts[T]"], Iterable[U]]) -> "Parts[U]":
        """After a step that may join or split them."""
        return Parts(lambda: step(self), self.scratch)

    def kept(self) -> "Parts[T]":
        return Spool(self, self.scratch)


class Spool(Parts[T]):
    """Parts that are kept: the first in memory, and the others in any `scratch`."""

    def __init__(self, items: Iterable[T] = (), scratch: Scratch | None = None) -> None:
        self.scratch, self._held, self._places = scratch, list[T](), array("q")
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        if self._held and self.scratch:
            self._places.append(self.scratch.put(item))
        else:
            self._held.append(item)
        self.is_single = len(self) == 1

    def kept(self) -> "Parts[T]":
        return self

    def __len__(self) -> int:
        return len(self._held) + len(self._places)

    def __getitem__(self, at: int) -> T:
        return self.scratch.get(self._places[at - 1]) if at and self.scratch else self._held[at]

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self))) if self._places else iter(self._held)


def regrouped(parts: Iterable[Any], size: int, join: Callable[[list[Any]], U]) -> Iterator[U]:
    """The same rows, in parts of just this size but for the last."""
    held, room = [], size
    for part in parts:
        start = 0
        while start < len(part):
            held.append(piece := part[start : start + room])
            start, room = start + len(piece), room - len(piece)
            if not room:
                yield join(held)
                held, room = [], size
    if held:
        yield join(held)


def count(truths: Iterable[np.ndarray]) -> int:
    return sum(int(np.count_nonzero(part)) for part in truths)


def median(numbers: Parts[np.ndarray]) -> float:
    """Of floats without NaN."""
    if numbers.is_single:
        return float(np.median(numbers.first))
    length = sum(map(len, numbers))
    return float(np.mean([_ranked(numbers, rank) for rank in {(length - 1) // 2, length // 2}]))


def _ranked(numbers: Parts[np.ndarray], rank: int) -> float:
    """By radix selection: each pass finds 16 more bits of the number at this place in order."""
    bits = numbers.map(lambda part: part.view(np.uint64))
    keys, found = bits.map(lambda part: np.where(part & _SIGN, ~part, part | _SIGN)), 0
    for shift in (48, 32, 16, 0):
        counts = np.zeros(1 << 16, int)
        for part in keys:
            digits = part >> shift
            np.add.at(counts, digits[digits >> 16 == found] & 0xFFFF, 1)
        digit = int(counts.cumsum().searchsorted(rank, "right"))
        rank, found = rank - int(counts[:digit].sum()), found << 16 | digit
    key = np.uint64(found)
    return float((key ^ _SIGN if key & _SIGN else ~key).view(float))
