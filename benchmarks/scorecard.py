"""Scorecard against FastRiskScore and FIGS at equal size: docs/scorecard.md."""

import json
import subprocess
from itertools import product
from pathlib import Path

import click
import pandas as pd

from benchmarks import tables
from rulelab.data.files.read import read_dataset
from rulelab.reports.figures import drawing, figure_bytes

BUNDLED = ("australian", "bupa", "chess", "diabetes", "german", "heart", "hypothyroid", "sonar")
NAMES = {"scorecard": "Scorecard", "fast_risk_score": "FastRiskScore", "figs": "FIGS"}
SIZES = "5,10,20"
# Agreement between folds is for tables that are small enough for chance to matter.
SMALL_ROWS = 12_000


def written(data_dir, folder):
    """The bundled sets, or else each file of `data_dir` whose last column has two classes."""
    if data_dir is None:
        return [tables.write(name, folder) for name in BUNDLED]
    paths = []
    for path in sorted(data_dir.glob("*.csv*")) + sorted(data_dir.glob("*.arff")):
        data = read_dataset(path, numeric=None)
        if data.y.nunique() == 2:
            paths.append(tables.write(path.name.partition(".")[0], folder, (data.X, data.y)))
        else:
            click.echo(f"Left out {path.name}: its last column is not two classes", err=True)
    if not paths:
        raise click.ClickException(f"{data_dir} has no CSV or ARFF file with two classes")
    return paths


def scores(paths, python_of, env):
    """They take turns table by table, so that a slow spell of the machine falls on them all."""
    found, ours, theirs = [], python_of("rulelab"), python_of("imodels")
    script = Path(__file__).with_name("small_models.py")
    for path, who in product(paths, NAMES):
        is_ours = who == "scorecard"
        sizes = SIZES + ",default" * is_ours
        command = [ours if is_ours else theirs, "-P", script, who, sizes, path]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"{NAMES[who]} failed:\n{done.stderr[-2000:]}")
        found += map(json.loads, done.stdout.splitlines())
    return pd.DataFrame(found)


def summary(found):
    """Rows and headers: the means over the tables, and then each table's AUC and seconds."""
    rows = []
    for (who, size), own in found.groupby(["who", "size"], sort=False):
        agreement = own["agreement"][own["rows"] < SMALL_ROWS].mean()
        means = [f"{own['conditions'].mean():.1f}", f"{own['AUC'].mean():.2f}"]
        means += ["", ""] if who == "figs" else [f"{own['lines'].mean():.1f}", f"{agreement:.2f}"]
        each = (f"{auc:.1f}, {s:.3f}" for auc, s in zip(own["AUC"], own["seconds"], strict=True))
        rows.append([NAMES[who], size, *means, f"{own['seconds'].mean():.2f}", *each])
    headers = ["", "Budget", "Conditions", "AUC", "Lines", "Agreement", "CPU s a fit"]
    return rows, [*headers, *found["table"].unique()]


def draw(found, path):
    means = found.groupby(["who", "size"], sort=False)[["conditions", "AUC"]].mean()
    with drawing(5, 3) as figure:
        axes = figure.subplots()
        for who, name in NAMES.items():
            line = means.loc[who].loc[SIZES.split(",")]
            axes.plot(line["conditions"], line["AUC"], marker="o", label=name)
        default, colour = means.loc[("scorecard", "default"), "AUC"], axes.lines[0].get_color()
        axes.axhline(default, color=colour, linestyle=":", label="Its default, of 12 lines")
        axes.set(xlabel="Conditions used", ylabel="Mean AUC", xticks=[5, 10, 15, 20])
        axes.legend(handles=[axes.lines[at] for at in (0, 3, 1, 2)], loc="lower right")
    path.write_bytes(figure_bytes(figure, path.suffix[1:]))
