"""A list or a card under known error costs and class prior (Fawcett 2008, section 1, feature 4)."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, isnan, nan

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.positive import class_places
from rulelab.data.table import Frame
from rulelab.data.target import Label
from rulelab.data.task import Task
from rulelab.errors import InputError, listing
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.model import RuleModel
from rulelab.rules.tally import Tally
from rulelab.statistics.intervals import Estimate, mean_of

_TIE = 1e-12  # figures closer than this differ only by rounding


@dataclass(frozen=True)
class Costs:
    """What a false positive and a false negative cost, and the share of positives in use.

    Without a `prior`, the share is that of the training rows.
    """

    cost_fp: float = 1
    cost_fn: float = 1
    prior: float | None = None

    def __post_init__(self) -> None:
        for flag, cost in (("--cost-fp", self.cost_fp), ("--cost-fn", self.cost_fn)):
            if not 0 < cost < inf:
                raise InputError(f"{flag} must be a number above 0, not {cost:g}")
        if self.prior is not None and not 0 < self.prior < 1:
            raise InputError(f"--prior must be above 0 and below 1, not {self.prior:g}")

    @classmethod
    def given(cls, **settings: float | None) -> "Costs | None":
        """None unless one of the settings is given."""
        given = {name: value for name, value in settings.items() if value is not None}
        return cls(**given) if given else None

    def of_misses(self, rows: Task) -> np.ndarray:
        """For each of the two classes, what missing a row of it costs."""
        return np.where(np.arange(2) == rows.target.positive, self.cost_fn, self.cost_fp)

    def shift(self, rows: Task) -> np.ndarray:
        """The weight for a row of each class, under which these rows have the shares in use."""
        if self.prior is None:
            return np.ones(2)
        shares = np.where(np.arange(2) == rows.target.positive, self.prior, 1 - self.prior)
        sizes = rows.target.sizes(rows.weights)
        return shares / np.where(sizes, sizes, 1)

    def at_risk(self, rows: Task) -> np.ndarray:
        """For each class, what missing a row of it costs under the shares in use."""
        return self.of_misses(rows) * self.shift(rows)

    def of_a_row(self, said: Prediction) -> Estimate | None:
        """What its mistakes cost, on average over all rows."""
        misses, weights = self.of_misses(said.rows), self.shift(said.rows)[said.actual] * said.each
        losses = (said.predicted != said.actual) * misses[said.actual]
        return mean_of(losses, weights, (0, misses.max()))


@dataclass(frozen=True)
class OperatingPoint:
    """The model for one point of the ROC curve, with its rates and cost a row in training.

    A card's rates are NaN unless its rows were given.
    """

    rules: RuleModel
    positive: Label
    costs: Costs
    prior: float
    fp_rate: float
    tp_rate: float

    @property
    def expected_cost(self) -> float:
        missed, false = self.prior * (1 - self.tp_rate), (1 - self.prior) * self.fp_rate
        return self.costs.cost_fn * missed + self.costs.cost_fp * false

    def __str__(self) -> str:
        cutoff = self.rules.cutoff  # a list that 0.1.0 pickled has none
        cut = f"The cut-off is a probability of {cutoff.probability:.3g}." if cutoff else ""
        rates = (
            f" On the training rows: TP rate {self.tp_rate:.3f}, FP rate {self.fp_rate:.3f}, "
            f"expected cost {self.expected_cost:.3g} a row."
        )
        return (
            f"Operating point for {self.positive}: a false positive costs {self.costs.cost_fp:g}, "
            f"a false negative {self.costs.cost_fn:g}, and the prior is {self.prior:.3g}.\n"
            f"{cut}{'' if isnan(self.tp_rate) else rates}"
        )


def best_operating_point(
    model: RuleModel,
    positive: object,
    costs: Costs,
    X: Frame = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> OperatingPoint:
    """The list or card with the cut-off that costs least. Its probabilities stay as they are.

    `X`, `y` and `sample_weight` are its training rows. A model itself counts rows, whatever they
    weigh, so give them where they had weights, and for a card's rates.
    """
    head = _check(model, positive)
    rows = None if X is None else Task.of(model.table(X), y, sample_weight)
    if rows and class_places(model.classes, rows.target.labels).tolist() != [0, 1]:
        raise InputError(f"y must hold the model's classes: {listing(model.classes)}")
    sizes = _fractions(model.class_counts if rows is None else rows.target.sizes(rows.weights))
    if not sizes.all():
        raise InputError("costs and a prior need rows of both classes")
    prior = sizes[head] / sizes.sum() if costs.prior is None else _exact(costs.prior)
    at_risk = np.array([_exact(costs.cost_fp) * (1 - prior)] * 2)
    at_risk[head] = _exact(costs.cost_fn) * prior
    per_row = at_risk / sizes  # of each class
    chosen = replace(model, cutoff=_cutoff(model, head, float(per_row[1 - head] / per_row.sum())))
    chosen = chosen if model.tables else _relabelled(chosen)
    if rows is not None:
        called = Tally(rows).weighted(chosen.predicted(chosen.probabilities(rows.table)) == head)
    elif model.tables:
        called = np.full(2, nan)
    else:
        taken = np.array([rule.taken for rule in model]).reshape(-1, 2)
        taken = np.vstack([taken, model.class_counts - taken.sum(axis=0)])
        called = (chosen.combination.outcomes().heads == head) @ taken
    rates = (called / sizes).astype(float).tolist()
    return OperatingPoint(
        chosen, model.classes[head], costs, float(prior), rates[1 - head], rates[head]
    )


def _cutoff(model: RuleModel, head: int, even: float) -> Cutoff:
    """At `even`, the probability at which both answers cost the same.

    Where the model has that very figure, the first class takes the tie, as it does without costs.
    The cut-off then moves halfway to the next figure, so that no rounding can change an answer.
    """
    gaps = np.r_[0, 1, model.combination.outcomes().probabilities[:, head]] - even
    if np.abs(gaps[2:]).min() < _TIE:
        beyond = gaps[gaps > _TIE] if head else gaps[gaps < -_TIE]
        even += float(min(beyond, key=abs, default=0)) / 2
    return Cutoff(model.classes[head], float(f"{even:.12g}"))


def _relabelled(model: RuleModel) -> RuleModel:
    """The list with each rule under the class that it now predicts.

    Each rule takes rows of its own, so each is one segment of the ROC curve. Calling positive
    just the segments steeper than the lines of equal cost reaches the hull's best corner.
    """
    heads = model.combination.outcomes().heads[:-1].tolist()
    rules = tuple(
        replace(rule, label=model.classes[head], correct=rule.counts[head])
        for rule, head in zip(model, heads, strict=True)
    )
    return replace(model, rules=rules)


def _fractions(numbers: ArrayLike) -> np.ndarray:
    return np.array([Fraction(number) for number in np.asarray(numbers).tolist()])


def _exact(number: float) -> Fraction:
    """The decimal that the user wrote, so that equal costs tie exactly."""
    return Fraction(str(number))


def _check(model: RuleModel, positive: object) -> int:
    """The index of the positive class, if the model can have an operating point."""
    is_list = model.combination.is_list and all(rule.taken for rule in model)
    if not is_list and not model.tables:
        raise InputError(
            "costs and a prior need a rule list, in which the first rule that holds decides, or a "
            f"card; these rules combine by {model.combiner}. Use -a scorecard, prie or ripper"
        )
    if len(model.classes) != 2:
        raise InputError(f"costs and a prior need two classes, not: {listing(model.classes)}")
    if len(model.tables) > 1 and model.rules:
        raise InputError("costs and a prior need one card: give all its rules the same class")
    return model.class_index(positive, "positive class")
