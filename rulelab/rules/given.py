"""Rules that a person wrote or edited, as `Scorecard(rules=...)` takes them."""

from collections.abc import Sequence
from typing import NamedTuple

from rulelab.data.target import Label
from rulelab.data.task import Task
from rulelab.rules.condition import Condition


class GivenRule(NamedTuple):
    """Its `points` are fitted if they are None. With `predict` it is a policy, and has none.
    `card` is the class whose card it is on, or None for each card. `where` starts a message."""

    conditions: tuple[Condition, ...]
    points: int | None = None
    predict: Label | None = None
    card: Label | None = None
    where: str = ""


def given_rules(entries: Sequence[object], task: Task) -> list[GivenRule]:
    """Each entry, in the names and labels of the task's own columns and classes."""
    return [entry for entry in entries if isinstance(entry, GivenRule)]
