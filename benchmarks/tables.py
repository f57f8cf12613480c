"""The tables that contestants get, written once as CSV so that every environment can read them."""

import json

import numpy as np
import pandas as pd

import rulelab


def synthetic(rows, numeric):
    """Twenty columns, `numeric` of them Gaussian and the rest nominal with 2 to 8 values. The
    class follows five overlapping rules and a gentle slope, through logistic noise."""
    random = np.random.default_rng(0)
    latent = random.normal(size=(rows, 20))
    latent[:, 1::2] += 0.5 * latent[:, ::2]  # real columns are not independent
    x = latent.T
    odds = (
        -2.5
        + 3.0 * ((x[0] > 0.5) & (x[11] > 0))
        + 2.5 * ((x[3] < -0.5) & (x[12] < 0) & (x[5] > -0.5))
        + 3.0 * ((x[14] > 0.5) & (x[17] > 0.5))
        + 2.0 * ((x[6] > 1) & (x[19] < 0.5))
        - 2.0 * ((x[8] > 0) & (x[10] > 0))
        + 0.4 * x[9]
    )
    columns = {}
    for index, values in enumerate(x):
        count = 2 + index % 7
        codes = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
        nominal = pd.Categorical.from_codes(codes, list("abcdefgh"[:count]))
        columns[f"c{index}"] = values.round(4) if index < numeric else nominal
    return pd.DataFrame(columns), np.where(odds + random.logistic(size=rows) > 0, "yes", "no")


def planted(rows):
    """The same columns, with a class that three rules decide and 5% of the labels flipped."""
    X, _ = synthetic(rows, numeric=10)
    holds = (
        (X.c0 > 0.5) & X.c11.isin(["a", "b"])
        | (X.c3 < -0.5) & (X.c14 == "a") & (X.c5 > 0)
        | (X.c6 > 1) & (X.c15 == "c")
    )
    return X, np.where(holds ^ (np.random.default_rng(1).random(rows) < 0.05), "yes", "no")


def noisy(rows, classes=None):
    """The same columns with a tenth of their cells missing, and a zip code of 2,000 values that
    says nothing. The classes are "yes" and "no" as above, and a random 1% that are "rare"; or
    so many equal `classes`, by slices of three columns' sum and as much noise."""
    X, y = synthetic(rows, numeric=10)
    random = np.random.default_rng(2)
    y = np.where(random.random(rows) < 0.01, "rare", y)
    if classes:
        score = X.c0 + X.c3 + X.c6 + random.normal(scale=3**0.5, size=rows)
        y = pd.qcut(score, classes, [f"k{index:03}" for index in range(classes)]).to_numpy()
    zips = pd.Categorical([f"z{code:04}" for code in random.integers(2000, size=rows)])
    return X.mask(random.random(X.shape) < 0.1).assign(zip=zips), y


def one_in_a_hundred(rows):
    """The noisy table with two classes: "yes" is the top 1% of four columns' sum and as much
    noise. So a great many rules are pure for "no"."""
    X, _ = noisy(rows)
    noise = np.random.default_rng(3).normal(size=rows)
    score = X[["c0", "c3", "c6", "c8"]].sum(axis=1) + 2 * noise
    return X, np.where(score > score.quantile(0.99), "yes", "no")


def spending(rows):
    """The same columns, with lognormal money where the class is "yes" and none elsewhere."""
    X, y = synthetic(rows, numeric=10)
    return X, ((y == "yes") * np.random.default_rng(4).lognormal(4, 1, rows)).round(2)


def lifetimes(rows):
    """The same columns, with the days to an event that comes sooner where the class is "yes" and as
    `c9` rises. `event` is 0 for the rows that are censored first."""
    X, y = synthetic(rows, numeric=10)
    random = np.random.default_rng(5)
    days = random.exponential(np.where(y == "yes", 300, 1500) * np.exp(-X.c9 / 2))
    end = random.uniform(0, 2000, rows)
    return X.assign(event=(days <= end).astype(int)), np.minimum(days, end).round()


MADE = {
    "1M days": lambda: lifetimes(1_000_000),
    "100k spend": lambda: spending(100_000),
    "1M spend": lambda: spending(1_000_000),
    "100k planted": lambda: planted(100_000),
    "10k mixed": lambda: synthetic(10_000, numeric=10),
    "100k mixed": lambda: synthetic(100_000, numeric=10),
    "1M mixed": lambda: synthetic(1_000_000, numeric=10),
    "1M nominal": lambda: synthetic(1_000_000, numeric=0),
    "ionosphere, discretized": lambda: discretized(*rulelab.load_dataset("ionosphere")),
}


def discretized(X, y):
    return rulelab.Discretizer().fit_transform(X, y), y


def write(name, folder, table=None):
    path = folder / f"{name}.csv"
    if not path.exists():
        X, y = table or (MADE[name]() if name in MADE else rulelab.load_dataset(name))
        frame = X.assign(label=y if np.asarray(y).dtype == float else pd.Categorical(y))
        frame.to_csv(path, index=False)
        types = dict.fromkeys(frame.select_dtypes("category"), "category")
        path.with_suffix(".json").write_text(json.dumps(types))
    return path
