"""What is to be predicted or explained: a small class for each kind of target."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab import limits
from rulelab.data.positive import REST, class_index, rarest, renumbered
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing

Label = str | bool | int | float
_LARGEST = 1e100  # a sum's square is still a float
_QUANTILES = (0.2, 0.4, 0.6, 0.8, 0.95, 0.99)  # finer in the tail, which moves a mean most


@dataclass(frozen=True, eq=False)
class Target:
    """`y` has an entry for each row, and `name` is that of its column."""

    y: np.ndarray
    name: Hashable = field(default=None, kw_only=True)

    #: What it is, for a message.
    noun: ClassVar[str]
    #: What a card is fitted by, if one can be, as a key of `scorecard.losses.LOSSES`.
    loss: ClassVar[str]
    #: What `validate` and, by default, `evaluate` give, as keys of `measures.MEASURES`.
    validated_by: ClassVar[tuple[str, ...]] = ()
    evaluated_by: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, y: Any) -> Self:
        """From what a learner's `fit` is given."""
        raise NotImplementedError

    @property
    def is_known(self) -> np.ndarray:
        """Whether each row has an outcome. A task keeps only those that have."""
        raise NotImplementedError

    @property
    def series(self) -> pd.Series:
        raise NotImplementedError

    @property
    def frame(self) -> pd.DataFrame:
        """Each of its columns."""
        return self.series.to_frame()

    @property
    def for_fit(self) -> pd.Series | np.ndarray:
        """As a learner's `fit` takes it."""
        return self.series

    @property
    def codes(self) -> np.ndarray:
        """Whole numbers from 0, equal where the rows' outcomes are, and in their order."""
        raise NotImplementedError

    @property
    def strata(self) -> np.ndarray:
        """Whole numbers from 0, of each of which every side of a split gets its share."""
        raise NotImplementedError

    @property
    def bands(self) -> np.ndarray:
        """A few whole numbers from 0, equal where the rows' outcomes are alike."""
        return self.strata

    @property
    def contrasts(self) -> list[np.ndarray]:
        """Numbers by which rows' outcomes are correlated."""
        return [self.strata == stratum for stratum in np.unique(self.strata)]

    @property
    def positive_text(self) -> str | None:
        return None

    @property
    def chosen_label(self) -> Label | None:
        return None

    def describe(self) -> str:
        """Its values, in a line."""
        raise NotImplementedError

    @property
    def texts(self) -> list[str]:
        """The names of its classes, if it has any."""
        return []

    @property
    def n_scores(self) -> int:
        """How many a prediction has for each row: one for each class."""
        return len(self.texts)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, y=self.y[rows])

    def compact(self) -> Self:
        """With no trace of rows that it once had."""
        return self

    def settled(self) -> Self:
        """With whatever its subsets must not decide for themselves."""
        return self

    def coded(self, answers: ArrayLike) -> np.ndarray:
        """What a learner's `predict` gave, in the form of `y`."""
        return np.asarray(answers, dtype=self.y.dtype)


@dataclass(frozen=True, eq=False)
class Number(Target):
    """A quantity: `y` holds finite floats."""

    noun = "a number"
    loss = "squared"
    validated_by = ("R2", "MAE")
    evaluated_by = ("R2", "MAE", "RMSE")

    @classmethod
    def of(cls, y: ArrayLike | None) -> Self:
        """A row without a number gets NaN."""
        name = getattr(y, "name", None)
        return cls(as_numbers(pd.Series(_flat(y)), "the target"), name=name)

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.y)

    @property
    def series(self) -> pd.Series:
        return pd.Series(self.y, name=self.name, copy=True)

    @cached_property
    def codes(self) -> np.ndarray:
        return pd.factorize(self.y, sort=True)[0]

    @property
    def strata(self) -> np.ndarray:
        """The bands between quantiles. A value that is itself one, such as 0, stands alone."""
        cuts = np.quantile(self.y, _QUANTILES)
        return np.searchsorted(cuts, self.y) + np.searchsorted(cuts, self.y, "right")

    @property
    def contrasts(self) -> list[np.ndarray]:
        return [self.codes]

    def describe(self) -> str:
        return f"numbers from {self.y.min():,.6g} to {self.y.max():,.6g}"


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """`y[row]` indexes `classes`, which are sorted and in the user's own type. A class keeps its
    place in a subset that has none of its rows. `chosen` is the place of the one that is named."""

    classes: np.ndarray
    chosen: int | None = None

    noun = "a class"
    loss = "logistic"
    validated_by = ("AUC", "ACC")
    evaluated_by = ("AUC", "GINI", "KS", "BRIER", "ACC", "PRECISION", "RECALL", "OE", "SLOPE")

    @classmethod
    def of(cls, y: ArrayLike | None) -> Self:
        """A row without a class gets -1."""
        return cls(*_encode_classes(y), name=getattr(y, "name", None))

    @property
    def is_known(self) -> np.ndarray:
        return self.y >= 0

    @property
    def series(self) -> pd.Series:
        return pd.Series(pd.Series(self.classes).array.take(self.y), name=self.name)

    @property
    def codes(self) -> np.ndarray:
        return self.y

    @property
    def strata(self) -> np.ndarray:
        return self.y

    def describe(self) -> str:
        return listing(f"{label} ({rows:,})" for label, rows in self.series.value_counts().items())

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """The classes as plain Python values; text without padding, and never as bytes."""
        plain = (c.item() if isinstance(c, np.generic) else c for c in self.classes)
        return tuple(as_text(c) if isinstance(c, str | bytes) else c for c in plain)

    @property
    def texts(self) -> list[str]:
        return [*map(as_text, self.labels)]

    @cached_property
    def counts(self) -> np.ndarray:
        """The rows of each class, whatever they weigh."""
        return self.sizes(None)

    @property
    def prior(self) -> np.ndarray:
        return self.counts / len(self.y)

    def sizes(self, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.y, weights, len(self.classes))

    def index(self, label: object, what: str = "positive class") -> int:
        return class_index(self.labels, label, what)

    @property
    def positive(self) -> int | None:
        """The class of interest: the chosen one, or else the rarer of two. Of more, none."""
        if self.chosen is None and len(self.classes) == 2:
            return rarest(self.counts)
        return self.chosen

    @property
    def positive_text(self) -> str | None:
        return None if self.positive is None else self.texts[self.positive]

    @property
    def chosen_label(self) -> Label | None:
        return None if self.chosen is None else self.labels[self.chosen]

    @property
    def heads(self) -> list[int]:
        """The classes that figures are about: the positive one, or else each."""
        return [*range(len(self.classes))] if self.positive is None else [self.positive]

    def about(self, label: object) -> Self:
        """With this class chosen, unless it is None."""
        return self if label is None else replace(self, chosen=self.index(label))

    def settled(self) -> Self:
        """With a positive class that stays so in every subset, in which the other may be rarer."""
        return replace(self, chosen=self.positive)

    def to_learn(self, positive: object) -> list[int]:
        """The classes that get rules: the one that a learner's parameter names, or all."""
        positive, _ = renumbered(positive, self.classes)
        return list(range(len(self.classes))) if positive is None else [self.index(positive)]

    def against_rest(self) -> "Classes":
        """The chosen one of several classes, and all others as one."""
        if self.chosen is None or len(self.classes) <= 2:
            return self
        label = self.texts[self.chosen]
        both = Classes.of([REST.format(label), label]).about(label)
        return replace(both, y=both.y[(self.y == self.chosen).astype(int)], name=self.name)

    def compact(self) -> Self:
        if self.counts.all():
            return self
        present, y = np.unique(self.y, return_inverse=True)
        chosen = {old: new for new, old in enumerate(present.tolist())}.get(self.chosen)
        return replace(self, y=y.astype(np.int32), classes=self.classes[present], chosen=chosen)

    def coded(self, answers: ArrayLike) -> np.ndarray:
        codes, distinct = pd.factorize(np.asarray(answers, dtype=object), use_na_sentinel=False)
        names, known = [as_text(label) for label in distinct], self.texts
        if strays := [name for name in names if name not in known]:
            raise InputError(
                f"the learner answered {strays[0]!r}, which is not a class of the data"
            )
        return np.array([known.index(name) for name in names], dtype=np.intp)[codes]


def as_numbers(column: pd.Series, what: str) -> np.ndarray:
    """NaN where a cell is missing. Any other must be a finite number, or a duration in days."""
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    cells = column if column.dtype.kind in "biuf" else column.astype("str")
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if (is_bad := ~(np.abs(numbers) < _LARGEST) & column.notna().to_numpy()).any():
        raise InputError(
            f"{what} must hold finite numbers, not {str(column[is_bad].iloc[0])!r:.60}. "
            "Correct that, or leave such rows out"
        )
    return numbers


def _flat(y: Any) -> pd.Series | np.ndarray:
    if y is None:
        raise InputError("this learner requires y to be passed, but the target y is None")
    if not isinstance(y, pd.Series):
        from sklearn.utils import column_or_1d

        is_flat = isinstance(y, list | tuple) and np.ndim(y) == 1
        y = pd.Series(y) if is_flat else column_or_1d(y, warn=True)
    return y


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Codes (-1 where the class is missing) and the sorted classes, in the user's own type."""
    y = _flat(y)
    if y.dtype.kind in "mM":
        raise InputError("the target holds dates or durations; turn them into classes first")
    if isinstance(y.dtype, pd.CategoricalDtype) and (held := y.array.codes).min(initial=0) >= 0:
        codes, found = pd.factorize(held)  # in half the time that pandas takes over categories
        classes = np.asarray(y.dtype.categories)[found]
    else:
        codes, found = pd.factorize(y)
        classes = np.asarray(found)
    is_plain = all(type(label) is str and label and label == as_text(label) for label in classes)
    # Padding makes no other class.
    if not is_plain and all(isinstance(label, str | bytes) for label in classes):
        same, _ = pd.factorize(np.array([as_text(label) or None for label in classes], object))
        codes, first = np.append(same, -1)[codes], np.unique(same, return_index=True)[1]
        classes = classes[first[same[first] >= 0]]
    if classes.dtype == object and not is_plain:
        classes = pd.Series(classes, dtype=object).infer_objects().to_numpy()
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise InputError(
            "Unknown label type: the target is continuous, and rules predict classes. "
            "Use ScorecardRegressor, or cut it into classes first, such as high and low"
        )
    limits.CLASSES.check(len(classes), "The target", "Merge its values into fewer classes")
    try:
        order = np.argsort(classes)
    except TypeError as error:
        raise InputError("the target mixes text and numbers; make it all text") from error
    return np.append(np.argsort(order), -1).astype(np.int32)[codes], classes[order]
