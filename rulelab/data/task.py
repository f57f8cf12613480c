"""What a learner is asked: a table, its target, and the roles that weigh and split its rows."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.cases import repeating_identifiers
from rulelab.data.fingerprint import fingerprint
from rulelab.data.table import Frame, Table, as_frame
from rulelab.data.target import Classes, Target
from rulelab.data.values.columns import Kind
from rulelab.data.values.identifiers import kept
from rulelab.errors import InputError, warn

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    T = TypeVar("T", bound=Target, default=Classes, covariant=True)
else:
    from typing import TypeVar

    T = TypeVar("T")
U = TypeVar("U", bound=Target)


class Role(NamedTuple):
    """A value for each row that no learner may learn from, and the column or file that gave it."""

    source: str
    values: np.ndarray
    span: str = ""  # of times: the first and last, as the file has them


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """Unless its type says otherwise, as `Task[Target]` does, the target is a class.

    Attributes
    ----------
    features : a frame `X`, as anyone's learner takes it, or once `typed`, a `table`.
    places : where each row stood among those that were given.
    roles : any of `weight`, and of what steers the splits: `group`, `time`, `fold`, `test`. Under
        `count` and `independent` each row is a case of its own, and has a number of its own.
    name, notes : of a data set, and what reading it left out or assumed.
    schema : once typed, the kind of each column, identifiers too. The `table` lacks those.
    identifiers : the columns left out that name a case with several rows.
    """

    features: pd.DataFrame | Table
    target: T
    places: np.ndarray
    roles: Mapping[str, Role] = field(default_factory=dict)
    name: str = "X"
    notes: tuple[str, ...] = ()
    schema: dict[str, Kind] = field(default_factory=dict)
    identifiers: Mapping[str, np.ndarray] = field(default_factory=dict)

    @staticmethod
    def of(
        X: Frame | Table,
        y: ArrayLike | None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> "Task":
        """Check and type a classifier's input. Rows that have no class are left out."""
        return Task.of_kind(Classes, X, y, weights, groups)

    @staticmethod
    def of_kind(
        kind: type[U],
        X: Frame | Table,
        y: object,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> "Task[U]":
        """The same, for a target of any `kind`."""
        X, target = X if isinstance(X, Table) else as_frame(X), kind.of(y)
        if len(target.y) != len(X):
            raise InputError(f"X has {len(X)} rows but y has {len(target.y)}")
        if not target.is_known.any():
            raise InputError(f"no row has {kind.noun}, so there is nothing to learn from")
        if missing := np.count_nonzero(~target.is_known):
            warn(f"left out {missing} row(s) with no {kind.noun.removeprefix('a ')}")
        return Task.checked(X, target, target.is_known, weights, groups)

    @staticmethod
    def checked(
        X: pd.DataFrame | Table,
        target: U,
        is_used: np.ndarray,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> "Task[U]":
        """The rows that are used and weigh something, typed."""
        roles, is_used = {}, is_used.copy()
        if weights is not None:
            each = _weights(_one_for_each(weights, "sample_weight", is_used))
            is_used[is_used], roles["weight"] = each > 0, Role("weight", each[each > 0])
        if groups is not None:
            roles["group"] = Role("group", numbered(_one_for_each(groups, "groups", is_used)))
        places = np.flatnonzero(is_used)
        if not is_used.all():
            X, target = X.take(places), target.take(places).compact()
        return Task(X, target, places, roles).typed()

    def typed(self) -> Self:
        """As rulelab's own learners see it: with a table, and without identifiers."""
        if isinstance(frame := self.features, Table):
            return self
        whole = Table.of(frame)
        table = whole.without_identifiers(frame)
        answers = None if "group" in self.roles else self.target.bands
        for name in (repeating := repeating_identifiers(table, answers, kept(frame))):
            mend = f"To use it, set X.attrs['keep'] = [{name!r}]"
            warn(f"left out {name}, as an identifier that repeats. {mend}")
        table = table.without(repeating)
        return replace(self, features=table, schema=whole.schema, identifiers=repeating)

    def with_target(self, target: U) -> "Task[U]":
        return replace(cast("Task[U]", self), target=target)

    def of_classes(self) -> "Task":
        """Itself, where only classes will do."""
        assert isinstance(self.target, Classes)
        return cast("Task", self)

    def with_roles(self, **roles: Role | None) -> Self:
        """None takes a role away."""
        both = {**self.roles, **roles}
        return replace(self, roles={name: role for name, role in both.items() if role is not None})

    def subset(self, keep: np.ndarray) -> Self:
        """The rows for which `keep` is true."""
        return self.take(np.flatnonzero(keep))

    def take(self, rows: np.ndarray) -> Self:
        """These rows in this order."""
        features = self.features.take(rows)
        return replace(
            self,
            features=features if isinstance(features, Table) else features.reset_index(drop=True),
            target=self.target.take(rows),
            places=self.places[rows],
            roles={n: role._replace(values=role.values[rows]) for n, role in self.roles.items()},
            identifiers={name: groups[rows] for name, groups in self.identifiers.items()},
        )

    def without_features(self) -> Self:
        return replace(self, features=Table({}, self.n_rows))

    def compact(self) -> Self:
        """Without the classes that none of its rows has."""
        return replace(self, target=self.target.compact())

    @property
    def X(self) -> pd.DataFrame:
        assert not isinstance(self.features, Table)
        return self.features

    @property
    def table(self) -> Table:
        assert isinstance(self.features, Table)
        return self.features

    @property
    def y(self) -> np.ndarray:
        return self.target.y

    @property
    def n_rows(self) -> int:
        return len(self.places)

    @property
    def weights(self) -> np.ndarray | None:
        """Without them, each row counts once."""
        return self.roles["weight"].values if "weight" in self.roles else None

    @cached_property
    def groups(self) -> np.ndarray | None:
        """Rows with one number are one case. They are numbered as they come."""
        return pd.factorize(self.roles["group"].values)[0] if "group" in self.roles else None

    @property
    def stated_cases(self) -> np.ndarray | None:
        """`groups=` for a learner, which would otherwise look for cases itself."""
        said = (name for name in ("group", "count", "independent") if name in self.roles)
        return next((self.roles[name].values for name in said), None)

    @cached_property
    def fingerprint(self) -> str:
        roles = {name: role.values for name, role in self.roles.items()}
        return fingerprint(self.X, self.target.frame, roles, self.places)

    @cached_property
    def content_key(self) -> bytes:
        """Equal for typed tasks that hold the same data."""
        digest = hashlib.sha256()
        parts = [self.y, self.target.texts, self.weights, self.groups]
        for name, column in self.table.columns.items():
            parts += [name, *vars(column).values()]
        for part in parts:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        return digest.digest()


def _one_for_each(given: ArrayLike, name: str, used: np.ndarray) -> np.ndarray:
    """The values of the rows `used`, of which none may be missing."""
    values = np.asarray(given)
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


def numbered(groups: np.ndarray) -> np.ndarray:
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
