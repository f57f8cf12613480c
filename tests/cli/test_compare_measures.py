"""compare with a run's own measures, measures added by a file, and curves."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from rulelab.cli import main

CONFIG = """name: mine
datasets: [iris, wine]
algorithms:
  - {name: sklearn.tree.DecisionTreeClassifier, label: tree, grid: {max_depth: [1, 3]}}
  - {name: sklearn.naive_bayes.GaussianNB, label: bayes}
metrics: [ACC, SIZE, charges.cost]
measure_on: both
label_noise: [0, 0.2]
validation: {folds: 2}
"""
MEASURE = """import rulelab
@rulelab.measure(higher_is_better=False, title="share of errors")
def cost(fold):
    return (fold.predicted != fold.actual).mean()
"""
STUMP, TREE = (f"tree[max_depth={depth},label_noise=0]" for depth in (1, 3))
BAYES = "bayes[label_noise=0]"


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def said(*arguments, status=0):
    return " ".join(command("compare", *arguments, status=status).output.split())


def sheet(*arguments):
    printed = command("compare", *arguments, "--format", "csv").stdout
    return pd.read_csv(io.StringIO(printed), index_col="algorithm")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measures")
    (folder / "charges.py").write_text(MEASURE)
    (folder / "c.yaml").write_text(CONFIG)
    command("run", folder / "c.yaml", "-o", folder / "run", "-j", 1)
    return folder / "run"


@pytest.fixture(autouse=True)
def folds(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(finished, "run")
    return pd.read_csv("run/folds.csv")


def extra(folds, metric, labels=(STUMP, TREE), like="ACC"):
    rows = folds[(folds.metric == like) & folds.algorithm.isin(labels)]
    rows.assign(metric=metric).to_csv("extra.csv", index=False)
    return "extra.csv"


@pytest.mark.parametrize(
    "sources", [["run"], ["run/folds.csv"], ["run", "other.csv"], ["other.csv", "run"]], ids=str
)
def test_a_runs_own_measure_keeps_its_direction(folds, sources):
    folds[folds.algorithm == TREE].assign(algorithm="other").to_csv("other.csv", index=False)
    table = sheet(*sources, "--metric", "charges.cost,train_cost", "--baseline", STUMP)
    assert table.loc[TREE, "wins"].tolist() == [2, 2]
    text = said(*sources, "--metric", "cost", "--show", "scores", "--show", "summary")
    assert "COST: share of errors, lower is better" in text
    assert "taken to be better" not in text


def test_a_file_alone_is_told_the_direction_by_the_import_path(folds):
    folds.to_csv("copy.csv", index=False)
    options = "copy.csv", "--metric", "TRAIN_COST", "--baseline", STUMP
    assert sheet(*options).loc[TREE, "wins"] == 0
    assert sheet(*options, "--lower-is-better", "charges.cost").loc[TREE, "wins"] == 2


def test_training_and_test_scores_stand_side_by_side(folds):
    means = folds[folds.algorithm == TREE].groupby("metric").value.mean()
    row = sheet("run", "--show", "gap", "--metric", "ACC").loc[TREE]
    expected = [means.TRAIN_ACC, means.ACC, means.TRAIN_ACC - means.ACC]
    assert row[["train", "test", "gap"]].tolist() == pytest.approx(expected)
    assert r"\label{tab:mine:gap}" in Path("run/tables/summary.tex").read_text()
    assert said("run", "--show", "summary", "--show", "gap").count("ACC gap") == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_file_that_adds_a_measure_merges(folds, step):
    sources = ["run", extra(folds, "FAIR")][::step]
    table = sheet(*sources, "--baseline", f"extra:{STUMP}", "--algorithm", f"run:{TREE}")
    rows = table.loc[TREE].set_index("metric")
    assert rows.loc["FAIR"].tolist() == rows.loc["ACC"].tolist()
    assert f"FAIR of {STUMP}, {TREE} is from extra." in said(*sources)


def test_a_measure_from_other_folds_merges_with_a_warning(folds):
    assert "numbers other folds" not in said("run", extra(folds, "FAIR"))
    assert "numbers other folds" in said("run", extra(folds.assign(fold=folds.fold + 5), "FAIR"))


def test_runs_that_measure_otherwise_are_told_apart():
    shutil.copytree("run", "other")
    manifest = json.loads(Path("other/run.json").read_text())
    manifest["config"] |= {"measure_on": "train", "count_default_rule": False}
    Path("other/run.json").write_text(json.dumps(manifest))
    both = said("run", "other", "--algorithm", f"other:{TREE}")
    assert f"The scores of other:{TREE} are on the training rows" in both
    assert "differ in count_default_rule: SIZE." in both
    assert "training rows (" not in said("other", "--metric", "SIZE")
    for source, is_other in (("run", False), ("other", True), ("other/folds.csv", True)):
        said(source, "--metric", "ACC", "--algorithm", "tree", "--curve", "size.svg")
        picture = Path("size.svg").read_text()
        assert ("The scores are on the training rows" in picture) == is_other
        assert ("SIZE counts" in picture) != is_other


def test_a_file_fills_in_a_size_and_its_folds_pair_only_when_vouched_for(folds):
    sources = "run", extra(folds, "SIZE", [BAYES]), "--metric", "SIZE"
    assert pd.isna(sheet(*sources).loc[BAYES, "sig_losses"])
    assert sheet(*sources, "--same-folds").loc[BAYES, "sig_losses"] >= 0


def test_an_added_measure_is_not_tested_where_the_runs_splits_forbid_it(folds):
    manifest = json.loads(Path("run/run.json").read_text())
    split = {"description": "by time", "splits": 2, "test_train_ratio": 1, "no_fold_test": "time"}
    for record in manifest["datasets"].values():
        record |= {"roles": {"time": "day"}, "split": split}
    Path("run/run.json").write_text(json.dumps(manifest))
    assert sheet("run", extra(folds, "FAIR"), "--metric", "FAIR").sig_wins.isna().all()


def test_the_same_measure_and_published_figures_stay_apart(folds):
    assert {f"run:{TREE}", f"extra:{TREE}"} <= set(sheet("run", extra(folds, "ACC")).index)
    curve = sheet("run", "extra.csv", "--metric", "ACC", "--show", "curve")
    assert set(curve.line) == {"run:tree", "bayes", *[f"extra:tree[max_depth={d}]" for d in (1, 3)]}
    Path("own.csv").write_text("dataset,algorithm,metric,value\niris,cn2,FAIR,1\n")
    assert {"own:cn2", "published:cn2"} <= set(sheet("own.csv", "published:apriori-sd").index)


def test_a_curve_has_the_runs_means_and_replaces_only_its_own_file(folds):
    options = "run", "--metric", "ACC", "--algorithm", "tree", "--curve", "size.svg"
    table = sheet(*options, "--show", "curve")
    means = folds.groupby(["metric", "algorithm"]).value.mean()
    assert len(table) == 4
    assert table.x.tolist() == pytest.approx(means["SIZE"][table.index].tolist())
    assert table["mean"].tolist() == pytest.approx(means["ACC"][table.index].tolist())
    assert "label noise 0.2" in Path("size.svg").read_text()
    Path("size.svg").write_text("mine")
    sheet(*options, "--show", "curve")
    assert Path("size.old.svg").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--curve a.svg", "Choose it with --metric"),
        ("--curve a.svg --metric ACC --against CONDITIONS", "which refits nothing"),
        ("--curve a.svg --metric ACC --against train_size", "List its values in the config"),
        ("--curve a.svg --metric ACC --against max_dept", "max_depth"),
        ("--curve a.svg --metric SIZE", "needs a measure to set against SIZE"),
        ("--against SIZE", "goes with --curve"),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, message):
    assert message in said("run", *options.split(), status=2)
    assert not Path("a.svg").exists()


def test_the_report_draws_size_and_each_axis():
    command("report", "run")
    page = Path("run/report.html").read_text(encoding="utf-8")
    for title in ("Size against ACC", "ACC against label noise", "Training against test scores"):
        assert f"<h3>{title}</h3>" in page
    assert "against training size" not in page
