"""Tables with a number and a time to an event as targets, and runs on them."""

import numpy as np
import pandas as pd

from rulelab.experiments.config import Config
from rulelab.experiments.runner import run_experiment

PRICE = {"path": "t.csv", "target": "price", "drop": ["days", "died", "w"]}
DAYS = {"path": "t.csv", "target": "days", "event": "died", "drop": ["price", "w"]}


def write_table(folder, rows=150):
    """With text, gaps, tied times and a time of 0."""
    random = np.random.default_rng(0)
    size, colour = random.normal(size=rows).round(2), random.choice(["<a>", "b,c", "é"], rows)
    signal = size + (colour == "é")
    event, end = random.exponential(300 * np.exp(-signal)), random.uniform(100, 900, rows)
    table = pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.05, np.nan, size),
            "colour": colour,
            "noise": random.normal(size=rows).round(2),
            "w": random.uniform(0.2, 2, rows).round(2),
            "price": (5000 + 1000 * signal + random.normal(0, 700, rows)).round(),
            "days": np.minimum(event, end).round() * (np.arange(rows) > 0),
            "died": (event < end).astype(int),
        }
    )
    table.to_csv(folder / "t.csv", index=False)
    return table


def ran(folder, dataset, algorithms, **settings):
    usual = {"datasets": dataset, "algorithms": algorithms, "validation": {"folds": 3}}
    config = Config.of(usual | settings, folder / "exp.yaml")
    results = run_experiment(config, folder / "out", jobs=1)
    assert not results.manifest.failures, results.manifest.failures[0].cause
    return results


def by_fold(results, algorithm, metric):
    scores = results.scores
    return scores[(scores.algorithm == algorithm) & (scores.metric == metric)].value.to_numpy()
