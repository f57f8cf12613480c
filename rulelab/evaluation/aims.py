"""What a cut-off is chosen for: the least cost, a budget of alerts, or a least precision."""

from dataclasses import dataclass
from math import ceil, floor, inf
from typing import ClassVar

import numpy as np
import pandas as pd

from rulelab.data.task import Role, Task
from rulelab.errors import InputError
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate, mean_of

TIE = 1e-12  # figures closer than this differ only by rounding


class Aim:
    """`prior` is the share of positives in use. Without one, it is that of the rows at hand."""

    prior: float | None
    #: How a message about what it requires begins.
    needs: ClassVar[str]

    def __post_init__(self) -> None:
        if self.prior is not None:
            _check_share("--prior", self.prior, may_be_all=False)

    def shift(self, rows: Task) -> np.ndarray:
        """The weight for a row of each class, under which these rows have the shares in use."""
        if self.prior is None:
            return np.ones(2)
        shares = np.where(np.arange(2) == rows.target.positive, self.prior, 1 - self.prior)
        sizes = rows.target.sizes(rows.weights)
        return shares / np.where(sizes, sizes, 1)

    def in_use(self, rows: Task) -> Task:
        """The rows, weighted so that they have the shares in use."""
        if self.prior is None:
            return rows
        weights = self.shift(rows)[rows.y] * (1 if rows.weights is None else rows.weights)
        return rows.with_roles(weight=Role("prior", weights))


@dataclass(frozen=True)
class Costs(Aim):
    """The least cost, given what a false positive and a false negative cost."""

    cost_fp: float = 1
    cost_fn: float = 1
    prior: float | None = None

    needs = "costs and a prior need"

    def __post_init__(self) -> None:
        for flag, cost in (("--cost-fp", self.cost_fp), ("--cost-fn", self.cost_fn)):
            if not 0 < cost < inf:
                raise InputError(f"{flag} must be a number above 0, not {cost:g}")
        super().__post_init__()

    @classmethod
    def of(cls, model: RuleModel, head: int, prior: float | None = None) -> "Costs":
        """Those that the model was fitted with, if the class at `head` is the positive one."""
        if (cutoff := model.cutoff) is None:
            return cls(prior=prior)
        if model.classes.index(cutoff.label) == head:
            return cls(cutoff.cost_fp, cutoff.cost_fn, prior)
        return cls(cutoff.cost_fn, cutoff.cost_fp, prior)

    def of_misses(self, rows: Task) -> np.ndarray:
        """For each of the two classes, what missing a row of it costs."""
        return np.where(np.arange(2) == rows.target.positive, self.cost_fn, self.cost_fp)

    def at_risk(self, rows: Task) -> np.ndarray:
        """For each class, what missing a row of it costs under the shares in use."""
        return self.of_misses(rows) * self.shift(rows)

    def of_a_row(self, said: Prediction) -> Estimate | None:
        """What its mistakes cost, on average over all rows."""
        misses, weights = self.of_misses(said.rows), self.shift(said.rows)[said.actual] * said.each
        losses = (said.predicted != said.actual) * misses[said.actual]
        return mean_of(losses, weights, (0, misses.max()))


class Limit(Aim):
    """The most rows that a limit allows. `cutoffs` are lines of `cutoff_frame`, with some rows."""

    def excess(self, cutoffs: pd.DataFrame) -> np.ndarray:
        """By how much each line oversteps the limit."""
        raise NotImplementedError

    def refusal(self, nearest: pd.Series) -> str:
        """That no cut-off is within the limit, and what can be had."""
        raise NotImplementedError

    def chosen(self, cutoffs: pd.DataFrame) -> tuple[pd.Series, bool]:
        """The best line, and whether it is within the limit. If none is, the nearest."""
        excess = self.excess(cutoffs)
        at = np.flatnonzero(excess <= max(excess.min(), 0) + TIE)[-1]
        return cutoffs.iloc[at], bool(excess[at] <= TIE)


@dataclass(frozen=True)
class FlagShare(Limit):
    """Flag at most this share of the rows."""

    share: float
    prior: float | None = None

    needs = "--flag-share needs"

    def __post_init__(self) -> None:
        _check_share("--flag-share", self.share, may_be_all=False)
        super().__post_init__()

    def __str__(self) -> str:
        return f"at most {100 * self.share:.6g}% of the rows"

    def excess(self, cutoffs: pd.DataFrame) -> np.ndarray:
        return cutoffs["share"].to_numpy() - self.share

    def refusal(self, nearest: pd.Series) -> str:
        least = ceil(1e4 * (nearest["share"] - TIE)) / 1e4
        problem = (
            f"no cut-off flags {self}, as rows with one probability, or under a policy, are "
            f"flagged together. The fewest are {least:.2%}. "
        )
        mend = f"Pass --flag-share {least:g} or more, or fit" if least < 1 else "Fit"
        return f"{problem}{mend} a model with more rules"


@dataclass(frozen=True)
class MinPrecision(Limit):
    """Flag the most rows of which at least this share are positive."""

    precision: float
    prior: float | None = None

    needs = "--min-precision needs"

    def __post_init__(self) -> None:
        _check_share("--min-precision", self.precision, may_be_all=True)
        super().__post_init__()

    def __str__(self) -> str:
        return f"the most rows at a precision of {100 * self.precision:.6g}% or more"

    def excess(self, cutoffs: pd.DataFrame) -> np.ndarray:
        return self.precision - cutoffs["precision"].to_numpy()

    def refusal(self, nearest: pd.Series) -> str:
        most = floor(1e4 * (nearest["precision"] + TIE)) / 1e4
        return (
            f"no cut-off has a precision of {100 * self.precision:.6g}%. The highest is "
            f"{most:.2%}, on {nearest['share']:.2%} of the rows. Pass --min-precision {most:g} "
            "or less, or fit a model with more rules"
        )


def aim_of(
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prior: float | None = None,
    flag_share: float | None = None,
    min_precision: float | None = None,
) -> Aim | None:
    """None unless one of the settings is given."""
    flags = {"--flag-share": flag_share, "--min-precision": min_precision}
    flags |= {"--cost-fp": cost_fp} if cost_fn is None else {"--cost-fn": cost_fn}
    if len(given := [flag for flag, value in flags.items() if value is not None]) > 1:
        raise InputError(
            f"{given[0]} and {given[1]} each set the cut-off. Choose one. "
            "`rulelab evaluate --table cutoffs` shows share, precision and cost side by side"
        )
    if flag_share is not None:
        return FlagShare(flag_share, prior)
    if min_precision is not None:
        return MinPrecision(min_precision, prior)
    if not given and prior is None:
        return None
    return Costs(1 if cost_fp is None else cost_fp, 1 if cost_fn is None else cost_fn, prior)


def _check_share(flag: str, share: float, may_be_all: bool) -> None:
    if not (0 < share < 1 or (may_be_all and share == 1)):
        most = "at most 1" if may_be_all else "below 1"
        is_percent = 1 <= share < 100 or (may_be_all and share == 100)
        mend = f". For {share:g}%, write {share / 100:g}" * is_percent
        raise InputError(f"{flag} must be above 0 and {most}, not {share:g}{mend}")
