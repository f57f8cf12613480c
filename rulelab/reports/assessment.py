"""`rulelab.evaluate`, and its findings as tables."""

from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.table import Frame
from rulelab.data.target import Label
from rulelab.data.values.options import counted
from rulelab.errors import listing
from rulelab.evaluation.assessment import Assessment
from rulelab.evaluation.measures import OF_ONE_CLASS
from rulelab.rules.drift import model_and_table
from rulelab.rules.model import RuleModel
from rulelab.text.tables import Shown, TextTable, number

if TYPE_CHECKING:
    from rulelab.learners.base import RuleLearner

_MOST_RULES = 30  # unless the rules' table is asked for by name
_MEANINGS = {
    "AUC": "the chance that a row of a class outranks one of another (%)",
    "GINI": "twice the AUC, less 100",
    "KS": "the widest gap between the scores of {} and the rest (%)",
    "BRIER": "the squared error of the probabilities; lower is better",
    "ACC": "rows predicted rightly (%)",
    "PRECISION": "of the rows predicted as {}, those that are (%)",
    "RECALL": "of the rows of {}, those found (%)",
    "F1": "the harmonic mean of precision and recall for {} (%)",
    "PRAUC": "the average precision for {} (%)",
}


def evaluate(
    model: "RuleLearner | RuleModel",
    X: Frame,
    y: ArrayLike,
    *,
    positive: Label | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> "Evaluation":
    """Measure a fitted rule learner, a loaded model or a RuleModel on new labelled rows.

    `positive` is the class that precision, recall, KS and the bands are about. Rows of one of the
    `groups` are one case to the intervals.
    """
    rules, table = model_and_table(model, X)
    if positive is None and len(rules.classes) == 2:
        positive = getattr(model, "positive", None)
    return Evaluation.of(rules, table, y, positive, sample_weight, groups)


class Evaluation(Assessment):
    """The frames `metrics`, `bands`, `by_class`, `rules` and `stability`, which print as tables."""

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.tables().values()))

    __repr__ = __str__

    def to_frame(self, name: str = "metrics") -> pd.DataFrame:
        """One of the tables, with the columns of its CSV."""
        frame = getattr(self, "by_class" if name == "classes" else name)
        return frame.reset_index(drop=frame.index.name is None)

    def flat(self, name: str) -> TextTable:
        """For programs: one full number a cell."""
        frame = self.to_frame(name)
        return TextTable(list(frame), frame.to_numpy(object).tolist())

    def tables(self, most_rules: int | None = _MOST_RULES) -> dict[str, TextTable]:
        """For people."""
        return {
            "metrics": self._metrics_table(),
            "classes": self._class_table(),
            "bands": self._band_table(),
            "rules": self._rule_table(most_rules),
            "stability": self._stability_table(),
        }

    def _metrics_table(self) -> TextTable:
        said, rows = self.said, []
        whose = "a class" if said.target.positive is None else f"class {self.classes[self.focus]}"
        for measure in self.measures:
            value, low, high = self.metrics.loc[measure.name]
            digits = 1 if measure.percent else measure.digits
            text = _MEANINGS.get(measure.name) if measure.is_built_in else None
            bounds = Shown(f"{low:z.{digits}f} to {high:z.{digits}f}") if low == low else None
            meaning = text.format(whose) if text else measure.title
            rows.append([measure.name, number(value, digits), bounds, meaning])
        usual, share = self.baseline
        notes = [f"{self.model.decision} Always answering {usual} would get {share:.1%} right."]
        if self.is_training:
            notes.append("These seem to be the training rows, which flatter the model.")
        built_in = [measure.name for measure in self.measures if measure.is_built_in]
        averaged = [name for name in built_in if name in ("KS", *OF_ONE_CLASS)]
        if averaged and said.target.positive is None:
            names = " and ".join(filter(None, [listing(averaged[:-1]), averaged[-1]]))
            means = "are plain means" if averaged[1:] else "is a plain mean"
            notes.append(f"{names} {means} over the classes.")
        if self.metrics["value"].hasnans:
            notes.append(
                "A figure is empty where no row has, or is predicted, a class that it needs."
            )
        rows_are = "weighted row" if said.weights is not None else "row"
        title = f"Measures on {counted(len(said.actual), rows_are)}"
        if said.rows.groups is not None:
            title += f" in {counted(said.rows.groups.max() + 1, 'group')}"
        return TextTable(["metric", "value", "95% interval", "meaning"], rows, title, notes)

    def _class_table(self) -> TextTable:
        rows = [
            [name, _count(size), _count(called), *map(_percent, figures)]
            for name, size, called, *figures in self.by_class.itertuples(index=False)
        ]
        header = ["class", "rows", "predicted", "precision", "recall", "AUC", "KS"]
        return TextTable(header, rows, "Each class against the rest")

    def _band_table(self) -> TextTable:
        rows = [
            [
                _range(band["from"], band["to"]),
                _count(band["rows"]),
                *map(_percent, (band["predicted"], band["rate"])),
                _range(band["low"], band["high"]),
                number(band["lift"], 1),
                *map(_percent, (band["share_so_far"], band["gain"])),
            ]
            for band in self.bands.to_dict("records")
        ]
        name = self.classes[self.focus]
        header = ["probability", "rows", "predicted", "actual", "95% interval", "lift"]
        note = (
            f"lift: the actual rate over that of all rows. gain: the share of all of class {name} "
            "that is in this band or a higher one."
        )
        title = f"Calibration and gains, by the probability of class {name}"
        return TextTable([*header, "rows so far", "gain"], rows, title, [note])

    def _rule_table(self, most: int | None) -> TextTable:
        rows = [
            [
                place,
                rule["rule"],
                rule["class"],
                *(_percent(rule[key]) for key in ("share_then", "share", "rate_then", "rate")),
                _range(rule["low"], rule["high"]),
                ("higher" if rule["rate"] > rule["rate_then"] else "lower") * rule["changed"],
            ]
            for place, rule in enumerate(self.rules[:most].to_dict("records"), start=1)
        ]
        own = "is the first to hold for" if self.model.combination.is_list else "holds for"
        notes = [
            f"rows: the share that the rule {own}. rate: the share of its class among them. "
            "change: named where it is beyond chance."
        ]
        if self.said.weights is not None:
            notes.append("The figures are weighted; those of training only if the fit was.")
        if len(rows) < len(self.model):
            notes.append(f"The first {most} of {len(self.model):,}. `--table rules` has them all.")
        header = ["#", "if", "class", "rows then", "now", "rate then", "now", "95% interval"]
        return TextTable([*header, "change"], rows, "The rules, in training and now", notes)

    def _stability_table(self) -> TextTable:
        named = self.stability.astype(object).fillna({"column": "(the score)"})
        rows = [
            [column, number(psi), verdict, band, *map(_percent, shares)]
            for column, psi, verdict, band, *shares in named.itertuples(index=False)
        ]
        notes = [
            "PSI: the population stability index. From 0.1 is some shift, from 0.25 a large one."
        ]
        if self.model.profile is None:
            notes.append("The model has no profile of its training columns. Fit it again for one.")
        header = ["column", "PSI", "verdict", "band that moved most", "then", "now"]
        return TextTable(header, rows, "Stability against training", notes)


def _count(rows: float) -> Shown:
    return Shown(f"{rows:,.0f}")


def _percent(share: float) -> Shown | None:
    return Shown(f"{share:.1%}") if share == share else None


def _range(low: float, high: float) -> Shown | None:
    ends = dict.fromkeys(f"{100 * end:.1f}" for end in (low, high))
    return Shown(" to ".join(ends) + "%") if low == low else None
