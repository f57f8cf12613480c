"""A model's lines as text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from rulelab.rules.card import Card
from rulelab.rules.combiners import Combiner
from rulelab.rules.lines import MISSING_VALUES, POLICIES, Band
from rulelab.text.controls import harmless
from rulelab.text.tables import Multiline, Shown, TextTable, percent

_WIDTH, _GAP = 100, 5  # of the table of totals, and between its columns
_FEWEST_TO_A_COLUMN = 5


def printed(model: Combiner, had_weights: bool) -> str:
    paragraphs = [*_policies(model), model.how]
    for card in model.cards:
        paragraphs += [
            f"Card for {model.subject(card)}",
            *_bands(model, card),
            *_totals(model, card),
        ]
    if not model.is_card:
        paragraphs += _rules(model)
    elif had_weights:
        paragraphs.append(model.unweighted)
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


def _policies(model: Combiner) -> Iterator[str]:
    """With the rate of the card's class or, of several cards, of the policy's own."""
    if not model.policies:
        return
    label = model.cards[0].label if len(model.cards) == 1 else None
    rows = []
    for line in model.policy_lines:
        head = line.head if label is None else model.classes.index(label)
        then = _text([line.rule.label])
        rows.append([line.number, _text(line.wrapped), then, *_figures(line.counts, head)])
    yield POLICIES
    header = ["policy", "if", "then", "rows", "correct" if label is None else f"rate of {label}"]
    yield str(TextTable([*map(harmless, header)], rows))


def _bands(model: Combiner, card: Card) -> Iterator[str]:
    if not card.lines:
        return

    def figures(band: Band) -> list[Shown]:
        rows = str(sum(band.counts)) if band.counts else ""
        return [Shown(rows), Shown(model.shown(model.observed(card, band)))]

    rows = list[list[object]]()
    for number, line in enumerate(card.lines, 1):
        for band in line.bands:
            start = [number if band is line.bands[0] else None, _text(band.wrapped)]
            rules = Shown(", ".join(map(str, band.rules)))
            rows.append([*start, Shown(model.worth(band)), *figures(band), rules])
    rows.append([None, model.everyone.wording, None, *figures(model.everyone), None])
    header = ["line", "if", model.unit, "rows", harmless(model.heading(card)), "rule"]
    grid = str(TextTable(header, rows, breaks=[len(rows) - 1]))
    yield "\n".join(text.rstrip() for text in grid.split("\n"))
    # Elsewhere a missing value has a band of its own.
    joint = (band for line in card.lines if len(line.columns) > 1 for band in line.bands)
    bodies = [band.conditions for band in joint] + [rule.conditions for rule in model.policies]
    if any(test.barred for body in bodies for test in body):
        yield MISSING_VALUES


def _figures(counts: Sequence[float] | np.ndarray, head: int) -> list[Shown]:
    """The rows, and the share of them in one class."""
    rate = percent(counts[head] / rows) if (rows := sum(counts)) else ""
    return [Shown(str(rows) if len(counts) else ""), Shown(rate)]


def _totals(model: Combiner, card: Card) -> Iterator[str]:
    """Down as many columns as fit the page."""
    if not (lookup := model.lookup(card)):
        return
    title, fields = lookup
    rows = [[*map(Shown, row)] for row in zip(*fields.values(), strict=True)]
    longest = [Shown(max(field, key=len)) for field in fields.values()]
    widest = max(map(len, str(TextTable([*fields], [longest])).split("\n")))
    height = max(-(-len(rows) // max((_WIDTH + _GAP) // (widest + _GAP), 1)), _FEWEST_TO_A_COLUMN)
    columns = [
        str(TextTable([*fields], rows[start : start + height])).split("\n")
        for start in range(0, len(rows), height)
    ]
    yield f"{title}:"
    yield "\n".join((" " * _GAP).join(row).rstrip() for row in zip_longest(*columns, fillvalue=""))


def _text(lines: Sequence[object]) -> Multiline:
    """A rule must be exact, so its control characters are spelt out and not dropped."""
    return Multiline([harmless(str(line)) for line in lines])
