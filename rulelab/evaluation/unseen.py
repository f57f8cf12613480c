"""The figures of a validation, from the answers that each fold's model gave for its test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rulelab.data.table import Frame, as_frame
from rulelab.data.task import Task
from rulelab.evaluation.aims import Costs, Limit, MinPrecision
from rulelab.evaluation.cutoffs import flagging_as_many
from rulelab.evaluation.leading import heading, leading_measures, leading_notes, leading_sentence
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.evaluation.method import RuleMethod
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.recurrence import recurrence
from rulelab.learners.base import RuleLearner
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate, Interval, interval_of, pooled
from rulelab.text.controls import harmless
from rulelab.text.markup import joined, tag
from rulelab.text.tables import Marked, TextTable

BOOSTING = "gradient boosting"


def _over_folds(measure: Measure, rows: Task, folds: Sequence[Prediction]) -> Estimate | None:
    """Of all tested `rows` together; or, if it ranks, the mean over the folds by their weight."""
    whole = Prediction.joined(rows, folds)
    if not measure.ranks:
        return measure.estimate(whole)
    ends = np.cumsum([fold.rows.n_rows for fold in folds])
    return pooled([*map(measure.estimate, folds)], np.split(whole.each, ends[:-1]))


def _figures(
    measures: Sequence[Measure], rows: Task, folds: Sequence[Prediction]
) -> dict[str, Interval]:
    # As groups of one, the rows of a rare class get Student's t, which so few of them need.
    cases = np.arange(rows.n_rows) if rows.groups is None else rows.groups
    return {
        measure.name: found.interval(cases if measure.ranks else rows.groups)
        for measure in measures
        if (found := _over_folds(measure, rows, folds))
    }


def _gap(
    measure: Measure, rows: Task, ahead: Sequence[Prediction], behind: Sequence[Prediction]
) -> Interval | None:
    """It is paired, so it is surer than the two intervals suggest."""
    a, b = (_over_folds(measure, rows, folds) for folds in (ahead, behind))
    gap = interval_of(a and b and a.less(b), rows.groups)
    is_uncertain = 1e-5 < gap.high - gap.low < np.inf
    return Interval(*np.clip(gap, -100, 100).tolist()) if is_uncertain else None


def _constants(
    measures: Sequence[Measure], rows: Task, costs: Costs | None
) -> dict[str, dict[str, Interval]]:
    """Always the commonest class, and always the cheapest if that is another."""
    sizes, found = rows.target.sizes(rows.weights), {}
    at_risk = sizes * (costs.at_risk(rows) if costs else 1)
    for head in (sizes.argmax(), at_risk.argmax()):
        said = Prediction(rows, np.full(rows.n_rows, head), np.zeros((rows.n_rows, len(sizes))))
        figures = {m.name: m.interval(said) for m in measures}
        for measure in (m for m in measures if m.ranks or m.name in ("SHARE", "RECALL")):
            figures[measure.name] = Interval(*[figures[measure.name].value] * 3)  # on any rows
        found[f"always {rows.target.texts[head]}"] = figures
    return found


@dataclass(frozen=True, eq=False)
class Validation:
    """What a method made of rows that it did not see.

    Attributes
    ----------
    figures : by model and then by metric, a value with its 95% interval. The method comes first.
        `COST` is for a row, and the others are times 100.
    gap : gradient boosting's AUC less the method's.
    splits : how the rows were split, in words.
    models : the model of each fold.
    lead : the main figures in words, where they take the place of accuracy.
    is_of_given_rules : whether the rules were given, and so may have seen the test rows.
    """

    method: str
    figures: dict[str, dict[str, Interval]]
    gap: Interval | None
    splits: str
    notes: Sequence[str]
    models: Sequence[RuleModel] = field(repr=False)
    lead: str = ""
    is_of_given_rules: bool = False

    @classmethod
    def of(
        cls,
        method: RuleMethod,
        rows: Task,
        own: Sequence[Prediction],
        yardstick: Sequence[Prediction],
        splits: str,
        notes: Sequence[str],
    ) -> "Validation":
        """`rows` are the test rows of each fold in turn. No row is in two."""
        name, aim, costs = type(method.learner).__name__, method.aim, method.costs
        usual = [MEASURES[each] for each in rows.target.validated_by]
        leading = leading_measures(rows, aim)
        measures = leading + usual + ([Measure("COST", "", costs.of_a_row)] if costs else [])
        if isinstance(aim, Limit):
            yardstick = [flagging_as_many(*pair, aim) for pair in zip(yardstick, own, strict=True)]
        both = {name: own, BOOSTING: yardstick}
        figures = {model: _figures(measures, rows, folds) for model, folds in both.items()}
        notes = [*notes, *(leading_notes(rows, aim, own) if leading else ())]
        got = figures[name].get("PRECISION")
        if isinstance(aim, MinPrecision) and got and got.high < 100 * aim.precision:
            notes.append("The precision falls short of the aim: the training rows overstate it.")
        if "AUC" not in figures[name]:
            notes.append("There is no AUC, as no fold tests on more than one class.")
        gap, models = _gap(usual[0], rows, yardstick, own), [fold.model.rules for fold in own]
        figures |= _constants(measures, rows, costs)
        lead = leading_sentence(figures[name]) if leading else ""
        return cls(name, figures, gap, splits, notes, [m for m in models if m is not None], lead)

    @property
    def auc(self) -> Interval | None:
        return self.figures[self.method].get("AUC")

    @property
    def accuracy(self) -> Interval:
        return self.figures[self.method]["ACC"]

    @property
    def cost(self) -> Interval | None:
        return self.figures[self.method].get("COST")

    def recurrence(self, model: RuleLearner | RuleModel, X: Frame) -> np.ndarray:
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

    def shown(self, model: str) -> dict[str, str]:
        """A model's values as text, by their headings."""
        own = self.figures[model]
        return {heading(m): _written(m, own.get(m))[0] for m in self._metrics}

    def table(self) -> TextTable:
        """Each value with its interval. In HTML, the method's are bold."""

        def cell(model: str, text: str, ends: str = "") -> Marked:
            value = tag("span", text, kind="best" * (model == self.method))
            if not ends:
                return Marked(harmless(text), value)
            return Marked(f"{text} ({ends})", joined([value, " ", tag("small", f"({ends})")]))

        rows = [
            [cell(model, model), *(cell(model, *_written(m, own.get(m))) for m in self._metrics)]
            for model, own in self.figures.items()
        ]
        return TextTable(["", *self.shown(self.method)], rows)

    @property
    def verdict(self) -> str:
        """The price of a readable model, as a sentence."""
        if self.gap is None:
            return ""
        value, low, high = self.gap
        if abs(value) < 0.05:
            return "Gradient boosting's AUC is the same."
        side = "higher" if value > 0 else "lower"
        gap = f"Gradient boosting's AUC is {abs(value):.1f} points {side}"
        if low <= 0 <= high:
            return f"{gap}, which is within chance."
        return f"{gap} ({min(abs(low), abs(high)):.1f} to {max(abs(low), abs(high)):.1f})."

    def __str__(self) -> str:
        ending = "\n".join(filter(None, [self.verdict, *self.notes]))
        how = "Cross-validated, for the given rules" if self.is_of_given_rules else "On unseen rows"
        title = f"{how} ({self.splits}), with 95% intervals:"
        return harmless("\n\n".join(filter(None, [title, str(self.table()), ending])))


def _written(metric: str, interval: Interval | None) -> tuple[str, str]:
    if interval is None or np.isnan(interval.value):
        return "", ""
    if metric == "COST":
        digits = max(0, 2 - int(np.floor(np.log10(interval.high))))
        value, low, high = (f"{end:,.{digits}f}" for end in interval)
    else:
        low, high = (f"{end:.1f}" for end in interval[1:])
        value = f"{interval.value:.{2 if 99.95 <= interval.value < 100 - 1e-9 else 1}f}%"
    return value, f"{low} to {high}" if interval.low < interval.high else ""
