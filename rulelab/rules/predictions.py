"""What `rulelab predict` writes for each row, as CSV, an Excel workbook or Parquet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.errors import InputError, listing
from rulelab.output import writing
from rulelab.progress import tracked
from rulelab.rules.export import check_excel
from rulelab.rules.model import RuleModel, distinct_rows
from rulelab.text.spreadsheet import csv_text, write_workbook

EXPLAINED = ("points", "reason_1", "reason_2", "reason_3")
Answer = list[Label]  # some of a row's cells in the output
_CHUNK_ROWS = 50_000
_EXCEL, _PARQUET = (".xlsx",), (".parquet", ".pq")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".xlsm", ".ods")


def check_format(path: Path) -> None:
    """Refuse, before any work, a name that promises what cannot be written."""
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"cannot write {path.suffix} files. Use .xlsx, .csv or .parquet")
    if path.suffix.lower() in _EXCEL:
        check_excel()


@dataclass(frozen=True, eq=False)
class PredictionFile:
    """For each row of `X`: its `copied` texts, its class, the probabilities, the deciding rules,
    and what `explain` gives: the different values of `EXPLAINED`, and which each row gets."""

    model: RuleModel
    X: pd.DataFrame
    copied: pd.DataFrame
    explain: Callable[[Table], tuple[list[Answer], np.ndarray]] | None = None

    def __post_init__(self) -> None:
        if clashes := [name for name in self.copied if self.header.count(name) > 1]:
            names = listing(clashes)
            raise InputError(f"cannot --copy {names}: the output has such a column already")

    @property
    def header(self) -> list[str]:
        chances, added = (f"p_{c}" for c in self.model.classes), EXPLAINED if self.explain else ()
        return [*self.copied, "prediction", *chances, "rules", *added]

    def csv(self) -> Iterator[str]:
        yield csv_text([self.header])
        for copied, answers, codes in self._chunks():
            lines = np.array([csv_text([answer]) for answer in answers], dtype=object)[codes]
            if copied.size:
                own = [csv_text([[*row, ""]])[:-1] for row in copied.to_numpy()]
                lines = np.array(own, dtype=object) + lines
            yield "".join(lines)

    def write(self, path: Path) -> None:
        """In the format that the suffix names, or else as CSV."""
        with writing(path, "a prediction file") as file:
            if path.suffix.lower() in _EXCEL:
                write_workbook(file, "predictions", self.header, self._rows(), len(self.X))
            elif path.suffix.lower() in _PARQUET:
                self._write_parquet(file)
            else:
                file.writelines(text.encode() for text in self.csv())

    def _rows(self) -> Iterator[Answer]:
        for copied, answers, codes in self._chunks():
            for own, code in zip(copied.to_numpy(), codes, strict=True):
                yield [*own, *answers[code]]

    def _write_parquet(self, file: BinaryIO) -> None:
        parts = [
            pd.concat([copied, pd.DataFrame(answers).take(codes).set_axis(copied.index)], axis=1)
            for copied, answers, codes in self._chunks()
        ]
        pd.concat(parts).set_axis(self.header, axis=1).to_parquet(file, index=False)

    def _chunks(self) -> Iterator[tuple[pd.DataFrame, list[Answer], np.ndarray]]:
        """Copied columns, answers, and each row's answer. The same deciding rules share one."""
        model = self.model
        names = np.array([f"{n}: {rule.body}" for n, rule in enumerate(model, 1)], dtype=object)
        for start in tracked(range(0, len(self.X), _CHUNK_ROWS), "part"):
            chunk = slice(start, start + _CHUNK_ROWS)
            table = model.table(self.X.iloc[chunk])
            patterns, codes = distinct_rows(model.deciders(table))
            chances = model.combination.probabilities(patterns)
            answers = [
                [model.classes[said], *p.tolist(), "; ".join(names[held]) or "otherwise"]
                for held, p, said in zip(patterns, chances, model.predicted(chances), strict=True)
            ]
            if self.explain:
                reasons, own = self.explain(table)
                pairs, codes = distinct_rows(np.column_stack([codes, own]))
                answers = [answers[first] + reasons[second] for first, second in pairs]
            yield self.copied.iloc[chunk], answers, codes
