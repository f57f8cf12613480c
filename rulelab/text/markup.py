"""Pieces of HTML, up to tables. What goes into one is escaped, unless it is a piece itself."""

from collections.abc import Callable, Iterable
from html import escape

from rulelab.text.controls import harmless
from rulelab.text.layout import Span
from rulelab.text.tables import Marked, Shown, TextTable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MOST_LETTERS = 122  # in a table's line, on a desktop's screen or on paper
_NOTEBOOK_STYLE = (
    "<style>div.rulelab table :is(th, td) {text-align: left} "
    "div.rulelab table :is(th, td).n {text-align: right} div.rulelab .best {font-weight: bold} "
    "div.rulelab .card {border-collapse: collapse} div.rulelab .card td {padding: 0.1em 0.6em} "
    "div.rulelab .card tbody tr:not(.joined) {border-bottom: 1px solid #9aa3ad} "
    "div.rulelab ul.notes {padding: 0; list-style: none; font-size: smaller}</style>"
)


class Html(str):
    def __html__(self) -> str:
        """Tells Jinja not to escape it again."""
        return str(self)


def joined(parts: Iterable[str], between: str = "") -> Html:
    return Html(_escaped(between).join(map(_escaped, parts)))


def tag(name: str, *content: str, kind: str = "", **attributes: str) -> Html:
    """An element whose class is `kind`. Empty attributes are left out."""
    given = ({"class": kind} | attributes).items()
    opening = name + "".join(f' {key}="{escape(value)}"' for key, value in given if value)
    return Html(f"<{opening}>{joined(content)}</{name}>")


def small_print(notes: Iterable[str]) -> Html:
    items = [tag("li", note) for note in notes]
    return tag("ul", *items, kind="notes") if items else Html()


def blue(opacity: float) -> str:
    """The first of `COLOURS`, to shade a cell by its figure."""
    return f"rgba(0,114,178,{opacity:.2f})"


def for_notebook(*parts: Html) -> str:
    # The last two classes keep Jupyter from reading users' dollar signs as mathematics.
    kind = "rulelab tex2jax_ignore mathjax_ignore"
    return harmless(str(tag("div", Html(_NOTEBOOK_STYLE), *parts, kind=kind)))


def html_table(table: TextTable, kind: str = "figures", name: Callable[[str], str] = str) -> Html:
    """With its notes, and without its title. `kind` is its CSS class, and `name` sets a name.

    In a crowded table each deviation goes beneath its mean, and one still too wide is parted.
    """
    kind += " stacked" * (len(table.parts(_MOST_LETTERS)) > 1)
    parts = table.parts(_MOST_LETTERS, lambda text: max(map(len, text.split(" ± "))))
    grids = (tag("table", *_html_rows(part, name), kind=kind) for part in parts)
    return joined([*(tag("div", grid, kind="scroll") for grid in grids), small_print(table.notes)])


def _html_rows(table: TextTable, name: Callable[[str], str]) -> tuple[Html, Html]:
    texts, are_figures = table.texts(), table.right_aligned()

    def kind_of(at: int) -> str:
        """Sentences wrap. Names and figures never do, so that a column's cells look alike."""
        if marked := next((row[at] for row in table.rows if isinstance(row[at], Marked)), None):
            return marked.kind
        if are_figures[at]:
            return "n"
        return "" if any(_is_sentence(row[at]) for row in texts) else "name"

    def heading(span: Span, kind: str) -> Html:
        words = joined((tag("span", word) for word in span.text.split(" ") if word), " ")
        return tag("th", words, kind=kind, colspan=str(span.columns) * (span.columns > 1))

    def cell(cell: object, text: str, kind: str) -> Html:
        if isinstance(cell, Marked):
            return tag("td", cell.html or text, kind=kind, style=cell.style)
        if kind != "n":
            return tag("td", name(text) if kind == "name" else text, kind=kind)
        mean, _, deviation = text.partition(" ± ")
        figure = tag("span", mean, kind="best" * (isinstance(cell, Shown) and cell.bold))
        small = [" ", tag("small", f"± {deviation}")] if deviation else []
        return tag("td", figure, *small, kind=kind)

    kinds = [*map(kind_of, range(len(table.header)))]
    *upper, lowest = table.tiers()
    heads = [[heading(span, "over" if span.text else "blank") for span in tier] for tier in upper]
    heads.append([*map(heading, lowest, kinds)])
    edges = dict.fromkeys(table.joins, "joined") | dict.fromkeys(table.breaks, "break")
    rows = (
        tag("tr", *map(cell, row, texts[at], kinds), kind=edges.get(at, ""))
        for at, row in enumerate(table.rows)
    )
    return tag("thead", *(tag("tr", *tier) for tier in heads)), tag("tbody", joined(rows, "\n"))


def _is_sentence(text: str) -> bool:
    return len(text) > 30 and text.count(" ") > 3 and "[" not in text


def _escaped(text: str) -> str:
    return text if isinstance(text, Html) else escape(text)
