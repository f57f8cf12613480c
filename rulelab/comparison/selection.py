"""The algorithms, data sets and measures of a study that a user names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rulelab.comparison.labels import parsed
from rulelab.comparison.significance import HOLM
from rulelab.comparison.study import Study
from rulelab.data.files.cells import split_names
from rulelab.errors import InputError, unknown
from rulelab.evaluation.measures import TRAIN, Measure
from rulelab.sequences import distinct


def narrowed(
    study: Study,
    baseline: str | None = None,
    metrics: Sequence[str] = (),
    algorithms: Sequence[str] = (),
    datasets: Sequence[str] = (),
) -> Study:
    """The study with only what is named. The baseline stays if named, or beside one algorithm."""
    whole = [*study.algorithms, *filter(_is_point, algorithms)]
    labels = distinct(*(_labels(study, name) for name in split_names(algorithms, whole)))
    if baseline is not None:
        baseline = _label(study, "baseline", baseline)
    else:
        baseline = study.baseline if len(labels) < 2 or study.baseline in labels else labels[0]
    measures, datasets = _measures(study, metrics), split_names(datasets, study.datasets)
    for name in datasets:
        if name not in [*study.datasets, *study.not_run]:
            raise unknown("data set", name, study.datasets)
    return replace(
        study,
        baseline=baseline,
        measures=measures or study.measures,
        algorithms=distinct([baseline], labels or study.algorithms),
        datasets=[name for name in study.datasets if name in datasets or not datasets],
        not_run=[name for name in study.not_run if name in datasets or not datasets],
    )


def with_measures_set(study: Study, lower_is_better: Sequence[str], rope: float | None) -> Study:
    """The study with other directions for the measures named, and one rope for all if given."""
    lower = {m.name.removeprefix(TRAIN) for m in _measures(study, lower_is_better)}
    measures = [m if rope is None else replace(m, rope=rope) for m in study.measures]
    for at, measure in enumerate(measures):
        if measure.name.removeprefix(TRAIN) in lower:
            measures[at] = replace(measure, higher_is_better=False, ideal=None)
    return replace(study, measures=measures)


def with_testing(study: Study, test: str | None, holm: bool | None, twins: str | None) -> Study:
    """The study with whichever of these are given. `holm` changes its own test, or that named."""
    test = test or study.dataset_test
    if holm is not None:
        test = test.removesuffix(HOLM) + HOLM * holm
    return replace(study, dataset_test=test, twins=twins or study.twins)


def _measures(study: Study, names: Sequence[str]) -> list[Measure]:
    known, found = [measure.name for measure in study.measures], {}
    for name in split_names(names, known):
        if not (measure := study.measure_called(name)):
            raise unknown("metric", name, known)
        found[measure.name] = measure
    return list(found.values())


def _is_point(name: str) -> bool:
    """One point of a grid, whose commas part its settings and not several names."""
    label = parsed(name)
    return bool(label.settings) and "," not in label.name and not re.search(r"\],[^=]+\[", name)


def _labels(study: Study, name: str) -> list[str]:
    """An algorithm; or else, by its learner's name, a whole grid."""
    try:
        return [_label(study, "algorithm", name)]
    except InputError:
        learners = {label: parsed(study.bare(label)).name for label in study.algorithms}
        if grid := [a for a, learner in learners.items() if name in _spellings(study, a, learner)]:
            return grid
        raise


def _spellings(study: Study, label: str, name: str) -> list[str]:
    """The name alone, and after each of the label's sources."""
    return [name, *(f"{source}:{name}" for source in study.origin(label).sources)]


def _label(study: Study, what: str, name: str) -> str:
    """A label that several sources share means the first source's. Any may name its source."""
    matches = [label for label in study.algorithms if label == name]
    matches += [label for label in study.algorithms if label.endswith(f":{name}")]
    matches += [a for a in study.algorithms if name in _spellings(study, a, study.bare(a))]
    if not matches:
        raise unknown(what, name, study.algorithms)
    return matches[0]
