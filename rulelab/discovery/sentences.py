"""How a search ended, in plain words."""

import numpy as np

from rulelab.data.values.options import counted
from rulelab.discovery.holdout import Holdout
from rulelab.discovery.outcomes import Effect, Mean
from rulelab.discovery.question import Question
from rulelab.discovery.results import AnySubgroup
from rulelab.discovery.tables import Figures


def swamped(subgroups: tuple[AnySubgroup, ...], question: Question) -> list[str]:
    """The test discounts extreme values and large groups, and the figures shown do not."""
    sign = -1 if question.is_lower else 1
    return [
        f"{s.rule.wording} stands out in the test, but not in the figures shown, which a few "
        "extreme values, large groups or uneven arms sway. Check the data for errors."
        for s in subgroups
        if sign * (s.comparison.inside.value - s.comparison.rest.value) <= 0
    ]


def overall_effect(outcome: Effect, question: Question) -> str:
    """Lest an arm without a subgroup be taken for one that does nothing."""
    value, low, high, *_ = outcome.estimate(outcome.split.held_out)
    figures, unit = Figures((), question, high - low), " percentage points" * question.is_share
    return (
        f"Over all held-out rows, the effect of {question.arm(outcome.label)} is "
        f"{figures.value(value)}{unit} (95% interval {figures.interval(low, high)})."
    )


def too_small(question: Question, outcomes: list[Mean], split: Holdout) -> str:
    held = f"only {split.cases.sum():,} row(s) could be held out"
    if split.groups is not None:
        held += f", in {len(np.unique(split.groups[split.cases])):,} group(s)"
    return (
        f"The data is too small to confirm a subgroup: {held}{_scarce(question, outcomes, split)}. "
        "Even a strong one could be missed, so this is no sign that none exists."
    )


def _scarce(question: Question, outcomes: list[Mean], split: Holdout) -> str:
    """What is rare among the held-out rows, since thousands of them can still be too few."""
    first, cases = outcomes[0], split.cases
    values = first.values[cases]
    if question.kind == "class":
        return f", {values.sum():,} of them in class {first.label}" * (len(outcomes) == 1)
    if question.kind == "hazard":
        return f", {np.count_nonzero(values):,} of them with the event"
    counts: list[tuple[int, str]] = []
    if isinstance(first, Effect):
        arms = {o.label: o.treated for o in outcomes if isinstance(o, Effect)}
        for label, rows in [(question.control, first.controls), *arms.items()]:
            counts.append((int(rows[cases].sum()), f"with {question.arm(label)}"))
    if (others := int(np.count_nonzero(values))) < len(values) / 2:
        noun = "a loss" if question.kind == "loss" else "an outcome"
        counts.append((others, f"with {noun} other than 0"))
    return ", {:,} of them {}".format(*min(counts)) if counts else ""


def held_up(subgroups: tuple[AnySubgroup, ...], tested: int, subject: str) -> str:
    if subgroups:
        cores = sum(s.parent is not None for s in subgroups)
        found = f"{counted(len(subgroups) - cores, 'subgroup')} with {subject}"
        found += f", and {counted(cores, 'core')} within," * bool(cores)
        return f"{found} held up on rows that the search never saw."
    why = "nothing stood out from chance in the rows searched"
    if tested:
        them = "it" if tested == 1 else "them"
        why = f"the search proposed {tested}, and the held-out rows did not bear {them} out"
    return f"No subgroup with {subject} held up: {why}."
