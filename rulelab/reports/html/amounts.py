"""Predicted against observed numbers. The rows are drawn in groups, as a report holds no row."""

import numpy as np

from rulelab.data.target import Target
from rulelab.evaluation.prediction import Prediction
from rulelab.reports.html.plots import Axis, Pen, Plot, Point, equal_parts
from rulelab.rules.readouts import COVERAGE, Amounts

_MOST_GROUPS, _FEWEST_ROWS = 20, 20
_DIAGONAL = Pen("#9aa3ad", "3 3")
_TAILS = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2


def predicted_against_observed(said: Prediction[Target], amounts: Amounts) -> Plot | None:
    """Each group's mean and middle 90%, beside the model's interval. None for very few rows."""
    if not (count := min(said.rows.n_rows // _FEWEST_ROWS, _MOST_GROUPS)):
        return None
    places, points, ranges = equal_parts(said.predicted, count, said.weights), [], []
    for own in (places == place for place in range(places.max() + 1)):
        if own.sum() < _FEWEST_ROWS / 2:  # as ties or weights may leave one
            continue
        each, actual = said.each[own], said.actual[own]
        x, y = (float(np.average(values, weights=each)) for values in (said.predicted[own], actual))
        hint = f"{own.sum():,} rows: {amounts.shown(x)} predicted, {amounts.shown(y)} observed"
        points.append(Point(x, y, hint=hint))
        ranges.append(np.quantile(actual, _TAILS, weights=each, method="inverted_cdf").tolist())
    across = np.linspace(points[0].x, points[-1].x, 300)
    _, *reaches = amounts.answers(across - amounts.base)
    heights = [*np.ravel(ranges), *np.ravel(reaches), *across, *(point.y for point in points)]
    predicted = Axis.spanning(f"Predicted {amounts.target}", across)
    observed = Axis.spanning(f"Observed {amounts.target}", heights)
    plot = Plot("Predicted against observed", predicted, observed, 560, 320)
    plot.line(across[[0, 0, -1, -1]], _DIAGONAL)
    for point, ends in zip(points, ranges, strict=True):
        plot.line([(point.x, end) for end in ends])
    for reach in reaches:
        plot.line(np.column_stack([across, reach]), Pen.number(1), f"{COVERAGE:.0%} interval")
    plot.scatter(points)
    return plot
