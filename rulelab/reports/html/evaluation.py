"""The report of `rulelab evaluate`."""

import numpy as np

from rulelab.evaluation.forecasts import Forecast, RiskForecast
from rulelab.evaluation.rare import top_share
from rulelab.evaluation.stability import Spread
from rulelab.reports.assessment import Evaluation
from rulelab.reports.html.kaplan_meier import curves_by_total
from rulelab.reports.html.page import page
from rulelab.reports.html.plots import Axis, Pen, Plot, Point
from rulelab.reports.monitoring import writer
from rulelab.statistics.roc import roc_curve

_SIDE = 300
_QUARTERS = [0, 25, 50, 75, 100]
_MOST_RULES, _MOST_NUMBERED, _MOST_SPREADS = 200, 20, 12
_PLAIN, _ALERT = Pen.number(0), Pen.number(1)
_HINT = "predicted {}, actual {}"
_KEY_FIGURES = {"AUC": "AUC", "GINI": "Gini", "KS": "KS", "ACC": "accuracy"}
_KEY_FIGURES |= {"R2": "R²", "MAE": "MAE", "RMSE": "RMSE", "COVERAGE": "coverage"}
_KEY_FIGURES |= {"CINDEX": "C-index", "IBS": "integrated Brier score"}


def evaluation_report(found: Evaluation, target: str, facts: dict[str, str]) -> str:
    """`facts` say which model and which data."""
    moved = sorted(found.spreads, key=lambda spread: (spread.column is not None, -spread.psi))
    return page(
        "evaluation",
        found=found,
        target=target,
        figures=_key_figures(found),
        tables=found.tables(most_rules=_MOST_RULES),
        plots=_plots(found),
        curves=_curves(found),
        rates=_rates(found),
        spreads=[(spread, _bars(spread)) for spread in moved[:_MOST_SPREADS]],
        pens=(_PLAIN, _ALERT),
        facts=facts,
    )


def _key_figures(found: Evaluation) -> list[tuple[str, str]]:
    """Each value, and what it is."""
    tops = {name: name.lower().replace("@", " in the top ") for name in found.usual if "@" in name}
    titles = tops | {"PRAUC": "average precision", "AUC": "AUC"} if tops else _KEY_FIGURES
    figures, measures = [], {measure.name: measure for measure in found.forecast.usual}
    for name in (name for name in titles if name in measures):
        (value, low, high), write = found.usual[name], writer(found, measures[name])
        if value == value:
            ends = f", {write(low)} to {write(high)}" if low == low else ""
            figures.append((write(value) + "%" * measures[name].percent, titles[name] + ends))
    return figures


def _plots(found: Evaluation) -> dict[str, Plot]:
    """Of ranking and calibration, by the names that the page knows them by."""
    forecast, plots = found.forecast, {}
    if found.model.classes:
        plots = {"precision": _precision(found)} if top_share(found.said.rows) else {}
        plots |= {"roc": _roc(found), "gains": _gains(found)}
    return plots | {"calibration": _calibration(forecast)}


def _curves(found: Evaluation) -> Plot | None:
    """Of a time to an event, by bands of the total."""
    if not isinstance(forecast := found.forecast, RiskForecast):
        return None
    said = forecast.said
    times = [time for time in found.horizons["horizon"] if time <= said.target.time.max()]
    return curves_by_total(said, forecast.risks, times)


def _roc(found: Evaluation) -> Plot:
    said, head = found.said, found.decisions.head
    plot = Plot.roc(f"ROC curve for {said.target.texts[head]}", _SIDE)
    if len(curve := roc_curve(said.actual == head, said.scores[:, head], said.weights)):
        plot.line(100 * curve)
    return plot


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


def _calibration(forecast: Forecast) -> Plot:
    bands = forecast.bands[["predicted", forecast.column, "low", "high"]].to_numpy()
    (plot, scale), points = _square("Calibration", "Predicted", "Actual", forecast, bands), []
    for said, actual, low, high in bands[~np.isnan(bands[:, 1])]:
        if low == low:
            plot.line(scale * np.array([(said, low), (said, high)]))
        shown = (forecast.written(value) + forecast.unit for value in (said, actual))
        points.append(Point(scale * said, scale * actual, hint=_HINT.format(*shown)))
    plot.scatter(points)
    return plot


def _rates(found: Evaluation) -> Plot | None:
    columns = [f"{found.forecast.column}_then", found.forecast.column]
    rules = found.rates[:_MOST_RULES].dropna(subset=columns)
    if rules.empty:
        return None
    rates, is_card = rules[[*columns, "low", "high"]].to_numpy(copy=True), found.model.is_card
    is_marked = (rules["changed"] if is_card else rules.index <= _MOST_NUMBERED).tolist()
    rates[np.logical_not(is_marked), 2:] = np.nan
    (plot, scale), points = _square("Rates", "In training", "Now", found.forecast, rates), []
    for at, (place, rule) in enumerate(rules.iterrows()):
        (then, now, low, high), number = scale * rates[at], str(rule.get("line", place))
        pen = _ALERT if rule["changed"] else _PLAIN
        if low == low:
            plot.line([(then, low), (then, high)], pen)
        points.append(Point(then, now, number * is_marked[at], f"{number}. {rule['rule']}", pen))
    plot.scatter(points)
    return plot


def _square(title: str, x: str, y: str, forecast: Forecast, values: np.ndarray) -> tuple[Plot, int]:
    """Both axes alike, so that the diagonal is where they agree; and the factor to their unit."""
    unit, low, high = forecast.unit, np.nanmin(values), np.nanmax(values)
    ticks = (Axis.around("", [0, 100 * high]) if unit else Axis.spanning("", [low, high])).ticks
    axes = Axis(x, ticks, unit), Axis(y, ticks, unit)
    return Plot(title, *axes, _SIDE, _SIDE, has_diagonal=True), 100 if unit else 1


def _bars(spread: Spread) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each band, with its shares then and now, and the widths of their bars."""
    shares = spread.shares.T
    return list(zip(spread.bands, shares, (100 * shares / shares.max()).round(1), strict=True))
