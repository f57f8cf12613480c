"""A file's target: classes, a number, or a time and its event."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulelab.data.files.cells import frame_of
from rulelab.data.files.events import check_times, events_of
from rulelab.data.values import labels
from rulelab.data.values.columns import ColumnReader, kind_of
from rulelab.data.values.events import as_time
from rulelab.data.values.identifiers import why_identifier
from rulelab.data.values.labels import Nominal
from rulelab.data.values.numbers import written_numbers
from rulelab.data.values.options import Notes, ReadOptions, counted
from rulelab.data.values.texts import Text
from rulelab.errors import InputError
from rulelab.limits import CLASSES

_MOST_NUMERIC_CLASSES = 20
_FEWEST_FOR_STRAYS = 10  # rows a class, from which a class of one row stands out


def check_question(positive: object, numeric: bool | None, event: object, at: object) -> None:
    """Refuse what cannot all be said of one target."""
    if at and event is None:
        raise InputError("--at gives horizons for a time to an event. Name its column with --event")
    flags = {"--event": event, "--numeric": numeric or None, "--positive": positive}
    kinds = {"--event": "a time to an event", "--numeric": "a number", "--positive": "a class"}
    if len(given := [flag for flag, value in flags.items() if value is not None]) > 1:
        first, second = (f"{flag} is for {kinds[flag]}" for flag in given[:2])
        raise InputError(f"{first}, and {second}. Choose one")


def outcome_of(
    cells: pd.DataFrame,
    target: str,
    numeric: bool | None,
    event: str | None,
    events: Sequence[str],
    options: ReadOptions,
    notes: Notes,
) -> pd.DataFrame:
    """The `target`, and any `event` column with the values `events` named. Gaps stay missing."""
    if target == event:
        raise InputError(f"{event!r} is the event. Name the column of its time with --target")
    reader = ColumnReader(cells[[target, event] if event else [target]], options, notes)
    reader.heed(cells)
    if event:
        outcome = _followed(reader, target, event, events)
    else:
        outcome = _target(reader, target, numeric).to_frame()
    for flag, (name, column) in zip(("target", "event"), outcome.items(), strict=False):
        if column.isna().all():
            raise InputError(f"the {flag} column {name!r} is empty. Choose another with --{flag}")
        if column.hasnans:
            notes.warn(f"{counted(column.isna().sum(), 'row')} with no {name!r} left out")
    return outcome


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
        numbers = (text := reader.texts[target]).spread(text.read(reader.quantities.numbers(text)))
    return pd.Series(numbers, name=target, dtype=float)


def time_of(event: str, columns: pd.Index) -> str:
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
    outcome = pd.DataFrame({target: times, event: events_of(column, events).to_numpy()})
    check_times(times, outcome[event])
    return outcome
