"""`rulelab.evaluate`, and its findings as tables."""

import textwrap
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.survival import Survival
from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Classes, Label, Target
from rulelab.data.values.options import counted
from rulelab.errors import InputError, blaming, unknown
from rulelab.evaluation.assessment import Assessment, rounded
from rulelab.evaluation.pairing import Pairing, check_comparable
from rulelab.reports import monitoring
from rulelab.reports.calibration import band_table, horizon_table
from rulelab.reports.cutoffs import cutoff_table
from rulelab.reports.decisions import class_notes, class_table, swap_table, swapped_table
from rulelab.reports.monitoring import Wrap, figure_cell, in_percent, writer
from rulelab.reports.verdicts import Verdict, verdicts
from rulelab.rules.drift import model_and_table
from rulelab.rules.model import RuleModel
from rulelab.text.tables import Multiline, TextTable, number

if TYPE_CHECKING:
    from rulelab.learners.base import RuleEstimator

#: The tables that only one kind of target has.
KIND_OF_TABLE: dict[str, type[Target]] = {
    **dict.fromkeys(["classes", "cutoffs", "swaps", "swapped"], Classes),
    "horizons": Survival,
}
_MOST_RULES = 30  # unless the rules' table is asked for by name
_BAND_WIDTH, _SENTENCE_WIDTH = 40, 68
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
    "OE": "observed over expected, for {}; 1 is best",
    "SLOPE": "of calibration: below 1, the probabilities are too extreme",
    "R2": "the variance explained (%); the mean of these rows would get 0",
    "MAE": "the mean size of an error",
    "RMSE": "the root mean squared error, in which large ones count more",
    "CINDEX": "the chance that, of two rows, the earlier event has the higher risk (%)",
    "IBS": "the squared error of the risks until the horizon; lower is better",
}


def evaluate(
    model: "RuleEstimator | RuleModel",
    X: Frame,
    y: ArrayLike,
    *,
    positive: Label | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    by: str | ArrayLike | None = None,
    against: "RuleEstimator | RuleModel | None" = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    at: float | Iterable[float] | None = None,
) -> "Evaluation":
    """Measure a fitted rule learner, a loaded model or a RuleModel on new labelled rows.

    `y` is as its `fit` took it. `at` has horizons for a time to an event, in place of its own.
    `positive` is the class that precision, recall, KS and the bands are about. Rows of one of the
    `groups` are one case to the intervals. `by` names a column of `X` or has a value for each row,
    and `against` is the model in use. Costs are for the `cutoffs`, in place of the model's own.
    """
    rules, table = model_and_table(model, X)
    if positive is None and len(rules.classes) == 2:
        positive = getattr(model, "positive", None)
    found = Evaluation.of(rules, table, y, positive, sample_weight, groups, at)
    if by is not None:
        cells = _cells(as_frame(X, rules.schema), by)
        found = found.segmented(cells.take(found.said.rows.places))
    if against is not None:
        with blaming("against"):
            rules, table = model_and_table(against, X)
            check_comparable(found.model, rules)
            old = Assessment.of(rules, table, y, found.positive_for(rules), sample_weight, groups)
            found = found.beside(old, "the old model")
    return found.costing(cost_fp, cost_fn)


def _cells(X: pd.DataFrame, by: str | ArrayLike) -> pd.Series:
    if isinstance(by, str):
        if by not in X:
            raise unknown("column", by, X.columns)
        return X[by]
    if np.shape(by) != (len(X),):
        raise InputError(f"by needs a column's name, or one value for each of the {len(X):,} rows")
    return pd.Series(by, name=getattr(by, "name", None) or "segment")


class Evaluation(Pairing):
    """The frames `summary`, `metrics`, `bands`, `rules` and `stability`, and where asked for
    `segments` and `against`. Classes also have `by_class`, `cutoffs`, `swaps` and `swapped`, and a
    time to an event has `horizons`. They print as tables."""

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.tables(is_text=True).values()))

    __repr__ = __str__

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [*verdicts(self)]

    @property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(self.verdicts).drop(columns="is_alarming")

    @property
    def by_class(self) -> pd.DataFrame:
        return self.decisions.by_class

    @property
    def cutoffs(self) -> pd.DataFrame:
        return self.decisions.cutoffs

    @property
    def swaps(self) -> pd.DataFrame:
        return rounded(self.decisions.swaps)

    @property
    def swapped(self) -> pd.DataFrame:
        return self.decisions.swapped

    def to_frame(self, name: str = "metrics") -> pd.DataFrame:
        """One of the tables, with the columns of its CSV."""
        frame = getattr(self, "by_class" if name == "classes" else name)
        return frame.reset_index(drop=frame.index.name is None)

    def flat(self, name: str) -> TextTable:
        """For programs: one full number a cell."""
        frame = self.to_frame(name)
        return TextTable(list(frame), frame.to_numpy(object).tolist())

    def tables(
        self, only: str | None = None, most_rules: int = _MOST_RULES, is_text: bool = False
    ) -> dict[str, TextTable]:
        """For people. In plain text, long cells are wrapped."""

        def wrap(text: str, width: int = _BAND_WIDTH) -> str | Multiline:
            return (
                Multiline(textwrap.wrap(text, width, break_on_hyphens=False)) if is_text else text
            )

        makers = {
            "summary": lambda: self._summary_table(partial(wrap, width=_SENTENCE_WIDTH), is_text),
            "against": lambda: monitoring.against_table(self),
            "swaps": lambda: swap_table(self.decisions, self.old_name),
            "swapped": lambda: swapped_table(self.decisions, self.old_name),
            "segments": lambda: monitoring.segment_table(self),
            "metrics": self._metrics_table,
            "classes": lambda: class_table(self.decisions),
            "horizons": lambda: horizon_table(self),
            "bands": lambda: band_table(self.forecast),
            "cutoffs": lambda: cutoff_table(self.said, self.decisions.head, self.costs),
            "rules": lambda: monitoring.rule_table(self, None if only else most_rules, wrap),
            "stability": self._stability_table,
        }
        unasked = ["swapped", *["against", "swaps"] * (not self.old), *["segments"] * (not self.by)]
        unasked += [name for name, kind in KIND_OF_TABLE.items() if kind is not self.model.kind]
        names = [only] if only else [name for name in makers if name not in unasked]
        return {name: makers[name]() for name in names}

    @property
    def _rows(self) -> str:
        said = self.said
        rows = counted(len(said.actual), "weighted row" if said.weights is not None else "row")
        groups = said.rows.groups
        return rows if groups is None else f"{rows} in {counted(groups.max() + 1, 'group')}"

    def _summary_table(self, wrap: Wrap, is_text: bool) -> TextTable:
        rows = [[topic, verdict, wrap(figures)] for topic, verdict, figures, _ in self.verdicts]
        header = [] if is_text else ["topic", "verdict", "figures"]
        return TextTable(header, rows, f"Summary of {self._rows}, with 95% intervals")

    def _metrics_table(self) -> TextTable:
        rows, notes, forecast = [], [], self.forecast
        is_averaged = self.model.classes and self.said.target.positive is None
        whose = "a class" if is_averaged else forecast.subject
        for measure in self.measures:
            (value, low, high), write = self.metrics.loc[measure.name], writer(self, measure)
            text = _MEANINGS.get(measure.name) if measure.is_built_in else None
            meaning = text.format(whose) if text else measure.title
            figures = figure_cell(write, value), figure_cell(write, low, high)
            rows.append([measure.name, *figures, meaning])
        if self.model.classes:
            notes = class_notes(self.decisions, self.model.decision, self.measures)
        if self.metrics["value"].hasnans:
            notes.append(
                f"A figure is empty where the rows or their predictions lack {forecast.needs}."
            )
        header = ["metric", "value", "95% interval", "meaning"]
        return TextTable(header, rows, f"Measures on {self._rows}", notes)

    def _stability_table(self) -> TextTable:
        named = self.stability.astype(object).fillna({"column": "(the score)"})
        rows = [
            [column, number(psi), verdict, band, *map(in_percent, shares)]
            for column, psi, verdict, band, *shares in named.itertuples(index=False)
        ]
        notes = [
            "PSI: the population stability index. From 0.1 is some shift, from 0.25 a large one."
        ]
        if self.model.profile is None:
            notes.append("The model has no profile of its training columns. Fit it again for one.")
        header = ["column", "PSI", "verdict", "band that moved most", "then", "now"]
        return TextTable(header, rows, "Stability against training", notes)
