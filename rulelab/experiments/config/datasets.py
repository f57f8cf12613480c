"""From a config's data set entry to its task."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.catalogue import SUITES, MissingDataset, dataset_names, find_dataset, locate
from rulelab.data.catalogue.entries import CATALOGUE
from rulelab.data.catalogue.openml import openml_dataset
from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions
from rulelab.data.files.content import unpacked_name
from rulelab.data.files.roles import keeping, read_with_roles, with_roles
from rulelab.data.grouping import with_groups
from rulelab.data.leaks import check_leaks
from rulelab.data.target import Number, Target
from rulelab.data.task import Task
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, listing, unknown
from rulelab.experiments.config import Config
from rulelab.experiments.config.sections import DatasetEntry
from rulelab.sequences import grouped

Folders = Sequence[str | Path]
_KIND_KEYS = ("numeric", "event", "at")


def name_of(entry: DatasetEntry, data_dirs: Folders) -> str:
    if entry.path:
        return entry.name or unpacked_name(Path(entry.path)).stem
    if entry.openml:
        return entry.name or f"openml-{entry.openml}"
    return respelt(entry.name, dataset_names(data_dirs))


def load(entry: DatasetEntry, name: str, config: Config, data_dirs: Folders) -> Task[Target]:
    path = _file(config, entry.path) if entry.path else None
    if not (path or entry.openml or name in CATALOGUE):
        path = locate(name, data_dirs)
        if path is None:
            choices = [*SUITES, *dataset_names(data_dirs)]
            raise MissingDataset(str(unknown("data set", name, choices)))
    test = _file(config, entry.test) if entry.test else None
    if path and test and path.samefile(test):
        raise InputError("test is the training file. To score on that, set measure_on: train")
    columns, asked = entry.columns, entry.model_dump(include={"target", "positive", *_KIND_KEYS})
    if path:
        task = read_with_roles(
            path, columns, options=entry.options, test=test, independent=entry.independent, **asked
        )
    elif entry.openml:
        dataset = openml_dataset(entry.openml, options=keeping(columns, entry.options), **asked)
        task = with_roles(dataset, columns, entry.options, test, independent=entry.independent)
        task = with_groups(task, entry.keep, pd.DataFrame())
    else:
        task = _from_catalogue(entry, name, data_dirs).task()
    if not np.ptp(task.target.codes):
        what = task.target.noun.removeprefix("a ")
        raise InputError(f"every row of {name} has the same {what}. Choose another target")
    if path or entry.openml:
        check_leaks(task, entry.keep)
    return replace(task, name=name)


def shared_kind(tasks: Sequence[Task[Target]]) -> type[Target]:
    """That of every target: no measure or table could span two kinds."""
    names = grouped((type(task.target), task.name) for task in tasks)
    if len(names) > 1:
        kinds = "; ".join(f"{kind.noun} in {listing(own)}" for kind, own in names.items())
        raise InputError(
            f"a run has one kind of target, and here it is {kinds}. Give each kind its own "
            "config" + ", or numeric: true to numbers that were read as classes" * (Number in names)
        )
    return next(iter(names))


def _file(config: Config, given: str) -> Path:
    if not (path := config.located(given)).exists():
        raise MissingDataset(f"there is no file {given}. Paths are relative to the config")
    return path


def _from_catalogue(entry: DatasetEntry, name: str, data_dirs: Folders) -> Dataset:
    """A catalogue name always means the same table, so that results under it can be compared."""
    dataset = find_dataset(name, data_dirs)
    changes = sorted(entry.model_fields_set & ReadOptions.model_fields.keys())
    changes += [*entry.columns, *(key for key in ("test", *_KIND_KEYS) if getattr(entry, key))]
    if changes := ["target"] * (entry.target not in (None, dataset.y.name)) + changes:
        raise InputError(
            f"{listing(changes)}: the catalogue's {name} is fixed, with the target "
            f"{dataset.y.name!r}. To vary it, save it with `rulelab.load_dataset` and give a path"
        )
    return dataset if entry.positive is None else replace(dataset, positive=entry.positive)
