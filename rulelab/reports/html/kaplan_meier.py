"""Kaplan-Meier curves of the risk, with the numbers at risk. `parts.kaplan_meier` draws them."""

from collections.abc import Mapping, Sequence

import numpy as np

from rulelab.data.survival import Survival
from rulelab.evaluation.prediction import Prediction
from rulelab.reports.html.plots import Axis, Pen, Plot, Point, equal_parts
from rulelab.rules.lines import span
from rulelab.rules.readouts import Risks
from rulelab.statistics.survival import RiskSets

_BANDS, _FEWEST_ROWS = 4, 20
_STEPS = 2000  # finer than a pixel


def curves_by_total(said: Prediction[Survival], risks: Risks, times: Sequence[float]) -> Plot:
    """For bands of a card's totals, with its own `risks` by these `times`."""
    predicted = [*zip(times, risks.risks(said.predicted, times).T, strict=True)]
    bands = total_bands(said.predicted, said.weights)
    return kaplan_meier(said.target, bands, said.weights, predicted)


def total_bands(totals: np.ndarray, weights: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """The rows in each quarter of a card's totals, or as near as ties allow; the highest first."""
    count = min(max(len(totals) // _FEWEST_ROWS, 2), _BANDS)
    places = equal_parts(totals, count, weights)
    bands = (places == place for place in range(places.max(), -1, -1))
    return {f"total {span(np.unique(totals[own]).astype(int).tolist())}": own for own in bands}


def kaplan_meier(
    target: Survival,
    groups: Mapping[str, np.ndarray],
    weights: np.ndarray | None = None,
    predicted: Sequence[tuple[float, np.ndarray]] = (),
) -> Plot:
    """A curve for the rows that are true in each of the `groups`. `predicted` has some times, each
    with every row's risk by then, whose mean in a group is drawn as a point."""
    event, points = target.event_name or "the event", []
    curves: list[tuple[str, Pen, np.ndarray, np.ndarray]] = []
    x = Axis.spanning(str(target.name or "time"), [0, target.time.max()])
    for name, own in ((name, own) for name, own in groups.items() if own.any()):
        pen, each = Pen.number(len(curves)), None if weights is None else weights[own]
        times = target.time[own]
        curves.append((name, pen, times, _corners(RiskSets.of(times, target.event[own], each))))
        for at, risks in predicted:
            mean = float(np.average(risks[own], weights=each))
            hint = f"{name}: {mean:.1%} predicted by {at:,.10g}"
            points.append(Point(at, 100 * mean, hint=hint, pen=pen))
    tops = [*(corners[-1, 1] for *_, corners in curves), *(point.y for point in points)]
    y = Axis.spanning(f"Risk of {event}", [0, *tops], "%")
    plot = Plot(f"Kaplan-Meier risk of {event}", x, y, 560, 280, beneath_title="Rows at risk")
    for name, pen, times, corners in curves:
        plot.line(corners, pen, name)
        plot.beneath.append((name, pen, [f"{np.sum(times >= tick):,}" for tick in x.ticks]))
    plot.scatter(points)
    return plot


def _corners(sets: RiskSets) -> np.ndarray:
    """Of the steps, in per cent, from the origin to the last time."""
    ends = np.searchsorted(sets.times, np.linspace(0, sets.times[-1], _STEPS), "right")
    kept = np.unique(ends[ends > 0]) - 1
    risks = np.append(0, 100 * (1 - sets.survival[kept]))
    return np.column_stack([np.append(0, sets.times[kept].repeat(2)), risks.repeat(2)[:-1]])
