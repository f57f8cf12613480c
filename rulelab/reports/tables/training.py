"""Training and test scores side by side."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulelab.comparison import notes
from rulelab.comparison.labels import parsed
from rulelab.comparison.study import Study
from rulelab.evaluation.measures import TRAIN, Measure
from rulelab.text.tables import Shown, TextTable, number

_COLUMNS = ("train", "test", "gap")


def gap_table(study: Study, measures: list[Measure], flat: bool = False) -> TextTable | None:
    """For those of `measures` that were also taken on the training rows, if any."""
    figures = {m: own for m in measures if (own := dict(_figures(study, m)))}
    if not figures:
        return None
    sizes = {m.name: next(iter(own.values()))[0] for m, own in figures.items()}
    over = notes.count(max(sizes.values()))
    if len(set(sizes.values())) > 1:
        over = ", ".join(f"{notes.count(size)} for {name}" for name, size in sizes.items())
    small_print = [f"gap: train less test. Means over {over}, where all of these have both."]
    small_print += notes.twin_notes(study, *(_shared(study, m)[1] for m in figures))
    small_print += notes.unit_notes(study, list(figures), tested=False)
    if any("label_noise" in parsed(label).settings for label in study.algorithms):
        small_print.append("With label noise, training scores are against the changed labels.")
    trained = [Measure(TRAIN + measure.name, "") for measure in figures]
    small_print += notes.added_notes(study, [*figures, *trained])
    if flat:
        records = [[m.name, a, *row] for m, own in figures.items() for a, row in own.items()]
        return TextTable(["metric", "algorithm", "datasets", *_COLUMNS], records, notes=small_print)
    heads = [["algorithm"], *([m.name, column] for m in figures for column in _COLUMNS)]
    rows = [
        [label, *(cell for own in figures.values() for cell in own.get(label, [None] * 4)[1:])]
        for label in study.algorithms
        if any(label in own for own in figures.values())
    ]
    title, key = "Training against test scores", study.key("gap")
    return TextTable([*map(" ".join, heads)], rows, title, small_print, heads=heads, key=key)


def paired(study: Study) -> list[Measure]:
    """The study's measures whose counterpart on the training rows is among them."""
    names = {measure.name for measure in study.measures}
    return [measure for measure in study.measures if TRAIN + measure.name in names]


def _shared(study: Study, test: Measure) -> tuple[list[str], list[str]]:
    """The algorithms that have it on both sides, and the data sets on which all of them do."""
    train = TRAIN + test.name
    labels = [a for a in study.algorithms if study.means(train, a) and study.means(test, a)]
    tested = study.shared_datasets(test, labels)
    return labels, [name for name in study.shared_datasets(train, labels) if name in tested]


def _figures(study: Study, test: Measure) -> Iterator[tuple[str, list[Any]]]:
    """For each algorithm: the number of data sets, and its train, test and gap."""
    train = replace(test, name=TRAIN + test.name)
    labels, datasets = _shared(study, test)
    for label in labels if datasets else ():
        seen, unseen = (study.average(m, label, datasets) or 0.0 for m in (train, test))
        digits = test.sized([unseen]).digits
        gap = Shown(f"{seen - unseen:+z.{digits}f}", seen - unseen)
        yield label, [study.size(datasets), number(seen, digits), number(unseen, digits), gap]
