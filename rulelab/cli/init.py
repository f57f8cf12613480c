"""rulelab init"""

import os
import shlex
from pathlib import Path

import click

from rulelab.cli.options import FILE
from rulelab.errors import InputError
from rulelab.output import writing

_STARTER = """\
# An experiment for `rulelab run`: every algorithm on every data set, on the same folds.
# Only datasets and algorithms are required. Paths are relative to this file.

datasets:                      # `rulelab datasets` lists the names
  - iris
  - heart
  # - {path: churn.csv, target: churned, positive: yes, drop: [id], nominal: [zip]}
  # - {path: visits.csv, group: patient}    # or time, fold, weight: a column; or test: a file
  # - {path: houses.csv, target: price}     # a number; add numeric: true if it has few values
  # - {path: trial.csv, target: days, event: died}    # a time to an event. One kind to a config.
  # - {openml: 31}
  # - {openml_suite: CC18, exclude: [mnist_784]}    # by its alias or id
  # - two-class                # a bundled suite; or a glob, such as data/*.csv

algorithms:                    # `rulelab algorithms` lists the names and parameters
  - apriori-c
  - {name: apriori-sd, grid: {weighting: [all, positives]}}    # one column for each value
  - {name: prie, optimism: 0.5}
  # - {name: prie, label: tuned, tune: {optimism: [0, 0.5, 1]}}    # chosen by inner folds
  # A number or a time to an event takes scorecard and discover, and none of those above.
  # Any classifier, regressor or scikit-survival model, installed or in a .py file beside this one:
  # - {name: sklearn.ensemble.RandomForestClassifier, label: forest, n_estimators: 200}

baseline: apriori-c            # the label that the others are tested against
discretizer: kononenko         # or fayyad-irani, or {name: equal-frequency, bins: 5}
# metrics: [AUC, F1, TIME]     # or a scorer, or your.function. The default follows the target.
# measure_on: both             # training scores beside the test scores
# label_noise: [0, 0.1, 0.2]   # each algorithm at each level; likewise train_size
validation: {folds: 10, repeats: 1, seed: 0}    # or {holdout: 0.3}
fold_test: corrected-t         # within a data set; or paired-t
dataset_test: wilcoxon-holm    # across data sets; or wilcoxon, paired-t, paired-t-holm
# time_limit: 600              # seconds for one algorithm on one fold
"""


@click.command()
@click.argument("file", default="experiment.yaml", type=FILE)
def init(file: Path) -> None:
    """Write a commented starter config.

    FILE is experiment.yaml by default, and - prints it.
    """
    if str(file) == "-":
        click.echo(_STARTER, nl=False)
        return
    if os.path.lexists(file):
        raise InputError(f"{file} exists. Give another name: rulelab init FILE")
    with writing(file, "a config") as out:
        out.write(_STARTER.encode())
    click.echo(f"Wrote {file}. Next: rulelab run {shlex.quote(str(file))}")
