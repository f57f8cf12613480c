"""What every learner promises. A new entry in the registry is held to all of it."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

import rulelab
from rulelab.data import memo
from rulelab.learners.registry import LEARNERS, learner_class
from tests.tables import mixed_table, recount

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")

VARIANTS = {name: (name, {}) for name in LEARNERS} | {
    "apriori-c-per-class": ("apriori-c", {"selection": "best-per-class"}),
    "apriori-sd-searching": ("apriori-sd", {"search": "bound", "minimal": False, "stop": "gain"}),
    "cn2-ordered": ("cn2", {"ordered": True}),
}
every_learner = pytest.mark.parametrize("name", VARIANTS)
every_rule_learner = pytest.mark.parametrize("name", [name for name in VARIANTS if name != "svm"])

# These keep the names that scikit-learn's tree and `discover` give to their limits.
OWN_NAMES = {
    "cart": {"max_length": "max_depth", "max_rules": "max_leaf_nodes"},
    "discover": {"max_rules": "top"},
}
WEIGHTED = ("svm", "scorecard", "cart", "discover")
EXPECTED_FAILURES = {
    name: {"check_sample_weight_equivalence_on_dense_data": "a repeated row is held out by itself"}
    for name in WEIGHTED
} | {"cart": {"check_sample_weight_equivalence_on_dense_data": "a leaf's least size is in rows"}}


def make(name, **params):
    algorithm, fixed = VARIANTS[name]
    return learner_class(algorithm)(**fixed | {own(name, k): v for k, v in params.items()})


def own(name, parameter):
    return OWN_NAMES.get(name, {}).get(parameter, parameter)


def columns_used(model):
    return {condition.column for rule in model.rules_ for condition in rule.conditions}


@pytest.fixture(scope="module")
def table():
    return mixed_table()


@pytest.mark.parametrize("name", LEARNERS)
def test_scikit_learns_own_checks(name):
    check_estimator(make(name), expected_failed_checks=EXPECTED_FAILURES.get(name), on_skip=None)


@every_learner
def test_works_in_a_pipeline_and_a_grid_search(name, table):
    learner = make(name)
    key, values = (own(name, "max_length"), [1, 2]) if name != "svm" else ("random_state", [0, 1])
    pipeline = make_pipeline(FunctionTransformer(), learner)
    grid = {f"{pipeline.steps[-1][0]}__{key}": values}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise")
    assert search.fit(*table).best_score_ > 0.65


@pytest.mark.parametrize("name", LEARNERS)
def test_weights_are_used_or_refused(name, table):
    assert has_fit_parameter(make(name), "sample_weight") == (name in WEIGHTED)
    if name not in WEIGHTED:
        with pytest.raises(rulelab.InputError, match="cannot use row weights"):
            make(name).fit(*table, sample_weight=np.ones(300))
        with pytest.raises(TypeError, match="sample_wieght"):
            make(name).fit(*table, sample_wieght=np.ones(300))


@pytest.mark.parametrize("name", WEIGHTED)
@pytest.mark.parametrize("heavy", ["a", "b"])
def test_the_heavy_rows_decide_and_the_unit_of_weight_does_not(name, heavy):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 3)).round(2), columns=list("abc"))
    follows = rng.choice(["a", "b"], 600)
    y = np.where(follows == "a", X["a"], X["b"]) + rng.normal(0, 0.3, 600) > 0
    weights = np.where(follows == heavy, 1, 1 / 64)
    chances = make(name).fit(X, y, sample_weight=weights).predict_proba(X)
    assert np.mean((chances[:, 1] > 0.5) == (X[heavy] > 0)) > 0.9
    scaled = make(name).fit(X, y, sample_weight=1024 * weights).predict_proba(X)
    assert np.allclose(scaled, chances)


@pytest.mark.parametrize("name", WEIGHTED)
def test_a_row_of_no_weight_is_as_good_as_absent(name):
    X, y = mixed_table(classes=("low", "mid", "high"))
    kept = np.arange(300) % 4 > 0
    weighted = make(name).fit(X, y, sample_weight=3 * kept)
    assert np.allclose(weighted.predict_proba(X), make(name).fit(X[kept], y[kept]).predict_proba(X))
    without_mid = make(name).fit(X, y, sample_weight=y != "mid")
    assert set(without_mid.predict(X)) == {"low", "high"}


@every_learner
def test_no_parameter_hides_a_method(name):
    assert not set(make(name).get_params()) & {*dir(BaseEstimator), *dir(rulelab.RuleLearner)}


@every_learner
def test_the_same_seed_and_a_pickle_give_the_same_model(name, table):
    X, y = table
    first = make(name).fit(X, y)
    memo.forget()
    for other in (make(name).fit(X, y), pickle.loads(pickle.dumps(first))):
        assert getattr(other, "rules_", None) == getattr(first, "rules_", None)
        assert np.array_equal(other.predict_proba(X), first.predict_proba(X))


@every_rule_learner
@pytest.mark.parametrize("classes", [("stay", "leave"), ("low", "mid", "high")])
def test_counts_equal_a_recount_and_no_condition_is_idle(name, classes):
    X, y = mixed_table(classes=classes)
    model = make(name).fit(X, y).rules_
    frame, covers = model.to_frame(), model.covers(X)
    assert len(frame) == len(model) > 0
    for index, rule in enumerate(model):
        covered = recount(rule.conditions, X)
        assert np.array_equal(covers[:, index], covered)
        favoured = {rule.label} if (rule.weight or 0) >= 0 else {*classes} - {rule.label}
        expected = [
            min(favoured) if len(favoured) == 1 else f"not {rule.label}",
            len(rule.conditions),
            covered.sum(),
            y[covered].isin(favoured).sum(),
        ]
        assert frame.loc[index, ["class", "length", "rows", "correct"]].tolist() == expected
        # A leaf keeps every test on its path, or it would take new rows from other leaves.
        for place in range(len(rule.conditions) if name != "cart" else 0):
            others = rule.conditions[:place] + rule.conditions[place + 1 :]
            assert recount(others, X).sum() > covered.sum(), rule
    twins = {(rule.label, covers[:, index].tobytes()) for index, rule in enumerate(model)}
    assert len(twins) == len(model)


@every_rule_learner
@pytest.mark.parametrize(("max_length", "max_rules"), [(1, 3), (2, 1), (2, 2)])
def test_limits_are_respected(name, max_length, max_rules, table):
    max_rules = max(max_rules, 2) if name == "cart" else max_rules  # a split makes two leaves
    frame = make(name, max_length=max_length, max_rules=max_rules).fit(*table).rules_.to_frame()
    per_class = name == "apriori-c-per-class"
    assert 0 < (frame["class"].value_counts().max() if per_class else len(frame)) <= max_rules
    assert frame["length"].max() <= max_length


@every_learner
def test_every_parameter_is_checked_before_any_data(name):
    for key in set(make(name).get_params()) - {"positive"}:
        with pytest.raises(rulelab.InputError, match=key):
            make(name, **{key: -7.5}).check_params()


@every_rule_learner
def test_a_misspelt_parameter_gets_the_nearest_name(name):
    meant = own(name, "max_length")
    with pytest.raises(rulelab.InputError, match=f"Did you mean '{meant}'"):
        make(name).set_params(**{meant.replace("th", "ht"): 2})


@pytest.mark.parametrize(
    "name", ["apriori-sd", "prie", "cn2-sd", "subgroup-miner", "scorecard", "discover"]
)
def test_positive_names_the_class_or_is_refused(name, table):
    model = make(name, positive="stay").fit(*table)
    assert {rule.label for rule in model.rules_} == {"stay"}
    with pytest.raises(rulelab.InputError, match=r"'stays'.*leave, stay"):
        make(name, positive="stays").fit(*table)


@every_rule_learner
def test_constant_twin_and_identifier_columns_stay_out(name):
    a = np.tile(["u", "v", "w", "w"], 20)
    X = pd.DataFrame({"same": "k", "one": 1.0, "id": [f"r{n}" for n in range(80)], "a": a})
    X["b"] = np.where(np.arange(80) % 4 == 3, "other", "wide")
    with pytest.warns(rulelab.RulelabWarning, match="left out id"):
        model = make(name).fit(X, a == "u")
    assert "a" in columns_used(model) <= {"a", "b"}
    assert not any({"a = u", "b = wide"} <= set(map(str, r.conditions)) for r in model.rules_)


@every_rule_learner
def test_identical_columns_do_not_blow_up(name):
    X = pd.DataFrame({f"c{n}": ["t", "f"] * 10 for n in range(40)})
    known = make(name).get_params()
    longest = 40 if name == "discover" else None
    params = {"max_length": longest} | ({"min_support": 0.05} if "min_support" in known else {})
    model = make(name, **params).fit(X, ["yes", "no"] * 9 + ["no", "yes"])
    assert all(len(rule.conditions) == 1 for rule in model.rules_)


@every_rule_learner
def test_a_class_has_rules_or_is_named(name):
    X = pd.DataFrame({"a": ["u"] * 40 + ["v"] * 8 + ["u", "v"]})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = make(name).fit(X, ["big"] * 40 + ["small"] * 8 + ["tiny"] * 2)
    named = " ".join(str(warning.message) for warning in caught)
    assert "tiny" in named or "tiny" in {rule.label for rule in model.rules_}


@every_learner
@pytest.mark.parametrize("classes", [("stay", "leave"), (True, False), (3, 7)])
def test_predictions_are_the_users_own_labels(name, classes):
    X, y = mixed_table(120, classes)
    predictions = make(name).fit(X, y).predict(X).tolist()
    assert set(predictions) == set(classes)
    assert {type(label) for label in predictions} == {type(classes[0])}


@every_learner
def test_rows_without_a_class_are_left_out(name, table):
    X, y = table
    gaps = y.mask(y.index % 10 == 0)
    with pytest.warns(rulelab.RulelabWarning, match=r"30 row\(s\) with no class"):
        model = make(name).fit(X, gaps)
    clean = make(name).fit(X[gaps.notna()], gaps.dropna())
    assert np.array_equal(model.predict_proba(X), clean.predict_proba(X))


@every_learner
def test_predict_is_the_most_probable_class_on_noise(name):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (200, 5)), rng.random(200) < 0.3
    model = make(name).fit(X, y)
    probabilities = model.predict_proba(X)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert probabilities.min() >= 0
    assert np.array_equal(model.predict(X), model.classes_[probabilities.argmax(axis=1)])


@every_learner
def test_new_and_missing_values_at_prediction(name, table):
    X, y = table
    model = make(name).fit(X, y)
    new = X.head(2).assign(plan="gold", spend=np.nan, online=None, joined=pd.NaT, tags=None)
    new["age"] = [-5, 999]
    assert np.allclose(model.predict_proba(new[new.columns[::-1]]).sum(axis=1), 1)
    for index, rule in enumerate(getattr(model, "rules_", ())):
        assert np.array_equal(model.rules_.covers(new)[:, index], recount(rule.conditions, new))


@every_learner
def test_pandas_types_give_the_same_model(name, table):
    X, y = table
    plain = make(name).fit(X.astype({"plan": object}), y.to_numpy(object))
    shuffled = pd.CategoricalDtype(["pro", "unused", "basic", "plus"])
    for types in ({"plan": shuffled, "age": "Int64"}, {"plan": "string", "online": "boolean"}):
        typed = make(name).fit(X.astype(types), y.astype("category"))
        assert getattr(typed, "rules_", None) == getattr(plain, "rules_", None)
        assert np.array_equal(typed.predict_proba(X.astype(types)), plain.predict_proba(X))


@every_learner
@pytest.mark.parametrize(
    ("X", "y"),
    [
        (pd.DataFrame({"a": list("uvuv"), "n": [1, 2, 3, 4]}), ["only"] * 4),
        (pd.DataFrame({"gone": [np.nan] * 6, "same": "k"}), ["x"] * 4 + ["y"] * 2),
        (pd.DataFrame({"id": [f"r{n}" for n in range(12)]}), ["x"] * 8 + ["y"] * 4),
    ],
    ids=["one class", "nothing varies", "no usable column"],
)
def test_with_nothing_to_learn_the_commonest_class_is_predicted(name, X, y):
    model = make(name).fit(X, y)
    assert set(model.predict(X)) == {y[0]}
    assert len(getattr(model, "rules_", ())) == 0


@every_rule_learner
def test_infinite_values_are_ordered_like_any_other(name):
    X = pd.DataFrame({"ratio": [-np.inf, 1.0, 2.0, np.inf] * 20})
    y = ["x", "x", "x", "y"] * 20
    assert make(name).fit(X, y).predict(X).tolist() == y
