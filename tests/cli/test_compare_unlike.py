"""compare makes no test across scores that were taken in different ways."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from rulelab import load_dataset
from tests.shell import run, table

MEASURES = {"ACC", "F1", "RECALL", "COV", "SIZE", "CONDITIONS", "OVERLAP"}
OF_THE_FIT = {"SIZE", "CONDITIONS"}
NAMES = ("haberman", "bupa", "own")
# How the second run differs, and the measures that this changes.
CHANGES = {
    "measure_on": ({"measure_on": "train"}, MEASURES - OF_THE_FIT),
    "rule_cover": ({"rule_cover": "body"}, {"COV", "OVERLAP"}),
    "count_default_rule": ({"count_default_rule": False}, {"COV", "SIZE"}),
    "positive": (
        {"datasets": [{"path": f"{n}.csv", "positive": 0} for n in NAMES]},
        {"F1", "RECALL"},
    ),
    "data": ({"datasets": [{"path": f"{n}.csv", "weight": "w"} for n in NAMES]}, MEASURES),
}


def experiment(folder, label, **changes):
    usual = {
        "datasets": [{"path": f"{name}.csv", "positive": 1} for name in NAMES],
        "algorithms": [{"name": "cart", "label": label, "max_depth": 2}],
        "metrics": sorted(name.lower() for name in MEASURES),
        "validation": {"folds": 2},
    }
    Path("c.yaml").write_text(json.dumps(usual | changes))
    run("run", "c.yaml", "-o", folder, "-j", 1)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlike")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in NAMES:
            X, y = load_dataset("diabetes" if name == "own" else name)
            X.assign(w=1 + X.index % 3, y=pd.factorize(y)[0]).to_csv(f"{name}.csv", index=False)
        experiment("usual", "a")
        for name, (changes, _) in CHANGES.items():
            experiment(name, "b", **changes)
        pd.read_csv("own.csv")[:200].to_csv("own.csv", index=False)
        experiment("one-differs", "b")
    return folder


@pytest.fixture(autouse=True)
def _among_the_runs(runs, monkeypatch):
    monkeypatch.chdir(runs)


def sheet(*arguments):
    return table("compare", *arguments, "--format", "csv")


def refusal(*arguments):
    return " ".join(run("compare", *arguments, code=2).stderr.split())


@pytest.mark.parametrize("other", CHANGES)
def test_just_the_measures_that_a_setting_changes_go_untested(other):
    alike = MEASURES - CHANGES[other][1]
    rows = sheet("usual", other).query("algorithm == 'b'").set_index("metric")
    assert set(rows["mean"].dropna().index) == MEASURES
    for column in ("p", "wins", "sig_wins"):
        assert set(rows[column].dropna().index) == alike
    assert f"that differ in {other}" in " ".join(run("compare", "usual", other).stdout.split())
    for view in ("pairs", "folds") if alike else ("pairs",):
        assert set(sheet("usual", other, "--show", view)["metric"]) == alike


@pytest.mark.parametrize("second", ["measure_on/folds.csv", "data"])
@pytest.mark.parametrize(
    "view", ["--show folds", "--show bayes", "--show ranks", "--diagram a.svg", "--curve a.svg"]
)
def test_a_view_that_is_all_tests_stops(second, view):
    message = refusal("usual", second, "--metric", "ACC", "--same-folds", *view.split())
    assert f"differ in {second.partition('/')[0]}" in message
    assert not Path("a.svg").exists()


def test_unlike_scores_have_no_arrow_and_no_best():
    options = "--metric", "ACC", "--show", "scores", "--show", "summary", "--format", "latex"
    assert "textbf" in run("compare", "usual", "rule_cover", *options).stdout
    text = run("compare", "usual", "measure_on", *options).stdout
    assert "textbf" not in text
    assert "arrow" not in text


def test_one_data_set_that_differs_leaves_the_others_tested():
    both = "usual", "one-differs", "--metric", "ACC"
    assert "differ in data: ACC on own." in run("compare", *both).stdout
    assert sheet(*both).set_index("algorithm").loc["b", ["datasets", "draws"]].tolist() == [2, 2]
    assert set(sheet(*both, "--show", "folds")["dataset"]) == {"haberman", "bupa"}
    for view in ("ranks", "pairs", "curve"):
        assert set(sheet(*both, "--show", view)["datasets"]) == {2}


def test_a_scores_file_holds_test_scores(tmp_path):
    shutil.copy("usual/folds.csv", file := tmp_path / "theirs.csv")
    assert sheet("rule_cover", file, "--metric", "ACC")["draws"].max() == 3
    assert sheet("measure_on", file, "--metric", "ACC")["draws"].isna().all()


def test_a_folder_from_before_rule_cover_was_measured_by_bodies(tmp_path):
    shutil.copytree("rule_cover", old := tmp_path / "old")
    manifest = json.loads((old / "run.json").read_text())
    del manifest["config"]["rule_cover"]
    (old / "run.json").write_text(json.dumps(manifest))
    assert sheet("usual", old, "--metric", "COV")["draws"].isna().all()
    assert sheet("rule_cover", old, "--metric", "COV")["draws"].max() == 3


def test_two_functions_under_one_name_are_not_one_measure(tmp_path):
    shutil.copytree("usual", other := tmp_path / "other")
    manifest = json.loads((other / "run.json").read_text())
    manifest["measures"]["RECALL"]["source"] = "mine.recall"
    (other / "run.json").write_text(json.dumps(manifest))
    assert set(sheet("usual", other, "--show", "pairs")["metric"]) == MEASURES - {"RECALL"}
    manifest["measures"]["RECALL"]["higher_is_better"] = False
    (other / "run.json").write_text(json.dumps(manifest))
    assert "whether a higher RECALL is better" in refusal("usual", other)
