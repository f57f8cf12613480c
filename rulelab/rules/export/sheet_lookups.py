"""The tables of the sheet that people read, as the formulas look in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rulelab.data.target import Label
from rulelab.rules.export.formulas import rounded
from rulelab.rules.lines import Line, RuleLine

#: Adds a working column of a title and a formula, and gives its cell.
Work = Callable[[str, str], str]


@dataclass(frozen=True)
class SheetLookup:
    """A table on the sheet, whose first column is a total of points or the number of a rule.

    A list has the numbers of its `rules`. A card has `lines`, each with the cells of its points.
    """

    title: str
    label: Label | None
    keys: str
    values: Sequence[str]
    rules: Sequence[RuleLine] | None = None
    lines: Sequence[tuple[Line, str]] = ()

    def total(self, points: Sequence[str]) -> str:
        return "+".join(points) or "0"

    def answers(self, key: str, work: Work) -> list[str]:
        return [f"INDEX({cells},MATCH({key},{self.keys},0))" for cells in self.values]


@dataclass(frozen=True, kw_only=True)
class AmountLookup(SheetLookup):
    """The `keys` are the margins' cuts, and the `values` what the interval's ends add, if it has
    any. `fixed` are the cells of the base, the least, the most, any floor and any ceiling."""

    fixed: Sequence[str]
    decimals: int

    def total(self, points: Sequence[str]) -> str:
        return rounded(super().total(points), self.decimals)

    def answers(self, key: str, work: Work) -> list[str]:
        base, least, most, floor, ceiling = self.fixed
        kept = rounded(f"MIN(MAX({base}+{key},{least}),{most})", self.decimals)
        predicted = work("prediction found", kept)
        if not self.values:
            return [predicted]
        # The last key is a text, which is greater than any number.
        place = work("interval found", f"1+SUMPRODUCT(--({self.keys}<{predicted}))")
        low, high = (f"{predicted}+INDEX({cells},{place})" for cells in self.values)
        low = f"MAX({low},{floor})" if floor else low
        high = f"MIN({high},{ceiling})" if ceiling else high
        return [predicted, rounded(low, self.decimals), rounded(high, self.decimals)]
