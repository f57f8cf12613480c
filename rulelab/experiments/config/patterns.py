"""Data set entries that stand for several: a glob, or a suite, bundled or OpenML's."""

import glob
import os
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from rulelab.data.catalogue import SUITES, dataset_names, locate
from rulelab.data.catalogue.suites import is_suite_name, openml_task
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, blaming, warn
from rulelab.experiments.config import Config
from rulelab.experiments.config.datasets import Folders, name_of
from rulelab.experiments.config.openml import Tell, entry_for, gives, members
from rulelab.experiments.config.sections import DatasetEntry


def spelt_out(
    config: Config, data_dirs: Folders, tell: Tell = lambda line: None
) -> list[tuple[int, DatasetEntry]]:
    """An entry for each data set, with the number of the config's entry that it comes from.

    A pattern leaves out what an entry of its own, or an earlier pattern, gives.
    """

    def identity(entry: DatasetEntry) -> object:
        if entry.path:
            return config.located(entry.path).resolve(), entry.target
        return name_of(entry, data_dirs)

    own, matches, suites = {}, {}, {}
    known = dataset_names(data_dirs)
    for number, entry in enumerate(config.datasets, 1):
        with blaming(config.file, f"datasets entry {number}"):
            if _is_unknown(entry, known) and is_suite_name(str(entry.name)):
                entry = entry.model_copy(update={"name": None, "openml_suite": entry.name})
            if entry.openml_suite:
                suites[number] = entry, members(entry, tell)
            elif (found := _matches(entry, config, data_dirs)) is not None:
                matches[number] = found
            elif entry.exclude:
                raise InputError("exclude goes with a suite or a glob. Remove it")
            elif entry.openml_task and not entry.openml:
                task = openml_task(entry.openml_task)
                own[number] = entry_for(task.called(entry.name or task.name), entry)
            else:
                own[number] = entry
    tasks = {task.name: task for _, listed in reversed(suites.values()) for task in listed}
    for number, entry in own.items():
        if _is_unknown(entry, known) and (name := respelt(entry.name, tasks)) in tasks:
            with blaming(config.file, f"datasets entry {number}"):
                own[number] = entry_for(tasks[name], entry)
        elif entry.name in tasks and not (entry.path or entry.openml):
            warn(
                f"{entry.name} is rulelab's data set of that name, and runs beside OpenML's. "
                f"For the suite's member, write {{openml_task: {tasks[entry.name].id}}}"
            )

    entries, given = list(own.items()), set(map(identity, own.values()))
    for number, found in matches.items():
        fresh = [each for each in found if identity(each) not in given]
        given.update(map(identity, fresh))
        entries += [(number, each) for each in fresh]
    for number, (entry, listed) in suites.items():
        others = [each for _, each in entries]
        taken = {name_of(each, data_dirs).casefold() for each in others}
        fresh_tasks = [task for task in listed if not any(gives(e, task) for e in others)]
        with blaming(config.file, f"datasets entry {number}"):
            entries += [(number, entry_for(task, entry, taken)) for task in fresh_tasks]
    return sorted(entries, key=lambda numbered: numbered[0])


def _is_unknown(entry: DatasetEntry, known: list[str]) -> bool:
    """Whether it is only a name, and that of no data set on this machine."""
    has_origin = entry.path or entry.openml or entry.openml_task or entry.openml_suite
    return not has_origin and respelt(entry.name, known) not in known


def _matches(entry: DatasetEntry, config: Config, data_dirs: Folders) -> list[DatasetEntry] | None:
    """None if the entry is no glob or bundled suite."""
    found = _files(entry, config) if entry.path else _names(entry, data_dirs)
    if found is None:
        return None
    names = {at: [each.path or "", name_of(each, data_dirs)] for at, each in enumerate(found)}
    kept = entry.not_excluded(names) if found else []
    return [found[at].model_copy(update={"exclude": ()}) for at in kept]


def _names(entry: DatasetEntry, data_dirs: Folders) -> list[DatasetEntry] | None:
    known = dataset_names(data_dirs)
    if not (entry.name and _is_unknown(entry, known)):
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
