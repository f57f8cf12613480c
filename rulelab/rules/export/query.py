"""The parts from which a combiner writes its SQL."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from rulelab.data.target import Label
from rulelab.rules.lines import Line, Outcomes, RuleLine
from rulelab.rules.rule import Rule
from rulelab.text.controls import one_line

if TYPE_CHECKING:  # `predict` imports this module, and has no use for sqlglot
    from rulelab.rules.condition import Condition
    from rulelab.rules.export.dialects import Dialect

_LINE_WIDTH = 110


class Step(NamedTuple):
    """One `SELECT` from the step before. Each column is a list of lines of SQL."""

    name: str
    comment: str
    columns: dict[str, list[str]]


def case(cases: list[tuple[str, str]], otherwise: str, subject: str = "") -> str:
    whens = [f"WHEN {when} THEN {then}" for when, then in cases]
    parts = ["CASE", subject, *whens, "ELSE", otherwise, "END"]
    return " ".join(filter(None, parts)) if cases else otherwise


@dataclass(frozen=True)
class Query:
    """`holds` gives conditions in SQL, which is true if all hold, or else false or NULL.

    A combiner's first step sees the tested columns. Each later one sees what those before it gave,
    and the last gives `p_class_1` and so on, or a readout's answers. SQLite must be told which
    columns are doubles, so their names start with one of `dialects.DOUBLES`.
    """

    dialect: "Dialect"
    holds: Callable[[Sequence["Condition"]], str]

    def first(self, lines: Sequence[RuleLine], labels: Sequence[Label]) -> list[str]:
        """The number of the first rule that holds, or 0. Each has a comment with its class; so has
        the default, if `labels` has one more."""
        cases = [*((line.rule.conditions, line.number) for line in lines), ((), 0)]
        notes = [*(f"for {label}" for label in labels), ""]
        return self.chosen([(c, str(n), note) for (c, n), note in zip(cases, notes, strict=False)])

    def added_up(
        self, cards: Mapping[str, Sequence[Line]], decimals: int | None = None
    ) -> list[Step]:
        """The steps to each card's total, by its name. The lines are numbered through all cards.
        Amounts have `decimals`, and are added as doubles, since whole numbers may overflow."""
        lines: dict[str, list[str]] = {}
        totals = {}
        for name, card in cards.items():
            own = {f"line_{n}": self.points(line) for n, line in enumerate(card, len(lines) + 1)}
            lines |= own
            first, *others = own or ["0"]
            if decimals is None:
                totals[name] = [" + ".join([first, *others])]
            else:
                total = " + ".join([self.dialect.double(first), *others])
                totals[name] = [self.rounded(total, decimals)]
        self.check_size(len(lines))
        steps = [
            Step("rules", "The points of the row's band, on each line of the card.", lines),
            Step("totals", "Their sum, for each card.", totals),
        ]
        return [step for step in steps if step.columns]

    def rounded(self, double: str, decimals: int) -> str:
        """To the very double that numpy gives, and never to -0."""
        unit = self.dialect.number(10.0**decimals)
        return f"ROUND(({double}) * {unit}) / {unit} + 0" if decimals else f"ROUND({double}) + 0"

    def points(self, line: Line) -> list[str]:
        """Those of the row's band."""
        cases = []
        for band in line.bands:
            numbers = ", ".join(map(str, band.rules))
            notes = [band.wording] if band is line.bands[-1] else []
            notes += [f"rule{'s' * (len(band.rules) > 1)} {numbers}"] if numbers else []
            cases.append((band.conditions, self.dialect.number(band.points), ": ".join(notes)))
        return self.chosen(cases)

    def chosen(self, cases: Sequence[tuple[Sequence["Condition"], str, str]]) -> list[str]:
        """Each case has conditions, a value and a comment. The last takes whatever is left."""
        parts = [f"  WHEN {self.holds(conditions)} THEN {value}" for conditions, value, _ in cases]
        parts[-1] = f"  ELSE {cases[-1][1]}"
        notes = (f"  -- {one_line(note)}" * bool(note) for *_, note in cases)
        noted = map("".join, zip(parts, notes, strict=True))
        return ["CASE", *noted, "END"] if len(cases) > 1 else [cases[0][1]]

    def when(self, rule: Rule, outcome: float) -> str:
        holds = self.holds(rule.conditions)
        return f"CASE WHEN {holds} THEN {self.dialect.number(outcome)} ELSE 0 END"

    def sum(self, terms: Sequence[str]) -> list[str]:
        """Added in the order given, a term to a line, so that the rounding is `predict`'s."""
        first, *others = terms or ["0"]
        return [f"  {first}", *(f"+ {term}" for term in others), ""]

    def weighted_sum(self, weights: Mapping[str, float]) -> list[str]:
        """In doubles, from the first term on."""
        double, number = self.dialect.double, self.dialect.number
        terms = [f"{name} * {double(number(weight))}" for name, weight in weights.items()]
        return self.sum(terms or [double("0")])

    def check_size(self, rules: int) -> None:
        if rules > (most := self.dialect.most_terms):
            raise self.dialect.refusal(
                f"add up {rules:,} rules in one query", f"Fit a model of at most {most} rules"
            )

    def looked_up(self, key: str, values: Mapping[int, float], is_whole: bool = False) -> list[str]:
        whens = [f"  WHEN {at} THEN {self.dialect.number(value)}" for at, value in values.items()]
        abreast = _LINE_WIDTH // (width := max(map(len, whens)))
        parts = (whens[start : start + abreast] for start in range(0, len(whens), abreast))
        lines = ["".join(when.ljust(width) for when in part).rstrip() for part in parts]
        if is_whole:
            return [f"CASE {key}", *lines, "END"]
        # Without a double among them, the literals would be whole numbers or decimals.
        return [f"CASE {key}", *lines, f"  ELSE {self.dialect.double('NULL')}", "END"]

    def probabilities(self, key: str, outcomes: Outcomes) -> Step:
        """The last step, where one whole number settles the answer."""
        columns = {
            f"p_class_{place}": self.looked_up(key, dict(zip(outcomes.keys, column, strict=True)))
            for place, column in enumerate(outcomes.probabilities.T, start=1)
        }
        return Step("probabilities", f"The probability of each class, by {key}.", columns)

    def scaled(self, default: Sequence[float]) -> Step:
        """The last step, from `score_1`, `score_2` and so on. With no score, the `default`."""
        total = " + ".join(f"score_{place}" for place in range(1, len(default) + 1))
        columns = {
            f"p_class_{place}": [f"COALESCE(score_{place} / NULLIF({total}, 0), {share})"]
            for place, share in enumerate(map(self.dialect.number, default), start=1)
        }
        return Step("probabilities", "The scores, scaled to sum to 1.", columns)
