"""A table with its classes: what every learner is trained and measured on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rulelab.data.values.labels import as_text


class Role(NamedTuple):
    """A value for each row that no learner may learn from, and the column or file that gave it."""

    source: str
    values: np.ndarray
    span: str = ""  # of times: the first and last, as the file has them


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns `X` and classes `y`. `notes` say what reading them left out or assumed.

    `roles` may have a `weight`, and whatever steers the splits: `group`, `time`, `fold`, `test`.
    Under `count` and `independent` each row is a case of its own, and has a number of its own.
    `places` say which row with a class each was in the file, if some were left out or repeated.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    positive: Any = None
    notes: tuple[str, ...] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    places: np.ndarray | None = None

    @property
    def classes(self) -> list[str]:
        return sorted(map(as_text, self.y.unique()))

    @property
    def rarer(self) -> Any:
        """The class with the fewest rows; on a tie the later, as on a card."""
        return self.y.value_counts().sort_index(ascending=False).idxmin()

    @property
    def weights(self) -> np.ndarray | None:
        return self.roles["weight"].values if "weight" in self.roles else None

    @property
    def groups(self) -> np.ndarray | None:
        """For a learner, which would otherwise look for cases itself."""
        said = (name for name in ("group", "count", "independent") if name in self.roles)
        return next((self.roles[name].values for name in said), None)

    def class_numbers(self, classes: list[str]) -> np.ndarray:
        """The place of each row's class among `classes`."""
        codes, labels = pd.factorize(self.y)
        return np.array([classes.index(as_text(label)) for label in labels], dtype=np.intp)[codes]

    def take(self, rows: np.ndarray) -> Self:
        X, y = (part.take(rows).reset_index(drop=True) for part in (self.X, self.y))
        roles = {name: role._replace(values=role.values[rows]) for name, role in self.roles.items()}
        return replace(self, X=X, y=y, roles=roles, places=self.placed(rows))

    def rows_of(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Its own, of the file's rows that have a class."""
        return cells if self.places is None else cells.take(self.places)

    def placed(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.places is None else self.places[rows]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the column names and all values, whatever file format or dtype held them."""
        digest = hashlib.sha256()
        for name, column in self.X.items():
            digest.update(json.dumps(str(name)).encode())
            digest.update(_content(column))
        digest.update(_texts(self.y))
        for name in sorted(self.roles):
            digest.update(name.encode() + _content(pd.Series(self.roles[name].values)))
        if self.places is not None:  # which stored predictions name
            digest.update(_content(pd.Series(self.places)))
        return digest.hexdigest()[:16]


def _content(column: pd.Series) -> bytes:
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.as_unit("us").array.asi8.astype("<i8").tobytes()
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan) + 0.0  # -0.0 becomes 0.0
        return np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes()
    if column.dtype == object:
        column = column.map(_in_order)
    return _texts(column)


def _in_order(cell: Any) -> Any:
    is_set = isinstance(cell, set | frozenset | list | tuple)
    return json.dumps(sorted(map(as_text, cell))) if is_set else cell


def _texts(column: pd.Series) -> bytes:
    codes, values = pd.factorize(column)
    return json.dumps([as_text(value) for value in values]).encode() + codes.astype("<i4").tobytes()
