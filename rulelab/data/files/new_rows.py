"""Rows for a fitted model, read as the kinds of column that it learned from."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from rulelab.data.files.cells import Source, as_texts, frame_of, parts_of, reading, split_names
from rulelab.data.files.grid import Cells
from rulelab.data.parts import Parts, Scratch, regrouped
from rulelab.data.table import Column, Table, as_model_sees
from rulelab.data.values.columns import ColumnReader, Kind, Values, named_once
from rulelab.data.values.labels import Nominal, known_spellings
from rulelab.data.values.long_texts import LongText
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.quantities import Quantities
from rulelab.data.values.texts import Text
from rulelab.errors import InputError, listing


@dataclass(frozen=True)
class NewRows:
    """The typed `columns` and the `copied` ones, all in the same parts. The parts of a nominal
    column share their labels. `attrs` are for a frame of them."""

    columns: dict[str, Parts[Values]]
    copied: Parts[pd.DataFrame]
    n_rows: int
    attrs: Mapping[str, object]

    def whole(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Of rows that were not streamed."""
        (copied,) = self.copied
        X = frame_of({name: parts.first for name, parts in self.columns.items()}, copied.index)
        X.attrs |= self.attrs
        return X, copied

    def seen(self, names: Collection[str]) -> dict[str, Parts[Column]]:
        """Some columns, as a model's table holds them."""
        return {name: as_model_sees(self.columns[name]) for name in names}

    def tables(self, size: int) -> Iterator[tuple[Table, pd.DataFrame]]:
        """So many rows at a time, wherever the parts end, and their copied cells."""
        columns = {n: own.then(partial(_regrouped, size=size)) for n, own in self.columns.items()}
        seen = replace(self, columns=columns).seen(columns)
        for copied, *own in zip(
            regrouped(self.copied, size, pd.concat), *seen.values(), strict=True
        ):
            yield Table(dict(zip(seen, own, strict=True)), len(copied)), copied


def _regrouped(parts: Parts[Values], size: int) -> Iterator[Values]:
    arrays = (part.codes if isinstance(part, Nominal) else part for part in parts)
    first = parts.first
    for array in regrouped(arrays, size, np.concatenate):
        yield replace(first, codes=array) if isinstance(first, Nominal) else array


def read_table(
    source: Source,
    kinds: Mapping[str, Kind],
    options: ReadOptions | None = None,
    known: Mapping[str, Collection[str]] | None = None,
    copied: Collection[str] | None = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns of `kinds`, and the `copied` ones as text; with None, all others as they are.

    A label takes the spelling of a `known` one of its column, unless that is declared nominal.
    `attrs["weight"]` names the column of the weights that the file declares, which is read too.
    """
    return new_rows(source, kinds, options or ReadOptions(), known or {}, copied).whole()


def new_rows(
    source: Source,
    kinds: Mapping[str, Kind],
    options: ReadOptions,
    known: Mapping[str, Collection[str]],
    copied: Collection[str] | None,
    scratch: Scratch | None = None,
) -> NewRows:
    """As `read_table`. With a `scratch`, which must stay open, a long file comes in parts. Every
    row has then been read and checked all the same."""
    with reading(source, set().union(*known.values()), kinds) as notes:
        cells = parts_of(source, options, notes, scratch)
        names = cells.names.unique()
        kinds = {notes.weight: "numeric", **kinds} if notes.weight else kinds
        found = _find_columns(list(kinds), names)
        texts = [*dict.fromkeys(_find_columns([*split_names(copied or (), names)], names).values())]
        places = _places(cells, [*found.values(), *texts])
        options = options.model_copy(update={"percent": split_names(options.percent, kinds)})
        notes.coded = {n: notes.coded[found[n]] for n in kinds if found[n] in notes.coded}
        renamed = {found[name]: name for name in kinds}
        named = {renamed.get(name, name): at for name, at in places.items()}
        if scratch:
            reader: ColumnReader = _PartReader(cells, named, options, notes)
        else:  # whose columns may be thousands, and then share their calls
            frame = cells.whole().iloc[:, [*named.values()]].set_axis([*named], axis=1)
            reader = ColumnReader(frame, options, notes)
        columns = {n: reader.in_parts(n, kind, known.get(n, ())) for n, kind in kinds.items()}
        if copied is None:
            others = cells.frames([at for name, at in places.items() if name not in renamed])
        else:
            others = cells.frames([places[name] for name in texts]).map(as_texts)
        attrs = {"spelt as known": bool(known), "weight": notes.weight}
        return NewRows(columns, others.kept(), cells.n_rows, attrs)


class _PartReader(ColumnReader):
    """Of the columns that have these `places` among the cells."""

    def __init__(
        self, cells: Cells, places: dict[str, int], options: ReadOptions, notes: Notes
    ) -> None:
        self._cells, self._places, self.options, self.notes = cells, places, options, notes
        columns = (cells.column(at, name) for name, at in places.items())
        texts = (LongText(own, cells.n_rows) for own in columns if own.first.dtype == "str")
        self.quantities = Quantities(options, notes, texts)

    def _parts(self, name: str) -> Parts[pd.Series]:
        return self._cells.column(self._places[name], name)

    def _texts(self, name: str) -> LongText:
        return LongText(self._parts(name), self._cells.n_rows)

    def _labels(self, name: str, known: set[str]) -> Parts[Nominal]:
        column = LongText(self._parts(name))
        labels = self._as_known(distinct := column.distinct(), known)
        code = dict(zip(distinct.spelt, labels.codes.tolist(), strict=True))

        def coded(text: Text) -> np.ndarray:
            return np.array([*map(code.get, text.spelt)], labels.codes.dtype)

        return column.by_row(coded, -1).map(lambda codes: Nominal(codes, labels.values))


def _places(cells: Cells, needed: Collection[str]) -> dict[str, int]:
    """Where each name first stands. Its repeats are refused if they are needed, and differ."""
    names = cells.names
    for name in names[names.duplicated()].unique().intersection(needed, sort=False):
        deque(map(named_once, cells.frames(np.flatnonzero(names == name).tolist())), maxlen=0)
    return {names[at]: at for at in np.flatnonzero(~names.duplicated()).tolist()}


def inferred(cells: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Columns that no model names, each as the kind that its cells suggest."""
    cells = cells.loc[:, ~cells.columns.duplicated()]
    reader = ColumnReader(cells, options, Notes(""))
    return frame_of({name: reader.inferred(name) for name in cells}, cells.index)


def _find_columns(wanted: list[str], columns: pd.Index) -> dict[str, str]:
    """Each name's column, which may differ from it in letter case."""
    found = dict(zip(wanted, known_spellings(wanted, columns), strict=True))
    uses = Counter(found.values())  # one column cannot stand in for both `X` and `x`
    if absent := [n for n, to in found.items() if to not in columns or (n != to and uses[to] > 1)]:
        noun, names = "column" if len(absent) == 1 else "columns", listing(map(repr, absent))
        raise InputError(f"lacks the {noun} {names}. It has: {listing(columns)}")
    return found
