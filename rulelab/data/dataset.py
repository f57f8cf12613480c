"""A table with its classes: what every learner is trained and measured on."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulelab.data.table import as_text


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns `X` and classes `y`. `notes` say what reading them left out or assumed."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    positive: Any = None
    notes: tuple[str, ...] = ()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the column names and all values, whatever file format or dtype held them."""
        digest = hashlib.sha256()
        for name, column in self.X.items():
            digest.update(json.dumps(str(name)).encode())
            digest.update(_content(column))
        digest.update(_texts(self.y))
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
