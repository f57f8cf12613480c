"""A result folder, to read and to add files to. See docs/running.md."""

from functools import cached_property

import pandas as pd

from rulelab.comparison.scores import read_scores
from rulelab.errors import InputError, unknown
from rulelab.experiments.execution.cell import Result
from rulelab.experiments.results.manifest import Manifest
from rulelab.experiments.results.record import MANIFEST, SCORES
from rulelab.experiments.results.store import open_store
from rulelab.experiments.results.writer import FolderWriter


class ResultFolder(FolderWriter):
    """Predictions and rules come from the cell store, and are empty in a folder without it."""

    @cached_property
    def manifest(self) -> Manifest:
        if not (self.path / MANIFEST).is_file():
            raise InputError(
                f"{self.path} holds no {MANIFEST}. Give the folder that `rulelab run` wrote"
            )
        return Manifest.read(self.path / MANIFEST)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return read_scores(self.path / SCORES)

    def cells(self, dataset: str, algorithm: str) -> dict[tuple[int, int], Result]:
        """The finished cells, by (repeat, fold)."""
        if algorithm not in self.manifest.algorithms:
            raise unknown("algorithm", algorithm, self.manifest.algorithms)
        classes = len(self._classes(dataset))
        is_weighted = "weight" in self.manifest.datasets[dataset].roles
        with open_store(self.path) as store:
            return store.results(self.manifest.cells, dataset, algorithm, classes, is_weighted)

    def predictions(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """For each test row: repeat, fold, row, actual, prediction, each p_<class>, any weight."""
        classes = pd.Index(self._classes(dataset))
        columns = ["repeat", "fold", "row", "actual", "prediction", *(f"p_{c}" for c in classes)]
        frames = []
        for place, result in self.cells(dataset, algorithm).items():
            rows, actual, predicted, probabilities = result.predictions
            values = *place, rows, classes[actual], classes[predicted], *probabilities.T
            frames.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
            if result.weights is not None:
                frames[-1]["weight"] = result.weights
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    def rules(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """For each rule: repeat, fold, rule, class, and n_<class>, the test rows that it covers."""
        counts = [f"n_{name}" for name in self._classes(dataset)]
        rows = [
            (*place, rule.body, rule.label, *rule.counts)
            for place, result in self.cells(dataset, algorithm).items()
            for rule in result.rules or ()
        ]
        return pd.DataFrame(rows, columns=["repeat", "fold", "rule", "class", *counts])

    def _classes(self, dataset: str) -> list[str]:
        if dataset not in self.manifest.datasets:
            raise unknown("data set", dataset, self.manifest.datasets)
        return self.manifest.datasets[dataset].classes
