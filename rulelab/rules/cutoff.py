"""From which probability a class is predicted."""

from dataclasses import dataclass

from rulelab.data.target import Label


@dataclass(frozen=True)
class Cutoff:
    """Of two classes, predict `label` where its probability is `probability` or more."""

    label: Label
    probability: float
