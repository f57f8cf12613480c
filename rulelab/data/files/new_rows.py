"""Rows for a fitted model, read as the kinds of column that it learned from."""

from collections import Counter
from collections.abc import Collection, Mapping

import pandas as pd

from rulelab.data.files.cells import Source, as_texts, cells_of, frame_of, reading, split_names
from rulelab.data.values.columns import ColumnReader, Kind, named_once
from rulelab.data.values.labels import known_spellings
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.errors import InputError, listing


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
    options, known = options or ReadOptions(), known or {}
    with reading(source, set().union(*known.values()), kinds) as notes:
        cells = cells_of(source, options, notes)
        names = cells.columns.unique()
        kinds = {notes.weight: "numeric", **kinds} if notes.weight else kinds
        found = _find_columns(list(kinds), names)
        texts = _find_columns([*split_names(copied or (), names)], names).values()
        cells = named_once(cells, [*found.values(), *texts])
        options = options.model_copy(update={"percent": split_names(options.percent, kinds)})
        notes.coded = {n: notes.coded[found[n]] for n in kinds if found[n] in notes.coded}
        reader = ColumnReader(cells.rename(columns={found[n]: n for n in kinds}), options, notes)
        columns = {n: reader.of_kind(n, kind, known.get(n, ())) for n, kind in kinds.items()}
        X = frame_of(columns, cells.index)
    X.attrs |= {"spelt as known": bool(known), "weight": notes.weight}
    if copied is None:
        return X, cells.drop(columns=list(found.values()))
    return X, as_texts(cells[[*dict.fromkeys(texts)]])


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
