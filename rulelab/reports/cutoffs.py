"""The table of cut-offs, as people read it, for `evaluate` and for the report of `fit`."""

from collections import defaultdict

import numpy as np
import pandas as pd

from rulelab.evaluation.aims import Costs
from rulelab.evaluation.cutoffs import cutoff_frame
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel
from rulelab.text.decimals import decimals_for
from rulelab.text.tables import Shown, TextTable, percent

_MOST_LINES = 20
_SHARES = np.array([0.1, 0.2, 0.5, 1, 2, 3, 5, 7.5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100]) / 100


def cutoff_table(said: Prediction, head: int, costs: Costs | None = None) -> TextTable:
    """A selection of the cut-offs for the class at `head`, with the model's own and the cheapest.

    `said` is what `predict` gave for `FittedRules`. The costs are by default the model's.
    """
    model = said.model.rules
    assert model is not None
    costs = costs or Costs.of(model, head)
    frame = cutoff_frame(said, head, costs)
    own, cheapest = _own_line(said, model, head, frame), int(frame["cost"].round(12).argmin())
    shown = _selection(frame, own, cheapest)
    lines = frame.iloc[shown]
    columns = {"probability from": _probabilities(frame["cutoff"].to_numpy(), shown)}
    columns |= _card_columns(model, head, lines["cutoff"].to_numpy())
    columns["flagged"] = [Shown(f"{rows:,}") for rows in lines["flagged"]]
    for name in ("share", "precision", "recall"):
        columns[name] = [Shown(percent(share) if share == share else "") for share in lines[name]]
    digits = decimals_for(frame["cost"].min() or 1, 3)
    columns["cost a row"] = [Shown(f"{cost:,.{digits}f}") for cost in lines["cost"]]
    marks = [["the model's"] * (at == own) + ["cheapest"] * (at == cheapest) for at in shown]
    rows = [[*row, ", ".join(mark)] for *row, mark in zip(*columns.values(), marks, strict=True)]
    notes = [
        "precision: the share of the flagged rows that have the class. recall: the share of the "
        f"class that is flagged. A false positive costs {costs.cost_fp:g}, and a false negative "
        f"{costs.cost_fn:g}."
    ]
    if costs.prior is not None:
        notes.append(f"All but the counts are for a prior of {costs.prior:g}.")
    if model.policies:
        notes.append("A row that a policy decides is flagged, or not, at every cut-off.")
    if len({*shown} - {0}) < len(frame) - 1:
        notes.append(f"`evaluate --table cutoffs --format csv` has all {len(frame) - 1:,}.")
    title = f"Cut-offs for class {said.target.texts[head]}"
    return TextTable([*columns, ""], rows, title, notes)


def _own_line(said: Prediction, model: RuleModel, head: int, frame: pd.DataFrame) -> int | None:
    """Of more than two classes, the most probable is predicted, which is no cut-off."""
    if len(model.classes) != 2:
        return None
    is_called = model.predicted(said.scores[:, :2]) == head
    return int((frame["cutoff"] >= said.scores[is_called, head].min(initial=np.inf)).sum()) - 1


def _selection(frame: pd.DataFrame, own: int | None, cheapest: int) -> list[int]:
    """All of a few lines; or else those nearest to round shares, and those beside the model's."""
    shares, shown = frame["share"].to_numpy(), {*range(1, len(frame))}
    if len(shown) > _MOST_LINES:
        near = {1 + int(np.abs(shares[1:] - share).argmin()) for share in _SHARES}
        shown &= near if own is None else near | {own - 1, own + 1}
    return sorted({*shown, cheapest, cheapest if own is None else own})


def _probabilities(cutoffs: np.ndarray, shown: list[int]) -> list[Shown]:
    """Rounded down, to as many digits as it takes for each to flag the rows of its line."""
    own, below = cutoffs[shown], np.r_[cutoffs[1:], -1][shown]
    for digits in range(2, 13):
        rounded = np.floor(own * 10**digits + 1e-6) / 10**digits
        if (rounded > below).all():
            break
    return [Shown(f"{each:.{digits}f}" if each < np.inf else "none") for each in rounded]


def _card_columns(model: RuleModel, head: int, cutoffs: np.ndarray) -> dict[str, list[Shown]]:
    """The totals that have each probability on a single card, and any score."""
    if len(model.tables) != 1 or len(model.classes) != 2:
        return {}
    outcomes, card = model.combination.outcomes(), model.class_index(model.tables[0].label)
    figures = {"total": np.array(outcomes.keys)}
    if model.scale:
        figures["score"] = model.scale.of(outcomes.probabilities[:, card])
    places = defaultdict(list)
    for at, probability in enumerate(outcomes.probabilities[:, head].tolist()):
        places[probability].append(at)

    def span(numbers: np.ndarray) -> Shown:
        ends = dict.fromkeys([numbers.min(), numbers.max()]) if len(numbers) else ()
        return Shown(" to ".join(map(str, ends)))

    return {name: [span(each[places[p]]) for p in cutoffs] for name, each in figures.items()}
