"""A typed table: what every learner and every model sees of the user's columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from rulelab import limits
from rulelab.errors import InputError, listing

Kind = Literal["nominal", "numeric", "date", "set"]
MISSING = -1
_COLLECTIONS = (set, frozenset, list, tuple, np.ndarray)
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_EPOCH = pd.Timestamp(0, unit="s")


def as_text(value: object) -> str:
    """The one spelling of a nominal value, so that 3, 3.0 and "3" are the same value."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


@dataclass(frozen=True, eq=False)
class Nominal:
    """`codes[row]` indexes the sorted `values`, or is MISSING."""

    codes: np.ndarray
    values: tuple[str, ...]
    kind: Kind = "nominal"


@dataclass(frozen=True, eq=False)
class Numeric:
    """Floats, NaN where missing. A date is its seconds since 1970."""

    numbers: np.ndarray
    kind: Kind = "numeric"

    def to_number(self, value: float | str) -> float:
        if self.kind == "date":
            return float(_seconds(pd.Series([value]))[0])
        return float(value)

    def from_number(self, number: float) -> float | str:
        """A threshold in the column's own units: a number, or a date in ISO form."""
        if self.kind != "date":
            return float(number)
        moment = pd.Timestamp(round(number * 1000), unit="ms")
        return moment.isoformat(sep=" ").removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class SetValued:
    """Row `rows[i]` holds the member `values[codes[i]]`; no pair is listed twice."""

    rows: np.ndarray
    codes: np.ndarray
    values: tuple[str, ...]
    kind: Kind = "set"


Column = Nominal | Numeric | SetValued


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Column]
    n_rows: int

    @property
    def schema(self) -> dict[str, Kind]:
        return {name: column.kind for name, column in self.columns.items()}

    def subset(self, keep: np.ndarray) -> "Table":
        """The rows for which `keep` is true."""

        def part(column: Column) -> Column:
            if isinstance(column, Numeric):
                return replace(column, numbers=column.numbers[keep])
            if isinstance(column, Nominal):
                return replace(column, codes=column.codes[keep])
            kept, renumbered = keep[column.rows], np.cumsum(keep) - 1
            return replace(column, rows=renumbered[column.rows[kept]], codes=column.codes[kept])

        return Table({name: part(c) for name, c in self.columns.items()}, int(keep.sum()))

    @classmethod
    def of(cls, frame: pd.DataFrame, schema: Mapping[str, Kind] | None = None) -> "Table":
        """Type every column from its dtype, or take just those of `schema`, as it says."""
        limits.TABLE_CELLS.check(frame.size, "The table", "Use fewer rows or columns")
        names = [str(name) for name in frame.columns]
        if len(set(names)) < len(names):
            twice = sorted({name for name in names if names.count(name) > 1})
            raise InputError(f"more than one column is named {listing(twice)}; rename them")
        labels = dict(zip(names, frame.columns, strict=True))
        if absent := [name for name in schema or () if name not in labels]:
            raise InputError(
                f"the data lacks the column(s) {listing(absent)}; it has: {listing(names)}"
            )
        columns = {}
        for name in names if schema is None else schema:
            cells = frame[labels[name]]
            columns[name] = _column(name, cells, schema[name] if schema else kind_of(cells))
        return cls(columns, len(frame))


def as_frame(X: Any, names: Iterable[str] | None = None, user: str = "the model") -> pd.DataFrame:
    """`X` as a data frame. The columns of an array are `names`, or x0, x1, ..."""
    if isinstance(X, pd.DataFrame):
        return X
    from sklearn.utils import check_array

    # A list of mixed rows must not pass through one common text dtype.
    cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
    array = check_array(cells, dtype=None, ensure_all_finite=False)
    names = list(names or (f"x{index}" for index in range(array.shape[1])))
    if len(names) != array.shape[1]:
        raise InputError(
            f"X has {array.shape[1]} features, but {user} is expecting "
            f"{len(names)} features as input"
        )
    return pd.DataFrame(array, columns=names, copy=False)


def kind_of(cells: pd.Series) -> Kind:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype) or types.is_bool_dtype(dtype):
        return "nominal"
    if types.is_numeric_dtype(dtype):
        return "numeric"
    if types.is_timedelta64_dtype(dtype) or isinstance(dtype, pd.PeriodDtype):
        raise InputError(
            f"column {cells.name!r} holds durations or periods. "
            "Give it a unit first, such as with .dt.days or .dt.to_timestamp()"
        )
    content = types.infer_dtype(cells, skipna=True)
    if content in _NUMBERS:
        return "numeric"
    if content in ("datetime64", "datetime", "date"):
        return "date"
    if content in ("mixed", "unknown-array") and any(isinstance(c, _COLLECTIONS) for c in cells):
        return "set"
    return "nominal"


def _column(name: str, cells: pd.Series, kind: Kind) -> Column:
    if kind == "nominal":
        return Nominal(*_encode(cells))
    if kind == "set":
        return _set_valued(cells)
    try:
        if types.is_complex_dtype(cells.dtype):
            raise ValueError("Complex data not supported")
        if kind == "date":
            return Numeric(_seconds(cells), kind)
        if cells.dtype == np.float32:  # through its shortest decimal, so that 0.3 stays 0.3
            cells = pa.array(cells).cast(pa.string()).cast(pa.float64()).to_pandas()
        numbers = cells if cells.dtype.kind in "iuf" else pd.to_numeric(cells.astype(object))
        return Numeric(numbers.to_numpy(dtype=np.float64, na_value=np.nan))
    except (ValueError, TypeError) as error:
        raise InputError(f"column {name!r} must hold {kind} values: {error}") from error


def _seconds(cells: pd.Series) -> np.ndarray:
    moments = pd.to_datetime(cells, format="ISO8601", utc=True).dt.tz_localize(None)
    return ((moments.dt.as_unit("ms") - _EPOCH) / pd.Timedelta(seconds=1)).to_numpy(np.float64)


def _encode(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Codes into the sorted texts of the values present, whatever order the dtype keeps."""
    if isinstance(cells.array, pd.Categorical):
        codes, found = cells.array.codes, cells.array.categories.tolist()
        present = np.flatnonzero(np.bincount(codes.astype(np.intp) + 1)[1:])
    else:
        try:
            codes, uniques = pd.factorize(cells.array)
        except TypeError:  # unhashable cells
            codes, uniques = pd.factorize(cells.map(as_text, na_action="ignore").array)
        found = uniques.tolist()
        present = np.arange(len(found))
    texts = [as_text(found[index]) for index in present]
    values = sorted(set(texts))
    place = {text: code for code, text in enumerate(values)}
    recode = np.full(len(found) + 1, MISSING, dtype=np.min_scalar_type(-len(values) - 1))
    recode[present] = [place[text] for text in texts]
    return recode[codes], tuple(values)


def _set_valued(cells: pd.Series) -> SetValued:
    members = cells.reset_index(drop=True).astype(object).explode().dropna()
    codes, values = _encode(members)
    pairs = np.unique(members.index.to_numpy(np.int64) * len(values) + codes)
    rows, codes = np.divmod(pairs, max(len(values), 1))
    return SetValued(rows, codes, values)
