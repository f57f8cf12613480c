"""Data sets by name: the bundled files, then each data folder, then the download cache."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rulelab.data.catalogue import stats19
from rulelab.data.catalogue.entries import CATALOGUE, Entry
from rulelab.data.catalogue.openml import openml_dataset
from rulelab.data.dataset import Dataset
from rulelab.data.files import read_cells, read_dataset
from rulelab.data.values.identifiers import settled
from rulelab.errors import InputError, unknown, warn
from rulelab.resources import DATASETS, cache_folder

Folders = str | Path | Iterable[str | Path]
_SUFFIXES = (".arff", ".csv")
_BUNDLED = [entry for entry in CATALOGUE.values() if entry.bundled]
_TWO_CLASS = [entry.name for entry in _BUNDLED if entry.counts and len(entry.counts.classes) == 2]
SUITES = {
    "bundled": [entry.name for entry in _BUNDLED],
    "two-class": _TWO_CLASS,
    "multi-class": [entry.name for entry in _BUNDLED if entry.name not in _TWO_CLASS],
    "apriori-sd": [entry.name for entry in _BUNDLED if "apriori-sd" in entry.printed_as],
    "prie": [entry.name for entry in _BUNDLED if "prie" in entry.printed_as],
}


class MissingDataset(InputError):
    """A data set is not on this machine. The message says how to add it."""


def load_dataset(name: str, data_dirs: Folders = ()) -> tuple[pd.DataFrame, pd.Series]:
    """The columns and the class labels of a data set. Never touches the network."""
    dataset = find_dataset(name, data_dirs)
    return dataset.X, dataset.y


def find_dataset(name: str, data_dirs: Folders = ()) -> Dataset:
    entry, path = CATALOGUE.get(name), locate(name, data_dirs)
    if path is None:
        if entry is None:
            raise MissingDataset(str(unknown("data set", name, dataset_names(data_dirs))))
        raise MissingDataset(f"the data set {name!r} is not bundled: {how_to_add(entry)}")
    if entry is None:
        return replace(read_dataset(path), name=name)
    if name == stats19.NAME and path.is_dir():
        return stats19.read_stats19(path)
    if path == entry.path(path.parent):
        return entry.read(path.parent)
    target = entry.target if entry.target in read_cells(path) else None
    dataset = _prepared(entry, read_dataset(path, target))
    if difference := entry.difference(dataset.X, dataset.y):
        note = f"{path.name} has {difference}"
        warn(note)
        return replace(dataset, notes=(*dataset.notes, note))
    return dataset


def locate(name: str, data_dirs: Folders = ()) -> Path | None:
    """The file that a name stands for (for stats19, the folder), without reading it."""
    entry = CATALOGUE.get(name)
    if entry and entry.bundled:
        return entry.path(DATASETS)
    for folder in data_folders(data_dirs):
        if name == stats19.NAME and (found := stats19.locate(folder)):
            return found
        if found := _files_by_name(folder).get(name.lower()):
            return found
    if name == stats19.NAME:
        return stats19.locate(_downloads())
    return entry.path(_downloads()) if entry and entry.path(_downloads()).is_file() else None


def dataset_names(data_dirs: Folders = ()) -> list[str]:
    """The catalogue's names, then the other names that the data folders add."""
    others = {name for folder in data_folders(data_dirs) for name in _files_by_name(folder)}
    return [*CATALOGUE, *sorted(others - CATALOGUE.keys())]


def data_folders(data_dirs: Folders = ()) -> list[Path]:
    """The folders given, then those of RULELAB_DATA."""
    given = [data_dirs] if isinstance(data_dirs, str | Path) else data_dirs
    from_environment = filter(None, os.environ.get("RULELAB_DATA", "").split(os.pathsep))
    folders = [Path(folder).expanduser() for folder in (*given, *from_environment)]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder; correct --data-dir or RULELAB_DATA")
    return folders


def how_to_add(entry: Entry) -> str:
    is_stats19 = entry.name == stats19.NAME
    files = "its collision and vehicle files" if is_stats19 else f"{entry.name}.arff or .csv"
    by_hand = f"pass --data-dir with a folder that holds {files}"
    if is_stats19 or entry.openml:
        return f"run `rulelab datasets fetch {entry.name}`, or {by_hand}"
    return by_hand


def entry_of(name: str) -> Entry:
    if name not in CATALOGUE:
        raise unknown("data set", name, CATALOGUE)
    return CATALOGUE[name]


def downloadable(name: str) -> Entry:
    """The entry that `fetch_dataset` would get, or an error if it cannot."""
    entry = entry_of(name)
    if not (entry.bundled or entry.openml or name == stats19.NAME):
        raise MissingDataset(f"{name!r} has no public download: {how_to_add(entry)}")
    return entry


def fetch_dataset(name: str) -> Path:
    """Download a data set unless it is bundled or cached already, and say where it is."""
    entry = downloadable(name)
    if entry.bundled:
        return entry.path(DATASETS)
    if entry.openml is None:
        return stats19.download(_downloads() / name)
    if not (path := entry.path(_downloads())).is_file():
        dataset = _prepared(entry, openml_dataset(entry.openml))
        if difference := entry.difference(dataset.X, dataset.y):
            raise InputError(
                f"OpenML's data set {entry.openml} gives {name} {difference}. "
                f"Pass --data-dir with a folder that holds {name}.arff or .csv"
            )
        entry.write(path.parent, dataset.X, dataset.y)
    return path


def _downloads() -> Path:
    return cache_folder() / "datasets"


def _files_by_name(folder: Path) -> dict[str, Path]:
    """Letter case does not count, and ARFF goes before CSV."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (path.name.lower(), path.name)):
        if path.suffix.lower() in _SUFFIXES and path.is_file():
            files.setdefault(path.stem.lower(), path)
    return files


def _prepared(entry: Entry, dataset: Dataset) -> Dataset:
    X, y = entry.recipe.apply(dataset.X, dataset.y)
    return replace(dataset, name=entry.name, X=settled(X), y=y)
