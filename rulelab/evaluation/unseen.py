"""The figures of a validation, from the answers that each fold's model gave for its test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.evaluation.aims import Limit, MinPrecision
from rulelab.evaluation.cutoffs import flagging_as_many
from rulelab.evaluation.leading import heading, leading_measures, leading_notes, leading_sentence
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.method import RuleMethod
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.recurrence import recurrence
from rulelab.evaluation.yardsticks import Yardsticks
from rulelab.learners.base import RuleEstimator
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate, Interval, interval_of, pooled
from rulelab.text.controls import harmless
from rulelab.text.decimals import decimals_for
from rulelab.text.markup import joined, tag
from rulelab.text.tables import Marked, TextTable

Folds = Sequence[Prediction[Any]]


class Rivals(NamedTuple):
    """What the `yardsticks` predicted for the test rows."""

    yardsticks: Yardsticks[Target]
    strong: Folds
    constants: Mapping[str, np.ndarray]


def _over_folds(measure: Measure, rows: Task[Target], folds: Folds) -> Estimate | None:
    """Of all tested `rows` together; or, if it ranks, the mean over the folds by their weight."""
    whole = Prediction.joined(rows, folds)
    if not measure.ranks:
        return measure.estimate(whole)
    ends = np.cumsum([fold.rows.n_rows for fold in folds])
    return pooled([*map(measure.estimate, folds)], np.split(whole.each, ends[:-1]))


def _figures(measures: Sequence[Measure], rows: Task[Target], folds: Folds) -> dict[str, Interval]:
    # As groups of one, the rows of a rare class get Student's t, which so few of them need.
    cases = np.arange(rows.n_rows) if rows.groups is None else rows.groups
    return {
        measure.name: found.interval(cases if measure.ranks else rows.groups)
        for measure in measures
        if (found := _over_folds(measure, rows, folds))
    }


def _gap(measure: Measure, rows: Task[Target], ahead: Folds, behind: Folds) -> Interval | None:
    """It is paired, so it is surer than the two intervals suggest."""
    a, b = (_over_folds(measure, rows, folds) for folds in (ahead, behind))
    gap = interval_of(a and b and a.less(b), rows.groups)
    is_uncertain = 1e-5 < gap.high - gap.low < np.inf
    widest = np.ptp(a.bounds) if a and a.bounds else np.inf
    return Interval(*np.clip(gap, -widest, widest).tolist()) if is_uncertain else None


def _constant(
    measures: Sequence[Measure], rows: Task[Target], predicted: np.ndarray
) -> dict[str, Interval]:
    said = Prediction(rows, predicted, np.zeros((rows.n_rows, len(rows.target.texts))))
    figures = {m.name: m.interval(said) for m in measures}
    for measure in (m for m in measures if m.ranks or m.name in ("SHARE", "RECALL", "R2")):
        figures[measure.name] = Interval(*[figures[measure.name].value] * 3)  # on any rows
    return figures


@dataclass(frozen=True, eq=False)
class Validation:
    """What a method made of rows that it did not see.

    Attributes
    ----------
    figures : by model and then by metric, a value with its 95% interval. The method comes first.
        `COST` is for a row, `MAE` is in the target's units, and the others are times 100.
    gap : the `yardstick`'s figure by the main `metric`, less the method's.
    splits : how the rows were split, in words.
    models : the model of each fold.
    lead : the main figures in words, where they take the place of accuracy.
    is_of_given_rules : whether the rules were given, and so may have seen the test rows.
    said : what the folds' models predicted for their test rows.
    """

    method: str
    figures: dict[str, dict[str, Interval]]
    gap: Interval | None
    splits: str
    notes: Sequence[str]
    models: Sequence[RuleModel] = field(repr=False)
    lead: str = ""
    is_of_given_rules: bool = False
    metric: str = "AUC"
    yardstick: str = Yardsticks.subject
    said: Prediction[Target] | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        method: RuleMethod,
        rows: Task[Any],
        own: Folds,
        rivals: Rivals,
        splits: str,
        notes: Sequence[str],
    ) -> "Validation":
        """`rows` are the test rows of each fold in turn. No row is in two."""
        name, aim, costs = type(method.learner).__name__, method.aim, method.costs
        usual = [MEASURES[each] for each in rows.target.validated_by]
        leading, (beside, strong, constants) = leading_measures(rows, aim), rivals
        measures = leading + usual + ([Measure("COST", "", costs.of_a_row)] if costs else [])
        if isinstance(aim, Limit):
            strong = [flagging_as_many(*pair, aim) for pair in zip(strong, own, strict=True)]
        both = {name: own, beside.name: strong}
        figures = {model: _figures(measures, rows, folds) for model, folds in both.items()}
        notes = [*notes, *(leading_notes(rows, aim, own) if leading else ())]
        got = figures[name].get("PRECISION")
        if isinstance(aim, MinPrecision) and got and got.high < 100 * aim.precision:
            notes.append("The precision falls short of the aim: the training rows overstate it.")
        if not figures[name]:
            raise InputError(beside.untested)
        if (main := usual[0]).name not in figures[name]:
            notes.append(f"There is no {heading(main.name)}, as {beside.untested}.")
        gap = _gap(main, rows, strong, own)
        models = [rules for fold in own if (rules := fold.model.rules) is not None]
        figures |= {label: _constant(measures, rows, each) for label, each in constants.items()}
        lead = leading_sentence(figures[name]) if leading else ""
        validation = cls(name, figures, gap, splits, notes, models, lead)
        said = Prediction.joined(rows, own)
        return replace(validation, metric=main.name, yardstick=beside.subject, said=said)

    @property
    def auc(self) -> Interval | None:
        return self.figures[self.method].get("AUC")

    @property
    def accuracy(self) -> Interval | None:
        return self.figures[self.method].get("ACC")

    @property
    def r2(self) -> Interval | None:
        return self.figures[self.method].get("R2")

    @property
    def mae(self) -> Interval | None:
        return self.figures[self.method].get("MAE")

    @property
    def cindex(self) -> Interval | None:
        return self.figures[self.method].get("CINDEX")

    @property
    def cost(self) -> Interval | None:
        return self.figures[self.method].get("COST")

    def recurrence(self, model: RuleEstimator | RuleModel, X: Frame) -> np.ndarray:
        """For each rule of a fitted learner or a RuleModel, in how many folds its like recurred."""
        model = model if isinstance(model, RuleModel) else model.rules_
        return recurrence(model, self.models, as_frame(X, model.schema))

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (name, metric, *interval)
            for name, figures in self.figures.items()
            for metric, interval in figures.items()
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high"])

    @property
    def _metrics(self) -> list[str]:
        """Those that are shown."""
        return [name for name in self.figures[self.method] if name != "ACC" or not self.lead]

    def _texts(self, model: str, metric: str) -> tuple[str, str]:
        errors = [own["MAE"].value for own in self.figures.values() if "MAE" in own]
        digits = MEASURES["MAE"].sized(errors).digits
        return _written(metric, self.figures[model].get(metric), digits)

    def shown(self, model: str) -> dict[str, str]:
        """A model's values as text, by their headings."""
        return {heading(m): self._texts(model, m)[0] for m in self._metrics}

    def table(self) -> TextTable:
        """Each value with its interval. In HTML, the method's are bold."""

        def cell(model: str, text: str, ends: str = "") -> Marked:
            value = tag("span", text, kind="best" * (model == self.method))
            if not ends:
                return Marked(harmless(text), value)
            return Marked(f"{text} ({ends})", joined([value, " ", tag("small", f"({ends})")]))

        rows = [
            [cell(model, model), *(cell(model, *self._texts(model, m)) for m in self._metrics)]
            for model in self.figures
        ]
        return TextTable(["", *self.shown(self.method)], rows)

    @property
    def verdict(self) -> str:
        """The price of a readable model, as a sentence."""
        if self.gap is None:
            return ""
        value, low, high = self.gap
        theirs = f"{self.yardstick}'s {heading(self.metric)}"
        if abs(value) < 0.05:
            return f"{theirs} is the same."
        side = "higher" if value > 0 else "lower"
        gap = f"{theirs} is {abs(value):.1f} points {side}"
        if low <= 0 <= high:
            return f"{gap}, which is within chance."
        return f"{gap} ({min(abs(low), abs(high)):.1f} to {max(abs(low), abs(high)):.1f})."

    def __str__(self) -> str:
        ending = "\n".join(filter(None, [self.verdict, *self.notes]))
        how = "Cross-validated, for the given rules" if self.is_of_given_rules else "On unseen rows"
        title = f"{how} ({self.splits}), with 95% intervals:"
        return harmless("\n\n".join(filter(None, [title, str(self.table()), ending])))


def _written(metric: str, interval: Interval | None, digits: int) -> tuple[str, str]:
    """The `digits` are for a figure in the target's units."""
    if interval is None or np.isnan(interval.value):
        return "", ""
    if metric == "COST":
        digits = decimals_for(interval.high, 3)
    if metric in ("COST", "MAE"):
        value, low, high = (f"{end:,.{digits}f}" for end in interval)
    else:
        low, high = (f"{end:z.1f}" for end in interval[1:])
        value = f"{interval.value:z.{2 if 99.95 <= interval.value < 100 - 1e-9 else 1}f}%"
    return value, f"{low} to {high}" if interval.low < interval.high else ""
