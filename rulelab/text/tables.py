"""Tables as text, Markdown, CSV, LaTeX, JSON or HTML. Whatever a cell says, it stays text."""

import json
import re
import textwrap
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tabulate import SEPARATING_LINE, tabulate

from rulelab.errors import unknown
from rulelab.text.controls import harmless, one_line
from rulelab.text.layout import Head, Span, column_parts, row_parts, tiers
from rulelab.text.markup import Html, joined, small_print, tag
from rulelab.text.spreadsheet import csv_text

_NOTE_WIDTH = 100
_LATEX_LETTERS = 150  # a line of these shrinks to about 7 pt in a text 6.5 inches wide
_LATEX_ROWS = 40
_HTML_LETTERS = 122  # in a line, on a desktop's screen or on paper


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
    html: Html | None = None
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

    def values(self) -> list[list[Any]]:
        """The rows as programs read them."""
        return [[_value(cell) for cell in row] for row in self.rows]

    def right_aligned(self) -> list[bool]:
        """Which columns hold figures."""
        return [
            any(_is_figure(row[at]) for row in self.rows)
            for at in range(len(self.rows[0] if self.rows else self.header))
        ]


def number(value: float | None, digits: int = 3) -> Shown | None:
    """`value`, shown with `digits` decimals and stored in full."""
    if value is None or value != value:
        return None
    return Shown(f"{value:z.{digits}f}", value)


def p_value(p: float | None) -> Shown | None:
    return Shown("<0.001", p) if p is not None and p < 0.0005 else number(p)


def render(table: TextTable, format: str = "text") -> str:
    """The table in one of `FORMATS`, ending in a newline. JSON is a list with an object a row."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](table)


def markdown_text(text: str) -> str:
    """`text` as Markdown that shows just those characters."""
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")


def latex_text(text: str) -> str:
    """`text` as LaTeX that shows just those characters, with no package loaded."""
    escaped = "".join(map(_latex_character, one_line(text)))
    escaped = re.sub(r"(?<![\w}-])-(?=\.?\d)", "$-$", escaped)
    return re.sub(r"-(?=-)", "-{}", escaped)


def _is_figure(cell: object) -> bool:
    value = _value(cell)
    return isinstance(cell, Shown) or (
        isinstance(value, int | float) and not isinstance(value, bool)
    )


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


def _escaped_rows(table: TextTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def escaped(cell: object) -> str:
        if isinstance(cell, Multiline):
            return "\n".join(map(escape, cell.lines))
        text = escape(_shown(cell))
        return bold.format(text) if isinstance(cell, Shown) and cell.bold else text

    return [[escaped(cell) for cell in row] for row in table.rows]


def _grid(rows: Sequence[Any], header: list[str], to_right: list[bool], style: str) -> str:
    sides = ["right" if right else "left" for right in to_right]
    return tabulate(rows, header, style, colalign=sides if rows else None, disable_numparse=True)


def _text(table: TextTable) -> str:
    rows: list[Any] = _escaped_rows(table, one_line, "{}")
    for at in sorted(table.breaks, reverse=True):
        rows.insert(at, SEPARATING_LINE)
    style = "simple" if table.header else "plain"
    grid = _grid(rows, [*map(one_line, table.header)], table.right_aligned(), style)
    notes = "\n".join(
        textwrap.fill(one_line(note), _NOTE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for note in table.notes
    )
    return "\n\n".join(filter(None, [one_line(table.title), grid, notes])) + "\n"


def _markdown(table: TextTable) -> str:
    rows = _escaped_rows(table, markdown_text, "**{}**")
    grid = _grid(rows, [*map(markdown_text, table.header)], table.right_aligned(), "pipe")
    title = table.title and f"### {markdown_text(table.title)}"
    notes = "\n".join(f"- {markdown_text(note)}" for note in table.notes)
    return "\n\n".join(filter(None, [title, grid, notes])) + "\n"


_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a row's closing backslashes, a bare bracket or star would be read as an argument.
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\rightarrow$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "−": "$-$",
    "²": "$^2$",
}


def _latex_character(character: str) -> str:
    if not character.isascii() and character in "αβγδεζηθικλμνξπρστυφχψω":
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name}$"
    return _LATEX.get(character, character)


def _latex(table: TextTable) -> str:
    """What no page could hold legibly becomes several tables, with the notes under the last."""
    parts = [
        replace(
            part,
            rows=part.rows[rows.start : rows.stop],
            breaks=[at - rows.start for at in part.breaks if at in rows[1:]],
        )
        for part in table.parts(_LATEX_LETTERS)
        for rows in row_parts(len(part.rows), part.breaks, _LATEX_ROWS)
    ]
    key = _latex_key(table.key or table.title)
    floats = [
        _latex_float(
            replace(
                part,
                title=table.title + f" (part {at} of {len(parts)})" * (len(parts) > 1),
                notes=table.notes if at == len(parts) else (),
                key=key + f":{at}" * (at > 1),
            )
        )
        for at, part in enumerate(parts, 1)
    ]
    needs = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."
    return "\n".join([needs, *floats]) + "\n"


def _latex_key(text: str) -> str:
    """Safe in any document. Texts that lose characters are told apart by a checksum."""
    safe = re.sub(r"[^\w:.+-]+", "-", text, flags=re.ASCII)[:60]
    return f"tab:{safe}" + f"-{zlib.crc32(text.encode(errors='replace')):08x}" * (safe != text)


def _latex_header(table: TextTable) -> list[str]:
    *upper, lowest = table.tiers()
    lines = []
    for tier in upper:
        cells = [
            rf"\multicolumn{{{span.columns}}}{{c}}{{{latex_text(span.text)}}}"
            if span.text
            else " & " * (span.columns - 1)
            for span in tier
        ]
        rules = [rf"\cmidrule(lr){{{at + 1}-{at + count}}}" for text, at, count in tier if text]
        lines.append(_latex_row(cells) + " " + "".join(rules))
    return [*lines, _latex_row([latex_text(span.text) for span in lowest])]


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_float(table: TextTable) -> str:
    body = [_latex_row(row) for row in _escaped_rows(table, latex_text, r"\textbf{{{}}}")]
    for at in sorted(table.breaks, reverse=True):
        body.insert(at, r"\midrule")
    sides = "".join("r" if right else "l" for right in table.right_aligned())
    notes = "\n".join(map(latex_text, table.notes))
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}\providecommand{\resizebox}[3]{#3}",
        table.title and rf"\caption{{{latex_text(table.title)}}}\label{{{table.key}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        *_latex_header(table),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        notes and rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}",
        r"\end{table}",
    ]
    return "\n".join(filter(None, lines))


def html_table(table: TextTable, kind: str = "figures", name: Callable[[str], str] = str) -> Html:
    """With its notes, and without its title. `kind` is its CSS class, and `name` sets a name.

    In a crowded table each deviation goes beneath its mean, and one still too wide is parted.
    """
    kind += " stacked" * (len(table.parts(_HTML_LETTERS)) > 1)
    parts = table.parts(_HTML_LETTERS, lambda text: max(map(len, text.split(" ± "))))
    grids = (tag("table", *_html_rows(part, name), kind=kind) for part in parts)
    return joined([*(tag("div", grid, kind="scroll") for grid in grids), small_print(table.notes)])


def _html_rows(table: TextTable, name: Callable[[str], str]) -> tuple[Html, Html]:
    kinds = [_html_kind([row[at] for row in table.rows]) for at in range(len(table.header))]

    def heading(span: Span, kind: str) -> Html:
        words = joined((tag("span", word) for word in span.text.split(" ") if word), " ")
        return tag("th", words, kind=kind, colspan=str(span.columns) * (span.columns > 1))

    def cell(cell: object, kind: str) -> Html:
        text = _shown(cell)
        if isinstance(cell, Marked):
            return tag("td", cell.html or text, kind=kind, style=cell.style)
        if kind != "n":
            return tag("td", name(text) if kind == "name" else text, kind=kind)
        mean, _, deviation = text.partition(" ± ")
        figure = tag("span", mean, kind="best" * (isinstance(cell, Shown) and cell.bold))
        small = [" ", tag("small", f"± {deviation}")] if deviation else []
        return tag("td", figure, *small, kind=kind)

    *upper, lowest = table.tiers()
    heads = [[heading(span, "over" if span.text else "blank") for span in tier] for tier in upper]
    heads.append([*map(heading, lowest, kinds)])
    edges = dict.fromkeys(table.joins, "joined") | dict.fromkeys(table.breaks, "break")
    rows = (
        tag("tr", *map(cell, row, kinds), kind=edges.get(at, ""))
        for at, row in enumerate(table.rows)
    )
    return tag("thead", *(tag("tr", *tier) for tier in heads)), tag("tbody", joined(rows, "\n"))


def _html_kind(column: Sequence[object]) -> str:
    """Sentences wrap. Names and figures never do, so that a column's cells look alike."""
    if marked := next((cell for cell in column if isinstance(cell, Marked)), None):
        return marked.kind
    if any(map(_is_figure, column)):
        return "n"
    texts = map(_shown, column)
    return "" if any(len(t) > 30 and t.count(" ") > 3 and "[" not in t for t in texts) else "name"


def _csv(table: TextTable) -> str:
    return csv_text([table.header, *table.values()])


def _json(table: TextTable) -> str:
    def finite(value: object) -> object:
        return None if value in (float("inf"), float("-inf")) else value

    records = [dict(zip(table.header, map(finite, row), strict=True)) for row in table.values()]
    return harmless(json.dumps(records, indent=2, ensure_ascii=False, default=str)) + "\n"


FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "latex": _latex, "json": _json}
