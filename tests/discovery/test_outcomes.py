"""Numbers, treatments, a model's errors, weights and groups."""

from contextlib import nullcontext
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulelab
from rulelab.errors import InputError, RulelabWarning
from tests.discovery.planted import OUTCOMES, customers, recovered, trial

pytestmark = pytest.mark.filterwarnings("error")


def table(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    return customers(rows, random)[["region", "plan", "age", "score", "x0"]], random


def bodies(found):
    return [subgroup.rule.body for subgroup in found]


def held(found, X):
    return X.index.isin(found.held_out)


def test_planted_subgroups_are_found_for_every_outcome_and_seldom_anything_else():
    with_more = []
    for outcome in OUTCOMES:
        arguments = trial(outcome, rows=30_000, layout="nominal")
        found = rulelab.discover(**arguments)
        assert recovered(found, "nominal", arguments["X"]) == 3, outcome
        with_more += [outcome] * (len(found) > 3)
    # Each run may report something false at 5%, which 2% of seeds would take past this bound.
    assert len(with_more) <= stats.binom.ppf(0.95, len(OUTCOMES), 0.05)


@pytest.mark.parametrize("design", ["lower", "weights", "groups"])
def test_no_signal_gives_nothing(design):
    runs = [
        rulelab.discover(**trial(outcome, design, 1000, seed=seed))
        for seed, outcome in enumerate(OUTCOMES)
    ]
    assert sum(map(bool, runs)) <= 1


@pytest.mark.parametrize("lower", [False, True])
def test_a_numbers_figures_agree_with_a_recount(lower):
    X, random = table()
    y = random.lognormal(size=len(X)) * np.where(X.plan == "pro", 0.4 if lower else 2.5, 1)
    found = rulelab.discover(X, y, lower=lower)
    (row,), own = found.to_frame().itertuples(index=False), y[held(found, X) & (X.plan == "pro")]
    assert row._fields == ("rule", "rows", "mean", "base_mean", "low", "high", "p")
    assert row[:2] == ("plan = pro", (X.plan == "pro").sum())
    assert row[2:4] == pytest.approx((own.mean(), y[held(found, X)].mean()))
    student = stats.ttest_1samp(own, 0).confidence_interval()
    assert row.low == pytest.approx(student.low)
    assert student.high < row.high < student.high + stats.sem(own)
    assert ("lower" if lower else "higher") + " mean of y" in found.summary


def test_whole_numbers_are_classes_unless_numeric():
    X, random = table()
    y = random.binomial(4, np.where(X.age >= 60, 0.7, 0.3))
    assert any("numeric=True" in note for note in rulelab.discover(X, y, top=1).notes)
    assert bodies(rulelab.discover(X, y, numeric=True)) == ["age >= 60"]
    with pytest.raises(rulelab.LimitError, match="pass numeric=True"):
        rulelab.discover(X, np.arange(len(X)))


def test_decimals_are_a_quantity_unless_whole_or_few():
    X, random = table()
    y = (100 * random.random(len(X)) + 50 * (X.plan == "pro")).round(2)
    found = rulelab.discover(X, [Decimal(str(value)) for value in y])
    assert bodies(found) == ["plan = pro"]
    assert found.to_frame().equals(rulelab.discover(X, y).to_frame())
    grades = [Decimal("1.5" if value > 90 else "0.5") for value in y]
    assert rulelab.discover(X, grades).question.kind == "class"
    with pytest.raises(rulelab.LimitError, match="pass numeric=True"):
        rulelab.discover(X, [Decimal(n) for n in X.index])


def test_a_handful_of_outliers_makes_no_subgroup_and_hides_none():
    X, random = table()
    y = random.normal(100, 10, len(X))
    y[np.flatnonzero((X.region == "west") & (X.age == 30))[:8]] = 1e7
    # One split in six finds something here by chance. Outliers that counted would be found in all.
    assert sum(bool(rulelab.discover(X, y, random_state=seed)) for seed in range(8)) <= 4
    found = rulelab.discover(X, y + 10 * (X.plan == "pro"))
    assert bodies(found)[0] == "plan = pro"


def test_a_group_of_nothing_but_zeros_has_an_interval():
    X, random = table()
    y = (X.plan != "pro") * (random.random(len(X)) < 0.2) * random.lognormal(3, 1, len(X))
    (subgroup,) = rulelab.discover(X, y, lower=True)
    assert subgroup.mean == subgroup.interval[0] == 0 < subgroup.interval[1] < subgroup.base_mean


def test_a_class_can_be_sought_lower():
    X, random = table()
    y = random.random(len(X)) < np.where(X.region == "east", 0.1, 0.4)
    (subgroup,) = rulelab.discover(X, y, lower=True)
    assert (subgroup.rule.body, subgroup.lift < 0.5, subgroup.wracc < 0) == ("region = east", 1, 1)


def test_each_arm_is_compared_with_the_control():
    X, random = table(9000)
    arm = random.choice(["call", "letter", "no contact"], len(X))
    y = 3 * X.x0 + random.normal(size=len(X)) + (arm != "no contact")
    y += (arm == "call") * (X.plan == "pro") + (arm == "letter") * (X.age >= 60)
    found = rulelab.discover(X, y, treatment=arm)
    frame = found.to_frame()
    assert frame[["rule", "arm"]].to_numpy().tolist() == [
        ["plan = pro", "call"],
        ["age >= 60", "letter"],
    ]
    for row, inside in zip(frame.itertuples(), found.rules.covers(X).T, strict=True):
        given, control = (held(found, X) & (arm == name) for name in (row.arm, "no contact"))
        welch = stats.ttest_ind(y[given & inside], y[control & inside], equal_var=False)
        assert row.rows == inside.sum()
        assert row.effect == pytest.approx(y[given & inside].mean() - y[control & inside].mean())
        assert row.base_effect == pytest.approx(y[given].mean() - y[control].mean())
        assert (row.low, row.high) == pytest.approx(tuple(welch.confidence_interval()), abs=0.005)


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("No", "Yes")], ids=str)
def test_a_treatment_moves_the_share_of_yes_even_if_most_say_yes(labels):
    X, random = table(6000)
    treated = random.random(len(X)) < 0.5
    is_yes = random.random(len(X)) < 0.6 + 0.3 * (treated & (X.plan == "pro"))
    found = rulelab.discover(X, np.where(is_yes, labels[1], labels[0]), treatment=treated)
    assert bodies(found) == ["plan = pro"]
    assert found.subgroups[0].effect == pytest.approx(0.3, abs=0.1)


def test_a_predictor_and_an_effect_that_is_the_same_for_all_are_no_finding():
    X, random = table(20_000)
    treated = random.random(len(X)) < 0.3
    y = 10 * (X.plan == "pro") * random.lognormal(size=len(X)) + 4 * X.x0 + 5 * treated
    found = rulelab.discover(X, y, treatment=treated)
    assert list(found.to_frame()) == ["rule", "rows", "effect", "base_effect", "low", "high", "p"]
    assert not found


@pytest.mark.parametrize(("scale", "form"), [(1, "+.3f"), (0.01, "+.5f")])
def test_without_a_subgroup_the_overall_effect_is_told(scale, form):
    X, random = table()
    treated = random.random(len(X)) < 0.5
    y = scale * (random.normal(size=len(X)) + treated)
    found = rulelab.discover(X, y, treatment=treated)
    effect = y[held(found, X) & treated].mean() - y[held(found, X) & ~treated].mean()
    assert not found
    assert f"the effect of arm = True is {effect:{form}} (95% interval +0." in found.notes[-1]


def test_arms_that_were_not_randomised_are_named():
    X, random = table()
    treated = random.random(len(X)) < np.where(X.age > 50, 0.65, 0.45)
    with pytest.warns(
        RulelabWarning, match="do not look randomised: they differ in age\\. .*cause"
    ):
        found = rulelab.discover(X, random.normal(size=len(X)), treatment=treated)
    assert found.question.unbalanced == ("age",)
    assert found.notes == (
        "An effect is against the control, arm = False, and may not be the treatment's doing.",
    )


@pytest.mark.parametrize("control", ["0", "False", "No E-Mail", "placebo", "Control group"])
def test_a_plain_control_is_recognised(control):
    X, random = table(200)
    arm = random.choice([control, "1"], len(X))
    assert rulelab.discover(X, X.x0, treatment=arm).question.control == control


def test_a_models_errors_are_the_same_by_model_file_and_prediction(tmp_path):
    X, random = table()
    model = rulelab.RIPPER().fit(old := table(seed=1)[0], np.where(old.age >= 50, "yes", "no"))
    rulelab.save(model, tmp_path / "m.json")
    is_wrong = random.random(len(X)) < np.where(X.region == "west", 0.5, 0.05)
    y = np.where((X.age >= 50) ^ is_wrong, "yes", "no")
    found = rulelab.discover(X, y, prediction=model.predict(X))
    assert bodies(found) == ["region = west"]
    assert found.subgroups[0].mean == is_wrong[held(found, X) & (X.region == "west")].mean()
    for given in (model, model.rules_, tmp_path / "m.json", str(tmp_path / "m.json")):
        assert rulelab.discover(X, y, model=given).to_frame().equals(found.to_frame())
        with pytest.warns(RulelabWarning, match="seems to have learned from these rows"):
            rulelab.discover(old, y, model=given)


def test_a_model_without_an_error_is_no_case_of_too_little_data():
    X, _ = table()
    found = rulelab.discover(X, X.age >= 50, prediction=X.age >= 50)
    assert found.summary.startswith("No subgroup with a higher error rate")
    assert "Every row's loss is 0, so no subgroup can differ." in found.notes


def test_probabilities_get_the_brier_score_for_their_own_class():
    X, random = table()
    chance = np.where(X.age >= 50, 0.9, 0.1)
    is_yes = random.random(len(X)) < np.where(X.plan == "pro", 0.5, chance)
    y = np.where(is_yes, "yes", "no")
    for given in (chance, 1 - chance):
        found = rulelab.discover(X, y, prediction=given)
        assert bodies(found) == ["plan = pro"]
        squares = (chance - is_yes)[held(found, X)] ** 2
        assert found.subgroups[0].base_mean == pytest.approx(squares.mean())


def test_weights_steer_the_search_and_the_figures():
    X, random = table(6000)
    is_heavy = random.random(len(X)) < 0.3
    y = random.random(len(X)) < 0.1 + 0.5 * np.where(is_heavy, X.plan == "pro", X.age >= 60)
    weights = np.where(is_heavy, 200.0, 1.0)
    assert bodies(rulelab.discover(X, y, positive=True))[0] == "age >= 60"
    found = rulelab.discover(X, y, positive=True, sample_weight=weights)
    assert bodies(found) == ["plan = pro"]
    own = held(found, X) & (X.plan == "pro")
    assert found.subgroups[0].share == pytest.approx(np.average(y[own], weights=weights[own]))
    kish = weights[own].sum() ** 2 / (weights[own] ** 2).sum()
    wilson = stats.binomtest(round(kish * found.subgroups[0].share), round(kish)).proportion_ci
    assert found.subgroups[0].interval == pytest.approx(tuple(wilson(method="wilson")), abs=0.005)
    scaled = rulelab.discover(X, y, positive=True, sample_weight=weights * 1e6)
    pd.testing.assert_frame_equal(scaled.to_frame(), found.to_frame())


def test_heavy_rows_that_lack_the_class_do_not_narrow_its_interval():
    X, random = table()
    is_heavy, inside = random.random(len(X)) < 0.02, X.plan == "pro"
    y = random.random(len(X)) < np.where(inside, 0.1 * ~is_heavy, 0.6)
    weights = np.where(is_heavy, 15.0, 1.0)
    found = rulelab.discover(X, y, positive=True, lower=True, sample_weight=weights, top=1)
    assert bodies(found) == ["plan = pro"]
    own, (subgroup,) = weights[held(found, X) & inside], found
    kish = own.sum() ** 2 / (own @ own)
    wilson = stats.binomtest(round(kish * subgroup.share), round(kish)).proportion_ci
    assert subgroup.interval == pytest.approx(tuple(wilson(method="wilson")), abs=0.015)


@pytest.mark.parametrize("role", ["treatment", "sample_weight", "groups", "prediction"])
def test_a_column_with_a_role_is_not_searched(role):
    X, random = table()
    given = pd.Series(random.integers(0, 400 if role == "groups" else 2, len(X)), name="given")
    given += role == "sample_weight"
    y = random.normal(size=len(X)) + 3 * (given > given.mean()) * (1 + (X.plan == "pro"))
    found, without = (rulelab.discover(each, y, **{role: given}) for each in (X.join(given), X))
    assert bodies(found) == bodies(without) == ["plan = pro"]


def test_nor_is_the_outcome_itself():
    X, random = table()
    X["spend"] = random.normal(size=len(X)) + (X.plan == "pro")
    assert bodies(rulelab.discover(X, X.spend)) == ["plan = pro"]


@pytest.mark.parametrize("gaps", [0, 9])
def test_nor_is_such_a_column_of_a_polars_frame(gaps):
    pl = pytest.importorskip("polars")
    X, random = table()
    X["arm"] = pd.Series(random.choice(["mail", "none"], len(X))).mask(X.index < gaps)
    y, frame = random.normal(size=len(X)) + (X.arm == "mail") * (X.plan == "pro"), pl.from_pandas(X)
    with pytest.warns(RulelabWarning, match="left out") if gaps else nullcontext():
        found = rulelab.discover(frame, y, treatment=frame["arm"])
    assert (bodies(found), found.question.unbalanced) == (["plan = pro"], ())


def test_a_column_from_which_weights_are_derived_is_still_searched():
    X, random = table()
    weights = X.plan.map({plan: 1 + at for at, plan in enumerate(X.plan.unique())})
    y = random.normal(size=len(X)) + (X.plan == "pro")
    assert bodies(rulelab.discover(X, y, sample_weight=weights)) == ["plan = pro"]


def test_equal_weights_and_lone_groups_change_nothing():
    X, random = table()
    y = random.random(len(X)) < np.where(X.plan == "pro", 0.5, 0.2)
    same = rulelab.discover(X, y, sample_weight=np.full(len(X), 3), groups=np.arange(len(X)))
    assert same.to_frame().equals(rulelab.discover(X, y).to_frame())


def test_rows_that_weigh_nothing_have_no_say():
    X, random = table()
    weights = (X.region != "west").astype(float)
    found = rulelab.discover(
        X, random.normal(size=len(X)) + 9 * (1 - weights), sample_weight=weights
    )
    assert not found
    assert weights[found.held_out].all()


def test_a_customers_rows_stay_together_and_count_once():
    X, random = table(150)
    customer = np.repeat(np.arange(150), 30)
    y = random.normal(size=150)[customer] + random.normal(0, 0.1, len(customer))
    X = X.iloc[customer].reset_index(drop=True).assign(x0=random.normal(size=len(y)))
    assert rulelab.discover(X, y, keep_duplicates=True)
    assert "seem to be 150 cases" in rulelab.discover(X, y).notes[0]
    assert not rulelab.discover(X, y, groups=customer)
    found = rulelab.discover(X, y := y + 3 * (X.plan == "pro"), groups=customer)
    assert set(np.bincount(customer[found.held_out])) == {0, 30}
    means = y[held(found, X) & (X.plan == "pro")].groupby(lambda row: row // 30).mean()
    student = stats.ttest_1samp(means, 0).confidence_interval()
    assert bodies(found) == ["plan = pro"]
    assert found.subgroups[0].interval == pytest.approx(tuple(student), abs=0.1)


def test_rows_without_an_outcome_or_an_arm_are_left_out():
    X, random = table()
    y, arm = pd.Series(random.normal(size=len(X))), pd.Series(random.choice(["A", "B"], len(X)))
    y += 2 * ((arm == "B") & (X.plan == "pro"))
    y[:10], arm[5:30] = np.nan, None
    with pytest.warns(RulelabWarning) as caught:
        found = rulelab.discover(X, y, treatment=arm)
    assert [str(w.message)[:11] for w in caught] == ["left out 10", "left out 20"]
    assert ["If they are the control" in str(w.message) for w in caught] == [False, True]
    assert found.to_frame().equals(rulelab.discover(X[30:], y[30:], treatment=arm[30:]).to_frame())


@pytest.mark.parametrize("rows", [2, 3, 7, 30])
@pytest.mark.parametrize("more", ["nothing", "treatment", "groups", "sample_weight"])
def test_too_little_data_says_so(rows, more):
    X, _ = table(rows)
    given = {} if more == "nothing" else {more: np.arange(rows) % 2 + (more == "sample_weight")}
    assert "too small" in rulelab.discover(X, X.pop("x0"), **given).summary


@pytest.mark.parametrize("rare", ["arm", "control", "outcome", "loss"])
def test_many_rows_that_are_too_few_say_what_is_scarce(rare):
    X, _ = table()
    y, is_rare = X.pop("x0"), X.index < 6
    given, words = {
        "arm": ({"y": y, "treatment": 1 * is_rare}, "arm = 1"),
        "control": ({"y": y, "treatment": 1 - is_rare}, "arm = 0"),
        "outcome": ({"y": y * is_rare}, "an outcome other than 0"),
        "loss": ({"y": y, "prediction": y + is_rare}, "a loss other than 0"),
    }[rare]
    found = rulelab.discover(X, **given)
    assert f"held out, {(held(found, X) & is_rare).sum()} of them with {words}." in found.summary


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [0.5] * 60}, "every row has the value 0.5"),
        ({"y": [np.inf, *np.arange(59) / 2]}, "finite numbers, not 'inf'"),
        ({"y": [np.nan] * 60}, "no row has an outcome"),
        ({"y": ["a", "b"] * 30, "numeric": True}, "finite numbers, not 'a'"),
        ({"positive": 1}, "is numeric"),
        ({"control": 0}, "needs --treatment"),
        ({"treatment": [0, 1]}, "X has 60 rows but treatment has 2"),
        ({"treatment": "plan"}, r"not its name: pass data\['plan'\]"),
        ({"treatment": [1] * 60}, "must have 2 to 20 arms"),
        ({"treatment": ["red", "blue"] * 30}, "by --control. Choose from: blue, red"),
        ({"treatment": ["red", "blue"] * 30, "control": "blu"}, "Did you mean 'blue'"),
        ({"treatment": [0, 1] * 30, "prediction": [0] * 60}, "just one of"),
        ({"treatment": [0, 1] * 30, "y": list("abc") * 20}, "by --positive"),
        ({"y": list("ab") * 30, "prediction": list("xy") * 30}, "classes are a, b"),
        ({"y": ["good", "bad"] * 30, "prediction": [0, 1] * 30}, "Spell the classes alike"),
        ({"y": [1, 2] * 30, "prediction": [0, 1, 1] * 20}, "hold 0, but .* classes are 1, 2"),
        ({"y": [0, 1] * 30, "prediction": np.arange(60) / 7}, "probabilities from 0 to 1"),
        ({"model": 3}, "must be a fitted model"),
        ({"sample_weight": [-1] * 60}, "not negative"),
        ({"lower": "yes"}, "lower must be"),
    ],
)
def test_bad_input(arguments, message):
    X, _ = table(60)
    with pytest.raises(InputError, match=message):
        rulelab.discover(X, **{"y": X.pop("x0")} | arguments)
