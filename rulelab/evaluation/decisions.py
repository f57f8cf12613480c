"""What `evaluate` gives of classes alone: each class's figures, cut-offs, and the swap set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from rulelab.data.positive import REST, class_places
from rulelab.data.target import Classes
from rulelab.data.values.labels import as_text
from rulelab.data.values.options import counted
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation import class_measures
from rulelab.evaluation.aims import Costs
from rulelab.evaluation.cutoffs import cutoff_frame
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import interval_of, mean_of

NO_OLD_MODEL = "there is no model to compare with. Name it with --against"
_SWAPS = np.array(["neither", "out", "in", "both"])  # by 2 if the new model flags, 1 if the old


@dataclass(frozen=True, eq=False)
class Decisions:
    """The classes of `said` are the model's, then any that it never saw. A row is flagged if it is
    predicted as the class at `head`. `old` is what another model said of the same rows."""

    said: Prediction
    head: int
    costs: Costs
    old: Prediction | None = None

    @property
    def classes(self) -> list[str]:
        return self.said.target.texts

    @property
    def baseline(self) -> tuple[str, float]:
        """The commonest class of these rows, and its share."""
        sizes = self.said.target.sizes(self.said.each)
        return self.classes[sizes.argmax()], sizes.max() / sizes.sum()

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class against the rest."""
        said, of = self.said, class_measures
        figures = {"precision": of.precision, "recall": of.recall, "auc": of.auc, "ks": of.ks}
        heads = range(len(self.classes))
        columns = {"class": self.classes, "rows": said.target.counts}
        columns["predicted"] = np.bincount(said.predicted, minlength=len(heads))
        for name, figure in figures.items():
            columns[name] = [getattr(figure(said, head), "value", nan) for head in heads]
        return pd.DataFrame(columns)

    @cached_property
    def cutoffs(self) -> pd.DataFrame:
        """A line for each distinct probability of the positive class, from the highest down."""
        return cutoff_frame(self.said, self.head, self.costs)[1:].reset_index(drop=True)

    @cached_property
    def swaps(self) -> pd.DataFrame:
        """The rows that this model alone flags (in), that the old one alone does (out), that both
        do and that neither does; each with the actual rate of the positive class."""
        said, lines = self.said, []
        for swap in ("in", "out", "both", "neither"):
            own = self._swaps == swap
            rate = interval_of(mean_of(said.actual == self.head, said.each * own), said.rows.groups)
            lines.append((swap, own.sum(), np.average(own, weights=said.each), *rate))
        return pd.DataFrame(lines, columns=["swap", "rows", "share", "rate", "low", "high"])

    @cached_property
    def swapped(self) -> pd.DataFrame:
        """Each row whose predicted class differs, numbered from 1 among those that were given."""
        said, old, names = self.said, self._old_predicted, np.array(self.classes)
        own = said.predicted != old
        classes = {"actual": said.actual, "prediction": said.predicted, "against": old}
        columns = {"row": said.rows.places[own] + 1, "swap": self._swaps[own]}
        frame = pd.DataFrame(columns | {name: names[each[own]] for name, each in classes.items()})
        return frame.drop_duplicates(ignore_index=True)  # a counted row is there many times

    @cached_property
    def _old_predicted(self) -> np.ndarray:
        """In this model's classes."""
        if self.old is None:
            raise InputError(NO_OLD_MODEL)
        return places_among(self.classes, self.old.target.texts)[self.old.predicted]

    @cached_property
    def _swaps(self) -> np.ndarray:
        return _SWAPS[2 * (self.said.predicted == self.head) + (self._old_predicted == self.head)]


def as_the_models(model: RuleModel, found: Classes, positive: object) -> Classes:
    """The rows' classes as the model's, though they may be spelt as another type."""
    if positive is not None:
        positive = model.classes[model.class_index(positive, "positive class")]
    elif len(model.classes) <= 2:
        positive = model.classes[model.positive]
    classes, labels = [*map(as_text, model.classes)], np.array(found.texts, dtype=object)
    places = class_places(classes, labels)
    if len(classes) == 2 and (rest := [*{*map(REST.format, classes)} & {*classes}]):
        places[places < 0] = classes.index(rest[0])
    if new := labels[places < 0].tolist():
        if len(set(places[places >= 0])) < min(len(classes), 2):
            raise InputError(
                f"the target holds {listing(new[:5])}, but the model's classes are "
                f"{listing(classes)}. Write them alike, or choose another target"
            )
        warn(
            f"the target has {counted(len(new), 'label')} that the model never saw, so those rows "
            f"count as errors: {listing(new)}"
        )
        places[places < 0] = len(classes) + np.arange(len(new))
    labels = np.array(classes + new, dtype=object)
    return Classes(places[found.y], labels, name=found.name).about(positive)


def places_among(classes: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """As `class_places`, where either may have one class set against the rest."""
    places = class_places(classes, labels)
    has_rest = any({*map(REST.format, names)} & {*names} for names in (classes, labels))
    if has_rest and len(classes) == len(labels) == 2 and np.count_nonzero(places < 0) == 1:
        places[places < 0] = 1 - places.max()
    return places
