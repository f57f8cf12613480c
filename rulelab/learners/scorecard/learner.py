"""What the learners of a card share, whatever its target: their parameters, and their start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from rulelab.data.table import Frame
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import listing, warn
from rulelab.learners.base import RuleEstimator
from rulelab.learners.parameters import Cap, Cuts, Directions, Rules, Seed
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.directions import named_directions
from rulelab.learners.scorecard.pruning import Budget
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.stepwise import UNLIMITED
from rulelab.rules.drift import model_and_table
from rulelab.rules.given import given_rules
from rulelab.rules.readouts import Readout

R = TypeVar("R", bound=Readout)
_THREADS = ThreadpoolController()


@dataclass(kw_only=True, eq=False, repr=False)
class CardLearner(RuleEstimator):
    """`Scorecard` describes the parameters."""

    max_lines: Cap = 12
    rules: Rules = None
    grow: bool = False
    max_conditions: Cap = None
    max_rules: Cap = None
    max_length: Cap = 3
    monotonic: Directions = "auto"
    max_cuts: Cuts = "auto"
    search_rows: Cap = 100_000
    random_state: Seed | None = 0

    def _sample(self, task: Task[Target]) -> Sample:
        rng = np.random.default_rng(self.random_state)
        return Sample.of(task, self.search_rows, self.max_cuts, rng)

    def _brief(self, task: Task[Target]) -> Brief:
        named, given = named_directions(self.monotonic, task), given_rules(self.rules, task)
        caps = self.max_lines, self.max_rules, self.max_conditions, self.max_length
        budget = Budget(*(min(cap or UNLIMITED, UNLIMITED) for cap in caps))
        is_searched = self.rules is None or self.grow
        return Brief(given, named, self.monotonic is not None, budget if is_searched else None)

    def _read(self, X: Frame, kind: type[R]) -> tuple[np.ndarray, R]:
        """Each row's total, and the readout that says what it means."""
        check_is_fitted(self, "rules_")
        model, table = model_and_table(self, X)
        assert isinstance(model.readout, kind)
        return model.totals(table), model.readout

    def _warn_of_trends(self, against: list[str], what: str) -> None:
        if against:
            warn(f"{what} goes against the direction given for {listing(map(repr, against))}")

    def _warn_if_counts(self, task: Task[Target], sample: Sample) -> None:
        """To be called for an empty card."""
        if task.weights is not None and (task.weights.mean() >= 2 or sample.weights.mean() < 1 / 2):
            warn(
                f"{type(self).__name__} takes weights as relative, so a heavy row is no more "
                "evidence. If they count cases, pass --count in place of --weight, or in Python "
                "repeat the rows"
            )


@contextmanager
def one_thread() -> Iterator[None]:
    """More gain no time here, and round their sums differently."""
    with _THREADS.limit(limits=1):
        yield
