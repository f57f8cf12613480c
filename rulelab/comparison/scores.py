"""Scores CSVs: one value a row. In memory, a frame with `COLUMNS` and NaN where undefined."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.files import ReadOptions, read_cells
from rulelab.data.values import labels
from rulelab.data.values.columns import ColumnReader
from rulelab.data.values.options import Notes
from rulelab.errors import InputError, blaming, listing, unknown
from rulelab.text.spreadsheet import csv_text, unguarded

KEY = ["dataset", "algorithm", "repeat", "fold", "metric"]
COLUMNS = [*KEY, "value"]
_LABELS = ["dataset", "algorithm", "metric"]
_REQUIRED = [*_LABELS, "value"]
_OPTIONAL = ["repeat", "fold", "sd", "mark", "table"]
_LARGEST = 1e150  # its square is still a float
_MARKS = {"": "", "better": "better", "worse": "worse", "↑": "better", "↓": "worse"}


def scores_frame(rows: Iterable[tuple[str, str, int, int, str, float | None]]) -> pd.DataFrame:
    """The frame of (dataset, algorithm, repeat, fold, metric, value) rows."""
    return pd.DataFrame(list(rows), columns=COLUMNS).astype({"value": float})


def scores_csv(scores: pd.DataFrame) -> str:
    """The text of folds.csv: the same bytes whatever the order of the rows."""
    return csv_text([COLUMNS, *scores[COLUMNS].sort_values(KEY).itertuples(index=False)])


def read_scores(
    path: str | Path, table: str | None = None, options: ReadOptions | None = None
) -> pd.DataFrame:
    """The required columns, and those of repeat, fold, sd, mark and table that the file has.

    `table`, such as "III" or "12,13", selects by that column if there is one. Metrics come in
    upper case.
    """
    options = options or ReadOptions()
    cells = read_cells(path, options)
    with blaming(path):
        cells = _known_columns(cells)
        if table is not None and "table" in cells:
            chosen = cells["table"].map(labels.key).isin(table_keys(table))
            if not chosen.any():
                raise unknown("--table", table, cells["table"].unique())
            cells = cells[chosen]
        return _typed(cells, options, Notes(str(path))).reset_index(drop=True)


def table_keys(tables: str) -> set[str]:
    return {labels.key(name) for name in tables.split(",")}


def _known_columns(cells: pd.DataFrame) -> pd.DataFrame:
    plain = cells.columns.str.lower().str.replace(r"[\s_-]", "", regex=True)
    if absent := [name for name in _REQUIRED if name not in plain]:
        raise InputError(
            f"has no column {listing(map(repr, absent))}, only {listing(cells.columns)}. "
            f"A scores file has one value a row, under the header {','.join(_REQUIRED)}"
        )
    is_known = plain.isin(_REQUIRED + _OPTIONAL)
    if (twice := plain[is_known & plain.duplicated()]).size:
        raise InputError(f"more than one column is named {twice[0]!r}. Rename one of them")
    return cells.set_axis(plain, axis=1).loc[:, is_known]


def _typed(cells: pd.DataFrame, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    scores = cells.copy()
    for name in _LABELS:
        if (empty := cells.index[cells[name] == ""]).size:
            raise InputError(f"row {empty[0]} has no {name}. Fill it in, or delete the row")
        scores[name] = cells[name].map({text: unguarded(text) for text in cells[name].unique()})
    scores["metric"] = scores["metric"].str.upper()
    numbers = [name for name in ("value", "sd", "repeat", "fold") if name in cells]
    reader = ColumnReader(cells[numbers], options, notes)
    for name in numbers:
        scores[name] = reader.of_kind(name, "numeric")
        for row, text in cells[name][scores[name].abs() == float("inf")].items():
            raise InputError(f"column {name!r} must be finite, but has {text!r} (row {row})")
    if (huge := scores.index[scores["value"].abs() > _LARGEST]).size:
        raise InputError(
            f"row {huge[0]} has the value {cells['value'][huge[0]]}, too large to test. "
            "Leave it empty if it stands for no result"
        )
    if "mark" in cells:
        scores["mark"] = cells["mark"].str.lower().map(_MARKS)
        if (strays := cells.index[scores["mark"].isna()]).size:
            raise InputError(
                f"row {strays[0]} has the mark {cells['mark'][strays[0]]!r}. "
                "Write better or worse, or leave it empty"
            )
    _number_folds(scores)
    _require_distinct(scores)
    for name in ("dataset", "algorithm"):
        scores = _with_one_spelling(scores, name, notes)
    return scores


def _number_folds(scores: pd.DataFrame) -> None:
    if "repeat" in scores and "fold" not in scores:  # repeated holdout: one split a repeat
        scores["fold"] = scores["repeat"] * 0
    if "fold" not in scores:
        return
    scores["repeat"] = scores["repeat"].fillna(0) if "repeat" in scores else 0
    has_fold = scores["fold"].notna()
    beside_folds = has_fold.groupby([scores[name] for name in _LABELS]).transform("any")
    if (means := scores.index[beside_folds & ~has_fold]).size:
        raise InputError(
            f"row {means[0]} has no fold, but other rows of its data set and algorithm do. "
            "Give it one, or delete the row if it is their mean"
        )
    for name in ("repeat", "fold"):
        if (scores[name] % 1 == 0).all():
            scores[name] = scores[name].astype(int)


def _key(scores: pd.DataFrame) -> list[str]:
    return [name for name in KEY if name in scores]


def _require_distinct(scores: pd.DataFrame) -> None:
    groups = scores.groupby(_key(scores), dropna=False, sort=False).ngroup()
    if not groups.duplicated().any():
        return
    twins = scores[groups == groups[groups.duplicated()].iloc[0]]
    first = twins.iloc[0]
    if "table" in twins and twins["table"].is_unique:
        mend = f"Choose one with --table: {listing(scores['table'].unique())}"
    else:
        mend = "Delete the duplicate, or tell them apart in the repeat and fold columns"
    raise InputError(
        f"rows {twins.index[0]} and {twins.index[1]} both give {first['metric']} of "
        f"{first['algorithm']!r} on {first['dataset']!r}. {mend}"
    )


def _with_one_spelling(scores: pd.DataFrame, name: str, notes: Notes) -> pd.DataFrame:
    """`Iris` and `iris` are one label, unless each has a score of its own for the same thing."""
    written, rows = np.unique(scores[name].to_numpy(), return_counts=True)
    usual = dict(zip(written, labels.usual_spellings(list(written), rows), strict=True))
    changes = [f"{old!r} as {new!r}" for old, new in usual.items() if old != new]
    merged = scores.assign(**{name: scores[name].map(usual)}) if changes else scores
    if not changes or merged.duplicated(_key(scores)).any():
        return scores
    notes.warn(f"column {name!r}: read {listing(changes)}")
    return merged
