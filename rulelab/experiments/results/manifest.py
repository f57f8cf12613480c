"""run.json: what was run, on what, with which code, and what went wrong."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from rulelab.comparison.study import PAPERS_TESTING, USUAL_TESTING
from rulelab.data.survival import OUTCOME, Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.errors import InputError
from rulelab.experiments.results import MANIFEST

FORMAT = 3
KIND_NAMES: dict[type[Target], str] = {Classes: "classes", Number: "number", Survival: "survival"}


def horizon_of(target: Target) -> float | None:
    """Of a time to an event: the last time by which a prediction has the risk."""
    return target.settled().end if isinstance(target, Survival) else None


class SplitRecord(BaseModel):
    description: str
    splits: int
    test_train_ratio: float  # of the rows, over all splits
    no_fold_test: str | None = None  # why a test over these splits would mislead
    replaces_openmls: bool = False  # the data set is an OpenML task's, which has other splits


class DatasetRecord(BaseModel):
    fingerprint: str  # of the content
    folds_fingerprint: str  # of which rows each fold holds
    rows: int
    columns: int
    kind: str = "classes"  # of the target, as in KIND_NAMES
    classes: list[str]
    horizon: float | None = None
    positive: str | None = None
    roles: dict[str, str] = {}  # the column or file of each
    split: SplitRecord | None = None  # if absent, as `validation` says

    def target(self) -> Target:
        """Of no rows."""
        if self.kind == "survival":
            return Survival(np.empty(0, OUTCOME), "event", end=self.horizon or 0, name="time")
        if self.kind == "number":
            return Number(np.empty(0))
        return Classes(np.empty(0, np.intp), np.array(self.classes, object)).about(self.positive)


class AlgorithmRecord(BaseModel):
    name: str
    params: dict[str, Any]  # defaults included
    code: str  # changes with the source and the libraries that the results depend on
    fit_seconds: float  # CPU time, summed over the finished cells
    chosen: dict[str, dict[str, int]] = {}  # by tuning: data set, setting, in how many folds


class MeasureRecord(BaseModel):
    """A measure that is not built in."""

    source: str  # the scorer's name, or the import path
    title: str
    higher_is_better: bool
    digits: int = 3
    has_units: bool = False


class Failure(BaseModel):
    dataset: str
    algorithm: str
    repeat: int
    fold: int
    cause: str


class Timings(BaseModel):
    """Of the latest command, which may have found most cells stored."""

    seconds: float
    cells_computed: int


class Manifest(BaseModel):
    """Data sets and algorithms stand in the config's order, under the names in folds.csv."""

    model_config = ConfigDict(ser_json_inf_nan="strings")

    format: int
    name: str
    baseline: str
    fold_test: Literal["corrected-t", "paired-t"]
    # A folder from before these three were recorded tests as the papers did.
    dataset_test: Literal["wilcoxon-holm", "wilcoxon", "paired-t-holm", "paired-t"] = "paired-t"
    twins: Literal["once", "apart"] = "apart"
    keeps_papers_testing: bool = True  # for a config that names none and is run into it
    metrics: list[str]
    measures: dict[str, MeasureRecord] = {}
    validation: dict[str, Any]  # folds, repeats, seed; or holdout, repeats, seed
    datasets: dict[str, DatasetRecord]
    algorithms: dict[str, AlgorithmRecord]
    not_run: dict[str, str]  # optional data sets that were absent, and how to get them
    failures: list[Failure]
    warnings: dict[str, dict[str, int]] = {}  # message, where it arose, in how many cells
    config: dict[str, Any]  # every default filled in; itself a valid config
    libraries: dict[str, str]
    timings: Timings
    cells: str  # names this run's cells in the store

    @field_validator("validation")
    @classmethod
    def _has_a_scheme(cls, given: dict[str, Any]) -> dict[str, Any]:
        folds, share = given.get("folds"), given.get("holdout")
        is_share = type(share) is float and 0 < share < 1
        if not (is_share if share else type(folds) is int and folds > 1):
            raise ValueError("no number of folds or holdout share")
        return given

    @field_validator("config")
    @classmethod
    def _has_later_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        """As things were done before there was a choice, which is not the default."""
        former = {"rule_cover": "body", **PAPERS_TESTING}
        return given | {key: value for key, value in former.items() if key not in given}

    @property
    def testing(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in USUAL_TESTING}

    @property
    def test_train_ratio(self) -> float:
        share = self.validation.get("holdout")
        return share / (1 - share) if share else 1 / (self.validation["folds"] - 1)

    @classmethod
    def read(cls, path: Path) -> Self:
        content = path.read_bytes()
        try:
            written_as = _Versioned.model_validate_json(content).format
            if written_as > FORMAT:
                raise InputError(
                    f"{path} has format {written_as}, and this rulelab reads up to {FORMAT}. "
                    "Upgrade rulelab"
                )
            return cls.model_validate_json(content)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{part}: " for part in first["loc"])
            raise InputError(
                f"{path} is damaged or is not rulelab's ({where}{first['msg']}). "
                "Delete it and repeat the run"
            ) from error

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """The folder's run.json, if it has one that can be read."""
        with suppress(OSError, InputError):
            return cls.read(folder / MANIFEST)
        return None


class _Versioned(BaseModel):
    format: int
