"""`run`, its tuning, `evaluate` and `validate` agree on each measure, and on the positive class."""

import numpy as np
import pandas as pd
import pytest
import yaml

import rulelab
from rulelab.data.target import Classes
from rulelab.evaluation.measures import MEASURES
from tests.shell import run, table

OF_CLASSES = [name for name, each in MEASURES.items() if issubclass(Classes, each.target)]
OF_ROWS = [name for name in OF_CLASSES if name != "TIME"]
MINE = """
import rulelab

@rulelab.measure(higher_is_better=False)
def lost(fold):
    return fold.X["amount"][(fold.actual == fold.positive) & (fold.predicted != fold.actual)].sum()
"""


def rows(count, classes, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(count, 2)).round(2), columns=["a", "b"])
    ranks = (frame["a"] - frame["b"] + random.normal(size=count)).rank(method="first") - 1
    y = np.array(classes)[(ranks * len(classes) // count).astype(int)]
    return frame.assign(amount=random.integers(9, size=count), w=random.uniform(1, 2, count), y=y)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path


def scores(folder, **config):
    (folder / "c.yaml").write_text(yaml.safe_dump(config))
    run("run", "c.yaml", "-o", "out", "-j", 1)
    return pd.read_csv("out/folds.csv")


@pytest.mark.parametrize(
    ("classes", "positive"), [(["no", "no", "yes"], None), ([*"pqr"], None), ([*"pqr"], "Q")]
)
def test_a_run_and_evaluate_give_one_value_on_the_same_rows(folder, classes, positive):
    rows(300, classes, 0).to_csv("train.csv", index=False)
    rows(200, classes, 1).to_csv("test.csv", index=False)
    metrics = [*OF_ROWS, "f1_macro", "mine.lost"]
    entry = {"path": "train.csv", "test": "test.csv", "weight": "w", "positive": positive}
    cart = {"name": "cart", "max_leaf_nodes": 4}
    in_run = scores(folder, datasets=[entry], algorithms=[cart], metrics=metrics)
    run(
        "fit",
        "train.csv",
        *["-a", "cart", "--set", "max_leaf_nodes=4", "--weight", "w", "-o", "m.json"],
    )
    assert "amount" not in rulelab.load("m.json").rules_.columns
    asked = ["--metric", ",".join(metrics), *["--positive", positive] * bool(positive)]
    found = table("evaluate", "m.json", "test.csv", "--weight", "w", "--format", "csv", *asked)
    undefined = ["OE", "SLOPE"] * (len({*classes}) > 2 and not positive)  # each is of one class
    assert found["metric"][found["value"].isna()].tolist() == undefined
    assert dict(found[["metric", "value"]].dropna().to_numpy()) == dict(
        in_run[["metric", "value"]].dropna().to_numpy()
    )
    inside = found.dropna().eval("low < value < high")
    assert (len(inside), inside.all()) == (13 - len(undefined), True)


def test_every_measure_can_tune(folder):
    rows(120, ["no", "yes"], 0).to_csv("a.csv", index=False)
    tunings = {name: {"max_depth": [1, 3], "metric": name, "folds": 2} for name in OF_CLASSES}
    algorithms = [{"name": "cart", "label": name, "tune": each} for name, each in tunings.items()]
    scores(folder, datasets=["a.csv"], algorithms=algorithms, validation={"holdout": 0.3})
    chosen = pd.read_csv("out/tuning.csv").set_index("algorithm")["value"]
    assert (len(chosen), chosen["SIZE"], chosen["COV"], chosen["GINI"]) == (
        len(OF_CLASSES),
        1,
        1,
        3,
    )


def test_scikit_learns_recall_stands_beside_ours_and_never_in_for_it(folder):
    rows(120, ["no", "yes"], 0).to_csv("a.csv", index=False)
    config = {"datasets": ["a.csv"], "algorithms": ["cart"], "validation": {"holdout": 0.3}}
    theirs, ours, both = (
        scores(folder, metrics=names, **config).set_index("metric")["value"].to_dict()
        for names in (["recall"], ["RECALL"], ["recall", "RECALL"])
    )
    assert ours["RECALL"] == pytest.approx(100 * theirs["RECALL"])
    assert both == {"SKLEARN_RECALL": theirs["RECALL"], **ours}
    run("fit", "a.csv", "-a", "cart", "--no-validate", "-o", "m.json")
    assert (
        "scikit-learn's recall" in run("evaluate", "m.json", "a.csv", "--metric", "recall").stdout
    )


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("GINNI", "Did you mean 'GINI'"),
        ("TIME", "only `rulelab run`"),
        ("TRAIN_AUC", "needs the fit"),
    ],
)
def test_evaluate_refuses_what_it_cannot_measure(metric, message):
    run("fit", "iris", "-a", "cart", "--no-validate", "-o", "m.json")
    assert message in run("evaluate", "m.json", "iris", "--metric", metric, code=2).stderr


def test_of_two_even_classes_the_later_is_positive_everywhere():
    rows(400, ["no", "yes"], 0).to_csv("a.csv", index=False)
    for costs in ([], ["--cost-fn", 2]):
        assert "Card for yes" in run("fit", "a.csv", "-o", "m.json", *costs).stdout
    run("fit", "a.csv", "-a", "cart", "-o", "m.json")
    assert "probability of class yes" in run("evaluate", "m.json", "a.csv").stdout
    assert set(table("discover", "a.csv", "--format", "csv")["class"]) == {"yes"}


@pytest.mark.parametrize("named", [0, "false", "FALSE", False])
def test_a_class_may_be_named_in_any_type(named):
    X = rows(400, [False, False, True], 0)
    y = X.pop("y")
    card = rulelab.Scorecard(positive=named).fit(X, y)
    assert card.rules_.tables[0].label is False
    assert rulelab.discover(X, y, positive=named).targets == (False,)
    assert set(rulelab.top_subgroups(X, y, positive=named)["class"]) == {False}
    validated = rulelab.validate(rulelab.PRIE(), X, y, positive=named, folds=2)
    assert {rule.label for model in validated.models for rule in model} == {False}
    recall = rulelab.evaluate(card, X, y, positive=named).metrics.loc["RECALL", "value"]
    assert recall == pytest.approx(100 * (~card.predict(X)[~y]).mean())


def test_a_name_that_may_mean_two_classes_is_refused():
    X = rows(90, ["Yes", "YES", "no"], 0)
    with pytest.raises(rulelab.InputError, match="unknown positive class 'yes'"):
        rulelab.PRIE(positive="yes").fit(X.drop(columns="y"), X["y"])


def test_a_model_remembers_a_positive_class_that_its_learner_has_no_use_for():
    rows(300, ["no", "no", "yes"], 0).to_csv("a.csv", index=False)
    run("fit", "a.csv", "-a", "cart", "--positive", "no", "--no-validate", "-o", "m.json")
    assert "of the rows of class no," in run("evaluate", "m.json", "a.csv").stdout
    X = pd.read_csv("a.csv")
    assert "of the rows of class no," in str(rulelab.evaluate(rulelab.load("m.json"), X, X["y"]))


def test_runs_that_mean_another_figure_by_one_name_are_not_tested_together(folder):
    for name in "ab":
        rows(150, [*"pqr"], ord(name)).to_csv(f"{name}.csv", index=False)
    datasets = [{"path": f"{name}.csv", "positive": "q"} for name in "ab"]
    for label, metrics in {"old": ["F1", "recall"], "new": ["F1", "RECALL"]}.items():
        cart = {"name": "cart", "label": label}
        scores(
            folder, datasets=datasets, algorithms=[cart], metrics=metrics, validation={"folds": 2}
        )
        (folder / "out").rename(label)
    assert "draw" in (alike := run("compare", "old", "new", "--metric", "F1").stdout)
    assert "positive" not in alike
    assert "function" not in alike
    assert "the measure's function" in run("compare", "old", "new", "--metric", "RECALL").stdout
    manifest = folder / "old" / "run.json"  # whose F1 was a mean over the classes
    manifest.write_text(manifest.read_text().replace('"format": 3', '"format": 2'))
    assert "positive" in run("compare", "old", "new", "--metric", "F1").stdout
