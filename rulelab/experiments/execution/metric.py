"""One column of a run's scores: a measure, and the rows that it is taken on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rulelab.evaluation.measures import MEASURES, OF_THE_FIT, TRAIN
from rulelab.evaluation.own_measures import OwnMeasure
from rulelab.experiments.plugins.importing import Source, import_class, local_sources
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

    @property
    def needs_rules(self) -> bool:
        """Whether it is one of those that the convention for counting rules bears on."""
        return self.is_built_in and MEASURES[self.source].needs_rules

    @property
    def higher_is_better(self) -> bool:
        return (MEASURES.get(self.source) or self.function()).higher_is_better

    def function(self) -> OwnMeasure:
        if not self.is_imported:
            return OwnMeasure.named(self.source)
        return OwnMeasure.of(import_class(self.source, self.sources), self.source)

    def code_version(self) -> str:
        sources = [(source.module, source.content) for source in self.sources]
        return digest(self.source, sources, self.packages())

    def packages(self) -> dict[str, str]:
        return plugin_versions(self.source, self.sources) if self.is_imported else {}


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
    """An imported measure goes by its whole path where its own name is taken."""
    metrics, columns = list(metrics), {}
    uses = Counter([*MEASURES, "SUMMARY", *{m.source: m.name for m in metrics}.values()])
    for metric in metrics:
        if metric.is_imported and (uses[metric.name] > 1 or metric.name.startswith(TRAIN)):
            metric = replace(metric, name=metric.source.upper())
        has_sides = metric.source not in OF_THE_FIT
        on_training = replace(metric, on_training=True)
        if not metric.on_training:
            columns[metric.name] = on_training if has_sides and measure_on == "train" else metric
        if metric.on_training or (has_sides and measure_on == "both"):
            columns[TRAIN + metric.name] = replace(on_training, name=TRAIN + metric.name)
    return list(columns.values())
