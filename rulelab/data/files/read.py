"""From a file to a data set: its classes, its columns, and what is left out."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files.cells import Source, cells_of, frame_of, reading, split_names
from rulelab.data.files.content import unpacked_name
from rulelab.data.files.events import event_column
from rulelab.data.files.outcome import check_question, outcome_of, time_of
from rulelab.data.positive import class_index
from rulelab.data.target import Label
from rulelab.data.values.columns import ColumnReader, kind_of, named_once
from rulelab.data.values.identifiers import is_prose, settled, why_identifier
from rulelab.data.values.labels import Nominal, tidy
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.errors import InputError, listing, unknown

_COLUMN_OPTIONS = ("drop", "keep", "nominal", "numbers", "sets", "words")


def read_dataset(
    path: Source,
    target: str | None = None,
    positive: Label | None = None,
    options: ReadOptions | None = None,
    numeric: bool | None = False,
    event: str | None = None,
    at: Sequence[float] | None = None,
) -> Dataset:
    """The file's columns and classes. Unless named or declared, the target is the last column.

    It is read as floats if `numeric` or, with None, if it has too many numbers for classes. With
    an `event` column, as `died` or `status=2`, it is the time to that, and `at` has any horizons.
    A data set may stand in for the path, to be put under another target or other options.
    """
    options = options or ReadOptions()
    with reading(path, wanted=[target] if target else ()) as notes:
        if isinstance(path, Dataset):
            notes += path.notes
            if positive is None and target in (None, path.y.name):
                positive = path.positive
        cells = cells_of(path, options, notes)
        return dataset_from(cells, path, target, positive, options, notes, numeric, event, at)


def dataset_from(
    cells: pd.DataFrame,
    source: Source,
    target: str | None,
    positive: Label | None,
    options: ReadOptions,
    notes: Notes,
    numeric: bool | None,
    event: str | None = None,
    at: Sequence[float] | None = None,
) -> Dataset:
    """`cells` and `notes` are what `cells_of` made of the `source`."""
    check_question(positive, numeric, event, at)
    options = _with_checked_names(options, cells.columns)
    event, events = (None, ()) if event is None else event_column(event, cells.columns)
    if target is None and not event and notes.target not in options.drop:
        target = notes.target
    named = {target, event, *(name for key in _COLUMN_OPTIONS for name in getattr(options, key))}
    if ignored := [name for name in notes.ignored if name not in named]:
        notes.append(f"left out as the file declares: {listing(ignored)}")
    unused = [*options.drop, *ignored]
    cells = named_once(cells.drop(columns=unused) if unused else cells)
    if cells.shape[1] < 2:
        raise InputError(
            f"needs a target and another column, but has only: {listing(cells.columns)}. "
            "If it has more, pass --separator"
        )
    for what, name in (("target", target), ("event", event)):
        if name in options.drop:
            raise InputError(f"{name!r} is the {what}, so it cannot be dropped")
    if event and target is None:
        target = time_of(event, cells.columns)
    if target is None:
        target = next(name for name in reversed(cells.columns) if name != notes.weight)
    if target not in cells and (target := tidy(target)) not in cells:
        raise unknown("target column", target, cells.columns)
    if options.drop:
        notes.append(f"left out as asked: {listing(options.drop)}")
    outcome = outcome_of(cells, target, numeric, event, events, options, notes)
    if not (is_known := outcome.notna().all(axis=1).to_numpy()).all():
        notes.has_target = is_known
        cells, outcome = cells[is_known], outcome[is_known].reset_index(drop=True)
    y, happened = outcome[target], outcome[event] if event else None
    if not len(y):
        raise InputError(f"no row has both {target!r} and {event!r}. Fill them in")
    if happened is not None and not happened.any():
        raise InputError(
            f"the event {event!r} happens in no row: all are censored, so there is nothing to "
            "learn from. It must be 1 where the event happened"
        )
    X = _features(ColumnReader(cells, options, notes), [*outcome], events)
    if positive is not None:
        if y.dtype == float:
            raise InputError(
                f"--positive names a class, and the target {target!r} is a number. Leave it out, "
                f"or pass --nominal {target!r} if the numbers are class codes"
            )
        classes = sorted(y.unique())
        positive = classes[class_index(classes, positive)]
    name = source.name if isinstance(source, Dataset) else unpacked_name(Path(source)).stem
    chosen = None if positive is None else str(positive)
    return Dataset(name, X, y, chosen, tuple(notes), happened, tuple(at or ()))


def _with_checked_names(options: ReadOptions, columns: pd.Index) -> ReadOptions:
    lists = {option: split_names(getattr(options, option), columns) for option in _COLUMN_OPTIONS}
    given: dict[str, str] = {}
    for option, names in lists.items():
        for name in names:
            if name not in columns:
                raise unknown(f"--{option} column", name, columns)
            if given.get(name, "keep") != "keep":
                raise InputError(f"{name!r} is under --{given[name]} and --{option}. Choose one")
            given[name] = option
    return options.model_copy(update=lists)


def _features(reader: ColumnReader, outcome: list[str], events: Sequence[str]) -> pd.DataFrame:
    options, notes, cells = reader.options, reader.notes, reader.cells
    columns, declared = {}, {*options.nominal, *options.numbers, *options.sets, *options.words}
    is_alone = cells.shape[1] == len(outcome) + 1
    for name in cells.columns.drop(outcome).tolist():
        column, is_text = reader.inferred(name), name in reader.texts.arrays
        is_kept = name in options.keep or (is_alone and not isinstance(column, Nominal))
        if is_text and not is_kept and isinstance(column, Nominal) and not column.values:
            notes.append(f"column {name!r} is empty, and is left out")
        elif not is_kept and (reason := why_identifier(name, column, is_whole=True)):
            mend = "its words, pass --words" if is_prose(column) else "it, pass --keep"
            why = f"as an identifier ({reason})"
            notes.warn(f"column {name!r} is left out {why}. To use {mend} {name!r}")
        else:
            is_changed = is_text or options.missing or name in declared or name in notes.coded
            is_changed = is_changed or (
                isinstance(column, Nominal) and kind_of(cells[name]) == "numeric"
            )
            columns[name] = column if is_changed else cells[name].array
    if not columns:
        raise InputError(
            f"no column is left to predict {outcome[0]!r} from. See --keep and --words"
        )
    X = settled(frame_of(columns, pd.RangeIndex(len(cells))), options.numbers)
    # As a text, since pandas copies anything else at each step.
    written = {"units": notes.units, "marks": sorted(notes.marks), "headers": notes.headers}
    X.attrs["written"] = json.dumps(written | {"events": events})
    return X
