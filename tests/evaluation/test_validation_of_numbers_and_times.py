"""`validate`, and the report of `fit`, for a number and for a time to an event."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import TimeSeriesSplit

import rulelab
from rulelab import ScorecardRegressor, SurvivalScorecard
from rulelab.data.survival import Survival
from rulelab.data.target import Number
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.evaluation.cox import Cox
from rulelab.evaluation.optimism import less_optimism
from rulelab.evaluation.unseen import Validation
from rulelab.reports.html.amounts import predicted_against_observed
from rulelab.reports.html.kaplan_meier import kaplan_meier, total_bands
from rulelab.reports.html.model import model_report
from rulelab.rules.readouts import Amounts, Margins
from rulelab.statistics.intervals import Interval
from tests.predictions import said_of
from tests.reports.test_html import words


def table(n=300, columns=2, seed=0):
    """The columns, a number and a time to an event, both of which rise with the first column."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n, columns))).add_prefix("x")
    due, lost = random.exponential(np.exp(-X.x0)), random.exponential(2, n)
    outcome = pd.DataFrame({"died": due <= lost, "years": np.minimum(due, lost)})
    return X, (50 + 10 * X.x0 + random.normal(0, 5, n)).rename("cost"), outcome


X, COST, OUTCOME = table()
BOTH = [(ScorecardRegressor(), COST), (SurvivalScorecard(), OUTCOME)]
WEIGHTS = 1.0 + 3 * (X.x0 > 0).to_numpy()


def test_a_numbers_figures_are_scikit_learns_and_the_mean_is_that_of_the_past():
    card, mean = [], []
    for past, later in TimeSeriesSplit(2).split(X):
        fitted = ScorecardRegressor().fit(X.take(past), COST[past], WEIGHTS[past], time=past)
        card += [*fitted.predict(X.take(later))]
        mean += [np.average(COST[past], weights=WEIGHTS[past])] * len(later)
    given = {"sample_weight": WEIGHTS, "time": np.arange(300), "folds": 2}
    found = rulelab.validate(ScorecardRegressor(), X, COST, **given)
    for name, said in {"ScorecardRegressor": card, "the mean": mean}.items():
        r2, mae = (
            f(COST[100:], said, sample_weight=WEIGHTS[100:])
            for f in (r2_score, mean_absolute_error)
        )
        assert [each.value for each in found.figures[name].values()] == pytest.approx(
            [100 * r2, mae]
        )
    boosted = found.figures["gradient boosting"]["R2"].value
    assert 60 < boosted == pytest.approx(found.r2.value + found.gap.value)
    assert found.verdict.startswith("Gradient boosting's R² is")


def test_the_c_index_is_the_mean_of_the_folds_whose_follow_up_may_be_short():
    order = np.argsort(OUTCOME.years.to_numpy() == OUTCOME.years.max(), kind="stable")
    rows, y = X.take(order), OUTCOME.take(order)
    scores = [
        SurvivalScorecard()
        .fit(rows.take(past), y.take(past))
        .score(rows.take(later), y.take(later))
        for past, later in TimeSeriesSplit(2).split(X)
    ]
    learner = SurvivalScorecard(at=OUTCOME.years.max())
    found = rulelab.validate(learner, rows, y, time=np.arange(300), folds=2)
    assert found.cindex.value == pytest.approx(100 * np.mean(scores))
    assert found.figures["chance"]["CINDEX"] == (50, 50, 50)
    assert found.verdict.startswith("The Cox model's C-index is")


def test_the_cox_model_finds_numbers_labels_and_gaps_among_many_columns():
    X, _, _ = table(1500, 200)
    random = np.random.default_rng(1)
    X["label"], is_gap = random.choice([*"abc"], len(X)), random.random(len(X)) < 0.3
    truth = X.x199 + (X.label == "b") - 1.5 * is_gap
    X["x198"], X["x199"] = X.x198.mask(is_gap), 1e9 + 1e6 * X.x199
    y = pd.DataFrame({"died": True, "years": random.exponential(np.exp(-truth))})
    task = Task.of_kind(Survival, X, y)
    scores, _ = Cox(task.take(np.arange(1200))).answer(task.take(np.arange(1200, 1500)))
    assert np.corrcoef(scores, truth[1200:])[0, 1] > 0.92


@pytest.mark.parametrize(("learner", "y"), BOTH)
def test_groups_widen_the_interval_of_copies(learner, y):
    case = np.arange(60).repeat(5)
    alone, grouped = (
        [*found.figures.values()][1][found.metric]
        for given in ({"independent": True}, {"groups": case})
        for found in [rulelab.validate(learner, X.take(case), y.take(case), folds=2, **given)]
    )
    assert grouped.high - grouped.low > 1.5 * (alone.high - alone.low)


@pytest.mark.parametrize(("learner", "y"), BOTH)
def test_given_rules_that_the_search_finds_lose_its_optimism(learner, y):
    rules = [rule.wording for rule in clone(learner).fit(X, y).rules_]
    found = rulelab.validate(clone(learner).set_params(rules=rules), X, y, folds=2)
    main = found.figures[found.method][found.metric].value
    assert re.search(r"optimism \([\d.]+ points of (R²|C-index)\)", found.notes[0])
    honest = rulelab.validate(learner, X, y, folds=2).figures[found.method][found.metric].value
    assert main == pytest.approx(honest, abs=0.5)


@pytest.mark.parametrize(
    ("metrics", "own", "refit", "search", "left"),
    [
        (["R2", "MAE"], [60, 4], [62, 3], [55, 3.5], [53, 4.5]),
        (["R2", "MAE"], [-5, 4], [62, 3], [55, 2], [-5, 4]),
        (["CINDEX"], [54], [70], [60], [50]),
    ],
)
def test_optimism_worsens_each_figure_but_not_past_chance(metrics, own, refit, search, left):
    def made(values):
        figures = {m: Interval(v, v - 1, v + 1) for m, v in zip(metrics, values, strict=True)}
        return Validation("card", {"card": figures}, None, "", [], [], metric=metrics[0])

    assert less_optimism(*map(made, (own, refit, search))).figures == made(left).figures


@pytest.mark.parametrize(("learner", "y"), BOTH)
@pytest.mark.parametrize("given", [{"positive": 1}, {"cost_fn": 5}, {"flag_share": 0.1}])
def test_what_is_for_classes_is_refused(learner, y, given):
    with pytest.raises(InputError, match="are for classes, and the target is a"):
        rulelab.validate(learner, X, y, **given)


def test_few_events_give_fewer_folds_or_none():
    found = rulelab.validate(SurvivalScorecard(), X, OUTCOME.assign(died=X.index < 3))
    assert (len(found.models), found.notes) == (3, ["Too few events to say much: 3."])
    with pytest.raises(InputError, match="it takes two events"):
        rulelab.validate(SurvivalScorecard(), X, OUTCOME.assign(died=X.index < 1))
    with pytest.raises(InputError, match="no fold tests on an event and a row that outlasts it"):
        rulelab.validate(
            SurvivalScorecard(), X, OUTCOME.assign(died=X.index < 3, years=X.index < 3)
        )


@pytest.mark.parametrize(("learner", "y"), BOTH)
def test_the_report_and_the_notebook_show_the_card_and_its_table(learner, y):
    rows = X.rename(columns={"x0": "<u>"})
    card = clone(learner).fit(rows, y, WEIGHTS)
    task = Task.of_kind(card.target_kind, rows, y, WEIGHTS)
    task = Task(rows, task.target, task.places, task.roles)
    found = rulelab.validate(card, rows, y, folds=2)
    page, notebook = model_report(card, task, validation=found), card._repr_html_()
    assert "<u>" not in page + notebook
    ElementTree.fromstring(notebook)
    combiner = card.rules_.combination
    [own] = combiner.cards
    for shown in map(words, (page, notebook)):
        for band in own.lines[0].bands[:3]:
            seen = combiner.shown(band.observed)
            assert re.search(
                rf"{re.escape(combiner.worth(band))} {band.counts[0]} \S+ {seen}", shown
            )
        for cell in zip(*combiner.lookup(own).fields.values(), strict=True):
            assert " ".join(cell) in shown
    assert found.verdict in words(page)
    assert f"{100 * card.score(rows, y, WEIGHTS):.1f}% training" in words(page)
    assert ("Rows at risk" if y is OUTCOME else "Predicted against observed unseen") in words(page)


def test_a_curve_steps_as_kaplan_and_meier_do_above_the_rows_at_risk():
    target = Survival.of_columns(pd.Series([1, 0, 1, 1, 0]), pd.Series([0, 2, 4, 4, 10]))
    plot = kaplan_meier(target, {"all": np.ones(5, bool), "none": np.zeros(5, bool)})
    [(path, _, _)], [(_, _, at_risk)] = plot.lines, plot.beneath
    late = 100 * (1 - 4 / 5 * 1 / 3)
    corners = [(0, 0), (0, 20), (2, 20), (4, 20), (4, late), (10, late)]
    assert path == " ".join(f"{plot.across(x):g},{plot.down(y):g}" for x, y in corners)
    assert dict(zip(plot.x.ticks, at_risk, strict=True)) == {
        0: "5",
        2: "4",
        4: "3",
        6: "1",
        8: "1",
        10: "1",
    }


def test_bands_of_the_total_keep_ties_together():
    bands = total_bands(np.repeat([-1.0, 0, 1, 2, 5], [10, 15, 50, 15, 10]))
    sizes = {name: own.sum() for name, own in bands.items()}
    assert sizes == {"total 2 to 5": 25, "total 1": 50, "total -1 to 0": 25}


def test_predicted_against_observed_draws_groups_and_no_row():
    said = said_of(Number(np.arange(-20.0, 20)), np.repeat([-8, 12], 20))
    amounts = Amounts("y", 0, -20, 20, 0, Margins((), (3,), (4,)))
    plot = predicted_against_observed(said, amounts)
    assert [p[:2] for p in plot.points] == [
        (plot.across(x), plot.down(y)) for x, y in [(-8, -10.5), (12, 9.5)]
    ]
    starts = [path.split()[0] for path, _, hint in plot.lines if "interval" in hint]
    assert starts == [f"{plot.across(-8):g},{plot.down(y):g}" for y in (-11, -4)]
    assert predicted_against_observed(said.take(np.arange(19)), amounts) is None
    lone = said_of(Number(np.arange(61.0)), np.repeat([0, 1, 2], [30, 1, 30]))
    assert len(predicted_against_observed(lone, amounts).points) == 2
