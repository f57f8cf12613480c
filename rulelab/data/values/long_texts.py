"""The texts of a column that comes in parts."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial, reduce
from itertools import accumulate, islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from rulelab.data import parts
from rulelab.data.parts import Parts, Spool
from rulelab.data.values.labels import as_text
from rulelab.data.values.texts import (
    SAMPLE,
    TOP,
    Reading,
    Text,
    rows_of,
    spread,
    starts_with_decimals,
)


class LongText:
    """Answers as the `Text` of all its rows would.

    Neighbouring parts share a page of distinct texts until that is full, so most columns have just
    one, and are understood no more slowly than if they were whole. Without its number of rows, the
    column is to be read as labels, and never `has_repeats`.
    """

    def __init__(self, cells: Parts[pd.Series], n_rows: int = 0) -> None:
        self._cells, first, starts = cells, cells.first, (pa.array(own) for own in cells)
        self.name, is_text = str(first.name), first.dtype == "str"
        self.has_repeats = bool(is_text and n_rows and starts_with_decimals(starts, n_rows))
        self._codes, self._is_typed = Spool[np.ndarray]((), cells.scratch), True
        self._is_open = first.dtype != "category"
        text = partial(Text, is_stripped=is_text, has_repeats=self.has_repeats)
        self._ends = [0]  # of each page's parts
        texts = Spool(self._paged(map(text if self._is_open else _in_order, cells)), cells.scratch)
        spans = Spool([range(*ends) for ends in pairwise(self._ends)])
        page = partial(_Page, cells, self._codes, {})
        self.pages: Parts[Text] = texts.map(page, spans)

    def _paged(self, texts: Iterable[Text]) -> Iterator[pa.Array]:
        page = blank = pa.array([], pa.large_string())
        for text in texts:
            codes, self._is_typed = text.codes, self._is_typed and text.is_typed
            if len(page) > (0 if self.has_repeats else parts.PART_ROWS // 2):
                self._ends.append(len(self._codes))
                yield page
                page = blank
            if self.has_repeats or (page is blank and text.cells.dtype == "str"):
                page = text.texts
            else:
                both = pa.concat_arrays([page, text.texts]).dictionary_encode()
                codes = spread(np.asarray(both.indices)[len(page) :], codes, -1)
                page = both.dictionary
            self._codes.append(codes.astype(np.int32, copy=False))
        self._ends.append(len(self._codes))
        yield page

    @cached_property
    def sample(self) -> list[str]:
        found, size = list[str](), TOP if self.has_repeats else SAMPLE
        for page in self.pages:
            found += [each for each in page.sample if self.has_repeats or each not in found]
            if len(found) >= size:
                break
        return found[:size]

    def tally(self, test: Reading, is_distinct: bool) -> Iterator[int]:
        if self.pages.is_single:
            yield from self.pages.first.tally(test, is_distinct)
        elif self.has_repeats and not is_distinct:
            yield from accumulate(int(test(page).sum()) for page in self.pages)
        else:
            found = set[str]()
            for page in self.pages:
                found.update(page.texts.filter(test(page)).to_pylist())
                yield len(found)

    def has(self, test: Reading) -> bool:
        return any(page.has(test) for page in self.pages)

    def by_row(self, read: Callable[[Text], np.ndarray], gap: object = None) -> Parts[np.ndarray]:
        found = Spool[np.ndarray]((), self._cells.scratch)
        for page, ends in zip(self.pages, pairwise(self._ends), strict=True):
            values = read(page)
            for at in range(*ends):
                found.append(values if self.has_repeats else spread(values, self._codes[at], gap))
        return found

    def distinct(self) -> Text:
        """With a row for each different text."""
        spelt = dict.fromkeys(each for page in self.pages for each in page.spelt)
        order = spelt if self._is_open else filter(spelt.__contains__, self._categories())
        found = Text(pd.Series([*order], dtype=object, name=self.name))
        found.is_open, found.is_typed = self._is_open, self._is_typed
        return found

    def _categories(self) -> Iterable[str]:
        """Of all parts, in their owner's order."""
        found = reduce(partial(pd.Index.union, sort=False), (c.cat.categories for c in self._cells))
        found = found.sort_values() if found.inferred_type == "boolean" else found
        return dict.fromkeys(map(as_text, found.array))


class _Page(Text):
    """The `texts` of the parts in a `span`. What is `found` of them on one pass is kept on disk for
    the next."""

    def __init__(
        self,
        cells: Parts[pd.Series],
        codes: Spool[np.ndarray],
        found: dict[Hashable, int],
        texts: pa.Array,
        span: range,
    ) -> None:
        self.texts, self._read = texts, {}
        self._cells, self._codes, self._found, self._span = cells, codes, found, span

    def each(self, function: Callable[..., np.ndarray], *arguments: Hashable) -> np.ndarray:
        key, scratch = (self._span, function, *arguments), self._codes.scratch
        if not scratch or len(self._span) == len(self._codes):
            return super().each(function, *arguments)
        if key in self._found:
            return scratch.get(self._found[key])
        self._found[key] = scratch.put(values := function(self.texts, *arguments))
        return values

    @cached_property
    def rows(self) -> np.ndarray:
        return reduce(np.add, (rows_of(self._codes[at], len(self.texts)) for at in self._span))

    def first_row(self, code: int) -> object:
        at = next(at for at in self._span if code in self._codes[at])
        return next(islice(self._cells, at, None)).index[np.argmax(self._codes[at] == code)]


def _in_order(cells: pd.Series) -> Text:
    """Of the rows, since each part may list its categories in another."""
    return Text(cells.cat.set_categories(np.asarray(cells.dropna().unique())))
