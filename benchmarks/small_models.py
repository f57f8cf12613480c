"""Cross-validate one small model at some sizes: python small_models.py WHO SIZE,... TABLE.csv...

imodels runs this file in its own environment, so it needs only pandas and scikit-learn.
"""

import json
import sys
import time
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold


def scorecard(X, y, size):
    """Gives the function from rows to probabilities, and for each rule its conditions' columns."""
    import rulelab

    settings = {} if size == "default" else {"max_conditions": int(size), "max_lines": None}
    model = rulelab.Scorecard(**settings).fit(X, y)
    rules = [
        [c.column for c in r.conditions for _ in range(1 + (c.op == "in"))] for r in model.rules_
    ]
    return model.predict_proba, rules


def fast_risk_score(X, y, size):
    from imodels import FastRiskScoreClassifier

    model = FastRiskScoreClassifier(k=int(size)).fit(X, y)
    columns = [max((c for c in X if name.startswith(c)), key=len) for name in model.points_]
    return model.predict_proba, [[column] for column in columns]


def figs(X, y, size):
    """FIGS takes only numbers, so labels are one-hot, and a missing number is its column's median
    and a flag."""
    from imodels import FIGSClassifier

    numeric = X.select_dtypes("number")

    def encoded(rows):
        flags = rows[numeric.columns[numeric.isna().any()]].isna()
        parts = [pd.get_dummies(rows.fillna(numeric.median())), flags]
        return np.hstack(parts).astype(float)

    model = FIGSClassifier(max_rules=int(size)).fit(encoded(X), y)
    return lambda rows: model.predict_proba(encoded(rows)), [[None]] * model.complexity_


def cross_validate(learn, X, y, size):
    aucs, seconds, conditions, shapes = [], [], [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        rows, start = X.iloc[train], time.process_time()
        chances, rules = learn(rows, y[train], size)
        seconds.append(time.process_time() - start)
        aucs.append(100 * roc_auc_score(y[test], chances(X.iloc[test])[:, 1]))
        conditions.append(sum(map(len, rules)))
        shapes.append(set(map(frozenset, rules)))
    alike = [len(a & b) / len(a | b) if a | b else 1 for a, b in combinations(shapes, 2)]
    found = {"AUC": aucs, "seconds": seconds, "conditions": conditions, "agreement": alike}
    found["lines"] = [*map(len, shapes)]
    return {name: np.mean(values) for name, values in found.items()}


def main(who, sizes, *paths):
    learn = globals()[who]
    for path in map(Path, paths):
        types = json.loads(path.with_suffix(".json").read_text())
        X = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
        labels = X.pop("label")
        y = (labels == labels.value_counts().sort_index().idxmin()).to_numpy(dtype=int)
        learn(X[:: 1 + len(X) // 500], y[:: 1 + len(X) // 500], 5)  # compiles, off the clock
        warnings.simplefilter("ignore")  # only now: importing imodels turns some on
        for size in sizes.split(","):
            found = {"table": path.stem, "rows": len(X), "who": who, "size": size}
            print(json.dumps(found | cross_validate(learn, X, y, size)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
