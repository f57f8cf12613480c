"""A model as text that a person can apply by hand."""

from typing import TYPE_CHECKING

import numpy as np
from tabulate import tabulate

from rulelab.rules.combiners import PointsTable, distribution

if TYPE_CHECKING:
    from rulelab.rules.model import RuleModel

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
    if not all(rule.proven for rule in model):
        parts.append("* The search ran out of nodes (max_nodes) before proving this rule the best.")
    return "\n\n".join([HOW_TO_APPLY[model.combiner], *parts])


def _rule_table(model: "RuleModel") -> str:
    is_vote = model.combiner == "weighted-vote"
    lines = []
    for number, (rule, head) in enumerate(zip(model, model.heads, strict=True), start=1):
        says = (rule.weight or 1.0) if is_vote else distribution(rule)[head]
        mark = "" if rule.proven else "*"
        lines.append(
            [f"{number}{mark}", rule.body, rule.label, rule.rows, rule.correct, f"{says:.3f}"]
        )
    usual = int(np.argmax(model.default))
    lines.append(["", "otherwise", model.classes[usual], "", "", f"{model.default[usual]:.3f}"])
    headers = ["#", "if", "then", "rows", "correct", "weight" if is_vote else "p"]
    return _aligned(lines, headers, "rllrrr")


def _card(model: "RuleModel", table: PointsTable) -> str:
    own = [(n, rule) for n, rule in enumerate(model, start=1) if rule.label == table.label]
    lines = [[n, rule.body, f"{rule.weight:+.0f}", rule.rows, rule.correct] for n, rule in own]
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
