import json
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab import Condition, InputError, Rule, RulelabWarning, RuleLearner, RuleModel
from rulelab.cli import main
from rulelab.rules.profile import band_cuts, without_profiles

pytestmark = pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")

NAMES = ["Ada Quill", "Bo Marsh", "Cy Tarrant"]
TESTS = [
    Condition("income", ">", 30_000),
    Condition("gain", ">", 0),
    Condition("debt", "is missing"),
    Condition("plan", "=", "basic"),
    Condition("agent", "!=", "nobody"),
    Condition("day", ">", "2024-02-01"),
    Condition("note", "contains", "refund"),
]


def rows(size, seed=0):
    random = np.random.default_rng(seed)
    words = ["refund", "divorce", "hospital", "thanks"]
    return pd.DataFrame(
        {
            "income": random.lognormal(10, 0.5, size),
            "gain": random.lognormal(7, 1.5, size) * (random.random(size) < 0.1),
            "debt": np.where(random.random(size) < 0.3, np.nan, random.random(size)),
            "plan": random.choice(["basic", "plus", "max"], size, p=[0.6, 0.39, 0.01]),
            "agent": random.choice(NAMES, size),
            "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 99, size), "D"),
            "note": [set(random.choice(words, 2).tolist()) for _ in range(size)],
            "unused": random.random(size),
        }
    )


class Given(RuleLearner):
    def learn(self, examples):
        return RuleModel.counted([Rule([t], "b") for t in TESTS], examples, "summed-counts")


def fitted(size=2000):
    return Given().fit(rows(size), np.resize(["a", "b"], size))


@pytest.fixture(autouse=True)
def _classes_without_rules(monkeypatch):
    monkeypatch.setattr(Given, "_name_classes_without_rules", lambda *_: None)


@pytest.mark.parametrize("trained", [30, 2000])
def test_another_sample_raises_no_alarm(trained):
    model, others = fitted(trained), rows(5000, seed=1)
    for size in (1, 10, 30, 100, 4000):
        for seed in range(15):
            assert len(model.predict(others.sample(size, random_state=seed))) == size


@pytest.mark.parametrize(
    ("column", "change", "message"),
    [
        ("income", lambda c: np.nan, "empty in 100% of its rows, against 0%"),
        ("income", lambda c: c.mask(c.index % 2 == 0), "empty in 50%"),
        ("income", lambda c: c / 12, "another scale"),
        ("income", lambda c: c * 2.2, "another scale"),
        ("income", lambda c: -c, "negative in 100%"),
        ("income", lambda c: 0, "is 0 in 100%"),
        ("gain", lambda c: c * 100, "another scale"),
        ("debt", lambda c: c.fillna(0), "gaps were filled"),
        ("plan", lambda c: c.replace("basic", "starter"), "'starter', which is new"),
        ("day", lambda c: pd.NaT, "empty"),
        ("note", lambda c: [set()] * len(c), "empty"),
        ("note", lambda c: c.map(lambda s: {w[::-1] for w in s}), "new or rare labels"),
    ],
    ids=map(str, range(12)),
)
def test_a_broken_column_is_named_once(column, change, message):
    model, X = fitted(), rows(400, seed=1)
    X[column] = change(X[column])
    for method in (model.predict, model.predict_proba):
        with pytest.warns(RulelabWarning, match=f"column '{column}' .*{message}") as caught:
            method(X)
        assert len(caught) == 1
    model.predict(X[:1])  # one odd row is no sign of a broken feed
    with without_profiles():
        model.predict(X)


def test_what_cannot_change_an_answer_or_comes_with_time_is_let_be():
    X = rows(400, seed=1)
    later = X["day"] + pd.Timedelta(days=900)
    X = X.assign(unused=np.nan, debt=X["debt"] * 100, day=later, income=X["income"] * 1.2)
    assert len(fitted().predict(X)) == 400


def test_the_file_keeps_the_profile_and_nothing_personal(tmp_path):
    model = fitted()
    rulelab.save(model, path := tmp_path / "m.json")
    content = json.loads(text := path.read_text())
    assert content["params"].keys() == model.get_params().keys()
    assert rulelab.load(path).rules_.profile == model.rules_.profile
    assert model.rules_.profile.columns.keys() == {test.column for test in TESTS}
    for secret in [*NAMES, "divorce", "hospital"]:
        assert secret not in text
        assert secret.encode() not in pickle.dumps(model.rules_)
    assert not set(model.rules_.profile.columns["income"].cuts) & set(rows(2000)["income"])

    content["model"]["profile"]["columns"]["income"]["cuts"].pop()
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="profile of income does not add up"):
        rulelab.load(path)
    del content["model"]["profile"]
    path.write_text(json.dumps(content))
    assert len(rulelab.load(path).predict(rows(50).assign(income=np.nan))) == 50


@pytest.mark.parametrize("column", ["income", "plan"])
def test_an_accepted_column_is_warned_of_once_and_scored(tmp_path, column):
    rulelab.save(fitted(), tmp_path / "m.json")
    X = rows(200, seed=1).assign(**{column: np.nan}, note="refund")
    X.to_csv(tmp_path / "new.csv", index=False)
    with warnings.catch_warnings():
        done = CliRunner().invoke(
            main,
            ["predict", *(str(tmp_path / n) for n in ("m.json", "new.csv")), "--accept", column],
        )
    assert done.stderr.count("Warning") == done.stderr.count(f"column '{column}' is empty") == 1
    assert len(done.stdout.splitlines()) == 201


@pytest.mark.parametrize("ones", [10, 990])
def test_a_rare_value_gets_a_band_of_its_own(ones):
    assert band_cuts(np.sort(1.0 * (np.arange(1000) < ones)), fewest=5) == (0,)


def test_a_run_is_not_filled_with_warnings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = rows(200)[["income"]].round()
    y = np.where(X["income"] > 25_000, "a", "b")
    X.assign(y=y).to_csv("train.csv", index=False)
    (X * 100).assign(y=y).to_csv("test.csv", index=False)
    with pytest.warns(RulelabWarning, match="another scale"):
        rulelab.RIPPER().fit(X, y).predict(X * 100)
    config = "datasets: [{path: train.csv, test: test.csv}]\nalgorithms: [ripper]\n"
    (tmp_path / "run.yaml").write_text(config)
    done = CliRunner().invoke(main, ["run", "run.yaml", "-j", "1", "-o", "out"])
    assert done.exit_code == 0, done.output
    assert "another scale" not in done.output + (tmp_path / "out" / "run.json").read_text()
