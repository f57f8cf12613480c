"""What `rulelab discover` found, in a title, in one sentence and in a picture."""

from typing import NamedTuple

from rulelab.discovery import Discovery
from rulelab.discovery.results import AnySubgroup, HazardSubgroup, Measurement
from rulelab.discovery.tables import Figures, numbered, risk_text
from rulelab.text.tables import percent


class Strip(NamedTuple):
    """One line of the picture. A mark is its kind, and its ends in per cent of the width."""

    name: str
    marks: list[tuple[str, float, float]]
    value: str
    aside: str


def title(found: Discovery, target: str) -> str:
    question = found.question
    way = "lower" if question.is_lower else "higher"
    if question.kind == "effect":
        arm = question.arm(found.targets[0]) if len(found.targets) == 1 else "a treatment"
        verb = "seems to have" if question.unbalanced else "has"
        return f"Where {arm} {verb} a {way} effect on “{target}”"
    if question.kind == "loss":
        return f"Where the model predicts “{target}” {'better' if question.is_lower else 'worse'}"
    if question.kind == "hazard":
        event = question.measure.removeprefix("hazard of ")
        return f"Where the hazard of “{event}” is {way}"
    if question.kind == "number":
        return f"Where “{target}” is {way}"
    if len(found.targets) > 1:
        return f"What marks out each value of “{target}”"
    common = "less common" if question.is_lower else "more common"
    return f"Where “{target} = {found.targets[0]}” is {common}"


def headline(found: Discovery, target: str) -> tuple[str, str]:
    """The subgroup that accounts for most, and what follows "Among rows where" that."""
    question, figures = found.question, Figures(found.subgroups, found.question)
    most = min if question.is_lower else max  # outliers can turn a subgroup's excess round
    best = most((s for s in found if s.parent is None), key=_excess)
    inside, rest = best.comparison.inside, best.comparison.rest
    own, other = figures.value(inside.value), figures.value(rest.value)
    if question.kind == "class":
        claim = f"{own} have {target} = {best.rule.label}"
    elif question.kind == "effect":
        without, given = map(figures.level, inside.detail)
        arm, control = question.arm(best.rule.label), question.arm(question.control)
        gap = f"{'a gap' if question.unbalanced else 'an effect'} of {own}"
        gap += " points" * question.is_share
        claim = f"{question.measure} is {given} with {arm} and {without} with {control}: {gap}"
    elif isinstance(best, HazardSubgroup):
        risk, other = map(risk_text, (best.risk, best.rest_risk))
        claim = f"the {question.measure} is {own} times that of the rest. The risk by "
        claim += f"{target} = {question.horizon:,.10g} is {risk}"
    else:
        owner = "model's " * (question.kind == "loss")
        claim = f"the {owner}{question.measure} is {own}"
    size = f"{percent(best.rule.rows / sum(found.rules.class_counts))} of all"
    if question.is_weighted:
        size = f"{percent(best.comparison.coverage)} of all, by weight"
    return best.rule.wording, f"({size}), {claim}, against {other} among the rest."


def pictures(found: Discovery) -> list[tuple[Strip, Strip]]:
    """For each subgroup, its strip and that of the rest, all on one scale."""
    figures, places = Figures(found.subgroups, found.question), numbered(found.subgroups)
    is_effect = found.question.kind == "effect"
    estimates = [e for s in found for e in (s.comparison.inside, s.comparison.rest)]
    is_boxed = has_boxes(found)
    ends = [end for e in estimates for pair in _marks(e, is_boxed).values() for end in pair]

    def along(value: float) -> float:
        return round(100 * (value - min(ends)) / (max(ends) - min(ends) or 1), 1)

    def strip(name: str, estimate: Measurement) -> Strip:
        marks = [(kind, along(a), along(b)) for kind, (a, b) in _marks(estimate, is_boxed).items()]
        aside = f"{estimate.rows:,} rows"
        if is_effect:
            aside = "from {} to {}, in {}".format(*map(figures.level, estimate.detail), aside)
        elif is_boxed:
            aside = f"median {figures.level(estimate.detail[2])}, in {aside}"
        return Strip(name, marks, figures.value(estimate.value), aside)

    rests = ("the rest" if s.parent is None else f"rest of {places[s.parent][0]}" for s in found)
    return [
        (strip("inside", s.comparison.inside), strip(rest, s.comparison.rest))
        for s, rest in zip(found, rests, strict=True)
    ]


def has_boxes(found: Discovery) -> bool:
    """Of a number that is mostly zero, every box would be empty, so it gets bars like a share."""
    if found.question.kind == "effect" or found.question.is_share:
        return False
    sides = (e for s in found for e in (s.comparison.inside, s.comparison.rest))
    return any(e.detail[1] < e.detail[3] for e in sides)


def _marks(estimate: Measurement, is_boxed: bool) -> dict[str, tuple[float, float]]:
    value, low, high, _, detail = estimate
    if not is_boxed:
        marks = {"zero": (0.0, 0.0), "fill": (min(value, 0), max(value, 0))}
    else:
        marks = {"range": (detail[0], detail[4]), "fill": (detail[1], detail[3])}
        marks["median"] = detail[2], detail[2]
    return marks | {"span": (low, high), "point": (value, value)}


def _excess(subgroup: AnySubgroup) -> float:
    comparison = subgroup.comparison
    if isinstance(subgroup, HazardSubgroup):  # its share of the hazard, less that of the rows
        rest = 1 - comparison.coverage
        return rest - rest / (rest + comparison.coverage * subgroup.hazard_ratio)
    return comparison.coverage * (comparison.inside.value - comparison.base)
