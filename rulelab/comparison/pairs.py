"""One algorithm against another: within a data set, and across data sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulelab.comparison import significance
from rulelab.comparison.study import UNVOUCHED, Study, across_datasets, comparable
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.statistics.holm import holm

_OPPOSITE = {"better": "worse", "worse": "better", "": ""}


class PairedFolds(NamedTuple):
    """The algorithm's value less the other's, on each fold where both are defined."""

    gaps: np.ndarray
    test_train_ratio: float


@dataclass(frozen=True)
class PairedResult:
    """One algorithm against another across the data sets on which their scores are alike.

    `marks` has, for each data set, "better" or "worse" if significantly so, and "" if not. Where
    nobody can say, `refusals` has the reason. With no such data set, only `mean` and `sd` are
    filled in, from the algorithm's own data sets.
    """

    measure: Measure
    algorithm: str
    baseline: str
    datasets: list[str]
    samples: list[list[str]]  # the data sets, in the groups that each count once
    mean: float | None
    sd: float | None
    baseline_mean: float | None = None
    p: float | None = None
    record: tuple[int, int, int] | None = None  # wins, losses, draws
    marks: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)

    @property
    def significant(self) -> tuple[int, int] | None:
        """Significant wins and losses; None if no data set could be tested. Twins must agree."""
        marks = [{self.marks[d] for d in names if d in self.marks} for names in self.samples]
        return (marks.count({"better"}), marks.count({"worse"})) if self.marks else None


def advantage(measure: Measure, gaps: np.ndarray) -> np.ndarray:
    """Differences in the measure, or in any distance from its ideal, so that positive is better."""
    return gaps if measure.higher_is_better else -gaps


def paired_folds(
    study: Study, measure: Measure, dataset: str, algorithm: str, other: str, corrected: bool
) -> PairedFolds | str:
    """What a test over folds takes, or why there can be none."""
    ours, theirs = (study.results[measure.name, label, dataset] for label in (algorithm, other))
    if aspects := study.unlike(measure, dataset, [algorithm, other]):
        return f"the sources differ in {' and '.join(aspects)}"
    if not (ours.folds and theirs.folds):
        return "there are no per-fold scores, and no published marks for the pair"
    if reason := ours.no_fold_test or theirs.no_fold_test:
        return reason
    if ours.folds.keys() != theirs.folds.keys():
        return "the folds differ"
    if ours.split and theirs.split and ours.split != theirs.split:
        if UNVOUCHED in ours.split + theirs.split:
            return "the folds are not known to be the same (see --same-folds)"
        return "the folds differ"
    values = np.array([(ours.folds[key], theirs.folds[key]) for key in sorted(ours.folds)])
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 2:
        return "fewer than two folds have both values"
    ratio = (ours.test_train_ratio or theirs.test_train_ratio) if corrected else 0
    if ratio is None:
        return "the correction needs the test share, which only the result folder records"
    if measure.ideal is not None:  # each side's mean is then its mean's distance from the ideal
        values -= measure.ideal
        values *= np.where(values.mean(axis=0) < 0, -1, 1)
    return PairedFolds(significance.differences(*values.T), ratio)


def compare(study: Study, measure: Measure, algorithm: str, other: str) -> PairedResult:
    """Wins, losses, draws and the study's test across data sets, without the marks."""
    shared = study.comparable_datasets(measure, [algorithm, other])
    if algorithm == other or not shared:
        names = list(study.means(measure, algorithm))
        average = across_datasets(measure, study.sample_means(measure, algorithm, names))
        return PairedResult(measure, algorithm, other, names, study.samples(names), *average)
    own, others = (study.sample_means(measure, label, shared) for label in (algorithm, other))
    gaps = significance.differences(*measure.merit(comparable(measure, np.c_[own, others]).T))
    test = significance.wilcoxon if study.is_by_wilcoxon else significance.t_test
    return PairedResult(
        measure,
        algorithm,
        other,
        shared,
        study.samples(shared),
        *across_datasets(measure, own),
        baseline_mean=across_datasets(measure, others)[0],
        p=test(gaps).p if len(gaps) > 1 else None,
        record=(int((gaps > 0).sum()), int((gaps < 0).sum()), int((gaps == 0).sum())),
    )


@lru_cache(maxsize=len(MEASURES))  # each of a run's tables and formats asks again
def against_baseline(study: Study, measure: Measure) -> Sequence[PairedResult]:
    """One for each algorithm that has the measure, starting with the baseline's own row."""
    family = [compare(study, measure, label, study.baseline) for label in study.measured(measure)]
    return [_marked(study, pair) if pair.record else pair for pair in adjusted(study, family)]


def adjusted(study: Study, comparisons: list[PairedResult]) -> list[PairedResult]:
    """The comparisons, with Holm's correction over all of them if the study asks for it."""
    if not study.holm:
        return comparisons
    p_values = holm([c.p for c in comparisons])
    return [replace(c, p=p) for c, p in zip(comparisons, p_values, strict=True)]


def verdict(measure: Measure, outcome: significance.Significance, alpha: float) -> str:
    """Whether a t-test finds the algorithm "better", "worse" or neither."""
    if outcome.p >= alpha:
        return ""
    return "better" if (outcome.statistic > 0) == measure.higher_is_better else "worse"


def _marked(study: Study, pair: PairedResult) -> PairedResult:
    measure, labels = pair.measure, (pair.algorithm, pair.baseline)
    corrected = study.fold_test == "corrected-t"
    marks, refusals = {}, {}
    for name in pair.datasets:
        ours, theirs = (study.results[measure.name, label, name] for label in labels)
        if pair.baseline in ours.marked_against:
            marks[name] = ours.mark
        elif theirs.marked_against == (pair.algorithm,):
            marks[name] = _OPPOSITE[theirs.mark]
        elif isinstance(folds := paired_folds(study, measure, name, *labels, corrected), str):
            refusals[name] = folds
        else:
            marks[name] = verdict(measure, significance.t_test(*folds), study.alpha)
    return replace(pair, marks=marks, refusals=refusals)
