"""Adding up each row's statistics, bin by bin.

A row's statistics are a record of floats of one width: its weight as a positive and as a
negative, its gradient and Hessian, or whatever a search needs. Records add as one vector, which
is fastest when the number of floats is a power of two.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rulelab.engine.binned import Bins, further_members
from rulelab.engine.bitset import ONE, count, lowest_bit
from rulelab.engine.kernel import Record, step

_CACHE_LINE = 64
# Marking this many cells takes as long as looking into 64 bins.
_CELLS_PER_WORD = 24


def zeros(count: int, statistics: np.dtype) -> np.ndarray:
    """Records that start on a cache line, so that none straddles two."""
    room = np.zeros(count * statistics.itemsize + _CACHE_LINE, dtype=np.uint8)
    return np.ndarray(count, statistics, room, offset=-room.ctypes.data % _CACHE_LINE)


def _on_every_field(operation: str | None) -> Any:
    """`into = into op other`, or `into = other`, where `other` is a record or one number.
    Numba does not find such vector operations itself."""

    def typed(_: Any, into: Any, other: Any) -> Any:
        field = into.members[0][1]

        def generate(target: Any, builder: Any, _: Any, args: Any) -> None:
            lanes = ir.VectorType(target.get_value_type(field), 8 * into.size // field.bitwidth)
            pointer = builder.bitcast(args[0], lanes.as_pointer())
            if isinstance(other, types.Record):
                value = builder.load(builder.bitcast(args[1], lanes.as_pointer()), align=4)
            else:
                value, number = lanes(None), target.cast(builder, args[1], other, field)
                for lane in range(lanes.count):
                    value = builder.insert_element(value, number, ir.IntType(32)(lane))
            if operation:
                value = getattr(builder, operation)(builder.load(pointer, align=4), value)
            builder.store(value, pointer, align=4)

        return types.void(into, other), generate

    return intrinsic(typed)


put, add, subtract, multiply = map(_on_every_field, (None, "fadd", "fsub", "fmul"))


@step
def fill(bins: Bins, cover: np.ndarray, stats: np.ndarray, sums: np.ndarray, whole: Record) -> None:
    """Add the `stats` of each slot in `cover` to the `sums` of its bins; `whole` is their total."""
    put(whole, 0.0)
    for word in range(len(cover)):
        left = cover[word]
        while left:
            slot = np.uint64(64 * word + lowest_bit(left))
            left &= left - ONE
            own = stats[slot]
            add(whole, own)
            for column in range(bins.matrix.shape[1]):
                add(sums[bins.matrix[slot, column]], own)
            for index in further_members(bins, slot):
                add(sums[bins.members[index]], own)


@step
def mark(bins: Bins, cover: np.ndarray, marks: np.ndarray) -> bool:
    """Add each bin of `cover` to the bitset `marks`, if that is quicker than looking into every
    bin of a histogram. Return whether it was."""
    cells = count(cover, 0, len(cover)) * bins.matrix.shape[1]
    if cells > _CELLS_PER_WORD * (len(marks) - len(bins.columns)):
        return False
    for word in range(len(cover)):
        left = cover[word]
        while left:
            slot = np.uint64(64 * word + lowest_bit(left))
            left &= left - ONE
            for column in range(bins.matrix.shape[1]):
                include(marks, bins.matrix[slot, column])
            for index in further_members(bins, slot):
                include(marks, bins.members[index])
    return True


@step
def find_filled(column: Record, sums: np.ndarray, filled: np.ndarray) -> int:
    """Put a column's bins that hold rows in `filled`, from its place 1, and return how many."""
    found = 0
    for own in range(np.uint64(column.first), np.uint64(column.missing)):
        filled[np.uint64(found + 1)] = own
        found += sums[own].rows > 0
    return found


@step
def find_marked(column: Record, sums: np.ndarray, marks: np.ndarray, filled: np.ndarray) -> int:
    """The same, from `marks`. The columns must come in order, as each clears its own."""
    found = 0
    for word in range(column.first >> 6, (column.missing >> 6) + 1):
        left = marks[word]
        while left:
            own = 64 * word + lowest_bit(left)
            if own > column.missing:
                break
            left &= left - ONE
            filled[np.uint64(found + 1)] = own
            found += (own < column.missing) & (sums[np.uint64(own)].rows > 0)
        marks[word] = left
    return found


@step
def include(bits: np.ndarray, member: int) -> None:
    bits[np.uint64(member) >> np.uint64(6)] |= ONE << (np.uint64(member) & np.uint64(63))
