"""Reads the columns that weigh rows or split them, and keeps those columns from the learners."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_cells
from rulelab.data.files.cells import as_texts, cells_of, reading, split_names
from rulelab.data.files.read import dataset_from
from rulelab.data.files.second_file import rows_to_test, stacked
from rulelab.data.grouping import named_cases, with_groups
from rulelab.data.table import Numeric, Table, as_labels
from rulelab.data.target import Target
from rulelab.data.task import Role, Task
from rulelab.data.values.columns import kind_of
from rulelab.data.values.identifiers import is_named_as_identifier, kept, settled
from rulelab.data.values.labels import as_text, key, known_spellings
from rulelab.errors import InputError, unknown
from rulelab.limits import TABLE_CELLS

Columns = Mapping[str, str]  # the name of each role's column

_PERIOD = r"^(\d{4}) ?[-/_]?([MQWHmqwh]?)(\d\d?)$"  # 2024-03, 2024Q1, 2024-W07
_YEAR, _MONTH = r"(?P<y>19\d\d|20\d\d)", "(?P<m>0[1-9]|1[0-2])"
_DAY = r"(?P<d>0[1-9]|[12]\d|3[01])"
_LIKE_NUMBERS = (
    rf"{_YEAR}[.,]?(?P<m>[1-4]?[1-9]|[1-5]0|5[1-3])",  # 2020.9 and 2020.10, as months or weeks
    rf"(?P<m>0?[1-9]|1[0-2])[.,]?{_YEAR}",
    rf"(?P<d>[0-2]?[1-9]|[1-3]0|31){_MONTH}{_YEAR}",
    rf"(?P<m>0?[1-9]|1[0-2]){_DAY}{_YEAR}",
    rf"{_DAY}{_MONTH}(?P<y>\d\d)",
    rf"{_MONTH}{_DAY}(?P<y>\d\d)",
)
_ROLE_CELLS = 10  # a row's class, roles and splits take as much room as so many cells
_HEAVIEST = 1e100  # a sum's square is still a float
# Which numbers each role allows, and that in words.
_NUMBER_ROLES: dict[str, tuple[Callable[[pd.Series], pd.Series], str]] = {
    "fold": (lambda n: (n % 1 == 0) & (n >= -1), "whole numbers, with -1 for rows that only train"),
    "weight": (lambda n: n.between(0, _HEAVIEST), "numbers from 0 up"),
    "count": (lambda n: (n % 1 == 0) & (n >= 0), "whole numbers from 0 up"),
}
COLUMN_ROLES = ("group", "time", *_NUMBER_ROLES)
#: Only `discover` has these. It checks them itself, and leaves out the rows that lack them.
QUESTION_ROLES = ("treatment", "prediction")


def read_with_roles(
    path: Path,
    columns: Columns,
    target: str | None = None,
    positive: str | None = None,
    options: ReadOptions | None = None,
    test: Path | None = None,
    numeric: bool | None = False,
    independent: bool = False,
    tested: Callable[[list[str]], list[str]] = lambda names: [],
    event: str | None = None,
    at: Sequence[float] | None = None,
) -> Task[Target]:
    """As `read_dataset`, with `columns` moved to the roles, the rows of `test` appended, and the
    groups that the rows show unless they are `independent`. `tested` picks the columns that
    given rules need, which stay though they are identifiers."""
    options = options or ReadOptions()
    with reading(path, wanted=[target] if target else ()) as notes:
        cells = cells_of(path, keeping(columns, options), notes)
    dropped, keep = (split_names(names, cells.columns) for names in (options.drop, options.keep))
    columns = known_columns(columns, list(cells.columns))
    if notes.weight and notes.weight not in (*columns.values(), *dropped, *keep):
        columns.setdefault("weight", notes.weight)
    if test and not independent and not {"group", "time"} & columns.keys():
        cases = named_cases(cells[[name for name in dropped if name in cells]])
        if cases and cases.source in read_cells(test, options):
            columns["group"] = cases.source
    unused = {*dropped, *notes.ignored, *columns.values()}
    if target is None and event is None and notes.target in (None, *unused):
        target = next((name for name in reversed(cells.columns) if name not in unused), None)
    # Each label of a table of counts may well stand in one row alone.
    labels = [name for name in cells if name not in unused] if "count" in columns else []
    counted = [name for name in labels if not is_named_as_identifier(name)]
    needed = [name for name in tested([*cells.columns]) if name not in dropped]
    options = options.model_copy(update={"drop": dropped, "keep": (*keep, *counted, *needed)})
    with reading(path):
        how = keeping(columns, options)
        dataset = dataset_from(cells, path, target, positive, how, notes, numeric, event, at)
    cells = cells.loc[notes.has_target, cells.columns.isin(unused) & ~cells.columns.duplicated()]
    dataset.X.attrs["weight"] = notes.weight
    task = with_roles(dataset, columns, options, test, cells, independent)
    if test:  # whose file need not have the dropped columns
        return with_groups(task, keep, pd.DataFrame())
    return with_groups(
        task, keep, cells.drop(columns=[*columns.values()]).take(task.places), needed
    )


def known_columns(columns: Columns, names: list[str]) -> dict[str, str]:
    """Each role's column, spelt as among the table's `names`."""
    known = dict(zip(columns, known_spellings(columns.values(), names), strict=True))
    for role, name in known.items():
        if name not in names:
            raise unknown(f"{role} column", name, names)
    return known


def keeping(columns: Columns, options: ReadOptions) -> ReadOptions:
    """Options under which no role's column is left out, nor a group's long number rounded."""
    groups = [name for role, name in columns.items() if role == "group"]
    changes = {
        "drop": tuple(name for name in options.drop if name not in columns.values()),
        "keep": (*options.keep, *columns.values()),
        "nominal": (*options.nominal, *groups),
    }
    return options.model_copy(update=changes)


def with_roles(
    dataset: Dataset,
    columns: Columns,
    options: ReadOptions,
    test: Path | None = None,
    cells: pd.DataFrame | None = None,
    independent: bool = False,
) -> Task[Target]:
    """`dataset` was read with `keeping(columns, options)`. `cells` are its rows in the file."""
    if independent and "group" in columns:
        raise InputError("the rows cannot both be independent and have a group. Choose one")
    X, y, event, roles = dataset.X, dataset.y, dataset.event, {}
    for role, name in columns.items():
        if name not in X:
            uses = {y.name: "the target", getattr(event, "name", None): "the event"}
            reason = uses.get(name, "left out by the data set's publisher")
            raise InputError(f"{role}: {name!r} is {reason}. Choose another column")
    if not len(X.columns.difference(list(columns.values()))):
        raise InputError(f"every column but the target {y.name!r} has a role: none is left to use")
    if columns:
        X = X.set_axis([""] * len(y) if cells is None else [f" (row {row})" for row in cells.index])
    if test:
        more_X, more_y, more_events = rows_to_test(test, dataset, keeping(columns, options))
        roles["test"] = Role(test.name, np.arange(len(y) + len(more_y)) >= len(y))
        X, y = stacked(X, more_X), pd.concat([y, more_y], ignore_index=True)
        event = None if event is None else pd.concat([event, more_events], ignore_index=True)
    for role, name in columns.items():
        roles[role] = _role(role, X[name], options, cells)
    X = X.drop(columns=list(columns.values())).reset_index(drop=True)
    dataset = replace(dataset, X=settled(X, kept(dataset.X, "numbers")), y=y, event=event)
    task = _as_counted(dataset.task().with_roles(**roles))
    own = Role("each row is a case", np.arange(task.n_rows))
    return task.with_roles(independent=own) if independent else task


def _role(role: str, column: pd.Series, options: ReadOptions, cells: pd.DataFrame | None) -> Role:
    name = str(column.name)
    if role in QUESTION_ROLES:
        return Role(name, column.to_numpy())
    _refuse(column.isna(), column, role, "have a value in every row. Fill it in")
    if role == "group":
        return Role(name, _groups(column, as_written=name in options.nominal))
    if role == "time":
        return Role(name, times := _times(column), _span(column, times, cells))
    return Role(name, _checked_numbers(column, role))


def _as_counted(task: Task[Target]) -> Task[Target]:
    """Each row as often as its count says, and not at all if it weighs nothing."""
    weight, count = (task.roles.get(role) for role in ("weight", "count"))
    times = np.ones(task.n_rows) if count is None else count.values
    if weight:
        times = times * (weight.values > 0)
        if not count and weight.values.mean() >= 2 and not (weight.values % 1).any():
            note = f"weights are relative. If they count cases, pass --count {weight.source!r}"
            task = replace(task, notes=(*task.notes, note))
    if (times != 1).any():
        advice = "Use --weight in place of --count, or smaller counts"
        cells = times.sum() * (task.X.shape[1] + _ROLE_CELLS)
        TABLE_CELLS.check(cells, "The counted table", advice)
        if not times.any():
            raise InputError("no row has both a count and a weight above 0")
        named = task.target.chosen_label
        task = task.take(np.repeat(np.arange(len(times)), times.astype(int))).compact()
        if task.target.chosen_label != named:
            raise unknown("positive class", named, task.target.texts)
    return task.with_roles(count=count and count._replace(values=np.arange(task.n_rows)))


def times_of(given: ArrayLike, n_rows: int, used: np.ndarray) -> np.ndarray:
    """Times from Python, for the rows `used`, in an order that sorts: as a file's column, text
    dates included."""
    if np.shape(given) != (n_rows,):
        raise InputError(f"time needs one value for each of the {n_rows:,} rows")
    times = pd.Series(given).take(used)
    times = times.rename("time").set_axis([f" (row {row + 1})" for row in range(len(times))])
    _refuse(times.isna(), times, "time", "have a value in every row. Fill it in")
    typed = Table.of(times.to_frame()).columns["time"]
    return typed.numbers if isinstance(typed, Numeric) else _times(times)


def _groups(column: pd.Series, as_written: bool) -> np.ndarray:
    """Unless `as_written`, `p7` is the `P7` that came first, and `7.0` is `7`."""
    codes, distinct = pd.factorize(column)
    labels, first = as_labels(pd.Series(distinct)).tolist(), dict[str, str]()
    if not as_written:
        keys = zip(map(key, labels), labels, strict=True)
        labels = [k if k.isdecimal() else first.setdefault(k, label) for k, label in keys]
    return np.array(labels, dtype=object)[codes]


def _checked_numbers(column: pd.Series, role: str) -> np.ndarray:
    numbers, (is_allowed, must) = _numbers(column), _NUMBER_ROLES[role]
    _refuse(~is_allowed(numbers), column, role, f"hold {must}")
    if role != "fold" and not numbers.any():
        raise InputError(f"{role}: column {column.name!r} is 0 in every row. Choose another")
    return numbers.to_numpy()


def _times(column: pd.Series) -> np.ndarray:
    if kind_of(column) == "date":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()
    times = _numbers(column)
    if times.hasnans:
        year, unit, part = (c for _, c in column.astype("str").str.extract(_PERIOD).items())
        if unit.str.lower().nunique() == 1:
            times = 100 * year.astype(float) + part.astype(float)
    _refuse(times.isna(), column, "time", "hold numbers, dates, or periods like 2024-03 or 2024Q1")
    return times.to_numpy()


def _span(column: pd.Series, times: np.ndarray, cells: pd.DataFrame | None) -> str:
    """The first and last time. Refuses numbers that, as written, may be dates in another order."""
    written = [] if cells is None else as_texts(cells[[column.name]])[column.name].tolist()
    texts = pd.Series([*written, *as_labels(column.iloc[len(written) :])], index=times)
    texts = texts.drop_duplicates().sort_index(kind="stable")
    if times.dtype == float and not texts.str.fullmatch(_YEAR + _MONTH).all():
        for form in (form for form in _LIKE_NUMBERS if texts.str.fullmatch(form).all()):
            parts = texts.str.extract(f"^{form}$").astype(int)
            dates = 10_000 * parts["y"] + 100 * parts["m"] + parts.get("d", 0)
            torn = np.flatnonzero(np.sign(np.diff(dates)) != np.sign(np.diff(dates.index)))
            if len(torn):
                raise InputError(
                    f"time: column {column.name!r} has {texts.iloc[torn[0]]} and "
                    f"{texts.iloc[torn[0] + 1]}, whose order as numbers is not their order as "
                    "dates. Write the times as 2020-10 or 2020-10-31, or number them in order"
                )
    return " to ".join(text.removesuffix(" 00:00:00") for text in texts.iloc[[0, -1]])


def _numbers(column: pd.Series) -> pd.Series:
    """NaN for what is none. Labels may be numbers too, as ARFF's {1, 2, 3} are."""
    values = column if kind_of(column) == "numeric" else column.astype("str")
    return pd.to_numeric(values, errors="coerce").astype(float)


def _refuse(is_bad: pd.Series, column: pd.Series, role: str, must: str) -> None:
    """The column's index says where each row stands in its file."""
    if len(bad := column[is_bad.to_numpy()]):
        value = "nothing" if bad.hasnans else f"{as_text(bad.iloc[0])!r:.60}"
        more = f", and {len(bad) - 1:,} more row(s) are at fault" * (len(bad) > 1)
        problem = f"column {column.name!r} has {value}{bad.index[0]}{more}"
        raise InputError(f"{role}: {problem}. It must {must}")
