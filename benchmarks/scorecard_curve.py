"""Scorecard's AUC against its number of rules, beside a random forest: docs/scorecard.md.

Run from the repository's root: python -m benchmarks.scorecard_curve
"""

import warnings
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import rulelab
from rulelab.learners.encoding import Encoder
from rulelab.reports.figures import COLOURS, drawing, figure_bytes

DATASETS = ("bupa", "diabetes", "german", "haberman", "heart", "ionosphere", "vehicle-binary")
SIZES = (1, 2, 3, 5, 10, 20)
FIGURE = Path("docs/scorecard-curve.svg")


def mean_auc(model, tables):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = [cross_val_score(model, X, y, cv=folds, scoring="roc_auc") for X, y in tables]
    return 100 * np.mean(scores)


def main():
    warnings.simplefilter("ignore", rulelab.RulelabWarning)
    tables = [rulelab.load_dataset(name) for name in DATASETS]
    forest = mean_auc(make_pipeline(Encoder(), RandomForestClassifier(random_state=0)), tables)
    curve = [mean_auc(rulelab.Scorecard(max_rules=size), tables) for size in SIZES]
    for size, auc in zip(SIZES, curve, strict=True):
        print(f"max_rules={size}: {auc:.1f}")
    print(f"forest: {forest:.1f}")
    with drawing(5, 3) as figure:
        axes = figure.subplots()
        axes.plot(SIZES, curve, marker="o", label="Scorecard")
        axes.axhline(forest, color=COLOURS[1], linestyle="--", label="Random forest, 100 trees")
        axes.set(xlabel="max_rules", ylabel="Mean AUC", xticks=SIZES)
        axes.legend(loc="lower right")
    FIGURE.write_bytes(figure_bytes(figure, "svg"))


if __name__ == "__main__":
    main()
