"""A data set's test file, read as new rows for its training file."""

from pathlib import Path

import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_table
from rulelab.data.files.events import check_times, events_of
from rulelab.data.positive import class_places
from rulelab.data.reading import Reading, as_trained
from rulelab.data.table import as_labels
from rulelab.data.values.columns import kind_of
from rulelab.data.values.labels import meaning
from rulelab.errors import InputError, blaming, listing, warn

_CHANCE = 0.001


def rows_to_test(
    path: Path, train: Dataset, options: ReadOptions
) -> tuple[pd.DataFrame, pd.Series, pd.Series | None]:
    """The file's columns, target and any events, with the training rows' kinds of column and
    spellings of labels."""
    target, event = str(train.y.name), None if train.event is None else str(train.event.name)
    kinds = {str(name): kind_of(column) for name, column in train.X.items()}
    known = {n: {*as_labels(train.X[n]).dropna()} for n, kind in kinds.items() if kind == "nominal"}
    classes = [] if train.y.dtype == float else sorted(set(train.y))
    typical = {n: _typical(train.X[n]) for n, kind in kinds.items() if kind == "numeric"}
    reading = Reading.of(train.X, kinds, options)
    how = as_trained(reading.options(kinds, False), options)
    declared = train.X.attrs.get("weight")
    wanted = {name: kinds[name] for name in kinds if name != declared}
    wanted[target] = "nominal" if classes else "numeric"
    if event:
        wanted[event] = "nominal"
    # A word that is a class, as N/A may be, is no marker. Numbers are matched further down.
    words = {target: classes} if any(isinstance(meaning(c), str) for c in classes) else {}
    X, _ = read_table(path, wanted, how, {**known, **typical, **words})
    if declared in kinds:  # a row that declares no weight weighs 1
        X[declared] = X.get(X.attrs["weight"], 1.0)
    if event:
        with blaming(path):
            X[event] = events_of(X[event], reading.events, is_new=True)
            check_times(X[target], X[event])
    for name in (outcome := [target, event] if event else [target]):
        if X[name].hasnans:
            warn(f"{path}: {X[name].isna().sum():,} row(s) with no {name!r} left out")
    X = X.dropna(subset=outcome)
    X, y, events = X[[*kinds]], X[target], X[event] if event else None
    if classes:
        y = _as_trained_classes(path, y.astype("str"), classes)
    elif not len(y):
        raise InputError(f"{path}: no row has {' and '.join(map(repr, outcome))}. Fill them in")
    for name, labels in known.items():
        if name not in options.keep and labels.isdisjoint(X[name].dropna()):
            _refuse_unless_by_chance(path, train.X[name], len(X))
    return X.set_axis([f" (row {row} of {path.name})" for row in X.index]), y, events


def _as_trained_classes(path: Path, y: pd.Series, classes: list[str]) -> pd.Series:
    places = zip(labels := y.unique(), class_places(classes, labels), strict=True)
    y = y.replace({label: classes[place] for label, place in places if place >= 0})
    new, absent = sorted(set(y) - set(classes)), sorted(set(classes) - set(y))
    if not len(y) or (new and absent):
        raise InputError(
            f"{path}: {y.name!r} has {listing(map(repr, new)) or 'no value'} where the training "
            f"file has {listing(map(repr, absent))}. Give both files the same class labels"
        )
    if new:
        warn(f"{path}: no training row has the class {listing(new)}, so no model can predict it")
    return y


def _typical(numbers: pd.Series) -> set[str]:
    """Quartiles, to stand for the bounds that a model will have."""
    return {*map(str, numbers[numbers != 0].abs().quantile([0.25, 0.75]).dropna())}


def _refuse_unless_by_chance(path: Path, training: pd.Series, rows: int) -> None:
    """A new row has a new label, or none, about as often as a training row shares none."""
    is_lone = training.isna() | ~training.duplicated(keep=False)
    if ((is_lone.sum() + 1) / (len(training) + 1)) ** rows < _CHANCE:
        raise InputError(
            f"{path}: column {training.name!r} has none of the training file's labels, such as "
            f"{listing(training.value_counts().index[:3])}. Write them alike in both files, or "
            "name the column under drop, or under keep if its labels really are new"
        )


def stacked(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """The rows of both, with the same categories."""
    nominal = [name for name in train if kind_of(train[name]) == "nominal"]
    parts = [{n: as_labels(c) if n in nominal else c for n, c in X.items()} for X in (train, test)]
    return pd.concat(map(pd.DataFrame, parts)).astype(dict.fromkeys(nominal, "category"))
