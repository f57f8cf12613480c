"""What is asked of a card."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulelab.learners.scorecard.pruning import Budget
from rulelab.rules.given import GivenRule


class Brief(NamedTuple):
    """The directions that are `named` bind the `given` rules too; other columns may follow their
    trend. Without a `budget` there is no search."""

    given: Sequence[GivenRule]
    named: Mapping[str, int]
    follows_trends: bool
    budget: Budget | None
