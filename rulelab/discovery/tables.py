"""Subgroups as a table for people: on a terminal, in a notebook and in the report."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rulelab.discovery.question import Question
from rulelab.discovery.results import AnySubgroup, HazardSubgroup, Subgroup
from rulelab.rules.html import body_cell
from rulelab.rules.rule import Rule
from rulelab.statistics.contrast import HANDFUL
from rulelab.text.decimals import decimals_for
from rulelab.text.tables import Shown, TextTable, number, p_value, percent

Subgroups = Sequence[AnySubgroup]


class Figures:
    """Shows a discovery's figures alike: as per cents, or with the decimals that its means need.
    Without subgroups, they are those that `scale` needs."""

    def __init__(self, subgroups: Subgroups, question: Question, scale: float = 1) -> None:
        self._is_share, self._is_effect = question.is_share, question.kind == "effect"
        is_ratio = question.kind == "hazard"
        compared = [] if self._is_share or is_ratio else [s.comparison for s in subgroups]
        gaps = (abs(c.inside.value - c.rest.value) for c in compared)
        smallest = min((gap for gap in gaps if gap), default=scale or 1)
        self._decimals = decimals_for(smallest, 3)

    def level(self, value: float) -> str:
        return percent(value) if self._is_share else f"{value:z,.{self._decimals}f}"

    def value(self, value: float) -> str:
        """A level, or an effect: in percentage points if it is on a share."""
        if not self._is_effect:
            return self.level(value)
        return f"{100 * value:+z.2f}" if self._is_share else f"{value:+z,.{self._decimals}f}"

    def interval(self, *ends: float) -> str:
        low, high = map(self.value, ends)
        is_plain = self._is_share and not self._is_effect
        return f"{low.removesuffix('%')}-{high}" if is_plain else f"{low} to {high}"


def numbered(subgroups: Subgroups) -> list[tuple[str, Rule]]:
    """Each one's number, such as 2.1 for the first core of the second, and what it adds to the
    conditions of its parent."""
    lines: list[tuple[str, Rule]] = []
    for place, s in enumerate(subgroups):
        own = str(sum(other.parent == s.parent for other in subgroups[: place + 1]))
        if s.parent is None:
            lines.append((own, s.rule))
        else:
            added = [c for c in s.rule.conditions if c not in subgroups[s.parent].rule.conditions]
            lines.append((f"{lines[s.parent][0]}.{own}", Rule(tuple(added), s.rule.label)))
    return lines


def cells(subgroups: Subgroups, question: Question, targets: int) -> tuple[list[str], list[list]]:
    """The header and the rows."""
    kind, figures = question.kind, Figures(subgroups, question)
    labels = {"class": ["class"], "effect": ["arm"] * (targets > 1)}.get(kind, [])
    value = {"class": "share", "effect": "effect", "hazard": "hazard ratio"}.get(kind, "mean")
    others = {
        "class": ["base", "lift", "WRAcc"],
        "hazard": [f"risk by {question.horizon:,.10g}", "rest"],
    }.get(kind, ["base"])
    header = ["#", "subgroup", *labels, "rows", "held out", value, "95% interval", *others, "p"]
    rows = []
    for s, (place, own) in zip(subgroups, numbered(subgroups), strict=True):
        if isinstance(s, Subgroup):
            inside, base = s.share, [figures.value(s.base_share)]
            more = [number(s.lift, 2), number(s.wracc, 4)]
        elif isinstance(s, HazardSubgroup):
            inside, base, more = s.hazard_ratio, [*map(risk_text, (s.risk, s.rest_risk))], []
        else:
            inside, base, more = s.comparison.inside.value, [figures.value(s.comparison.base)], []
        body = body_cell(own.phrases, depth=place.count("."))
        counts = f"{s.rule.rows:,}", f"{s.held_out:,}"
        shown = *counts, figures.value(inside), figures.interval(*s.interval), *base
        label = [str(s.rule.label)] * len(labels)
        rows.append([place, body, *label, *map(Shown, shown), *more, p_value(s.p)])
    return header, rows


def risk_text(risk: float) -> str:
    return "unknown" if math.isnan(risk) else percent(risk)


def method_notes(
    subgroups: Subgroups, question: Question, rows: int, held_out: int, tested: int
) -> list[str]:
    unit = ", in percentage points" * question.is_share
    meaning = {
        "class": "lift: the share over the base share.",
        "effect": f"effect: the arm less the control{unit}. base: the effect overall.",
        "hazard": "The hazard ratio is against the rest: all other rows. A risk is Kaplan and "
        "Meier's, and unknown if no row was followed so long.",
    }.get(question.kind, "base: the mean overall.")
    test = "Fisher's exact test" if question.is_exact else "a robust t-test"
    test += " of the effect against that in the other rows" * (question.kind == "effect")
    extremes = f", and with the {HANDFUL} most extreme values pulled in" * (not question.is_share)
    if question.kind == "hazard":
        test, extremes = "the log-rank test", ""
    cases = " The rows of one group count as one case." * question.is_grouped
    core = "A core, such as 1.1, is a part of its parent, and is tested against the rest of that."
    return [
        f"rows: of all {rows:,}. held out: of the {held_out:,} that the search never saw. The "
        f"other figures are of those rows alone{', weighted' * question.is_weighted}. {meaning}",
        f"p: {test}, one-sided, with Holm's correction for the {tested} tested. A subgroup must "
        f"also pass without the rows of those found before it{extremes}.{cases}",
        *[core] * any(s.parent is not None for s in subgroups),
    ]


def indented(table: TextTable) -> TextTable:
    """With each core set in under its parent. A text table strips its cells, so the number and
    the subgroup share one."""
    width = max(len(row[0]) for row in [table.header, *table.rows])

    def first(place: str, body: str) -> str:
        return f"{place:<{width}}  {'  ' * place.count('.')}{body}"

    rows = [[first(place, body.text), *others] for place, body, *others in table.rows]
    return replace(table, header=[first(*table.header[:2]), *table.header[2:]], rows=rows)
