"""The tables of `evaluate` that set the predicted beside the actual: by tenths, and by horizon."""

from collections.abc import Sequence

import pandas as pd

from rulelab.evaluation.assessment import Assessment
from rulelab.evaluation.forecasts import Forecast
from rulelab.reports.monitoring import count, figure_cell, value_cell
from rulelab.text.tables import Shown, TextTable

#: The heading of each further figure of a band, and how it is written.
_BAND_FIGURES = {
    "lift": ("lift", "{:.1f}"),
    "share_so_far": ("rows so far", "{:.1%}"),
    "gain": ("gain", "{:.1%}"),
    "covered": ("covered", "{:.1%}"),
    "events": ("events", "{:,.0f}"),
    "at_risk": ("at risk", "{:,.0f}"),
}
#: By what is observed: the first heading, the title and the note of the bands' table.
_BANDS = {
    "rate": (
        "probability",
        "Calibration and gains, by the probability of {}",
        "lift: the actual rate over that of all rows. gain: the share of all of {} that is in this "
        "band or a higher one.",
    ),
    "mean": (
        "prediction",
        "Calibration, by the prediction of {}",
        "predicted, actual: the mean of {}. covered: the rows within their prediction interval.",
    ),
    "risk": (
        "risk",
        "Calibration, by the risk of {}",
        "actual: the Kaplan-Meier risk, which is empty where no row was followed so long. events: "
        "those by then. at risk: the rows that were still followed.",
    ),
}


def band_table(forecast: Forecast) -> TextTable:
    first, title, note = (text.format(forecast.subject) for text in _BANDS[forecast.noun])
    frame = forecast.bands
    spans = [
        [value_cell(forecast, low, high), count(rows)]
        for low, high, rows in frame[["from", "to", "rows"]].to_numpy()
    ]
    return _calibration_table(forecast, frame, [first, "rows"], spans, title, [note])


def horizon_table(found: Assessment) -> TextTable:
    times = [[Shown(f"{time:.10g}")] for time in found.horizons["horizon"]]
    return _calibration_table(
        found.forecast, found.horizons, ["by"], times, "The risk by each horizon"
    )


def _calibration_table(
    forecast: Forecast,
    frame: pd.DataFrame,
    header: list[str],
    firsts: Sequence[Sequence[Shown | None]],
    title: str,
    notes: Sequence[str] = (),
) -> TextTable:
    more = {name: how for name, how in _BAND_FIGURES.items() if name in frame}
    rows = [
        [
            *first,
            *(value_cell(forecast, line[name]) for name in ("predicted", forecast.column)),
            value_cell(forecast, line["low"], line["high"]),
            *(figure_cell(form.format, line[name]) for name, (_, form) in more.items()),
        ]
        for first, line in zip(firsts, frame.to_dict("records"), strict=True)
    ]
    header = [*header, "predicted", "actual", "95% interval", *(head for head, _ in more.values())]
    return TextTable(header, rows, title, notes)
