"""Which rows had the event, from a column as people write it. What is in doubt is asked for."""

import re
import shlex
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from rulelab.data.files.cells import split_names
from rulelab.data.positive import class_places
from rulelab.data.survival import leaves_few_censored
from rulelab.data.values.events import FLAGS, happened
from rulelab.data.values.labels import NO_VALUE, as_text, known_spellings, meaning, tidy
from rulelab.data.values.options import counted
from rulelab.errors import InputError, listing, unknown, warn

# Under the first names a yes is no event. Under the second it mostly is one, oddly.
_OPPOSITE = re.compile(r"(?i)censored|alive|living|survived|(?<![a-z])active|retained")
_DOUBTFUL = re.compile(r"(?i)(?<![a-z])cens(or|oring)?(?![a-z])")


def event_column(event: str, columns: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """The column that `status` or `status=2` names, and any values that are said to be events."""
    cuts = [len(event), *(at for at, sign in enumerate(event) if sign == "=")]
    names = known_spellings((tidy(event[:at]) for at in cuts), columns)
    for at, name in zip(cuts, names, strict=True):
        if name in columns:
            return name, (event[at + 1 :],) * (at < len(event))
    raise unknown("event column", event.partition("=")[0], columns)


def events_of(column: pd.Series, named: Collection[str] = (), is_new: bool = False) -> pd.Series:
    """1 where the event happened, 0 where the row is censored, and NaN where the cell is empty.

    With values `named` as the event, any other is censored; if there is no other, the empty cells
    are. New rows need not have them all. The column's index has each row's number in its file.
    """
    codes, found = pd.factorize(column)
    labels = [*map(as_text, found)]
    said = split_names(named, labels)
    is_blank = [label.lower() in NO_VALUE - {"none", "nil"} or not label for label in labels]
    present = [label for label, blank in zip(labels, is_blank, strict=True) if not blank]
    if said:
        meant = {*map(meaning, said)}
        places = class_places(dict.fromkeys(map(meaning, present)), map(meaning, said))
        if not is_new and (places < 0).any():
            raise unknown(f"value of {column.name!r}", said[places.argmin()], sorted(present))
    flags = {v: meaning(v) in meant for v in present} if said else _understood(present, column)
    each = np.array([*map(flags.get, labels), None], dtype=float)
    events = pd.Series(each[codes], index=column.index, name=column.name)
    has_no_other = bool(flags) and all(flags.values())
    if said and has_no_other:
        return events.fillna(0)
    if leaves_few_censored(events, gaps := events.isna()):
        mend = f"pass {_naming(str(column.name), present[0])}" if has_no_other else "fill them in"
        raise InputError(
            f"the event {column.name!r} is empty in {counted(gaps.sum(), 'row')}, and without them "
            f"{_censored(events)}. If they are censored, {mend}. If they are unknown, delete them"
        )
    return events


def check_times(times: pd.Series, events: pd.Series) -> None:
    """Refuse a time that is filled in for events alone."""
    kept = events[times.notna()]
    if leaves_few_censored(kept, gaps := times.isna() & (events == 0)):
        raise InputError(
            f"the time {times.name!r} is empty in {counted(gaps.sum(), 'censored row')}, and "
            f"without them {_censored(kept)}. Fill in how long each was followed"
        )


def _censored(events: pd.Series) -> str:
    return f"{(events == 0).sum():,} of {counted(events.count(), 'row')} would be censored"


def _naming(name: str, value: str) -> str:
    return f"--event {shlex.quote(f'{name}={value}')}"


def _understood(labels: list[str], column: pd.Series) -> dict[str, bool | None]:
    name, flags = str(column.name), {label: happened(label) for label in labels}
    meant = {label: meaning(label) for label in labels}
    strays = [label for label in labels if flags[label] is None]
    values = sorted({meant[label]: label for label in labels}.values())
    naming = partial(_naming, name)
    words = [label for label in labels if meant[label] not in FLAGS]
    if len(values) > len({*flags.values()}):  # `dead` and `relapse` may not both be meant
        strays = strays or words[::-1]
    if strays and len(values) > 2:
        known = [value for value in values if flags[value] and not _OPPOSITE.search(name)]
        rows = column.index[column.map(as_text).to_numpy(object) == strays[0]]
        raise InputError(
            f"the event {name!r} must have two values, such as 1 where it happened and 0 where the "
            f"row is censored, but has: {listing(values)}. Row "
            f"{rows[0]} has {strays[0]!r}. Correct that, or name the values that are the event, "
            f"as in {naming(','.join(known) or 'VALUE')}: any other is then censored"
        )
    is_flag = any(value in FLAGS for value in meant.values())
    if strays or (is_flag and _OPPOSITE.search(name)):
        mend = f"Say so with {' or '.join(map(naming, values))}"
        if len(values) == 1 and _OPPOSITE.search(name):  # the events may be the empty cells
            mend = "Fill in every row, with one value for an event and another for none"
        raise InputError(
            f"the event {name!r} holds {' and '.join(values)}, and it is not sure which means that "
            f"it happened. {mend}"
        )
    if is_flag and _DOUBTFUL.search(name) and len({*flags.values()}) == 2:
        no, yes = (next(v for v in values if flags[v] is flag) for flag in (False, True))
        warn(f"{name} = {yes} is read as the event. If it means censored, pass {naming(no)}")
    return flags
