"""What a model keeps of how its training rows fell under its rules and bands."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from rulelab.data.table import Nominal, Table
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import unknown
from rulelab.rules.bands import lines_of, unlisted
from rulelab.rules.combiners import Combiner
from rulelab.rules.condition import Condition
from rulelab.rules.lines import BandCounts, Line
from rulelab.rules.profile import FEWEST_ROWS, Profile, label_counts
from rulelab.rules.readouts import Readout
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally

_MOST_NAMED = 4  # labels in a line's last band


def counted_rules(
    rules: Iterable[Rule], kind: type[Combiner], tally: Tally
) -> tuple[tuple[Rule, ...], np.ndarray]:
    """The rules with their counts and estimates, and the rows that none of them covers."""
    table, target, counted = tally.task.table, tally.task.target, []
    left, head_of = np.ones(table.n_rows, dtype=bool), cache(target.index)
    for rule in rules:
        if strays := {test.column for test in rule.conditions} - table.columns.keys():
            raise unknown("column", min(strays), table.columns)
        covered = rule.covers(table)
        counts, head = tally.counts(covered), head_of(rule.label, "class")
        found = {"counts": counts, "correct": counts[head], "weighted_counts": None}
        found |= kind.estimates(rule, covered, left, tally)
        counted.append(replace(rule, label=target.labels[head], **found))
        left &= ~covered
    return tuple(counted), left


def band_counts(rules: Sequence[Rule], tally: Tally) -> tuple[BandCounts, ...]:
    """What the lines of these rules' cards need, beyond the rules' own counts."""
    table, kept = tally.task.table, dict[tuple[Condition, ...], tuple[str, ...]]()
    for label in tally.task.target.labels:
        own = {number: rule for number, rule in enumerate(rules) if rule.label == label}
        for line in lines_of(own, table.schema):
            kept |= {body: () for body in _open(line) if body not in kept}
            if (rest := unlisted(line)) and (labels := _few_labels(rest, table)):
                kept[rest,] = labels
    return tuple(
        BandCounts(body, tuple(tally.counts(Rule(body, "").covers(table)).tolist()), labels)
        for body, labels in kept.items()
    )


def observed(readout: Readout, truth: Target, weights: np.ndarray | None) -> float | None:
    """What the rows of a band showed, as a card keeps it. A few rows' outcomes stay private."""
    found = readout.observed(truth, weights) if len(truth.y) >= FEWEST_ROWS else np.nan
    return None if np.isnan(found) else float(f"{found:.6g}")


def observed_bands(
    rules: Sequence[Rule], task: Task[Target], readout: Readout
) -> tuple[BandCounts, ...]:
    """Of a card without classes: every band, as no sum over rules gives what its rows showed."""
    order = np.argsort(task.target.codes)  # once, so that no band need sort its own times
    ordered = task.without_features().take(order)

    def seen(rows: np.ndarray) -> float | None:
        weights = None if ordered.weights is None else ordered.weights[rows]
        return observed(readout, ordered.target.take(rows), weights)

    kept = [BandCounts((), (task.n_rows,), observed=seen(np.arange(task.n_rows)))]
    for line in lines_of(dict(enumerate(rules)), task.table.schema):
        places = line.places(task.table)[order]
        for place, band in enumerate(line.bands):
            rows, (conditions, is_rest) = np.flatnonzero(places == place), line.key(band)
            kept.append(BandCounts(conditions, (len(rows),), (), seen(rows), is_rest))
        if (rest := unlisted(line)) and (labels := _few_labels(rest, task.table)):
            kept.append(BandCounts((rest,), (int(rest.holds(task.table).sum()),), labels))
    return tuple(kept)


def none_missing(profile: Profile, class_counts: Sequence[int]) -> tuple[BandCounts, ...]:
    """A card that was saved without its bands' counts may know this much from its profile."""
    if profile.rows != sum(class_counts):
        return ()
    nobody = (0,) * len(class_counts)
    whole = (name for name, column in profile.columns.items() if not column.missing)
    return tuple(BandCounts((Condition(name, "is missing"),), nobody) for name in whole)


def _open(line: Line) -> list[tuple[Condition, ...]]:
    """The bands that are not the whole of some rule. A single one has the rows that are left."""
    spans = Counter(number for band in line.bands for number in band.rules)
    bands = [band for band in line.bands if 1 not in map(spans.get, band.rules)]
    return [band.conditions for band in bands if band.conditions and len(bands) > 1]


def _few_labels(rest: Condition, table: Table) -> tuple[str, ...]:
    """Those that it leaves, unless they are many. One that few rows have may name a person."""
    column, listed = table.columns[rest.column], {*map(as_text, rest.values)}
    assert isinstance(column, Nominal)
    sizes = zip(column.values, label_counts(column).tolist(), strict=True)
    left = {label: rows for label, rows in sizes if rows and label not in listed}
    return tuple(label for label in left if left[label] >= FEWEST_ROWS) * (len(left) <= _MOST_NAMED)
