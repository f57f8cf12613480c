"""All algorithms at once, by their mean ranks (Demšar, 2006)."""

from dataclasses import dataclass

from rulelab.comparison import significance
from rulelab.comparison.study import Study
from rulelab.errors import InputError
from rulelab.evaluation.measures import Measure
from rulelab.statistics.holm import holm


@dataclass(frozen=True)
class MeanRanks:
    """`ranks` holds each algorithm's mean rank, best first, and equal ranks by label."""

    measure: Measure
    datasets: list[str]
    size: int  # how many they count as
    ranks: dict[str, float]
    friedman: significance.Friedman
    critical_difference: float
    alpha: float

    def against(self, baseline: str) -> dict[str, float | None]:
        """Post-hoc p-values against one control: z-tests on mean ranks, with Holm's correction."""
        if baseline not in self.ranks:
            return {}
        gaps = {a: rank - self.ranks[baseline] for a, rank in self.ranks.items() if a != baseline}
        sizes = len(self.ranks), self.size
        p_values = [significance.rank_test(gap, *sizes).p for gap in gaps.values()]
        return dict(zip(gaps, holm(p_values), strict=True))

    def beaten_by(self, algorithm: str) -> list[str]:
        """The algorithms that Nemenyi's test puts significantly behind this one."""
        limit = self.ranks[algorithm] + self.critical_difference
        return [label for label, rank in self.ranks.items() if rank >= limit]

    def cliques(self) -> list[list[str]]:
        """The largest groups within which Nemenyi's test finds no difference."""
        labels = list(self.ranks)
        groups: list[list[str]] = []
        for first, label in enumerate(labels):
            group = labels[first : len(labels) - len(self.beaten_by(label))]
            if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
                groups.append(group)
        return groups


def rank(study: Study, measure: Measure) -> MeanRanks:
    """Rank the algorithms that have the measure, on the data sets that all of them have."""
    labels = sorted(study.measured(measure))
    datasets = study.comparable_datasets(measure, labels)
    size = study.size(datasets)
    if len(labels) < 2 or size < 2:
        study.refuse_unlike(measure, labels)
        raise InputError(
            f"ranks need two algorithms with two data sets in common, but {measure.name} has "
            f"{len(labels)} with {size}{', as twins count once' * (size < len(datasets))}. "
            "Choose others with --algorithm or --metric"
        )
    friedman = significance.friedman(measure.merit(study.matrix(measure, labels, datasets)))
    ranks = sorted(zip(friedman.mean_ranks.tolist(), labels, strict=True))
    gap = significance.critical_difference(len(labels), size, study.alpha)
    by_label = {label: mean for mean, label in ranks}
    return MeanRanks(measure, datasets, size, by_label, friedman, gap, study.alpha)
