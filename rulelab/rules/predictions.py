"""What `rulelab predict` writes for each row, as CSV, an Excel workbook or Parquet."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.files.new_rows import NewRows
from rulelab.data.ranks import distinct_rows
from rulelab.data.table import Table
from rulelab.data.values.texts import bytes_of
from rulelab.errors import InputError, listing
from rulelab.output import writing
from rulelab.progress import tracked
from rulelab.rules.condition import Condition
from rulelab.rules.export import check_excel
from rulelab.rules.model import RuleModel
from rulelab.text.spreadsheet import csv_field, csv_text, write_workbook

EXPLAINED = ("points", "reason_1", "reason_2", "reason_3")
_CHUNK_ROWS = 50_000
_LONGEST_LIST = 120  # characters of a card's condition, as `rules` repeats it in many rows
_EXCEL, _PARQUET = (".xlsx",), (".parquet", ".pq")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".xlsm", ".ods")


def check_format(path: Path) -> None:
    """Refuse, before any work, a name that promises what cannot be written."""
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"cannot write {path.suffix} files. Use .xlsx, .csv or .parquet")
    if path.suffix.lower() in _EXCEL:
        check_excel()


def answer_names(model: RuleModel) -> list[str]:
    """The columns that `predict` and every export give."""
    if model.readout:
        return model.readout.names
    return [
        "prediction",
        *(f"p_{label}" for label in model.classes),
        *["score"] * bool(model.scale),
    ]


def explained_names(model: RuleModel) -> list[str]:
    """Those of `EXPLAINED` that the answers lack."""
    return [name for name in EXPLAINED if name not in answer_names(model)]


@dataclass(frozen=True, eq=False)
class PredictionFile:
    """For each of the `rows`: its copied texts, the model's answers, the deciding rules, and the
    columns `EXPLAINED` if there is an `explain` to give them."""

    model: RuleModel
    rows: NewRows
    explain: Callable[[Table], list[np.ndarray]] | None = None

    def __post_init__(self) -> None:
        if clashes := [name for name in self.rows.copied.first if self.header.count(name) > 1]:
            names = listing(clashes)
            raise InputError(f"cannot --copy {names}: the output has such a column already")

    @property
    def header(self) -> list[str]:
        return [*self.rows.copied.first, *answer_names(self.model), "rules", *self._explained]

    @property
    def _explained(self) -> list[str]:
        return explained_names(self.model) if self.explain else []

    def csv(self) -> Iterator[bytes]:
        header = csv_text([self.header]).encode()
        for *columns, last in self._chunks():
            fields = [*map(_fields, columns), _fields(last, "\n")]
            lines = pc.binary_join_element_wise(*fields, pa.scalar(",", pa.large_string()))
            yield header + bytes_of(lines)[1].data
            header = b""

    def write(self, path: Path) -> None:
        """In the format that the suffix names, or else as CSV."""
        with writing(path, "a prediction file") as file:
            if path.suffix.lower() in _EXCEL:
                write_workbook(file, "predictions", self.header, self._rows(), self.rows.n_rows)
            elif path.suffix.lower() in _PARQUET:
                self._write_parquet(file)
            else:
                file.writelines(self.csv())

    def _rows(self) -> Iterator[tuple[object, ...]]:
        for columns in self._chunks():
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def _write_parquet(self, file: BinaryIO) -> None:
        """A row group for each chunk. The model alone decides the columns' types."""
        from pyarrow.parquet import ParquetWriter

        frames = (pd.DataFrame(dict(zip(self.header, c, strict=True))) for c in self._chunks())
        tables = (pa.Table.from_pandas(f.infer_objects(), preserve_index=False) for f in frames)
        with ParquetWriter(file, (table := next(tables)).schema) as writer:
            writer.write_table(table)
            for table in tables:
                writer.write_table(table)

    def _chunks(self) -> Iterator[list[np.ndarray | pd.api.extensions.ExtensionArray]]:
        """The columns of the header, for some rows at a time."""
        model, tables = self.model, self.rows.tables(_CHUNK_ROWS)
        for _ in tracked(range(0, self.rows.n_rows, _CHUNK_ROWS), "part"):
            table, copied = next(tables)
            policies = model.policy_of(table)[:, None] == np.arange(len(model.policies))
            patterns, codes = distinct_rows(np.hstack([policies, model.deciders(table)]))
            columns = [cells.array for _, cells in copied.items()]
            columns += self._answers(table, patterns[:, len(model.policies) :], codes)
            columns.append(_listed(self._names, patterns)[codes])
            yield columns + (self.explain(table)[-len(self._explained) :] if self.explain else [])

    def _answers(self, table: Table, patterns: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
        """Each row has the code of the pattern of rules that decide it."""
        model = self.model
        if model.readout:
            return model.readout.answers(model.combination.totals(patterns)[codes])
        chances = model.combination.probabilities(patterns)[codes]
        columns = [np.array(model.classes, dtype=object)[model.decided(table, chances)], *chances.T]
        if model.scale:
            columns.append(model.scale.of(chances[:, model.class_index(model.tables[0].label)]))
        return columns

    @cached_property
    def _names(self) -> list[str]:
        """Of each policy, and then of each rule."""
        model = self.model
        kinds = ("policy ", model.policies), ("", model.rules)
        shown = _briefly if model.is_card else str
        return [
            f"{kind}{number}: {' and '.join(map(shown, rule.conditions)) or rule.body}"
            for kind, rules in kinds
            for number, rule in enumerate(rules, start=1)
        ]


def _fields(column: np.ndarray | pd.api.extensions.ExtensionArray, end: str = "") -> pa.Array:
    """Each different value is worded once."""
    if column.dtype == object:  # pandas would end a text at a null character
        places = defaultdict[object, int](count().__next__)
        codes, values = np.fromiter(map(places.__getitem__, column), np.intp), [*places]
    else:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        values = distinct.tolist()
    return pa.array([csv_field(value) + end for value in values], pa.large_string()).take(codes)


def _briefly(condition: Condition) -> str:
    """A long list by its size. The printed card has it whole, under the rule's number."""
    if condition.op in ("one of", "none of") and len(str(condition)) > _LONGEST_LIST:
        return f"{condition.column} is {condition.op} {len(condition.values)} values"
    return str(condition)


def _listed(names: list[str], patterns: np.ndarray) -> np.ndarray:
    """The names that each pattern has. Nearly every row of a card has a pattern of its own, so all
    are looked up at once."""
    rows, places = patterns.nonzero()
    held = np.array(names, dtype=object)[places].tolist()
    ends = np.bincount(rows, minlength=len(patterns)).cumsum().tolist()
    texts = ["; ".join(held[start:end]) or "otherwise" for start, end in pairwise([0, *ends])]
    return np.array(texts, dtype=object)
