"""For each kind of target: what a validation compares with, and which rows it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

import numpy as np

from rulelab.data.folds import Fold
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.data.task import Task, U
from rulelab.errors import listing
from rulelab.evaluation.aims import Costs
from rulelab.evaluation.boosting import Boosting
from rulelab.evaluation.cox import Cox
from rulelab.evaluation.prediction import Fitted, Prediction

_FEW_ROWS = 10


@dataclass(frozen=True)
class Yardsticks(Generic[U]):
    """For the whole of a `task`: a strong model, and answers that heed no column."""

    task: Task[U]
    costs: Costs | None = None

    #: The strong model, in a table and at the start of a sentence.
    name: ClassVar[str] = "gradient boosting"
    subject: ClassVar[str] = "Gradient boosting"
    #: What the table needs, what a split's training rows may lack, and what its test rows may.
    needs: ClassVar[str]
    lacks: ClassVar[str]
    untested: ClassVar[str]

    def strong(self, train: Task[U]) -> Fitted:
        return Boosting(train, costs=self.costs)

    def constants(self, tested: Task[U], folds: Sequence[Fold]) -> Mapping[str, np.ndarray]:
        """By name, what each predicts for the `tested` rows of all the folds."""
        raise NotImplementedError

    def telling(self, target: U) -> list[int]:
        """How many rows there are of each sort that the figures rest on."""
        raise NotImplementedError

    def can_teach(self, train: U, positive: object) -> bool:
        return any(self.telling(train))

    def notes(self) -> list[str]:
        raise NotImplementedError


class _OfClasses(Yardsticks[Classes]):
    needs = "two classes with two rows each"
    lacks = "a class"
    untested = "no fold tests on more than one class"

    def constants(self, tested: Task, folds: Sequence[Fold]) -> Mapping[str, np.ndarray]:
        """Always the commonest class, and always the cheapest if that is another."""
        sizes, names = tested.target.sizes(tested.weights), tested.target.texts
        at_risk = sizes * (self.costs.at_risk(tested) if self.costs else 1)
        heads = sizes.argmax(), at_risk.argmax()
        return {f"always {names[head]}": np.full(tested.n_rows, head) for head in heads}

    def telling(self, target: Classes) -> list[int]:
        return sorted(target.counts.tolist())[:-1]

    def can_teach(self, train: Classes, positive: object) -> bool:
        has_it = positive is None or train.counts[train.index(positive)] > 0
        return bool(has_it) and super().can_teach(train, positive)

    def notes(self) -> list[str]:
        sizes = zip(self.task.target.texts, self.task.target.counts, strict=True)
        rare = [f"{label} ({rows})" for label, rows in sizes if rows < _FEW_ROWS]
        return [f"Too few rows to say much about: {listing(rare)}."] if rare else []


class _OfNumber(Yardsticks[Number]):
    needs = "two rows that differ from the commonest value"
    lacks = "different values"
    untested = "the tested rows all have one value"

    def constants(self, tested: Task[Number], folds: Sequence[Fold]) -> Mapping[str, np.ndarray]:
        """That of each fold's training rows."""
        y, weights = self.task.y, Prediction(self.task, self.task.y, np.empty(0)).each
        means = [np.average(y[fold.train], weights=weights[fold.train]) for fold in folds]
        return {"the mean": np.repeat(means, [len(fold.test) for fold in folds])}

    def telling(self, target: Number) -> list[int]:
        return [len(target.y) - int(np.bincount(target.codes).max())]

    def notes(self) -> list[str]:
        is_few = self.telling(self.task.target)[0] < _FEW_ROWS
        return ["Too few rows differ to say much."] * is_few


class _OfSurvival(Yardsticks[Survival]):
    name, subject = "Cox model", "The Cox model"
    needs = "two events"
    lacks = "an event"
    untested = "no fold tests on an event and a row that outlasts it"

    def strong(self, train: Task[Survival]) -> Fitted:
        return Cox(train)

    def constants(self, tested: Task[Survival], folds: Sequence[Fold]) -> Mapping[str, np.ndarray]:
        return {"chance": np.zeros(tested.n_rows)}

    def telling(self, target: Survival) -> list[int]:
        return [int(target.event.sum())]

    def notes(self) -> list[str]:
        [events] = self.telling(self.task.target)
        return [f"Too few events to say much: {events}."] * (events < _FEW_ROWS)


_KINDS: dict[type[Target], type[Yardsticks[Any]]]
_KINDS = {Classes: _OfClasses, Number: _OfNumber, Survival: _OfSurvival}


def yardsticks_of(task: Task[U], costs: Costs | None = None) -> Yardsticks[U]:
    return _KINDS[type(task.target)](task, costs)
