"""All that the report is made from: the scores in the result folders, and the published figures."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from scipy import stats

from rulelab.comparison.study import Score, Study, mean_and_sd
from rulelab.experiments.folder import ResultFolder
from rulelab.papers.parts import SEEDS, Part
from rulelab.papers.published import ROUNDING, published_study
from rulelab.papers.seeds import other_seeds, seeds_file
from rulelab.papers.traffic import FILES, Traffic
from rulelab.sequences import distinct

NOTHING = Study({}, [], [], [], "")
_FOLDERS = {
    "uci": ("uci", "uci-variants"),
    "II": ("prie-wvote", "prie-wvote-covtype"),
    "III": ("prie-roccer",),
    "IV": ("prie-svm",),
}


class Pair(NamedTuple):
    """A published figure, and ours for the same thing."""

    metric: str
    algorithm: str
    dataset: str
    published: Score
    measured: Score

    @property
    def differs(self) -> bool:
        if self.measured.mean is None or self.published.mean is None:
            return False
        n = self.measured.defined_folds
        noise = stats.t.ppf(0.975, max(n - 1, 1)) * (self.measured.sd or 0) * math.sqrt(2 / n)
        return abs(self.measured.mean - self.published.mean) > noise + ROUNDING[self.metric]


class Sides(NamedTuple):
    """The same experiment, here and in the paper."""

    measured: Study
    published: Study = NOTHING

    def pairs(self, metric: str | None = None) -> Iterator[Pair]:
        for key, published in self.published.results.items():
            measured = self.measured.results.get(key)
            if measured and measured.mean is not None and metric in (None, key[0]):
                yield Pair(*key, published, measured)

    def shared(self, metric: str) -> list[str]:
        """The data sets on which all of the paper's algorithms have a figure on both sides."""
        ours = self.measured.shared_datasets(metric, labels := self.published.algorithms)
        return [name for name in self.published.shared_datasets(metric, labels) if name in ours]

    def measured_mean(self, metric: str, label: str) -> float | None:
        return self.measured.average(metric, label, self.shared(metric))

    def published_mean(self, metric: str, label: str) -> float | None:
        return self.published.average(metric, label, self.shared(metric))


def merged(studies: Sequence[Study]) -> Study:
    """Where two have a score, the first one's counts."""
    return replace(
        studies[0] if studies else NOTHING,
        results={key: r for study in reversed(studies) for key, r in study.results.items()},
        algorithms=distinct(*(study.algorithms for study in studies)),
        datasets=distinct(*(study.datasets for study in studies)),
    )


def pooled(studies: Mapping[int, Study]) -> Study:
    """Each score over the folds of every seed that has it. A fold's key is (seed, fold)."""
    first = next(iter(studies.values()))
    results = {}
    for key in first.results:
        folds = {
            (seed, fold): value
            for seed, study in studies.items()
            if key in study.results
            for (_, fold), value in study.results[key].folds.items()
        }
        results[key] = Score(*mean_and_sd(folds.values()), folds)
    return replace(first, results=results)


class Evidence:
    """A folder that is absent, or that follows another protocol, gives an empty study."""

    def __init__(self, root: Path, parts: Iterable[Part]) -> None:
        self.root, self.parts = root, [part for part in parts if not part.is_other_seed]
        self.folders = {
            part.folder: ResultFolder(root / part.folder) for part in self.parts if part.is_in(root)
        }

    def study(self, *folders: str) -> Study:
        return merged([self.folders[name].study for name in folders if name in self.folders])

    def uci_study(self, *folders: str) -> Study:
        """With AUC on the two-class data sets only, as in the APRIORI-SD paper."""
        study = self.study(*folders)
        kept = [key for key in study.results if key[0] != "AUC" or key[2] in study.two_class]
        return replace(study, results={key: study.results[key] for key in kept})

    @cached_property
    def other_seeds(self) -> dict[str, dict[int, Study]]:
        """By folder."""
        return {
            name: other_seeds(self.root / seeds_file(name), folder)
            for name, folder in self.folders.items()
        }

    @cached_property
    def seeds(self) -> dict[str, dict[int, Study]]:
        """For uci and PRIE's tables, the study of the first fold seed and of each other one run."""
        found = {}
        for name, folders in _FOLDERS.items():
            first = (self.uci_study if name == "uci" else self.study)(*folders)
            others = [self.other_seeds.get(folder, {}) for folder in folders]
            found[name] = {SEEDS[0]: first}
            for seed in others[0]:
                scores = merged([own[seed] for own in others if seed in own]).results
                shared = {key: scores[key] for key in first.results if key in scores}
                found[name][seed] = replace(first, results=shared)
        return found

    @cached_property
    def sides(self) -> dict[str, Sides]:
        """What claims are tested on: uci, II, III and IV, each pooled over its seeds."""
        return {
            name: Sides(pooled(seeds), published_study(*paper))
            for name, seeds in self.seeds.items()
            for paper in [["apriori-sd"] if name == "uci" else ["prie", name]]
        }

    def first_seed(self, name: str) -> Sides:
        """One cross-validation, as the papers ran."""
        return self.sides[name]._replace(measured=self.seeds[name][SEEDS[0]])

    def traffic(self, folder: str = "traffic") -> Traffic | None:
        is_whole = all((self.root / folder / name).is_file() for name in FILES)
        return Traffic(self.root / folder) if folder in self.folders and is_whole else None
