"""The data set keys group, time, fold, test and weight, from the config to the tables."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import rulelab
from rulelab import InputError, RulelabWarning
from rulelab.cli import main
from rulelab.data.files import read_dataset
from rulelab.experiments.config import load_config
from rulelab.experiments.execution.plan import plan_experiment
from rulelab.experiments.folder import ResultFolder
from tests.experiments.lab import TREE

FOREST = {"name": "sklearn.ensemble.RandomForestClassifier", "label": "forest", "n_estimators": 20}
STUMP = TREE | {"label": "stump", "max_depth": 1}
WITNESS = """
from sklearn.dummy import DummyClassifier


class Witness(DummyClassifier):
    def fit(self, X, y, sample_weight=None, groups=None):
        assert list(X) == ["x"] and list(sample_weight) == list(X["x"] + 1)
        assert list(groups) == [f"g{x // 2:.0f}" for x in X["x"]]
        return super().fit(X, y)
"""


def patients():
    """Sixty patients with ten rows each, whose columns tell who they are and nothing more."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(60), 10)
    frame = pd.DataFrame(rng.normal(size=(60, 5))[who] + rng.normal(0, 0.02, (600, 5))).round(3)
    return frame.add_prefix("x").assign(patient=who, y=rng.choice(["ill", "well"], 60)[who])


def plain(rows=40, **more):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=rows).round(3)
    return pd.DataFrame({"x": x, **more, "y": np.where(x + rng.normal(size=rows) > 0, "yes", "no")})


def use(lab, frame, algorithms=(TREE,), validation=None, **keys):
    frame.to_csv(lab.path / "d.csv", index=False)
    entry, validation = {"path": "d.csv", **keys}, validation or {"folds": 4}
    lab.configure(datasets=[entry], algorithms=algorithms, validation=validation)


def planned(lab):
    return plan_experiment(load_config(lab.config))


def scores(lab, metric, label="tree"):
    rows = pd.read_csv(lab.out / "folds.csv").query("metric == @metric and algorithm == @label")
    return rows["value"].to_numpy()


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_forest_cannot_recognise_patients_that_it_never_saw(lab):
    use(lab, patients(), [FOREST], drop="patient", independent=True)
    lab.run()
    assert scores(lab, "AUC", "forest").mean() > 99
    assert lab.manifest()["format"] == 3
    use(lab, patients(), [FOREST], group="patient")
    lab.run()
    named = scores(lab, "AUC", "forest")
    for keys in ({}, {"drop": "patient"}):
        use(lab, patients(), [FOREST], **keys)
        lab.run()
        assert np.array_equal(scores(lab, "AUC", "forest"), named)
    assert 35 < scores(lab, "AUC", "forest").mean() < 65  # two standard errors, for sixty cases
    record = lab.manifest()["datasets"]["d"]
    assert (record["columns"], record["roles"]) == (5, {"group": "patient"})
    assert "by patient (60 groups)" in lab.run("--dry-run").stdout


@pytest.mark.parametrize("role", ["group", "time", "fold"])
def test_tuning_respects_the_role_too(lab, role):
    frame = pd.DataFrame({"x": range(48), "r": np.arange(48) // 4, "y": list("ab") * 24})
    use(
        lab,
        frame,
        [lab.probe(tune={"depth": [1, 2], "folds": 2})],
        {"folds": 2},
        keep="x",
        **{role: "r"},
    )
    check = "X.shape[1] == 1 and (__import__('numpy').bincount(X[:, 0].astype(int) // 4) % 4 == 0)"
    lab.trouble(f"assert {check}.all()" + " and X.max() == len(X) - 1" * (role == "time"))
    lab.run()
    assert lab.fits() == 5 * (12 if role == "fold" else 2)


def test_a_learner_gets_its_own_rows_weights_and_groups(lab):
    (lab.path / "witness.py").write_text(WITNESS)
    x = np.arange(40)
    frame = pd.DataFrame({"x": x, "y": list("ab") * 20, "w": x + 1, "g": [f"g{n // 2}" for n in x]})
    witness = {"name": "witness.Witness", "encode": False, "tune": {"strategy": ["prior"]}}
    use(
        lab, frame, [witness], weight="w", group="g", keep="x"
    )  # the target is the last without a role
    lab.run()
    assert lab.manifest()["datasets"]["d"]["classes"] == ["a", "b"]


def test_weighted_scores_are_scikit_learns(lab):
    frame = plain(120, w=np.random.default_rng(5).exponential(size=120).round(2))
    use(lab, frame, [TREE | {"max_depth": 2}], weight="w")
    assert "weighted by w" in lab.run().stdout
    expected = []
    for _, answers in ResultFolder(lab.out).predictions("d", "tree").groupby("fold"):
        train, test = frame.drop(answers["row"]), frame.loc[answers["row"]]
        assert list(answers["weight"]) == list(test["w"])
        tree = DecisionTreeClassifier(max_depth=2).fit(train[["x"]], train["y"], train["w"])
        p = tree.predict_proba(test[["x"]])[:, 1]
        expected.append(100 * roc_auc_score(test["y"], p, sample_weight=test["w"]))
    assert scores(lab, "AUC") == pytest.approx(expected)
    assert command("report", lab.out).exit_code == 0


def test_a_learner_without_weights_is_refused_before_any_work(lab):
    use(lab, plain(w=2), [TREE, lab.probe()], weight="w")
    assert "probe cannot use weights" in lab.run(status=2).stderr
    assert not lab.out.exists()


@pytest.mark.parametrize("role", ["weight", "group", "time", "fold"])
def test_a_cells_key_covers_what_its_training_rows_hold(lab, role):
    def keys(values):
        use(lab, plain(r=values), **{role: "r"})
        return set(planned(lab).keys().values())

    values = np.arange(40) // 4
    assert keys(values) == keys(values * 1.0)
    assert not keys(values) & keys([1, *values[1:]])


def test_the_corrected_test_uses_the_real_share_of_test_rows(lab):
    frame = plain(200, g=np.arange(200) // 50)  # the least that can be held out is a quarter
    use(lab, frame, [TREE, STUMP], {"holdout": 0.15, "repeats": 8}, group="g")
    lab.run()
    gaps = scores(lab, "AUC", "stump") - scores(lab, "AUC")
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + 1 / 3))
    shown = command("compare", lab.out, "--metric", "AUC", "--show", "folds", "--format", "csv")
    p = pd.read_csv(io.StringIO(shown.stdout))["p"].item()
    assert p == pytest.approx(2 * stats.t.sf(abs(t), len(gaps) - 1))


@pytest.mark.parametrize(
    ("keys", "reason"), [({"time": "t"}, "follow time"), ({"test": "t.csv"}, "only one split")]
)
def test_splits_that_allow_no_test_say_so_everywhere(lab, keys, reason):
    plain(30, t=range(30)).to_csv(lab.path / "t.csv", index=False)
    use(lab, plain(t=range(40)), [TREE, STUMP], {"folds": 3, "repeats": 2}, **keys)
    ran = lab.run()
    assert "same splits again" in ran.stderr
    assert len(scores(lab, "ACC")) == (3 if "time" in keys else 1)
    refused = command("compare", lab.out, "--show", "bayes")
    assert refused.exit_code == 2
    command("report", lab.out)
    page = (lab.out / "report.html").read_text(encoding="utf-8")
    for text in (ran.stdout, command("compare", lab.out).stdout, refused.stderr, page):
        assert reason in " ".join(text.split())
    assert "The tables mark" not in page
    assert pd.read_csv(lab.out / "tables" / "summary.csv")["sig_wins"].isna().all()


@pytest.mark.parametrize(
    "times",
    [
        [9, 10, 11, 100],
        ["31.12.2023", "01.01.2024", "02.01.2024", "01.02.2024"],
        ["2023-9", "2023-10", "2024-01", "2024-02"],
        ["2023Q4", "2024Q1", "2024Q2", "2025Q1"],
        ["2020.25", "2020.5", "2020.75", "2021"],
        ["2020.09", "2020.10", "2020.11", "2021.01"],
        ["2020.10", "2020.20", "2020.25", "2020.50"],
        [201011, 201012, 201101, 201102],
        [20191231, 20200101, 20200102, 20200201],
    ],
    ids=lambda times: str(times[1]),
)
def test_times_are_ordered_by_what_they_mean(lab, times):
    use(lab, plain(t=times[::-1] * 10), validation={"folds": 3}, time="t")
    assert [set(batch.fold.test % 4) for batch in planned(lab).batches] == [{2}, {1}, {0}]
    if "." not in str(times[0])[:3]:
        assert f"({times[0]} to {times[-1]})" in planned(lab).splits["d"].description


@pytest.mark.parametrize(
    "times",
    [
        ["2020.1", "2020.2", "2020.3", "2020.10"],
        ["2020.8", "2020.9", "2020.11", "2020.12"],
        ["20208", "20209", "202010", "20211"],
        ["11.2020", "12.2020", "1.2021", "2.2021"],
        ["01012020", "15012020", "01022020", "15022020"],
        ["12302019", "12312019", "1012020", "1022020"],
        ["010120", "150120", "010220", "150220"],
    ],
    ids=lambda times: times[1],
)
def test_dates_that_pass_for_numbers_in_another_order_are_refused(lab, times):
    use(lab, plain(t=times * 10), validation={"folds": 2}, time="t")
    with pytest.raises(InputError, match=r"'t' has .* order as dates\. Write the times as 2020-10"):
        planned(lab)


@pytest.mark.parametrize(
    ("ids", "groups"),
    [
        ([f"P{n}" for n in range(40)], 40),
        (range(40), 40),
        ([10**20 + n // 2 for n in range(40)], 20),
        ([f"{'pP'[n % 2]}{n // 2}" for n in range(40)], 20),
    ],
    ids=["texts", "row numbers", "long numbers", "letter case"],
)
def test_a_group_column_may_look_like_an_identifier(lab, ids, groups):
    use(lab, plain(Patient_ID=ids), group="patient_id", drop="Patient_ID")
    (dataset,) = planned(lab).tasks
    assert (list(dataset.X), len(set(dataset.roles["group"].values))) == (["x"], groups)


def test_rows_without_a_class_take_their_roles_with_them(lab):
    frame = plain(w=range(40))
    frame.loc[[0, 7], ["y", "w"]] = None
    use(lab, frame, weight="w")
    with pytest.warns(RulelabWarning, match="2 rows"):
        assert list(planned(lab).tasks[0].weights) == list(frame["w"].dropna())


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        ([1, 2, None, 1], {"group": "r"}, r"'r' has nothing \(row 4\), and 9 more"),
        ([1, 2, None, 1], {"time": "r"}, "has nothing"),
        ([1, -2, 1, 1], {"weight": "r"}, r"'-2' \(row 3\)"),
        ([1, np.inf, 1, 1], {"weight": "r"}, "from 0 up"),
        (["low", "high"] * 2, {"weight": "r"}, "'low'"),
        ([0] * 4, {"weight": "r"}, "0 in every row"),
        (["train", "test"] * 2, {"fold": "r"}, "whole numbers"),
        ([0, 1, 1.5, 2], {"fold": "r"}, "'1.5'"),
        (["May", "June"] * 2, {"time": "r"}, "numbers, dates"),
        ([1] * 4, {"group": "rr"}, "unknown group column 'rr'. Did you mean 'r'"),
        ([1] * 4, {"group": "y", "target": "y"}, "is the target"),
        ([1] * 4, {"group": "x", "weight": "r"}, "none is left"),
        ([1] * 4, {"test": "d.csv"}, "is the training file"),
        ([1] * 4, {"test": "absent.csv"}, "no file absent.csv"),
        ([1, 2, 3, 4], {"group": "r"}, "tune, in the training rows of fold 0: .* 3 group"),
    ],
)
def test_bad_roles_are_refused(lab, values, keys, message):
    use(lab, plain(r=values * 10), [TREE | {"tune": {"max_depth": [1, 2]}}], **keys)
    with pytest.raises(InputError, match=message):
        planned(lab)


def test_a_test_file_is_read_as_the_training_file_was(lab):
    train, test = plain(c=["Red", "Blue"] * 20), plain(30, c=["Red", "Blue", "Green"] * 10)
    saved = test.assign(c=test["c"].replace("Red", "RED"), y=test["y"].str.title(), extra=1)
    saved.rename(columns=str.upper).iloc[:, ::-1].to_csv(lab.path / "t.csv", index=False, sep=";")
    use(lab, train, test=str(lab.path / "t.csv"))
    (batch,) = planned(lab).batches
    for rows, frame in ((batch.fold.train, train), (batch.fold.test, test)):
        part = batch.task.take(rows)
        assert part.X.assign(y=part.target.series).to_dict("list") == frame.to_dict("list")
    lab.run()
    assert lab.manifest()["config"]["datasets"][0]["test"] == "t.csv"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="x"), "lacks the column 'x'"),
        (lambda t: t.drop(columns="w"), "lacks the column 'w'"),
        (lambda t: t.assign(x="high"), "'x' .*hold numbers, but has 'high'"),
        (lambda t: t.assign(w=-1), r"row 2 of t\.csv"),
        (lambda t: t.assign(y=t["y"] + "."), "'no.', 'yes.' where the training file has 'no'"),
        (lambda t: t.assign(y=None), "no value"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_test_file_that_does_not_fit_is_refused(lab, change, message):
    change(plain(30, w=1)).to_csv(lab.path / "t.csv", index=False)
    use(lab, plain(w=1), test="t.csv", weight="w")
    with pytest.raises(InputError, match=message):
        planned(lab)


@pytest.mark.parametrize(
    ("label", "is_named"), [("North.", True), ("'SOUTH'", True), ("N.", False)]
)
def test_a_known_label_with_punctuation_is_pointed_out(lab, label, is_named):
    plain(30, c=["North", "South", label] * 10).to_csv(lab.path / "t.csv", index=False)
    use(lab, plain(c=["North", "South"] * 20), test="t.csv")
    assert (f"column 'c' has {label!r}" in lab.run().stderr) == is_named


def test_a_class_that_only_the_test_file_has_counts_as_missed(lab):
    train = plain()
    pd.concat([train, train[:10].assign(y="maybe")]).to_csv(lab.path / "t.csv", index=False)
    use(lab, train, test="t.csv", independent=True)
    assert "no training row has the class maybe" in lab.run().stderr
    assert list(scores(lab, "ACC")) == [80]


def test_a_target_that_the_file_declares_stays_the_target(lab):
    rows = plain(g=np.arange(40) // 4)[["y", "x", "g"]].to_csv(sep="\t", index=False, header=False)
    (lab.path / "d.tab").write_text("y\tx\tg\nd\tc\td\nclass\t\t\n" + rows)
    lab.configure(datasets=[{"path": "d.tab", "group": "g"}])
    (dataset,) = planned(lab).tasks
    assert (dataset.target.name, list(dataset.X)) == ("y", ["x"])


def test_an_openml_set_takes_roles(lab, monkeypatch):
    use(lab, plain(id=range(40)))
    download = "rulelab.experiments.config.datasets.openml_dataset"
    monkeypatch.setattr(download, lambda _, **how: read_dataset(lab.path / "d.csv", **how))
    lab.configure(datasets=[{"openml": 1, "time": "id"}])
    plan = planned(lab)
    assert list(plan.tasks[0].X) == ["x"]
    assert list(plan.batches[0].fold.test) == list(range(8, 16))


def test_copies_of_training_rows_leave_the_training_rows_only_beyond_chance(lab):
    train, test = plain(200), plain(100)
    pd.concat([test.assign(x=test["x"] + 10), train[:30]]).to_csv(lab.path / "t.csv", index=False)
    use(lab, train, test="t.csv")
    assert "30 of the 130 rows of t.csv repeat a training row" in lab.run("--dry-run").stderr
    with pytest.warns(rulelab.RulelabWarning, match="left out of training"):
        fold = planned(lab).batches[0].fold
    rows = train.apply(tuple, axis=1)
    assert list(fold.train) == list(rows.index[~rows.isin(rows[:30])])
    test.round().to_csv(lab.path / "t.csv", index=False)  # nearly every row has a twin
    use(lab, train.round(), test="t.csv")
    assert "repeat a training row" not in lab.run("--dry-run").stderr


def test_rows_that_weigh_nothing_are_in_no_split_and_the_others_keep_their_numbers(lab):
    frame = plain(w=[0, 1, 2, 1] * 10)
    use(lab, frame[frame["w"] > 0], weight="w")
    lab.run()
    without = lab.scores()
    use(lab, frame, weight="w")
    lab.run()
    assert lab.scores() == without
    answers = rulelab.ResultFolder(lab.out).predictions("d", "tree")
    assert sorted(answers["row"]) == list(frame.index[frame["w"] > 0])


def test_a_count_is_so_many_rows(lab):
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": ["no", "yes"] * 2, "n": [30, 9, 12, 25]})
    use(lab, frame.loc[frame.index.repeat(frame["n"])].drop(columns="n"), ["ripper", "scorecard"])
    lab.run()
    repeated = lab.scores()
    use(lab, frame, ["ripper", "scorecard"], count="n")
    lab.run()
    assert lab.scores() == repeated


def test_a_folds_file_is_tested_as_its_folder_is_or_says_what_it_assumes(lab):
    use(lab, plain(t=range(40)), [TREE, STUMP], time="t")
    lab.run()
    assert "follow time" in command("compare", lab.out / "folds.csv", "--show", "folds").stderr
    for copy in (lab.out / "other.csv", lab.path / "folds.csv"):
        copy.write_bytes(lab.scores())
        assert (
            "d: plain k-fold splits are assumed"
            in command("compare", copy, "--show", "folds").stdout
        )


def test_folders_with_different_roles_say_whose_split_is_whose(lab):
    for learner, role in ((TREE, "group"), (STUMP, "fold")):
        use(lab, plain(r=np.arange(40) // 8), [learner], **{role: "r"})
        lab.run("-o", lab.path / role)
    said = command("compare", lab.path / "group", lab.path / "fold", "--same-folds").stdout
    assert "tree on d: 4 folds, by r" in said
    assert "stump on d: 5 folds, as column r says" in said
    assert "sources that differ in data" in said
    assert "--same-folds" not in said
