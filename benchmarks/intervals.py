"""How often the 95% intervals of `evaluate` hold the truth.

    python benchmarks/intervals.py

A card scores simulated rows, a fifth of them positive. The truth is its figure on a million.
"""

import numpy as np
import pandas as pd

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.text.tables import TextTable, number, render

DRAWS = 1000
METRICS = ["AUC", "KS", "BRIER", "ACC", "PRECISION", "RECALL", "OE", "SLOPE"]
CASES = {
    "100 rows": (100, 1, 0),
    "1,000 rows": (1000, 1, 0),
    "1,000 rows, unequal weights": (1000, 1, 1),
    "1,000 rows in 200 groups": (200, 5, 0),
}
random = np.random.default_rng(0)


def rows(cases: int, each: int = 1) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    """The rows of a group share their class, and half the noise in their columns."""
    groups = np.arange(cases).repeat(each)
    y = (random.random(cases) < 0.2)[groups]
    noise = random.normal(size=(cases, 3))[groups] + random.normal(size=(len(y), 3))
    return pd.DataFrame(noise + np.outer(y, [1.5, 1, 0.7]), columns=[*"abc"]), pd.Series(y), groups


def main() -> None:
    tests = [("a", 0, 3), ("a", 1.5, 3), ("b", 0, 2), ("b", 1.5, 2), ("c", 0.5, 2), ("c", 2, 1)]
    rules = [Rule([Condition(name, ">", cut)], True, weight=worth) for name, cut, worth in tests]
    card = RuleModel.from_rules(rules, *rows(20_000)[:2], "points")
    truth, lines = rulelab.evaluate(card, *rows(1_000_000)[:2]).metrics["value"][METRICS], []
    for name, (cases, each, unevenness) in CASES.items():
        held = []
        for _ in range(DRAWS):
            X, y, groups = rows(cases, each)
            weights = random.lognormal(0, unevenness, len(y))
            how = {"sample_weight": weights, "groups": groups if each > 1 else None}
            found = rulelab.evaluate(card, X, y, **how).metrics.loc[METRICS]
            held.append(truth.between(found["low"], found["high"])[found["value"].notna()])
        lines.append([name, *(number(100 * s, 1) for s in pd.DataFrame(held).mean()[METRICS])])
    print(render(TextTable(["Sample", *METRICS], lines), "markdown"))


if __name__ == "__main__":
    main()
