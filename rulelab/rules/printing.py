"""A model as text that a person can apply by hand."""

from typing import TYPE_CHECKING

import numpy as np
from tabulate import tabulate

from rulelab.rules.combiners import PointsTable, distribution
from rulelab.rules.rule import Rule

if TYPE_CHECKING:
    from rulelab.rules.model import RuleModel

_BODY_WIDTH = 60

HOW_TO_APPLY = {
    "first-match": "The first rule that holds decides.",
    "first-match-per-class": (
        "The first rule of each class that holds scores that class; "
        "the scores are then scaled to sum to 1."
    ),
    "summed-counts": "Add up the class counts of the rules that hold.",
    "averaged-probabilities": "Average the class shares of the rules that hold.",
    "weighted-vote": "Each rule that holds votes for its class with its weight.",
    "points": "Add up the points of the rules that hold, then look up the total.",
}


def describe(model: "RuleModel") -> str:
    if model.combiner == "points":
        parts = [_card(model, table) for table in model.tables]
        if len(parts) > 1:
            parts.append("Scale the cards' probabilities to sum to 1.")
    else:
        parts = [_rule_table(model)]
        if any(rule.taken for rule in model):
            parts.append("rows: all that the rule fits. takes: those that no earlier rule fits.")
    if not all(rule.proven for rule in model):
        parts.append("* The search ran out of nodes (max_nodes) before proving this rule the best.")
    return "\n\n".join([HOW_TO_APPLY[model.combiner], *parts])


def _rule_table(model: "RuleModel") -> str:
    is_vote, is_list = model.combiner == "weighted-vote", all(rule.taken for rule in model)
    lines = []
    for number, (rule, head) in enumerate(zip(model, model.heads, strict=True), start=1):
        says = (rule.weight or 1.0) if is_vote else distribution(rule)[head]
        taken = [sum(rule.taken), rule.taken[head]] if is_list and rule.taken else []
        place = f"{number}{'' if rule.proven else '*'}"
        counts = [rule.rows, rule.correct, *taken]
        likeliest = model.classes[int(np.argmax(distribution(rule)))]
        # Low in a list, a rule may speak for a class that is still not the likeliest.
        aside = f"\n(predicts {likeliest})" if is_list and likeliest != rule.label else ""
        lines.append([place, _wrapped(rule), f"{rule.label}{aside}", *counts, f"{says:.3f}"])
    counted = ["rows", "correct", *(["takes", "correct"] if lines and is_list else [])]
    has_own_lists = model.combiner == "first-match-per-class"
    for head in range(len(model.classes)) if has_own_lists else [np.argmax(model.default)]:
        blanks = [""] * len(counted)
        lines.append(["", "otherwise", model.classes[head], *blanks, f"{model.default[head]:.3f}"])
    headers = ["#", "if", "then", *counted, "weight" if is_vote else "p"]
    return _aligned(lines, headers, "rll" + "r" * (len(counted) + 1))


def _wrapped(rule: Rule) -> str:
    """The body, on further lines where it is long. No condition is ever split."""
    first, *others = map(str, rule.conditions or ["true"])
    lines = [first]
    for text in others:
        if len(lines[-1]) + len(text) + 5 > _BODY_WIDTH:
            lines.append(" ")
        lines[-1] += f" and {text}"
    return "\n".join(lines)


def _card(model: "RuleModel", table: PointsTable) -> str:
    own = [(n, rule) for n, rule in enumerate(model, start=1) if rule.label == table.label]
    lines = [[n, _wrapped(rule), f"{rule.weight:+.0f}", rule.rows, rule.correct] for n, rule in own]
    parts = [f"Card for {table.label}"]
    if lines:
        parts.append(_aligned(lines, ["#", "if", "points", "rows", str(table.label)], "rlrrr"))
    # Every digit that the model uses, and as many for each total.
    shown = [np.format_float_positional(chance, trim="0") for chance in table.probabilities]
    lookup = list(
        enumerate((text.ljust(max(map(len, shown)), "0") for text in shown), table.lowest)
    )
    for start in range(0, len(lookup), 10):
        totals, chances = zip(*lookup[start : start + 10], strict=True)
        block = [["total", *totals], ["probability", *chances]]
        parts.append(_aligned(block, [], "l" + "r" * len(totals), style="plain"))
    return "\n\n".join(parts)


def _aligned(lines: list[list], headers: list[str], sides: str, style: str = "simple") -> str:
    return tabulate(
        [[str(cell) for cell in line] for line in lines],
        headers,
        tablefmt=style,
        colalign=["left" if side == "l" else "right" for side in sides],
        disable_numparse=True,
    )
