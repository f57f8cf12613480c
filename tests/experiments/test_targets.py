"""Runs on a number, and on a time to an event."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from rulelab.errors import InputError
from rulelab.experiments.config import Config
from rulelab.experiments.execution.plan import plan_experiment
from rulelab.learners.common.encoding import Encoder
from rulelab.reports.html.run import run_report
from tests.experiments.lab import Lab
from tests.experiments.outcomes import DAYS, PRICE, by_fold, ran, write_table

RIDGE = {"name": "sklearn.linear_model.Ridge", "label": "ridge"}
TREE = {"name": "sklearn.tree.DecisionTreeRegressor", "label": "tree"}
OWN = """
import numpy as np
import rulelab

@rulelab.measure(higher_is_better=False)
def worst(fold):
    return np.abs(fold.actual - fold.predicted).max()

@rulelab.measure(higher_is_better=False)
def bias(fold):
    return np.mean(fold.predicted - fold.actual)

@rulelab.measure(higher_is_better=True)
def late(fold):
    return fold.scores.iloc[fold.actual["event"], -1].mean()

class Gaps:
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 0, 1.0, np.nan)
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "own_targets.py").write_text(OWN)
    return write_table(tmp_path)


def test_a_weighted_regressor_scores_as_it_does_when_called_directly(tmp_path, table):
    weighted = PRICE | {"weight": "w"}
    results = ran(tmp_path, weighted, [RIDGE, TREE | {"tune": {"max_depth": [2, 30]}}])
    assert results.manifest.metrics == ["RMSE", "MAE", "R2", "SIZE", "CONDITIONS"]
    assert results.manifest.config["algorithms"][1]["tune"]["metric"] == "RMSE"
    assert [*by_fold(results, "tree", "SIZE")] == [5, 5, 5]  # four leaves, and the default
    X = table[["size", "colour", "noise"]]
    for fold, said in results.predictions("t", "ridge").groupby("fold"):
        train, test = table.drop(index=said.row), table.loc[said.row]
        encoder = Encoder().fit(X.loc[train.index])
        ridge = Ridge().fit(encoder.transform(X.loc[train.index]), train.price, train.w)
        predicted = ridge.predict(encoder.transform(X.loc[said.row]))
        assert np.allclose(
            said[["actual", "prediction", "weight"]].T, [test.price, predicted, test.w]
        )
        functions = {"RMSE": root_mean_squared_error, "MAE": mean_absolute_error, "R2": r2_score}
        for name, function in functions.items():
            expected = function(test.price, predicted, sample_weight=test.w)
            expected *= 100 if name == "R2" else 1
            assert by_fold(results, "ridge", name)[fold] == pytest.approx(expected)


def test_more_measures_of_a_number_refit_nothing(tmp_path, table):
    first = by_fold(ran(tmp_path, PRICE, "scorecard", metrics="MAE"), "scorecard", "MAE")
    more = [
        "neg_mean_absolute_error",
        "explained_variance",
        "own_targets.worst",
        "own_targets.bias",
    ]
    results = ran(tmp_path, PRICE, "scorecard", metrics=more)
    assert results.manifest.timings.cells_computed == 0
    assert by_fold(results, "scorecard", more[0].upper()) == pytest.approx(-first)
    said = results.predictions("t", "scorecard")
    errors = (said.prediction - said.actual).groupby(said.fold)
    assert by_fold(results, "scorecard", "WORST") == pytest.approx(
        errors.agg(lambda e: e.abs().max())
    )
    is_one_sided = np.ptp(np.sign(errors.mean())) == 0
    assert [m.has_units for m in results.study.measures] == [True, False, True, is_one_sided]
    rules = results.rules("t", "scorecard")
    assert rules.weight.abs().max() > 100
    assert rules.n.between(1, 50).any()


def test_a_time_to_an_event_is_stored_whole_and_its_horizon_is_part_of_the_key(tmp_path, table):
    results = ran(tmp_path, DAYS | {"at": "100,400"}, "scorecard")
    assert results.manifest.metrics == ["CINDEX", "IBS", "SIZE", "CONDITIONS"]
    said = results.predictions("t", "scorecard")
    assert (said[["time", "event"]].to_numpy() == table.loc[said.row, ["days", "died"]]).all().all()
    own = said[said.fold == 0]
    time, event, risk = (own[name].to_numpy()[:, None] for name in ("time", "event", "prediction"))
    is_earlier = event & ((time < time.T) | ((time == time.T) & ~event.T))
    concordance = (np.sign(risk - risk.T)[is_earlier].mean() + 1) / 2
    assert concordance > 0.6
    assert by_fold(results, "scorecard", "CINDEX")[0] == pytest.approx(100 * concordance)
    page = run_report(results)
    assert "ROC" not in page
    assert "<pre" in page

    again = ran(tmp_path, DAYS | {"at": [400]}, "scorecard", metrics="own_targets.late")
    assert again.manifest.timings.cells_computed == 0
    expected = said[said.event].groupby("fold").risk_400.mean()
    assert by_fold(again, "scorecard", "LATE") == pytest.approx(expected)
    assert ran(tmp_path, DAYS | {"at": 200}, "scorecard").manifest.timings.cells_computed == 3


def test_a_card_in_a_pipeline_suits_the_target_and_axes_apply(tmp_path, table):
    piped = {"name": "sklearn.pipeline.Pipeline", "label": "piped", "steps": ["scorecard"]}
    results = ran(tmp_path, DAYS, ["scorecard", piped], label_noise=[0, 0.9], train_size=0.9)
    clean, noisy = (f"[label_noise={noise},train_size=0.9]" for noise in (0, 0.9))
    errors = by_fold(results, "scorecard" + clean, "IBS")
    assert by_fold(results, "piped" + clean, "IBS") == pytest.approx(errors)
    assert by_fold(results, "scorecard" + noisy, "IBS").mean() > errors.mean()


def test_a_gap_in_predictions_fails_the_cell_and_a_folder_repeats(tmp_path, table):
    lab = Lab(tmp_path)
    lab.configure(datasets=[PRICE], algorithms=[RIDGE, "own_targets.Gaps"], metrics=["TRAIN_RMSE"])
    assert "predict gave nan" in lab.run(status=1).output
    lab.config = lab.out
    assert "scores equal the original's" in lab.run("--trust", status=1).output


@pytest.mark.parametrize(
    ("datasets", "settings", "message"),
    [
        (PRICE, {"algorithms": "ripper"}, r"\(ripper\): .*classes, and the target is a number"),
        (PRICE, {"algorithms": "sklearn.svm.SVC"}, "a classifier, and the target of t is a number"),
        (DAYS, {"algorithms": RIDGE}, "a regressor, and the target of t is a time to an event"),
        ("iris", {"algorithms": RIDGE}, "a regressor, and the target of iris is a class"),
        (PRICE, {"algorithms": "sklearn.cluster.KMeans"}, "is not a regressor"),
        (PRICE, {"algorithms": RIDGE | {"numbered_classes": True}}, "the target is a number"),
        (PRICE, {"metrics": "AUC"}, "AUC is for a class, and the target of t is a number"),
        (PRICE, {"metrics": "f1_macro"}, "f1_macro is for a class"),
        (DAYS, {"metrics": "TRAIN_R2"}, "R2 is for a number"),
        ("iris", {"metrics": "RMSE"}, "RMSE is for a number, and the target of iris is a class"),
        (
            PRICE,
            {"algorithms": RIDGE | {"tune": {"alpha": [1, 2], "metric": "CINDEX"}}},
            "tune: CINDEX is for a time to an event",
        ),
        ([PRICE, "iris"], {}, "one kind of target, and here it is a number in t; a class in iris"),
        ({"name": "iris", "numeric": True}, {}, "numeric: the catalogue's iris is fixed"),
        (DAYS | {"at": 5000}, {}, "past the follow-up"),
        (DAYS | {"at": "soon"}, {}, "at: write times from 0 up"),
        (DAYS | {"at": "1,825"}, {}, "at: 1,825 may be one time or two"),
    ],
)
def test_what_does_not_suit_the_target_is_refused(tmp_path, table, datasets, settings, message):
    settings = {"datasets": datasets, "algorithms": "scorecard"} | settings
    with pytest.raises(InputError, match=message):
        plan_experiment(Config.of(settings, tmp_path / "exp.yaml"))
