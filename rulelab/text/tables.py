"""Tables, and `render`, which writes one. Whatever a cell says, it stays text."""

import json
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tabulate import SEPARATING_LINE, tabulate

from rulelab.errors import unknown
from rulelab.text.controls import harmless, one_line
from rulelab.text.latex import latex_table
from rulelab.text.layout import Head, Span, column_parts, tiers
from rulelab.text.spreadsheet import csv_text

if TYPE_CHECKING:
    from rulelab.text.markup import Html

_NOTE_WIDTH = 100


@dataclass(frozen=True)
class Shown:
    """A figure: people read `text`, right-aligned; CSV and JSON get `value` if there is one."""

    text: str
    value: float | None = None
    bold: bool = False


@dataclass(frozen=True)
class Marked:
    """A `text` that HTML sets in its own way: as `html`, in a column of the CSS class `kind`."""

    text: str
    html: "Html | None" = None
    kind: str = ""
    style: str = ""


@dataclass(frozen=True)
class Multiline:
    """A cell of several lines, in plain text."""

    lines: Sequence[str]


@dataclass(frozen=True)
class TextTable:
    """Rows of str, numbers, None or the cells above. A line is drawn above each row numbered in
    `breaks`, and in HTML none below those in `joins`.

    CSV holds only the header and the rows. LaTeX and HTML set `heads` in place of the header, and
    may then part the columns, repeating the first. `key` names the table for LaTeX's \\ref.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""
    notes: Sequence[str] = ()
    breaks: Sequence[int] = ()
    heads: Sequence[Head] = ()
    key: str = ""
    joins: Sequence[int] = ()

    def __str__(self) -> str:
        return _text(self).removesuffix("\n")

    def tiers(self) -> list[list[Span]]:
        """The rows of the header."""
        return tiers(self.heads or [[name] for name in self.header])

    def parts(self, letters: int, width: Callable[[str], int] = len) -> list["TextTable"]:
        """Its columns in tables of at most so many letters a line, by the `width` of each cell."""
        if len(self.heads) < 2:
            return [self]
        texts = self.texts()
        widths = [max((width(r[at]) for r in texts), default=0) for at in range(len(self.heads))]
        return [
            replace(
                self,
                header=[self.header[at] for at in part],
                rows=[[row[at] for at in part] for row in self.rows],
                heads=[self.heads[at] for at in part],
            )
            for part in column_parts(self.heads, widths, letters)
        ]

    def texts(self) -> list[list[str]]:
        """The rows as people read them, not escaped."""
        return [[_shown(cell) for cell in row] for row in self.rows]

    def escaped(self, escape: Callable[[str], str], bold: str = "{}") -> list[list[str]]:
        """The rows in a language that has its own `escape`, and its own form for `bold`."""

        def written(cell: object) -> str:
            if isinstance(cell, Multiline):
                return "\n".join(map(escape, cell.lines))
            text = escape(_shown(cell))
            return bold.format(text) if isinstance(cell, Shown) and cell.bold else text

        return [[*map(written, row)] for row in self.rows]

    def values(self) -> list[list[Any]]:
        """The rows as programs read them."""
        return [[_value(cell) for cell in row] for row in self.rows]

    def right_aligned(self) -> list[bool]:
        """Which columns hold figures."""
        columns = range(len(self.rows[0] if self.rows else self.header))
        return [any(_is_figure(row[at]) for row in self.rows) for at in columns]


def number(value: float | None, digits: int = 3) -> Shown | None:
    """`value`, shown with `digits` decimals and stored in full."""
    if value is None or value != value:
        return None
    return Shown(f"{value:z.{digits}f}", value)


def p_value(p: float | None) -> Shown | None:
    return Shown("<0.001", p) if p is not None and p < 0.0005 else number(p)


def percent(share: float) -> str:
    """With two digits that count however rare the class, and never rounded up to 100%."""
    digits = 1 if share == 0 or 0.01 <= share < 0.9995 or share == 1 else 2 + (share < 0.001)
    return f"{share:.{digits}%}"


def render(table: TextTable, format: str = "text") -> str:
    """The table in one of `FORMATS`, ending in a newline. JSON is a list with an object a row."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](table)


def markdown_text(text: str) -> str:
    """`text` as Markdown that shows just those characters."""
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")


def _is_figure(cell: object) -> bool:
    is_number = isinstance(value := _value(cell), int | float) and not isinstance(value, bool)
    return is_number or isinstance(cell, Shown)


def _value(cell: Any) -> Any:
    if isinstance(cell, Marked):
        return cell.text
    if isinstance(cell, Shown):
        cell = cell.text if cell.value is None else cell.value
    cell = cell.item() if hasattr(cell, "item") else cell  # numpy's scalars
    return None if isinstance(cell, float) and cell != cell else cell


def _shown(cell: object) -> str:
    if isinstance(cell, Shown):
        return cell.text
    value = _value(cell)
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _grid(table: TextTable, rows: Sequence[Any], escape: Callable[[str], str], style: str) -> str:
    sides = ["right" if right else "left" for right in table.right_aligned()] if rows else None
    header = [*map(escape, table.header)]
    return tabulate(rows, header, style, colalign=sides, disable_numparse=True)


def _text(table: TextTable) -> str:
    rows: list[Any] = table.escaped(one_line)
    for at in sorted(table.breaks, reverse=True):
        rows.insert(at, SEPARATING_LINE)
    grid = _grid(table, rows, one_line, "simple" if table.header else "plain")
    notes = "\n".join(
        textwrap.fill(one_line(note), _NOTE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for note in table.notes
    )
    return "\n\n".join(filter(None, [one_line(table.title), grid, notes])) + "\n"


def _markdown(table: TextTable) -> str:
    grid = _grid(table, table.escaped(markdown_text, "**{}**"), markdown_text, "pipe")
    title = table.title and f"### {markdown_text(table.title)}"
    notes = "\n".join(f"- {markdown_text(note)}" for note in table.notes)
    return "\n\n".join(filter(None, [title, grid, notes])) + "\n"


def _csv(table: TextTable) -> str:
    return csv_text([table.header, *table.values()])


def _json(table: TextTable) -> str:
    def finite(value: object) -> object:
        return None if value in (float("inf"), float("-inf")) else value

    records = [dict(zip(table.header, map(finite, row), strict=True)) for row in table.values()]
    return harmless(json.dumps(records, indent=2, ensure_ascii=False, default=str)) + "\n"


FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "latex": latex_table, "json": _json}
