import io

import pandas as pd
import pytest

from rulelab.comparison.scores import scores_frame
from rulelab.comparison.study import Study
from rulelab.reports.tables.run import run_tables


def tables(values, metric="AUC", **facts):
    """`values` maps (data set, algorithm) to the value on each fold."""
    rows = [
        (dataset, algorithm, 0, fold, metric, value)
        for (dataset, algorithm), folds in values.items()
        for fold, value in enumerate(folds)
    ]
    text, files = run_tables(Study.of(scores_frame(rows), **facts))
    sheet = pd.read_csv(io.StringIO(files[f"tables/{metric}.csv"]), index_col=0)
    return " ".join(text.split()), sheet, files


GRID = {
    ("x", "a"): [70, 72, 74],
    ("x", "b"): [80, 83, 84],
    ("y", "a"): [60, 61, 62],
    ("y", "b"): [62, 60, 58],
}


def test_the_papers_form_in_three_formats():
    text, _, files = tables(GRID, dataset_test="paired-t")
    assert "x 72.00 ± 2.00 ↑ 82.33 ± 2.08 y 61.00 ± 1.00 60.00 ± 2.00" in text
    assert (
        "average 66.50 ± 7.78 71.17 ± 15.79 p 0.561 win/loss/draw 1/1/0 sig. win/loss 1/0" in text
    )
    assert "corrected resampled t-test over folds at 0.05" in text
    assert "paired t-test over the means of 2 data sets" in text
    assert "**↑ 82.33 ± 2.08**" in files["tables/AUC.md"]
    names = {f"tables/{name}.{end}" for name in ("AUC", "summary") for end in ("md", "csv", "tex")}
    assert set(files) == names


def test_an_arrow_means_better_not_larger():
    _, sheet, _ = tables(GRID, "SIZE")
    assert sheet.loc["x", "b mark"] == "worse"
    assert sheet.loc[["sig_wins", "sig_losses"], "b"].tolist() == [0, 1]


@pytest.mark.parametrize(("fold_test", "wins"), [("paired-t", 1), ("corrected-t", 0)])
def test_the_fold_test_decides_the_arrows(fold_test, wins):
    _, sheet, _ = tables({("x", "a"): [0, 0, 0], ("x", "b"): [2, 3, 4]}, fold_test=fold_test)
    assert sheet.loc["sig_wins", "b"] == wins


def test_failures_and_absent_data_are_marked_and_never_averaged():
    values = GRID | {("z", "a"): [10, 10, 10], ("z", "b"): [99, 99]}
    text, sheet, _ = tables(values, failed=[("z", "b")], not_run=["w"])
    assert sheet.loc[["z", "w"], "b mark"].tolist() == ["failed", "not run"]
    assert sheet.loc["average", ["a", "b"]].tolist() == pytest.approx([66.5, 71.1667], abs=1e-4)
    assert sheet.loc[["wins", "losses"], "b"].tolist() == [1, 1]
    assert "The average is over 2 data sets: those with no gaps" in text
    assert "left out of every average and test: b on z. Not run: w." in text


def test_a_run_in_which_everything_failed():
    text, sheet, _ = tables({}, metrics=["AUC"], failed=[("x", "a")])
    assert sheet.loc["x", "a mark"] == "failed"
    assert "left out of every average and test: a on x" in text


def test_undefined_folds_are_left_out_with_a_note():
    text, sheet, _ = tables(GRID | {("y", "a"): [60, None, 64], ("y", "b"): [None] * 3})
    assert sheet.loc["y", ["a", "b mark"]].tolist() == [62, "undefined"]
    assert "Undefined values of AUC are left out of the means: a, b on y" in text


def test_a_learner_without_rules_does_not_empty_the_average():
    values = GRID | {(name, "forest"): [None] * 3 for name in "xy"}
    text, sheet, _ = tables(values, "SIZE")
    assert sheet.loc["average", "a"] == 66.5
    assert "SIZE has no value for forest" in text
    text, sheet, _ = tables(values, "SIZE", baseline="forest")
    assert sheet.loc["average", "a"] == 66.5
    assert "the baseline has no value" in text


def test_auc_is_also_averaged_over_two_class_sets_when_there_are_both_kinds():
    assert tables(GRID, two_class=["y"])[1].loc["average, two-class", "b"] == 60
    assert "average, two-class" not in tables(GRID, two_class=["x", "y"])[1].index
    assert "average, two-class" not in tables(GRID, "ACC", two_class=["y"])[1].index
