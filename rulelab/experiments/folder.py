"""A result folder, to read and to add files to. See docs/running.md."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from rulelab.comparison.scores import read_scores
from rulelab.comparison.study import Study
from rulelab.data.survival import Survival
from rulelab.data.target import Target
from rulelab.errors import InputError, unknown
from rulelab.evaluation.prediction import Prediction
from rulelab.experiments.execution.cell import Result
from rulelab.experiments.execution.packing import unpacked
from rulelab.experiments.results import MANIFEST, SCORES
from rulelab.experiments.results.manifest import Manifest
from rulelab.experiments.results.sources import run_study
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

    @cached_property
    def study(self) -> Study:
        """The scores, arranged for comparison."""
        return run_study(self.manifest, self.scores)

    def cells(self, dataset: str, algorithm: str) -> dict[tuple[int, int], Result]:
        """The finished cells, by (repeat, fold)."""
        if algorithm not in self.manifest.algorithms:
            raise unknown("algorithm", algorithm, self.manifest.algorithms)
        self._target(dataset)
        with open_store(self.path) as store:
            return store.results(self.manifest.cells, dataset, algorithm)

    def prediction(self, dataset: str, cell: Result) -> Prediction[Any]:
        """That of one of the data set's `cells`."""
        record = self.manifest.datasets[dataset]
        return unpacked(cell.predictions, record.target(), "weight" in record.roles)

    def predictions(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """For each test row: repeat, fold, row, actual, prediction, each p_<class>, any weight.

        For a time to an event, time and event stand for actual, and each risk_<time> for p_<class>.
        """
        target, truth = self._target(dataset), ["actual"]
        scored = [f"p_{name}" for name in target.texts]
        if isinstance(target, Survival):
            truth, scored = ["time", "event"], [f"risk_{time:.10g}" for time in target.grid]
        columns, frames = ["repeat", "fold", "row", *truth, "prediction", *scored], []
        for place, cell in self.cells(dataset, algorithm).items():
            said = self.prediction(dataset, cell)
            answers = replace(target, y=said.predicted).series if target.texts else said.predicted
            actual = (column for _, column in said.target.frame.items())
            values = *place, said.rows.places, *actual, answers, *said.scores.T
            frames.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
            if said.rows.weights is not None:
                frames[-1]["weight"] = said.rows.weights
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    def rules(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """For each rule: repeat, fold, rule, class, and n_<class>, the test rows that it covers.

        Without classes, those last are weight, which is its amount or points, and n.
        """
        counts = [f"n_{name}" for name in self._target(dataset).texts]
        rows = [
            (*place, rule.body, rule.label if counts else rule.weight, *rule.counts)
            for place, result in self.cells(dataset, algorithm).items()
            for rule in result.rules or ()
        ]
        last = ["class", *counts] if counts else ["weight", "n"]
        return pd.DataFrame(rows, columns=["repeat", "fold", "rule", *last])

    def _target(self, dataset: str) -> Target:
        if dataset not in self.manifest.datasets:
            raise unknown("data set", dataset, self.manifest.datasets)
        return self.manifest.datasets[dataset].target()
