"""A file's groups, where its user named none."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from rulelab.data.cases import (
    Cases,
    by_identifier,
    cases_of,
    repeating_identifiers,
    share_their_outcome,
)
from rulelab.data.dataset import Dataset, Role
from rulelab.data.table import Nominal, Numeric, Table
from rulelab.data.values.identifiers import may_name_cases, why_identifier
from rulelab.data.values.labels import MISSING, Labels
from rulelab.data.values.texts import Text
from rulelab.errors import warn

_CHOICE = "Name it with --group. If each row is a case of its own, pass --independent"


def with_groups(dataset: Dataset, keep: Collection[str], dropped: pd.DataFrame) -> Dataset:
    """Without the identifiers that repeat, save those to `keep`, and with the cases that they or
    the rows show as its groups. `dropped` has the cells of the columns that were left out: their
    rows are no less alike for that."""
    table, answers = Table.of(dataset.X), pd.factorize(dataset.y)[0]
    is_open = not {"group", "independent"} & dataset.roles.keys()
    evidence = answers if dataset.groups is None else None  # counted rows are alike by design
    own = repeating_identifiers(table, evidence, keep)
    left_out = dict.fromkeys(own, "an identifier that repeats")
    if "count" in dataset.roles:  # reading kept these, as each may stand in one row alone
        for name, column in table.without([*keep, *own]).columns.items():
            labels = isinstance(column, Nominal) and Labels(column.codes, column.values)
            if labels and why_identifier(name, labels):
                left_out[name] = "an identifier"
    notes = [
        f"column {n!r} is left out as {what}. To use it, pass --keep {n!r}"
        for n, what in left_out.items()
    ]
    for note in notes:
        warn(note)
    roles = dict(dataset.roles)
    if is_open:
        unused = _typed(dropped)
        identifiers = own | repeating_identifiers(unused, evidence, others=table)
        if evidence is None:
            cases = by_identifier(identifiers, _CHOICE)
        else:
            cases = cases_of(table.without(own), answers, identifiers, keep, _CHOICE, unused)
        if cases and needs_splitting(cases, roles.keys(), bool(identifiers), answers):
            names = cases.groups
            if identifiers:
                cells = (dataset.X if cases.source in dataset.X else dropped)[cases.source]
                names = _spelt(cells, cases.groups)
            roles["group"] = Role(cases.source, names)
            notes.append(f"{cases} If each row is a case of its own, pass --independent")
    X = dataset.X.drop(columns=list(left_out))
    return replace(dataset, X=X, roles=roles, notes=(*dataset.notes, *notes))


def needs_splitting(
    cases: Cases, roles: Collection[str], is_named: bool, answers: np.ndarray
) -> bool:
    """Whether the splits must keep each of these cases on one side, given the other `roles`."""
    if "time" in roles:  # the later rows of known customers are a fair test, if their class moves
        return share_their_outcome(cases.groups, answers)
    # Given splits cannot move a copy; that of a test file checks for them itself.
    return is_named or not {"fold", "test"} & {*roles}


def named_cases(cells: pd.DataFrame) -> Cases | None:
    """By a column of `cells` whose name or form says that it is an identifier."""
    return by_identifier(repeating_identifiers(_typed(cells), None), _CHOICE)


def _typed(cells: pd.DataFrame) -> Table:
    """Just enough to tell an identifier, and with no complaint about columns that nobody wants."""
    columns: dict[str, Nominal | Numeric] = {}
    for name, column in cells.items():
        if column.dtype == object or not may_name_cases(column.nunique(), len(column)):
            continue  # or every id and every decimal would be spelt out
        text = Text(column)
        codes, labels = text.labelled(["" if label in MISSING else label for label in text.spelt])
        numbers = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").to_numpy(float)
        is_numeric = (np.abs(numbers) < 1e15).all()  # longer ones would be rounded
        columns[str(name)] = (
            Numeric(np.append(numbers, np.nan)[codes]) if is_numeric else Nominal(codes, labels)
        )
    return Table({**columns}, len(cells))


def _spelt(cells: pd.Series, groups: np.ndarray) -> np.ndarray:
    """As `--group` would give them, for messages and for a learner that takes them."""
    text = Text(cells)
    labels = np.array([*text.spelt, ""], dtype=object)[text.codes]
    is_nameless = pd.Series(labels).isin(MISSING).to_numpy()
    labels[is_nameless] = [f"none, {group}" for group in groups[is_nameless]]
    return labels
