"""A column as its distinct texts, so that each is understood once, and all in one call."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from string import ascii_letters
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.parts import Parts
from rulelab.data.values.labels import BLANKS, Nominal, as_text

_POOL_CELLS = 1_000_000
DECIMAL = re.compile(r"-?\d*[.,](\d\d?|\d{4,})")  # three digits may be thousands
SAMPLE = 50
_SIGNS = dict.fromkeys(b"0123456789.-") | dict.fromkeys(ascii_letters.encode(), "a")

#: Gives a value or a truth for each of the texts of a column, or of any page of them.
Reading = Callable[["Text"], np.ndarray]


class Text:
    """`codes[row]` indexes `texts`, or is -1.

    A column of decimals `has_repeats` among its texts: they are read faster than told apart.
    """

    shared: Callable[..., np.ndarray] | None = None
    span, is_typed, has_repeats = slice(None), False, False

    def __init__(
        self, cells: pd.Series, is_stripped: bool = False, has_repeats: bool | None = None
    ) -> None:
        self.cells, self.name, array = cells, str(cells.name), cells.array
        self._read: dict[Reading, np.ndarray] = {}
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
        return self.texts.slice(0, 5 if self.has_repeats else SAMPLE).to_pylist()

    @cached_property
    def rows(self) -> np.ndarray:
        return rows_of(self.codes, len(self.texts))

    def each(self, function: Callable[..., np.ndarray], *arguments: Hashable) -> np.ndarray:
        """`function(texts, *arguments)`, computed once for all columns of a pool."""
        if self.shared is None:
            self.shared = _remembering(self.texts)
        return self.shared(function, *arguments)[self.span]

    def read(self, reading: Reading) -> np.ndarray:
        if reading not in self._read:
            self._read[reading] = reading(self)
        return self._read[reading]

    @property
    def pages(self) -> tuple["Text"]:
        return (self,)

    def tally(self, test: Reading, is_distinct: bool) -> Iterator[int]:
        passes = self.read(test)
        yield len(self.texts.filter(passes).unique()) if is_distinct else int(passes.sum())

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a number or a date for each text to one for each row."""
        return spread(values, self.codes)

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

    def by_row(self, read: Reading) -> Parts[np.ndarray]: ...


def first_with(column: Texts, test: Reading) -> tuple[Text, np.ndarray] | None:
    """The first page on which some text passes, and which of its texts do."""
    for text in column.pages:
        if (passes := text.read(test)).any():
            return text, passes
    return None


def matching(pattern: str) -> Reading:
    return lambda text: text.each(matches, pattern)


def starts_with_decimals(parts: Iterable[pa.Array], n_rows: int) -> bool:
    wanted = 2 + n_rows // 50_000
    for texts in parts:
        if any(map(DECIMAL.fullmatch, texts.slice(0, wanted).to_pylist())):
            return True
        if (wanted := wanted - len(texts)) <= 0:
            break
    return False


def spread(values: np.ndarray, codes: np.ndarray, gap: object = None) -> np.ndarray:
    """The `gap` is for the code -1."""
    return np.concatenate([values, np.array([gap], values.dtype)]).take(codes)


class Pool:
    """A table's texts. Short columns that look alike share each call of Arrow."""

    def __init__(self, columns: dict[str, pd.Series], is_file: bool) -> None:
        self.columns, self._is_file, self._open = columns, is_file, dict[str, Text]()

    @cached_property
    def places(self) -> dict[str, int]:
        """The columns of plain text, each with its place among them."""
        texts = (n for n, cells in self.columns.items() if isinstance(cells.dtype, pd.StringDtype))
        return {name: at for at, name in enumerate(texts)}

    def __iter__(self) -> Iterator[Text]:
        return map(self.__getitem__, self.places)

    def __getitem__(self, name: str) -> Text:
        if name not in self._open and self._is_file and name in self.places:
            size = _POOL_CELLS // (len(self.columns[name]) + 1) + 1
            names = list(self.places)[self.places[name] // size * size :][:size]
            self._open = {each: Text(self.columns[each], is_stripped=True) for each in names}
            _share_calls(self._open.values())
        return self._open.get(name) or Text(self.columns[name])


def _share_calls(texts: Iterable[Text]) -> None:
    """Join columns that start alike: plain numbers are quick only among their own kind."""
    groups = defaultdict(list)
    for text in texts:
        groups["".join(text.sample[:1]).translate(_SIGNS)[:1]].append(text)
    for alike in (group for group in groups.values() if len(group) > 1):
        shared, end = _remembering(pa.concat_arrays([text.texts for text in alike])), 0
        for text in alike:
            text.shared, text.span = shared, slice(end, end := end + len(text.texts))


def _remembering(texts: pa.Array) -> Callable[..., np.ndarray]:
    return cache(lambda function, *arguments: function(texts, *arguments))


def rows_of(codes: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(codes.astype(np.intp) + 1, minlength=count + 1)[1:]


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
