"""What a reviewer asks first of a model in use, each with a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rulelab.data.values.options import counted
from rulelab.errors import listing
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.pairing import Pairing
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.rare import positive_share
from rulelab.reports.monitoring import decimals
from rulelab.statistics.intervals import Interval
from rulelab.text.tables import percent

_GRADES = ((90, "very good"), (80, "good"), (70, "fair"), (0, "weak"))  # the usual rule of thumb
_SLIGHT, _SLOPES = 0.1, (0.8, 1.25)  # nearer to 1, a gap that is beyond chance matters little
_VAGUE = 2  # rows that leave room for so many times the predicted rate confirm nothing
_MOST_NAMED = 3
_TOO_FEW = "too few rows to tell"


class Verdict(NamedTuple):
    topic: str
    verdict: str
    figures: str
    is_alarming: bool = False


def verdicts(found: Pairing) -> Iterator[Verdict]:
    yield from (Verdict("rows", "not new", warning, True) for warning in found.flattered)
    yield from (_ranking(found), _calibration(found), _shift(found))
    if len(found.model):
        yield _rates(found)
    if found.old:
        yield _against(found)
    if found.by:
        yield _segments(found)


def _percents(figure: Interval) -> str:
    return f"{figure.value:z.1f}% ({figure.low:z.1f} to {figure.high:z.1f})"


def _ranking(found: Pairing) -> Verdict:
    usual, (value, low, high) = found.usual, found.usual["AUC"]
    if value != value:
        return Verdict("ranking", "unknown", "The rows are all of one class.")
    figures = f"AUC {_percents(usual['AUC'])}, Gini {_percents(usual['GINI'])}."
    if found.top:
        (name, precision), (_, recall), *_ = usual.items()
        share = positive_share(found.said.rows)
        figures = (
            f"The top {name.partition('@')[2]} of the rows have a precision of "
            f"{_percents(precision)} and a recall of {_percents(recall)}. Class "
            f"{found.classes[found.focus]} is {percent(share)} of all, so the lift is "
            f"{precision.value / 100 / share:.1f}. {figures}"
        )
    if low <= 50:
        return Verdict("ranking", "reversed" if high < 50 else "within chance", figures, True)
    grade = next(grade for least, grade in _GRADES if round(value, 1) >= least)
    return Verdict("ranking", grade, figures, grade == "weak")


def _gap(said: Prediction, tests: int = 1) -> float:
    """How far the interval of observed over expected lies above 1, or below it; 0 within chance.
    For one of several `tests`, it is widened by Bonferroni's correction."""
    if not (ratio := MEASURES["OE"].estimate(said)):  # none were expected
        return np.inf if positive_share(said.rows) else 0
    value, low, high = ratio.interval(said.rows.groups)
    wider = ndtri(0.025 / tests) / ndtri(0.025)
    return max(value - wider * (value - low) - 1, 0) + min(value + wider * (high - value) - 1, 0)


def _calibration(found: Pairing) -> Verdict:
    """Without a positive class, for the class that is furthest off."""
    whole = found.said
    heads = [head for head in whole.target.heads if head < len(found.model.classes)]
    targets = (replace(whole.target, chosen=head) for head in heads)
    each = [replace(whole, rows=whole.rows.with_target(target)) for target in targets]
    said = max(each, key=lambda said: abs(_gap(said, len(each))))
    gap, ratio = _gap(said, len(each)), MEASURES["OE"].interval(said)
    predicted = np.average(said.scores[:, said.target.heads[0]], weights=said.each)
    figures = f"Class {said.target.positive_text}: {percent(predicted)} predicted, "
    figures += f"{percent(positive_share(said.rows))} actual"
    if gap:
        times = ", which is {:.2f} times as many ({:.2f} to {:.2f})".format(*ratio)
        figures += times * bool(predicted) + "."
    else:
        figures += ", which is within chance."
    is_slight = abs(ratio.value - 1) < _SLIGHT
    verdict = "a little " * is_slight + ("too low" if gap > 0 else "too high") if gap else ""
    slope, low, high = MEASURES["SLOPE"].interval(said)
    is_skewed = (high < 1 and slope < _SLOPES[0]) or (low > 1 and slope > _SLOPES[1])
    if is_skewed:
        how = "too extreme" if slope < 1 else "too cautious"
        figures += f" The probabilities are {how}: their slope is {slope:z.2f}, and 1 is best."
        verdict = verdict or how
    is_alarming = is_skewed or bool(gap and not is_slight)
    verdict = verdict or (_TOO_FEW if ratio.high > _VAGUE else "as predicted")
    return Verdict("calibration", verdict, figures, is_alarming)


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
    noun, rates = ("band" if found.model.tables else "rule"), found.rates
    changed = int(rates["changed"].sum())
    if not changed:
        return Verdict(f"{noun}s", "no change seen", f"No {noun}'s rate differs beyond chance.")
    figures = f"The rate differs from training in {changed:,} of {counted(len(rates), noun)}."
    return Verdict(f"{noun}s", "changed", figures, True)


def _against(found: Pairing) -> Verdict:
    """By the measure that leads."""
    measure = found.measures[0]
    value, old, difference, low, high = found.against.loc[measure.name]
    swapped, digits = found.swaps["rows"], decimals(measure)
    swaps = f"Rows swapped in: {swapped[0]:,}; out: {swapped[1]:,}."
    if difference != difference:
        return Verdict("against", "unknown", f"One model or both have no {measure.name}. {swaps}")
    figures = f"{measure.name} {value:z.{digits}f} against {old:z.{digits}f} for {found.old_name}"
    if low == low:
        figures += f": {difference:+z.{digits}f} ({low:+z.{digits}f} to {high:+z.{digits}f})"
    is_better = measure.merit(value) > measure.merit(old)
    if not difference:
        verdict = "the same"
    elif low != low or (measure.ideal and (value - measure.ideal) * (old - measure.ideal) < 0):
        verdict = "not tested"
    else:
        verdict = "within chance" if low <= 0 <= high else "better" if is_better else "worse"
    return Verdict("against", verdict, f"{figures}. {swaps}", verdict == "worse")


def _segments(found: Pairing) -> Verdict:
    assert found.by
    parts = found.parts
    area = MEASURES["AUC"].value
    areas = {name: own for name, said in parts.items() if (own := area(said)) is not None}
    figures = f"{counted(len(parts), 'segment')} of {found.by.column}."
    if len(areas) > 1:
        low, *_, high = sorted(areas, key=areas.__getitem__)
        figures += f" AUC from {areas[low]:.1f}% in {low} to {areas[high]:.1f}% in {high}."
    if found.said.target.positive is None:
        return Verdict("segments", "not tested", figures)
    gaps = {name: abs(_gap(said, len(parts))) for name, said in parts.items()}
    if off := sorted(filter(gaps.__getitem__, gaps), key=lambda name: -gaps[name]):
        more = f"; and {len(off) - _MOST_NAMED} more" * (len(off) > _MOST_NAMED)
        figures += f" The actual rate is not as predicted in: {'; '.join(off[:_MOST_NAMED])}{more}."
    return Verdict("segments", f"{len(off)} off" if off else "as predicted", figures, bool(off))
