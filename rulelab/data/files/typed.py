"""Formats whose columns have types, each read by its library: Parquet, Stata, SPSS and others."""

import io
import json
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulelab.data.files.content import check_cells, check_size, decode
from rulelab.data.files.layout import table_of_rows
from rulelab.data.files.sheets import Rows, chosen_sheet, sheet_mark
from rulelab.data.values.columns import kind_of
from rulelab.data.values.labels import BLANKS, as_text
from rulelab.data.values.options import Coded, Notes, ReadOptions
from rulelab.errors import InputError


def read_parquet(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
    about = file.metadata
    check_cells(about.num_rows, about.num_columns)
    check_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    return _cells_of_batches(file.iter_batches(batch_size=2_000), file.schema_arrow, notes)


def read_feather(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    from pyarrow.dataset import IpcFileFormat

    file = IpcFileFormat().make_fragment(pa.py_buffer(content))
    check_cells(file.count_rows(), len(file.physical_schema))
    return _cells_of_batches(file.to_batches(), file.physical_schema, notes)


def read_json(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """A list of records, or one a line. pandas' reader would round long whole numbers."""
    text = decode(content, options.encoding, notes).strip()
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
    if any(map(pa.types.is_decimal, schema.types)):  # they become text, to keep their digits
        notes.decimal = "."
    taken, size = [], 0
    for batch in batches:
        check_size(size := size + batch.get_total_buffer_size())  # repeated text grows here
        taken.append(batch)
    return _cells(pa.Table.from_batches(taken, schema))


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
    if not table.num_rows:
        raise InputError("has no rows")
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = [*zip(table.column_names, table.columns, strict=True)]
    named = [pair for pair in named if not pair[0].startswith("__index_level_")]
    named.sort(key=lambda pair: pair[0] not in index)  # pandas stores its index last
    cells = pd.DataFrame({at: _column(values) for at, (_, values) in enumerate(named)})
    cells.index, cells.columns = cells.index + 1, pd.Index([name for name, _ in named], dtype="str")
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
