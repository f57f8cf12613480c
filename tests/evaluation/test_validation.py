from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.data.task import Task
from rulelab.evaluation.boosting import Boosting
from rulelab.evaluation.operating_point import Costs, best_operating_point
from rulelab.evaluation.recurrence import recurrence
from tests.tables import in_canonical_order


def table(rows=400, seed=0, shift=1.0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    return X, pd.Series(np.where(2 * X["a"] + random.logistic(size=rows) > shift, "yes", "no"))


def folds_of(y):
    return list(StratifiedKFold(5, shuffle=True, random_state=0).split(y, y))


@dataclass(kw_only=True, eq=False, repr=False)
class Memory(rulelab.RuleLearner):
    """A rule for each value of `a`: perfect on cases that it has seen, and no use on others."""

    def learn(self, examples):
        values = np.unique(examples.table.columns["a"].numbers)
        rules = [Rule([Condition("a", "<=", v), Condition("a", ">=", v)], "no") for v in values]
        return RuleModel.counted(rules, examples, "first-match")


@dataclass(kw_only=True, eq=False, repr=False)
class Stump(rulelab.RuleLearner):
    has_default_class = True

    def learn(self, examples):
        rule = Rule([Condition("a", ">", 0.5)], examples.target.labels[-1])
        return RuleModel.counted([rule], examples, "first-match")


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_figures_are_scikit_learns_on_the_same_folds(is_weighted):
    X, y = in_canonical_order(*table())
    w = np.where(y == "yes", 4.0, 1.0) * (1 + (X["b"] > 0)).to_numpy() if is_weighted else None
    learner, each = rulelab.Scorecard(), np.ones(len(y)) if w is None else w
    areas, said = [], y.copy()
    for train, test in folds_of(y):
        fitted = clone(learner).fit(X.take(train), y[train], None if w is None else w[train])
        scores, said[test] = fitted.predict_proba(X.take(test))[:, 1], fitted.predict(X.take(test))
        areas.append((roc_auc_score(y[test], scores, sample_weight=each[test]), each[test].sum()))
    found = rulelab.validate(learner, X, y, sample_weight=w)
    areas, sizes = np.transpose(areas)
    assert found.auc.value == pytest.approx(100 * np.average(areas, weights=sizes))
    assert found.accuracy.value == pytest.approx(100 * accuracy_score(y, said, sample_weight=w))
    usual = "yes" if is_weighted else "no"
    constant = found.to_frame().set_index(["model", "metric"]).loc[f"always {usual}", "ACC"]
    assert constant["value"] == pytest.approx(100 * np.average(y == usual, weights=w))
    assert not hasattr(learner, "rules_")


def test_more_classes_count_by_their_rows():
    X, y = in_canonical_order(*(part[:130] for part in rulelab.load_dataset("iris")))
    areas = []
    for train, test in folds_of(y):
        scores = rulelab.RIPPER().fit(X.take(train), y[train]).predict_proba(X.take(test))
        areas.append(roc_auc_score(y[test], scores, multi_class="ovr", average="weighted"))
    assert rulelab.validate(rulelab.RIPPER(), X, y).auc.value == pytest.approx(100 * np.mean(areas))


@pytest.mark.parametrize(("learner", "prior"), [(rulelab.Scorecard(), None), (rulelab.PRIE(), 0.1)])
def test_each_fold_chooses_its_own_cut_off_and_the_costs_add_up(learner, prior):
    X, y = in_canonical_order(*table())
    said, learner = y.copy(), clone(learner).set_params(positive="yes")
    for train, test in folds_of(y):
        model = clone(learner).fit(X.take(train), y[train]).rules_
        model = best_operating_point(model, "yes", Costs(2, 9, prior)).rules
        said[test] = np.array(model.classes)[model.predicted(model.probabilities(X.take(test)))]
    share = prior or (y == "yes").mean()
    missed, false = (said[y == "yes"] == "no").mean(), (said[y == "no"] == "yes").mean()
    found = rulelab.validate(learner, X, y, cost_fp=2, cost_fn=9, prior=prior)
    assert found.cost.value == pytest.approx(9 * share * missed + 2 * (1 - share) * false)
    cheapest = min(9 * share, 2 * (1 - share))
    assert [*found.figures.values()][-1]["COST"].value == pytest.approx(cheapest)
    assert found.figures["gradient boosting"]["COST"].value < cheapest


def test_groups_keep_a_memory_of_the_cases_from_looking_good():
    X, y = table(60, shift=0)
    patient = np.repeat(np.arange(60), 8)
    X, y = X.take(patient), np.random.default_rng(0).permutation(y)[patient]
    assert rulelab.validate(Memory(), X, y, independent=True).auc.value == pytest.approx(100)
    assert rulelab.validate(Memory(), X, y).auc.value == pytest.approx(50)
    honest = rulelab.validate(Memory(), X, y, groups=patient)
    assert honest.auc.value == pytest.approx(50)
    assert honest.figures["gradient boosting"]["AUC"].low < 50
    assert honest.accuracy.high - honest.accuracy.low > 20  # as for 60 rows; 480 would give 9


@pytest.mark.parametrize("written", [np.asarray, lambda days: days.strftime("%Y-%m-%d")])
@pytest.mark.filterwarnings("ignore:column .time. is text")
def test_time_trains_on_the_past(written):
    X, y = table(360)
    y[240:] = np.where(y[240:] == "yes", "no", "yes")
    right = [
        Stump().fit(X.take(past), y[past]).score(X.take(later), y[later])
        for past, later in TimeSeriesSplit(5).split(X)
    ]
    order = np.random.default_rng(0).permutation(360)
    time = written(pd.date_range("2020-01-01", periods=360)[order])
    found = rulelab.validate(Stump(), X.take(order), y[order], time=time)
    assert found.accuracy.value == pytest.approx(100 * np.mean(right))


def boosted(task, train, test):
    return Boosting(task.take(train)).answer(task.take(test))[1]


@pytest.fixture
def known_yardstick(monkeypatch):
    """It scores by column `a`, so that its true AUC can be had from a large sample."""

    def answer(self, rows):
        scores = rows.table.columns["a"].numbers[:, None] * [-1, 1]
        return scores.argmax(axis=1), scores

    monkeypatch.setattr(Boosting, "__init__", lambda self, train, costs: None)
    monkeypatch.setattr(Boosting, "answer", answer)


def test_the_intervals_cover_the_truth(known_yardstick):
    X, y = table(200_000, seed=999)
    auc, smooth = (100 * roc_auc_score(y, scores) for scores in (X["a"] > 0.5, X["a"]))
    truths = [auc, 100 * ((X["a"] > 0.5) == (y == "yes")).mean(), smooth - auc]
    found = [rulelab.validate(Stump(), *table(200, seed)) for seed in range(100)]
    intervals = np.array([[each.auc, each.accuracy, each.gap] for each in found])
    covered = ((intervals[..., 1] <= truths) & (truths <= intervals[..., 2])).mean(axis=0)
    assert covered.min() >= 0.89
    widths = (intervals[..., 2] - intervals[..., 1]).mean(axis=0)
    assert widths == pytest.approx(3.92 * intervals[..., 0].std(axis=0), rel=0.25)


@pytest.mark.parametrize("scarce", ["positives", "groups"])
def test_the_aucs_interval_holds_with_one_case_a_fold(known_yardstick, scarce):
    y = np.arange(200) % (40 if scarce == "positives" else 2) == 0
    groups, covered = np.arange(200) // 40, []
    for seed in range(100):
        random = np.random.default_rng(seed)
        effect = random.normal(size=5)[groups] if scarce == "groups" else 0
        X = pd.DataFrame({"a": random.normal(size=200) + y * effect})
        found = rulelab.validate(Stump(), X, y, groups=groups if scarce == "groups" else None)
        _, low, high = found.figures["gradient boosting"]["AUC"]
        covered.append(low <= 50 <= high)
    assert np.mean(covered) >= 0.89


@pytest.mark.parametrize(
    ("rows", "shift", "splits"),
    [(7_999, 1, "5 folds"), (8_000, 1, "3 folds"), (50_000, 1, "20% held"), (50_000, 6, "3 folds")],
)
def test_a_large_table_is_split_less_unless_a_class_is_rare(rows, shift, splits):
    assert rulelab.validate(Stump(), *table(rows, shift=shift)).splits.startswith(splits)


def test_rare_classes_and_tiny_tables():
    X, _ = table(40)
    found = rulelab.validate(rulelab.Scorecard(), X, ["a"] * 36 + ["b"] * 3 + ["c"])
    assert found.splits == "3 folds, stratified"
    assert "b (3), c (1)" in str(found)
    tiny = rulelab.validate(Stump(), pd.DataFrame({"a": [0, 0.1, 1, 1.1]}), [0, 0, 1, 1])
    assert (tiny.auc.value, tiny.accuracy.value) == (100, 100)
    assert max(tiny.auc.low, tiny.accuracy.low) < 55


def test_a_past_without_a_class_is_left_out_and_said_so():
    X, y = table(300)
    y[:60] = "no"
    found = rulelab.validate(rulelab.Scorecard(positive="yes"), X, y, time=np.arange(300))
    assert len(found.models) == 4
    assert "Left out 1 split" in str(found)


def test_rows_without_a_class_or_a_weight_change_nothing():
    X, y = table()
    weights = np.r_[np.zeros(20), np.ones(380)]
    with pytest.warns(rulelab.RulelabWarning, match="no class"):
        found = rulelab.validate(
            rulelab.Scorecard(), X, y[:390].reindex(X.index), sample_weight=weights
        )
    clean = rulelab.validate(
        rulelab.Scorecard(), X[20:390], y[20:390], sample_weight=weights[20:390]
    )
    assert str(found) == str(clean)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y": [0] * 39 + [1]}, "two classes with two rows each"),
        ({"y": [0, 1] * 5}, "X has 40 rows"),
        ({"groups": [7] * 40}, "too few different values"),
        ({"time": [7] * 40}, "too few different values"),
        ({"time": [1, 2]}, "one value for each"),
        ({"time": [None, *range(39)]}, r"nothing \(row 1\)"),
        ({"time": range(40), "groups": [1, 2] * 20}, "no new group"),
        ({"sample_weight": [1] * 40}, "cannot use row weights"),
        ({"y": [0, 1, 2, 3] * 10, "cost_fn": 3}, "need two classes"),
        ({"folds": 1}, "from 2 up"),
        ({"learner": "scorecard"}, "takes a rule learner"),
    ],
)
def test_what_cannot_be_validated_says_why(given, message):
    X, y = table(40)
    with pytest.raises(rulelab.InputError, match=message):
        rulelab.validate(**{"learner": Stump(), "X": X, "y": y} | given)


def test_the_yardstick_is_as_good_as_scikit_learns_defaults():
    X, y = rulelab.load_dataset("chess")
    train, test = folds_of(y)[0]
    theirs = HistGradientBoostingClassifier().fit(X.take(train), y[train])
    ours = boosted(Task.of(X, y), train, test)[:, 1]
    bar = roc_auc_score(y[test], theirs.predict_proba(X.take(test))[:, 1])
    assert roc_auc_score(y[test], ours) > bar - 0.005


@pytest.mark.parametrize("kind", ["infinite", "missing", "labels", "set", "date"])
def test_the_yardstick_learns_from_every_kind_of_column(kind):
    y, n = np.arange(1200) % 2 == 0, np.arange(1200)
    column = {
        "infinite": np.where(y, np.inf, n % 7),
        "missing": np.where(y, np.nan, 1),
        "labels": pd.Categorical(np.where(y, "usual", (n % 600).astype(str))),
        "set": [{"a", "b"} if each else {"a"} for each in y],
        "date": pd.to_datetime(np.where(y, "2020-01-01", "2021-01-01")),
    }[kind]
    X = pd.DataFrame({"x": column, "late": np.where(n < 1000, np.nan, 1.0)})
    assert (boosted(Task.of(X, y), n[:1000], n[1000:]).argmax(axis=1) == y[1000:]).all()


def test_a_thinned_sample_keeps_the_yardsticks_probabilities(monkeypatch):
    monkeypatch.setattr("rulelab.evaluation.boosting._MOST_ROWS", 4_000)
    X, y = table(30_000, shift=3)
    chances = boosted(Task.of(X, y), np.arange(20_000), np.arange(20_000, 30_000))[:, 1]
    assert chances.mean() == pytest.approx((y == "yes").mean(), abs=0.015)


def test_a_rule_recurs_where_another_picks_the_same_rows_to_the_same_effect():
    X, y = table(2000)

    def model(test, points, label="yes", combiner="points"):
        rule = Rule([Condition(*test)], label, weight=points)
        return RuleModel.from_rules([rule], X, y, combiner)

    def recurs(*other, combiner="points"):
        first = model(("a", ">", 0), 2, combiner=combiner)
        return recurrence(first, [model(*other, combiner=combiner)], X).item()

    assert recurs(("a", ">", 0.1), 3) == recurs(("a", "<=", 0), -1) == 1
    assert recurs(("a", "<=", 0), 2, "no") == 1
    assert recurs(("a", ">", 0), -2) == recurs(("a", ">", 1), 2) == recurs(("b", ">", 0), 2) == 0
    assert recurs(("a", ">", 0.1), None, combiner="first-match") == 1
    assert recurs(("a", "<=", 0), None, "no", combiner="first-match") == 0
