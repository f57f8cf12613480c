"""The steps from a public original to the table that a paper used."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import pandas as pd

from rulelab.data.table import as_labels


@dataclass(frozen=True)
class Recipe:
    """Steps in the order they run. A table that is already prepared passes through unchanged."""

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
