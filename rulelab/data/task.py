"""What a learner is asked: a table, its target, and how much and with whom each row counts."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulelab import limits
from rulelab.data.cases import cases_of, repeating_identifiers
from rulelab.data.renumbering import renumbered
from rulelab.data.table import Table, as_frame
from rulelab.data.values.columns import Kind
from rulelab.data.values.identifiers import kept
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, unknown, warn

#: The class of all others, where one is set against them.
REST = "not {}"


@dataclass(frozen=True, eq=False)
class Classes:
    """A target that is a class: `y[row]` indexes the sorted `classes`."""

    y: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class Task:
    """`schema` lists identifier columns too; `table` does not.

    Rows with the same number in `groups` are one case. Without `weights`, each row counts once.
    `class_counts` and `prior` count rows, whatever they weigh. `places` say where the rows stood
    among those given. `identifiers` are the columns left out that name a case with several rows.
    """

    table: Table
    target: Classes
    schema: dict[str, Kind]
    places: np.ndarray
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    identifiers: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        weights: Any = None,
        groups: Any = None,
        outcome: np.ndarray | None = None,
    ) -> "Task":
        """Check and type the input. Left out are identifier columns, and rows that have no class
        or weigh nothing. `outcome` numbers what is to be explained, if that is not `y`."""
        frame = as_frame(X)
        codes, classes = _encode_classes(y)
        if len(codes) != len(frame):
            raise InputError(f"X has {len(frame)} rows but y has {len(codes)}")
        if not len(classes):
            raise InputError("no row has a class, so there is nothing to learn from")
        is_used = codes >= 0
        if not is_used.all():
            warn(f"left out {(~is_used).sum()} row(s) with no class")
        if weights is not None:
            weights = _weights(_one_for_each(weights, "sample_weight", is_used))
            is_used[is_used], weights = weights > 0, weights[weights > 0]
        if groups is not None:
            groups = _numbered(_one_for_each(groups, "groups", is_used))
        if not is_used.all():
            present, compact = np.unique(codes[is_used], return_inverse=True)
            frame, codes, classes = frame[is_used], compact.astype(np.int32), classes[present]
        whole = Table.of(frame)
        table = whole.without_identifiers(frame)
        answers = None if groups is not None else codes if outcome is None else outcome[is_used]
        for name in (repeating := repeating_identifiers(table, answers, kept(frame))):
            mend = f"To use it, set X.attrs['keep'] = [{name!r}]"
            warn(f"left out {name}, as an identifier that repeats. {mend}")
        target, places = Classes(codes, classes), np.flatnonzero(is_used)
        return cls(
            table.without(repeating), target, whole.schema, places, weights, groups, repeating
        )

    def with_classes(self, y: pd.Series) -> "Task":
        """The same rows under another target, which each of them must have."""
        return replace(self, target=Classes(*_encode_classes(y)))

    def with_cases(self) -> "Task":
        """With the groups that its rows show, if none were given; and with none if each row is a
        case of its own. Of several identifiers, the coarsest is the most careful choice."""
        groups = self.groups
        if groups is None and self.identifiers:
            groups = min(sorted(self.identifiers.items()), key=lambda pair: pair[1].max())[1]
        elif groups is None and (cases := cases_of(self.table, self.y, {})):
            groups = cases.groups
        return replace(
            self, groups=None if groups is None or np.bincount(groups).max() < 2 else groups
        )

    def subset(self, keep: np.ndarray) -> "Task":
        """The rows for which `keep` is true. A class keeps its place even if it loses them all."""
        return self.take(np.flatnonzero(keep))

    def take(self, rows: np.ndarray) -> "Task":
        """These rows in this order, with the groups numbered as they now come."""
        return replace(
            self,
            table=self.table.take(rows),
            target=replace(self.target, y=self.y[rows]),
            places=self.places[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else pd.factorize(self.groups[rows])[0],
            identifiers={name: groups[rows] for name, groups in self.identifiers.items()},
        )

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
        positive, _ = renumbered(positive, self.classes)
        return list(range(len(self.classes))) if positive is None else [self.class_index(positive)]


def _one_for_each(values: Any, name: str, used: np.ndarray) -> np.ndarray:
    """The values of the rows `used`, of which none may be missing."""
    values = np.asarray(values)
    if values.shape != used.shape:
        raise InputError(
            f"{name} needs one value for each of the {len(used):,} rows, "
            f"not the shape {values.shape}"
        )
    if len(gaps := np.flatnonzero(pd.isna(values) & used)):
        raise InputError(
            f"{name} is missing for {len(gaps):,} row(s), first for row {gaps[0] + 1:,}. "
            "Fill it in, or leave those rows out"
        )
    return values[used]


def _numbered(groups: np.ndarray) -> np.ndarray:
    """In the order of their names, and alike for numbers and a file's text for them."""
    codes, names = pd.factorize(groups, sort=True)
    if names.dtype == object:
        return np.argsort(np.argsort(pd.to_numeric(names, errors="coerce"), kind="stable"))[codes]
    return codes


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
