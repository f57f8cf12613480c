"""What the total of a card means where there are no classes: an amount, or a risk by some time."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import isfinite
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.survival import Survival, checked_times
from rulelab.data.target import Number, Target
from rulelab.rules.card import Card
from rulelab.rules.export.query import Query, Step, case
from rulelab.rules.lines import ADD_UP, Lookup, signed, span
from rulelab.statistics.survival import RiskSets, stepped
from rulelab.text.decimals import decimals_for

COVERAGE = 0.9  # of a prediction interval


@dataclass(frozen=True)
class Margins:
    """A prediction interval reaches `below` and `above` a prediction of up to each of the `cuts`,
    and of more than the last. It stays within any `floor` and `ceiling`."""

    cuts: tuple[float, ...]
    below: tuple[float, ...]
    above: tuple[float, ...]
    floor: float | None = None
    ceiling: float | None = None


@dataclass(frozen=True)
class Amounts:
    """The prediction is the `base` plus the total, kept within `least` and `most`. No amount has
    more than so many `decimals`. The short-lived models of a cross-validation have no `margins`."""

    target: str
    base: float
    least: float
    most: float
    decimals: int
    margins: Margins | None = None

    kind: ClassVar[type[Target]] = Number
    unit: ClassVar[str] = "amount"
    has_whole_points: ClassVar[bool] = False

    @property
    def how(self) -> str:
        return (
            f"Start from {self.written(self.base)}, and add the amount of the band that holds on "
            f"each line. Keep the result within {self.written(self.least)} and "
            f"{self.written(self.most)}."
        )

    @property
    def names(self) -> list[str]:
        """Of the `answers`."""
        return ["prediction", *["low", "high"] * bool(self.margins)]

    def predicted(self, totals: np.ndarray) -> np.ndarray:
        return self._rounded(np.clip(self.base + totals, self.least, self.most))

    def answers(self, totals: np.ndarray) -> list[np.ndarray]:
        """The columns that `predict` writes."""
        predicted = self.predicted(totals)
        if not (margins := self.margins):
            return [predicted]
        places = np.searchsorted(margins.cuts, predicted)
        low = np.clip(predicted - np.take(margins.below, places), margins.floor, np.inf)
        high = np.clip(predicted + np.take(margins.above, places), -np.inf, margins.ceiling)
        return [predicted, self._rounded(low), self._rounded(high)]

    def points(self, totals: np.ndarray) -> np.ndarray:
        """The totals, as `--explain` writes them."""
        return self._rounded(totals)

    def sql(self, query: Query, card: Card) -> list[Step]:
        """The steps to `points`, and to a column for each of the `answers`, in their order."""
        card.check_whole(self.decimals)
        dialect, number, margins = query.dialect, query.dialect.number, self.margins

        def reach(amounts: tuple[float, ...], cuts: tuple[float, ...]) -> str:
            tests = (f"amount_predicted <= {number(cut)}" for cut in cuts)
            return case([*zip(tests, map(number, amounts), strict=False)], number(amounts[-1]))

        kept = dialect.greatest([f"{number(self.base)} + points", number(self.least)])
        kept = query.rounded(dialect.least(kept, number(self.most)), self.decimals)
        steps = query.added_up({"points": card.lines}, self.decimals)
        steps.append(Step("amounts", self.how, {"amount_predicted": [kept]}))
        if margins:
            low = f"amount_predicted - ({reach(margins.below, margins.cuts)})"
            low = low if margins.floor is None else dialect.greatest([low, number(margins.floor)])
            high = f"amount_predicted + ({reach(margins.above, margins.cuts)})"
            high = high if margins.ceiling is None else dialect.least(high, number(margins.ceiling))
            low, high = (query.rounded(end, self.decimals) for end in (low, high))
            ends = {"amount_low": [low], "amount_high": [high]}
            steps.append(Step("interval", f"The {COVERAGE:.0%} prediction interval.", ends))
        return steps

    @property
    def subject(self) -> str:
        """What the card is for."""
        return self.target

    @property
    def heading(self) -> str:
        """Of what is `observed`."""
        return f"mean {self.target}"

    def observed(self, truth: Target, weights: np.ndarray | None) -> float:
        """What some rows show, to be read beside their band."""
        return float(np.average(truth.y, weights=weights))

    def shown(self, observed: float) -> str:
        """To about four digits of the whole range."""
        return f"{observed:,.{decimals_for(self.most - self.least or 1, 4)}f}"

    def written(self, amount: float, sign: str = "") -> str:
        return f"{amount + 0.0:{sign},.{self.decimals}f}"

    def says(self, amount: float) -> str:
        """A band's, with its sign."""
        return self.written(amount, "+") if amount else "0"

    def lookup(self, card: Card) -> Lookup | None:
        if not (margins := self.margins):
            return None
        cuts = [*map(self.written, margins.cuts)]
        fields = {
            "prediction": [
                *(f"up to {cut}" for cut in cuts),
                f"over {cuts[-1]}" if cuts else "any",
            ],
            "from": [self.says(-reach) for reach in margins.below],
            "to": [*map(self.says, margins.above)],
        }
        ends = {"below": margins.floor, "above": margins.ceiling}
        said = " or ".join(f"{way} {end:,.15g}" for way, end in ends.items() if end is not None)
        said = said and f", which never goes {said}"
        return Lookup(f"The {COVERAGE:.0%} interval around a prediction{said}", fields)

    def validate(self) -> None:
        margins = self.margins or Margins((), (0,), (0,))
        if not len(margins.below) == len(margins.above) == len(margins.cuts) + 1:
            raise ValueError("the margins need one entry more than their cuts")
        ends = margins.floor or 0, margins.ceiling or 0
        numbers = self.base, self.least, self.most, *margins.cuts, *ends
        reaches = margins.below + margins.above
        if not all(map(isfinite, numbers + reaches)) or self.least > self.most or min(reaches) < 0:
            raise ValueError("the base, its limits and the margins must be numbers, in order")
        if not 0 <= self.decimals <= 300 or any(a >= b for a, b in pairwise(margins.cuts)):
            raise ValueError("the decimals must be from 0 to 300, and the cuts must rise")

    def _rounded(self, amounts: np.ndarray) -> np.ndarray:
        """So that 0.1 + 0.2 is 0.3."""
        return amounts.round(self.decimals) + 0.0


@dataclass(frozen=True)
class Risks:
    """Cox's model of the total: each point multiplies the hazard by exp(`slope`).

    Attributes
    ----------
    target, event : the names of the two columns.
    horizons : the times by which the card gives the risk.
    times, hazards : the cumulative hazard at a total of 0 steps to each of these at its time.
    follow_up : the last time of any training row.
    decimals : to which every risk is rounded, so that the printed table is the model.
    first_by : once it has other horizons, the time by which its bands' risks were observed.
    """

    target: str
    event: str
    horizons: tuple[float, ...]
    slope: float
    times: tuple[float, ...]
    hazards: tuple[float, ...]
    follow_up: float
    decimals: int
    first_by: float | None = None

    kind: ClassVar[type[Target]] = Survival
    unit: ClassVar[str] = "points"
    how: ClassVar[str] = ADD_UP
    has_whole_points: ClassVar[bool] = True

    def by(self, at: ArrayLike) -> Self:
        """With these horizons in place of its own."""
        horizons = tuple(np.unique(checked_times(at, self.follow_up)).tolist())
        return replace(self, horizons=horizons, first_by=self.observed_by)

    @property
    def observed_by(self) -> float:
        return self.horizons[-1] if self.first_by is None else self.first_by

    @property
    def names(self) -> list[str]:
        return ["points", *(f"risk_{self.written(time)}" for time in self.horizons)]

    def predicted(self, totals: np.ndarray) -> np.ndarray:
        return totals

    def answers(self, totals: np.ndarray) -> list[np.ndarray]:
        return [self.points(totals), *self.risks(totals, self.horizons).T]

    def points(self, totals: np.ndarray) -> np.ndarray:
        return totals.astype(int)

    def sql(self, query: Query, card: Card) -> list[Step]:
        columns = {
            f"risk_{at}": query.looked_up("points", dict(zip(card.totals, own, strict=True)))
            for at, own in enumerate(self.risks(card.totals, self.horizons).T, start=1)
        }
        comment = f"The risk by {', '.join(map(self.written, self.horizons))}, at each total."
        return [*query.added_up({"points": card.lines}), Step("risks", comment, columns)]

    def risks(self, totals: ArrayLike, at: ArrayLike) -> np.ndarray:
        """Totals x times. It is never 1, nor 0 once there has been an event. After the follow-up
        it stays as it was."""
        distinct, places = np.unique(totals, return_inverse=True)
        hazards, least = stepped(self.times, self.hazards, at), 10.0**-self.decimals
        risks = -np.expm1(-np.outer(np.exp((self.slope * distinct).clip(-50, 50)), hazards))
        return risks.clip(least * (hazards > 0), 1 - least).round(self.decimals)[places]

    @property
    def subject(self) -> str:
        return f"the event {self.event}"

    @property
    def heading(self) -> str:
        return f"risk by {self.written(self.observed_by)}"

    def observed(self, truth: Target, weights: np.ndarray | None) -> float:
        """Kaplan and Meier's; NaN unless some row was followed so long."""
        assert isinstance(truth, Survival)
        last = self.observed_by
        # All later times are alike, and so need no sorting.
        times = np.minimum(truth.time, np.nextafter(last, np.inf))
        return float(RiskSets.of(times, truth.event, weights).risk(last))

    def shown(self, observed: float) -> str:
        return f"{observed:.1%}"

    def written(self, time: float) -> str:
        return np.format_float_positional(time, trim="-")

    def says(self, points: float) -> str:
        return signed(points)

    def lookup(self, card: Card) -> Lookup:
        """Neighbouring totals with the same risks are together."""
        risks = dict(zip(card.totals, self.risks(card.totals, self.horizons).tolist(), strict=True))
        runs = [([*totals], own) for own, totals in groupby(risks, risks.__getitem__)]
        fields = {"total": [span(totals) for totals, _ in runs]}
        for at, time in enumerate(self.horizons):
            fields[f"by {self.written(time)}"] = [f"{own[at]:.{self.decimals}f}" for _, own in runs]
        by = f"by each horizon in the {self.target} column"
        return Lookup(f"The risk of {self.event} (the event) at each total, {by}", fields)

    def validate(self) -> None:
        numbers = self.slope, self.follow_up, *self.horizons, *self.times, *self.hazards
        if not all(isfinite(number) and number >= 0 for number in numbers):
            raise ValueError("the slope, times and hazards must be numbers from 0 up")
        rows = self.horizons, self.times, self.hazards
        if not all(own and [*own] == sorted(own) for own in rows) or not 0 < self.decimals < 16:
            raise ValueError("the horizons, times and hazards must rise, with 1 to 15 decimals")
        if len(self.times) != len(self.hazards):
            raise ValueError("each time needs a hazard")
        if len({*self.horizons}) < len(self.horizons) or self.horizons[-1] > self.follow_up:
            raise ValueError("the horizons must rise, and lie within the follow-up")


Readout = Amounts | Risks
