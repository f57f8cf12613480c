"""The tables of `evaluate` that set figures side by side: then and now, by segment, old and new."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from rulelab.evaluation.forecasts import Forecast
from rulelab.evaluation.measures import Measure
from rulelab.evaluation.pairing import Pairing
from rulelab.rules.lines import signed
from rulelab.text.tables import Multiline, Shown, TextTable

Wrap = Callable[[str], str | Multiline]  # what makes a cell of a long text


def count(rows: float) -> Shown:
    return Shown(f"{rows:,.0f}")


def in_percent(share: float) -> Shown | None:
    return Shown(f"{share:.1%}") if share == share else None


def percent_range(low: float, high: float) -> Shown | None:
    ends = dict.fromkeys(f"{100 * end:.1f}" for end in (low, high))
    return Shown(" to ".join(ends) + "%") if low == low else None


def value_cell(forecast: Forecast, *ends: float) -> Shown | None:
    """A rate, mean or risk, or a range of them."""
    texts = dict.fromkeys(forecast.written(end) for end in ends if end == end)
    return Shown(" to ".join(texts) + forecast.unit) if texts else None


def writer(found: Pairing, measure: Measure) -> Callable[..., str]:
    """Of its values on these rows, with any `sign`."""
    if measure.has_units:
        measure = measure.sized([found.usual["MAE"].value])
    digits = 1 if measure.percent else measure.digits
    return lambda value, sign="": f"{value:{sign}z{',' * measure.has_units}.{digits}f}"


def figure_cell(write: Callable[[float], str], *ends: float) -> Shown | None:
    """A measure's value, or its interval."""
    return Shown(" to ".join(map(write, ends))) if ends[0] == ends[0] else None


def rule_table(found: Pairing, most: int | None, wrap: Wrap) -> TextTable:
    """A card's bands, line by line; or else the rules."""
    model, rates, forecast = found.model, found.rates, found.forecast
    is_card, has_class = model.is_card, bool(model.classes) and len(model.tables) != 1
    unit, says = model.combination.unit, model.readout.says if model.readout else signed
    noun, then, now = forecast.noun, f"{forecast.column}_then", forecast.column
    shown = _leading_lines(rates, most) if is_card else rates[:most].assign(line=rates.index[:most])
    is_first = (shown["line"].diff() != 0).to_numpy()
    rows = [
        [
            rule["line"] if first else None,
            wrap(rule["rule"]),
            *[rule.get("class")] * has_class,
            *([Shown(says(rule[unit]))] if is_card else []),
            *(in_percent(rule[key]) for key in ("share_then", "share")),
            *(value_cell(forecast, rule[key]) for key in (then, now)),
            value_cell(forecast, rule["low"], rule["high"]),
            ("higher" if rule[now] > rule[then] else "lower") * rule["changed"],
        ]
        for rule, first in zip(shown.to_dict("records"), is_first, strict=True)
    ]
    own = "is the first to hold for" if model.combination.is_list else "holds for"
    whose = "its class" if has_class else forecast.about(model.combination.cards[0].label).subject
    what = "share" if model.classes else noun
    notes = [
        f"rows: the share that the {'band' if is_card else 'rule'} {own}. {noun}: the {what} of "
        f"{whose} among them. change: named where it is beyond chance."
    ]
    if found.said.weights is not None:
        notes.append("The figures are weighted; those of training only if the fit was.")
    if model.readout and forecast.unlike_training:
        notes.append(forecast.unlike_training)
    if len(shown) < len(rates):
        which = f"The first {most} of {len(rates):,}"
        if is_card:
            which = f"{is_first.sum()} of {rates['line'].nunique()} lines, any that changed first"
        notes.append(f"{which}. `--table rules` has them all.")
    header = ["line", "band"] if is_card else ["#", "if"]
    header += ["class"] * has_class + [unit] * is_card
    header += ["rows then", "now", f"{noun} then", "now", "95% interval", "change"]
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
    forecast, rows = found.forecast, []
    main = [m for m in found.measures if "@" in m.name or m.name in forecast.main]
    measures = found.asked or main
    for name, said in [*found.parts.items(), ("(all)", found.said)]:
        part, row = replace(forecast, said=said), [name, count(said.rows.n_rows)]
        row += [value_cell(part, value) for value in (part.predicted(), part.actual().value)]
        for measure in measures:
            (value, low, high), write = found.figure(measure, said), writer(found, measure)
            ends = f" ({write(low)} to {write(high)})" if low == low else ""
            row.append(Shown(write(value) + ends) if value == value else None)
        rows.append(row)
    notes = [
        f"predicted, actual: the {forecast.noun} of {forecast.subject}. In brackets are 95% "
        f"intervals. A figure is empty where a segment lacks {forecast.needs}.",
        *(f"{measure.name}: {measure.title}." for measure in measures if measure.name != "AUC"),
    ]
    header = [found.by.column, "rows", "predicted", "actual", *(m.name for m in measures)]
    return TextTable(header, rows, f"By {found.by.column}", notes, breaks=[len(rows) - 1])


def against_table(found: Pairing) -> TextTable:
    rows = []
    for measure in found.measures:
        *figures, low, high = found.against.loc[measure.name]
        write = writer(found, measure)
        values = [figure_cell(write, figure) for figure in figures]
        rows.append([measure.name, *values, figure_cell(write, low, high), measure.better])
    notes = ["A difference is paired on the same rows. If its interval holds 0, it may be chance."]
    header = ["metric", "value", "against", "difference", "95% interval", "better if"]
    return TextTable(header, rows, f"Against {found.old_name}", notes)
