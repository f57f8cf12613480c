"""Cross-validate one model of a number or a time to an event: python other_models.py WHO TABLE.csv

Peers run this file in their own environments, so it needs only pandas and scikit-learn. The target
is `label`, with `event` beside it if it is a time. A contestant fits with its defaults, and gives
the function from rows to predictions, or to risks, and its rules and conditions.
"""

import json
import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

WARM_UP_ROWS = 100


def scorecard(X, y):
    import rulelab

    model = (rulelab.SurvivalScorecard if "event" in y else rulelab.ScorecardRegressor)()
    model.fit(X, y if "event" in y else y["label"])
    conditions = sum(1 + (c.op == "in") for rule in model.rules_ for c in rule.conditions)
    return model.predict, len(model.rules_), conditions


def figs(X, y):
    """With 20 splits. Labels are one-hot, and a missing number is its column's median."""
    from imodels import FIGSRegressor

    def encoded(rows):
        return pd.get_dummies(rows.fillna(X.median(numeric_only=True))).to_numpy(float)

    model = FIGSRegressor(max_rules=20).fit(encoded(X), y["label"].to_numpy())
    leaves = model.complexity_ + len(model.trees_)
    return lambda rows: model.predict(encoded(rows)), leaves, model.complexity_


def rulekit(X, y):
    """It gives a survival curve for each row, and the risk is minus the area under that."""
    from rulekit.regression import RuleRegressor
    from rulekit.survival import SurvivalRules

    def plain(rows):
        return rows.astype(dict.fromkeys(rows.select_dtypes("category"), object))

    def predicted(rows):
        """After the training rows, as it numbers labels afresh in the order that they come."""
        rows = plain(pd.concat([X, rows], ignore_index=True))
        return model.predict(rows.assign(label=0.0) if "event" in y else rows)[len(X) :]

    def risks(rows):
        grid = np.linspace(0, y["label"].max(), 200)
        return [
            -np.append(1, curve["probabilities"])[np.searchsorted(curve["times"], grid)].sum()
            for curve in predicted(rows)
        ]

    if "event" in y:
        model = SurvivalRules(survival_time_attr="label")
        model.fit(plain(X).assign(label=y["label"]), y["event"].astype(int).astype(str))
    else:
        model = RuleRegressor().fit(plain(X), y["label"])
    rules = model.model.rules
    conditions = sum(str(rule).count(" AND ") + 1 for rule in rules)
    return risks if "event" in y else predicted, len(rules), conditions


def score(y, predicted):
    """R², or Harrell's C over all pairs."""
    if "event" not in y:
        return r2_score(y["label"], predicted)
    times, died, risks = y["label"].to_numpy(), y["event"].to_numpy(bool), np.asarray(predicted)
    is_sooner = (times[died, None] < times) | ((times[died, None] == times) & ~died)
    return (1 + np.sign(risks[died, None] - risks)[is_sooner].mean()) / 2


def main(who, path):
    learn, types = globals()[who], json.loads(Path(path).with_suffix(".json").read_text())
    X = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    y = X[X.columns.intersection(["event", "label"])].astype(float)
    X, some = X.drop(columns=y.columns), slice(None, None, 1 + len(X) // WARM_UP_ROWS)
    learn(X[some], y[some])  # compiles, or starts Java, off the clock
    warnings.simplefilter("ignore")
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        rows, start = X.iloc[train], time.process_time()
        predict, rules, conditions = learn(rows, y.iloc[train])
        found = {"seconds": time.process_time() - start, "rules": rules, "conditions": conditions}
        found["score"] = 100 * score(y.iloc[test], predict(X.iloc[test]))
        print(json.dumps(found), flush=True)
    os._exit(0)  # a Java machine would keep the process alive


if __name__ == "__main__":
    main(*sys.argv[1:])
