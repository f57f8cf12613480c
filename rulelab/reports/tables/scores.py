"""A run's tables, in the APRIORI-SD paper's form: its Tables 7 to 13, and Table 4 to sum up.

With `flat`, a table has one number a cell, for CSV and JSON: a spreadsheet reads 1/22/0 as a date.
"""

import math
from collections.abc import Iterable, Sequence

from rulelab.comparison import notes
from rulelab.comparison.labels import heads
from rulelab.comparison.pairs import PairedResult, against_baseline, compare
from rulelab.comparison.study import Study, across_datasets
from rulelab.evaluation.measures import Measure
from rulelab.text.tables import Shown, TextTable, number, p_value

_VERDICTS = ("p", "win/loss/draw", "sig. win/loss")
_CHANGE = "change"
ARROWS = {"better": "↑", "worse": "↓"}
_TALLIES = ("p", "wins", "losses", "draws", "sig_wins", "sig_losses")

_Figure = tuple[float | None, float | None, str]  # mean, sd, and a mark or why there is no mean


def measure_table(study: Study, measure: Measure, flat: bool = False) -> TextTable:
    """A row a data set and a column an algorithm; then averages, tests and counts."""
    compared = against_baseline(study, measure)
    comparisons = {comparison.algorithm: comparison for comparison in compared}
    failing = {label for _, label in study.failed}
    labels = [a for a in study.algorithms if a in comparisons or a in failing]
    labels.sort(key=lambda label: label != study.baseline)
    columns = [comparisons.get(a) or compare(study, measure, a, study.baseline) for a in labels]
    figures = [(name, [_figure(study, c, name) for c in columns]) for name in study.datasets]
    figures = [(name, row) for name, row in figures if any(f != (None, None, "") for f in row)]
    figures += [(name, [(None, None, "not run")] * len(labels)) for name in study.not_run]
    body = len(figures)
    shared = study.shared_datasets(measure, comparisons)
    small_print = []
    if comparisons and len(shared) < body - len(study.not_run):
        over = notes.count(study.size(shared))
        small_print.append(f"The average is over {over}: those with no gaps.")
    figures.append(("average", _averages(study, measure, labels, shared)))
    two_class = [name for name in shared if name in study.two_class]
    if measure.name == "AUC" and 0 < len(two_class) < len(shared):
        figures.append(("average, two-class", _averages(study, measure, labels, two_class)))
        small_print.append(
            f"The two-class average is over {notes.count(study.size(two_class))}. "
            "With more classes, AUC is one-vs-rest, weighted by class size."
        )
    rows: list[list[object]]
    if flat:
        header = [f"{label}{part}" for label in labels for part in ("", " sd", " mark")]
        rows = [[name, *(part for f in row for part in f)] for name, row in figures]
        for name, *tallies in zip(_TALLIES, *map(_tallies, columns), strict=True):
            rows.append([name, *(cell for tally in tallies for cell in (tally, None, None))])
    else:
        header = labels
        bold = _are_alike(study, measure)
        rows = [[name, *_cells(measure, row, bold)] for name, row in figures]
        if measure.has_units and any(changes := [*map(_change, columns)]):
            rows.append([_CHANGE, *changes])
        footer = zip(_VERDICTS, *map(_verdicts, columns), strict=True)
        rows += [list(row) for row in footer if any(row[1:])]
    arrows = f"↑ ↓: significantly better, worse than {study.baseline}"
    return TextTable(
        ["dataset", *header],
        rows,
        notes.heading(measure),
        notes.mark_notes(study, compared, arrows)
        + notes.dataset_test_note(study, compared)
        + notes.twin_notes(study, *(c.datasets for c in compared))
        + notes.unit_notes(study, [measure], _has_tests(compared))
        + _change_note(study, [] if flat else compared)
        + small_print
        + notes.data_notes(study, [measure]),
        breaks=[body] if body else [],
        heads=() if flat else [["dataset"], *heads(labels)],
        key=study.key(measure.name),
    )


def summary_table(study: Study, flat: bool = False) -> TextTable:
    """Each algorithm against the baseline, by each measure, on the data sets that both have."""
    groups = [group for m in study.measures if (group := against_baseline(study, m))]
    comparisons = [comparison for group in groups for comparison in group]
    lower = [g[0].measure for g in groups if not g[0].measure.higher_is_better]
    smaller = [measure.name for measure in lower if measure.ideal is None]
    small_print = [
        f"A win is the algorithm beating {study.baseline} on a data set"
        + (f"; for {', '.join(smaller)}, smaller wins." if smaller else "."),
        *(f"For {m.name}, nearer to {m.ideal:g} wins." for m in lower if m.ideal is not None),
        *(
            f"Higher {m.name} is taken to be better. If not, pass --lower-is-better {m.name}."
            for m in study.measures
            if m.higher_is_better and not study.is_known(m)
        ),
        *notes.dataset_test_note(study, comparisons),
        *notes.twin_notes(study, *(c.datasets for c in comparisons)),
        *notes.unit_notes(study, study.measures, _has_tests(comparisons)),
        *notes.mark_notes(study, comparisons, "sig.: significant wins and losses, each"),
        *notes.data_notes(study, study.measures),
    ]
    if flat:
        header = ["metric", "algorithm", "baseline", "datasets", "mean", "sd", *_TALLIES]
        records = [
            [c.measure.name, c.algorithm, c.baseline, len(c.samples), c.mean, c.sd, *_tallies(c)]
            for c in comparisons
        ]
        return TextTable(header, records, notes=small_print)
    uneven = any(c.datasets != group[0].datasets for group in groups for c in group)
    relative = any(map(_change, comparisons))
    header = ["metric", "algorithm", "data sets", "mean ± sd", *["baseline"] * uneven]
    header += [_CHANGE] * relative
    small_print[1:1] = _change_note(study, comparisons)
    if uneven:
        small_print.insert(1, f"baseline: the mean of {study.baseline} on the row's data sets.")
    rows: list[list[object]] = []
    breaks = []
    for group in groups:
        breaks.append(len(rows))
        measure = group[0].measure
        bold = not uneven and _are_alike(study, measure)
        means = _cells(measure, [(c.mean, c.sd, "") for c in group], bold)
        for comparison, mean in zip(group, means, strict=True):
            digits = measure.sized([c.mean or 0 for c in group]).digits
            beside = [number(comparison.baseline_mean, digits)] * uneven
            beside += [_change(comparison)] * relative
            row = [measure.name, comparison.algorithm, len(comparison.samples), mean, *beside]
            rows.append([*row, *_verdicts(comparison)])
    header += _VERDICTS
    title = f"Comparison with {study.baseline}"
    return TextTable(header, rows, title, small_print, breaks[1:], key=study.key("summary"))


def slashed(counts: Iterable[object] | None) -> Shown | None:
    """Wins, losses and draws, or the like, as 1/22/0."""
    return Shown("/".join(map(str, counts))) if counts else None


def _change(pair: PairedResult) -> Shown | None:
    """Of a measure with units: by how much its average is above the baseline's."""
    if not (pair.measure.has_units and pair.baseline_mean and pair.mean is not None):
        return None
    share = (pair.mean - pair.baseline_mean) / abs(pair.baseline_mean)
    return Shown(f"{share:+z.1%}", 100 * share)


def _change_note(study: Study, comparisons: Sequence[PairedResult]) -> list[str]:
    note = f"{_CHANGE}: the average against that of {study.baseline}."
    return [note] if any(map(_change, comparisons)) else []


def _has_tests(comparisons: Sequence[PairedResult]) -> bool:
    return any(comparison.p is not None for comparison in comparisons)


def _are_alike(study: Study, measure: Measure) -> bool:
    return not any(study.unlike(measure, name, study.algorithms) for name in study.datasets)


def _figure(study: Study, comparison: PairedResult, dataset: str) -> _Figure:
    if (dataset, comparison.algorithm) in study.failed:
        return None, None, "failed"
    result = study.results.get((comparison.measure.name, comparison.algorithm, dataset))
    if result is None or not comparison.datasets:
        return None, None, ""
    if result.mean is None:
        return None, None, "undefined"
    return result.mean, result.sd, comparison.marks.get(dataset, "")


def _averages(
    study: Study, measure: Measure, labels: Sequence[str], datasets: Sequence[str]
) -> list[_Figure]:
    means = (study.sample_means(measure, label, datasets) for label in labels)
    return [(*across_datasets(measure, own), "") for own in means]


def _cells(measure: Measure, figures: Sequence[_Figure], bold: bool) -> list[Shown]:
    """As "0.430 ± 0.040", after any arrow so that digits line up, with the best in bold."""
    means = [mean for mean, _, _ in figures if mean is not None]
    best = max(means, key=measure.merit) if bold and means[1:] else math.nan
    cells, digits = [], measure.sized(means).digits
    for mean, sd, mark in figures:
        if mean is None:
            cells.append(Shown(mark or "–"))
            continue
        text = " ± ".join(f"{part:z.{digits}f}" for part in (mean, sd) if part is not None)
        arrow = f"{ARROWS[mark]} " if mark else ""
        cells.append(Shown(arrow + text, mean, math.isclose(mean, best)))
    return cells


def _tallies(comparison: PairedResult) -> list[float | None]:
    if comparison.record is None:
        return [None] * len(_TALLIES)
    p = comparison.p and float(f"{comparison.p:.8g}")  # its last digits vary by processor
    return [p, *comparison.record, *(comparison.significant or (None, None))]


def _verdicts(comparison: PairedResult) -> list[Shown | None]:
    return [p_value(comparison.p), slashed(comparison.record), slashed(comparison.significant)]
