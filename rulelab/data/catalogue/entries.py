"""What datasets/catalogue.yaml says of each data set, and the files that hold prepared ones."""

import csv
import gzip
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from rulelab.data.dataset import Dataset
from rulelab.data.table import as_labels
from rulelab.data.values.identifiers import settled
from rulelab.drafts import replacing
from rulelab.errors import listing
from rulelab.resources import DATASETS

CATALOGUE_FILE = DATASETS / "catalogue.yaml"


@dataclass(frozen=True)
class Recipe:
    """The steps, in order, from a public original to the table that a paper used. A table that is
    already prepared passes through unchanged."""

    head: int | None = None  # keep the first rows only
    drop: list[str] = field(default_factory=list)  # columns
    drop_incomplete: bool = False  # rows with a missing value
    drop_classes: list[str] = field(default_factory=list)
    merge: dict[str, list[str]] = field(default_factory=dict)  # new class: old classes
    one_against_rest: str | None = None  # every other class becomes "rest"
    nominal: list[str] = field(default_factory=list)  # columns whose numbers are codes; * is wild

    def coded(self, columns: Iterable[str]) -> list[str]:
        return [name for name in columns if any(fnmatchcase(name, p) for p in self.nominal)]

    def apply(self, X: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
        X = X.iloc[: self.head].drop(columns=self.drop, errors="ignore")
        y = as_labels(y.iloc[: self.head])
        keep = y.notna() & ~y.isin(self.drop_classes)
        if self.drop_incomplete:
            keep &= X.notna().all(axis=1)
        X, y = X[keep].reset_index(drop=True), y[keep].reset_index(drop=True)
        y = y.replace({old: new for new, olds in self.merge.items() for old in olds})
        if self.one_against_rest is not None:
            y = y.where(y == self.one_against_rest, "rest")
        for name in self.coded(X.columns):
            X[name] = as_labels(X[name]).astype("category")
        return X, y


@dataclass(frozen=True)
class Shape:
    """The columns of each kind besides the class, and the rows of each class."""

    nominal: int
    numeric: int
    classes: dict[str, int]

    @classmethod
    def of(cls, X: pd.DataFrame, y: pd.Series) -> "Shape":
        numeric = X.select_dtypes("number").shape[1]
        return cls(X.shape[1] - numeric, numeric, y.value_counts().sort_index().to_dict())

    @property
    def rows(self) -> int:
        return sum(self.classes.values())

    def __str__(self) -> str:
        classes = listing(f"{label}: {rows}" for label, rows in self.classes.items())
        columns = f"{self.nominal} nominal and {self.numeric} numeric columns"
        return f"{self.rows} rows ({classes}), {columns}"


@dataclass(frozen=True)
class Entry:
    """One data set of the catalogue. docs/datasets.md explains the fields."""

    name: str
    origin: str
    credit: str
    twins: list[str] = field(default_factory=list)
    printed_as: dict[str, str] = field(default_factory=dict)
    archive: str | None = None
    files: str | None = None
    openml: int | None = None
    target: str | None = None
    recipe: Recipe = field(default_factory=Recipe)
    counts: Shape | None = None
    fingerprint: str | None = None
    note: str = ""

    @property
    def bundled(self) -> bool:
        return self.fingerprint is not None

    def difference(self, X: pd.DataFrame, y: pd.Series) -> str | None:
        """How a table differs from the catalogue's counts, if it does."""
        found = Shape.of(X, y)
        is_alike = self.counts in (None, found)
        return None if is_alike else f"{found}, but the paper's has {self.counts}"

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}.csv.gz"

    def write(self, folder: Path, X: pd.DataFrame, y: pd.Series) -> None:
        """Store a prepared table, class last. The same table gives the same bytes."""
        table = pd.concat([X, y.rename(self.target)], axis=1)
        text = table.to_csv(index=False, float_format="%.15g", lineterminator="\n")
        with replacing(self.path(folder)) as file, gzip.GzipFile("", "wb", 9, file, 0) as packed:
            packed.write(text.encode())

    def read(self, folder: Path) -> Dataset:
        """Open what `write` stored. Its form is known, so none of the readers' guessing runs."""
        with gzip.open(self.path(folder), "rt", encoding="utf-8") as file:
            *columns, target = next(csv.reader(file))
        X = pd.read_csv(
            self.path(folder),
            dtype=dict.fromkeys([*self.recipe.coded(columns), target], "str"),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        y = X.pop(target)
        typed = {
            name: column.astype(float if pd.api.types.is_numeric_dtype(column) else "category")
            for name, column in X.items()
        }
        return Dataset(self.name, settled(pd.DataFrame(typed)), y)


def _entry(name: str, fields: dict[str, Any]) -> Entry:
    parts = {"recipe": Recipe, "counts": Shape}
    return Entry(name, **{k: parts[k](**v) if k in parts else v for k, v in fields.items()})


_FIELDS = yaml.load(CATALOGUE_FILE.read_bytes(), yaml.CSafeLoader)
CATALOGUE = {name: _entry(name, fields) for name, fields in _FIELDS.items()}
#: By a data set's name, or a config's for its OpenML id: one name that it shares with its twins.
TWIN_SETS = {
    name: min([entry.name, *entry.twins])
    for entry in CATALOGUE.values()
    for name in [entry.name, *[f"openml-{entry.openml}"] * bool(entry.openml)]
}
