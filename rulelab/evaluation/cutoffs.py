"""What each possible cut-off would flag, and what it would cost."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulelab.evaluation.aims import Aim, Costs
from rulelab.evaluation.prediction import Prediction


def cutoff_frame(said: Prediction, head: int, costs: Costs) -> pd.DataFrame:
    """A line for each distinct probability of the class at `head`, from the highest down, under a
    first line whose `cutoff` is infinite. A row is flagged from `cutoff` up, unless a policy
    decides it. `flagged` counts rows; the rest follow the weights and any prior, and `cost` is
    the mean over all rows."""
    each = replace(said, rows=costs.in_use(said.rows)).each
    lowered, rank = np.unique(-said.scores[:, head], return_inverse=True)
    lines, first = len(lowered) + 1, rank + 1  # the first line that flags each row
    if (rules := said.model.rules) is not None and rules.policies:
        is_decided = rules.policy_of(said.model.as_the_rules_see(said.rows)) >= 0
        first[is_decided] = np.where(said.predicted[is_decided] == head, 0, lines)

    def so_far(weights: np.ndarray | None) -> np.ndarray:
        """It ends with the sum over all rows."""
        return np.bincount(first, weights, lines + 1).cumsum()

    found, false = (so_far(each * own) for own in (said.actual == head, said.actual != head))
    total = found[-1] + false[-1]
    with np.errstate(invalid="ignore"):
        figures = {
            "share": (found + false) / total,
            "precision": found / (found + false),
            "recall": found / found[-1],
            "cost": (costs.cost_fp * false + costs.cost_fn * (found[-1] - found)) / total,
        }
    columns = {"cutoff": np.r_[np.inf, -lowered], "flagged": so_far(None)[:-1]}
    return pd.DataFrame(columns | {name: figure[:-1] for name, figure in figures.items()})


def flagging_as_many(said: Prediction, other: Prediction, aim: Aim) -> Prediction:
    """Of two classes: with the cut-off that flags about the share that `other` does, so that
    their precisions can be compared."""
    head, each = said.target.heads[0], replace(other, rows=aim.in_use(other.rows)).each
    frame = cutoff_frame(said, head, Costs(prior=aim.prior))
    gaps = frame["share"] - np.average(other.predicted == head, weights=each)
    is_flagged = said.scores[:, head] >= frame["cutoff"][gaps.abs().idxmin()]
    return replace(said, predicted=np.where(is_flagged, head, 1 - head))
