"""A table's texts. A wide one has many short columns, on which each call of Arrow or numpy costs
more than its work. So those that look alike are understood together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from string import ascii_letters
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from rulelab.data.values.texts import DECIMAL, SAMPLE, TOP, Reading, Text, matches

Columns: TypeAlias = Mapping[str, pd.Series] | pd.DataFrame
_POOL_CELLS, _MOST_ROWS = 1_000_000, 5_000
_SIGNS = dict.fromkeys(b"0123456789.-") | dict.fromkeys(ascii_letters.encode(), "a")


class Pool:
    def __init__(self, columns: Columns, is_file: bool) -> None:
        self.columns, self._is_file, self._open = columns, is_file, dict[str, Text]()

    @cached_property
    def arrays(self) -> dict[str, pd.api.extensions.ExtensionArray]:
        """Of the columns of plain text."""
        if isinstance(frame := self.columns, pd.DataFrame):  # `items` takes ten times as long
            arrays = dict(zip(frame.columns.tolist(), frame._iter_column_arrays(), strict=True))
        else:
            arrays = {name: cells.array for name, cells in self.columns.items()}
        return {name: own for name, own in arrays.items() if isinstance(own.dtype, pd.StringDtype)}

    def __iter__(self) -> Iterator[Text]:
        return map(self.__getitem__, self.arrays)

    def __getitem__(self, name: str) -> Text:
        if name not in self._open and self._is_file and name in self.arrays:
            self._open, rows, names = {}, len(self.arrays[name]), [*self.arrays]
            size = _POOL_CELLS // rows if 2 <= rows <= _MOST_ROWS else 1
            names = names[names.index(name) // size * size :][:size]
            joined = self._joined(names, rows) if names[1:] else {}
            self._open = joined or {name: Text(self.columns[name], is_stripped=True)}
        return self._open.get(name) or Text(self.columns[name])

    def _joined(self, names: list[str], rows: int) -> dict[str, Text]:
        """Those that start alike share a group: plain numbers are quick only among their kind."""
        columns = [self.arrays[name].__arrow_array__().chunks for name in names]
        cells = pa.concat_arrays([chunk for chunks in columns for chunk in chunks])
        if cells.null_count:
            return {}
        first, second = (cells.take(np.arange(row, len(cells), rows)) for row in (0, 1))
        has_repeats = matches(first, DECIMAL.pattern) | matches(second, DECIMAL.pattern)
        alike, found = defaultdict(list), dict[str, Text]()
        for at, (text, repeats) in enumerate(zip(first.to_pylist(), has_repeats, strict=True)):
            alike[text.translate(_SIGNS)[:1], bool(repeats)].append(at)
        for (_, repeats), places in alike.items():
            own = [chunk for at in places for chunk in columns[at]]
            group = _Group(pa.concat_arrays(own) if len(alike) > 1 else cells, rows, repeats)
            for number, at in enumerate(places):
                found[names[at]] = _Member(self.columns, names[at], group, number)
        return found


class _Group:
    """Columns end to end. Each has a stretch of the `picks` among the texts of them all."""

    def __init__(self, cells: pa.Array, rows: int, has_repeats: bool) -> None:
        self.has_repeats, self._found = has_repeats, dict[Hashable, np.ndarray]()
        self._have: dict[Reading, list[bool]] = {}
        self.picks: np.ndarray | slice = slice(None)
        codes = np.arange(len(cells))
        if not has_repeats:
            encoded = cells.dictionary_encode()
            cells, size = encoded.dictionary, len(encoded.dictionary)
            codes, keys = pd.factorize(codes // rows * size + np.asarray(encoded.indices))
            self.picks = keys % size
        starts = codes[::rows]  # as the codes rise with each text that is new to its column
        self.all, self.rows = Text.of_distinct(cells), np.bincount(codes)
        self.codes = codes.reshape(-1, rows) - starts[:, None]
        self.ends = [*starts.tolist(), len(self.rows)]

    @cached_property
    def spelt(self) -> list[str]:
        return np.array(self.all.spelt, object)[self.picks].tolist()

    @cached_property
    def tops(self) -> list[list[str]]:
        """The first cells of each column, where those are its texts."""
        places = np.add.outer(self.ends[:-1], np.arange(min(TOP, self.codes.shape[1])))
        cells = self.all.texts.take(places.ravel()).to_numpy(zero_copy_only=False)
        return cells.reshape(places.shape).tolist()

    def have(self, test: Reading) -> list[bool]:
        """For each column, whether any of its texts passes."""
        if (have := self._have.get(test)) is None:
            passes = self.found(test, self.all.read, test)
            have = self._have[test] = np.logical_or.reduceat(passes, self.ends[:-1]).tolist()
        return have

    def found(self, key: Hashable, find: Callable[..., np.ndarray], *given: object) -> np.ndarray:
        if (values := self._found.get(key)) is None:
            values = self._found[key] = find(*given)[self.picks]
        return values


class _Member(Text):
    is_open = True

    def __init__(self, columns: Columns, name: str, group: _Group, at: int) -> None:
        self._columns, self.name, self._group, self._at = columns, name, group, at
        self.has_repeats, self.codes = group.has_repeats, group.codes[at]
        self._span = span = slice(group.ends[at], group.ends[at + 1])
        self.rows = group.rows[span]

    @property
    def cells(self) -> pd.Series:
        return self._columns[self.name]

    @property
    def texts(self) -> pa.Array:
        texts, picks = self._group.all.texts, self._group.picks
        return texts[self._span] if isinstance(picks, slice) else texts.take(picks[self._span])

    @property
    def spelt(self) -> list[str]:
        return self._group.spelt[self._span]

    @property
    def sample(self) -> list[str]:
        if self.has_repeats:
            return self._group.tops[self._at]
        return self._group.spelt[self._span.start : min(self._span.start + SAMPLE, self._span.stop)]

    def spread(self, values: np.ndarray) -> np.ndarray:
        return values if self.has_repeats else values.take(self.codes)

    def each(self, function: Callable[..., np.ndarray], *arguments: Hashable) -> np.ndarray:
        group = self._group
        return group.found((function, arguments), group.all.each, function, *arguments)[self._span]

    def has(self, test: Reading) -> bool:
        return self._group.have(test)[self._at]

    def read(self, reading: Reading) -> np.ndarray:
        return self._group.found(reading, self._group.all.read, reading)[self._span]
