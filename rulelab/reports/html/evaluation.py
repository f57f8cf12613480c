"""The report of `rulelab evaluate`."""

import numpy as np

from rulelab.evaluation.stability import Spread
from rulelab.reports.assessment import Evaluation
from rulelab.reports.html.page import page
from rulelab.reports.html.plots import Axis, Pen, Plot, Point
from rulelab.statistics.roc import roc_curve

_SIDE = 300
_QUARTERS = [0, 25, 50, 75, 100]
_MOST_RULES, _MOST_NUMBERED, _MOST_SPREADS = 200, 20, 12
_PLAIN, _ALERT = Pen.number(0), Pen.number(1)


def evaluation_report(found: Evaluation, target: str, facts: dict[str, str]) -> str:
    """`facts` say which model and which data."""
    positive = found.classes[found.focus]
    roc = Plot.roc(f"ROC curve for {positive}", _SIDE)
    is_positive = found.said.actual == found.focus
    if len(curve := roc_curve(is_positive, found.said.scores[:, found.focus], found.said.weights)):
        roc.line(100 * curve)
    moved = sorted(found.spreads, key=lambda spread: (spread.column is not None, -spread.psi))
    return page(
        "evaluation",
        found=found,
        target=target,
        positive=positive,
        figures={name: each for name, each in found.usual.items() if each.value == each.value},
        tables=found.tables(_MOST_RULES),
        roc=roc,
        gains=_gains(found),
        calibration=_calibration(found),
        rates=_rates(found),
        changed=found.rules.index[found.rules["changed"].astype(bool)].tolist(),
        shifted=[spread for spread in moved if spread.verdict.endswith("shift")],
        spreads=[(spread, _bars(spread)) for spread in moved[:_MOST_SPREADS]],
        pens=(_PLAIN, _ALERT),
        facts=facts,
    )


def _gains(found: Evaluation) -> Plot:
    x, y = Axis("Rows, from the highest score", _QUARTERS, "%"), Axis("Found", _QUARTERS, "%")
    plot = Plot("Gains", x, y, _SIDE, _SIDE, has_diagonal=True)
    steps = 100 * found.bands[["share_so_far", "gain"]].dropna().to_numpy()
    plot.line([(0, 0), *steps])
    plot.scatter(Point(x, y, hint=f"{x:.0f}% of the rows hold {y:.0f}%") for x, y in steps)
    return plot


def _calibration(found: Evaluation) -> Plot:
    bands = 100 * found.bands[["predicted", "rate", "low", "high"]].to_numpy()
    plot = _square("Calibration", "Predicted", "Actual", bands.max())
    for said, _, low, high in bands:
        plot.line([(said, low), (said, high)])
    plot.scatter(Point(x, y, hint=f"predicted {x:.1f}%, actual {y:.1f}%") for x, y, *_ in bands)
    return plot


def _rates(found: Evaluation) -> Plot | None:
    rules = found.rules[:_MOST_RULES].dropna(subset=["rate_then", "rate"])
    if rules.empty:
        return None
    rates = 100 * rules[["rate_then", "rate", "low", "high"]].to_numpy()
    plot, points = _square("Rates", "In training", "Now", rates.max()), []
    for (place, rule), (then, now, low, high) in zip(rules.iterrows(), rates, strict=True):
        pen, label = _ALERT if rule["changed"] else _PLAIN, ""
        if place <= _MOST_NUMBERED:
            plot.line([(then, low), (then, high)], pen)
            label = str(place)
        points.append(Point(then, now, label, f"{place}. {rule['rule']}", pen))
    plot.scatter(points)
    return plot


def _square(title: str, x: str, y: str, top: float) -> Plot:
    """Both axes alike, so that the diagonal is where they agree."""
    ticks = Axis.around("", [0, top]).ticks
    return Plot(title, Axis(x, ticks, "%"), Axis(y, ticks, "%"), _SIDE, _SIDE, has_diagonal=True)


def _bars(spread: Spread) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each band, with its shares then and now, and the widths of their bars."""
    shares = spread.shares.T
    return list(zip(spread.bands, shares, (100 * shares / shares.max()).round(1), strict=True))
