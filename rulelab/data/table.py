"""A typed table: what every learner and every model sees of the user's columns."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rulelab import limits
from rulelab.data.parts import Parts
from rulelab.data.values.columns import Kind, Values, named_once
from rulelab.data.values.frames import FrameReader
from rulelab.data.values.identifiers import is_prose, kept, why_identifier
from rulelab.data.values.labels import Nominal, as_text, tidy
from rulelab.data.values.numbers import widened
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.texts import Text
from rulelab.errors import InputError, listing, warn

MISSING = -1


@dataclass(frozen=True, eq=False)
class Numeric:
    """Floats, NaN where missing. A date is its seconds since 1970."""

    numbers: np.ndarray
    kind: Kind = "numeric"

    def to_number(self, value: float | str) -> float:
        if self.kind == "date":
            return _moment(value)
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
#: Columns as a user has them: a frame of any library that narwhals reads, an array, or rows.
Frame: TypeAlias = Any


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Column]
    n_rows: int

    def __len__(self) -> int:
        return self.n_rows

    @property
    def schema(self) -> dict[str, Kind]:
        return {name: column.kind for name, column in self.columns.items()}

    def keys(self, name: str) -> np.ndarray:
        """A number for each cell of the column, equal where the cells are."""
        column = self.columns[name]
        if not isinstance(column, SetValued):
            return column.numbers if isinstance(column, Numeric) else column.codes
        sums = np.zeros(self.n_rows, dtype=np.uint64)
        np.add.at(sums, column.rows, pd.util.hash_array(column.codes + 1))
        return sums

    def subset(self, keep: np.ndarray) -> "Table":
        """The rows for which `keep` is true."""
        return self.take(np.flatnonzero(keep))

    def take(self, rows: np.ndarray) -> "Table":
        """These rows in this order, none of them twice."""

        def part(column: Column) -> Column:
            if isinstance(column, Numeric):
                return replace(column, numbers=column.numbers[rows])
            if isinstance(column, Nominal):
                return replace(column, codes=column.codes[rows])
            places = np.full(self.n_rows, -1)
            places[rows] = np.arange(len(rows))
            moved = places[column.rows]
            pairs = np.argsort(moved, kind="stable")[np.count_nonzero(moved < 0) :]
            return replace(column, rows=moved[pairs], codes=column.codes[pairs])

        return Table({name: part(c) for name, c in self.columns.items()}, len(rows))

    def without(self, names: Collection[str]) -> "Table":
        return Table({n: c for n, c in self.columns.items() if n not in names}, self.n_rows)

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        schema: Mapping[str, Kind] | None = None,
        known: Mapping[str, Collection[str]] | None = None,
        options: ReadOptions | None = None,
    ) -> "Table":
        """Type every column by its values, or take just those of `schema`, as it says.

        `known` are the values that a model names in each column: labels take their spelling.
        `options` are those of the file that it learned from.
        """
        limits.TABLE_CELLS.check(frame.size, "The table", "Use fewer rows or columns")
        if not all(isinstance(name, str) for name in frame.columns.tolist()):
            frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
        frame, names = named_once(frame, schema, str), frame.columns.tolist()
        if schema is None:
            reader = FrameReader(frame, ReadOptions(numbers=(*kept(frame, "numbers"),)), Notes(""))
            return cls({name: _column(reader.inferred(name)) for name in names}, len(frame))
        if lacking := schema.keys() - set(names):  # a file's names lose their padding
            bare = {tidy(name): name for name in names if name not in schema}
            frame = frame.rename(columns={bare[tidy(n)]: n for n in lacking if tidy(n) in bare})
        if absent := [name for name in schema if name not in frame.columns]:
            raise InputError(
                f"the data lacks the column(s) {listing(absent)}; it has: {listing(names)}"
            )
        known = {} if known is None or frame.attrs.get("spelt as known") else known
        options = options or ReadOptions(nominal=tuple(schema))
        reader = FrameReader(frame, options, Notes(""), schema)
        columns = {n: _column(reader.of_kind(n, schema[n], known.get(n, ()))) for n in schema}
        return cls(columns, len(frame))

    def without_identifiers(self, frame: pd.DataFrame) -> "Table":
        """Without the columns that name a row, save those that its `frame` says to keep."""
        left_out = []
        for name, column in self.without(kept(frame)).columns.items():
            is_judged = column.kind == "numeric" and len(self.columns) > 1
            values = self.keys(name) if is_judged else column
            if reason := why_identifier(name, values):
                mend = f"To use it, set X.attrs['keep'] = [{name!r}]"
                if is_prose(values):
                    mend = "To use its words, split each cell into a set, as --words does"
                warn(f"left out {name}, as an identifier ({reason}). {mend}")
                left_out.append(name)
        return self.without(left_out)


def as_frame(X: Frame, names: Iterable[str] | None = None, user: str = "the model") -> pd.DataFrame:
    """`X` as a pandas frame. The columns of an array are `names`, or x0, x1, ..."""
    if isinstance(X, pd.DataFrame):
        return X
    names = list(names or ())
    if (frame := _from_other_library(X)) is None:
        from sklearn.utils import check_array

        # A list of mixed rows must not pass through one common text dtype.
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        frame = pd.DataFrame(check_array(cells, dtype=None, ensure_all_finite=False), copy=False)
    elif not names or names != _nameless(len(names)) or set(names) & set(frame.columns):
        return frame  # only a model that learned from an array takes columns by their place
    if names and len(names) != frame.shape[1]:
        raise InputError(
            f"X has {frame.shape[1]} features, but {user} is expecting "
            f"{len(names)} features as input"
        )
    frame.columns = names or _nameless(frame.shape[1])
    return frame


def _nameless(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def _from_other_library(X: Frame) -> pd.DataFrame | None:
    if isinstance(X, np.ndarray | list | tuple | pd.Series):
        return None
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if frame is X and hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema"):
        frame = nw.from_arrow(X, backend="pyarrow")
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def as_model_sees(values: Parts[Any]) -> Parts[Column]:
    """A file's column as `Table.of` would take it from a frame, but in parts."""
    if isinstance(first := values.first, Nominal):
        return values.map(_without_blank) if first.values[:1] == ("",) else values
    return (widened(values) if first.dtype == float else values).map(_column)


def _without_blank(labels: Nominal) -> Column:
    return Nominal(np.maximum(labels.codes - 1, MISSING), labels.values[1:])


def _column(values: Values) -> Column:
    if isinstance(values, Nominal):
        return values
    if values.dtype == float:
        return Numeric(values)
    if values.dtype != object:
        return Numeric(_seconds(values), "date")
    members = Text(pd.Series(values, dtype=object).explode().dropna())
    labels = members.labelled(members.spelt)
    codes, texts = labels.codes, labels.values
    pairs = np.unique((members.cells.index.to_numpy(np.int64) * len(texts) + codes)[codes >= 0])
    rows, codes = np.divmod(pairs, max(len(texts), 1))
    return SetValued(rows, codes, texts)


@lru_cache(maxsize=1024)
def _moment(value: float | str) -> float:
    moments = pd.to_datetime(pd.Series([value]), format="ISO8601", utc=True).dt.tz_localize(None)
    return float(_seconds(moments.to_numpy())[0])


def _seconds(moments: np.ndarray) -> np.ndarray:
    return (moments.astype("M8[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")


def as_labels(column: pd.Series) -> pd.Series:
    return column.astype(object).map(as_text, na_action="ignore").astype("str")
