"""Forms of input, arguments of fit, nested estimators and sizes, on small stand-ins."""

import pickle
import re
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from rulelab.data.dataset import Dataset
from rulelab.errors import InputError, RulelabWarning
from rulelab.evaluation.prediction import predict
from rulelab.experiments.config import load_config
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.plugins.failures import cause, progress
from rulelab.experiments.plugins.forms import Form, Inputs, plain_names
from rulelab.learners.common.encoding import Encoder
from tests.experiments.fits import ONE_VS_REST, PIPELINE, awkward, expanded, fitted

pytestmark = pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")

MINE = '''
import numpy
from sklearn.tree import DecisionTreeClassifier


class Plain:
    def __init__(self, depth=3, needs="", random_state=None):
        self.depth, self.needs, self.seed = depth, needs, random_state

    def fit(self, X, y, sample_weight=None, flip=False):
        if "names" in self.needs:
            assert not set("".join(X.columns)) & set("[]<,")
        if "array" in self.needs:
            X[:, 0]
        if "numbers" in self.needs and sorted(set(y)) != list(range(len(set(y)))):
            raise ValueError("Invalid classes")
        if "two" in self.needs and len(set(y)) > 2:
            raise ValueError("Only binary classification is supported")
        if "bug" in self.needs:
            DecisionTreeClassifier(max_depth=-1).fit(X, y)  # the bug
        weight = {"bad": 5} if "labels" in self.needs else None
        self.tree = DecisionTreeClassifier(max_depth=self.depth, random_state=0)
        self.tree.set_params(class_weight=weight)
        self.classes_ = self.tree.fit(X, y[::-1] if flip else y, sample_weight).classes_
        return self

    def predict(self, X):
        return self.tree.predict(X)

    def predict_proba(self, X):
        return self.tree.predict_proba(X)


class Faulty(Plain):
    def fit(self, X, y):
        for row in X[[label == "bad" for label in y]]:
            row.no_such_method()
        return super().fit(X, y)


class Silent(Plain):
    """As imodels' boosters, it takes text classes and makes nothing of them."""

    def fit(self, X, y):
        super().fit(X, [int(label == 1) for label in y])
        if self.needs != "no classes_":
            self.classes_ = numpy.unique(y)
        return self

    def predict(self, X):
        return self.classes_[self.tree.predict(X)]

    def predict_proba(self, X):
        ones = self.tree.predict_proba(X)[:, 1:].sum(axis=1)
        return numpy.column_stack([1 - ones, ones])


class Wary(Plain):
    def fit(self, X, y):
        return super().fit(X, ["bad"] * len(y) if "bad" in list(y) else y)


class AsMet:
    """As RuleKit, it has no classes_, and may score the classes in the order of their rows."""

    def __init__(self, is_sorted=False, cut=0.5):
        self.is_sorted, self.cut = is_sorted, cut

    def fit(self, X, y):
        self.tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y)
        self.order = numpy.searchsorted(self.tree.classes_, list(dict.fromkeys(y)))

    def predict(self, X):
        return numpy.where(self.tree.predict_proba(X)[:, 0] >= self.cut, "bad", "good")

    def predict_proba(self, X):
        return self.tree.predict_proba(X)[:, sorted(self.order) if self.is_sorted else self.order]


class Seeded(Plain):
    """As BOOMER 0.12."""

    def fit(self, X, y):
        super().fit(X, y)
        if self.seed == 0:
            raise ValueError('Invalid value given for parameter "random_state"')
        return self

    def model_size(self):
        return self.seed, 0


class Drawing(Plain):
    def fit(self, X, y):
        self.depth = numpy.random.randint(1, 100)
        return super().fit(X, y)

    def model_size(self):
        return self.depth, 0


class Aimed(Plain):
    def __init__(self, positive=None, class_weight=None, needs=""):
        super().__init__(needs=needs)
        self.positive, self.class_weight = positive, class_weight

    def fit(self, X, y):
        weights = sum(self.class_weight.get(label, 0) for label in y) if self.class_weight else 0
        self.counts = sum(label == self.positive for label in y), weights
        return super().fit(X, y)

    def model_size(self):
        return self.counts


class Sized(Plain):
    rules_ = ["some", "of its own"]

    def model_size(self):
        return (self.depth, 7) if self.depth > 1 else "large"


class Keeps(Plain):
    def __init__(self, fit=None, base=None):
        self.given = fit, base


class TakesAny(Plain):
    def __init__(self, **options):
        self.options = options


class Reversed(DecisionTreeClassifier):
    def fit(self, X, y):
        return super().fit(X[:, ::-1], y)

    def predict(self, X):
        return super().predict(X[:, ::-1])

    def predict_proba(self, X):
        return super().predict_proba(X[:, ::-1])


class Subtree(DecisionTreeClassifier):
    pass
'''
TREE, SCALER = "sklearn.tree.DecisionTreeClassifier", "sklearn.preprocessing.StandardScaler"
LOGISTIC = "sklearn.linear_model.LogisticRegression"
THREE = ("bad", "fair", "good")
WEIGHTS = np.arange(240) % 5 + 0.5
TRAIN, TEST, WEIGHTED = awkward(), awkward(seed=1), awkward(weight=WEIGHTS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("others")
    (path / "others.py").write_text(MINE)
    return path


def plain(**more):
    return {"name": "others.Plain", **more}


def tree(**params):
    return DecisionTreeClassifier(max_depth=3, random_state=0, **params)


def directly(learner, train=TRAIN, test=TEST, **arguments):
    encoder = Encoder().fit(train.X)
    learner.fit(encoder.transform(train.X), train.target.series.to_numpy(), **arguments)
    return pytest.approx(learner.predict_proba(encoder.transform(test.X)))


def test_a_plugin_first_gets_an_array_and_the_labels(folder):
    model = fitted(plain(needs="array labels"), TRAIN, folder)
    assert predict(model, TEST).scores == directly(tree(class_weight={"bad": 5}))


@pytest.mark.parametrize(
    ("needs", "keys"),
    [
        ("names labels", ["named_columns"]),
        ("array numbers", ["numbered_classes"]),
        ("names numbers", ["named_columns", "numbered_classes"]),
    ],
    ids=["names", "numbers", "both"],
)
def test_one_that_refuses_them_gets_the_form_that_it_takes(folder, needs, keys):
    said = ", ".join(f"{key}: true" for key in keys)
    with pytest.warns(RulelabWarning, match=f"fitted with {said}, which"):
        found = fitted(plain(needs=needs), TRAIN, folder)
    told = fitted(plain(needs=needs, **dict.fromkeys(keys, True)), TRAIN, folder)
    expected = directly(tree(class_weight={"bad": 5} if "labels" in needs else None))
    for predicted, scores in found.answer(TEST), told.answer(TEST):
        assert scores == expected
        assert (predicted == scores.argmax(axis=1)).all()


def test_numbers_do_not_lead_a_fit_past_its_own_fault(folder):
    with pytest.raises(AttributeError, match="no_such_method"):
        fitted({"name": "others.Faulty", "named_columns": False}, TRAIN, folder)


@pytest.mark.parametrize("needs", ["", "no classes_"])
@pytest.mark.parametrize("classes", [("bad", "good"), ("0", "1")])
def test_one_that_is_silent_on_labels_gets_numbers(folder, classes, needs):
    with pytest.warns(RulelabWarning, match="numbered_classes: true.*learns nothing"):
        model = fitted({"name": "others.Silent", "needs": needs}, awkward(classes), folder)
    assert predict(model, TEST).scores == directly(tree())


def test_one_that_means_to_give_one_answer_keeps_its_labels(folder):
    model = fitted({"name": "others.Wary", "depth": 1}, TRAIN, folder)
    assert not predict(model, TEST).predicted.any()


@pytest.mark.parametrize("cut", [0.5, 0.001, 2])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_without_classes_the_scores_are_matched_to_the_predictions(folder, is_sorted, cut):
    train = TRAIN.take(np.argsort(TRAIN.target.series == "bad", kind="stable").to_numpy())
    model = fitted({"name": "others.AsMet", "is_sorted": is_sorted, "cut": cut}, train, folder)
    assert predict(model, TEST).scores == directly(tree(), train)


@pytest.mark.parametrize("is_piped", [False, True])
def test_one_that_refuses_the_runs_seed_of_0_gets_1_but_an_entrys_own_stands(folder, is_piped):
    def entry(**more):
        seeded = {"name": "others.Seeded", "needs": "numbers", **more}
        return {"name": PIPELINE, "steps": [seeded]} if is_piped else seeded

    with pytest.warns(RulelabWarning, match="fitted with"):
        assert fitted(entry(), TRAIN, folder).size == (1, 0)
    with pytest.raises(ValueError, match="random_state"):
        fitted(entry(random_state=0), TRAIN, folder)


def test_a_plain_frame_has_finite_numbers_and_on_request_ascii_labels():
    train = pd.DataFrame({"x": [1, 3, np.nan, np.inf], "a": [*"abab"], "é": [*"éüéü"]})
    train = train.assign(flag=[True, False] * 2).astype(
        dict.fromkeys(["a", "é", "flag"], "category")
    )
    train = Dataset("", train, pd.Series([*"ppqq"])).task()
    inputs = Inputs(train, None, Form(True, False), ascii_labels=True)
    given = inputs.X(replace(train, features=train.X.assign(x=[-np.inf, 2, np.nan, np.inf])))
    assert given["x"].fillna(0).tolist() == [-1, 2, 0, 5]
    assert given.iloc[:2, 1:].to_numpy().tolist() == [["a", 0, 1], ["b", 1, 0]]
    assert train.X["é"][0] == "é"


def test_failed_forms_use_up_no_random_numbers(folder):
    entry = {"name": "others.Drawing", "needs": "numbers"}
    with pytest.warns(RulelabWarning, match="fitted with"):
        found = fitted(entry, TRAIN, folder)
    assert found.size == fitted(entry | {"numbered_classes": True}, TRAIN, folder).size


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_class_that_a_parameter_names_is_numbered_too(folder, is_piped):
    train = awkward(("1", "2"))
    entry = {"name": "others.Aimed", "positive": "1", "class_weight": {1: 2}}
    entry = {"name": PIPELINE, "steps": [entry]} if is_piped else entry
    ones = (train.target.series == "1").sum()
    assert fitted(entry | {"numbered_classes": True}, train, folder).size == (ones, 2 * ones)


def test_the_data_sets_positive_reaches_a_step_but_no_flag_of_that_name(lab):
    (lab.path / "others.py").write_text(MINE)
    aimed = {"name": "others.Aimed", "label": "last"}
    entries = {
        "a step": {"name": PIPELINE, "steps": [SCALER, {"name": PIPELINE, "steps": [aimed]}]},
        "b tuned": {"name": PIPELINE, "steps": [aimed], "tune": {"last": [aimed], "folds": 2}},
        "c told": {"name": PIPELINE, "steps": [aimed | {"positive": None}]},
        "d ridge": {"name": "sklearn.linear_model.RidgeClassifier"},
    }
    lab.configure(
        datasets=[{"name": "iris", "positive": "Iris-setosa"}],
        algorithms=[entry | {"label": label} for label, entry in entries.items()],
        **{"metrics": ["SIZE"], "validation": {"holdout": 0.2}, "count_default_rule": False},
    )
    lab.run()
    assert pd.read_csv(lab.out / "folds.csv")["value"].tolist()[:3] == [40, 40, 0]


def test_false_forbids_a_form(folder):
    with pytest.raises(ValueError, match="Invalid classes"):
        fitted(plain(needs="numbers", numbered_classes=False), TRAIN, folder)


def test_the_classes_of_a_fold_are_numbered_without_a_gap(folder):
    whole = awkward(THREE)
    train = whole.take(np.flatnonzero(whole.target.series != "fair"))
    model = fitted(plain(needs="numbers", numbered_classes=True), train, folder)
    predicted, scores = model.answer(TEST)
    assert set(predicted) == {0, 2}
    assert scores[:, [0, 2]] == directly(tree(), train)


@pytest.mark.parametrize("needs", ["array", "numbers", "names numbers"])
def test_if_every_form_fails_the_real_fault_is_told_with_the_plugins_line(folder, needs):
    entry = plain(needs=f"{needs} bug")
    with pytest.raises(ValueError, match="max_depth") as raised:
        fitted(entry, TRAIN, folder)
    line = MINE[: MINE.index("# the bug")].count("\n") + 1
    told = cause(raised.value, expanded(entry, folder)[0].sources)
    assert f"instead. (others.py, line {line})" in told
    assert ("Without:" in told) == (needs != "array")


def test_a_learner_of_two_classes_is_sent_to_one_vs_rest(folder):
    train = awkward(THREE)
    with pytest.raises(ValueError, match="binary") as raised:
        fitted(plain(needs="two"), train, folder)
    assert f"{{name: {ONE_VS_REST}, estimator: {{name: others.Plain}}}}" in cause(raised.value)
    model = fitted({"name": ONE_VS_REST, "estimator": plain(needs="two")}, train, folder)
    assert (np.array(THREE)[predict(model, train).predicted] == train.target.series).mean() > 0.8


def test_names_stay_apart_and_most_stay_as_they_are():
    names = ["größe in cm", "a[1]", "a<1>", "a b", "a_b"]
    assert plain_names(names) == ["größe in cm", "a_1_", "a_1__2", "a b", "a_b_2"]


def test_arguments_reach_fit_and_change_the_cells_key(folder):
    entries = plain(), plain(fit={"flip": True})
    assert len({repr(expanded(entry, folder)[0].identity()) for entry in entries}) == 2
    flipped = TRAIN.with_target(replace(TRAIN.target, y=TRAIN.y[::-1]))
    assert predict(fitted(entries[1], TRAIN, folder), TEST).scores == directly(tree(), flipped)


def test_a_class_keeps_a_parameter_that_looks_like_one_of_ours(folder):
    given = {"fit": {"flip": True}, "base": {"name": TREE}}
    (keeps,) = expanded({"name": "others.Keeps", **given}, folder)
    assert (keeps.build().given, keeps.fit, keeps.label) == ((*given.values(),), {}, "others.Keeps")
    given = {"fit": {"mode": "fast"}, "nested": True, "net__width": 3, "base": {"name": TREE}}
    assert expanded({"name": "others.TakesAny", **given}, folder)[0].build().options == given
    (told,) = expanded({"name": "others.Keeps", "base": {"name": TREE}, "nested": "base"}, folder)
    assert isinstance(told.build().given[1], DecisionTreeClassifier)


@pytest.mark.parametrize(
    "steps",
    [
        [SCALER, {"name": LOGISTIC, "label": "last"}],
        [["scale", {"name": SCALER}], ["last", LOGISTIC]],
        [{"scale": SCALER}, {"last": {"name": LOGISTIC}}],
        {"scale": SCALER, "last": {"name": LOGISTIC}},
    ],
    ids=["list", "pairs", "mappings", "mapping"],
)
def test_a_pipeline_is_scikit_learns(steps):
    model = fitted({"name": PIPELINE, "steps": steps, "last__C": 0.01}, TRAIN)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
    assert predict(model, TEST).scores == directly(pipeline)


def test_inner_estimators_have_grids_seeds_labels_and_sources(folder):
    steps = [SCALER, plain(label="last")]
    entry = {"name": PIPELINE, "steps": steps, "grid": {"last__depth": [1, 2]}}
    first, second = pickle.loads(pickle.dumps(expanded(entry, folder, seed=9)))
    assert first.label == "Pipeline(StandardScaler,Plain)[last__depth=1]"
    assert (second.build()[-1].depth, second.build()[-1].seed) == (2, 9)
    assert [source.module for source in first.sources] == ["others"]
    entry = {"name": ONE_VS_REST, "label": "ovr", "grid": {"estimator": [TREE, plain(depth=2)]}}
    found = expanded(entry, folder)
    assert [(each.label, len(each.sources)) for each in found] == [
        ("ovr[estimator=DecisionTreeClassifier]", 0),
        ("ovr[estimator=Plain(depth=2)]", 1),
    ]


def test_a_grid_can_swap_a_step(folder):
    entry = {"name": PIPELINE, "steps": {"last": TREE}, "grid": {"last": ["others.Sized", "cart"]}}
    last = [type(each.build()[-1]).__name__.lower() for each in expanded(entry, folder)]
    assert last == ["sized", "cart"]


def test_a_built_in_learner_inside_gets_the_table_as_it_is():
    assert not expanded({"name": ONE_VS_REST, "estimator": "scorecard"})[0].encode


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (plain(fit={"flop": 1}), "Did you mean 'flip'"),
        (plain(fit=3), "fit must name arguments"),
        (plain(fit={"sample_weight": [1]}), "the data set's weight"),
        (plain(named_columns="maybe"), "must be true or false"),
        (plain(nested=["bse"]), "parameter in nested"),
        ({"name": PIPELINE, "steps": [{"name": TREE, "depth": 2}]}, "Did you mean 'max_depth'"),
        ({"name": PIPELINE, "steps": [{"name": TREE, "max_depth": -1}]}, "'max_depth' parameter"),
        ({"name": PIPELINE, "steps": [TREE], "grid": {"tree__x": [1]}}, "Invalid parameter 'tree'"),
        ({"name": PIPELINE, "steps": [SCALER]}, "is not a classifier"),
        ({"name": PIPELINE, "steps": [SCALER, SCALER, TREE]}, "its own label"),
        ({"name": PIPELINE, "steps": [3]}, "each needs a name"),
        ({"name": ONE_VS_REST, "estimator": {"name": TREE, "grid": {}}}, "in the outer entry"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_refused_before_any_work(folder, entry, message):
    with pytest.raises(InputError, match=re.escape(message)):
        expanded(entry, folder)


@pytest.mark.parametrize(
    "entry",
    [
        {"name": PIPELINE, "steps": [plain()]},
        {"name": ONE_VS_REST, "estimator": plain()},
        {"name": ONE_VS_REST, "estimator": {"name": PIPELINE, "steps": [plain()]}},
        {"name": PIPELINE, "steps": [{"name": ONE_VS_REST, "estimator": plain()}]},
    ],
    ids=["pipeline", "one-vs-rest", "pipeline inside", "pipeline outside"],
)
def test_weights_reach_the_innermost_learner(folder, entry):
    scores = predict(fitted(entry, WEIGHTED, folder), TEST).scores
    assert scores == directly(tree(), sample_weight=WEIGHTS)
    assert scores != directly(tree())


def test_weights_reach_a_step_that_knows_no_routing():
    boost = {"name": "sklearn.ensemble.AdaBoostClassifier", "n_estimators": 3}
    scores = predict(fitted({"name": PIPELINE, "steps": [boost]}, WEIGHTED), TEST).scores
    direct = AdaBoostClassifier(n_estimators=3, random_state=0)
    assert scores == directly(direct, sample_weight=WEIGHTS)


@pytest.mark.parametrize("outer", [ONE_VS_REST, "sklearn.calibration.CalibratedClassifierCV"])
def test_weights_that_an_inner_learner_would_not_get_are_refused(outer):
    inner = {"name": PIPELINE, "steps": [SCALER, "sklearn.neighbors.KNeighborsClassifier"]}
    with pytest.raises(InputError, match="the fit of KNeighborsClassifier has no sample_weight"):
        expanded({"name": outer, "estimator": inner})[0].check_roles(WEIGHTED)


@pytest.mark.parametrize("name", [TREE, "sklearn.tree.ExtraTreeClassifier", "others.Subtree"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_tree_has_rules_in_the_tables_own_columns(folder, name, numbered):
    model = fitted({"name": name, "max_depth": 4, "numbered_classes": numbered}, TRAIN, folder)
    assert (model.rules_are_encoded, model.size.rules) == (False, len(model.rules))
    assert {test.column for rule in model.rules for test in rule.conditions} <= set(TRAIN.X)
    assert model.rules.probabilities(TRAIN.X) == pytest.approx(predict(model, TRAIN).scores)


def test_a_subclass_whose_leaves_would_mislead_has_only_a_size(folder):
    model = fitted({"name": "others.Reversed", "max_leaf_nodes": 4}, TRAIN, folder)
    with pytest.warns(RulelabWarning, match="does not predict as its leaves do"):
        assert (model.rules, model.size.rules) == (None, 4)


def test_a_tree_is_counted_alike_on_its_own_and_inside_others():
    train = replace(TRAIN, features=TRAIN.X.iloc[:, :5].ffill().bfill())
    entry = {"name": TREE, "max_leaf_nodes": 12}
    rules = fitted(entry, train).rules
    size = len(rules), sum(len(rule.conditions) for rule in rules)
    assert fitted({"name": PIPELINE, "steps": [SCALER, entry]}, train).size == size
    assert fitted({"name": ONE_VS_REST, "estimator": entry}, train).size == size


def test_the_hook_gives_a_size_and_adds_up_over_classes(folder):
    model = fitted("others.Sized", TRAIN, folder)
    assert (model.rules, model.size) == (None, (3, 7))
    each = fitted({"name": ONE_VS_REST, "estimator": "others.Sized"}, awkward(THREE), folder)
    assert each.size == (9, 21)
    with pytest.warns(RulelabWarning) as caught:
        assert fitted({"name": "others.Sized", "depth": 1}, TRAIN, folder).size is None
    assert "gave 'large', not two counts" in str(caught[0].message)


def test_a_run_tunes_an_inner_plugin_and_sees_its_edits(lab):
    (lab.path / "others.py").write_text(MINE)
    entry = {"name": PIPELINE, "steps": ["others.Sized"], "label": "piped"}
    entry["tune"] = {"sized__depth": [2, 3], "folds": 2}
    lab.configure(algorithms=[entry], metrics=["SIZE", "CONDITIONS"], validation={"folds": 2})
    assert "sized__depth=" in lab.run().stdout
    assert lab.scores().count(b"CONDITIONS,7") == 2
    (lab.path / "others.py").write_text(MINE + "# edited")
    assert "2 of 2 cells would run" in lab.run("--dry-run").stdout


def test_like_failures_are_told_once_at_the_plugins_line(lab):
    algorithms = [lab.probe(grid={"depth": [1, 2]}), lab.probe(label="other", depth=3)]
    lab.configure(datasets=["iris", "wine"], algorithms=algorithms, validation={"folds": 2})
    lab.trouble("X.reshape(7, 11) if self.depth < 3 else X.absent")
    told = [line for line in lab.run(status=1).stderr.splitlines() if line.startswith("Failed")]
    assert len(told) == 2
    assert told[0].startswith("Failed: probe (2 settings) on 4 fold(s) of iris, wine, for example")
    assert all(re.search(r"\(probe.py, line \d+\)$", line) for line in told)


@pytest.mark.skipif(any(map(find_spec, ["imodels", "lightgbm", "interpret"])), reason="installed")
def test_the_field_config_names_all_that_it_lacks():
    lacking = "imodels six optbinning rulekit interpret-core lightgbm"
    with pytest.raises(InputError, match=f"pip install {lacking}$"):
        expand_algorithms(load_config("field"))


def test_how_far_a_fit_came_is_the_same_however_often_it_has_run():
    class Table:
        def __getitem__(self, name):
            return len(name)

    def fit():
        try:
            Table()[None]
        except TypeError as error:
            return progress(error)

    assert len({fit() for _ in range(200)}) == 1
