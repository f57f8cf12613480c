"""Data set entries that stand for several: a glob, or the name of a bundled suite."""

import glob
import os
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from rulelab.data.catalogue import SUITES, dataset_names, locate
from rulelab.errors import InputError, blaming, warn
from rulelab.experiments.config import Config
from rulelab.experiments.config.datasets import Folders, name_of
from rulelab.experiments.config.sections import DatasetEntry, respelt


def spelt_out(config: Config, data_dirs: Folders) -> list[tuple[int, DatasetEntry]]:
    """An entry for each data set, with the number of the config's entry that it comes from.

    A pattern leaves out what an entry of its own, or an earlier pattern, gives.
    """

    def identity(entry: DatasetEntry) -> object:
        if entry.path:
            return config.located(entry.path).resolve(), entry.target
        return name_of(entry, data_dirs)

    matches = []
    for number, entry in enumerate(config.datasets, 1):
        with blaming(config.file, f"datasets entry {number}"):
            matches.append(_files(entry, config) if entry.path else _names(entry, data_dirs))
    pairs = list(zip(config.datasets, matches, strict=True))
    given = {identity(entry) for entry, found in pairs if found is None}
    entries = []
    for number, (entry, found) in enumerate(pairs, 1):
        fresh = [entry] if found is None else [e for e in found if identity(e) not in given]
        given.update(map(identity, fresh))
        entries += [(number, each) for each in fresh]
    return entries


def _names(entry: DatasetEntry, data_dirs: Folders) -> list[DatasetEntry] | None:
    known = dataset_names(data_dirs)
    if entry.openml or not entry.name or respelt(entry.name, known) in known:
        return None
    if (suite := respelt(entry.name, SUITES)) in SUITES:
        names = SUITES[suite]
    elif glob.has_magic(entry.name):
        names = [n for n in known if fnmatch(n, entry.name.lower()) and locate(n, data_dirs)]
        _require_any(names, entry, f"no data set's name matches {entry.name}")
    else:
        return None
    return [entry.model_copy(update={"name": name}) for name in names]


def _files(entry: DatasetEntry, config: Config) -> list[DatasetEntry] | None:
    assert entry.path is not None
    if not glob.has_magic(entry.path) or config.located(entry.path).exists():
        return None
    if entry.name or entry.test:
        raise InputError(f"{entry.path} stands for several files, so it takes no name or test")
    pattern = str(Path(entry.path).expanduser())  # Path.glob takes none that is absolute
    found = glob.glob(pattern, root_dir=config.file.parent, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file beside an open workbook.
    paths = [Path(p) for p in sorted(found) if config.located(p).is_file() and "~$" not in p]
    _require_any(paths, entry, f"no file matches {entry.path}. Paths are relative to the config")
    entries = [entry.model_copy(update={"path": path.as_posix()}) for path in paths]
    uses = Counter(name_of(each, ()).casefold() for each in entries)
    for at, path in enumerate(paths):
        if uses[name_of(entries[at], ()).casefold()] > 1:
            name = path.relative_to(os.path.commonpath(paths)).as_posix()
            entries[at] = entries[at].model_copy(update={"name": name})
    return entries


def _require_any(found: list, entry: DatasetEntry, problem: str) -> None:
    if not found and not entry.optional:
        raise InputError(problem)
    if not found:
        warn(problem)
