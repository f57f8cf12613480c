"""Subgroups that hold up on rows the search never saw. See docs/discover.md."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.files.outcome import check_question
from rulelab.data.table import Frame
from rulelab.data.target import Label
from rulelab.discovery import sentences
from rulelab.discovery.arguments import complete_rows
from rulelab.discovery.confirmation import Tested, confirmed, held_out_tests
from rulelab.discovery.outcomes import Effect
from rulelab.discovery.problem import Arguments
from rulelab.discovery.question import Question
from rulelab.discovery.results import (
    AnySubgroup,
    EffectSubgroup,
    HazardSubgroup,
    MeanSubgroup,
    Subgroup,
)
from rulelab.discovery.search import SubgroupSearch
from rulelab.discovery.tables import cells, indented, method_notes
from rulelab.errors import InputError, listing
from rulelab.learners.parameters import Cap, Count, Horizons, Seed, check
from rulelab.progress import tracked
from rulelab.rules.model import RuleModel
from rulelab.text.markup import for_notebook, html_table, small_print, tag
from rulelab.text.tables import TextTable

_TOP = 5


@dataclass(frozen=True, eq=False)
class Discovery:
    """The confirmed subgroups, target by target in the order found, each followed by its cores.

    Attributes
    ----------
    rules : the same subgroups as a model, for `rules.covers(X)`.
    targets : the classes or arms searched; `too_small`, those of them with too few rows to judge.
    held_out : the positions of the held-out rows, among those that have an outcome.
    tested : how many subgroups were tested there.
    summary, notes : the outcome in plain words, and what was assumed on the way.
    """

    subgroups: tuple[AnySubgroup, ...]
    rules: RuleModel
    targets: tuple[Label, ...]
    too_small: tuple[Label, ...]
    held_out: np.ndarray
    tested: int
    summary: str
    notes: tuple[str, ...]
    question: Question = Question()  # noqa: RUF009  (it is frozen, and old pickles need it here)

    def __len__(self) -> int:
        return len(self.subgroups)

    def __iter__(self) -> Iterator[AnySubgroup]:
        return iter(self.subgroups)

    def to_frame(self) -> pd.DataFrame:
        """A row for each subgroup, as `rulelab discover --format csv` prints it."""
        kinds: dict[str, type[AnySubgroup]] = {
            "class": Subgroup,
            "effect": EffectSubgroup,
            "hazard": HazardSubgroup,
        }
        columns = kinds.get(self.question.kind, MeanSubgroup).COLUMNS
        frame = pd.DataFrame([s.record() for s in self], columns=columns)
        if self.question.kind == "effect" and len(self.targets) > 1:
            frame["arm"] = [s.rule.label for s in self]
        return frame

    def __repr__(self) -> str:
        if not self:
            return "\n\n".join([self.summary, *self.notes])
        return str(indented(self.table()))

    def _repr_html_(self) -> str:
        table = self.table()
        grid = html_table(table) if self else small_print(table.notes)
        return for_notebook(tag("p", table.title), grid)

    def table(self) -> TextTable:
        """As people read it, with the summary and the notes."""
        counts = sum(self.rules.class_counts), len(self.held_out), self.tested
        notes = [*method_notes(self.subgroups, self.question, *counts), *self.notes]
        header, rows = cells(self.subgroups, self.question, len(self.targets))
        return TextTable(header, rows, self.summary, notes if self else self.notes)


def discover(
    X: Frame,
    y: ArrayLike,
    *,
    positive: object = None,
    numeric: bool | None = None,
    event: ArrayLike | None = None,
    at: Horizons = None,
    lower: bool = False,
    treatment: ArrayLike | None = None,
    control: object = None,
    model: object = None,
    prediction: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    top: Cap = None,
    max_length: Count = 3,
    max_cuts: Count = 255,
    keep_duplicates: bool = False,
    random_state: Seed = 0,
) -> Discovery:
    """Search some of the rows for subgroups that stand out, and test them on the others.

    Parameters
    ----------
    positive : the class of interest. By default the rarer of two classes, or each of more. With a
        treatment, it is yes, true or 1 if the other class is its opposite.
    numeric : whether y is a quantity. By default it is if it has floats that are not whole, or
        over 20 different Decimals that are not all whole.
    event, at : 1 where y is the time of an event, and 0 where the row was censored then; and the
        horizon by which risks are shown. Or else y holds both, as for `SurvivalScorecard`.
    lower : seek a lower share, mean, hazard, loss or effect, not a higher one.
    treatment, control : each row's arm in an experiment, and the arm to compare the others with.
        The subgroups are then those in which an arm does more to y than elsewhere.
    model, prediction : a fitted model or its file, or else its prediction for each row. The
        subgroups are then those in which it predicts y worse than elsewhere.
    sample_weight : how much each row counts. Only the ratios matter, as with a survey's weights.
    groups : rows with one value, such as a customer's, stay together and count as one case. By
        default, an identifier that repeats.
    top : the most subgroups to report, cores included. By default 5, or the number of classes or
        arms searched if higher.
    max_length : the most conditions in a subgroup.
    max_cuts : the most cut points tried in a numeric column, before they are rounded.
    keep_duplicates : take the rows for separate cases, whatever repeats.
    random_state : seeds the split.
    """
    check(discover, locals())
    if control is not None and treatment is None:
        raise InputError("--control names an arm, so it needs --treatment")
    given = {"treatment": treatment, "prediction": prediction, "sample_weight": sample_weight}
    X, columns = complete_rows(X, model, y=y, event=event, groups=groups, **given)
    check_question(positive, numeric and "event" in columns, columns.get("event"), at is not None)
    asked = Arguments(
        X, columns, positive, numeric, at, lower, control, keep_duplicates, random_state
    )
    question, task, heads, split, outcomes = asked.problem()
    notes, top = asked.notes, top or max(_TOP, len(outcomes))

    search = SubgroupSearch(task.subset(split.searched), max_length, max_cuts, len(outcomes))
    each = min(top, math.ceil(top / len(outcomes)) + 1)
    noun = "arm" if question.kind == "effect" else "class"
    tested: list[Tested] = []
    for outcome in tracked(outcomes, noun):
        tested += held_out_tests(outcome, search.proposals(outcome, each), task.table)
    # Every target's first subgroup comes before any second one, and large classes come first.
    sizes = dict(zip(heads.labels, heads.counts, strict=True))
    passed = confirmed(sorted(tested, key=lambda t: (t.path[-1], -sizes[t.outcome.label])))
    if len(passed) > top:
        notes.append(f"{len(passed) - top} more held up. Raise --top to see them.")
    shown = sorted(passed[:top], key=lambda t: (outcomes.index(t.outcome), t.path))
    headed = task.with_target(heads)
    rules = RuleModel.counted([t.rule for t in shown], headed, "averaged-probabilities")
    places = {(t.outcome, t.path): place for place, t in enumerate(shown)}
    parents = [places.get((t.outcome, t.path[:-1])) for t in shown]
    subgroups = tuple(
        replace(t.outcome.subgroup(rule, t.inside, t.scope, t.p), parent=parent)
        for t, rule, parent in zip(shown, rules, parents, strict=True)
    )

    bare = [o for o in outcomes if not any(t.outcome is o for t in passed)]
    small = [o.label for o in bare if o.is_too_small()]
    if small and (shown or len(small) < len(outcomes)):
        notes.append(f"Too few rows to confirm a subgroup for: {listing(small)}.")
    if shown and (plain := [o.label for o in bare if o.label not in small]):
        notes.append(f"No subgroup held up for: {listing(plain)}.")
    if not question.unbalanced:
        effects = [o for o in bare if isinstance(o, Effect) and o.label not in small]
        notes += [sentences.overall_effect(outcome, question) for outcome in effects]
    notes += sentences.swamped(subgroups, question)
    labels = tuple(outcome.label for outcome in outcomes)
    if len(small) == len(outcomes):
        summary = sentences.too_small(question, outcomes, split)
    else:
        summary = sentences.held_up(subgroups, len(tested), question.subject(labels))
    held_out = np.sort(task.places[split.held_out])
    return Discovery(
        subgroups, rules, labels, tuple(small), held_out, len(tested), summary, (*notes,), question
    )
