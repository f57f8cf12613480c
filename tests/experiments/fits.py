"""An entry fitted in this process, and a table with every awkward thing in it."""

import numpy as np
import pandas as pd

from rulelab.data.dataset import Dataset
from rulelab.data.task import Role
from rulelab.experiments.config import Config
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.plugins.fitted import FittedLearner

ONE_VS_REST = "sklearn.multiclass.OneVsRestClassifier"
PIPELINE = "sklearn.pipeline.Pipeline"


def expanded(entry, folder=None, seed=0):
    settings = {"datasets": ["iris"], "algorithms": [entry], "validation": {"seed": seed}}
    return expand_algorithms(Config.of(settings, folder / "exp.yaml" if folder else "exp.yaml"))


def fitted(entry, train, folder=None):
    (algorithm,) = expanded(entry, folder)
    np.random.seed(0)  # as a run does: FIGS breaks ties by it
    return FittedLearner(algorithm, {}, train)


def awkward(classes=("bad", "good"), rows=240, seed=0, **roles):
    """The first class is the rarest. The first two columns tell the classes apart."""
    random = np.random.default_rng(seed)
    size, colour = random.normal(size=rows).round(2), random.choice(["<a>", "b,c", "é"], rows)
    signal = size + (colour == "é") + random.normal(0, 0.3, rows)
    cuts = np.quantile(signal, np.linspace(0.25, 1, len(classes))[:-1])
    X = pd.DataFrame(
        {
            "size [cm]": np.where(random.random(rows) < 0.04, np.nan, size),
            'col,"our"': pd.Categorical(np.where(random.random(rows) < 0.04, None, colour)),
            "size <cm>": random.integers(5, size=rows).astype(float),
            "größe: {x}": random.normal(size=rows).round(1),
            "Class": pd.Categorical(random.choice(["u", "v"], rows)),
            "day": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(30, size=rows), "D"),
            "tags": [frozenset(random.choice(["p", "q", "r"], 2).tolist()) for _ in range(rows)],
        }
    )
    y = pd.Series(np.array(classes)[np.searchsorted(cuts, signal)])
    return (
        Dataset("awkward", X, y)
        .task()
        .with_roles(**{k: Role(k, np.asarray(v)) for k, v in roles.items()})
    )
