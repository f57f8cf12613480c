import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from rulelab import SVM, RulelabWarning, SVMRules, load_dataset
from rulelab.data.task import Task
from tests.learners.planted import planted_table
from tests.tables import in_canonical_order, mixed_table


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("params", [{}, {"kernel": "linear", "C": 0.01}, {"gamma": 0.5}])
def test_predicts_what_a_plain_machine_does(params):
    X, y = load_dataset("wine")
    X = X.iloc[:, :4]
    plain = SVC(break_ties=True, **params).fit(scale(X), y)
    assert list(SVM(**params).fit(X, y).predict(X)) == list(plain.predict(scale(X)))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_a_column_of_many_values_gives_the_same_machine(kernel):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"far": rng.normal(1e9, size=400), "zip": rng.integers(60, size=400)})
    y = X.far - 1e9 + X.zip % 2 + rng.normal(size=400) > 0.5
    X["zip"] = "z" + X.zip.astype(str)
    matrix = scale(pd.get_dummies(X.assign(far=X.far - 1e9)).astype(float))
    model = SVM(kernel=kernel).fit(X, y)
    scores = model.machine_.calibrated_classifiers_[0].estimator.decision_function
    plain = SVC(kernel=kernel).fit(matrix, y).decision_function(matrix)
    assert scores(model.encoder_.transform(X)) == pytest.approx(plain, abs=0.01)


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    truth = 1 / (1 + np.exp(-2 * x))
    model = SVM(kernel="linear").fit(x[:, None], rng.random(1000) < truth)
    assert model.predict_proba(x[:, None])[:, 1] == pytest.approx(truth, abs=0.07)


def test_a_large_table_is_sampled_without_losing_a_class():
    X, y = mixed_table()
    y[0] = "once"
    with pytest.warns(RulelabWarning, match="of the 300 rows; raise max_rows"):
        model = SVM(max_rows=150).fit(X, y)
    assert model.predict_proba(X).shape == (300, 3)
    assert model.score(X, y) > 0.75


def test_support_vectors_carry_the_machines_labels():
    X, y = in_canonical_order(*load_dataset("diabetes"))
    plain = SVC().fit(scale(X), y)
    rows = np.sort(plain.support_)
    vectors = next(SVM().relabelled(Task.of(X, y)))
    assert np.array_equal(vectors.table.columns[X.columns[1]].numbers, X.iloc[rows, 1])
    assert list(vectors.target.series) == list(plain.predict(scale(X)[rows])) != list(y[rows])


def test_rules_see_through_noise_that_the_machine_ignores():
    model = SVMRules().fit(*planted_table(noise=0.1))
    assert model.score(*planted_table(noise=0)) > 0.97


def test_all_rows_serve_where_support_vectors_are_too_few():
    X, y = pd.DataFrame({"n": [*range(10), *range(30, 50)]}), ["low"] * 10 + ["high"] * 20
    assert next(SVM(kernel="linear", C=100).relabelled(Task.of(X, y))).n_rows == 2
    assert SVMRules(kernel="linear", C=100).fit(X, y).score(X, y) == 1


def test_a_machine_that_always_answers_alike_gives_no_rules():
    X, y = pd.DataFrame({"n": np.arange(60)}), np.arange(60) % 5 == 0
    with pytest.warns(RulelabWarning, match="found no rule"):
        model = SVMRules(C=0.01).fit(X, y)
    assert model.predict_proba(X)[:, 1] == pytest.approx(0.2)


def test_with_groups_it_is_not_sure_of_patients_that_it_never_saw():
    random = np.random.default_rng(0)
    patient = np.arange(80).repeat(10)
    X = random.normal(size=(80, 6))[patient] + random.normal(size=(800, 6)) / 20
    y = random.integers(2, size=80)[patient]
    seen = patient < 50
    by_rows, by_groups = (
        log_loss(y[~seen], SVM().fit(X[seen], y[seen], groups=groups).predict_proba(X[~seen]))
        for groups in (None, patient[seen])
    )
    assert by_groups < 0.8 < by_rows  # guessing costs ln 2
