"""Why a card scores a row as it does: the lines that count most against it, in plain words.

As on a lender's notice, a line is worth the points between the row's band and the best band that
one could aim for. On a card for a number no way is bad, so a line is worth its amount, up or down.
All is worded beforehand, band by band, so that SQL can say the same.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.table import Frame, Table
from rulelab.errors import InputError
from rulelab.rules.condition import Condition
from rulelab.rules.drift import model_and_table
from rulelab.rules.facts import Clause, failing, first_of, satisfying, sentences
from rulelab.rules.lines import Band, Line
from rulelab.rules.model import RuleModel
from rulelab.rules.predictions import EXPLAINED
from rulelab.rules.readouts import Amounts
from rulelab.rules.rule import Rule
from rulelab.rules.totals import possible_totals


def explain(model: object, X: Frame, adverse: object = None) -> pd.DataFrame:
    """For each row of `X`, a card's `points`, and `reason_1` to `reason_3`, the weightiest first.

    `model` is a fitted card, a loaded one or its `rules_`. `adverse` is the class that is bad
    for a row; by default the one that the card scores or, of several cards, the predicted one.
    For a number, `points` is the sum of the row's amounts, without the base.
    """
    rules, table = model_and_table(model, X)
    columns = dict(zip(EXPLAINED, Reasons(rules, adverse).columns(table), strict=True))
    return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)


class Reason(NamedTuple):
    """Of the rows that satisfy the `conditions`, and so get the `points`. It is given only if its
    `loss` is above 0."""

    conditions: tuple[Condition, ...]
    loss: float = 0
    clauses: Sequence[Clause] = ()
    ending: str = ""
    points: float = 0


class LineReasons(NamedTuple):
    """A row gets the first of the `reasons` whose conditions hold, or else the last.

    Attributes
    ----------
    head : the place of the adverse class. None for the policies, which speak whatever that is.
    number : the line's place among those of all cards, from 1.
    """

    reasons: Sequence[Reason]
    head: int | None = None
    number: int = 0


class Reasons:
    """`cards` has, for each class that may be the adverse one, the class of the card that speaks of
    it; without classes, both are 0. `lines` are in the order that breaks ties."""

    def __init__(self, model: RuleModel, adverse: object = None) -> None:
        if not model.is_card:
            raise InputError(
                f"reasons need a card's points, and these rules combine by {model.combiner}. "
                "Fit a scorecard, or see `rules` in the predictions for the rules that decided"
            )
        if model.readout and adverse is not None:
            raise InputError(
                f"--adverse names a class, and this card is for {model.kind.noun}. Use --explain"
            )
        cards = model.combination.cards
        carded = [0] if model.readout else [model.class_index(card.label) for card in cards]
        heads = carded if len(cards) == 1 else list(range(len(model.classes)))
        if adverse is not None:
            heads = [model.class_index(adverse, "adverse class")]
        self.model, self.are_amounts = model, isinstance(model.readout, Amounts)
        self.cards = {head: carded[0] if len(cards) == 1 else head for head in heads}
        lines = [(own, x) for own, card in zip(carded, cards, strict=True) for x in card.lines]
        self.lines = [_of_policies(model)] if model.policies else []
        for head, card in self.cards.items():
            for number, (own, line) in enumerate(lines, start=1):
                if own != card:
                    continue
                sign = 1 if head == own else -1
                reasons = _moves(line, model) if self.are_amounts else _losses(line, sign, model)
                if any(reason.loss for reason in reasons):
                    self.lines.append(LineReasons(reasons, head, number))

    def __str__(self) -> str:
        if isinstance(readout := self.model.readout, Amounts):
            base = readout.written(readout.base)
            return f"The reasons are what moves each prediction most from the base of {base}."
        if readout:
            return (
                f"The reasons are what most raises the risk of {readout.event} (the event), "
                "against the best band of each line."
            )
        said = "The points and reasons are those of each row's predicted class."
        if len(self.cards) == 1:
            label = self.model.classes[min(self.cards)]
            said = f"The reasons are what most raises the chance of class {label}."
        return f"{said} --adverse names another class as the bad outcome."

    def columns(self, table: Table) -> list[np.ndarray]:
        """Each of `EXPLAINED`."""
        model, rows = self.model, np.arange(table.n_rows)
        heads = np.full(table.n_rows, next(iter(self.cards)))
        if len(self.cards) > 1:
            heads = model.decided(table, model.probabilities(table))
        cards, points = pd.Series(heads).map(self.cards).to_numpy(), np.zeros(table.n_rows)
        for rule, card, holds in zip(model, model.heads, model.covers(table).T, strict=True):
            points += (holds & (cards == card)) * (rule.weight or 0)
        # One more line, of no loss, fills the spare places.
        losses = np.zeros((table.n_rows, 1 + len(self.lines)))
        texts = np.full(losses.shape, "", dtype=object)
        for at, line in enumerate(self.lines, start=1):
            bodies = (Rule(reason.conditions, "").covers(table) for reason in line.reasons[:-1])
            places = first_of(bodies, table.n_rows)
            is_told = True if line.head is None else heads == line.head
            for place, reason in enumerate(line.reasons):
                if reason.loss > 0:
                    own = np.flatnonzero((places == place) & is_told)
                    losses[own, at] = reason.loss
                    texts[own, at] = sentences(reason.clauses, reason.ending, table, own)
        found = [model.readout.points(points) if model.readout else points.astype(int)]
        for _ in EXPLAINED[1:]:
            heaviest = losses.argmax(axis=1)
            found.append(texts[rows, heaviest])
            losses[rows, heaviest] = 0
        return found


def _of_policies(model: RuleModel) -> LineReasons:
    reasons = [
        Reason(
            policy.conditions,
            np.inf,
            satisfying(policy.conditions, model.schema),
            f" (policy: predict {policy.label})",
        )
        for policy in model.policies
    ]
    return LineReasons([*reasons, Reason(())])


def _moves(line: Line, model: RuleModel) -> list[Reason]:
    """Each band's amount. One that every row gets is no reason."""
    assert model.readout
    amounts = model.readout.points(np.array([band.points for band in line.bands], dtype=float))
    return [
        Reason(
            band.conditions,
            abs(amount),
            satisfying(band.conditions, model.schema),
            f" ({model.readout.says(amount)})",
            band.points,
        )
        if amount and band.conditions
        else Reason(band.conditions)
        for band, amount in zip(line.bands, amounts.tolist(), strict=True)
    ]


def _losses(line: Line, sign: int, model: RuleModel) -> list[Reason]:
    """Points count against a row if their sign is `sign`."""
    aims = [band for band in line.bands if _is_an_aim(band, line)]
    if len({band.points for band in aims}) < 2:  # the line says only whether a value is known
        aims += [band for band in line.bands if _is_of_missing(band) and sign * band.points < 0]
    best = min(aims or line.bands, key=lambda band: sign * band.points)
    reasons = []
    for band in line.bands:
        if (loss := sign * (band.points - best.points)) <= 0:
            reasons.append(Reason(band.conditions))
            continue
        if band.conditions:
            clauses = satisfying(band.conditions, model.schema, best.conditions)
        else:  # the rows that are left have only this in common
            clauses = failing(best.conditions, model.schema)
        ending = f" ({sign * loss:+g} point{'s' * (loss != 1)})"
        if model.readout and best.points:  # the loss alone would be no figure of the card
            unit = "point" + "s" * (abs(band.points) != 1)
            ending = f" ({band.says} {unit}, against {best.says} at best)"
        reasons.append(Reason(band.conditions, loss, clauses, ending, band.points))
    return reasons


def _is_of_missing(band: Band) -> bool:
    return any(test.op == "is missing" for test in band.conditions)


def _is_an_aim(band: Band, line: Line) -> bool:
    """A missing value is none, or a clean record would count against a row. Nor is a gap between
    the rules in which no training row fell, such as a label that nobody had."""
    if _is_of_missing(band) or (not band.rules and band.counts and not any(band.counts)):
        return False
    return bool(band.conditions) or _leave_known_values(line.bands[:-1], line.columns)


def _leave_known_values(bands: Iterable[Band], columns: Iterable[str]) -> bool:
    """Whether some row is in none of the bands, though it has a value in each column."""
    known = Rule(tuple(Condition(name, "is known") for name in columns), "", weight=-1)
    return -1 in possible_totals([known, *(Rule(b.conditions, "", weight=1) for b in bands)])
