"""Texts joined straight into Arrow's layout: for millions of rules, Python's strings, and Arrow's
own `take` and `binary_join`, take several times as long as the search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rulelab.engine.kernel import kernel

# Bytes move so many at a time, which takes one instruction. So each buffer has that many to spare.
_CHUNK = 32


def joined(texts: Sequence[str], parts: np.ndarray, separator: str) -> tuple[Any, np.ndarray]:
    """A pandas array with the texts that each row of `parts` numbers, which -1 pads; and how many
    those are."""
    spelt, skip = [(separator + text).encode() for text in texts], len(separator.encode())
    source = np.frombuffer(b"".join([*spelt, bytes(_CHUNK)]), np.uint8)
    starts = np.cumsum([0, *map(len, spelt)])
    # Arrow's allocator reuses its pages, where numpy's would ask the system for new ones.
    offsets, counts = pa.allocate_buffer(8 * (len(parts) + 1)), np.empty(len(parts), np.int64)
    size = _measure(parts, starts, skip, np.frombuffer(offsets, np.int64), counts)
    content = pa.allocate_buffer(size + _CHUNK)
    _write(parts, starts, skip, source, np.frombuffer(content, np.uint8))
    whole = pa.LargeStringArray.from_buffers(len(parts), offsets, content[:size])
    return pd.StringDtype(na_value=np.nan).__from_arrow__(whole), counts


@kernel
def _measure(
    parts: np.ndarray, starts: np.ndarray, skip: int, offsets: np.ndarray, counts: np.ndarray
) -> int:
    offsets[0] = end = 0
    for row in range(len(parts)):
        count = 0
        while count < parts.shape[1] and parts[row, count] >= 0:
            part = np.uint32(parts[row, count])
            end += starts[part + 1] - starts[part] - (0 if count else skip)
            count += 1
        offsets[row + 1], counts[row] = end, count
    return end


@kernel
def _write(
    parts: np.ndarray, starts: np.ndarray, skip: int, source: np.ndarray, content: np.ndarray
) -> None:
    """What a chunk writes past the end of its text, the next text overwrites."""
    end = 0
    for row in range(len(parts)):
        for place in range(parts.shape[1]):
            if parts[row, place] < 0:
                break
            part = np.uint32(parts[row, place])
            start = starts[part] + (0 if place else skip)
            size, done = starts[part + 1] - start, 0
            while done < size:
                _copy_chunk(source, start + done, content, end + done)
                done += _CHUNK
            end += size


def _chunk_copier(context: Any, source: Any, start: Any, out: Any, at: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(index: int) -> Any:
            array = target.make_array(signature.args[index])(target, builder, args[index])
            return builder.gep(array.data, [args[index + 1]])

        size = target.get_constant(types.intp, _CHUNK)
        cgutils.raw_memcpy(builder, address(2), address(0), size, 1)

    return types.void(source, start, out, at), generate


_copy_chunk: Any = intrinsic(_chunk_copier)
