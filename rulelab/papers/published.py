"""The papers' own figures, and the counts of their data sets."""

from functools import cache

import pandas as pd

from rulelab.comparison.scores import read_scores
from rulelab.comparison.study import PAPERS_TESTING, Study
from rulelab.data.catalogue import load_dataset, stats19
from rulelab.data.catalogue.entries import CATALOGUE, Shape
from rulelab.resources import DATASETS

FOLDS = 10
PRINTED_DIGITS = {"COV": 2, "SUP": 2, "SIZE": 1, "SIG": 1, "WRACC": 3, "ACC": 2, "AUC": 1}
ROUNDING = {metric: 0.5 * 10**-digits for metric, digits in PRINTED_DIGITS.items()}


@cache
def counts_of(name: str) -> Shape | None:
    """None if not bundled, so that the report is the same with and without --data-dir."""
    return Shape.of(*load_dataset(name)) if CATALOGUE[name].bundled else None


def published_table(name: str, as_text: bool = False) -> pd.DataFrame:
    path = DATASETS / "published" / "tables" / f"{name}.csv"
    return pd.read_csv(path, dtype=str if as_text else None, keep_default_na=not as_text)


def published_scores(paper: str, table: str | None = None) -> pd.DataFrame:
    return read_scores(DATASETS / "published" / f"{paper}.csv", table)


@cache
def published_study(paper: str, table: str | None = None) -> Study:
    return Study.of(published_scores(paper, table), **PAPERS_TESTING)


def table_5_shares() -> pd.Series:
    """Each traffic class's share of the training rows."""
    return published_table("apriori-sd-table-5")["train"].set_axis(stats19.CLASSES) / 100


def table_6() -> pd.DataFrame:
    """With its ACC taken for the subgroups' precision."""
    table = published_table("apriori-sd-table-6")
    table["class"] = [stats19.CLASSES[code] for code in table["class"]]
    return table.rename(columns={"weighting": "algorithm", "ACC": "PRECISION"})
