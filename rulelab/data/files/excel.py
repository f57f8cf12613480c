"""Excel workbooks."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rulelab.data.files.grid import Row, table_of_rows
from rulelab.data.files.options import Notes, ReadOptions
from rulelab.data.files.source import check_size
from rulelab.errors import InputError, listing, unknown


def read_excel(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """One sheet's values as text, so that they are understood as a CSV's would be."""
    try:
        import openpyxl
    except ImportError:
        raise InputError("reading Excel needs the `excel` extra: pip install openpyxl") from None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # styles that it does not know
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheet = _choose(book.worksheets, options.sheet)
            return table_of_rows(_rows(sheet), options.header_row, notes, is_ragged=True)
    except InputError:
        raise
    except Exception as error:  # zip, XML and openpyxl each have errors of their own
        raise InputError(f"is not a readable Excel workbook ({error}). Save it again") from error


def _choose(sheets: list[Any], name: str | None) -> Any:
    by_title = {sheet.title: sheet for sheet in sheets}
    if name is not None:
        if name not in by_title:
            raise unknown("sheet", name, by_title)
        return by_title[name]
    used = [
        sheet for sheet in sheets if sheet.sheet_state == "visible" and any(map(any, _rows(sheet)))
    ]
    if len(used) > 1:
        titles = listing(sheet.title for sheet in used)
        raise InputError(f"has several sheets: {titles}. Choose one with --sheet")
    return (used or sheets)[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the data short
    for row in sheet.iter_rows(values_only=True):
        yield [_text(value) for value in row]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
