"""A column as its distinct texts, so that each is understood once, and all in one call."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.parts import Parts
from rulelab.data.values.labels import BLANKS, Nominal, as_text

DECIMAL = re.compile(r"-?\d*[.,](\d\d?|\d{4,})")  # three digits may be thousands
_START = 32  # bytes
_FIRST, _MANY = 500, 20_000
SAMPLE, TOP = 50, 5  # of distinct texts, and of those with repeats


class Reading(tuple[Any, ...]):
    """A function of a `Text` with its other arguments, which gives a value or a truth for each
    text, whatever the others are. Unlike a `partial`, it equals its like, and so is found once."""

    __slots__ = ()

    def __new__(cls, function: Callable[..., np.ndarray], *arguments: Hashable) -> "Reading":
        return tuple.__new__(cls, (function, *arguments))

    def __call__(self, text: "Text") -> np.ndarray:
        return self[0](text, *self[1:])


class Text:
    """`codes[row]` indexes `texts`, or is -1.

    A column of decimals `has_repeats` among its texts: they are read faster than told apart.
    """

    is_typed, has_repeats = False, False

    def __init__(
        self, cells: pd.Series, is_stripped: bool = False, has_repeats: bool | None = None
    ) -> None:
        self.cells, self.name, array = cells, str(cells.name), cells.array
        self._read: dict[Hashable, np.ndarray] = {}
        self.is_open = not isinstance(array, pd.Categorical)  # a category is as its owner wants it
        if isinstance(array, pd.arrays.ArrowStringArray):
            self._take_strings(array.__arrow_array__(), is_stripped, has_repeats)
            return
        if isinstance(array, pd.Categorical):
            self.codes, distinct = array.codes, array.categories
            if not _are_all_used(self.codes, len(distinct)):
                array = array.remove_unused_categories()
                self.codes, distinct = array.codes, array.categories
        else:
            try:
                self.codes, distinct = pd.factorize(array)
            except (TypeError, NotImplementedError):  # cells that cannot be hashed
                self.codes, distinct = pd.factorize(cells.map(as_text, na_action="ignore"))
        values = _listed(distinct)
        self.spelt = [as_text(value) for value in values]
        self.is_typed = not any(isinstance(value, str) for value in values)

    @classmethod
    def of_distinct(cls, texts: pa.Array) -> "Text":
        """Without rows."""
        text = cls.__new__(cls)
        text.texts, text._read = texts, {}
        return text

    def _take_strings(
        self, chunks: pa.ChunkedArray, is_stripped: bool, has_repeats: bool | None
    ) -> None:
        self.texts = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        if has_repeats is None:
            has_repeats = is_stripped and starts_with_decimals([self.texts], len(chunks))
        self.has_repeats = has_repeats
        if self.has_repeats:
            self.codes = np.arange(len(chunks))
            return
        if _start_apart(self.texts):
            self.codes = np.arange(len(chunks))
            self.texts = self.texts if is_stripped else pc.utf8_trim(self.texts, BLANKS)
            return
        found = self.texts.dictionary_encode()
        self.codes = np.asarray(found.indices.fill_null(-1) if found.null_count else found.indices)
        self.texts = found.dictionary if is_stripped else pc.utf8_trim(found.dictionary, BLANKS)

    @cached_property
    def texts(self) -> pa.Array:
        return pa.array(self.spelt, pa.large_string())

    @cached_property
    def spelt(self) -> list[str]:
        return self.sample if len(self.sample) == len(self.texts) else self.texts.to_pylist()

    @cached_property
    def sample(self) -> list[str]:
        return self.texts.slice(0, TOP if self.has_repeats else SAMPLE).to_pylist()

    @cached_property
    def rows(self) -> np.ndarray:
        return rows_of(self.codes, len(self.texts))

    def each(self, function: Callable[..., np.ndarray], *arguments: Hashable) -> np.ndarray:
        """`function(texts, *arguments)`, computed once."""
        if (key := (function, arguments)) not in self._read:
            self._read[key] = function(self.texts, *arguments)
        return self._read[key]

    def has(self, test: Reading) -> bool:
        """Whether any text passes. Of very many, the first often show it."""
        is_long = len(self.texts) > _MANY and test not in self._read
        if is_long and Text.of_distinct(self.texts[:_FIRST]).has(test):
            return True
        return bool(np.count_nonzero(self.read(test)))

    def read(self, reading: Reading) -> np.ndarray:
        if reading not in self._read:
            self._read[reading] = reading(self)
        return self._read[reading]

    @property
    def pages(self) -> tuple["Text"]:
        return (self,)

    def tally(self, test: Reading, is_distinct: bool) -> Iterator[int]:
        found = self.texts.filter(self.read(test))
        yield len(found.unique() if is_distinct else found)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a number or a date for each text to one for each row."""
        return values.copy() if self.has_repeats else spread(values, self.codes)

    def by_row(self, read: Reading) -> Parts[np.ndarray]:
        return Parts.of(self.spread(self.read(read)))

    def labelled(self, spelt: Sequence[str], known: Collection[str] = ()) -> Nominal:
        """From a label for each text, with "" for missing, to a label for each row.

        A model that has "" among its `known` labels finds it.
        """
        values = sorted(set(spelt) if "" in known else set(spelt) - {""})
        narrow = np.min_scalar_type(-len(values) - 1)
        if values == spelt:
            return Nominal(self.codes.astype(narrow), tuple(values))
        place = {"": -1} | dict(zip(values, range(len(values)), strict=True))
        recode = np.array([*map(place.get, spelt), -1], narrow)
        return Nominal(recode.take(self.codes), tuple(values))

    def first(self, among: np.ndarray) -> str:
        return self.texts[among.argmax()].as_py()

    def example(self, among: np.ndarray) -> str:
        return f"{self.first(among)!r:.80} (row {self.first_row(int(among.argmax()))})"

    def first_row(self, code: int) -> object:
        return self.cells.index[np.argmax(self.codes == code)]


class Texts(Protocol):
    """A column of any length. A `Text` is its own only page."""

    name: str
    has_repeats: bool

    @property
    def pages(self) -> Iterable[Text]: ...

    @property
    def sample(self) -> list[str]: ...

    def tally(self, test: Reading, is_distinct: bool) -> Iterator[int]:
        """How many of the texts pass, after each page."""

    def has(self, test: Reading) -> bool: ...

    def by_row(self, read: Reading) -> Parts[np.ndarray]: ...


def first_with(column: Texts, test: Reading) -> tuple[Text, np.ndarray] | None:
    """The first page on which some text passes, and which of its texts do."""
    for text in column.pages:
        if np.count_nonzero(passes := text.read(test)):
            return text, passes
    return None


def matching(pattern: str) -> Reading:
    return Reading(_matching, pattern)


def _matching(text: Text, pattern: str) -> np.ndarray:
    return text.each(matches, pattern)


def all_of(text: Text, *tests: Reading) -> np.ndarray:
    return np.logical_and.reduce([*map(text.read, tests)])


def starts_with_decimals(parts: Iterable[pa.Array], n_rows: int) -> bool:
    wanted = 2 + n_rows // 50_000
    for texts in parts:
        if any(map(DECIMAL.fullmatch, texts.slice(0, wanted).to_pylist())):
            return True
        if (wanted := wanted - len(texts)) <= 0:
            break
    return False


def _start_apart(texts: pa.Array) -> bool:
    """Whether they are long, and differ already in their first bytes, as messages do."""
    if texts.null_count or texts.nbytes <= 4 * _START * len(texts):
        return False
    starts = pc.binary_slice(texts.view(pa.large_binary()), 0, _START)
    return len(starts.unique()) == len(texts)


def spread(values: np.ndarray, codes: np.ndarray, gap: object = None) -> np.ndarray:
    """The `gap` is for the code -1."""
    return np.concatenate([values, np.array([gap], values.dtype)]).take(codes)


def rows_of(codes: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=count + 1)[1:]


def _are_all_used(codes: np.ndarray, count: int) -> bool:
    if codes.itemsize == 1:  # a search for a byte stops at the first, and is quicker than counting
        return all(map(codes.tobytes().__contains__, range(count)))
    return bool(rows_of(codes, count).all())


def _listed(distinct: pd.Index | pd.api.extensions.ExtensionArray) -> list:
    if isinstance(array := getattr(distinct, "array", None), pd.arrays.ArrowStringArray):
        return array.__arrow_array__().to_pylist()  # ten times as fast as through pandas
    return list(np.asarray(distinct)) if distinct.dtype.kind == "f" else distinct.tolist()


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts are, as a whole, of that pattern."""
    return np.asarray(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def only(texts: pa.Array, is_kept: np.ndarray, otherwise: str | None = None) -> pa.Array:
    """On a copy if they are a slice, whose bytes pyarrow 23's `if_else` takes from elsewhere."""
    return pc.if_else(is_kept, pa.concat_arrays([texts]) if texts.offset else texts, otherwise)


def bytes_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts and the last ends, and the bytes of them all."""
    if texts.type != pa.large_string():
        texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset) if len(texts) else [0]
    found = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    return np.subtract(ends, ends[0]) if ends[0] else np.asarray(ends), found
