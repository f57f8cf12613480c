"""CSV and workbooks in which nothing runs as a formula, and the way back to the original text."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

from rulelab.errors import InputError
from rulelab.text.controls import harmless

_SHEET_ROWS = 1_048_575  # below the header

# Apostrophes already there are matched too, so that one added in front can always be taken off.
# A lone + or - is a common class label, and starts no formula.
_FORMULA = re.compile(r"'*(\s*([=@]|[+\-].)|[\t\r])", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def guarded(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it. Numbers stay as they are."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text[1:] if guarded(text[1:]) == text else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV, with None and NaN empty and every number exact."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_field, row) for row in rows)
    return out.getvalue()


def csv_field(value: object) -> str:
    """One cell, as `csv_text` writes it among others."""
    text = _field(value)
    return (
        '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text
    )


def write_workbook(
    file: BinaryIO, title: str, header: Iterable[str], rows: Iterable[Iterable[object]], n_rows: int
) -> None:
    """One sheet, in which text is stored as text and so needs no guard."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if n_rows > _SHEET_ROWS:
        raise InputError(f"Excel holds {_SHEET_ROWS:,} rows, not {n_rows:,}. Use .csv or .parquet")
    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, harmless(value))
        text.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
        return text if value else None

    for row in chain([header], rows):
        sheet.append([cell(value) for value in row])
    book.save(file)


def _field(value: object) -> str:
    if value is None or value != value:
        return ""
    # A lone carriage return is not quoted by the csv module, and would start a new row.
    return guarded(str(value).replace("\r\n", "\n").replace("\r", "\n"))
