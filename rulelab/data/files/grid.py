"""The cells under a header, in parts, and choices among their rows."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.parts import Parts, Scratch, Spool, count
from rulelab.data.values.labels import BLANKS
from rulelab.data.values.texts import bytes_of

Row = list[str]
Split = tuple[pa.Table, np.ndarray]  # the cells, and which rows were padded
_TRIM = pc.TrimOptions(BLANKS)
_GROUP_CELLS = 100_000


@dataclass(frozen=True)
class Cells:
    """A table of any format. `frames` gives the columns at some places, for a part of the rows at
    a time. No part is empty, and the index is the row's number in the file."""

    names: pd.Index
    n_rows: int
    frames: Callable[[Sequence[int]], Parts[pd.DataFrame]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Cells":
        def frames(places: Sequence[int]) -> Parts[pd.DataFrame]:
            return Parts.of(frame if places == range(frame.shape[1]) else frame.iloc[:, places])

        return cls(frame.columns, len(frame), frames)

    @classmethod
    def made(
        cls,
        names: Row,
        n_rows: int,
        frames: Callable[[Sequence[int]], Iterator[pd.DataFrame]],
        scratch: Scratch | None,
        is_single: bool,
    ) -> "Cells":
        def parts(places: Sequence[int]) -> Parts[pd.DataFrame]:
            found = Parts(lambda: frames(places), scratch)
            return found.kept() if is_single else found

        return cls(pd.Index(names, dtype="str"), n_rows, parts)

    def column(self, at: int, name: str) -> Parts[pd.Series]:
        return self.frames([at]).map(lambda frame: frame.iloc[:, 0].rename(name))

    def whole(self) -> pd.DataFrame:
        """Of a table that was read as a single part."""
        (frame,) = self.frames(range(len(self.names)))
        return frame


@dataclass(frozen=True)
class Rows:
    """Some rows of a grid, as a truth for each."""

    truths: Parts[np.ndarray]

    def __and__(self, other: "Rows") -> "Rows":
        return Rows(self.truths.map(np.logical_and, other.truths))

    def __or__(self, other: "Rows") -> "Rows":
        return Rows(self.truths.map(np.logical_or, other.truths))

    def __invert__(self) -> "Rows":
        return Rows(self.truths.map(np.logical_not))

    def __len__(self) -> int:
        return count(self.truths)

    def first(self) -> int:
        return int(next(self._places())[0])

    def last(self, most: int = 1) -> list[int]:
        return [*deque((int(at) for places in self._places() for at in places[-most:]), most)]

    def among(self, values: Parts[np.ndarray]) -> Parts[np.ndarray]:
        return values.map(np.ndarray.__getitem__, self.truths)

    def _places(self) -> Iterator[np.ndarray]:
        start = 0
        for truths in self.truths:
            if len(places := np.flatnonzero(truths)):
                yield places + start
            start += len(truths)


class Grid:
    """Stripped texts. Short columns are joined end to end in groups, which share each call of
    Arrow. `filled` counts each row's cells that are not empty."""

    def __init__(self, splits: Iterable[Split], names: Row, scratch: Scratch | None) -> None:
        self.names, self.width, self._starts = names, len(names), [0]
        self._groups: list[Spool[pa.ChunkedArray]] = []
        self.filled, short, headers = (Spool[np.ndarray]((), scratch) for _ in range(3))
        for table, is_short in splits:
            if not self._groups:
                self._size = _GROUP_CELLS // len(table) + 1
                self._groups = [Spool((), scratch) for _ in range(0, self.width, self._size)]
            columns, rows = table.columns, len(table)
            del table  # so that each column is freed as it is trimmed
            filled, is_header = self._add(columns, rows)
            self._starts.append(self._starts[-1] + rows)
            self.filled.append(filled)
            short.append(is_short)
            headers.append(is_header)
        self.short, self.headers, self.n_rows = Rows(short), Rows(headers), self._starts[-1]
        self.spans = Spool([range(*ends) for ends in pairwise(self._starts)])

    def _add(self, columns: list[pa.ChunkedArray], rows: int) -> tuple[np.ndarray, np.ndarray]:
        filled, is_header = np.zeros(rows, np.int32), np.ones(rows, bool)
        for start, group in zip(range(0, self.width, self._size), self._groups, strict=True):
            chunks = [chunk for column in columns[: self._size] for chunk in column.chunks]
            del columns[: self._size]
            chunks = [*map(_trimmed, [pa.concat_arrays(chunks)] if self._size > 1 else chunks)]
            group.append(texts := pa.chunked_array(chunks))
            ends = (bytes_of(chunk)[0] for chunk in chunks)
            is_filled = np.concatenate([own[1:] > own[:-1] for own in ends]).reshape(-1, rows)
            filled += is_filled[0] if len(is_filled) == 1 else is_filled.sum(0, np.int32)
            for at, name in enumerate(self.names[start : start + self._size]):
                if not is_header.any():
                    break
                is_header &= np.asarray(pc.equal(texts.slice(at * rows, rows), name))
        return filled, is_header

    def column(self, at: int) -> Parts[pa.ChunkedArray]:
        group, place = divmod(at, self._size)
        return self._groups[group].map(
            lambda texts, span: texts.slice(place * len(span), len(span)), self.spans
        )

    def array(self, at: int) -> Parts[pa.Array]:
        return self.column(at).map(pa.ChunkedArray.combine_chunks)

    def columns(self, places: Sequence[int]) -> Iterator[list[pa.ChunkedArray]]:
        """For each part."""
        wanted = [divmod(at, self._size) for at in places]
        for part, rows in enumerate(map(len, self.spans)):
            groups = {group: self._groups[group][part] for group in dict(wanted)}
            yield [groups[group].slice(place * rows, rows) for group, place in wanted]

    def top(self, at: int, rows: int) -> Row:
        """The first cells of a column."""
        return [*islice(chain.from_iterable(c[:rows].to_pylist() for c in self.column(at)), rows)]

    def row(self, at: int) -> Row:
        part = bisect_right(self._starts, at) - 1
        span, groups = self.spans[part], (group[part] for group in self._groups)
        tails = (texts[at - span.start : len(texts) - (span.stop - at - 1)] for texts in groups)
        own = (texts.take(np.arange(0, len(texts), len(span))) for texts in tails)
        return [cell for cells in own for cell in cells.to_pylist()]

    def where(self, test: Callable[[np.ndarray], np.ndarray]) -> Rows:
        """The rows whose number of filled cells passes the test."""
        return Rows(self.filled.map(test))

    def has_value(self, at: int) -> Rows:
        return Rows(self.column(at).map(lambda texts: np.asarray(pc.binary_length(texts)) > 0))

    def above(self, end: int) -> Rows:
        def truths(span: range) -> np.ndarray:
            is_above = np.zeros(len(span), bool)
            is_above[: max(end - span.start, 0)] = True
            return is_above

        return Rows(self.spans.map(truths))

    def between(self, start: int, end: int) -> Rows:
        return self.above(end) & ~self.above(start)


def _trimmed(texts: pa.Array) -> pa.Array:
    """Most need no trimming, which their bytes show in a fraction of its time. As signed numbers,
    those of every blank are at most a space's."""
    ends, data = bytes_of(texts)
    if (data := data.view(np.int8)).min(initial=127) > ord(" "):
        return texts
    edges = (data.take(places, mode="clip") for places in (ends, ends - 1))
    is_bare = all(edge.min() > ord(" ") for edge in edges)
    return texts if is_bare else pc.utf8_trim(texts, options=_TRIM)
