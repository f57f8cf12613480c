"""From a path in any format to named columns. Those of dtype `str` are still to be understood."""

import gc
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files import typed
from rulelab.data.files.arff import read_arff
from rulelab.data.files.content import blocks_of, decode, in_lines, joined, unpack
from rulelab.data.files.delimited import cells_a_line, read_delimited
from rulelab.data.files.grid import Cells
from rulelab.data.parts import Parts, Scratch
from rulelab.data.values.columns import Values, named_once
from rulelab.data.values.labels import Nominal, tidy
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.texts import Text
from rulelab.errors import InputError

Source = str | Path | Dataset


def _read_excel(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    from rulelab.data.files.excel import read_excel

    return read_excel(content, options, notes)


_BINARY = {
    **dict.fromkeys([".xlsx", ".xlsm"], ("Excel", _read_excel)),
    **dict.fromkeys([".xls", ".xlsb"], ("Excel", typed.read_other_workbook)),
    **dict.fromkeys([".parquet", ".pq"], ("Parquet", typed.read_parquet)),
    **dict.fromkeys([".sav", ".zsav"], ("SPSS", typed.read_spss)),
    **dict.fromkeys([".feather", ".arrow"], ("Feather", typed.read_feather)),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], ("JSON", typed.read_json)),
    ".sas7bdat": ("SAS", typed.read_sas),
    ".ods": ("OpenDocument", typed.read_other_workbook),
    ".dta": ("Stata", typed.read_stata),
}
_MOST_APART = 50
_UNREAD = (".numbers", ".xpt", ".rds", ".rdata", ".pkl")
_WHOLE = {*_UNREAD, ".arff", *(suffix for suffix in _BINARY if _BINARY[suffix][0] != "Parquet")}
_FIRST_WORD = re.compile(rb"(?:\s|%.*)*+(@relation\s|\S)", re.IGNORECASE)


def read_cells(path: str | Path, options: ReadOptions | None = None) -> pd.DataFrame:
    """Every cell as stripped text, "" where empty. The index is the row's number in the file."""
    with reading(path) as notes:
        return as_texts(named_once(cells_of(path, options or ReadOptions(), notes)))


def as_texts(cells: pd.DataFrame) -> pd.DataFrame:
    texts = (Text(cells[name]) for name in cells.columns[cells.dtypes != "str"])
    spelt = {text.name: np.array([*text.spelt, ""], object)[text.codes] for text in texts}
    columns = dict(cells.items()) | spelt
    return pd.DataFrame(columns, index=cells.index, dtype="str") if spelt else cells


def frame_of(columns: dict[str, Values], index: pd.Index) -> pd.DataFrame:
    """Typed columns in a frame, with labels as categories."""
    dtype = cache(lambda values: pd.CategoricalDtype(pd.Index(values, dtype="str")))
    coded = partial(pd.Categorical.from_codes, validate=False)
    nominal = {name: column for name, column in columns.items() if isinstance(column, Nominal)}
    labels = {name: coded(c.codes, dtype=dtype(c.values)) for name, c in nominal.items()}
    # A copy joins the columns of one type, which is worth its time only if they are many.
    is_copied = len(columns) > _MOST_APART or not all(map(_is_own, columns.values()))
    return pd.DataFrame(columns | labels, index=index, copy=is_copied)


def _is_own(column: object) -> bool:
    """Not in Arrow's memory, which cannot be written to, nor in that of another frame."""
    return isinstance(column, Nominal) or (isinstance(column, np.ndarray) and column.flags.owndata)


@contextmanager
def reading(
    source: Source, known: Collection[str] | None = None, wanted: Collection[str] = ()
) -> Iterator[Notes]:
    """Name the file in every error and warning."""
    name = source.name if isinstance(source, Dataset) else str(source)
    # A wide file makes many objects and no garbage: sweeping them took a quarter of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield Notes(name, known, wanted)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    finally:
        if was_collecting:
            gc.enable()


def cells_of(source: Source, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    return parts_of(source, options, notes).whole()


def parts_of(
    source: Source, options: ReadOptions, notes: Notes, scratch: Scratch | None = None
) -> Cells:
    """The named columns, by the reader of the source's format, which fills in `notes`.

    With a `scratch`, text and Parquet are streamed. All else is a single part.
    """
    if isinstance(source, Dataset):  # nothing in it is left to be understood
        cells = pd.concat([source.X, source.event, source.y], axis=1)
        texts = cells.columns[cells.dtypes == "str"]
        return Cells.of(cells.astype(dict.fromkeys(texts, "category")))
    content, suffix = unpack(Path(source), cells_a_line, _BINARY, _WHOLE, scratch)
    blocks = Parts.of(content) if isinstance(content, bytes) else blocks_of(content, scratch)
    if not any(blocks):
        raise InputError("is empty")
    if suffix in _UNREAD:
        raise InputError(f"{suffix} files cannot be read. Save it as .csv or .xlsx")
    if suffix in _BINARY:
        name, read = _BINARY[suffix]
        with typed.readable(name, suffix):
            if not isinstance(content, bytes):
                return typed.stream_parquet(content, notes, scratch)
            cells = read(content, options, notes)
    else:
        del content  # its decoded text may be a copy
        blocks = decode(blocks, options.encoding, notes)
        if suffix != ".arff" and not _declares_relation(blocks):
            return read_delimited(blocks, options, notes)
        cells = read_arff(joined(blocks).decode(), notes)
    if not len(cells):
        raise InputError("has no rows under its header")
    return Cells.of(cells)


def _declares_relation(text: Parts[bytes]) -> bool:
    """As ARFF does, and KEEL's files, which end in .dat."""
    words = filter(None, map(_FIRST_WORD.match, in_lines(text, 1 << 16)))
    return next((len(word[1]) > 1 for word in words), False)


def split_names(given: Iterable[str], columns: Collection[str]) -> tuple[str, ...]:
    """Take `a,b` for two names, unless a column is called so."""
    lists = ([text] if text in columns else map(tidy, text.split(",")) for text in given)
    return tuple(dict.fromkeys(chain.from_iterable(lists)))
