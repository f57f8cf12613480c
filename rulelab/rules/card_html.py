"""A card as HTML. Its styles are inline, since a notebook has none of the report's."""

from collections.abc import Collection, Sequence

import numpy as np

from rulelab.rules.card import Card
from rulelab.rules.condition import phrases
from rulelab.rules.lines import Band, Line, span
from rulelab.rules.scale import Scale
from rulelab.text.markup import COLOURS, Html, blue, html_table, joined, tag
from rulelab.text.tables import Marked, Shown, TextTable, percent

_FEW_ROWS = 30
_PALE = "#b5d5e8"
_TRACK = "position:relative;height:0.85em;min-width:8em"
_BAR = "position:absolute;left:0;top:0;bottom:0;width:{:.1%};background:{}"
_MARK = "position:absolute;left:{:.1%};top:-0.4em;bottom:-0.4em;width:2px;background:{}"
_TOTALS = (
    "display:grid;grid-template-columns:repeat(auto-fill,minmax({}em,1fr));gap:2px;"
    "font-size:0.8em;line-height:1.25;text-align:center"
)
_TOTAL = "padding:0.2em 0;box-shadow:inset 0 0 0 {};background:{}"


def bands_table(
    lines: Sequence[Line],
    label: str,
    head: int,
    everyone: Band,
    sizes: Sequence[Sequence[float]] | None = None,
) -> Html:
    """Each band with its rate of the class `label`, whose place is `head`; and then `everyone`.
    If the rows have weights, `sizes` has that of each class in each of those."""
    bands = [*(band for line in lines for band in line.bands), everyone]
    sizes = sizes or [band.counts for band in bands]
    rates = [own[head] / sum(own) if sum(own) else None for own in sizes]
    is_firm = [sum(band.counts) >= _FEW_ROWS for band in bands]
    # A band of a few rows may have any rate, and must not flatten the others' bars.
    base = rates[-1] or 0
    top = max([1.05 * base, *(r for r, firm in zip(rates, is_firm, strict=True) if r and firm)])
    starts = np.cumsum([0, *(len(line.bands) for line in lines)]).tolist()
    rows = []
    for at, (band, own, rate) in enumerate(zip(bands, sizes, rates, strict=True)):
        bar = _BAR.format(min((rate or 0) / (top or 1), 1), COLOURS[0] if is_firm[at] else _PALE)
        marks = tag("b", style=bar), tag("b", style=_MARK.format(base / (top or 1), COLOURS[1]))
        tests = (tag("span", phrase, kind="condition") for phrase in phrases(band.conditions))
        wording = joined(tests, " and ") or tag("i", band.wording)
        rows.append(
            [
                Marked(str(starts.index(at) + 1) if at in starts[:-1] else "", kind="n number"),
                Marked(band.wording, wording, "body"),
                Shown(band.says, bold=bool(band.points)) if band is not everyone else None,
                Shown(f"{sum(band.counts):,}" if band.counts else ""),
                Shown(percent(sum(own) / sum(sizes[-1])) if sum(own) else ""),
                Shown("" if rate is None else percent(rate)),
                Marked("", tag("div", *marks, kind="rate", style=_TRACK), "rates"),
                Marked(", ".join(map(str, band.rules)), kind="n number"),
            ]
        )
    header = ["line", "if", "points", "rows", "share", f"rate of {label}", "", "rule"]
    joins = [at for at in range(len(bands) - 1) if at + 1 not in starts]
    table = TextTable(header, rows, breaks=[len(bands) - 1], joins=joins)
    caption = "The orange mark is the rate of all rows."
    if any(rate and not firm for rate, firm in zip(rates, is_firm, strict=True)):
        caption += f" A pale bar rests on fewer than {_FEW_ROWS} rows."
    return joined([html_table(table, "rules card"), tag("p", caption, kind="caption")])


def totals_grid(card: Card, scale: Scale | None = None, outlined: Collection[int] = ()) -> Html:
    """From each total to its probability, and its score."""
    cells, widest = [], 0
    for totals, chance in card.steps:
        edge = f"2px {COLOURS[1]}" if totals[0] in outlined else "1px #dfe3e8"
        texts = [np.format_float_positional(round(100 * chance, 13), trim="-") + "%"]
        texts += [str(scale.of(np.array(chance)))] if scale else []
        widest = max(widest, len(key := span(totals)), *map(len, texts))
        parts = tag("b", key), *(tag("div", text) for text in texts)
        cells.append(tag("div", *parts, style=_TOTAL.format(edge, blue(0.5 * chance))))
    return tag("div", *cells, style=_TOTALS.format(f"{1 + 0.58 * max(widest, 5):.1f}"))
