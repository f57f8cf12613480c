"""Scores arranged for comparison, with the few facts about them that a scores CSV lacks."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulelab.comparison.significance import HOLM
from rulelab.errors import InputError, listing
from rulelab.evaluation.measures import MEASURES, OF_THE_FIT, TRAIN, Measure, measure_named
from rulelab.evaluation.rule_measures import Convention
from rulelab.sequences import distinct, grouped

FoldKey = tuple[int, int]  # repeat, fold
ScoreKey = tuple[str, str, str]  # measure, algorithm, data set
UNVOUCHED = "rows unknown: "  # starts a `Score.split` that only names its source
#: How to test across data sets, by a config's keys: by default, and as the papers did.
USUAL_TESTING: dict[str, Any] = {"dataset_test": "wilcoxon-holm", "twins": "once"}
PAPERS_TESTING: dict[str, Any] = {"dataset_test": "paired-t", "twins": "apart"}


@dataclass(frozen=True)
class Score:
    """One algorithm on one data set by one measure.

    Attributes
    ----------
    mean, sd : over the folds where the measure is defined, or as published.
    folds : the value on each (repeat, fold), NaN where undefined; empty for a published figure.
    split : differs between results whose folds may hold other rows; empty pairs with any.
    mark : "better" or "worse" if published as significantly so, beside one of `marked_against`.
    how_split : in words, if columns with a role had a say or if it is only assumed.
    no_fold_test : why a test over these folds would mislead, if it would.
    on_training : whether it is on the training rows although its measure's name does not say so.
    basis : what else is known of how it was taken, such as its `data` and its run's `rule_cover`.
    """

    mean: float | None
    sd: float | None
    folds: Mapping[FoldKey, float]
    split: str = ""
    test_train_ratio: float | None = None
    mark: str = ""
    marked_against: tuple[str, ...] = ()
    how_split: str = ""
    no_fold_test: str | None = None
    on_training: bool = False
    basis: Mapping[str, object] = field(default_factory=dict)

    @property
    def defined_folds(self) -> int:
        return sum(not math.isnan(value) for value in self.folds.values())


class DeclaredMeasure(NamedTuple):
    """A measure that is not built in, as a run recorded it."""

    source: str  # the scorer's name, or the import path
    measure: Measure


class Origin(NamedTuple):
    """What is known of where an algorithm's scores come from."""

    sources: Sequence[str] = ()  # its own first, then any that add a measure
    description: str = ""  # for the small print
    convention: Convention | None = None
    is_published: bool = False
    dataset_test: str | None = None  # its source's own, if that has one


@dataclass(frozen=True, eq=False)
class Study:
    """Algorithms on data sets by measures. `failed` holds pairs of a data set and an algorithm.

    A failed pair has no results, even if some of its folds finished: their mean would be biased.
    `added` names the source of each measure that came from another source than its algorithm.
    Data sets that share a name in `twin_sets` hold the same rows. They count as one in all that
    spans data sets, unless `twins` is "apart".
    """

    results: Mapping[ScoreKey, Score]
    measures: Sequence[Measure]
    algorithms: Sequence[str]
    datasets: Sequence[str]
    baseline: str
    fold_test: str = "corrected-t"
    dataset_test: str = USUAL_TESTING["dataset_test"]
    twins: str = USUAL_TESTING["twins"]
    twin_sets: Mapping[str, str | None] = field(default_factory=dict)  # None: known to be in none
    alpha: float = 0.05
    failed: Collection[tuple[str, str]] = ()
    not_run: Sequence[str] = ()
    two_class: Collection[str] = ()
    origins: Mapping[str, Origin] = field(default_factory=dict)  # by algorithm
    declared: Mapping[str, DeclaredMeasure] = field(default_factory=dict)  # by measure's name
    added: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by (measure, algorithm)
    name: str = ""  # of the run or the files

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        *,
        baseline: str | None = None,
        algorithms: Iterable[str] = (),
        datasets: Iterable[str] = (),
        metrics: Iterable[str] = (),
        test_train_ratio: float | None = None,
        failed: Collection[tuple[str, str]] = (),
        not_run: Sequence[str] = (),
        **fields: Any,
    ) -> "Study":
        """Arrange a scores frame, in the order given and then in order of appearance.

        `test_train_ratio` defaults to 1 / (folds - 1).
        """
        results, failed = _results(scores, test_train_ratio), set(failed)
        algorithms = distinct(algorithms, scores["algorithm"], sorted(a for _, a in failed))
        datasets = distinct(datasets, scores["dataset"], sorted(d for d, _ in failed))
        found = set(scores["metric"])
        metrics = distinct(metrics, [name for name in MEASURES if name in found], scores["metric"])
        return cls(
            {key: result for key, result in results.items() if (key[2], key[1]) not in failed},
            [measure_named(name) for name in metrics],
            algorithms,
            [name for name in datasets if name not in not_run],
            baseline or next(iter(algorithms), ""),
            failed=failed,
            not_run=not_run,
            **fields,
        )

    @property
    def holm(self) -> bool:
        return self.dataset_test.endswith(HOLM)

    @property
    def is_by_wilcoxon(self) -> bool:
        return self.dataset_test.removesuffix(HOLM) == "wilcoxon"

    def with_twins(self, datasets: Iterable[str]) -> list[list[str]]:
        """The data sets, each in one list with its twins."""
        keyed = ((self.twin_sets.get(name) or (name,), name) for name in datasets)
        return list(grouped(keyed).values())

    def samples(self, datasets: Iterable[str]) -> list[list[str]]:
        """The data sets in the groups that each count once."""
        return self.with_twins(datasets) if self.twins == "once" else [[d] for d in datasets]

    def size(self, datasets: Iterable[str]) -> int:
        """How many data sets these count as."""
        return len(self.samples(datasets))

    def declaring(self, declared: Mapping[str, DeclaredMeasure]) -> "Study":
        """The study with the title and direction of those measures, on training rows too."""
        own = {name: entry.measure for name, entry in declared.items()}
        measures = [measure_named(measure.name, own) for measure in self.measures]
        return replace(self, measures=measures, declared=declared)

    def is_known(self, measure: Measure) -> bool:
        """Whether its direction is more than a guess."""
        names = {measure.name, measure.name.removeprefix(TRAIN)}
        return not names.isdisjoint([*MEASURES, *self.declared])

    def measure_called(self, name: str) -> Measure | None:
        """By its name in any case, or by the import path that a config gives for it."""
        measures = {measure.name: measure for measure in self.measures}
        names = [name.upper(), *(own for own, d in self.declared.items() if d.source == name)]
        names += [TRAIN + own for own, d in self.declared.items() if TRAIN + d.source == name]
        if not self.declared:  # a scores file has only the column that the path gave
            names.append(TRAIN * name.startswith(TRAIN) + name.rpartition(".")[2].upper())
        return next((measures[own] for own in names if own in measures), None)

    def key(self, *words: str) -> str:
        """Names one of its tables, apart from those of other studies in the same paper."""
        return ":".join(filter(None, [self.name, *words]))

    def origin(self, label: str) -> Origin:
        return self.origins.get(label, Origin())

    def bare(self, label: str) -> str:
        """The label as its source has it."""
        sources = self.origin(label).sources
        return label.removeprefix(f"{sources[0]}:") if sources else label

    def means(self, measure: Measure | str, algorithm: str) -> dict[str, float]:
        """The algorithm's mean on each data set where it has one."""
        metric = name_of(measure)
        results = ((d, self.results.get((metric, algorithm, d))) for d in self.datasets)
        return {name: r.mean for name, r in results if r and r.mean is not None}

    def sample_means(
        self, measure: Measure, algorithm: str, datasets: Iterable[str]
    ) -> list[float]:
        """Its mean on each of the `samples`, of those data sets where it has one."""
        own = self.means(measure, algorithm)
        samples = self.samples(name for name in datasets if name in own)
        return [across_datasets(measure, [own[d] for d in names])[0] or 0.0 for names in samples]

    def average(
        self, measure: Measure | str, algorithm: str, datasets: Collection[str]
    ) -> float | None:
        """None if a data set lacks a score, so that averages side by side are of the same sets."""
        if not self.means(measure, algorithm).keys() >= set(datasets):
            return None
        measure = measure_named(measure) if isinstance(measure, str) else measure
        return across_datasets(measure, self.sample_means(measure, algorithm, datasets))[0]

    def matrix(
        self, measure: Measure, algorithms: Sequence[str], datasets: Sequence[str]
    ) -> np.ndarray:
        """The means, a row for each of the `samples` and a column for each algorithm."""
        return np.column_stack([self.sample_means(measure, a, datasets) for a in algorithms])

    def measured(self, measure: Measure) -> list[str]:
        """The algorithms that have any value, the baseline first."""
        return [a for a in distinct([self.baseline], self.algorithms) if self.means(measure, a)]

    def shared_datasets(self, measure: Measure | str, algorithms: Iterable[str]) -> list[str]:
        """The data sets on which every one of `algorithms` has a value."""
        means = [self.means(measure, algorithm) for algorithm in algorithms]
        return [name for name in self.datasets if means and all(name in own for own in means)]

    def unlike(self, measure: Measure, dataset: str, algorithms: Iterable[str]) -> list[str]:
        """What their scores on the data set are known to differ in. No test may span them."""
        facts: set[tuple[str, object]] = set()
        for label in algorithms:
            if score := self.results.get((measure.name, label, dataset)):
                facts |= {("measure_on", score.on_training), *score.basis.items()}
        return sorted(name for name, n in Counter(name for name, _ in facts).items() if n > 1)

    def comparable_datasets(self, measure: Measure, algorithms: Sequence[str]) -> list[str]:
        """The shared data sets on which their scores are alike."""
        shared = self.shared_datasets(measure, algorithms)
        return [name for name in shared if not self.unlike(measure, name, algorithms)]

    def refuse_unlike(self, measure: Measure, algorithms: Sequence[str]) -> None:
        """Stop, with the cause, if their scores are unlike on any data set."""
        found = {name: self.unlike(measure, name, algorithms) for name in self.datasets}
        if aspects := sorted({aspect for own in found.values() for aspect in own}):
            where = listing(name for name in found if found[name])
            raise InputError(
                f"{measure.name} cannot be compared on {where}: the sources differ in "
                f"{' and '.join(aspects)}. Run both with the same, or leave out what differs "
                "with --algorithm or --metric"
            )


def follows_measure_on(metric: str) -> bool:
    """Whether a config's `measure_on` chooses the rows that it is taken on."""
    return metric not in OF_THE_FIT and not metric.startswith(TRAIN)


def name_of(measure: Measure | str) -> str:
    return measure if isinstance(measure, str) else measure.name


def mean_and_sd(values: Iterable[float]) -> tuple[float | None, float | None]:
    """The mean and sample deviation of the values that are defined, whatever their order."""
    defined = [value for value in values if not math.isnan(value)]
    if len(defined) < 2:
        return next(iter(defined), None), None
    mean = math.fsum(defined) / len(defined)
    return mean, math.sqrt(math.fsum((v - mean) ** 2 for v in defined) / (len(defined) - 1))


def across_datasets(measure: Measure, means: Sequence[float]) -> tuple[float | None, float | None]:
    """The average and deviation of the data sets' means. Of a measure with units the average is
    geometric, so that no data set counts for more by its units, and there is no deviation."""
    if not measure.has_units or len(means) < 2:
        return mean_and_sd(means)
    if not all(means):
        return 0.0, None
    size = math.exp(math.fsum(math.log(abs(mean)) for mean in means) / len(means))
    return math.copysign(size, means[0]), None  # a scorer's losses are all negative


def comparable(measure: Measure, means: np.ndarray) -> np.ndarray:
    """Data sets x algorithms. With units, as shares of each data set's mean size."""
    if not measure.has_units:
        return means
    sizes = np.abs(means).mean(axis=1, keepdims=True)
    return means / np.where(sizes, sizes, 1)


def _results(scores: pd.DataFrame, test_train_ratio: float | None) -> dict[ScoreKey, Score]:
    absent = {"repeat": 0, "fold": np.nan, "sd": np.nan, "mark": ""}
    scores = scores.assign(**{name: v for name, v in absent.items() if name not in scores})
    # A paper marks every algorithm but its baseline, and says nothing of any other pair.
    marked = set(scores.loc[scores["mark"] != "", "algorithm"])
    unmarked = tuple(a for a in distinct(scores["algorithm"]) if marked and a not in marked)
    rows = grouped(((r.metric, r.algorithm, r.dataset), r) for r in scores.itertuples(index=False))
    results = {}
    for key, group in rows.items():
        mean, sd = mean_and_sd(row.value for row in group)
        first = group[0]
        if pd.isna(first.fold):
            sd = None if pd.isna(first.sd) else first.sd
            results[key] = Score(mean, sd, {}, mark=first.mark, marked_against=unmarked)
            continue
        folds = {(row.repeat, row.fold): row.value for row in group}
        per_repeat = max(Counter(repeat for repeat, _ in folds).values())
        ratio = test_train_ratio or (1 / (per_repeat - 1) if per_repeat > 1 else None)
        results[key] = Score(mean, sd, folds, test_train_ratio=ratio)
    return results
