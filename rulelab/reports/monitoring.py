"""The tables of `evaluate` that set figures side by side: then and now, by segment, old and new."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rulelab.data.values.options import counted
from rulelab.evaluation.measures import Measure
from rulelab.evaluation.pairing import Pairing
from rulelab.text.tables import Multiline, Shown, TextTable, number

Wrap = Callable[[str], str | Multiline]  # what makes a cell of a long text
_SWAPS = {
    "in": "swap in: newly flagged",
    "out": "swap out: no longer flagged",
    "both": "flagged by both",
    "neither": "flagged by neither",
}


def count(rows: float) -> Shown:
    return Shown(f"{rows:,.0f}")


def in_percent(share: float) -> Shown | None:
    return Shown(f"{share:.1%}") if share == share else None


def percent_range(low: float, high: float) -> Shown | None:
    ends = dict.fromkeys(f"{100 * end:.1f}" for end in (low, high))
    return Shown(" to ".join(ends) + "%") if low == low else None


def decimals(measure: Measure) -> int:
    return 1 if measure.percent else measure.digits


def bounds(measure: Measure, low: float, high: float) -> Shown | None:
    digits = decimals(measure)
    return Shown(f"{low:z.{digits}f} to {high:z.{digits}f}") if low == low else None


def rule_table(found: Pairing, most: int | None, wrap: Wrap) -> TextTable:
    """A card's bands, line by line; or else the rules."""
    model, rates = found.model, found.rates
    is_card, has_class = bool(model.tables), len(model.tables) != 1
    shown = _leading_lines(rates, most) if is_card else rates[:most].assign(line=rates.index[:most])
    is_first = (shown["line"].diff() != 0).to_numpy()
    rows = [
        [
            rule["line"] if first else None,
            wrap(rule["rule"]),
            *[rule["class"]] * has_class,
            *([Shown(f"{rule['points']:+g}" if rule["points"] else "0")] if is_card else []),
            *(in_percent(rule[key]) for key in ("share_then", "share", "rate_then", "rate")),
            percent_range(rule["low"], rule["high"]),
            ("higher" if rule["rate"] > rule["rate_then"] else "lower") * rule["changed"],
        ]
        for rule, first in zip(shown.to_dict("records"), is_first, strict=True)
    ]
    own = "is the first to hold for" if model.combination.is_list else "holds for"
    whose = "its class" if has_class else f"class {model.tables[0].label}"
    notes = [
        f"rows: the share that the {'band' if is_card else 'rule'} {own}. rate: the share of "
        f"{whose} among them. change: named where it is beyond chance."
    ]
    if found.said.weights is not None:
        notes.append("The figures are weighted; those of training only if the fit was.")
    if len(shown) < len(rates):
        which = f"The first {most} of {len(rates):,}"
        if is_card:
            which = f"{is_first.sum()} of {rates['line'].nunique()} lines, any that changed first"
        notes.append(f"{which}. `--table rules` has them all.")
    header = ["line", "band"] if is_card else ["#", "if"]
    header += ["class"] * has_class + ["points"] * is_card
    header += ["rows then", "now", "rate then", "now", "95% interval", "change"]
    title = f"The {'card' if is_card else 'rules'}, in training and now"
    return TextTable(header, rows, title, notes, joins=np.flatnonzero(~is_first[1:]).tolist())


def _leading_lines(bands: pd.DataFrame, most: int | None) -> pd.DataFrame:
    """Whole lines of about so many bands in all, those with the most changes first."""
    lines = bands.groupby("line")["changed"].agg(["sum", "size"])
    sizes = lines.sort_values("sum", ascending=False, kind="stable")["size"]
    return bands[bands["line"].isin(sizes.index[sizes.cumsum() - sizes < (most or np.inf)])]


def segment_table(found: Pairing) -> TextTable:
    """A line for each segment and one for all, by the measures asked for or else by the main."""
    assert found.by
    main = [m for m in found.measures if "@" in m.name or m.name in ("AUC", "OE")]
    measures, head, rows = found.asked or main, found.focus, []
    for name, said in [*found.parts.items(), ("(all)", found.said)]:
        rates = (said.scores[:, head], said.actual == head)
        row = [name, count(said.rows.n_rows)]
        row += [in_percent(np.average(each, weights=said.each)) for each in rates]
        for measure in measures:
            value, low, high = found.figure(measure, said)
            ends = bounds(measure, low, high)
            text = f"{value:z.{decimals(measure)}f}" + (f" ({ends.text})" if ends else "")
            row.append(Shown(text) if value == value else None)
        rows.append(row)
    notes = [
        f"predicted, actual: the rate of class {found.classes[head]}. In brackets are 95% "
        "intervals. A figure is empty where a segment lacks a class that it needs.",
        *(f"{measure.name}: {measure.title}." for measure in measures if measure.name != "AUC"),
    ]
    header = [found.by.column, "rows", "predicted", "actual", *(m.name for m in measures)]
    return TextTable(header, rows, f"By {found.by.column}", notes, breaks=[len(rows) - 1])


def against_table(found: Pairing) -> TextTable:
    rows = []
    for measure in found.measures:
        *figures, low, high = found.against.loc[measure.name]
        values = [number(figure, decimals(measure)) for figure in figures]
        rows.append([measure.name, *values, bounds(measure, low, high), measure.better])
    notes = ["A difference is paired on the same rows. If its interval holds 0, it may be chance."]
    header = ["metric", "value", "against", "difference", "95% interval", "better if"]
    return TextTable(header, rows, f"Against {found.old_name}", notes)


def swap_table(found: Pairing) -> TextTable:
    rows = [
        [_SWAPS[swap], count(size), in_percent(share), in_percent(rate), percent_range(low, high)]
        for swap, size, share, rate, low, high in found.swaps.itertuples(index=False)
    ]
    notes = [
        f"A flagged row is predicted as class {found.classes[found.focus]}, and actual is the rate "
        "of that class. `--table swapped` lists the rows."
    ]
    header = ["decision", "rows", "share", "actual", "95% interval"]
    return TextTable(header, rows, f"Decisions that differ from {found.old_name}", notes)


def swapped_table(found: Pairing) -> TextTable:
    frame = found.swapped
    title = f"{counted(len(frame), 'row')} decided otherwise by {found.old_name}"
    notes = ["Rows are counted from 1, without the header, as `predict` writes them."]
    return TextTable(list(frame), frame.to_numpy(object).tolist(), title, notes)
