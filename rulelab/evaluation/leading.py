"""The figures that lead where accuracy would mislead: under a limit, and for a rare class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rulelab.data.target import Classes
from rulelab.data.task import Task
from rulelab.evaluation.aims import Aim, Limit
from rulelab.evaluation.class_measures import flagged, of_heads
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.method import FoldRules
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.rare import positive_share, top_measures, top_share
from rulelab.statistics.intervals import Estimate, Interval
from rulelab.text.tables import percent

#: What each target's main measure is for a model that knows nothing.
CHANCE = {"AUC": 50.0, "CINDEX": 50.0, "R2": 0.0}
_SHARE = Measure("SHARE", "rows flagged (%)", of_heads(flagged), percent=True)
_HEADINGS = {"ACC": "accuracy", "COST": "cost a row", "SHARE": "flagged"}
_HEADINGS |= {"R2": "R²", "MAE": "MAE", "CINDEX": "C-index"}


def leading_measures(rows: Task[Any], aim: Aim | None) -> list[Measure]:
    """What takes the place of accuracy: under a limit, what the cut-off does; for a rare class,
    what the top of the ranking holds. Each is for the classes' shares in use."""
    if isinstance(aim, Limit):
        measures = [_SHARE, MEASURES["PRECISION"], MEASURES["RECALL"]]
    elif isinstance(rows.target, Classes) and (top := top_share(aim.in_use(rows) if aim else rows)):
        measures = top_measures(top) + [MEASURES["PRAUC"]] * (aim is None)
    else:
        return []

    def in_use(measure: Measure, said: Prediction) -> Estimate | None:
        own = said.rows.with_target(replace(said.target, chosen=rows.target.positive))
        return measure.estimate(replace(said, rows=aim.in_use(own) if aim else own))

    return [replace(measure, compute=partial(in_use, measure)) for measure in measures]


def heading(metric: str) -> str:
    spelt = metric if "AUC" in metric else metric.lower().replace("@", " in top ")
    return _HEADINGS.get(metric, spelt)


def leading_notes(rows: Task, aim: Aim | None, own: Sequence[Prediction]) -> list[str]:
    """Beside a validation's leading measures. `own` has each fold's prediction."""
    share = positive_share(aim.in_use(rows) if aim else rows)
    notes = [f"Class {rows.target.positive_text} is {percent(share)} of the rows"]
    notes[0] += " in use" * bool(aim and aim.prior) + ", which is the precision of chance."
    if aim is None:
        notes.append("To flag the top rows, set a cut-off with --flag-share or --min-precision.")
    if isinstance(aim, Limit):
        notes.append("Each fold set its own cut-off, and gradient boosting flagged as many rows.")
    if short := sum(isinstance(f.model, FoldRules) and f.model.fell_short for f in own):
        notes.append(f"In {short} of {len(own)} no cut-off met the aim, so the nearest was taken.")
    return notes


def leading_sentence(figures: Mapping[str, Interval]) -> str:
    """To follow "Of these rows,". The `figures` begin with the leading measures."""
    shown = {name.partition("@")[0]: f"{each.value:.1f}%" for name, each in figures.items()}
    top = next(iter(figures)).partition("@")[2]
    which = f"the top {top} by probability have" if top else f"{shown['SHARE']} are flagged, with"
    gets = [f"a {n.lower()} of {shown[n]}" for n in ("PRECISION", "RECALL") if n in shown]
    return f"{which} {' and '.join(gets) or 'no positives'}"
