"""From a file to a data set: its classes, its columns, and what is left out."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files.cells import Source, cells_of, frame_of, reading, split_names
from rulelab.data.files.content import unpacked_name
from rulelab.data.files.events import event_column, events_of
from rulelab.data.positive import class_index
from rulelab.data.target import Label
from rulelab.data.values import labels
from rulelab.data.values.columns import ColumnReader, kind_of, named_once
from rulelab.data.values.events import as_time
from rulelab.data.values.identifiers import is_prose, settled, why_identifier
from rulelab.data.values.labels import Nominal, tidy
from rulelab.data.values.numbers import written_numbers
from rulelab.data.values.options import Notes, ReadOptions, counted
from rulelab.data.values.texts import Text
from rulelab.errors import InputError, listing, unknown
from rulelab.limits import CLASSES

_COLUMN_OPTIONS = ("drop", "keep", "nominal", "numbers", "sets", "words")
_MOST_NUMERIC_CLASSES = 20
_FEWEST_FOR_STRAYS = 10  # rows a class, from which a class of one row stands out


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
        target = _time_of(event, cells.columns)
    if target is None:
        target = next(name for name in reversed(cells.columns) if name != notes.weight)
    if target not in cells and (target := tidy(target)) not in cells:
        raise unknown("target column", target, cells.columns)
    if options.drop:
        notes.append(f"left out as asked: {listing(options.drop)}")
    if target == event:
        raise InputError(f"{event!r} is the event. Name the column of its time with --target")
    reader = ColumnReader(cells[[target, event] if event else [target]], options, notes)
    if event:
        outcome = _followed(reader, target, event, events)
    else:
        outcome = _target(reader, target, numeric).to_frame()
    for flag, (name, column) in zip(("target", "event"), outcome.items(), strict=False):
        if column.isna().all():
            raise InputError(f"the {flag} column {name!r} is empty. Choose another with --{flag}")
        if column.hasnans:
            notes.warn(f"{counted(column.isna().sum(), 'row')} with no {name!r} left out")
    if not (is_known := outcome.notna().all(axis=1).to_numpy()).all():
        notes.has_target = is_known
        cells, outcome = cells[is_known], outcome[is_known].reset_index(drop=True)
    y, happened = outcome[target], outcome[event] if event else None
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


def check_question(positive: object, numeric: bool | None, event: object, at: object) -> None:
    """Refuse what cannot all be said of one target."""
    if at and event is None:
        raise InputError("--at gives horizons for a time to an event. Name its column with --event")
    flags = {"--event": event, "--numeric": numeric or None, "--positive": positive}
    kinds = {"--event": "a time to an event", "--numeric": "a number", "--positive": "a class"}
    if len(given := [flag for flag, value in flags.items() if value is not None]) > 1:
        first, second = (f"{flag} is for {kinds[flag]}" for flag in given[:2])
        raise InputError(f"{first}, and {second}. Choose one")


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


def _target(reader: ColumnReader, target: str, numeric: bool | None) -> pd.Series:
    """Classes as text, or else floats; missing where a row has none."""
    if reader.cells[target].dtype == object or target in reader.options.sets + reader.options.words:
        raise InputError(f"the target {target!r} must hold one class a row, not a set")
    if numeric and target in reader.options.nominal:
        raise InputError(f"{target!r} is under --nominal and --numeric. Choose one")
    if numeric:
        return _quantity(reader, target)
    y = reader.nominal(text := reader.texts[target])
    codes, classes = y.codes, y.values
    reason = why_identifier(target, y)
    if (reason or len(classes) > _MOST_NUMERIC_CLASSES) and target not in reader.options.nominal:
        numbers = max(np.count_nonzero(~np.isnan(text.each(written_numbers, m))) for m in ".,")
        if numbers > 0.9 * sum(label.lower() not in labels.NO_VALUE for label in classes):
            if numeric is None:
                return _quantity(reader, target)
            raise InputError(
                f"the target {target!r} has {len(classes):,} different numbers, too many for "
                "classes. Pass --numeric, add a column that cuts this one into classes (such as "
                f"high and low), or pass --nominal {target!r} if the numbers are class codes"
            )
    CLASSES.check(len(classes), f"the target {target!r}", "Choose another with --target")
    if reason:
        raise InputError(f"the target {target!r} has {reason}. Choose another with --target")
    if text.is_open and target not in reader.options.nominal:
        _refuse_stray_class(text, y, reader.notes)
    return pd.Series(pd.array(classes, dtype="str").take(codes, allow_fill=True), name=target)


def _refuse_stray_class(text: Text, y: Nominal, notes: Notes) -> None:
    """A marker, a slip, a heading or a total would be learned as one more class."""
    codes, classes, is_class = y.codes, y.values, f"or --nominal {text.name!r} if it is a class"
    if "NA" in classes:
        raise InputError(
            f"the target {text.name!r} has 'NA'. Pass --missing NA if it means missing, {is_class}"
        )
    if marked := labels.punctuated(classes, classes):
        raise InputError(
            f"only punctuation sets {marked[0]!r} apart from another class of {text.name!r}. "
            f"Correct that, or pass --nominal {text.name!r} if they do differ"
        )
    for at in (0, -1) if len(codes) >= _FEWEST_FOR_STRAYS * len(classes) else ():
        if codes[at] >= 0 and np.count_nonzero(codes == codes[at]) == 1:
            problem = (
                f"only row {text.cells.index[at]} has {text.name} = {classes[codes[at]]}. "
                f"If it is a heading or a total, pass --missing {classes[codes[at]]!r}"
            )
            if len(classes) == 3:  # among many classes, a rare one is usual and changes little
                raise InputError(f"{problem}, {is_class}")
            notes.warn(problem)


def _quantity(reader: ColumnReader, target: str) -> pd.Series:
    if kind_of(reader.cells[target]) == "numeric" or target in reader.notes.coded:
        numbers = reader.of_kind(target, "numeric")
    else:
        numbers = (text := reader.texts[target]).spread(reader.quantities.numbers(text))
    return pd.Series(numbers, name=target, dtype=float)


def _time_of(event: str, columns: pd.Index) -> str:
    if len(times := [name for name in columns if name != event and as_time(name) >= 0]) != 1:
        raise InputError(f"name the column of the time to {event!r} with --target")
    return times[0]


def _followed(reader: ColumnReader, target: str, event: str, events: Sequence[str]) -> pd.DataFrame:
    """Each row's time, and whether the event came then."""
    times, rows = _quantity(reader, target), reader.cells.index
    if len(negative := np.flatnonzero(times < 0)):
        more = f", as in {counted(len(negative) - 1, 'more row')}" * (len(negative) > 1)
        raise InputError(
            f"the time {target!r} is negative in row {rows[negative[0]]} "
            f"({times[negative[0]]:g}){more}. Correct that, or pass --missing "
            f"{times[negative[0]]:g} if it means unknown"
        )
    column = frame_of({event: reader.of_kind(event, "nominal")}, rows)[event]
    return pd.DataFrame({target: times, event: events_of(column, events).to_numpy()})


def _features(reader: ColumnReader, outcome: list[str], events: Sequence[str]) -> pd.DataFrame:
    options, notes, cells = reader.options, reader.notes, reader.cells
    columns, declared = {}, {*options.nominal, *options.numbers, *options.sets, *options.words}
    for name, dtype in cells.dtypes.drop(outcome).items():
        column, is_text = reader.inferred(name), isinstance(dtype, pd.StringDtype)
        is_alone = cells.shape[1] == len(outcome) + 1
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
