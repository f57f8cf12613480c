"""The cut-off of a list or a card: under known error costs and class prior (Fawcett 2008,
section 1, feature 4), or within a limit on what it flags."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import isnan, nan

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.positive import class_places
from rulelab.data.table import Frame
from rulelab.data.target import Label
from rulelab.data.task import Task
from rulelab.errors import InputError, listing
from rulelab.evaluation.aims import TIE, Aim, Costs, FlagShare, Limit, MinPrecision
from rulelab.evaluation.cutoffs import cutoff_frame
from rulelab.evaluation.prediction import FittedRules, predict
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.model import RuleModel
from rulelab.rules.scale import Scale
from rulelab.rules.tally import Tally
from rulelab.text.tables import percent

__all__ = ["Costs", "FlagShare", "MinPrecision", "OperatingPoint", "best_operating_point", "scaled"]


@dataclass(frozen=True)
class OperatingPoint:
    """The model for one point of the ROC curve, with its rates and cost a row in training.

    A card's rates are NaN unless its rows were given. With a `limit`, each mistake costs 1.
    `shortfall` says why no cut-off is within it, if none is.
    """

    rules: RuleModel
    positive: Label
    costs: Costs
    prior: float
    fp_rate: float
    tp_rate: float
    limit: Limit | None = None
    shortfall: str = ""

    @property
    def expected_cost(self) -> float:
        missed, false = self.prior * (1 - self.tp_rate), (1 - self.prior) * self.fp_rate
        return self.costs.cost_fn * missed + self.costs.cost_fp * false

    def __str__(self) -> str:
        if self.limit:
            found = self.prior * self.tp_rate
            share = found + (1 - self.prior) * self.fp_rate
            prior = f", at a prior of {self.prior:.3g}" * (self.limit.prior is not None)
            return (
                f"Operating point for {self.positive}: flag {self.limit}{prior}.\n"
                f"On the training rows it flags {percent(share)}, with a precision of "
                f"{percent(found / share if share else 0)} and a recall of {percent(self.tp_rate)}."
            )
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
    costs: Aim,
    X: Frame = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    or_nearest: bool = False,
) -> OperatingPoint:
    """The list or card with the best cut-off by `Costs`, a `FlagShare` or a `MinPrecision`. Its
    probabilities stay as they are. A limit that it cannot keep is an error, unless `or_nearest`.

    `X`, `y` and `sample_weight` are its training rows. Only costs can do without them. A model
    itself counts rows, whatever they weigh, so give them where they had weights, and for the rates
    of a card or of a model with policies.
    """
    head, limit, shortfall = _check(model, positive, costs), None, ""
    rows = None if X is None else Task.of(model.table(X), y, sample_weight)
    if rows and class_places(model.classes, rows.target.labels).tolist() != [0, 1]:
        raise InputError(f"y must hold the model's classes: {listing(model.classes)}")
    sizes = _fractions(model.class_counts if rows is None else rows.target.sizes(rows.weights))
    if not sizes.all():
        raise InputError(f"{costs.needs} rows of both classes")
    prior = sizes[head] / sizes.sum() if costs.prior is None else _exact(costs.prior)
    if isinstance(costs, Limit):
        if rows is None:
            raise InputError(f"{costs.needs} rows to choose on. Give X and y")
        limit, costs = costs, Costs(prior=costs.prior)
        cutoff, shortfall = _within(limit, model, head, rows)
        if shortfall and not or_nearest:
            raise InputError(shortfall)
    else:
        assert isinstance(costs, Costs)
        at_risk = np.array([_exact(costs.cost_fp) * (1 - prior)] * 2)
        at_risk[head] = _exact(costs.cost_fn) * prior
        per_row = at_risk / sizes  # of each class
        even = _untied(model, head, float(per_row[1 - head] / per_row.sum()))
        cutoff = Cutoff(model.classes[head], even, float(costs.cost_fp), float(costs.cost_fn))
    chosen = replace(model, cutoff=cutoff)
    chosen = chosen if model.tables else _relabelled(chosen)
    if rows is not None:
        decided = chosen.decided(rows.table, chosen.probabilities(rows.table))
        called = Tally(rows).weighted(decided == head)
    elif model.tables or model.policies:
        called = np.full(2, nan)
    else:
        taken = np.array([rule.taken for rule in model]).reshape(-1, 2)
        taken = np.vstack([taken, model.class_counts - taken.sum(axis=0)])
        called = (chosen.combination.outcomes().heads == head) @ taken
    rates = (called / sizes).astype(float)[[1 - head, head]].tolist()
    label = model.classes[head]
    return OperatingPoint(chosen, label, costs, float(prior), rates[0], rates[1], limit, shortfall)


def scaled(model: RuleModel, scale: Scale | str) -> RuleModel:
    """The card with a lender's score, given as in "600:50:20"."""
    if not model.tables:
        raise InputError("--scale needs a card. Use -a scorecard, or leave it out")
    if len(model.tables) > 1 or len(model.classes) != 2:
        raise InputError(
            f"--scale needs a single card, for one of two classes, not: {listing(model.classes)}. "
            "Set one against the rest with --positive"
        )
    return replace(model, scale=Scale.parsed(scale) if isinstance(scale, str) else scale)


def _within(limit: Limit, model: RuleModel, head: int, rows: Task) -> tuple[Cutoff, str]:
    """The cut-off, and any shortfall. It lies halfway between two probabilities that the model
    can give, so that no rounding can change an answer."""
    rows = rows.with_target(replace(rows.target, chosen=head))
    frame = cutoff_frame(predict(FittedRules(model), rows), head, Costs(prior=limit.prior))
    highest = frame["cutoff"][1]
    is_usable = (frame["flagged"] > 0) & ((frame["cutoff"] <= 1) | (highest < 1))
    if not is_usable.any():
        raise InputError(f"{limit.needs} rows to flag, but the policies leave none")
    line, is_met = limit.chosen(frame[is_usable])
    possible = model.combination.outcomes().probabilities[:, head]
    if line["cutoff"] > 1:  # the policies alone
        low, high = highest, possible[possible > highest].min(initial=1)
    else:
        low, high = possible[possible < line["cutoff"]].max(initial=0), line["cutoff"]
    between = float(f"{(low + high) / 2:.12g}")
    cutoff = Cutoff(model.classes[head], between if low < between <= high else float(high))
    return cutoff, "" if is_met else limit.refusal(line)


def _untied(model: RuleModel, head: int, even: float) -> float:
    """The cut-off at `even`, the probability at which both answers cost the same.

    Where the model has that very figure, the first class takes the tie, as it does without costs.
    The cut-off then moves halfway to the next figure, so that no rounding can change an answer.
    """
    gaps = np.r_[0, 1, model.combination.outcomes().probabilities[:, head]] - even
    if np.abs(gaps[2:]).min() < TIE:
        beyond = gaps[gaps > TIE] if head else gaps[gaps < -TIE]
        even += float(min(beyond, key=abs, default=0)) / 2
    return float(f"{even:.12g}")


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


def _check(model: RuleModel, positive: object, aim: Aim) -> int:
    """The index of the positive class, if the model can have an operating point."""
    is_list = model.combination.is_list and all(rule.taken for rule in model)
    if not is_list and not model.tables:
        raise InputError(
            f"{aim.needs} a rule list, in which the first rule that holds decides, or a "
            f"card; these rules combine by {model.combiner}. Use -a scorecard, prie or ripper"
        )
    if len(model.classes) != 2:
        raise InputError(f"{aim.needs} two classes, not: {listing(model.classes)}")
    if len(model.tables) > 1 and model.rules:
        raise InputError(f"{aim.needs} one card: give all its rules the same class")
    return model.class_index(positive, "positive class")
