"""Any table as a matrix of floats, for the learners that take nothing else."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rulelab import limits
from rulelab.data.table import Frame, Nominal, Numeric, Table, as_frame
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text


class Encoder(TransformerMixin, BaseEstimator):
    """One 0/1 column for each nominal value or set member; the training median where a number
    is missing. A missing or new nominal value sets none of its columns. An infinite number
    goes as far beyond the training range as that is wide."""

    def fit(self, X: Frame, y: object = None) -> Self:
        frame = as_frame(X)
        return self.fit_task(Task.of(frame, np.zeros(len(frame))))

    def fit_task(self, task: Task) -> Self:
        self.names_ = list(task.schema)
        self.schema_ = task.table.schema
        self.fills_: dict[str, dict[str, float]] = {}
        self.values_: dict[str, tuple[str, ...]] = {}
        for name, column in task.table.columns.items():
            if isinstance(column, Numeric):
                finite = column.numbers[np.isfinite(column.numbers)]
                low, median, high = np.quantile(finite if len(finite) else [0], [0, 0.5, 1])
                span = high - low or 1
                self.fills_[name] = {"nan": median, "neginf": low - span, "posinf": high + span}
            else:
                self.values_[name] = column.values
        return self

    def sources(self) -> list[tuple[str, str | None]]:
        """For each column of the matrix, the table's column and the value that it stands for."""
        return [(name, value) for name in self.schema_ for value in self.values_.get(name, [None])]

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """`age`, `colour=red`, and so on. A name that is taken gets a number: `colour=red (2)`."""
        check_is_fitted(self)
        names: list[str] = []
        taken = set(self.fills_)
        for column, value in self.sources():
            name, copies = column if value is None else f"{column}={value}", 1
            while value is not None and name in taken:
                copies += 1
                name = f"{column}={value} ({copies})"
            taken.add(name)
            names.append(name)
        return np.array(names or ["nothing"], dtype=object)

    @property
    def width(self) -> int:
        """One column of zeros stands in for a table with nothing usable."""
        return max(len(self.fills_) + sum(map(len, self.values_.values())), 1)

    def transform(self, X: Frame) -> np.ndarray:
        check_is_fitted(self)
        if not isinstance(table := X, Table):
            table = Table.of(as_frame(X, self.names_), self.schema_, self.values_)
        what, advice = "The one-hot encoded table", "Drop the columns with the most values"
        limits.SEARCH_MB.check(table.n_rows * self.width * 8 / 1e6, what, advice)
        matrix = np.zeros((table.n_rows, self.width))
        for rows, places, values in self.cells(table):
            matrix[rows, places] = values
        return matrix

    def cells(self, table: Table) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each column of the table: the rows, columns and values that it sets in the matrix."""
        start, every_row = 0, np.arange(table.n_rows)
        for name in self.schema_:
            column = table.columns[name]
            if isinstance(column, Numeric):
                yield every_row, np.full(table.n_rows, start), self.filled(name, column.numbers)
                start += 1
                continue
            place = {as_text(value): index for index, value in enumerate(self.values_[name])}
            own = np.array([*(place.get(value, -1) for value in column.values), -1])[column.codes]
            rows = (every_row if isinstance(column, Nominal) else column.rows)[own >= 0]
            yield rows, start + own[own >= 0], np.ones(len(rows))
            start += len(self.values_[name])

    def filled(self, name: str, numbers: ArrayLike) -> np.ndarray:
        """The numbers of a column, with its stand-ins for the missing and the infinite."""
        return np.nan_to_num(numbers, **self.fills_[name])  # type: ignore[call-overload]
