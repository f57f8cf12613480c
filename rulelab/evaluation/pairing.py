"""A model against any that is in use, on the same rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Self

import numpy as np
import pandas as pd

from rulelab.data.target import Classes, Label
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation.assessment import Assessment, rounded
from rulelab.evaluation.decisions import NO_OLD_MODEL, Decisions, places_among
from rulelab.evaluation.forecasts import ClassForecast, finite
from rulelab.evaluation.prediction import predict
from rulelab.rules.model import RuleModel, check_suited
from rulelab.rules.readouts import Risks
from rulelab.statistics.intervals import interval_of

_UNNAMED = ("y", "time", "event")  # what a model calls the arrays that it was fitted on


def check_comparable(model: RuleModel, old: RuleModel) -> None:
    mend = "Compare models that were fitted for the same"
    if old.kind is not model.kind:
        raise InputError(
            f"it predicts {old.kind.noun}, but the model predicts {model.kind.noun}. {mend} target"
        )
    for part in ("target", "event"):
        own, other = (getattr(each.readout, part, "") for each in (model, old))
        if own.casefold() != other.casefold() and not {own, other} & {*_UNNAMED}:
            raise InputError(f"its {part} is {other!r}, but the model's is {own!r}. {mend} {part}")
    places = places_among(*([*map(as_text, each.classes)] for each in (model, old)))
    if sorted(places) != [*range(len(model.classes))]:
        raise InputError(
            f"its classes are {listing(old.classes)}, but the model's are "
            f"{listing(model.classes)}. {mend} classes"
        )


@dataclass(frozen=True, eq=False)
class Pairing(Assessment):
    """With an `old` model's assessment, if there is one to compare with."""

    old: Assessment | None = None
    old_name: str = ""

    def positive_for(self, old: RuleModel) -> Label | None:
        """Any positive class, as a comparable model spells it."""
        if (positive := self.said.target.positive_text) is None:
            return None
        classes = self.said.target.texts[: len(self.model.classes)]
        places = places_among(classes, [*map(as_text, old.classes)]).tolist()
        return old.classes[places.index(classes.index(positive))]

    def beside(self, old: Assessment, name: str) -> Self:
        """The old model's rows then weigh and group as these do, and have the same horizon."""
        own, other = self.said.rows, old.said.rows
        actual = other.y
        if self.model.classes:
            actual = places_among(own.target.texts, other.target.texts)[actual]
        if not (np.array_equal(own.places, other.places) and np.array_equal(own.y, actual)):
            raise InputError(
                "it does not give the rows the outcomes that the model does. Compare models that "
                "were fitted for the same target, and with the same --missing"
            )
        rows, said = replace(other, roles=own.roles), old.said
        if isinstance(risks := old.model.readout, Risks):
            rows = rows.with_target(own.target)
            said = predict(said.model, replace(rows, features=old.table))
            if own.target.at[-1] > risks.follow_up:
                warn(f"the follow-up ended at {risks.follow_up:g}, and no risk rises after that")
        return replace(self, old=replace(old, said=replace(said, rows=rows)), old_name=name)

    @cached_property
    def decisions(self) -> Decisions:
        check_suited(self.model, Classes, **{"this table": True})
        assert isinstance(self.forecast, ClassForecast)
        old = self.old.said if self.old else None
        return Decisions(self.said, self.forecast.head, self.costs, old)

    @property
    def flattered(self) -> list[str]:
        """A sentence for each model that seems to have learned from these rows."""
        models = {"the model": self, self.old_name: self.old}
        names = [name for name, found in models.items() if found and found.is_training]
        return [f"These seem to be the training rows, which flatter {name}." for name in names]

    @cached_property
    def against(self) -> pd.DataFrame:
        """Each measure of this model and of the old one, and their paired difference."""
        if self.old is None:
            raise InputError(NO_OLD_MODEL)
        lines = {}
        for measure in self.measures:
            new, old = (measure.estimate(found.said) for found in (self, self.old))
            difference = interval_of(new and old and new.less(old), self.said.rows.groups)
            lines[measure.name] = *(e.value if e else nan for e in (new, old)), *finite(difference)
        columns = ["value", "against", "difference", "low", "high"]
        index = pd.Index(lines, name="metric")
        return rounded(pd.DataFrame([*lines.values()], index, columns, dtype=float))
