"""Everything that can be settled, or refused, before any work: data, folds, and each cell's key."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from sklearn.pipeline import Pipeline

from rulelab.data.catalogue import MissingDataset
from rulelab.data.folds import Fold
from rulelab.data.positive import class_index
from rulelab.data.splits import splitter_of, tuning_folds
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, blaming, listing, warn
from rulelab.evaluation.measures import TRAIN
from rulelab.evaluation.rule_measures import Convention
from rulelab.experiments.config import USUAL, Config
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.config.datasets import Folders, load, name_of, shared_kind
from rulelab.experiments.config.openml import Tell
from rulelab.experiments.config.patterns import spelt_out
from rulelab.experiments.config.sections import DatasetEntry, Resampling, chosen
from rulelab.experiments.execution.axes import along_axes, in_force, labelled
from rulelab.experiments.execution.cell import Batch, Cell
from rulelab.experiments.execution.workers import checked_sources
from rulelab.experiments.plugins.algorithm import Algorithm, defaults_of
from rulelab.experiments.plugins.metric import Metric, columns_of, metric_named
from rulelab.experiments.plugins.nested import CLASS, IMPLIED, with_steps
from rulelab.experiments.plugins.versions import digest
from rulelab.experiments.results.manifest import SplitRecord, horizon_of
from rulelab.experiments.results.store import Place, Store
from rulelab.learners.base import Learner
from rulelab.limits import RUN_CELLS
from rulelab.rules.given import given_rules


@dataclass(frozen=True)
class Plan:
    """`config` lists only the data sets that were asked for."""

    config: Config
    algorithms: list[Algorithm]
    codes: dict[str, str]  # by label
    tasks: list[Task[Target]]
    not_run: dict[str, str]
    batches: list[Batch]
    splits: dict[str, SplitRecord]  # by data set
    metrics: list[Metric]
    tuned_by: dict[str, Metric]  # by the name in `tune`

    @property
    def imported(self) -> list[Algorithm | Metric]:
        """One of each plug-in and imported measure."""
        metrics = [m for m in (*self.metrics, *self.tuned_by.values()) if m.is_imported]
        plugins = {self.codes[a.label]: a for a in self.algorithms if not a.is_built_in}
        return [*plugins.values(), *{metric.source: metric for metric in metrics}.values()]

    def stored(self, store: Store) -> set[str]:
        """The keys of the cells that need no fit to give every score."""
        return store.keys(with_training=any(metric.on_training for metric in self.metrics))

    def keys(self) -> dict[Place, str]:
        return {
            (task.name, cell.algorithm.label, fold.repeat, fold.fold): cell.key
            for task, fold, cells in self.batches
            for cell in cells
        }

    def to_do(self, stored: Iterable[str]) -> list[Batch]:
        """Each missing cell once. The largest tables go first, so that all workers end together."""
        seen, batches = set(stored), []
        for batch in sorted(self.batches, key=lambda batch: -batch.task.X.size):
            cells = {cell.key: cell for cell in batch.cells if cell.key not in seen}
            seen.update(cells)
            if cells:
                batches.append(batch._replace(cells=list(cells.values())))
        return batches

    def folds_fingerprint(self, task: Task[Target]) -> str:
        folds = [batch.fold for batch in self.batches if batch.task is task]
        return digest([_fingerprint(fold, task) for fold in folds])[:16]


def plan_experiment(
    config: Config,
    datasets: Iterable[str] = (),
    data_dirs: Folders = (),
    tell: Tell = lambda line: None,
) -> Plan:
    """Check and load everything. `datasets` keeps only the entries with those names."""
    entries = _selected(spelt_out(config, data_dirs, tell), list(datasets), data_dirs)
    loaded, not_run = _loaded(entries, config, data_dirs, tell)
    tasks = [task for _, _, task in loaded]
    with blaming(config.file):
        kind, whose = shared_kind(tasks), listing(task.name for task in tasks)
    config = config.suited_to(kind)
    algorithms = along_axes(expand_algorithms(config, kind, whose), config.axes)
    with blaming(config.file):
        cells = len(algorithms) * len(entries) * config.validation.splits
        RUN_CELLS.check(cells, "the experiment", "Use smaller grids or fewer repeats")
    with blaming(config.file, "baseline"):
        baseline = _baseline(config, algorithms)
    codes = {algorithm.label: algorithm.code_version() for algorithm in algorithms}
    with blaming(config.file, "metrics"):
        asked = [_metric(name, config, kind, whose) for name in config.metrics or ()]
    with blaming(config.file, "tune"):
        tuning = {str(algorithm.tune.metric) for algorithm in algorithms if algorithm.tune}
        tuned_by = {name: _metric(name, config, kind, whose) for name in sorted(tuning)}
    metrics = columns_of(asked, config.measure_on)
    convention = Convention(config.count_default_rule, config.rule_cover)
    usual = Cell("", algorithms[0], config.validation.seed, tuple(metrics), None, convention)

    splits, batches = {}, []
    positives: dict[str, object] = {}
    for number, entry, task in loaded:
        with blaming(config.file, _place(number, entry)):
            folds, splits[task.name] = _split(task, entry, config.validation, algorithms)
            unplaced = [_cell(usual, a, codes[a.label], tuned_by, task) for a in algorithms]
            positive = task.target.positive_text
            if positives.setdefault(task.fingerprint, positive) != positive:
                # A cell holds one F1, and this table is also listed with another positive class.
                unplaced = [replace(c, key=digest(c.key, c.positive)) for c in unplaced]
            batches += [_batch(task, fold, unplaced) for fold in folds]
    config = config.replace(datasets=[entry for _, entry in entries], baseline=baseline)
    return Plan(config, algorithms, codes, tasks, not_run, batches, splits, metrics, tuned_by)


def _loaded(
    entries: list[tuple[int, DatasetEntry]], config: Config, data_dirs: Folders, tell: Tell
) -> tuple[list[tuple[int, DatasetEntry, Task[Target]]], dict[str, str]]:
    """Each task after its numbered entry, and why any optional data set is absent."""
    loaded, not_run = {}, {}
    for at, (number, entry) in enumerate(entries, 1):
        with blaming(config.file, _place(number, entry)):
            name = name_of(entry, data_dirs)
            if entry.openml_task:
                tell(f"Data set {at} of {len(entries)}: {name}")
            if name.casefold() in loaded or name in not_run:
                raise InputError(f"{name!r} is listed twice. Remove one, or give it its own name")
            try:
                loaded[name.casefold()] = number, entry, load(entry, name, config, data_dirs)
            except MissingDataset as error:
                if not entry.optional:
                    raise
                not_run[name] = str(error)
    if not loaded:
        reasons = ". ".join(not_run.values())
        raise InputError(f"{config.file}: there is no data to run on. {reasons}")
    for name, reason in not_run.items():
        warn(f"{name} is not run: {reason}")
    return list(loaded.values()), not_run


def _place(number: int, entry: DatasetEntry) -> str:
    """The number alone does not say which of a suite's tasks is at fault."""
    return f"datasets entry {number}" + f" ({entry.name})" * bool(entry.openml_task)


def _metric(name: str, config: Config, kind: type[Target], whose: str) -> Metric:
    if "." in (path := name.removeprefix(TRAIN)):
        checked_sources(path, config.file.parent)
    metric = metric_named(name, config.file.parent)
    metric.check_kind(kind, whose, USUAL[kind][0])
    return metric


def _baseline(config: Config, algorithms: list[Algorithm]) -> str:
    """A label without the axes means its first point on them."""
    labels = [algorithm.label for algorithm in algorithms]
    given = config.baseline or labels[0]
    first = respelt(labelled(given, algorithms[0].axes), labels)
    return first if first in labels else chosen("label", given, labels)


def _selected(
    entries: list[tuple[int, DatasetEntry]], wanted: list[str], data_dirs: Folders
) -> list[tuple[int, DatasetEntry]]:
    if not wanted:
        return entries
    names = [name_of(entry, data_dirs) for _, entry in entries]
    with blaming("--datasets"):
        wanted = [chosen("data set", name, names) for name in wanted]
    return [numbered for numbered, name in zip(entries, names, strict=True) if name in wanted]


def _split(
    task: Task[Target], entry: DatasetEntry, validation: Resampling, algorithms: list[Algorithm]
) -> tuple[list[Fold], SplitRecord]:
    splitter = splitter_of(task)
    folds = splitter.draw(**validation.resolved())
    description = splitter.describe(folds)
    is_given = "fold" in task.roles or "test" in task.roles
    if validation.holdout and is_given:
        warn(f"holdout does not apply to {task.name}: {description}")
    if folds[-1].repeat + 1 < validation.repeats:
        warn(f"more repeats would give {task.name} the same splits again. It has: {description}")
    if weight := task.roles.get("weight"):
        description += f", weighted by {weight.source}"
    if entry.openml_task:
        description += ", by rulelab and not as in the OpenML task"
    for fold in folds if task.roles else ():  # these faults would otherwise show only in a cell
        for inner in {a.tune.folds for a in algorithms if a.tune}:
            with blaming(f"tune, in the training rows of fold {fold.fold}"):
                tuning_folds(task.take(fold.train), inner, validation.seed)
    tested, trained = (sum(len(getattr(f, side)) for f in folds) for side in ("test", "train"))
    return folds, SplitRecord(
        description=description,
        splits=len(folds),
        test_train_ratio=tested / trained,
        no_fold_test=splitter.no_fold_test if folds[1:] else "there is only one split",
        replaces_openmls=bool(entry.openml_task),
    )


def _cell(
    usual: Cell, algorithm: Algorithm, code: str, tuned_by: dict[str, Metric], task: Task[Target]
) -> Cell:
    """The algorithm's cell on this data set, with a key that still lacks the fold."""
    algorithm = _with_positive(algorithm, task)
    algorithm.check_roles(task)
    _check_rules(algorithm, task)
    cell = replace(usual, algorithm=algorithm, positive=task.target.positive_text)
    facts = [algorithm.identity(), code, cell.seed, in_force(algorithm.axes)]
    if horizon := horizon_of(task.target):  # the stored risks are by times up to it
        facts.append(horizon)
    if algorithm.tune:
        metric = tuned_by[str(algorithm.tune.metric)]
        cell = replace(cell, tuned_by=metric)
        facts += [algorithm.tune.model_dump(), cell.basis(metric)]
    return replace(cell, key=digest(facts))


def _batch(task: Task[Target], fold: Fold, cells: list[Cell]) -> Batch:
    rows = task.fingerprint, _fingerprint(fold, task)
    return Batch(task, fold, [replace(cell, key=digest(cell.key, rows)) for cell in cells])


def _check_rules(algorithm: Algorithm, task: Task[Target]) -> None:
    """Against the whole table, as a fold may lack a label without any mistake."""
    for params in algorithm.candidates() if algorithm.name == "scorecard" else ():
        if rules := (algorithm.params | params).get("rules"):
            with blaming(algorithm.label, task.name):
                given_rules(rules, task.typed())


def _with_positive(algorithm: Algorithm, task: Task[Target]) -> Algorithm:
    learner, positive = algorithm.learner_class(), task.target.chosen_label
    if learner is Pipeline and positive is not None:
        return _with_positive_steps(algorithm, task)
    if not (task.target.texts and _takes_positive(learner)):
        return algorithm
    settings = [algorithm.params | candidate for candidate in algorithm.candidates()]
    with blaming(algorithm.label):
        if _follows(learner, task) and "positive" not in settings[0]:
            if positive is None and algorithm.is_built_in:
                found = (learner(**each).settled_positive(task) for each in settings)
                positive = next(filter(None, found), None)
            if positive is not None:
                return replace(algorithm, params=algorithm.params | {"positive": positive})
        for params in settings:
            if params.get("positive") is not None and issubclass(learner, Learner):
                what = f"positive class of {task.name}:"
                class_index(task.target.texts, params["positive"], what)
    return algorithm


def _with_positive_steps(algorithm: Algorithm, task: Task[Target]) -> Algorithm:
    def given(step: dict[str, Any]) -> dict[str, Any]:
        learner = algorithm.class_named(step[CLASS])
        if "positive" in step or not (_takes_positive(learner) and _follows(learner, task)):
            return step
        return step | {"positive": task.target.chosen_label, IMPLIED: [*step[IMPLIED], "positive"]}

    tune = algorithm.tune
    tune = tune and tune.model_copy(update={"grid": with_steps(tune.grid, given)})
    return replace(algorithm, params=with_steps(algorithm.params, given), tune=tune)


def _takes_positive(learner: Any) -> bool:
    """RidgeClassifier's is a flag, for positive coefficients."""
    return not isinstance(defaults_of(learner).get("positive", False), bool)


def _follows(learner: Any, task: Task[Target]) -> bool:
    """Whether it gets the class of interest unasked, which must not cost it the other classes."""
    if not learner.__module__.startswith("rulelab.") or not issubclass(learner, Learner):
        return True
    return learner.follows_positive and len(task.target.texts) == 2


def _fingerprint(fold: Fold, task: Task[Target]) -> str:
    """Of the test rows and the training rows. The first imply the second unless rows sit out."""
    rows = fold.test.astype("<i8").tobytes()
    if len(fold.train) + len(fold.test) < task.n_rows:
        rows += b"train" + fold.train.astype("<i8").tobytes()
    return hashlib.sha256(rows).hexdigest()
