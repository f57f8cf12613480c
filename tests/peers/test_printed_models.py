"""optbinning's card and RuleKit's rules, against what the packages themselves print."""

import re
import shutil
from dataclasses import replace

import numpy as np
import optbinning
import pandas as pd
import pytest
from rulekit.classification import RuleClassifier
from sklearn.linear_model import LogisticRegression

from rulelab.data.dataset import Dataset
from rulelab.errors import InputError
from tests.experiments.fits import awkward, expanded, fitted

pytestmark = pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")

CARD = {"name": "optbinning.Scorecard"}
RULEKIT = {"name": "rulekit.classification.RuleClassifier"}


def table(seed, labels="abcdefg", classes=("no", "yes"), rows=300):
    """With gaps in both columns that tell. The first row is of the last class."""
    random = np.random.default_rng(seed)
    x, kind = random.integers(10, size=rows).astype(float), random.choice([*labels], rows)
    signal = x / 5 + np.isin(kind, [*"bdg"]) + random.normal(0, 0.3, rows)
    places = np.digitize(signal, np.linspace(0, 3, len(classes) + 1)[1:-1])
    places[0] = len(classes) - 1
    X = pd.DataFrame(
        {
            "x0": np.where(random.random(rows) < 0.1, np.nan, x),
            "x1": pd.Categorical(np.where(random.random(rows) < 0.1, None, kind)),
            "x2": random.integers(4, size=rows).astype(float),
        }
    )
    return Dataset("", X, pd.Series(np.array(classes)[places])).task()


def plain(rows):
    return rows.X.astype({"x1": object})


def their_card(train, fit=None, estimator=None, **binning):
    process = optbinning.BinningProcess(list(train.X), **binning)
    card = optbinning.Scorecard(process, estimator or LogisticRegression())
    return card.fit(plain(train), train.target.series == "yes", **fit or {})


@pytest.mark.parametrize("missing", [0, "empirical"])
def test_a_card_is_the_packages_own_and_has_a_rule_for_each_bin_but_one_of_a_column(missing):
    train, test, fit = table(0), table(1, "abdgz"), {"metric_missing": missing}
    by_iv = {"iv": {"strategy": "highest", "top": 2}}
    theirs = their_card(train, fit, selection_criteria=by_iv, max_n_bins=3)
    model = fitted(CARD | {"top": 2, "max_n_bins": 3, "fit": fit}, train)
    predicted, scores = model.answer(test)
    assert scores == pytest.approx(theirs.predict_proba(plain(test)))
    assert (predicted == theirs.predict(plain(test))).all()
    printed = theirs.table()
    assert set(printed["Variable"]) == {"x0", "x1"}
    bins = sum(str(name) != "Special" for name in printed["Bin"])  # both columns have gaps
    assert model.size == (bins - 2, bins - 2)


def test_a_card_has_no_rule_for_gaps_that_it_never_saw_or_a_column_without_points():
    train = table(0)
    train = train.take(np.flatnonzero(train.X.notna().all(axis=1)))
    lasso = {"l1_ratio": 1, "solver": "liblinear", "C": 0.05, "random_state": 0}
    printed = their_card(train, estimator=LogisticRegression(**lasso)).table()
    assert not printed.query("Variable == 'x2'")["Points"].any()
    used = printed.query("Variable != 'x2'")["Bin"]
    bins = sum(str(name) not in ("Special", "Missing") for name in used)
    estimator = {"name": "sklearn.linear_model.LogisticRegression", **lasso}
    assert fitted(CARD | {"estimator": estimator}, train).size == (bins - 2, bins - 2)


def test_a_card_takes_weights_however_small():
    weights = np.arange(240) % 3 + 1.0
    small, scaled = (fitted(CARD, awkward(weight=weights / by)) for by in (2048, 2))
    scores = small.answer(awkward())[1]
    assert scores == pytest.approx(scaled.answer(awkward())[1])
    assert scores != pytest.approx(fitted(CARD, awkward()).answer(awkward())[1])


def votes_of(printed, rows, by_size):
    """Rows x classes, from the printed rules alone. They number the classes `by_size`."""
    votes = np.zeros((rows.n_rows, len(rows.target.texts)))
    for body, label, weight in printed:
        holds = np.ones(rows.n_rows, dtype=bool)
        for name, values in (condition.split(" = ") for condition in body.split(" AND ")):
            column = rows.X[name]
            if values.endswith("}"):
                is_it = column == values.strip("!{}")
                holds &= ~is_it if values[0] == "!" else is_it
            else:
                holds &= column.between(*map(float, values[1:-1].split(", ")), inclusive="left")
        votes[holds, by_size[int(label)]] += float(weight)
    return votes


@pytest.mark.parametrize(
    ("classes", "settings"),
    [(("no", "yes"), {"complementary_conditions": True}), (("low", "mid", "top"), {})],
)
def test_rulekit_answers_as_its_printed_rules_vote_whichever_labels_the_rows_have(
    classes, settings
):
    train = table(0, classes=classes)
    train = train.take(np.flatnonzero((train.y > 0) | (np.arange(300) % 2 > 0)))
    by_size = np.argsort(-train.target.counts)
    assert by_size[0] > 0
    model = fitted(RULEKIT | settings | {"pruning_measure": "Precision"}, train)
    text = str(model._learner.model_.model)
    printed = re.findall(r"IF (.+) THEN label = \{(\d)\} .* weight=(.+?),", text)
    assert model.size == (len(printed), sum(body.count(" = ") for body, *_ in printed))
    assert model.size.conditions > model.size.rules > 2
    test = table(1, "Acdg", classes)
    blank = replace(test, features=test.X.mask(test.X.notna()))
    for rows in test, test.take(np.array([1])), blank:
        votes, (predicted, scores) = votes_of(printed, rows, by_size), model.answer(rows)
        # Where no rule holds, it is sure of the commonest class.
        votes[~votes.any(axis=1), by_size[0]] = 1
        assert scores == pytest.approx(votes / votes.sum(axis=1, keepdims=True))
        assert (predicted == votes.argmax(axis=1)).all()


def test_rulekit_learns_the_rules_that_it_does_when_called_directly():
    train = table(0)
    settings = {"induction_measure": "C2", "complementary_conditions": True}
    model, theirs = fitted(RULEKIT | settings, train), RuleClassifier(**settings)
    theirs.fit(train.X.astype(object), train.target.series.to_numpy(object))
    expected = theirs.predict_proba(train.X.astype(object))  # the first row's class first
    assert model.answer(train)[1] == pytest.approx(expected[:, ::-1])


@pytest.mark.parametrize("entry", [CARD, RULEKIT], ids=["card", "rulekit"])
def test_an_empty_column_changes_nothing(entry):
    train = table(0)
    wider = replace(train, features=train.X.assign(a=np.nan, b=pd.Categorical([None] * 300, ["u"])))
    assert (fitted(entry, wider).answer(wider)[1] == fitted(entry, train).answer(train)[1]).all()


@pytest.mark.parametrize(
    ("entry", "message"),
    [(CARD | {"top": 0}, "top must be"), (RULEKIT | {"voting_measure": "C3"}, "voting_measure")],
)
def test_a_bad_setting_is_refused_before_any_fit(entry, message):
    with pytest.raises(InputError, match=message):
        expanded(entry)


def test_rulekit_without_java_says_so(monkeypatch):
    expanded(RULEKIT)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(InputError, match="RuleKit needs Java"):
        expanded(RULEKIT)
