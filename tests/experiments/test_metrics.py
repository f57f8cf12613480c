import os
import re
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import rulelab
from rulelab.data import memo
from rulelab.data.target import Classes
from rulelab.data.task import Task
from rulelab.evaluation.measures import MEASURES
from rulelab.experiments.results.sources import load_study
from tests.experiments.fits import awkward
from tests.experiments.lab import TREE, is_gone, until

OF_CLASSES = [n for n, m in MEASURES.items() if issubclass(Classes, m.target) and n != "TIME"]
MANUAL = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
MINE = (
    re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    + """

@rulelab.measure(higher_is_better=True)
def f1(fold):
    return None if fold.rules is None else fold.rules.covers(fold.X).sum()


from sklearn.metrics import fbeta_score, make_scorer

f2 = make_scorer(fbeta_score, beta=2, pos_label="positive")
undeclared = lambda fold: 1
words = rulelab.measure(higher_is_better=True)(lambda fold: "high")
of_ones = make_scorer(fbeta_score, beta=1)
covered = rulelab.measure(higher_is_better=True)(lambda fold: fold.covers.sum())


@rulelab.measure(higher_is_better=True)
def troubled(fold):
    import os, random, time, warnings, numpy

    exec(open(os.path.join(os.path.dirname(__file__), "act")).read())
    return random.random() + numpy.random.random()
"""
)
FOLDS = StratifiedKFold(4, shuffle=True, random_state=0)


@pytest.fixture(autouse=True)
def mine(lab):
    (lab.path / "mine.py").write_text(MINE)


def scores(lab):
    return pd.read_csv(lab.out / "folds.csv").groupby("metric")["value"].apply(list).to_dict()


def cost(y, said):
    return np.mean((y != said) * np.where(y == "positive", 5, 1))


def computed(lab):
    return lab.manifest()["timings"]["cells_computed"]


def diabetes():
    X, y = rulelab.load_dataset("diabetes")
    return X, np.where(y == y.value_counts().idxmin(), "positive", "negative")


@pytest.fixture
def data(lab):
    X, y = diabetes()
    X.assign(y=y).to_csv(lab.path / "d.csv", index=False)
    return {"datasets": ["d.csv"]}


def test_the_manual_has_every_measure():
    assert all(f"\n| `{name}` |" in MANUAL for name in MEASURES)


def test_scorers_and_own_measures_equal_scikit_learns_on_both_sides(lab, data):
    asked = ["recall", "neg-brier-score", "average_precision", "f1", "mine.cost", "mine.f2", "TIME"]
    lab.configure(**data, algorithms=[TREE | {"max_depth": 3}], metrics=asked, measure_on="both")
    lab.run()
    X, y = diabetes()
    scoring = {name.upper(): name for name in ("recall", "neg_brier_score", "average_precision")}
    scoring |= {"F1": "f1", "F2": make_scorer(fbeta_score, beta=2)}
    scoring["COST"] = make_scorer(lambda y, said: np.mean((y != said) * (1 + 4 * y)))
    tree, y = DecisionTreeClassifier(max_depth=3, random_state=0), 1 * (y == "positive")
    expected = cross_validate(tree, X, y, cv=FOLDS, scoring=scoring, return_train_score=True)
    found = scores(lab)
    assert min(found.pop("TIME")) > 0
    assert len(found) == 2 * len(scoring)
    for name in scoring:
        scale = 100 if name == "F1" else 1
        assert found[name] == pytest.approx(scale * expected[f"test_{name}"])
        assert found[f"TRAIN_{name}"] == pytest.approx(scale * expected[f"train_{name}"])
    assert not lab.manifest()["measures"]["COST"]["higher_is_better"]


def test_a_scorer_is_about_the_positive_class_and_takes_margins(lab):
    svm = {"name": "sklearn.svm.LinearSVC"}
    asked = ["recall", "average_precision", "neg_log_loss"]
    lab.configure(
        datasets=[{"name": "heart", "positive": "absent"}], algorithms=[svm], metrics=asked
    )
    lab.run()
    X, y = rulelab.load_dataset("heart")
    X = rulelab.learners.common.encoding.Encoder().fit_transform(X)
    folds = list(FOLDS.split(X, y))
    svm = LinearSVC(random_state=0)
    expected = cross_validate(svm, X, 1 * (y == "absent"), cv=folds, scoring=asked[:2])
    found = scores(lab)
    assert found["RECALL"] == pytest.approx(expected["test_recall"])
    assert found["AVERAGE_PRECISION"] == pytest.approx(expected["test_average_precision"], 1e-2)
    assert np.isnan(found["NEG_LOG_LOSS"]).all()


def test_a_scorer_that_does_not_apply_is_undefined_and_says_why(lab):
    lab.configure(metrics=["precision", "ACC"])
    assert "precision is undefined: Target is multiclass" in lab.run().stderr
    assert np.isnan(scores(lab)["PRECISION"]).all()


def test_tuning_follows_a_measures_direction(lab, data):
    grid = {"max_depth": [1, 2, 3, 6]}
    lab.configure(**data, algorithms=[TREE | {"tune": grid | {"metric": "mine.cost", "folds": 4}}])
    lab.run()
    scorer = make_scorer(cost, greater_is_better=False)
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=FOLDS, scoring=scorer)
    nested = cross_validate(search, *diabetes(), cv=FOLDS, return_estimator=True)
    choices = [fitted.best_params_["max_depth"] for fitted in nested["estimator"]]
    assert pd.read_csv(lab.out / "tuning.csv")["value"].tolist() == choices
    (lab.path / "mine.py").write_text(MINE.replace("better=False", "better=True"))
    lab.run()
    assert pd.read_csv(lab.out / "tuning.csv")["value"].tolist() != choices


def test_other_measures_and_conventions_refit_nothing_and_equal_a_fresh_run(lab):
    usual = {"datasets": ["hepatitis"], "algorithms": ["ripper", "scorecard", "apriori-c", TREE]}
    lab.configure(**usual, validation={"folds": 2}, metrics=["ACC"])
    lab.run()
    asked = [*OF_CLASSES, "f1_macro", "mine.cost", "mine.f1"]
    other = {"metrics": asked, "count_default_rule": False, "rule_cover": "body"}
    lab.configure(**usual, validation={"folds": 2}, **other)
    lab.run()
    assert computed(lab) == 0
    assert lab.scores() == lab.fresh_scores()
    assert min(scores(lab)["MINE.F1"][:6]) > 0


ODD_RULES = """
import numpy as np
from rulelab import Condition, Rule, RuleLearner, RuleModel


class Not(Condition):
    def holds(self, table):
        return ~super().holds(table)


class Odd(RuleLearner):
    def __init__(self, kind="plain"):
        self.kind = kind

    def fit(self, X, y, sample_weight=None):
        if self.kind == "encoded":
            bodies = [[Condition("x0", ">", 0)], [Condition("x1", "<=", 0.5)]]
        else:
            test = Not if self.kind == "subclass" else Condition
            bodies = [
                [test("size [cm]", "in", (-np.inf, 0.3)), Condition("day", "<=", "2020-01-20")],
                [Condition("tags", "contains", "p"), Condition("Class", "none of", ["u"])],
            ]
        rules = [Rule(body, label) for body, label in zip(bodies, np.unique(y))]
        self.rules_ = RuleModel.from_rules(rules, X, y, sample_weight=sample_weight)
        return self
"""


def test_any_rules_on_any_table_are_measured_later_as_at_first(lab):
    (lab.path / "odd.py").write_text(ODD_RULES)
    rows = awkward(("-1", "1"))
    table = rows.X.assign(tags=rows.X["tags"].map(";".join), w=np.arange(240) % 3 + 0.5)
    table.assign(g=np.arange(240) // 4, y=rows.y).to_csv(lab.path / "t.csv", index=False)
    entries = [
        {"name": "odd.Odd", "grid": {"kind": ["plain", "subclass"]}},
        {"name": "odd.Odd", "kind": "encoded", "encode": True},
    ]
    data = [{"path": "t.csv", "weight": "w", "group": "g", "sets": ["tags"], "positive": "1"}]
    usual = {"datasets": data, "algorithms": entries, "validation": {"folds": 2}}
    usual |= {"measure_on": "both", "label_noise": [0.1], "train_size": [0.8]}
    lab.configure(**usual, metrics=["ACC"])
    lab.run()
    asked = [*OF_CLASSES, "mine.covered", "mine.of_ones"]
    lab.configure(**usual, metrics=asked, rule_cover="body")
    assert "Cells to measure: 6" in lab.run().stderr
    found = scores(lab)
    assert min(found["COVERED"]) > 0
    assert 100 * np.array(found["OF_ONES"]) == pytest.approx(found["F1"])
    assert lab.scores() == lab.fresh_scores()


def test_a_table_listed_with_each_positive_class_has_an_f1_for_each(lab, data):
    both = [{"path": "d.csv", "name": c, "positive": c} for c in ("positive", "negative")]
    lab.configure(datasets=both, algorithms=[TREE], metrics=["F1"])
    lab.run()
    together = scores(lab)["F1"]
    alone = []
    for entry in reversed(both):
        lab.configure(datasets=[entry], algorithms=[TREE], metrics=["F1"])
        lab.run()
        alone += scores(lab)["F1"]
        assert computed(lab) == 0
    assert together == alone


def test_a_measure_draws_the_same_numbers_on_each_run_and_its_warning_goes_with_it(lab):
    (lab.path / "act").write_text("warnings.warn('of the measure')")
    lab.run()
    lab.configure(metrics=["mine.troubled"])
    assert "of the measure" in lab.run().stderr
    assert lab.scores() == lab.fresh_scores()
    lab.configure()
    assert "of the measure" not in lab.run().stderr


@pytest.mark.parametrize(
    ("act", "told"),
    [("os._exit(3)", "the worker process crashed"), ("time.sleep(300)", "passed the time_limit")],
    ids=["crash", "hang"],
)
def test_a_measure_that_never_returns_is_named_and_costs_no_fit(lab, act, told):
    usual = {"metrics": ["ACC", "mine.troubled"], "validation": {"holdout": 0.3}}
    lab.configure(validation=usual["validation"])
    if "sleep" in act:  # so that no fit has to beat the limit
        lab.run()
    (lab.path / "act").write_text(act)
    lab.configure(**usual, time_limit=0.2 if "sleep" in act else None)
    assert f"mine.troubled: {told}" in " ".join(lab.run(status=1).stderr.split())
    (lab.path / "act").write_text("")
    lab.configure(**usual)
    lab.run()
    assert lab.fits() == 1


def test_ctrl_c_ends_the_measuring_and_keeps_the_fits(lab):
    mark = lab.path / "pid"
    (lab.path / "act").write_text(f"os.symlink(str(os.getpid()), {str(mark)!r}); time.sleep(300)")
    lab.configure(metrics=["mine.troubled"])
    run = lab.start()
    until(mark.is_symlink)
    os.kill(run.pid, signal.SIGINT)
    run.join()
    assert run.exitcode == 130
    until(lambda: is_gone(int(mark.readlink().name)))
    (lab.path / "act").write_text("")
    lab.run()
    assert lab.fits() == 4


def test_only_the_first_training_score_refits(lab):
    fits = []
    for asked in (["ACC"], ["TRAIN_ACC"], ["train_f1_macro", "ACC"], ["ACC"]):
        lab.configure(metrics=asked)
        lab.run()
        fits.append(lab.fits())
    assert fits == [4, 4, 0, 0]


def test_a_learner_tuned_on_rules_is_refitted_under_another_convention(lab):
    entries = [
        {"name": "ripper", "label": metric, "tune": {"random_state": [0], "metric": metric}}
        for metric in ("WRACC", "AUC")
    ]
    for counts in (True, False):
        lab.configure(algorithms=entries, validation={"folds": 2}, count_default_rule=counts)
        lab.run()
    assert computed(lab) == 2


def test_a_faulty_measure_is_located_and_mending_it_refits_nothing(lab):
    (lab.path / "mine.py").write_text(MINE.replace("fold.predicted", "fold.predictd"))
    lab.configure(metrics=["mine.cost"])
    said = " ".join(lab.run(status=1).stderr.split())
    assert said.count("mine.cost: AttributeError") == 1
    assert "(mine.py, line 6)" in said
    (lab.path / "mine.py").write_text(MINE)
    lab.run()
    before = scores(lab)["COST"]
    (lab.path / "mine.py").write_text(MINE.replace("(1 + 4", "(2 + 4"))
    lab.run()
    assert scores(lab)["COST"] == pytest.approx(2 * np.array(before))
    assert lab.fits() == 4


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("mine.undeclared", 2, "@rulelab.measure(higher_is_better"),
        ("sklearn.metrics.f1_score", 2, "make_scorer"),
        ("f1_makro", 2, "Did you mean 'f1_macro'"),
        ("mine.py", 2, "write mine.cost"),
        ("mine.words", 1, "gave a str, not a number"),
    ],
)
def test_refusals(lab, name, status, message):
    lab.configure(metrics=[name])
    assert message in " ".join(lab.run(status=status).stderr.split())


def test_a_measure_must_give_its_direction_and_take_the_fold():
    with pytest.raises(rulelab.InputError, match="direction"):
        rulelab.measure(cost)
    with pytest.raises(rulelab.InputError, match="one argument"):
        rulelab.measure(higher_is_better=True)(cost)


def test_shared_work_counts_in_each_learners_time(monkeypatch):
    clock = [0]
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    task = Task.of(pd.DataFrame({"x": [1.5, 2.5]}), ["a", "b"])

    def prepare():
        clock[0] += 3
        return "cuts"

    start = memo.unshared_time()
    assert [memo.shared(task, "a slow recipe", prepare) for _ in range(2)] == ["cuts"] * 2
    assert (clock[0], memo.unshared_time() - start) == (3, pytest.approx(6))


def test_an_own_measure_is_asked_for_on_the_training_rows_as_any_other(lab, data):
    lab.configure(**data, algorithms=[TREE], metrics=["mine.cost", "mine.f1"], measure_on="both")
    both = lab.fresh_scores()
    asked = ["mine.cost", "TRAIN_mine.cost", "TRAIN_mine.f1", "mine.f1"]
    lab.configure(**data, algorithms=[TREE], metrics=asked)
    lab.run()
    assert lab.scores() == both
    for source in lab.out, shutil.copy(lab.out / "folds.csv", lab.path):
        assert load_study([str(source)]).measure_called("TRAIN_mine.cost").name == "TRAIN_COST"


def test_probabilities_of_single_precision_draw_no_warning_from_a_scorer(lab):
    (lab.path / "single.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Single(GaussianNB):\n"
        "    def predict_proba(self, X):\n"
        "        return super().predict_proba(X).astype('float32')\n"
    )
    lab.configure(algorithms=["single.Single"], metrics=["neg_log_loss", "LOGLOSS"])
    lab.run()
    assert not lab.manifest()["warnings"]
    found = scores(lab)
    assert found["LOGLOSS"] == pytest.approx(-np.array(found["NEG_LOG_LOSS"]), abs=1e-6)
