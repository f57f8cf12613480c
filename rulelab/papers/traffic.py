"""The traffic study's subgroups, kept as CSV so that the report needs neither data nor cells."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulelab.data.catalogue import find_dataset, stats19
from rulelab.data.splits import splitter_of
from rulelab.experiments.config import Config
from rulelab.experiments.execution.plan import Folders
from rulelab.experiments.folder import ResultFolder
from rulelab.papers.published import table_5_shares
from rulelab.statistics.roc import upper_hull
from rulelab.text.spreadsheet import csv_text

FILES = ("classes.csv", "models.csv", "subgroups.csv")
SYSTEMS = ("apriori-sd", "cn2-sd", "subgroup-miner")
WEIGHTINGS = ("all", "positives", "negatives")
PAPER_ROWS = 5940 + 1585
FEWEST_ROWS = 10  # of a class to describe; about two of them are then test rows
# What follows from a skid, and so could not predict one.
AFTERMATH = (
    "vehicle_leaving_carriageway",
    "hit_object_in_carriageway",
    "hit_object_off_carriageway",
    "first_point_of_impact",
    "collision_severity",
    "number_of_casualties",
)


def fitted_to_data(
    config: Config, data_dirs: Folders, scratch: Path, dropped: Collection[str] = ()
) -> tuple[Config, pd.Series]:
    """The config for the classes at hand and at most the paper's rows, and each class's size."""
    dataset = find_dataset(stats19.NAME, data_dirs)
    X, y = dataset.X.drop(columns=list(dropped), errors="ignore"), dataset.y
    task = dataset.task()
    if len(y) > PAPER_ROWS:  # a year's national files would take hours
        rows = splitter_of(task).draw(holdout=PAPER_ROWS / len(y))[0].test
        X, y, task = X.iloc[rows], y.iloc[rows], task.take(rows)
    if X.shape != dataset.X.shape:
        path = scratch / "stats19-part.parquet"
        X.assign(**{stats19.TARGET: y}).to_parquet(path, index=False)
        entry = {"name": stats19.NAME, "path": str(path), "target": stats19.TARGET}
        config = config.replace(datasets=[entry])
    sizes = y.value_counts().reindex(stats19.CLASSES, fill_value=0)
    trained = y.iloc[splitter_of(task).draw(**config.validation.resolved())[0].train]
    scales = trained.value_counts(normalize=True) / table_5_shares()
    algorithms = [
        _for_class(entry, name, scales[name])
        for entry in config.resolved()["algorithms"]
        for name in sizes.index[sizes >= FEWEST_ROWS]
    ]
    return config.replace(algorithms=algorithms), sizes


def _for_class(entry: dict[str, Any], name: str, scale: float) -> dict[str, Any]:
    """A least support is a share of all rows: unscaled, it would ask for most of a rare class."""
    params = dict(entry.get("params", {}))
    if "min_support" in params:
        params["min_support"] = float(f"{params['min_support'] * scale:.3g}")
    return entry | {"params": params, "grid": {"positive": [name]}}


def subgroup_files(results: ResultFolder, sizes: pd.Series) -> dict[str, str]:
    """The contents of `FILES`. `tp`, `fp` and `right` count test rows, class against rest."""
    models: list[tuple] = [("algorithm", "class", "right")]
    rules: list[tuple] = [("algorithm", "class", "number", "tp", "fp", "proven", "rule")]
    classes = results.manifest.datasets[stats19.NAME].classes
    tested = pd.Series(0, index=classes)
    for label, record in results.manifest.algorithms.items():
        name, positive = label.partition("[")[0], record.params["positive"]
        target = classes.index(positive)
        for cell in results.cells(stats19.NAME, label).values():
            said = results.prediction(stats19.NAME, cell)
            actual, probabilities = said.actual, said.scores
            tested[:] = np.bincount(actual, minlength=len(classes))
            is_right = (probabilities[:, target] > 0.5) == (actual == target)
            models.append((name, positive, is_right.sum()))
            # A cell keeps `proven` only as the star after a printed rule's number.
            unproven = set(map(int, re.findall(r"^ *(\d+)\* ", cell.text or "", re.MULTILINE)))
            for number, (body, _, counts, _) in enumerate(cell.rules or (), 1):
                tp, fp = counts[target], sum(counts) - counts[target]
                rules.append((name, positive, number, tp, fp, number not in unproven, body))
    split = [(name, n - tested.get(name, 0), tested.get(name, 0)) for name, n in sizes.items()]
    tables = [("class", "train", "test"), *split], models, rules
    return {name: csv_text(rows) for name, rows in zip(FILES, tables, strict=True)}


class Traffic:
    """`FILES` as frames. `classes` is indexed by class, and `models` by algorithm and class."""

    def __init__(self, folder: Path) -> None:
        classes, models, self.counts = (pd.read_csv(folder / name) for name in FILES)
        self.classes = classes.set_index("class")
        self.models = models.set_index(["algorithm", "class"])
        self.described = [name for name in classes["class"] if name in set(models["class"])]

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        """Each subgroup on the test rows. One that covers none has no precision."""
        found, total = self.counts, self.classes["test"].sum()
        positives, rows = found["class"].map(self.classes["test"]), found["tp"] + found["fp"]
        tp_rate, fp_rate = found["tp"] / positives, found["fp"] / (total - positives)
        found = found.assign(
            tp_rate=tp_rate,
            fp_rate=fp_rate,
            COV=rows / total,
            PRECISION=found["tp"] / rows.where(rows > 0),
            DISTANCE=tp_rate - fp_rate,
            BELOW=False,
        )
        for _, own in found.groupby("class"):
            corners = roc_hull(own)
            height = np.interp(own["fp_rate"], *corners[int(corners[1, 0] == 0) :].T)
            found.loc[own.index, "BELOW"] = own["tp_rate"] < height - 1e-9
        return found

    @cached_property
    def means(self) -> pd.DataFrame:
        """By algorithm and class. The default rule is no subgroup, as in the paper's Table 6."""
        groups = self.subgroups.groupby(["algorithm", "class"])
        counts = {"SIZE": groups.size(), "BELOW": groups["BELOW"].sum()}
        counts["UNPROVEN"] = counts["SIZE"] - groups["proven"].sum()
        return (
            self.models.assign(ACC=self.models["right"] / self.classes["test"].sum())
            .join(groups[["COV", "PRECISION", "DISTANCE"]].mean())
            .join(pd.DataFrame(counts).reindex(self.models.index, fill_value=0))
        )


def roc_hull(subgroups: pd.DataFrame) -> np.ndarray:
    """The ROC convex hull of the three systems' subgroups for one class."""
    return upper_hull(subgroups.loc[subgroups["algorithm"].isin(SYSTEMS), ["fp_rate", "tp_rate"]])
