"""A data set's test file, read as new rows for its training file."""

from pathlib import Path

import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_table
from rulelab.data.table import as_labels
from rulelab.data.values.columns import kind_of
from rulelab.errors import InputError, listing, warn


def rows_to_test(
    path: Path, train: Dataset, options: ReadOptions
) -> tuple[pd.DataFrame, pd.Series]:
    """The file's rows, with the training rows' kinds of column and spellings of labels."""
    target = str(train.y.name)
    kinds = {str(name): kind_of(column) for name, column in train.X.items()}
    known = {n: {*as_labels(train.X[n]).dropna()} for n, kind in kinds.items() if kind == "nominal"}
    classes = set(train.y)
    numeric = [name for name, kind in kinds.items() if kind == "numeric"]
    X, texts = read_table(
        path, kinds | {target: "nominal"}, options, known | {target: classes}, numeric
    )
    in_percent = train.X.attrs.get("percent", "").splitlines()
    for name, (_, text) in zip(numeric, texts.items(), strict=True):
        if text.str.contains("%").any() != (name in in_percent):
            warn(f"{path}: only one of the two files has % in {name!r}, and 12% is read as 12")
    y = X.pop(target)
    if y.hasnans:
        warn(f"{path}: {y.isna().sum():,} row(s) with no {target!r} left out")
    X, y = X[y.notna()], y.dropna().astype("str")
    new, absent = sorted(set(y) - classes), sorted(classes - set(y))
    if not len(y) or (new and absent):
        raise InputError(
            f"{path}: {target!r} has {listing(map(repr, new)) or 'no value'} where the training "
            f"file has {listing(map(repr, absent))}. Give both files the same class labels"
        )
    if new:
        warn(f"{path}: no training row has the class {listing(new)}, so no model can predict it")
    for name, labels in known.items():
        if name not in options.keep and labels.isdisjoint(X[name].dropna()):
            warn(f"{path}: column {name!r} has none of the training file's labels")
    return X.set_axis([f" (row {row} of {path.name})" for row in X.index]), y


def stacked(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    nominal = [name for name in train if kind_of(train[name]) == "nominal"]
    parts = [{n: as_labels(c) if n in nominal else c for n, c in X.items()} for X in (train, test)]
    return pd.concat(map(pd.DataFrame, parts)).astype(dict.fromkeys(nominal, "category"))
