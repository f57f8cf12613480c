"""Scores CSVs: one value a row. In memory, a frame with `COLUMNS` and NaN where undefined."""

from collections.abc import Iterable

import pandas as pd

from rulelab.evaluation.spreadsheet import csv_text

KEY = ["dataset", "algorithm", "repeat", "fold", "metric"]
COLUMNS = [*KEY, "value"]


def scores_frame(rows: Iterable[tuple[str, str, int, int, str, float | None]]) -> pd.DataFrame:
    """The frame of (dataset, algorithm, repeat, fold, metric, value) rows."""
    return pd.DataFrame(list(rows), columns=COLUMNS).astype({"value": float})


def scores_csv(scores: pd.DataFrame) -> str:
    """The text of folds.csv: the same bytes whatever the order of the rows."""
    return csv_text([COLUMNS, *scores[COLUMNS].sort_values(KEY).itertuples(index=False)])
