"""All that the report is made from: the scores in the result folders, and the published figures."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rulelab.comparison.study import Score, Study, mean_and_sd
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.results.sources import run_study
from rulelab.papers.parts import SEEDS, Part, seeded
from rulelab.papers.published import published_study, table_6
from rulelab.papers.traffic import Traffic

NOTHING = Study({}, [], [], [], "")
_FOLDERS = {
    "uci": ("uci", "uci-variants"),
    "II": ("prie-wvote", "prie-wvote-covtype"),
    "III": ("prie-roccer",),
    "IV": ("prie-svm",),
}


class Sides(NamedTuple):
    """The same experiment, here and in the paper."""

    measured: Study
    published: Study = NOTHING


def measure_of(metric: str) -> Measure:
    return MEASURES.get(metric) or Measure(metric, "", digits=3)


def means(study: Study, metric: str, label: str) -> dict[str, float]:
    return study.means(measure_of(metric), label)


def average(study: Study, metric: str, label: str, datasets: Collection[str]) -> float | None:
    """None if any data set lacks a score, so that averages side by side are of the same sets."""
    own = means(study, metric, label)
    return mean_and_sd(own[name] for name in datasets)[0] if own.keys() >= set(datasets) else None


def merged(studies: Sequence[Study]) -> Study:
    """Where two have a score, the first one's counts."""
    return replace(
        studies[0] if studies else NOTHING,
        results={key: r for study in reversed(studies) for key, r in study.results.items()},
        algorithms=list(dict.fromkeys(a for study in studies for a in study.algorithms)),
        datasets=list(dict.fromkeys(d for study in studies for d in study.datasets)),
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
        self._studies = {n: run_study(f.manifest, f.scores) for n, f in self.folders.items()}

    def study(self, *folders: str) -> Study:
        return merged([self._studies[name] for name in folders if name in self._studies])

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
        return Traffic.read(self.root / folder) if folder in self.folders else None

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
