"""From the arguments of `discover` to its outcomes, and the rows on which they are judged."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.cases import COPIES, Cases
from rulelab.data.grouping import grouped
from rulelab.data.order import canonical
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target, as_numbers
from rulelab.data.task import Role, Task, U
from rulelab.data.values.identifiers import kept
from rulelab.data.values.labels import meaning
from rulelab.discovery import arms, losses
from rulelab.discovery.arguments import survival_of, target_of
from rulelab.discovery.holdout import Holdout, held_out_rows
from rulelab.discovery.outcomes import Effect, Hazard, Mean, Rate, Share
from rulelab.discovery.question import Question, QuestionKind
from rulelab.engine.binning import by_round_numbers
from rulelab.errors import InputError, listing, warn
from rulelab.learners.parameters import Horizons

_CUTS = 7  # of a numeric column: enough for its trend, and few enough to leave each bin many rows


class Problem(NamedTuple):
    """`heads` are what its rules speak for: the classes, the arms, or just a number's name."""

    question: Question
    task: Task[Target]
    heads: Classes
    split: Holdout
    outcomes: list[Mean]


@dataclass
class Arguments:
    """The arguments of `discover`, for the rows that have all that the question needs."""

    X: pd.DataFrame
    columns: dict[str, pd.Series]  # y, and those of the other arguments that give one for each row
    positive: object
    numeric: bool | None
    at: Horizons
    lower: bool
    control: object
    keep_duplicates: bool
    seed: int
    notes: list[str] = field(default_factory=list)

    def problem(self) -> Problem:
        if "event" in self.columns:
            y, event = self.columns["y"], self.columns.pop("event")
            return self._of_events(self._task(survival_of(y, event, self.at)))
        task = self._task(target_of(self.columns["y"], self.numeric, self.positive))
        target, predictions = task.target, self.columns.get("prediction")
        if not isinstance(target, Classes):
            if predictions is not None:
                predicted = as_numbers(predictions, "the predictions")
                return self._of_loss(task, *losses.absolute_error(target.y, predicted))
            if not np.ptp(target.y):
                raise _nothing_differs(f"the value {target.y[0]:g}")
            if "treatment" in self.columns:
                return self._of_arms(task, f"the mean of {target.name}")
            return self._of_number(task, "number", f"mean of {target.name}")
        if predictions is not None:
            return self._of_loss(task, *losses.class_loss(target.about(self.positive), predictions))
        heads = self._heads(target)
        if "treatment" not in self.columns:
            split = held_out_rows(task, self.seed, self.notes)
            shares = [Share(target.labels[h], target.y == h, self._sign, split) for h in heads]
            return Problem(self._question(split, "class", "", True), task, target, split, [*shares])
        if len(heads) > 1:
            raise InputError(
                f"name the class that the treatment should move, by --positive, or pass "
                f"--numeric. Choose from: {listing(target.labels)}"
            )
        measure = f"the share with {target.name} = {target.labels[heads[0]]}"
        return self._of_arms(task.with_target(Number(1.0 * (target.y == heads[0]))), measure)

    def _of_loss(self, task: Task[Target], loss: Number, note: str) -> Problem:
        self.notes.append(f"{note} A model looks too good on rows that it learned from.")
        if not np.ptp(loss.y):
            self.notes.append(f"Every row's loss is {loss.y[0]:g}, so no subgroup can differ.")
        return self._of_number(task.with_target(loss), "loss", str(loss.name))

    def _of_number(self, task: Task[Target], kind: QuestionKind, measure: str) -> Problem:
        split, is_share = held_out_rows(task, self.seed, self.notes), _is_share(task.y)
        outcome = (Rate if is_share else Mean)(measure, task.y, self._sign, split)
        question = self._question(split, kind, measure, is_share)
        return Problem(question, task, _one_head(task, measure), split, [outcome])

    def _of_events(self, task: Task[Survival]) -> Problem:
        target, split = task.target, held_out_rows(task, self.seed, self.notes)
        measure, horizon = f"hazard of {target.event_name or 'the event'}", target.horizons[-1]
        if len(target.at) > 1:
            self.notes.append(f"The risks are by the last of the horizons, {horizon:,.10g}.")
        outcome = Hazard(measure, 1.0 * target.event, self._sign, split, target.time, horizon)
        question = replace(self._question(split, "hazard", measure, False), horizon=horizon)
        return Problem(question, task, _one_head(task, measure), split, [outcome])

    def _of_arms(self, task: Task[Target], measure: str) -> Problem:
        given, control = arms.arms_of(self.columns["treatment"], self.control)
        name = str(given.name or "arm")
        split = held_out_rows(task.with_roles(arm=Role(name, given.y)), self.seed, self.notes)
        columns = list(by_round_numbers(task.table, _CUTS).columns)
        if unbalanced := tuple(arms.unbalanced(given, columns, split)):
            warn(
                f"The arms do not look randomised: they differ in {listing(unbalanced)}. So a "
                "difference between them is no proof of a cause. If such a column was measured "
                "after the treatment, leave it out with --drop."
            )
        # A column that the treatment may have moved would take some of the effect with it.
        columns = [column for column in columns if column.name not in unbalanced]
        expected = arms.expected_values(task.y, given, columns, split.searched)
        outcomes: list[Mean] = [
            Effect(label, task.y, self._sign, split, given.y == arm, given.y == control, expected)
            for arm, label in enumerate(given.labels)
            if arm != control
        ]
        question = self._question(split, "effect", measure, _is_share(task.y))
        question = replace(
            question, control=given.labels[control], unbalanced=unbalanced, treatment=name
        )
        # A table that is passed on goes without the warning, so its note keeps the gist.
        caution = ", and may not be the treatment's doing" * bool(unbalanced)
        against = question.arm(question.control)
        self.notes.append(f"An effect is against the control, {against}{caution}.")
        return Problem(question, task, given, split, outcomes)

    def _heads(self, target: Classes) -> list[int]:
        """The classes to search for."""
        heads = target.to_learn(self.positive)
        if len(target.classes) < 2:
            raise _nothing_differs(f"the class {target.labels[0]}")
        meanings = [*map(meaning, target.texts)]
        if len(heads) > 2:
            self.notes.append(
                "Each class was searched against the rest. Choose one with --positive."
            )
            if all(isinstance(each, float) for each in meanings):
                self.notes.append("If the target is a quantity, pass --numeric (numeric=True).")
        if len(heads) != 2:
            return heads
        (head,) = target.heads
        why = ", the rarer one" if target.prior[head] < 0.5 else ", the later of two equal ones"
        # The other class only turns an effect round, so rarity is no guide to what is wanted.
        is_yes = [each in (1, "yes", "y") for each in meanings]
        if "treatment" in self.columns and any(is_yes) and {0, "no", "n"} & {*meanings}:
            head, why = is_yes.index(True), ""
        label = target.labels[head]
        self.notes.append(f"Searched for class {label}{why}. --positive names another.")
        return [head]

    @property
    def _sign(self) -> int:
        return -1 if self.lower else 1

    def _task(self, target: U) -> Task[U]:
        """In canonical order, which `columns` then have too, and with the groups that it shows."""
        weights, groups = (self.columns.pop(name, None) for name in ("sample_weight", "groups"))
        if groups is None and self.keep_duplicates:
            groups = np.arange(len(self.X))
        task = Task.checked(self.X, target, np.ones(len(self.X), bool), weights, groups)
        found = grouped(task, kept(self.X)).roles.get("group") if groups is None else None
        if found and found.source != COPIES:  # which the holdout sees to, under an exact test
            task = task.with_roles(group=found)
            self.notes.append(str(Cases(found.source, found.values)))
        # These keys fix which rows a seed holds out. Classes are among them, and a number is not.
        others = [*self.columns.values()][not isinstance(target, Classes) :]
        task = canonical(task, *(pd.factorize(each, sort=True)[0][task.places] for each in others))
        self.columns = {name: column.take(task.places) for name, column in self.columns.items()}
        return task

    def _question(
        self, split: Holdout, kind: QuestionKind, measure: str, is_share: bool
    ) -> Question:
        is_exact = is_share and split.is_plain and kind != "effect"
        roles = split.weights is not None, split.groups is not None
        return Question(kind, measure, self.lower, is_share, is_exact, *roles)


def _one_head(task: Task[Target], measure: str) -> Classes:
    return Classes(np.zeros(task.n_rows, np.int32), np.array([measure], dtype=object))


def _is_share(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _nothing_differs(what: str) -> InputError:
    return InputError(
        f"every row has {what}, so no subgroup can differ. Choose another target column"
    )
