"""Sets of rows as arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rulelab.engine.kernel import kernel, step

ONE = np.uint64(1)


def _popcount(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], target.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


popcount: Any = intrinsic(_popcount)
lowest_bit: Any = intrinsic(_lowest_bit)  # the position of the lowest bit that is set

# Unsigned indices spare each loop the test for a negative one, and so let it vectorise.


@step
def count(bits: np.ndarray, start: int, stop: int) -> int:
    """The members in words `start` to `stop`."""
    total = 0
    for word in range(np.uint64(start), np.uint64(stop)):
        total += popcount(bits[word])
    return total


@step
def count_both(first: np.ndarray, second: np.ndarray, start: int, stop: int) -> int:
    total = 0
    for word in range(np.uint64(start), np.uint64(stop)):
        total += popcount(first[word] & second[word])
    return total


@step
def count_outside(first: np.ndarray, second: np.ndarray, start: int, stop: int) -> int:
    """The members of both in all but the words `start` to `stop`: a class's negatives."""
    before = count_both(first, second, 0, start)
    return before + count_both(first, second, stop, len(first))


@step
def intersect(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for word in range(len(out)):
        out[word] = first[word] & second[word]


@step
def intersect_each(bits: np.ndarray, items: np.ndarray, cover: np.ndarray) -> None:
    """Narrow `cover` by the bitset of each of `items`, which -1 pads."""
    for item in items:
        if item >= 0:
            intersect(cover, bits[item], cover)


@step
def assign(source: np.ndarray, out: np.ndarray) -> None:
    """`out[: len(source)] = source`, which takes numba seconds to compile."""
    for index in range(len(source)):
        out[index] = source[index]


@step
def same(first: np.ndarray, second: np.ndarray) -> bool:
    word = 0
    while word < len(first) and first[word] == second[word]:
        word += 1
    return word == len(first)


@kernel
def scatter(slots: np.ndarray, codes: np.ndarray, sets: np.ndarray, bits: np.ndarray) -> None:
    """Put each of `slots` into the bitset `sets[its code]`, unless either number is negative."""
    for index in range(len(slots)):
        code, slot = codes[index], np.uint64(slots[index])
        own = sets[np.uint32(code)] if code >= 0 else -1
        if own >= 0:
            bits[np.uint64(own), slot >> np.uint64(6)] |= ONE << (slot & np.uint64(63))
