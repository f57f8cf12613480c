"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import pandas as pd
from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from rulelab.data.files.content import check_cells, check_size
from rulelab.data.files.layout import table_of_rows
from rulelab.data.files.sheets import chosen_sheet, sheet_mark
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.errors import InputError

Sheet = dict[int, dict[int, str]]  # by row and column, from 1; only cells that hold something

_SPARSEST = 100  # empty cells for each full one
_SMALL_AREA = 200_000  # in so few cells, any sheet is read quickly
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_DECIMAL_COMMA = re.compile(r"\D*[\d.]+,\d\d?\D*")
_UNCALCULATED = 124519  # the version of the calculator that XlsxWriter claims


def read_excel(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """One sheet's values as text, so that they are understood as a CSV's would be."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # styles that it does not know
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        title = chosen_sheet(
            {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets},
            lambda each: ([*texts.values()] for _, texts in _Parser(book[each]).rows(".")),
            options.sheet,
            notes,
        )
        sheet = _Parser(book[title]).sheet(sheet_mark(options, notes))
    height, width = max(sheet, default=0), max(map(max, sheet.values()), default=0)
    if height * width > max(_SMALL_AREA, _SPARSEST * sum(map(len, sheet.values()))):
        row = max(sheet, key=lambda row: row * max(sheet[row]))
        raise InputError(f"cell {_name(row, max(sheet[row]))} lies far outside the table. Clear it")
    rows = ([sheet[row + 1].get(at + 1, "") for at in range(width)] for row in range(height))
    return table_of_rows(rows, options.header_row, notes)


class _Parser(WorkSheetParser):
    """openpyxl's public reader pads each row to its last formatted cell, and hides merged cells."""

    def __init__(self, sheet: ReadOnlyWorksheet) -> None:
        self.of, book = sheet, sheet.parent
        dates = book.epoch, book._date_formats, book._timedelta_formats
        super().__init__(sheet._get_source(), sheet._shared_strings, True, *dates)
        self.formulas: dict[str, object] = {}  # their saved values, by cell
        self.decimals, self.with_commas = defaultdict[int, list[int]](list), set[int]()

    def parse_cell(self, element: Element) -> ReadOnlyCell:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            value = "" if element.get("t") == "str" else cell["value"]
            self.formulas[_name(cell["row"], cell["column"])] = value
        if isinstance(cell["value"], float):
            self.decimals[cell["column"]].append(cell["row"])
        elif isinstance(cell["value"], str) and _DECIMAL_COMMA.fullmatch(cell["value"]):
            self.with_commas.add(cell["column"])
        return ReadOnlyCell(self.of, **cell)

    def rows(self, decimal: str) -> Iterator[tuple[int, dict[int, str]]]:
        for row, cells in self.parse():
            if texts := {c.column: _text(c, decimal) for c in cells if c.value not in (None, "")}:
                yield row, texts

    def sheet(self, decimal: str) -> Sheet:
        sheet, size, filled = defaultdict[int, dict[int, str]](dict), 0, 0
        for row, texts in self.rows(decimal):
            sheet[row] |= texts
            check_cells(filled := filled + len(texts), 1)
            check_size(size := size + sum(map(len, texts.values())))  # a text is stored only once
        # Programs that cannot calculate save no value, or 0 for every formula.
        calculator = getattr(self.of.parent.calculation, "calcId", None)
        is_blank = set(self.formulas.values()) == {0} and calculator == _UNCALCULATED
        if stale := [name for name, value in self.formulas.items() if value is None or is_blank]:
            mend = "Open the workbook, recalculate it and save it"
            raise InputError(f"the formula in {stale[0]} has no saved value. {mend}")
        for column in self.with_commas:  # or the number 1.234, beside a typed 1,5, would be 1234
            for row in self.decimals[column]:
                sheet[row][column] = sheet[row][column].replace(".", ",")
        last = max(sheet, default=0)
        for area in self.merged_cells.mergeCell if self.merged_cells else ():
            if text := sheet.get(area.min_row, {}).get(area.min_col):
                for row in range(area.min_row, min(area.max_row, last) + 1):
                    sheet[row][area.min_col] = text
        return sheet


def _name(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _text(cell: ReadOnlyCell, decimal: str) -> str:
    """The value as a CSV saved from the sheet would have it, but with all its digits."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return unescape(str(value))
    layout = cell.number_format
    if "%" in layout and "%" in _LITERAL.sub("", layout):
        return f"{value * 100:.15g}%".replace(".", decimal)
    is_code = isinstance(value, int) and set(layout) == {"0"}  # a postcode, as 00000
    return str(value).zfill(len(layout) * is_code).replace(".", decimal)
