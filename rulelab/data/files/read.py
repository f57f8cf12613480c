"""From a path to text cells, to a typed table, or to a data set with its classes."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.files import labels
from rulelab.data.files.arff import read_arff
from rulelab.data.files.columns import ColumnReader
from rulelab.data.files.delimited import read_delimited
from rulelab.data.files.excel import read_excel
from rulelab.data.files.grid import tidy
from rulelab.data.files.identifiers import why_identifier
from rulelab.data.files.numbers import Numerals
from rulelab.data.files.options import Notes, ReadOptions, counted
from rulelab.data.files.parquet import read_parquet
from rulelab.data.files.source import decode, unpack, unpacked_name
from rulelab.data.table import as_text
from rulelab.errors import InputError, listing, unknown
from rulelab.limits import CLASSES

_COLUMN_OPTIONS = ("drop", "keep", "nominal", "sets", "words")
_MOST_NUMERIC_CLASSES = 20


def read_cells(path: str | Path, options: ReadOptions | None = None) -> pd.DataFrame:
    """Every cell as stripped text, "" where empty. The index is the row's number in the file."""
    with _reading(path) as notes:
        cells = _cells(Path(path), options or ReadOptions(), notes)
    for name in cells.columns[cells.dtypes != "str"]:
        texts = cells[name].astype(object).map(as_text, na_action="ignore")
        cells[name] = texts.astype("str").fillna("")
    return cells


def read_table(
    path: str | Path,
    kinds: Mapping[str, str],
    options: ReadOptions | None = None,
    known: Mapping[str, Collection[str]] | None = None,
    copied: Collection[str] = (),
) -> pd.DataFrame:
    """The columns that a model needs, as the `kinds` that it learned them as.

    Labels take the spelling of those `known` for their column. Columns in `copied` come as text.
    """
    options = options or ReadOptions()
    with _reading(path) as notes:
        cells = _cells(Path(path), options, notes)
        cells.columns = pd.Index(labels.known_spellings(cells.columns, [*kinds, *copied]))
        _require_distinct(cells.columns)
        if absent := [name for name in [*kinds, *copied] if name not in cells]:
            raise InputError(
                f"lacks the {'column' if len(absent) == 1 else 'columns'} "
                f"{listing(map(repr, absent))}. It has: {listing(cells.columns)}"
            )
        reader = ColumnReader(cells, options, notes)
        columns = {name: cells[name] for name in copied}
        for name, kind in kinds.items():
            if kind == "nominal":
                columns[name] = reader.nominal(reader.text(name), (known or {}).get(name, ()))
            else:
                columns[name] = reader.sets(name) if kind == "set" else reader.required(name, kind)
    return pd.DataFrame(columns, index=cells.index)


def read_dataset(
    path: str | Path,
    target: str | None = None,
    positive: Any = None,
    options: ReadOptions | None = None,
) -> Dataset:
    """The file's columns and classes. The target is the last column unless one is named."""
    with _reading(path) as notes:
        cells = _cells(Path(path), options or ReadOptions(), notes)
        name = unpacked_name(Path(path)).stem
        return _dataset(name, cells, target, positive, options or ReadOptions(), notes)


def dataset_of(typed: Dataset, target: str | None, positive: Any, options: ReadOptions) -> Dataset:
    """A data set that is typed already, under another target or options for its columns."""
    cells = pd.concat([typed.X, typed.y], axis=1)
    cells = cells.astype(dict.fromkeys(cells.columns[cells.dtypes == "str"], "category"))
    if positive is None and target in (None, typed.y.name):
        positive = typed.positive
    with _reading(typed.name) as notes:
        notes += typed.notes
        return _dataset(typed.name, cells, target, positive, options, notes)


def _dataset(
    name: str,
    cells: pd.DataFrame,
    target: str | None,
    positive: Any,
    options: ReadOptions,
    notes: Notes,
) -> Dataset:
    """The data set in a table whose `str` columns are still to be understood."""
    options = _with_checked_names(options, cells.columns)
    cells = cells.drop(columns=list(options.drop))
    if cells.shape[1] < 2:
        raise InputError(
            f"needs a target and another column, but has only: {listing(cells.columns)}. "
            "If it has more, pass --separator"
        )
    if target in options.drop:
        raise InputError(f"{target!r} is the target, so it cannot be dropped")
    target = (
        cells.columns[-1] if target is None else tidy(target) if target not in cells else target
    )
    if target not in cells:
        raise unknown("target column", target, cells.columns)
    if options.drop:
        notes.append(f"left out as asked: {listing(options.drop)}")
    y = _classes(ColumnReader(cells, options, notes), target)
    reader = ColumnReader(cells[y.notna()] if y.hasnans else cells, options, notes)
    X = _features(reader, target).reset_index(drop=True)
    y = y.dropna().astype("str").reset_index(drop=True).rename(target)
    return Dataset(name, X, y, _find_class(positive, y), tuple(notes))


@contextmanager
def _reading(path: str | Path) -> Iterator[Notes]:
    """Name the file in every error and warning."""
    try:
        yield Notes(str(path))
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error


def _cells(path: Path, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    content, suffix = unpack(path)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl"):
        raise InputError(f"{suffix} files cannot be read. Save it as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        cells = read_excel(content, options, notes)
    elif suffix in (".parquet", ".pq"):
        cells = read_parquet(content)
    else:
        text = decode(content, options.encoding, notes)
        del content
        cells = (
            read_arff(text, notes) if suffix == ".arff" else read_delimited(text, options, notes)
        )
    _require_distinct(cells.columns)
    if not len(cells):
        raise InputError("has no rows under its header")
    return cells


def _require_distinct(names: pd.Index) -> None:
    if twice := [repr(name) for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"more than one column is named {listing(twice)}. Rename one of them")


def split_names(given: Iterable[str], columns: Collection[str]) -> tuple[str, ...]:
    """Take `a,b` for two names, unless a column is called so."""
    lists = ([text] if text in columns else map(tidy, text.split(",")) for text in given)
    return tuple(dict.fromkeys(chain.from_iterable(lists)))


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


def _classes(reader: ColumnReader, target: str) -> pd.Series:
    if reader.cells[target].dtype == object or target in reader.options.sets + reader.options.words:
        raise InputError(f"the target {target!r} must hold one class a row, not a set")
    text = reader.text(target)
    if not len(text.texts):
        raise InputError(f"the target column {target!r} is empty. Choose another with --target")
    if len(text.values) > _MOST_NUMERIC_CLASSES and target not in reader.options.nominal:
        numerals = Numerals(text.values)
        if pd.notna(numerals.values(numerals.evident_mark() or ".")).mean() > 0.9:
            raise InputError(
                f"the target {target!r} has {len(text.values):,} different numbers, but rules "
                "predict classes. Choose another column with --target, add a column that cuts this "
                f"one into classes (such as high and low), or pass --nominal {target!r} if the "
                "numbers are class codes"
            )
    CLASSES.check(len(text.texts), f"the target {target!r}", "Choose another with --target")
    y = reader.nominal(text)
    if y.hasnans:
        reader.notes.warn(f"{counted(int(y.isna().sum()), 'row')} with no {target!r} left out")
    return y


def _features(reader: ColumnReader, target: str) -> pd.DataFrame:
    options, notes = reader.options, reader.notes
    columns = {}
    for name in reader.cells.columns.drop(target):
        column = reader.inferred(name)
        is_only_number = reader.cells.shape[1] == 2 and column.dtype != "category"
        if name in options.keep or is_only_number:
            columns[name] = column
        elif column.isna().all() and reader.cells[name].dtype == "str":
            notes.append(f"column {name!r} is empty, and is left out")
        elif reason := why_identifier(name, column):
            notes.warn(
                f"column {name!r} is left out as an identifier ({reason}). To use it, pass --keep "
                f"{name!r}" + (", or --words for its words" if column.dtype == "category" else "")
            )
        else:
            columns[name] = column
    if not columns:
        raise InputError(f"no column is left to predict {target!r} from. See --keep and --words")
    return pd.DataFrame(columns)


def _find_class(positive: Any, y: pd.Series) -> str | None:
    if positive is None:
        return None
    classes = sorted(y.unique())
    wanted = as_text(positive)
    if wanted in classes:
        return wanted
    # 1 and 1.0 are one number, and a config's `true` has lost its letter case. Words must match.
    if isinstance(positive, bool) or not wanted[:1].isalpha():
        (wanted,) = labels.known_spellings([wanted], classes)
    if wanted not in classes:
        raise unknown("positive class", positive, classes)
    return wanted
