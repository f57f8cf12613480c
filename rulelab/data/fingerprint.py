"""A hash of a task's content. Result folders keep it, so it must never change."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rulelab.data.values.labels import as_text


def fingerprint(
    X: pd.DataFrame, y: pd.DataFrame, roles: Mapping[str, np.ndarray], places: np.ndarray
) -> str:
    """Of the column names and all values, whatever file format or dtype held them."""
    digest = hashlib.sha256()
    for name, column in X.items():
        digest.update(json.dumps(str(name)).encode())
        digest.update(_content(column))
    for _, column in y.items():
        digest.update(_texts(column))
    for name in sorted(roles):
        digest.update(name.encode() + _content(pd.Series(roles[name])))
    if (places != np.arange(len(places))).any():  # which stored predictions name
        digest.update(_content(pd.Series(places)))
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


def _in_order(cell: object) -> object:
    if isinstance(cell, set | frozenset | list | tuple):
        return json.dumps(sorted(map(as_text, cell)))
    return cell


def _texts(column: pd.Series) -> bytes:
    codes, values = pd.factorize(column)
    return json.dumps([as_text(value) for value in values]).encode() + codes.astype("<i4").tobytes()
