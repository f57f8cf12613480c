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
        figures=_key_figures(found),
        tables=found.tables(most_rules=_MOST_RULES),
        roc=roc,
        gains=_gains(found),
        calibration=_calibration(found),
        rates=_rates(found),
        top=found.top and _precision(found),
        spreads=[(spread, _bars(spread)) for spread in moved[:_MOST_SPREADS]],
        pens=(_PLAIN, _ALERT),
        facts=facts,
    )


def _key_figures(found: Evaluation) -> list[tuple[str, str]]:
    """Each value, and what it is."""
    tops = {name: name.lower().replace("@", " in the top ") for name in found.usual if "@" in name}
    titles = {"AUC": "AUC", "GINI": "Gini", "KS": "KS", "ACC": "accuracy"}
    titles = tops | {"PRAUC": "average precision", "AUC": "AUC"} if tops else titles
    figures = ((title, *found.usual[name]) for name, title in titles.items())
    return [(f"{v:.1f}%", f"{t}, {low:.1f} to {high:.1f}") for t, v, low, high in figures if v == v]


def _precision(found: Evaluation) -> Plot:
    """Of a rare class, whose ROC curve hides how many alerts are false."""
    x, y = Axis("Recall", _QUARTERS, "%"), Axis("Precision", _QUARTERS, "%")
    plot = Plot("Precision and recall", x, y, _SIDE, _SIDE)
    points = 100 * found.cutoffs[["recall", "precision"]].dropna().to_numpy()
    # In steps, since a straight line between two cut-offs would flatter.
    recalls = np.r_[0, points[:, 0]].repeat(2)[1:-1]
    plot.line(np.column_stack([recalls, points[:, 1].repeat(2)]))
    return plot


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
    rules = found.rates[:_MOST_RULES].dropna(subset=["rate_then", "rate"])
    if rules.empty:
        return None
    rates = 100 * rules[["rate_then", "rate", "low", "high"]].to_numpy()
    plot, points = _square("Rates", "In training", "Now", rates.max()), []
    for (place, rule), (then, now, low, high) in zip(rules.iterrows(), rates, strict=True):
        pen, label = _ALERT if rule["changed"] else _PLAIN, ""
        if rule["changed"] if found.model.tables else place <= _MOST_NUMBERED:
            plot.line([(then, low), (then, high)], pen)
            label = str(rule.get("line", place))
        points.append(Point(then, now, label, f"{rule.get('line', place)}. {rule['rule']}", pen))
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
