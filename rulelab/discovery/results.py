"""A confirmed subgroup, for each kind of outcome."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from rulelab.data.target import Label
from rulelab.moved import moved_from
from rulelab.rules.rule import Rule

_RISKS = ("at", "risk", "rest_risk")


class Measurement(NamedTuple):
    """A share, mean, effect or hazard ratio in some held-out rows, with its 95% interval.

    `detail` is what a picture of them needs: for a number its 10th, 25th, 50th, 75th and 90th
    percentiles, and for an effect the means of the control and of the treated; for a hazard ratio,
    the horizon and the Kaplan-Meier risk by then.
    """

    value: float
    low: float
    high: float
    rows: int
    detail: tuple[float, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """The held-out rows `inside` a subgroup, the `rest` of its parent or of the table, and the
    `base` figure of them all. `coverage` is the subgroup's share of their weight."""

    inside: Measurement
    rest: Measurement
    base: float
    coverage: float


@dataclass(frozen=True)
class Subgroup:
    """A group in which a class is more common. `rule` is counted on all rows. Every other figure
    comes from the held-out rows alone.

    Attributes
    ----------
    held_out, correct : the held-out rows in the subgroup, and those of them in its class.
    base_share : the share of its class among all held-out rows.
    interval : Wilson's 95% interval for `share`.
    p : one-sided, with Holm's correction for the number of subgroups tested.
    parent : for a core, the place of the subgroup that it lies in.
    comparison : None in a pickle of release 0.1.0.
    """

    COLUMNS: ClassVar = ("rule", "class", "rows", "share", "base_share", "lift", "wracc", "p")

    rule: Rule
    held_out: int
    correct: int
    base_share: float
    interval: tuple[float, float]
    wracc: float
    p: float
    parent: int | None = None
    comparison: Comparison = field(default=None, repr=False)  # type: ignore[assignment]

    @property
    def share(self) -> float:
        return self.comparison.inside.value if self.comparison else self.correct / self.held_out

    @property
    def lift(self) -> float:
        return self.share / self.base_share

    def record(self) -> tuple[Any, ...]:
        figures = self.share, self.base_share, self.lift, self.wracc, self.p
        return self.rule.body, self.rule.label, self.rule.rows, *figures


@dataclass(frozen=True)
class _Measured:
    rule: Rule
    comparison: Comparison
    p: float
    parent: int | None = None

    @property
    def held_out(self) -> int:
        return self.comparison.inside.rows

    @property
    def interval(self) -> tuple[float, float]:
        return self.comparison.inside.low, self.comparison.inside.high

    def record(self) -> tuple[Any, ...]:
        figures = self.comparison.inside.value, self.comparison.base, *self.interval, self.p
        return self.rule.body, self.rule.rows, *figures


class MeanSubgroup(_Measured):
    """A group in which a number, or a model's loss, is higher. Its attributes are as Subgroup's."""

    COLUMNS: ClassVar = ("rule", "rows", "mean", "base_mean", "low", "high", "p")

    @property
    def mean(self) -> float:
        return self.comparison.inside.value

    @property
    def base_mean(self) -> float:
        return self.comparison.base


class EffectSubgroup(_Measured):
    """A group in which an `arm` does more against the control. Its attributes are as Subgroup's."""

    COLUMNS: ClassVar = ("rule", "rows", "effect", "base_effect", "low", "high", "p")

    @property
    def effect(self) -> float:
        return self.comparison.inside.value

    @property
    def base_effect(self) -> float:
        return self.comparison.base

    @property
    def arm(self) -> Label:
        return self.rule.label


class HazardSubgroup(_Measured):
    """A group in which an event comes sooner, or later. Its attributes are as Subgroup's. Its
    figures set it against all other held-out rows, even if it is a core."""

    COLUMNS: ClassVar = ("rule", "rows", "hazard_ratio", "low", "high", *_RISKS, "p")

    @property
    def hazard_ratio(self) -> float:
        return self.comparison.inside.value

    @property
    def risk(self) -> float:
        """By the horizon. It is NaN if no row was followed so long."""
        return self.comparison.inside.detail[1]

    @property
    def rest_risk(self) -> float:
        return self.comparison.rest.detail[1]

    def record(self) -> tuple[Any, ...]:
        figures = self.hazard_ratio, *self.interval, *self.comparison.inside.detail, self.rest_risk
        return self.rule.body, self.rule.rows, *figures, self.p


AnySubgroup = Subgroup | MeanSubgroup | EffectSubgroup | HazardSubgroup

__getattr__ = moved_from(__name__)
