"""A model against the one in use, on the same rows: paired differences, and the swap set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Self

import numpy as np
import pandas as pd

from rulelab.data.positive import REST, class_places
from rulelab.data.target import Label
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing
from rulelab.evaluation.assessment import Assessment, finite, rounded
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import interval_of, mean_of

_SWAPS = np.array(["neither", "out", "in", "both"])  # by 2 if the new model flags, 1 if the old


@dataclass(frozen=True, eq=False)
class Pairing(Assessment):
    """With an `old` model's assessment, if there is one to compare with."""

    old: Assessment | None = None
    old_name: str = ""

    def positive_for(self, old: RuleModel) -> Label | None:
        """This positive class, as another model spells it."""
        classes, head = self.classes[: len(self.model.classes)], self.said.target.positive
        places = _places(classes, [*map(as_text, old.classes)]).tolist()
        if sorted(places) != [*range(len(classes))]:
            raise InputError(
                f"its classes are {listing(old.classes)}, but the model's are {listing(classes)}. "
                "Compare models that were fitted for the same classes"
            )
        return None if head is None else old.classes[places.index(head)]

    def beside(self, old: Assessment, name: str) -> Self:
        """The old model's rows then weigh and group as these do."""
        own, other = self.said.rows, old.said.rows
        actual = _places(self.classes, old.classes)[other.y]
        if not (np.array_equal(own.places, other.places) and np.array_equal(own.y, actual)):
            raise InputError(
                "it does not give the rows the classes that the model does. Compare models that "
                "were fitted for the same classes, and with the same --missing"
            )
        said = replace(old.said, rows=replace(other, roles=own.roles))
        return replace(self, old=replace(old, said=said), old_name=name)

    @property
    def flattered(self) -> list[str]:
        """A sentence for each model that seems to have learned from these rows."""
        models = {"the model": self, self.old_name: self.old}
        names = [name for name, found in models.items() if found and found.is_training]
        return [f"These seem to be the training rows, which flatter {name}." for name in names]

    @cached_property
    def against(self) -> pd.DataFrame:
        """Each measure of this model and of the old one, and their paired difference."""
        lines = {}
        for measure in self.measures:
            new, old = (measure.estimate(found.said) for found in (self, self._old))
            difference = interval_of(new and old and new.less(old), self.said.rows.groups)
            lines[measure.name] = *(e.value if e else nan for e in (new, old)), *finite(difference)
        columns = ["value", "against", "difference", "low", "high"]
        index = pd.Index(lines, name="metric")
        return rounded(pd.DataFrame([*lines.values()], index, columns, dtype=float))

    @cached_property
    def swaps(self) -> pd.DataFrame:
        """The rows that this model alone flags (in), that the old one alone does (out), that both
        do and that neither does; each with the actual rate of the positive class."""
        said, lines = self.said, []
        for swap in ("in", "out", "both", "neither"):
            own = self._swaps == swap
            rate = interval_of(
                mean_of(said.actual == self.focus, said.each * own), said.rows.groups
            )
            lines.append((swap, own.sum(), np.average(own, weights=said.each), *rate))
        return rounded(
            pd.DataFrame(lines, columns=["swap", "rows", "share", "rate", "low", "high"])
        )

    @cached_property
    def swapped(self) -> pd.DataFrame:
        """Each row whose predicted class differs, numbered from 1 among those that were given."""
        said, old, names = self.said, self._old_predicted, np.array(self.classes)
        own = said.predicted != old
        classes = {"actual": said.actual, "prediction": said.predicted, "against": old}
        columns = {"row": said.rows.places[own] + 1, "swap": self._swaps[own]}
        frame = pd.DataFrame(columns | {name: names[each[own]] for name, each in classes.items()})
        return frame.drop_duplicates(ignore_index=True)  # a counted row is there many times

    @property
    def _old(self) -> Assessment:
        if self.old is None:
            raise InputError("there is no model to compare with. Name it with --against")
        return self.old

    @cached_property
    def _old_predicted(self) -> np.ndarray:
        """In this model's classes."""
        return _places(self.classes, self._old.classes)[self._old.said.predicted]

    @cached_property
    def _swaps(self) -> np.ndarray:
        return _SWAPS[2 * (self.said.predicted == self.focus) + (self._old_predicted == self.focus)]


def _places(classes: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """As `class_places`, where either may have one class set against the rest."""
    places = class_places(classes, labels)
    has_rest = any({*map(REST.format, names)} & {*names} for names in (classes, labels))
    if has_rest and len(classes) == len(labels) == 2 and np.count_nonzero(places < 0) == 1:
        places[places < 0] = 1 - places.max()
    return places
