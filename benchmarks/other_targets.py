"""The cards for a number and a time to an event against RuleKit and FIGS: docs/performance.md."""

import json
import shutil
import subprocess
from pathlib import Path

import click
import pandas as pd

import rulelab
from benchmarks import tables
from rulelab.data.files.read import read_dataset

BUNDLED = {"german": "credit_amount", "heart": "maximum_heart_rate_achieved", "wine": "Alcohol"}
NAMES = {"scorecard": "Scorecard", "figs": "FIGS", "rulekit": "RuleKit"}
ENVIRONMENTS = {"scorecard": "rulelab", "figs": "imodels", "rulekit": "rulekit"}
MOST_SECONDS = 300  # for a table's five folds


def written(data_dir, folder):
    """Each file of `data_dir` ends with a number, or with a time and then its event as 0 or 1."""
    if data_dir is None:
        found = {name: rulelab.load_dataset(name)[0] for name in BUNDLED}
        found = {name: (X, X.pop(BUNDLED[name])) for name, X in found.items()}
        found["simulated"] = tables.lifetimes(500)
    else:
        found = {}
        for path in sorted(data_dir.glob("*.csv*")):
            data = read_dataset(path, numeric=True)
            X, y = data.X, data.y
            if y.isin([0, 1]).all():
                X, y = X.iloc[:, :-1].assign(event=y), X.iloc[:, -1]
            found[path.name.partition(".")[0]] = X, y.astype(float)
    return [tables.write(f"{name}.number", folder, table) for name, table in found.items()]


def scores(paths, python_of, env):
    """Rows and headers. A peer that runs out of time shows the folds that it finished."""
    rows, script = [], Path(__file__).with_name("other_models.py")
    pythons = {who: python_of(ENVIRONMENTS[who]) for who in NAMES}
    if not shutil.which("java"):
        click.echo("Not run: RuleKit needs Java.", err=True)
        del pythons["rulekit"]
    for path in paths:
        is_time = "event" in pd.read_csv(path, nrows=0)
        for who in (who for who in pythons if not (who == "figs" and is_time)):
            command = [pythons[who], "-P", script, who, path]
            folds = pd.DataFrame(map(json.loads, _lines(command, env)))
            row = [path.name.partition(".")[0], "C" if is_time else "R²", NAMES[who], len(folds)]
            if len(folds):
                means = folds.mean()
                row += [f"{means[key]:.1f}" for key in ("score", "rules", "conditions")]
                row.append(f"{means['seconds']:.3f}")
            rows.append(row)
    return rows, ["Table", "Measure", "", "Folds", "Score", "Rules", "Conditions", "CPU s a fit"]


def _lines(command, env):
    try:
        done = subprocess.run(command, env=env, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired as late:
        return (late.stdout or b"").splitlines()
    if done.returncode:
        raise click.ClickException(f"{command[3]} failed:\n{done.stderr.decode()[-2000:]}")
    return done.stdout.splitlines()
