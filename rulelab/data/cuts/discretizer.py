"""Numeric columns to intervals, by one of four methods."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rulelab.data import memo
from rulelab.data.cuts import methods
from rulelab.data.cuts.rounding import tidy
from rulelab.data.table import Frame, Numeric, Table, as_frame
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, unknown

_SUPERVISED = {"kononenko": methods.kononenko, "fayyad-irani": methods.fayyad_irani}
_UNSUPERVISED = {"equal-frequency": methods.equal_frequency, "equal-width": methods.equal_width}
METHODS = (*_SUPERVISED, *_UNSUPERVISED)
_MOST_BINS = 10_000


class Discretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Cut numeric columns into intervals (a, b].

    Parameters
    ----------
    method : "kononenko" or "fayyad-irani" (MDL, which need y), "equal-frequency", "equal-width".
    bins : how many intervals the last two make at most.

    Attributes
    ----------
    cuts_ : {column: sorted cut points}, for each numeric column; dates in seconds since 1970.
    """

    def __init__(self, method: str = "kononenko", bins: int = 5) -> None:
        self.method = method
        self.bins = bins

    @classmethod
    def of(cls, spec: object) -> "Discretizer":
        """From a learner's `discretizer` parameter: a name, {name, bins}, or an instance."""
        if isinstance(spec, Mapping):
            if strays := set(spec) - {"name", "bins"}:
                raise unknown("discretizer key", min(map(str, strays)), ["name", "bins"])
            spec = cls(spec.get("name"), **{key: spec[key] for key in spec if key != "name"})  # type: ignore[arg-type]
        discretizer = spec if isinstance(spec, cls) else cls(spec)  # type: ignore[arg-type]
        discretizer.check_params()
        return discretizer

    def check_params(self) -> None:
        if self.method not in METHODS:
            raise unknown("discretizer", self.method, METHODS)
        if not isinstance(self.bins, Integral) or not 2 <= self.bins <= _MOST_BINS:
            allowed = f"a whole number from 2 to {_MOST_BINS}"
            raise InputError(f"bins must be {allowed}, not {self.bins!r}")

    def find_cuts(self, task: Task) -> dict[str, list[float]]:
        if self.method in _SUPERVISED:
            cut = partial(methods.mdl, y=task.y, accepts=_SUPERVISED[self.method])
        else:
            cut = partial(_UNSUPERVISED[self.method], bins=int(self.bins))
        columns = task.table.columns.items()
        return {name: cut(c.numbers).tolist() for name, c in columns if isinstance(c, Numeric)}

    def shared_cuts(self, task: Task) -> dict[str, list[float]]:
        """`find_cuts`, remembered unless this is a subclass, whose cuts may depend on anything."""
        has_numbers = any(isinstance(column, Numeric) for column in task.table.columns.values())
        if type(self) is not Discretizer or not has_numbers:
            return self.find_cuts(task)
        return memo.shared(task, ("cuts", self.method, self.bins), lambda: self.find_cuts(task))

    def fit(self, X: Frame, y: ArrayLike | None = None) -> "Discretizer":
        self.check_params()
        frame = as_frame(X)
        task = Task.of(frame, y if self.method in _SUPERVISED else np.zeros(len(frame)))
        validate_data(self, X, skip_check_array=True)
        self.cuts_ = self.find_cuts(task)
        self._schema = task.schema
        return self

    def transform(self, X: Frame) -> pd.DataFrame:
        """The fitted columns of `X`, each numeric one as its intervals, in ordered categories."""
        check_is_fitted(self)
        frame = as_frame(X, self._schema, "Discretizer")
        table = Table.of(frame, self._schema)
        labels = {str(label): label for label in frame.columns}
        frame = frame[[labels[name] for name in self._schema]]
        for name, points in self.cuts_.items():
            column = table.columns[name]
            assert isinstance(column, Numeric)
            bins = np.where(np.isnan(column.numbers), -1, np.searchsorted(points, column.numbers))
            intervals = pd.Categorical.from_codes(bins, _labels(column, points), ordered=True)
            frame[labels[name]] = intervals
        return frame

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = self.method in _SUPERVISED
        tags.transformer_tags.preserves_dtype = []
        return tags


def _labels(column: Numeric, points: list[float]) -> list[str]:
    short = [tidy(point) for point in points]
    shown = short if len(set(short)) == len(points) else points
    edges = ["-inf", *(as_text(column.from_number(point)) for point in shown), "inf"]
    return [f"({low}, {high}{')' if high == 'inf' else ']'}" for low, high in pairwise(edges)]
