import numpy as np
import pandas as pd
import pytest

from rulelab.data.catalogue import find_dataset
from rulelab.data.folds import Fold
from rulelab.data.task import Role
from rulelab.experiments.execution.axes import training_rows
from rulelab.experiments.folder import ResultFolder
from rulelab.reports.html.run import run_report
from tests.experiments.lab import TREE

IRIS = find_dataset("iris").task()
FOLD = Fold(0, 0, train=np.arange(150)[np.arange(150) % 5 > 0], test=np.arange(0, 150, 5))


def test_noise_changes_exactly_its_share_and_less_is_part_of_more():
    clean = IRIS.take(FOLD.train).y
    less, more = (training_rows(IRIS, FOLD, {"label_noise": n}, 0).y for n in (0.1, 0.5))
    assert [(less != clean).sum(), (more != clean).sum()] == [12, 60]
    assert (less == more)[less != clean].all()
    assert len(set(zip(clean, more, strict=True))) == 9


def test_samples_are_stratified_and_nested():
    samples = [training_rows(IRIS, FOLD, {"train_size": s}, 0) for s in (0.001, 0.25, 0.5, 1)]
    assert [set(train.target.counts) for train in samples] == [{1}, {10}, {20}, {40}]
    rows = [set(train.places) for train in samples]
    assert rows[0] < rows[1] < rows[2] < rows[3] == set(FOLD.train)
    pd.testing.assert_frame_equal(samples[1].X, IRIS.take(samples[1].places).X)


def test_a_sample_takes_whole_groups():
    grouped = IRIS.with_roles(group=Role("g", np.arange(150) // 5))
    sizes = pd.Series(training_rows(grouped, FOLD, {"train_size": 0.2}, 0).groups).value_counts()
    assert sizes.tolist() == [4] * 6


def test_axes_label_the_algorithms_and_spare_the_test_rows(lab):
    usual = {
        "algorithms": [lab.probe(), TREE | {"grid": {"max_depth": [None]}}],
        "baseline": "probe",
    }
    lab.configure(**usual, metrics=["ACC", "TRAIN_ACC"])
    lab.run()
    lab.configure(**usual, metrics=["ACC", "TRAIN_ACC"], label_noise=[0, 0.4], train_size=1)
    lab.run()
    results, noisy = ResultFolder(lab.out), "tree[max_depth=null,label_noise=0.4,train_size=1]"
    assert results.manifest.timings.cells_computed == 8  # the neutral point is the plain run
    assert results.manifest.baseline == "probe[label_noise=0,train_size=1]"
    answers = results.predictions("iris", noisy)
    assert answers["actual"].tolist() == IRIS.target.series[answers["row"]].tolist()
    means = results.scores.groupby(["algorithm", "metric"])["value"].mean()[noisy]
    assert means["TRAIN_ACC"] > 95 > 75 > means["ACC"]  # it learned the noise by heart


@pytest.mark.parametrize("axis", [{"label_noise": [0, 10]}, {"train_size": 0}, {"train_size": 100}])
def test_an_axis_holds_shares(lab, axis):
    lab.configure(**axis)
    assert f"{next(iter(axis))} entry" in lab.run(status=2).stderr


def test_the_report_counts_a_crowd_that_ties(lab):
    stump = {"name": "cart", "max_leaf_nodes": 2}
    lab.configure(algorithms=[stump], metrics=["ACC", "SIZE"], train_size=[0.4, 0.6, 0.8, 1])
    lab.run()
    page = run_report(ResultFolder(lab.out))
    assert "come from <strong>cart[train_size=0.4]</strong> and 3 others." in page
