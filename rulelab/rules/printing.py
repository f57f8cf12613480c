"""A model's lines as text."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from rulelab.rules.combiners import Combiner
from rulelab.rules.lines import MISSING_VALUES, Card
from rulelab.text.controls import harmless
from rulelab.text.tables import Multiline, Shown, TextTable

_TOTALS_TO_A_LINE = 10


def printed(model: Combiner) -> str:
    paragraphs = [model.how]
    for card in model.cards:
        paragraphs += [f"Card for {card.label}", *_points(card), *_totals(card)]
    if not model.is_card:
        paragraphs += _rules(model)
    paragraphs += [model.scaling, model.decision if model.cutoff else ""]
    if not all(rule.proven for rule in model.rules):
        paragraphs.append(
            "* The search ran out of nodes (max_nodes) before proving this rule the best."
        )
    return harmless("\n\n".join(filter(None, paragraphs)))


def _rules(model: Combiner) -> Iterator[str]:
    is_taken = bool(model.rules) and all(rule.taken for rule in model.rules)
    counted = ["rows", "correct", *["takes", "correct"] * is_taken]
    rows = []
    for line in model.lines:
        rule = line.rule
        then, counts = [rule.label], [rule.rows, rule.correct]
        if is_taken and rule.taken:
            counts += [sum(rule.taken), rule.taken[line.head]]
            # Low in a list, a rule may speak for a class that it still does not predict.
            if (said := model.predicted(rule.distribution[None])[0]) != line.head:
                then.append(f"(predicts {model.classes[said]})")
        rows.append([Shown(line.mark), _text(line.wrapped), _text(then), *counts, Shown(line.says)])
    for line in model.default_lines:
        then, share = [model.classes[line.head]], Shown(f"{model.default[line.head]:.3f}")
        blanks = [Shown("")] * len(counted)
        rows.append([Shown(line.mark), _text(line.wrapped), _text(then), *blanks, share])
    unit = "p" if model.unit == "probability" else model.unit
    yield str(TextTable(["#", "if", "then", *counted, unit], rows))
    if is_taken:
        yield "rows: all that the rule fits. takes: those that no earlier rule fits."
    if any(rule.weighted_counts for rule in model.rules):
        yield "The counts to add up, with the rows weighted:"
        rows = [
            [line.number, *(Shown(f"{count:.6g}") for count in model.contribution(line.rule))]
            for line in model.lines
        ]
        yield str(TextTable(["#", *(harmless(str(label)) for label in model.classes)], rows))


def _points(card: Card) -> Iterator[str]:
    """A blank line sets a column's bands apart from the other rules."""
    if not card.ordered:
        return
    rows = [
        [line.number, _text(line.wrapped), Shown(line.says), line.rule.rows, line.rule.correct]
        for line in card.ordered
    ]
    header = ["#", "if", "points", "rows", harmless(str(card.label))]
    grid = iter(str(TextTable(header, rows)).split("\n"))
    shown = [next(grid), next(grid)]
    for before, group in pairwise([[], *card.groups]):
        shown += [""] * (bool(before) and len(before + group) > 2)
        for line in group:
            first, *further = islice(grid, len(line.wrapped))
            shown += [first + f"  ({line.aside})" * bool(line.aside), *further]
    yield "\n".join(shown)
    if any(test.barred for line in card.ordered for test in line.rule.conditions):
        yield MISSING_VALUES


def _totals(card: Card) -> Iterator[str]:
    # Every digit that the model uses, and as many for each total.
    texts = [np.format_float_positional(chance, trim="0") for chance in card.chances.values()]
    totals, chances = [*card.chances], [Shown(t.ljust(max(map(len, texts)), "0")) for t in texts]
    for start in range(0, len(totals), _TOTALS_TO_A_LINE):
        part = slice(start, start + _TOTALS_TO_A_LINE)
        yield str(TextTable([], [["total", *totals[part]], ["probability", *chances[part]]]))


def _text(lines: Sequence[object]) -> Multiline:
    """A rule must be exact, so its control characters are spelt out and not dropped."""
    return Multiline([harmless(str(line)) for line in lines])
