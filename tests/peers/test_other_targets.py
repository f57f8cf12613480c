"""Other packages' regressors and survival models in a run, from bare entries."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from rulelab.errors import InputError
from tests.experiments.fits import PIPELINE
from tests.experiments.outcomes import DAYS, PRICE, by_fold, ran, write_table

# A run first tries a module that is not yet loaded in a process of its own, once for each class.
for module in ["imodels", "lightgbm", "xgboost", "sksurv.ensemble", "sksurv.svm", "sksurv.tree"]:
    import_module(module)

pytestmark = pytest.mark.filterwarnings("ignore")

COX, AFT = "sksurv.linear_model.CoxPHSurvivalAnalysis", "sksurv.linear_model.IPCRidge"
BOOSTING = {"name": "sksurv.ensemble.GradientBoostingSurvivalAnalysis", "n_estimators": 10}
SEARCH = {"name": "sklearn.model_selection.GridSearchCV", "param_grid": {"alpha": [1]}, "cv": 2}
SCALER = "sklearn.preprocessing.StandardScaler"
WITH_CURVES = {
    "cox": {"name": COX},
    "coxnet": {"name": "sksurv.linear_model.CoxnetSurvivalAnalysis", "n_alphas": 5},
    "forest": {"name": "sksurv.ensemble.RandomSurvivalForest", "n_estimators": 10},
    "tree": {"name": "sksurv.tree.SurvivalTree", "max_depth": 2},
    "boosting": BOOSTING,
    "scaled cox": {"name": PIPELINE, "steps": [SCALER, COX]},
    "searched cox": SEARCH | {"estimator": COX},
}
RANKING = {
    "svm": {"name": "sksurv.svm.FastSurvivalSVM"},
    "naive svm": {"name": "sksurv.svm.NaiveSurvivalSVM"},
    # These predict a time.
    "svm of times": {"name": "sksurv.svm.FastSurvivalSVM", "rank_ratio": 0.5},
    "boosting of times": BOOSTING | {"loss": "ipcwls"},
    "scaled aft": {"name": PIPELINE, "steps": [SCALER, AFT]},
    "searched aft": SEARCH | {"estimator": AFT},
}


def test_survival_models_rank_the_right_way_and_cox_is_as_called_directly(tmp_path):
    table, entries = write_table(tmp_path), WITH_CURVES | RANKING
    results = ran(tmp_path, DAYS, [entry | {"label": name} for name, entry in entries.items()])
    for name in entries:
        assert by_fold(results, name, "CINDEX").mean() > 60, name
        assert (by_fold(results, name, "IBS") < 0.3).all() == (name in WITH_CURVES), name
    assert [*by_fold(results, "tree", "SIZE")] == [5, 5, 5]

    said = results.predictions("t", "cox").query("fold == 0")
    X = pd.get_dummies(table[["size", "colour", "noise"]], drop_first=True, dtype=float)
    X = X.fillna(X.drop(index=said.row).median())
    train = table.drop(index=said.row)
    cox = CoxPHSurvivalAnalysis().fit(X.loc[train.index], Surv.from_arrays(train.died, train.days))
    index = concordance_index_censored(said.event, said.time, cox.predict(X.loc[said.row]))[0]
    assert by_fold(results, "cox", "CINDEX")[0] == pytest.approx(100 * index)
    horizon = results.manifest.datasets["t"].horizon
    risks = [1 - curve(horizon) for curve in cox.predict_survival_function(X.loc[said.row])]
    assert np.allclose(said.iloc[:, -1], risks, atol=1e-4)


def test_regressors_of_other_packages(tmp_path):
    write_table(tmp_path)
    names = ["lightgbm.LGBMRegressor", "xgboost.XGBRegressor", "imodels.FIGSRegressor"]
    small = [{"n_estimators": 30}, {"max_depth": 1, "n_estimators": 30}, {"max_rules": 4}]
    entries = [{"name": name, **params} for name, params in zip(names, small, strict=True)]
    results = ran(tmp_path, PRICE | {"weight": "w"}, entries)
    assert all(by_fold(results, name, "R2").mean() > 30 for name in names)
    assert (by_fold(results, names[-1], "CONDITIONS") > 2).all()


@pytest.mark.parametrize(
    ("dataset", "name", "message"),
    [
        (PRICE, AFT, "is a survival model"),
        ("iris", "sksurv.svm.NaiveSurvivalSVM", "is a survival model"),
        ("iris", "imodels.FIGSRegressor", "is a regressor"),
        (PRICE, "imodels.FIGSClassifier", "is a classifier"),
        (DAYS, "xgboost.XGBRegressor", "is a regressor"),
    ],
)
def test_one_for_another_target_is_refused(tmp_path, dataset, name, message):
    write_table(tmp_path)
    with pytest.raises(InputError, match=message):
        ran(tmp_path, dataset, name)
