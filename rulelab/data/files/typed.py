"""Formats whose columns have types, each read by its library: Parquet, Stata, SPSS and others."""

import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulelab.data import parts
from rulelab.data.files.content import check_cells, check_size, decode
from rulelab.data.files.grid import Cells
from rulelab.data.files.layout import table_of_rows
from rulelab.data.files.sheets import Rows, chosen_sheet, sheet_mark
from rulelab.data.parts import Parts, Scratch
from rulelab.data.values.columns import kind_of
from rulelab.data.values.labels import BLANKS, as_text
from rulelab.data.values.options import Coded, Notes, ReadOptions
from rulelab.errors import InputError

_BATCH_ROWS = 5_000


def read_parquet(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    file = _parquet(pa.BufferReader(content))
    about = file.metadata
    check_cells(about.num_rows, about.num_columns)
    check_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    return _cells_of_batches(file.iter_batches(_BATCH_ROWS), file.schema_arrow, notes)


def stream_parquet(content: IO[bytes], notes: Notes, scratch: Scratch | None) -> Cells:
    """Each pass reads just the columns that it needs."""
    file = _parquet(content, buffer_size=1 << 16, pre_buffer=False)
    schema, n_rows, size = file.schema_arrow, file.metadata.num_rows, parts.PART_ROWS
    check_cells(1, len(schema))
    _note_decimals(schema, notes)
    shown = _shown(schema, n_rows)

    def checked(batch: pa.RecordBatch) -> pa.RecordBatch:
        """Repeated text grows as it is read, and a part of such batches must fit."""
        check_size(batch.get_total_buffer_size() * (min(size, n_rows) // _BATCH_ROWS or 1))
        return batch

    @cache
    def finest(name: str, repeat: int) -> int:
        """The greatest common divisor of a column's durations."""
        batches = file.iter_batches(_BATCH_ROWS, columns=[name], use_threads=False)
        ticks = (batch.column(repeat).drop_null().cast(pa.int64()) for batch in batches)
        return math.gcd(*(int(np.gcd.reduce(own.to_numpy())) for own in ticks))

    def spelt(column: pa.ChunkedArray, name: str, repeat: int) -> pa.ChunkedArray:
        """pandas gives every duration as many digits as the finest beside it needs."""
        if not pa.types.is_duration(column.type):
            return column
        whole = pa.chunked_array([*column.chunks, pa.array([finest(name, repeat)], column.type)])
        return pa.chunked_array(
            [pa.array(whole.to_pandas().astype("str").tolist(), from_pandas=True)]
        )[:-1]

    def frames(places: Sequence[int]) -> Iterator[pd.DataFrame]:
        names = [schema.names[shown[at]] for at in places]
        # A name stands for every column that has it.
        repeats = [schema.names[: shown[at]].count(schema.names[shown[at]]) for at in places]
        batches = file.iter_batches(_BATCH_ROWS, columns=[*dict.fromkeys(names)], use_threads=False)
        tables = parts.regrouped(map(checked, batches), size, pa.Table.from_batches)
        for start in range(1, n_rows + 1, size):
            with readable("Parquet", ".parquet"):
                table = next(tables) if names else pa.table({})
                own = map(table.schema.get_all_field_indices, names)
                columns = [table.column(all_[at]) for all_, at in zip(own, repeats, strict=True)]
                columns = [*map(spelt, columns, names, repeats)]
                frame = _frame(columns, names, range(start, min(start + size, n_rows + 1)))
            yield frame

    return Cells.made([schema.names[at] for at in shown], n_rows, frames, scratch, n_rows <= size)


def _parquet(content: object, **how: object) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(content, coerce_int96_timestamp_unit="us", **how)


@contextmanager
def readable(name: str, suffix: str) -> Iterator[None]:
    """Put what a format's library raises down to the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        package = "rulelab[spss]" if name == "SPSS" else "rulelab[excel]"
        raise InputError(f"reading {name} ({suffix}) needs: pip install '{package}'") from error
    except Exception as error:  # each library, and zip and XML under it, has errors of its own
        mend = f"Save it as {suffix} again, or as .csv"
        raise InputError(f"is not a readable {name} file ({error}). {mend}") from error


def read_feather(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    from pyarrow.dataset import IpcFileFormat

    file = IpcFileFormat().make_fragment(pa.py_buffer(content))
    check_cells(file.count_rows(), len(file.physical_schema))
    return _cells_of_batches(file.to_batches(), file.physical_schema, notes)


def read_json(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """A list of records, or one a line. pandas' reader would round long whole numbers."""
    text = decode(Parts.of(content), options.encoding, notes).first.strip()
    check_cells(text.count(b'":'), 1)  # the keys
    if not text.startswith(b"["):
        text = b"[%b]" % b",\n".join(line for line in text.splitlines() if line.strip())
    records = json.loads(text)
    if not all(isinstance(record, dict) for record in records) or _is_wrapping(records):
        raise InputError('must be a list of records, as [{"a": 1}, {"a": 2}], or have one a line')
    names = [*dict.fromkeys(chain.from_iterable(records))]
    check_cells(len(records), len(names))
    return _cells(pa.table({n: _array([each.get(n) for each in records]) for n in names}))


def read_sas(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    encoding = options.encoding or "infer"
    with pd.read_sas(io.BytesIO(content), format="sas7bdat", encoding=encoding, iterator=True) as f:
        check_cells(f.row_count, f.column_count)
        return _cells_of_frame(f.read(), {}, notes)


def read_stata(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    with pd.read_stata(io.BytesIO(content), convert_categoricals=False, iterator=True) as file:
        names = file.variable_labels()
        check_cells(file._nobs, len(names))  # pandas has no public name for this, nor the next
        frame, lists = file.read(), zip(names, file._lbllist, strict=True)
        labels = file.value_labels()
        return _cells_of_frame(frame, {n: labels[its] for n, its in lists if its in labels}, notes)


def read_spss(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    from pyreadstat import read_sav

    about = read_sav(io.BytesIO(content), metadataonly=True)[1]
    check_cells(about.number_rows or 0, len(about.column_names))
    return _cells_of_frame(read_sav(io.BytesIO(content))[0], about.variable_value_labels, notes)


def read_other_workbook(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Values as they are stored, since the library does not tell how they are shown."""
    from python_calamine import SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(content))
    named = cache(book.get_sheet_by_name)

    def texts(title: str) -> Rows:
        rows = named(title).iter_rows() if named(title).height else ()
        return ([as_text(value) for value in row if value != ""] for row in rows)

    is_visible = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
    sheet = named(chosen_sheet(is_visible, texts, options.sheet, notes))
    mark = sheet_mark(options, notes)
    check_cells(sheet.total_height, sheet.total_width)
    rows = (
        [as_text(v).replace(".", mark if isinstance(v, float) else ".") for v in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    return table_of_rows(rows, options.header_row, notes)


def _is_wrapping(records: list[dict[str, object]]) -> bool:
    """As {"data": [{"a": 1}]} is, or {"a": {"0": 1}}."""
    values = [*records[0].values()] if len(records) == 1 else []
    has_records = any(isinstance(v, list) and v and isinstance(v[0], dict | list) for v in values)
    return has_records or bool(values and all(isinstance(v, dict | list) for v in values))


def _array(values: list[object]) -> pa.Array:
    """As text, if they are of several types."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([value if value is None else as_text(value) for value in values])


def _cells_of_batches(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, notes: Notes
) -> pd.DataFrame:
    _note_decimals(schema, notes)
    taken, size = [], 0
    for batch in batches:
        check_size(size := size + batch.get_total_buffer_size())  # repeated text grows here
        taken.append(batch)
    return _cells(pa.Table.from_batches(taken, schema))


def _note_decimals(schema: pa.Schema, notes: Notes) -> None:
    if any(map(pa.types.is_decimal, schema.types)):  # they become text, to keep their digits
        notes.decimal = "."


def _cells_of_frame(
    frame: pd.DataFrame, value_labels: dict[str, dict[Any, str]], notes: Notes
) -> pd.DataFrame:
    """Values take their labels. Numbers of which most have none are a quantity all the same."""
    check_cells(*frame.shape)
    cells = _cells(pa.Table.from_pandas(frame, preserve_index=False))
    for name, labels in value_labels.items():
        if kind_of(values := cells[name]) == "date":
            continue
        spelt = {value: as_text(labels.get(value, value)) for value in values.dropna().unique()}
        cells[name] = values.map(spelt).astype("str").astype("category")
        if kind_of(values) == "numeric":
            notes.coded[name] = Coded(values, len(spelt) > 2 * len(spelt.keys() & labels))
    return cells


def _cells(table: pa.Table) -> pd.DataFrame:
    """Columns as the file types them; plain strings are understood as a CSV's would be."""
    table = table.select(_shown(table.schema, table.num_rows))
    return _frame(table.columns, table.column_names, range(1, table.num_rows + 1))


def _shown(schema: pa.Schema, n_rows: int) -> list[int]:
    """The places of the columns, with any named index first. pandas stores that last."""
    if not n_rows:
        raise InputError("has no rows")
    index, names = (schema.pandas_metadata or {}).get("index_columns", []), schema.names
    places = [at for at, name in enumerate(names) if not name.startswith("__index_level_")]
    return sorted(places, key=lambda at: names[at] not in index)


def _frame(columns: list[pa.ChunkedArray], names: list[str], rows: range) -> pd.DataFrame:
    cells = pd.DataFrame(dict(enumerate(map(_column, columns))), pd.RangeIndex(len(rows)))
    cells.index, cells.columns = cells.index + rows.start, pd.Index(names, dtype="str")
    return cells


def _column(values: pa.ChunkedArray) -> pd.Series | np.ndarray:
    kind, types = values.type, pa.types
    if types.is_list(kind) or types.is_large_list(kind):
        lists = values.to_pylist()
        sets = [c if c is None else frozenset(str(v) for v in c if v is not None) for c in lists]
        return pd.Series(sets, dtype=object)
    if types.is_timestamp(kind) or types.is_date(kind):
        return values.cast(pa.timestamp("us"), safe=False).to_pandas()
    if types.is_integer(kind) and values.null_count:  # as floats, long ones would lose digits
        return pd.Series(pd.arrays.ArrowExtensionArray(values)).convert_dtypes()
    if types.is_integer(kind) or types.is_floating(kind):
        return values.to_numpy()
    cells = values.to_pandas()
    if types.is_dictionary(kind):
        return cells
    if types.is_boolean(kind):
        return cells.astype("category")
    cells = cells.map(as_text, na_action="ignore") if cells.dtype == object else cells
    return cells.astype("str").fillna("").str.strip(BLANKS)
