"""Why a card scores a row as it does: what counts most against the row, in plain words.

As on a lender's notice, a reason is worth the points between the row and the best that it
could do on that column. So a favourable rule that the row misses counts against it too.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.table import MISSING, Frame, Nominal, Table
from rulelab.errors import InputError
from rulelab.rules.condition import Condition
from rulelab.rules.drift import model_and_table
from rulelab.rules.facts import Fact, sentence
from rulelab.rules.lines import RuleLine
from rulelab.rules.model import RuleModel, distinct_rows
from rulelab.rules.predictions import EXPLAINED, Answer
from rulelab.rules.rule import Rule
from rulelab.rules.totals import by_cell, cases

_REASONS = len(EXPLAINED) - 1
Holds = dict[Condition, bool]
Loss = tuple[float, frozenset[Fact]]  # the points that count against a row, and their cause


def explain(model: object, X: Frame, adverse: object = None) -> pd.DataFrame:
    """For each row of `X`, a card's `points`, and `reason_1` to `reason_3`, the weightiest first.

    `model` is a fitted Scorecard, a loaded one or its `rules_`. `adverse` is the class that is bad
    for a row; by default the one that the card scores or, of several cards, the predicted one.
    """
    rules, table = model_and_table(model, X)
    answers, codes = Reasons(rules, adverse).distinct(table)
    frame = pd.DataFrame(answers, columns=EXPLAINED).take(codes)
    return frame.set_axis(X.index if isinstance(X, pd.DataFrame) else range(len(frame)))


class Reasons:
    def __init__(self, model: RuleModel, adverse: object = None) -> None:
        if not model.tables:
            raise InputError(
                f"reasons need a card's points, and these rules combine by {model.combiner}. "
                "Fit a scorecard, or see `rules` in the predictions for the rules that decided"
            )
        cards = {model.class_index(card.label): card.ordered for card in model.combination.cards}
        heads = list(cards if len(cards) == 1 else range(len(model.classes)))
        if adverse is not None:
            heads = [model.class_index(adverse, "adverse class")]
        self.model = model
        # For each class that may be the adverse one, the card that speaks of it.
        self._by_class: dict[int, _CardReasons] = {}
        for head in heads:
            own = next(iter(cards)) if len(cards) == 1 else head
            self._by_class[head] = _CardReasons(model, cards.get(own, []), 1 if head == own else -1)

    def __str__(self) -> str:
        if len(self._by_class) > 1:
            return "The points and reasons are those of each row's predicted class."
        (head,) = self._by_class
        return f"The reasons are what most raises the chance of class {self.model.classes[head]}."

    def distinct(self, table: Table) -> tuple[list[Answer], np.ndarray]:
        """The different answers, each a value for `EXPLAINED`, and which of them each row gets."""
        if len(self._by_class) == 1:
            return next(iter(self._by_class.values())).distinct(table)
        said = self.model.predicted(self.model.probabilities(table))
        answers, codes = list[Answer](), np.zeros(table.n_rows, dtype=int)
        for head, reasons in self._by_class.items():
            more, own = reasons.distinct(table.subset(said == head))
            codes[said == head] = len(answers) + own
            answers += more
        return answers, codes


class _Alternatives(NamedTuple):
    """The values that a row could aim for in one column: which rules each would allow to hold,
    and the place among them of each label that the rules name."""

    allowed: np.ndarray
    places: dict[str | float, int]


class _CardReasons:
    """One card, on which points count against a row if their sign is `sign`."""

    def __init__(self, model: RuleModel, lines: Sequence[RuleLine], sign: int) -> None:
        self.sign = sign
        self.rules = [line.rule for line in lines]
        self.sentence = cache(partial(sentence, kinds=model.columns))

    def distinct(self, table: Table) -> tuple[list[Answer], np.ndarray]:
        """Rows that pass the same tests get the same answer, so each kind is worded once."""
        points = sum((int(r.weight or 0) * r.covers(table) for r in self.rules), start=0)
        codes, found = [np.broadcast_to(points, table.n_rows)], []
        for rules, named, loss_of in self._losses():
            alike, own = _kinds_of_row(rules, named, table)
            found.append([_with_labels(*loss_of(holds), labels) for holds, labels in alike])
            codes.append(own)
        kinds, own = distinct_rows(np.column_stack(codes))
        answers = [
            [total, *self._worst([losses[at] for losses, at in zip(found, kind, strict=True)])]
            for total, *kind in kinds.tolist()
        ]
        return answers, own

    def _harm(self, rule: Rule) -> float:
        return self.sign * (rule.weight or 0)

    def _losses(self) -> Iterator[tuple[list[Rule], list[str], Callable[[Holds], Loss]]]:
        """For each column, and each rule on several: the rules and the columns that it is about."""
        seen = set[str]()
        for rule in self.rules:
            if len(columns := _columns(rule.conditions)) > 1:
                yield [rule], columns, partial(self._of_a_joint_rule, rule)
            for name in (name for name in columns if name not in seen):
                rules = [each for each in self.rules if name in _columns(each.conditions)]
                others = self._alternatives(name, rules)
                yield rules, [name], partial(self._of_a_column, name, rules, others)
            seen.update(columns)

    def _alternatives(self, column: str, rules: Sequence[Rule]) -> _Alternatives:
        own = [[test for test in rule.conditions if test.column == column] for rule in rules]
        tests = [test for each in own for test in each]
        named = {v: Condition(column, "=", v) for t in tests for v in t.wanted + t.barred}
        tests, *more = by_cell([*tests, *named.values()])
        if more:  # members of a set, each to be had or not
            return _Alternatives(np.array([[self._harm(rule) < 0 for rule in rules]]), {})
        # The first case is a missing value, which nobody can aim for unless the card tests for it.
        first = 0 if Condition(column, "is missing") in tests else 1
        holds = dict(zip(tests, cases(tests)[first:].T, strict=True))
        allowed = np.column_stack([np.all([holds[t] for t in each], axis=0) for each in own])
        places = {label: int(holds[test].argmax()) for label, test in named.items()}
        return _Alternatives(allowed, places)

    def _of_a_column(
        self, name: str, rules: Sequence[Rule], others: _Alternatives, holds: Holds
    ) -> Loss:
        """What the best value in this column would gain, with the rest of the row as it is."""
        failed = [[test for test in _tests(rule) if not holds[test]] for rule in rules]
        # Left out: rules that another column keeps from holding, and those that are reasons alone.
        harms = [
            self._harm(rule) * (_columns(own) in ([], [name]) and not self._is_reason(rule, own))
            for rule, own in zip(rules, failed, strict=True)
        ]
        gains = (np.array([not own for own in failed], dtype=int) - others.allowed) * harms
        totals, facts = gains.sum(axis=1), set[Fact]()
        for at in np.flatnonzero(gains[totals.argmax()] > 0).tolist():
            for fact in _facts(rules[at], failed[at], holds):
                if fact.op == "none of":  # "rather than" names only what gains all those points
                    best = [v for v in fact.values if totals[others.places[v]] == totals.max()]
                    fact = fact._replace(values=tuple(best) or fact.values)
                facts.add(fact)
        return float(totals.max()), frozenset(facts)

    def _of_a_joint_rule(self, rule: Rule, holds: Holds) -> Loss:
        failed = [test for test in _tests(rule) if not holds[test]]
        return abs(self._harm(rule)) * self._is_reason(rule, failed), _facts(rule, failed, holds)

    def _is_reason(self, rule: Rule, failed: Sequence[Condition]) -> bool:
        """Whether it counts against a row on several columns, none of them alone to blame."""
        if self._harm(rule) > 0:
            return not failed and len(_columns(rule.conditions)) > 1
        return len(_columns(failed)) > 1

    def _worst(self, losses: Sequence[Loss]) -> list[str]:
        """Causes in the same columns make one reason. On a tie, the card's order decides."""
        causes = defaultdict(list)
        for loss, facts in losses:
            if loss > 0:
                causes[frozenset(fact.column for fact in facts)].append((loss, facts))
        totals = [(sum(loss for loss, _ in parts), parts) for parts in causes.values()]
        reasons = []
        for loss, parts in sorted(totals, key=lambda total: -total[0])[:_REASONS]:
            words = self.sentence(frozenset().union(*(facts for _, facts in parts)))
            reasons.append(f"{words} ({self.sign * loss:+g} point{'s' * (loss != 1)})")
        return reasons + [""] * (_REASONS - len(reasons))


def _facts(rule: Rule, failed: Sequence[Condition], holds: Holds) -> frozenset[Fact]:
    """Why the rule fails for a row, or else that it holds."""
    if not failed:
        return frozenset(map(Fact.of, _tests(rule)))
    return frozenset(
        Fact.of(gap) if holds[gap := Condition(t.column, "is missing")] else Fact.of(t).opposite
        for t in failed
    )


def _with_labels(loss: float, facts: frozenset[Fact], labels: dict[str, str]) -> Loss:
    """A reason names the row's own label, and not the list that it is in."""
    named = {f.column for f in facts if f.op in ("one of", "none of")} & labels.keys()
    return loss, facts | {Fact(name, "one of", (labels[name],)) for name in named}


def _kinds_of_row(
    rules: Sequence[Rule], named: Sequence[str], table: Table
) -> tuple[list[tuple[Holds, dict[str, str]]], np.ndarray]:
    """Which tests hold for each kind of row, with its labels in the `named` columns; and the kind
    of each row."""
    tests = list({test: None for rule in rules for test in _tests(rule)})
    tests += [Condition(name, "is missing") for name in named]
    truths, own = distinct_rows(np.column_stack([test.holds(table) for test in tests]))
    nominal = {n: column for n in named if isinstance(column := table.columns[n], Nominal)}
    kinds, own = distinct_rows(np.column_stack([own, *(c.codes for c in nominal.values())]))
    alike = []
    for at, *codes in kinds.tolist():
        known = [(name, code) for name, code in zip(nominal, codes, strict=True) if code != MISSING]
        labels = {name: nominal[name].values[code] for name, code in known}
        alike.append((dict(zip(tests, truths[at].tolist(), strict=True)), labels))
    return alike, own


def _columns(tests: Iterable[Condition]) -> list[str]:
    return list({test.column: None for test in tests})


def _tests(rule: Rule) -> Iterator[Condition]:
    """With a range as its two ends, since a reason says which one the row missed."""
    return (part for test in rule.conditions for part in test.parts)
