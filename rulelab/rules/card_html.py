"""A card as HTML. Its styles are inline, since a notebook has none of the report's."""

from collections.abc import Collection, Sequence

import numpy as np

from rulelab.data.values.labels import as_text
from rulelab.rules.card import Card
from rulelab.rules.combiners import Combiner
from rulelab.rules.condition import phrases
from rulelab.rules.lines import span
from rulelab.rules.readouts import Amounts, Risks
from rulelab.text.markup import COLOURS, Html, blue, html_table, joined, tag
from rulelab.text.tables import Marked, Shown, TextTable, percent

_FEW_ROWS = 30
_PALE = "#b5d5e8"
_TRACK = "position:relative;height:0.85em;min-width:8em"
_BAR = "position:absolute;left:{:.1%};top:0;bottom:0;width:{:.1%};background:{}"
_MARK = "position:absolute;left:{:.1%};top:-0.4em;bottom:-0.4em;width:2px;background:{}"
_TOTALS = (
    "display:grid;grid-template-columns:repeat({},minmax({:.1f}em,1fr));gap:2px;"
    "font-size:0.8em;line-height:1.25;text-align:center"
)
_STRIP = 60  # em: the width of a printed page
_TOTAL = "padding:0.2em 0;box-shadow:inset 0 0 0 {};background:{}"


def bands_table(
    model: Combiner, card: Card, counted: Sequence[tuple[int, float, float | None]] = ()
) -> Html:
    """Each band with what its rows showed, and then all rows. If they were `counted` again, each of
    those has its rows, their weight and what was observed."""
    bands = [*(band for line in card.lines for band in line.bands), everyone := model.everyone]
    counted = counted or [(n := sum(b.counts), n, model.observed(card, b)) for b in bands]
    _, whole, base = counted[-1]
    base = base or 0
    # A rate's bar starts at 0. A number may lie far from 0, so its bar starts at the mean.
    origin = base if isinstance(model.readout, Amounts) else 0
    # A band of a few rows may have any figure, and must not flatten the others' bars.
    firm = [seen for rows, _, seen in counted if seen is not None and rows >= _FEW_ROWS]
    ends = min([origin, *firm]), max([origin + 1.05 * (base - origin), *firm])

    def place(value: float) -> float:
        return min(max((value - ends[0]) / (ends[1] - ends[0] or 1), 0), 1)

    starts = np.cumsum([0, *(len(line.bands) for line in card.lines)]).tolist()
    rows = []
    for at, (band, (size, weight, seen)) in enumerate(zip(bands, counted, strict=True)):
        left, right = sorted(map(place, (origin, origin if seen is None else seen)))
        bar = _BAR.format(left, right - left, COLOURS[0] if size >= _FEW_ROWS else _PALE)
        marks = tag("b", style=bar), tag("b", style=_MARK.format(place(base), COLOURS[1]))
        tests = (tag("span", phrase, kind="condition") for phrase in phrases(band.conditions))
        wording = joined(tests, " and ") or tag("i", band.wording)
        rows.append(
            [
                Marked(str(starts.index(at) + 1) if at in starts[:-1] else "", kind="n number"),
                Marked(band.wording, wording, "body"),
                Shown(model.worth(band), bold=bool(band.points)) if band is not everyone else None,
                Shown(f"{size:,}" if size or band.counts else ""),
                Shown(percent(weight / whole) if weight else ""),
                Shown(model.shown(seen)),
                Marked("", tag("div", *marks, kind="rate", style=_TRACK), "rates"),
                Marked(", ".join(map(str, band.rules)), kind="n number"),
            ]
        )
    header = ["line", "if", model.unit, "rows", "share", model.heading(card), "", "rule"]
    joins = [at for at in range(len(bands) - 1) if at + 1 not in starts]
    table = TextTable(header, rows, breaks=[len(bands) - 1], joins=joins)
    caption = f"The orange mark is the {model.heading(card).split()[0]} of all rows."
    if any(seen and size < _FEW_ROWS for size, _, seen in counted):
        caption += f" A pale bar rests on fewer than {_FEW_ROWS} rows."
    return joined([html_table(table, "rules card"), tag("p", caption, kind="caption")])


def totals_title(model: Combiner, card: Card, target: str = "") -> str:
    """Empty if nothing is to be looked up."""
    if model.readout:
        return lookup.title if (lookup := model.lookup(card)) else ""
    label = f"{target} = " * bool(target) + as_text(card.label)
    score = f", and the score ({model.scale})" if model.scale else ""
    return f"From the total to the probability of {label}{score}"


def totals_grid(model: Combiner, card: Card, outlined: Collection[int] = ()) -> Html:
    """From each total to its probability and its score; or else the readout's table."""
    cells: list[tuple[Sequence[str], float, bool]] = []
    for totals, chance in () if model.readout else card.steps:
        texts = [span(totals), np.format_float_positional(round(100 * chance, 13), trim="-") + "%"]
        texts += [str(model.scale.of(np.array(chance)))] if model.scale else []
        cells.append((texts, chance, totals[0] in outlined))
    if lookup := model.lookup(card) if model.readout else None:
        for own in zip(*lookup.fields.values(), strict=True):
            cells.append((own, float(own[-1]) if isinstance(model.readout, Risks) else 0, False))
    labels = [*lookup.fields] if lookup else []
    widest = max([5, *map(len, labels), *(len(text) for texts, *_ in cells for text in texts)])
    width, columns, style = 1 + 0.58 * widest, "auto-fill", _TOTALS
    if labels:  # every strip starts with them, so the browser must not choose where to wrap
        size = max(int(_STRIP / width) - 1, 1)
        for at in reversed(range(0, len(cells), size)):
            cells.insert(at, (labels, 0, False))
        columns, style = str(size + 1), f"{_TOTALS};overflow-x:auto"
    boxes = []
    for (key, *texts), shade, is_outlined in cells:
        edge = f"2px {COLOURS[1]}" if is_outlined else "1px #dfe3e8"
        parts = tag("b", key), *(tag("div", text) for text in texts)
        boxes.append(tag("div", *parts, style=_TOTAL.format(edge, blue(0.5 * shade))))
    return tag("div", *boxes, style=style.format(columns, width))
