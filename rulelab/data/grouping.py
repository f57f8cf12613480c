"""A task's groups, where its user named none."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from rulelab.data.cases import (
    Cases,
    by_identifier,
    by_likeness,
    repeating_identifiers,
    share_their_outcome,
)
from rulelab.data.table import Column, Numeric, Table
from rulelab.data.target import Target
from rulelab.data.task import Role, T, Task
from rulelab.data.values.identifiers import may_name_cases, why_identifier
from rulelab.data.values.labels import MISSING
from rulelab.data.values.texts import Text
from rulelab.errors import warn

_CHOICE = "Name it with --group. If each row is a case of its own, pass --independent"


def grouped(
    task: Task[T],
    keep: Collection[str] = (),
    choice: str = "Pass it as groups=",
    dropped: Table | None = None,
) -> Task[T]:
    """A typed task, with the cases that its identifiers or its rows show as its groups.

    The user vouches for the columns to `keep`. `choice` says how to choose between identifiers that
    disagree. The rows of a case are no less alike for the columns that were `dropped`.
    """
    roles, target = task.roles.keys(), task.target
    if {"group", "independent"} & roles:
        return task
    cases = by_identifier(task.identifiers, choice)
    if not cases and "count" not in roles:  # counted rows are alike by design
        cases = by_likeness(task.table, target, keep, dropped)
    if not cases:
        return task
    if "time" in roles:  # the later rows of known customers are a fair test, if their class moves
        is_needed = share_their_outcome(cases.groups, target.bands)
    else:  # given splits cannot move a copy; that of a test file checks for them itself
        is_needed = bool(task.identifiers) or not {"fold", "test"} & roles
    return task.with_roles(group=Role(*cases)) if is_needed else task


def with_cases(task: Task[T]) -> Task[T]:
    """For a learner, which cannot ask: of several identifiers, the coarsest is the most careful
    choice. It has no groups if each row is a case of its own."""
    coarsest = sorted(task.identifiers.items(), key=lambda pair: (pair[1].max(), pair[0]))[:1]
    task = grouped(replace(task, identifiers=dict(coarsest)))
    is_plain = task.groups is not None and task.groups.max() + 1 == task.n_rows
    return task.with_roles(group=None) if is_plain else task


def with_groups(
    task: Task[Target], keep: Collection[str], dropped: pd.DataFrame, needed: Collection[str] = ()
) -> Task[Target]:
    """A file's task, `grouped` and without the identifiers that repeat, with a note for each step.
    `dropped` has the cells of the columns that were left out. Those `needed` stay."""
    table = Table.of(task.X)
    evidence = task.target.bands if task.stated_cases is None else None
    own = repeating_identifiers(table, evidence, keep)
    left_out = dict.fromkeys(own, "an identifier that repeats")
    if "count" in task.roles:  # reading kept these, as each may stand in one row alone
        for name, column in table.without([*keep, *own]).columns.items():
            if why_identifier(name, column):
                left_out[name] = "an identifier"
    left_out = {name: what for name, what in left_out.items() if name not in needed}
    notes = []
    for name, what in left_out.items():
        notes.append(f"column {name!r} is left out as {what}. To use it, pass --keep {name!r}")
        warn(notes[-1])
    if not {"group", "independent"} & task.roles.keys():
        unused = _typed(dropped)
        identifiers = own | repeating_identifiers(unused, evidence, others=table)
        typed = replace(task, features=table.without(own), identifiers=identifiers)
        if group := grouped(typed, keep, _CHOICE, unused).roles.get("group"):
            cases = Cases(group.source, group.values)
            notes.append(f"{cases} If each row is a case of its own, pass --independent")
            if identifiers:
                cells = (task.X if group.source in task.X else dropped)[group.source]
                group = group._replace(values=_spelt(cells, group.values))
            task = task.with_roles(group=group)
    return replace(task, features=task.X.drop(columns=list(left_out)), notes=(*task.notes, *notes))


def named_cases(cells: pd.DataFrame) -> Cases | None:
    """By a column of `cells` whose name or form says that it is an identifier."""
    return by_identifier(repeating_identifiers(_typed(cells), None), _CHOICE)


def _typed(cells: pd.DataFrame) -> Table:
    """Just enough to tell an identifier, and with no complaint about columns that nobody wants."""
    columns: dict[str, Column] = {}
    for name, column in cells.items():
        if column.dtype == object or not may_name_cases(column.nunique(), len(column)):
            continue  # or every id and every decimal would be spelt out
        text = Text(column)
        labels = text.labelled(["" if label in MISSING else label for label in text.spelt])
        numbers = pd.to_numeric(pd.Series(labels.values, dtype=object), errors="coerce")
        numbers = numbers.to_numpy(float)
        is_numeric = (np.abs(numbers) < 1e15).all()  # longer ones would be rounded
        by_row = np.append(numbers, np.nan)[labels.codes]
        columns[str(name)] = Numeric(by_row) if is_numeric else labels
    return Table(columns, len(cells))


def _spelt(cells: pd.Series, groups: np.ndarray) -> np.ndarray:
    """As `--group` would give them, for messages and for a learner that takes them."""
    text = Text(cells)
    labels = np.array([*text.spelt, ""], dtype=object)[text.codes]
    is_nameless = pd.Series(labels).isin(MISSING).to_numpy()
    labels[is_nameless] = [f"none, {group}" for group in groups[is_nameless]]
    return labels
