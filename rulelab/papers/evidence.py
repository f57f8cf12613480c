"""All that the report is made from: the scores in the result folders, and the published figures."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy import stats

from rulelab.comparison.study import Score, Study, mean_and_sd
from rulelab.experiments.folder import ResultFolder
from rulelab.papers.parts import SEEDS, Part, seeded
from rulelab.papers.published import published_study, table_6
from rulelab.papers.traffic import FILES, Traffic
from rulelab.sequences import distinct

NOTHING = Study({}, [], [], [], "")
PRINTED_DIGITS = {"COV": 2, "SUP": 2, "SIZE": 1, "SIG": 1, "WRACC": 3, "ACC": 2, "AUC": 1}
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
        rounding = 0.5 * 10 ** -PRINTED_DIGITS[self.metric]
        return abs(self.measured.mean - self.published.mean) > noise + rounding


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
        self.root, self.parts = root, list(parts)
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
    def seeds(self) -> dict[str, dict[int, Study]]:
        """For uci and PRIE's tables, the study of the first fold seed and of each other one run."""
        return {
            name: {
                seed: read(*(seeded(folder, seed) for folder in folders))
                for seed in SEEDS
                if seed == SEEDS[0] or seeded(folders[0], seed) in self.folders
            }
            for name, folders in _FOLDERS.items()
            for read in [self.uci_study if name == "uci" else self.study]
        }

    @cached_property
    def sides(self) -> dict[str, Sides]:
        """What claims are tested on: uci, II, III and IV, pooled; traffic, minority, majority."""
        return {
            name: Sides(pooled(seeds), published_study(*paper))
            for name, seeds in self.seeds.items()
            for paper in [["apriori-sd"] if name == "uci" else ["prie", name]]
        } | self.traffic_sides("traffic")

    def first_seed(self, name: str) -> Sides:
        """One cross-validation, as the papers ran."""
        return self.sides[name]._replace(measured=self.seeds[name][SEEDS[0]])

    def traffic(self, folder: str = "traffic") -> Traffic | None:
        is_whole = all((self.root / folder / name).is_file() for name in FILES)
        return Traffic(self.root / folder) if folder in self.folders and is_whole else None

    def traffic_sides(self, folder: str) -> dict[str, Sides]:
        """Classes stand where data sets do; for the majority class alone, its subgroups."""
        if (traffic := self.traffic(folder)) is None:
            return dict.fromkeys(["traffic", "minority", "majority"], Sides(NOTHING))
        by_class, found = traffic.means.reset_index(), traffic.subgroups
        largest = traffic.classes["train"].idxmax()
        minority = by_class[by_class["class"] != largest]
        majority = found.loc[found["class"] == largest, ["algorithm", "number", "DISTANCE"]]
        return {
            "traffic": Sides(_as_study(by_class, "class"), _as_study(table_6(), "class")),
            "minority": Sides(_as_study(minority, "class")),
            "majority": Sides(_as_study(majority, "number")),
        }


def _as_study(wide: pd.DataFrame, unit: str) -> Study:
    scores = wide.melt(["algorithm", unit], var_name="metric")
    return Study.of(scores.rename(columns={unit: "dataset"}).astype({"value": float}))
