"""From which probability a class is predicted."""

from dataclasses import dataclass

from rulelab.data.target import Label


@dataclass(frozen=True)
class Cutoff:
    """Of two classes, predict `label` where its probability is `probability` or more. The costs
    are those that it was chosen by: no prediction depends on them."""

    label: Label
    probability: float
    cost_fp: float = 1
    cost_fn: float = 1
