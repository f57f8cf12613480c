"""The tables of `evaluate` that are for classes alone."""

from collections.abc import Sequence

from rulelab.data.values.options import counted
from rulelab.errors import listing
from rulelab.evaluation.decisions import Decisions
from rulelab.evaluation.measures import OF_ONE_CLASS, Measure
from rulelab.reports.monitoring import count, in_percent, percent_range
from rulelab.text.tables import TextTable

_SWAPS = {
    "in": "swap in: newly flagged",
    "out": "swap out: no longer flagged",
    "both": "flagged by both",
    "neither": "flagged by neither",
}


def class_notes(found: Decisions, decision: str, measures: Sequence[Measure]) -> list[str]:
    """Under the table of these measures."""
    usual, share = found.baseline
    notes = [f"{decision} Always answering {usual} would get {share:.1%} right."]
    if found.said.target.positive is not None:
        return notes
    built_in = [measure.name for measure in measures if measure.is_built_in]
    if averaged := [name for name in built_in if name in ("KS", *OF_ONE_CLASS) and name != "OE"]:
        names = " and ".join(filter(None, [listing(averaged[:-1]), averaged[-1]]))
        means = "are plain means" if averaged[1:] else "is a plain mean"
        notes.append(f"{names} {means} over the classes.")
    if {"OE", "SLOPE"} & {*built_in}:
        notes.append("OE and SLOPE are about one class. Name it with --positive.")
    return notes


def class_table(found: Decisions) -> TextTable:
    rows = [
        [name, count(size), count(called), *map(in_percent, figures)]
        for name, size, called, *figures in found.by_class.itertuples(index=False)
    ]
    header = ["class", "rows", "predicted", "precision", "recall", "AUC", "KS"]
    return TextTable(header, rows, "Each class against the rest")


def swap_table(found: Decisions, old_name: str) -> TextTable:
    rows = [
        [_SWAPS[swap], count(size), in_percent(share), in_percent(rate), percent_range(low, high)]
        for swap, size, share, rate, low, high in found.swaps.itertuples(index=False)
    ]
    notes = [
        f"A flagged row is predicted as class {found.classes[found.head]}, and actual is the rate "
        "of that class. `--table swapped` lists the rows."
    ]
    header = ["decision", "rows", "share", "actual", "95% interval"]
    return TextTable(header, rows, f"Decisions that differ from {old_name}", notes)


def swapped_table(found: Decisions, old_name: str) -> TextTable:
    frame = found.swapped
    title = f"{counted(len(frame), 'row')} decided otherwise by {old_name}"
    notes = ["Rows are counted from 1, without the header, as `predict` writes them."]
    return TextTable(list(frame), frame.to_numpy(object).tolist(), title, notes)
