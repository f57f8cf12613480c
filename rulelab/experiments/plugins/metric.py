"""One column of a run's scores: a measure, and the rows that it is taken on."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path

import numpy as np

from rulelab.data.target import Target
from rulelab.errors import InputError, listing, warn
from rulelab.evaluation.measures import MEASURES, OF_THE_FIT, TRAIN, Measure
from rulelab.evaluation.own_measures import FoldView, OwnMeasure
from rulelab.evaluation.prediction import Prediction
from rulelab.experiments.plugins.failures import cause
from rulelab.experiments.plugins.importing import Source, import_class, local_sources
from rulelab.experiments.plugins.kinds import or_read_as
from rulelab.experiments.plugins.versions import digest, plugin_versions


@dataclass(frozen=True)
class Metric:
    """Plain values only, so that it can travel with a cell.

    Attributes
    ----------
    name : its column in folds.csv, once `columns_of` has settled it.
    source : a built-in measure, a scikit-learn scorer's name or an import path.
    code : changes with the source of a measure that is imported.
    """

    name: str
    source: str
    on_training: bool = False
    sources: tuple[Source, ...] = ()
    code: str = ""

    @property
    def is_built_in(self) -> bool:
        return self.source in MEASURES

    @property
    def is_imported(self) -> bool:
        return "." in self.source

    def measure(self) -> Measure:
        if self.is_built_in:
            return MEASURES[self.source]
        own = self.function()
        title, compute = own.title or self.source, partial(self._own_value, own)
        return Measure(
            self.name, title, compute, own.digits, own.higher_is_better, target=own.target
        )

    def check_kind(self, kind: type[Target], whose: str, usual: Iterable[str]) -> None:
        """Refuse it if it is for another kind than that of `whose` target."""
        if not issubclass(kind, own := self.measure().target):
            raise InputError(
                f"{self.source} is for {own.noun}, and the target of {whose} is {kind.noun}. "
                f"Choose from {listing(usual)}{or_read_as(own, kind)}"
            )

    def value(self, prediction: Prediction[Target]) -> float | None:
        side = prediction.training if self.on_training else prediction
        assert side is not None
        return self.measure().value(side)

    def function(self) -> OwnMeasure:
        if not self.is_imported:
            return OwnMeasure.named(self.source)
        return OwnMeasure.of(import_class(self.source, self.sources), self.source)

    def code_version(self) -> str:
        sources = [(source.module, source.content) for source in self.sources]
        return digest(self.source, sources, self.packages())

    def packages(self) -> dict[str, str]:
        return plugin_versions(self.source, self.sources) if self.is_imported else {}

    def _own_value(self, own: OwnMeasure, prediction: Prediction) -> float | None:
        try:
            value = own(FoldView(prediction))
        except (Exception, SystemExit) as error:
            if self.is_imported or not isinstance(error, ValueError | TypeError):
                raise InputError(f"{self.source}: {cause(error, self.sources)}") from None
            warn(f"{self.source} is undefined: {error}")  # as is `jaccard` on three classes
            return None
        if not isinstance(value, Real | np.bool_ | None):
            raise InputError(f"{self.source} gave a {type(value).__name__}, not a number or None")
        if value is not None and math.isinf(value):
            warn(f"{self.source} is infinite, which counts as undefined")
        return float(value) if value is not None and math.isfinite(value) else None


def metric_named(given: str, folder: Path) -> Metric:
    """From a config's checked spelling. An import path is looked for in `folder` first."""
    source = given.removeprefix(TRAIN)
    metric = Metric(source.rpartition(".")[2].upper(), source, on_training=source != given)
    if not metric.is_imported:
        return metric
    metric = replace(metric, sources=local_sources(source, folder))
    metric.function()
    return replace(metric, code=metric.code_version())


def columns_of(metrics: Iterable[Metric], measure_on: str) -> list[Metric]:
    """Where its own name is taken, an imported measure goes by its whole path."""
    metrics, columns = list(metrics), {}
    uses = Counter([*MEASURES, "SUMMARY", *{m.source: m.name for m in metrics}.values()])
    for metric in metrics:
        if metric.is_imported and (uses[metric.name] > 1 or metric.name.startswith(TRAIN)):
            metric = replace(metric, name=metric.source.upper())
        elif metric.source != metric.name and any(m.source == metric.name for m in metrics):
            metric = replace(metric, name=f"SKLEARN_{metric.name}")
        has_sides = metric.source not in OF_THE_FIT
        on_training = replace(metric, on_training=True)
        if not metric.on_training:
            columns[metric.name] = on_training if has_sides and measure_on == "train" else metric
        if metric.on_training or (has_sides and measure_on == "both"):
            columns[TRAIN + metric.name] = replace(on_training, name=TRAIN + metric.name)
    return list(columns.values())
