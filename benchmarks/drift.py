"""How often `predict` stops without cause, and which faults it stops for.

    python benchmarks/drift.py [FOLDER]

FOLDER holds CSV files with the class last. Without it, bundled data sets serve.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.data.files import read_dataset
from rulelab.data.table import Table
from rulelab.rules.drift import drift
from rulelab.text.tables import TextTable, render

SIZES, TRAINED, DRAWS = (10, 30, 100, 1000), (50, 500, 20_000), 100
BUNDLED = ("german", "australian", "diabetes", "ionosphere", "wine")
FAULTS = {
    "empty": (None, lambda c: c.mask(c == c)),
    "half empty": (None, lambda c: c.mask(np.arange(len(c)) % 2 == 0)),
    "all 0": ("numeric", lambda c: c * 0),
    "times 100": ("numeric", lambda c: c * 100),
    "divided by 12": ("numeric", lambda c: c / 12),
    "times 2.2": ("numeric", lambda c: c * 2.2),
    "all labels new": ("nominal", lambda c: "new " + c.astype("str")),
    "commonest label new": ("nominal", lambda c: c.astype("str").replace(str(c.mode()[0]), "new")),
}


def tables(folder: str | None) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    if folder is None:
        yield from map(rulelab.load_dataset, BUNDLED)
    for path in sorted(Path(folder).glob("*.csv*")) if folder else ():
        dataset = read_dataset(path)
        yield dataset.X, dataset.y


def testing_every_column(X: pd.DataFrame, y: pd.Series) -> RuleModel:
    """The most exposed model there is: it tests each column's value and presence."""
    tests = [Condition(name, "is missing") for name in X]
    tests += [Condition(name, "=", X[name].mode()[0]) for name in X if X[name].count()]
    return RuleModel.from_rules([Rule([test], y.iloc[0]) for test in tests], X, y)


def segments(X: pd.DataFrame) -> Iterator[np.ndarray]:
    """The rows with each label of a column, and those in the lowest or highest tenth of another."""
    for _, column in X.items():
        if column.dtype == float:
            yield from (column <= column.quantile(0.1), column >= column.quantile(0.9))
        else:
            yield from (column == label for label in column.cat.categories)


def stops(model: RuleModel, table: Table) -> bool:
    return any(fault.is_broken for fault in drift(model, table).values())


def main(folder: str | None = None) -> None:
    random, found = np.random.default_rng(0), defaultdict(lambda: defaultdict(list))

    def try_samples(what: str, model: RuleModel, table: Table, draws: int = 1) -> None:
        for size in (size for size in SIZES if size <= table.n_rows):
            for _ in range(draws):
                sample = table.take(random.permutation(table.n_rows)[:size])
                found[what][size].append(stops(model, sample))

    for X, y in tables(folder):
        for trained in TRAINED:
            train, rest = np.split(random.permutation(len(y)), [min(trained, len(y) // 2)])
            model = testing_every_column(X.iloc[train], y.iloc[train])
            try_samples("none: a random sample", model, others := model.table(X.iloc[rest]), DRAWS)
        for rows in segments(X.iloc[rest]):
            try_samples("none: a segment", model, others.subset(rows.to_numpy()))
        for fault, (kind, change) in FAULTS.items():
            for name in (name for name in X if kind in (None, model.schema[name])):
                broken = change(X[name].iloc[rest]).to_frame()
                try_samples(fault, model, Table.of(broken, {name: model.schema[name]}))
    rows = [
        [fault, *(f"{sum(by_size[size]):,} of {len(by_size[size]):,}" for size in SIZES)]
        for fault, by_size in found.items()
    ]
    print(render(TextTable(["Fault", *(f"{size:,} rows" for size in SIZES)], rows), "markdown"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", rulelab.RulelabWarning)
    main(*sys.argv[1:])
