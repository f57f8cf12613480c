"""From the file and flags of `rulelab evaluate` to its findings."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulelab.cli.data_options import source_of
from rulelab.cli.new_rows import read_rows
from rulelab.cli.options import options_for
from rulelab.cli.terminal import say
from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_cells
from rulelab.data.files.events import check_times, event_column, events_of
from rulelab.data.files.new_rows import inferred
from rulelab.data.files.roles import known_columns, with_roles
from rulelab.data.grouping import named_cases
from rulelab.data.task import Role
from rulelab.data.values.options import counted
from rulelab.errors import InputError, blaming, listing, warn
from rulelab.evaluation.measures import Measure
from rulelab.reports.assessment import Evaluation
from rulelab.rules.model_file import SavedModel
from rulelab.rules.readouts import Risks

Flags = dict[str, Any]
_ROLES = ("weight", "count", "group")


def target_column(saved: SavedModel, old: SavedModel | None, data: str, flags: Flags) -> str:
    """A model of classes that was saved from Python does not name it, so it is the last."""
    readout = saved.model.readout
    if named := flags["target"] or saved.target or (readout and readout.target):
        return named
    if old and old.target:
        return old.target
    if not isinstance(source := source_of(data, flags["data_dirs"]), Path):
        return str(source.y.name)
    names = read_cells(source, options_for(saved, flags)).columns
    used = {*saved.model.schema, *(old or saved).model.schema, *map(flags.get, (*_ROLES, "by"))}
    others = [name for name in names if name not in used]
    if not others:
        raise InputError(
            f"{data} has no column for the classes. Add one, and name it with --target"
        )
    say(f"The target is taken to be {others[-1]}. --target chooses another.")
    return others[-1]


def measured(saved: SavedModel, data: str, measures: Sequence[Measure], flags: Flags) -> Evaluation:
    model, options = saved.model, options_for(saved, flags)
    roles = {role: flags[role] for role in _ROLES if flags[role] is not None}
    X, others, outcome = _read(saved, data, roles, flags)
    if (declared := X.attrs["weight"]) not in (None, *roles.values(), *model.columns):
        roles.setdefault("weight", declared)
    is_known = outcome.notna().all(axis=1).to_numpy()
    X, others = X[is_known], others[is_known]
    by = None if flags["by"] is None else _segments(flags["by"], X, others, outcome, options)
    y, *event = (column for _, column in outcome[is_known].reset_index(drop=True).items())
    dataset = Dataset(data, X, y, event=event[0] if event else None)
    rows = with_roles(dataset, roles, options, None, X, flags["independent"])
    others = others.take(rows.places).reset_index(drop=True)
    if rows.groups is None and not flags["independent"] and (cases := named_cases(others)):
        say(f"Rows with one {cases.source} count as one case. If they are not, pass --independent")
        rows = rows.with_roles(group=Role(*cases))
    # A column with a role, such as the amount lent, may be one that the model tests.
    unused = {*outcome, *roles.values()} - model.columns.keys()
    X = X.drop(columns=[*unused]).take(rows.places).reset_index(drop=True)
    positive = flags["positive"]
    if positive is None and len(model.classes) == 2:
        positive = saved.params.get("positive")
    given = model.table(X), rows.target.for_fit, positive, rows.weights, rows.groups, flags["at"]
    found = Evaluation.of(model, *given)
    if not all(m.is_built_in or m.ranks for m in measures):  # a user's own may look at any column
        X = X.join(inferred(others, options))
    if by is not None:
        found = found.segmented(by.take(rows.places))
    # So that a row keeps its number in the file.
    rows = replace(rows, features=X, places=np.flatnonzero(is_known)[rows.places])
    return found.measuring(measures, rows)


def beside(found: Evaluation, old: SavedModel, data: str, flags: Flags) -> Evaluation:
    """The old model reads the file in its own way, and its warnings carry its name."""
    name = str(flags["against"])
    with blaming(f"--against {name}"), warnings.catch_warnings(record=True) as caught:
        # The groups and the horizon are those that were found for the new model.
        own = dict.fromkeys(["by", "group", "at"]) | {"independent": True}
        own |= {"positive": found.positive_for(old.model)}
        if event := getattr(found.said.target, "event_name", None):
            own |= {"event": flags["event"] or event}
        found = found.beside(measured(old, data, found.asked, flags | own), name)
    for warning in caught:
        warn(f"for {name}, {warning.message}")
    return found


def _read(
    saved: SavedModel, data: str, roles: dict[str, str], flags: Flags
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """As `read_rows`; and the target and any event, which are NaN where a row has none."""
    model, target = saved.model, flags["target"]
    kinds: dict[str, Any] = {n: "nominal" if r == "group" else "numeric" for r, n in roles.items()}
    kinds[target] = "numeric" if model.readout else "nominal"
    mends = {target: f"Name the {'target' if model.readout else 'class'} column with --target"}
    event, values = _event(saved, data, flags)
    if event == target:
        raise InputError(f"{event!r} is the event. Name the column of its time with --target")
    if event is not None:
        kinds[event], mends[event] = "nominal", "Name the event column with --event"
    for name in mends.keys() & {*model.columns, *roles.values()}:
        raise InputError(f"{name!r} has another use here. {mends[name]}")
    try:
        X, others = read_rows(saved, data, flags, kinds, copy=None).whole()
    except InputError as error:
        lacking = str(error).partition("lacks the column")[2].partition(". It has: ")[0]
        if not (own := [mend for name, mend in mends.items() if repr(name) in lacking]):
            raise
        raise InputError(". ".join([str(error), *own])) from error
    outcome = X[[target]] if model.readout else X[[target]].astype("str")
    if event is not None:
        outcome = outcome.assign(**{event: events_of(X[event], values, is_new=True)})
        check_times(outcome[target], outcome[event])
        if values and not outcome[event].any():
            has = listing(X[event].cat.categories[:8])
            warn(f"no row has {event} = {' or '.join(values)}. That column holds: {has}")
    for name, column in outcome.items():
        if column.isna().all():
            raise InputError(f"{data}: {name!r} is empty. {mends[name]}")
        if column.hasnans:
            warn(f"{data}: {counted(column.isna().sum(), 'row')} with no {name!r} left out")
    if outcome.isna().any(axis=1).all():
        raise InputError(f"{data}: no row has both {target!r} and {event!r}. Fill them in")
    return X, others, outcome


def _event(saved: SavedModel, data: str, flags: Flags) -> tuple[str | None, tuple[str, ...]]:
    """Any event's column, and any of its values that are named as the event. Those of training
    hold for the column of training."""
    if not isinstance(risks := saved.model.readout, Risks):
        return None, ()
    name, values = risks.event, tuple[str, ...]()
    if (given := flags["event"]) is not None and given != name:
        source = source_of(data, flags["data_dirs"])
        names = (
            read_cells(source, options_for(saved, flags)) if isinstance(source, Path) else source.X
        )
        name, values = event_column(given, names.columns)
    return name, values or saved.reading.events * (name.casefold() == risks.event.casefold())


def _segments(
    name: str, X: pd.DataFrame, others: pd.DataFrame, outcome: pd.DataFrame, options: ReadOptions
) -> pd.Series:
    """The column as the model reads it, or else as its cells suggest."""
    name = known_columns({"--by": name}, [*X, *others])["--by"]
    if name in outcome:
        what = "target" if name == outcome.columns[0] else "event"
        raise InputError(f"--by: {name!r} is the {what}. Choose another column")
    return (X if name in X else inferred(others[[name]], options))[name]
