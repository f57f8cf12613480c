"""What a reviewer asks first of a model in use, each with a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rulelab.data.values.options import counted
from rulelab.errors import listing
from rulelab.evaluation.forecasts import COVERED, Forecast, NumberForecast, RiskForecast
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.pairing import Pairing
from rulelab.evaluation.rare import positive_share, top_share
from rulelab.reports.monitoring import writer
from rulelab.rules.readouts import COVERAGE
from rulelab.statistics.intervals import Interval
from rulelab.text.tables import percent

_GRADES = ((90, "very good"), (80, "good"), (70, "fair"), (0, "weak"))  # the usual rule of thumb
_SLIGHT, _SLOPES = 0.1, (0.8, 1.25)  # nearer to 1, a gap that is beyond chance matters little
_VAGUE = 1  # rows that leave room for such an excess, as twice the predicted rate, confirm nothing
_NEAR, _FAR = 3, 20  # from the promised coverage, in points
_MOST_NAMED = 3
_TOO_FEW = "too few rows to tell"


class Verdict(NamedTuple):
    topic: str
    verdict: str
    figures: str
    is_alarming: bool = False


def verdicts(found: Pairing) -> Iterator[Verdict]:
    yield from (Verdict("rows", "not new", warning, True) for warning in found.flattered)
    forecast = found.forecast
    if isinstance(forecast, RiskForecast):
        yield from _follow_up(found, forecast)
    yield _accuracy(found) if isinstance(forecast, NumberForecast) else _ranking(found)
    yield _calibration(found)
    if COVERED.name in found.usual:
        yield _interval(found.usual[COVERED.name])
    yield _shift(found)
    if len(found.model):
        yield _rates(found)
    if found.old:
        yield _against(found)
    if found.by:
        yield _segments(found)


def _percents(figure: Interval) -> str:
    ends = f" ({figure.low:z.1f} to {figure.high:z.1f})" if figure.low == figure.low else ""
    return f"{figure.value:z.1f}%{ends}"


def _follow_up(found: Pairing, forecast: RiskForecast) -> Iterator[Verdict]:
    target, written = forecast.said.target, forecast.risks.written
    if not target.event.any():
        figures = "Every row is censored. Check the event column, or wait for longer follow-up."
        yield Verdict("events", "none", figures, True)
    if later := [written(horizon) for horizon in found.at if horizon > forecast.horizon]:
        figures = (
            f"It ends at {target.time.max():.10g}, and too few rows reach {listing(later)}. The "
            f"risks are judged by {written(forecast.horizon)}."
        )
        yield Verdict("follow-up", "short", figures)


def _accuracy(found: Pairing) -> Verdict:
    said, usual, write = found.said, found.usual, writer(found, MEASURES["MAE"])
    flat = np.full(len(said.actual), found.forecast.actual().value)
    figures = f"MAE {write(usual['MAE'].value)}"
    value, low, high = usual["R2"]
    if value != value:
        return Verdict("accuracy", "unknown", f"{figures}. The rows all have one value.")
    plain = MEASURES["MAE"].value(replace(said, predicted=flat))
    figures = f"R² {_percents(usual['R2'])}. {figures}, against {write(plain)} for the plain mean."
    verdict = (
        "beats the mean" if low > 0 else "worse than the mean" if high < 0 else "within chance"
    )
    return Verdict("accuracy", verdict, figures, not low > 0)


def _ranking(found: Pairing) -> Verdict:
    usual, has_classes = found.usual, bool(found.model.classes)
    value, low, high = lead = usual[found.forecast.main[0]]
    if value != value:
        why = "The rows are all of one class." if has_classes else "No row outlasts an event."
        return Verdict("ranking", "unknown", why)
    figures = f"C-index {_percents(lead)}."
    if has_classes:
        figures = f"{_top(found)}AUC {_percents(lead)}, Gini {_percents(usual['GINI'])}."
    if not low > 50:
        return Verdict("ranking", "reversed" if high < 50 else "within chance", figures, True)
    grade = next(grade for least, grade in _GRADES if round(value, 1) >= least)
    return Verdict("ranking", grade, figures, grade == "weak")


def _top(found: Pairing) -> str:
    """Of a rare class."""
    if not top_share(found.said.rows):
        return ""
    (name, precision), (_, recall), *_ = found.usual.items()
    share = positive_share(found.said.rows)
    return (
        f"The top {name.partition('@')[2]} of the rows have a precision of {_percents(precision)} "
        f"and a recall of {_percents(recall)}. {found.forecast.opening} is {percent(share)} "
        f"of all, so the lift is {precision.value / 100 / share:.1f}. "
    )


def _gap(forecast: Forecast, tests: int = 1) -> float:
    """How far the interval of its excess lies above 0, or below it; 0 within chance. For one of
    several `tests`, it is widened by Bonferroni's correction."""
    value, low, high = forecast.excess
    if low != low:
        return np.inf if value == np.inf else 0
    wider = ndtri(0.025 / tests) / ndtri(0.025)
    return max(value - wider * (value - low), 0) + min(value + wider * (high - value), 0)


def _calibration(found: Pairing) -> Verdict:
    """Without a positive class, for the class that is furthest off."""
    each, classes = [found.forecast], found.model.classes
    if classes and found.said.target.positive is None:
        each = [*map(found.forecast.about, classes)]
    forecast = max(each, key=lambda own: abs(_gap(own, len(each))))
    gap, excess = _gap(forecast, len(each)), forecast.excess
    is_number = isinstance(forecast, NumberForecast)
    shown = forecast.written if is_number else percent
    figures = f"{forecast.opening}: {shown(forecast.predicted())} predicted"
    if (actual := forecast.actual().value) != actual:
        return Verdict("calibration", "unknown", f"{figures}. No row was followed so long.")
    figures += f", {shown(actual)} actual"
    if not gap:
        figures += ", which is within chance." if np.isfinite(excess.high) or classes else "."
    elif isinstance(forecast, NumberForecast):
        size, *ends = np.sign(gap) * np.array(forecast.error)
        more, ends = "more" if gap > 0 else "less", sorted(ends)
        figures += f", which is {shown(size)} {more} ({' to '.join(map(shown, ends))})."
    else:
        times = ", which is {:.2f} times as many ({:.2f} to {:.2f})".format(*np.add(excess, 1))
        figures += times * bool(gap < np.inf) + "."
    is_slight = abs(excess.value) < _SLIGHT
    verdict = "a little " * is_slight + ("too low" if gap > 0 else "too high") if gap else ""
    is_alarming = bool(gap and not is_slight)
    slope, low, high = forecast.slope
    is_skewed = (high < 1 and slope < _SLOPES[0]) or (low > 1 and slope > _SLOPES[1])
    if is_skewed and (classes or not is_alarming):  # only on log-odds is it apart from the level
        how = "too extreme" if slope < 1 else "too cautious"
        what = "probabilities" if classes else "predictions"
        figures += f" The {what} are {how}: their slope is {slope:z.2f}, and 1 is best."
        verdict = verdict or how
    verdict = verdict or (_TOO_FEW if excess.high > _VAGUE else "as predicted")
    return Verdict("calibration", verdict, figures, is_alarming or is_skewed)


def _interval(covered: Interval) -> Verdict:
    figures = f"The {COVERAGE:.0%} interval holds {_percents(covered)} of the rows."
    value, low, high = np.subtract(covered, 100 * COVERAGE)
    if low <= 0 <= high:
        return Verdict("interval", _TOO_FEW if low < -_FAR else "as promised", figures)
    verdict = "a little " * bool(abs(value) <= _NEAR) + ("too wide" if low > 0 else "too narrow")
    return Verdict("interval", verdict, figures, bool(value < -_NEAR))


def _shift(found: Pairing) -> Verdict:
    if not (spreads := sorted(found.spreads, key=lambda spread: -spread.psi)):
        return Verdict("shift", "unknown", "The model has no profile of its training rows.")
    figures = [f"The score's PSI is {s.psi:.3f}, {s.verdict}." for s in spreads if s.column is None]
    columns = [spread for spread in spreads if spread.column is not None]
    if shifted := [s for s in columns if s.verdict.endswith("shift")]:
        named = listing(f"{s.column} ({s.psi:.3f})" for s in shifted[:_MOST_NAMED])
        more = f", and {len(shifted) - _MOST_NAMED} more" * (len(shifted) > _MOST_NAMED)
        figures.append(f"Moved most: {named}{more}.")
    elif columns:
        figures.append(f"The highest of a column is {columns[0].psi:.3f} ({columns[0].column}).")
    given = {spread.verdict for spread in spreads}
    worst = next(v for v in ("large shift", "some shift", _TOO_FEW, "stable") if v in given)
    return Verdict("shift", worst, " ".join(figures), worst.endswith("shift"))


def _rates(found: Pairing) -> Verdict:
    noun, rates = ("band" if found.model.is_card else "rule"), found.rates
    what, column = found.forecast.noun, found.forecast.column
    if found.model.readout and rates[[column, f"{column}_then"]].dropna().empty:
        return Verdict(
            "bands", "not tested", found.forecast.unlike_training or "The rows are too few."
        )
    if not (changed := int(rates["changed"].sum())):
        return Verdict(f"{noun}s", "no change seen", f"No {noun}'s {what} differs beyond chance.")
    figures = f"The {what} differs from training in {changed:,} of {counted(len(rates), noun)}."
    return Verdict(f"{noun}s", "changed", figures, True)


def _against(found: Pairing) -> Verdict:
    """By the measure that leads."""
    measure = found.measures[0]
    value, old, difference, low, high = found.against.loc[measure.name]
    write, swaps = writer(found, measure), ""
    if found.model.classes:
        swaps = " Rows swapped in: {:,}; out: {:,}.".format(*found.decisions.swaps["rows"])
    if difference != difference:
        return Verdict("against", "unknown", f"One model or both have no {measure.name}.{swaps}")
    figures = f"{measure.name} {write(value)} against {write(old)} for {found.old_name}"
    if low == low:
        figures += ": {} ({} to {})".format(*(write(end, "+") for end in (difference, low, high)))
    is_better = measure.merit(value) > measure.merit(old)
    if not difference:
        verdict = "the same"
    elif low != low or (measure.ideal and (value - measure.ideal) * (old - measure.ideal) < 0):
        verdict = "not tested"
    else:
        verdict = "within chance" if low <= 0 <= high else "better" if is_better else "worse"
    return Verdict("against", verdict, f"{figures}.{swaps}", verdict == "worse")


def _segments(found: Pairing) -> Verdict:
    assert found.by
    parts, forecast = found.parts, found.forecast
    lead = MEASURES[forecast.main[0]]
    values = {name: own for name, said in parts.items() if (own := lead.value(said)) is not None}
    figures = f"{counted(len(parts), 'segment')} of {found.by.column}."
    if len(values) > 1:
        write, (low, *_, high) = writer(found, lead), sorted(values, key=values.__getitem__)
        ends = (f"{write(values[name])}{'%' * lead.percent} in {name}" for name in (low, high))
        figures += f" {lead.name} from {' to '.join(ends)}."
    each = {name: replace(forecast, said=said) for name, said in parts.items()}
    if found.model.classes:
        is_tested = found.said.target.positive is not None
    else:
        is_tested = any(np.isfinite(own.excess.high) for own in each.values())
    if not is_tested:
        return Verdict("segments", "not tested", figures)
    gaps = {name: abs(_gap(own, len(parts))) for name, own in each.items()}
    if off := sorted(filter(gaps.__getitem__, gaps), key=lambda name: -gaps[name]):
        more = f"; and {len(off) - _MOST_NAMED} more" * (len(off) > _MOST_NAMED)
        named = "; ".join(off[:_MOST_NAMED])
        figures += f" The actual {forecast.noun} is not as predicted in: {named}{more}."
    return Verdict("segments", f"{len(off)} off" if off else "as predicted", figures, bool(off))
