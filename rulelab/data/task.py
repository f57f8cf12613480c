"""What a learner is asked: a table, its target, and how much and with whom each row counts."""

import hashlib
import traceback
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulelab import limits
from rulelab.data.table import Table, as_frame
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, unknown, warn


@dataclass(frozen=True, eq=False)
class Classes:
    """A target that is a class: `y[row]` indexes the sorted `classes`."""

    y: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class Task:
    """`schema` lists identifier columns too; `table` does not.

    Rows with the same number in `groups` are one case. Without `weights`, each row counts once.
    `class_counts` and `prior` count rows, whatever they weigh.
    """

    table: Table
    target: Classes
    schema: dict[str, Kind]
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    @classmethod
    def of(cls, X: Any, y: Any, weights: Any = None, groups: Any = None) -> "Task":
        """Check and type the input, leaving out rows without a class and identifier columns."""
        frame = as_frame(X)
        codes, classes = _encode_classes(y)
        if len(codes) != len(frame):
            raise InputError(f"X has {len(frame)} rows but y has {len(codes)}")
        if not len(classes):
            raise InputError("no row has a class, so there is nothing to learn from")
        labelled = codes >= 0
        if weights is not None:
            weights = _weights(_one_for_each(weights, "sample_weight", labelled))
        if groups is not None:
            groups = pd.factorize(_one_for_each(groups, "groups", labelled))[0]
        if not labelled.all():
            warn(f"left out {(~labelled).sum()} row(s) with no class")
            frame, codes = frame[labelled], codes[labelled]
        table = Table.of(frame)
        target = Classes(codes, classes)
        return cls(table.without_identifiers(frame), target, table.schema, weights, groups)

    def with_classes(self, y: pd.Series) -> "Task":
        """The same rows under another target, which each of them must have."""
        return replace(self, target=Classes(*_encode_classes(y)))

    def subset(self, keep: np.ndarray) -> "Task":
        """The rows for which `keep` is true. A class keeps its place even if it loses them all."""
        weights, groups = (None if c is None else c[keep] for c in (self.weights, self.groups))
        target = replace(self.target, y=self.y[keep])
        return Task(self.table.subset(keep), target, self.schema, weights, groups)

    @cached_property
    def content_key(self) -> bytes:
        """Equal for tasks that hold the same data."""
        digest = hashlib.sha256()
        parts = [self.y, self.labels, self.weights, self.groups]
        for name, column in self.table.columns.items():
            parts += [name, *vars(column).values()]
        for part in parts:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        return digest.digest()

    @property
    def n_rows(self) -> int:
        return self.table.n_rows

    @property
    def y(self) -> np.ndarray:
        return self.target.y

    @property
    def classes(self) -> np.ndarray:
        return self.target.classes

    @cached_property
    def labels(self) -> tuple[Any, ...]:
        """The classes as plain Python values; text without padding, and never as bytes."""
        plain = (c.item() if isinstance(c, np.generic) else c for c in self.classes)
        return tuple(as_text(c) if isinstance(c, str | bytes) else c for c in plain)

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.y, self.weights, minlength=len(self.classes))

    @property
    def prior(self) -> np.ndarray:
        return self.class_counts / self.n_rows

    def class_index(self, label: object, what: str = "positive class") -> int:
        texts = [as_text(known) for known in self.labels]
        if as_text(label) not in texts:
            raise unknown(what, label, texts)
        return texts.index(as_text(label))

    def targets(self, positive: object) -> list[int]:
        """The classes to learn rules for: the one named, or all."""
        if isinstance(positive, str) and not positive.isdecimal() and _are_renumbered(self.classes):
            warn(f"cross_val_predict hides which class is {positive!r}, so all classes get rules")
            positive = None
        return list(range(len(self.classes))) if positive is None else [self.class_index(positive)]


def _one_for_each(values: Any, name: str, kept: np.ndarray) -> np.ndarray:
    """The values of the rows `kept`, of which none may be missing."""
    values = np.asarray(values)
    if values.shape != kept.shape:
        raise InputError(
            f"{name} needs one value for each of the {len(kept):,} rows, "
            f"not the shape {values.shape}"
        )
    if len(gaps := np.flatnonzero(pd.isna(values) & kept)):
        raise InputError(
            f"{name} is missing for {len(gaps):,} row(s), first for row {gaps[0] + 1:,}. "
            "Fill it in, or leave those rows out"
        )
    return values[kept]


def _weights(values: np.ndarray) -> np.ndarray:
    try:
        weights = (values.astype(str) if values.dtype.kind in "mMc" else values).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}") from error
    if len(bad := weights[(weights < 0) | ~np.isfinite(weights)]):
        raise InputError(f"sample_weight must be finite and not negative, but holds {bad[0]:g}")
    if not weights.any():
        raise InputError("sample_weight is zero for every row, so there is nothing to learn from")
    return weights


def _are_renumbered(classes: np.ndarray) -> bool:
    """For probabilities, scikit-learn's `cross_val_predict` turns the classes into 0, 1, ..."""
    callers = (frame.f_code.co_name for frame, _ in traceback.walk_stack(None))
    return classes.dtype.kind == "i" and "_fit_and_predict" in callers


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Codes (-1 where the class is missing) and the sorted classes, in the user's own type."""
    if y is None:
        raise InputError("this learner requires y to be passed, but the target y is None")
    if not isinstance(y, pd.Series):
        from sklearn.utils import column_or_1d

        is_flat = isinstance(y, list | tuple) and np.ndim(y) == 1
        y = pd.Series(y) if is_flat else column_or_1d(y, warn=True)
    if y.dtype.kind in "mM":
        raise InputError("the target holds dates or durations; turn them into classes first")
    codes, found = pd.factorize(y)
    classes = np.asarray(found)
    if all(isinstance(label, str | bytes) for label in classes):  # padding makes no other class
        same, _ = pd.factorize(np.array([as_text(label) or None for label in classes], object))
        codes, first = np.append(same, -1)[codes], np.unique(same, return_index=True)[1]
        classes = classes[first[same[first] >= 0]]
    if classes.dtype == object:
        classes = pd.Series(classes, dtype=object).infer_objects().to_numpy()
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise InputError(
            "Unknown label type: the target is continuous, and rules predict classes. "
            "Cut it into classes first, such as high and low"
        )
    limits.CLASSES.check(len(classes), "The target", "Merge its values into fewer classes")
    try:
        order = np.argsort(classes)
    except TypeError as error:
        raise InputError("the target mixes text and numbers; make it all text") from error
    return np.append(np.argsort(order), -1).astype(np.int32)[codes], classes[order]
