"""ScorecardRegressor, on tables whose truth is known."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import rulelab
from rulelab import InputError, RulelabWarning, ScorecardRegressor

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def flats(rows=2_000, seed=0, noise=30):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"size": rng.integers(20, 120, rows), "floor": rng.integers(0, 9, rows)})
    X["area"], X["noise"] = rng.choice(["east", "north", "west"], rows), rng.normal(size=rows)
    rent = 800 + 300 * (X["size"] > 90) - 150 * (X["area"] == "north") + rng.normal(0, noise, rows)
    return X, rent.rename("rent")


def amounts(model):
    return {rule.wording: rule.weight for rule in model.rules_}


def coverage(model, X, y, weights=None):
    low, high = model.predict_interval(X).T
    return np.average((low <= y) & (y <= high), weights=weights)


@pytest.mark.parametrize("rows", [300, 3_000])
def test_planted_amounts_come_back_round(rows):
    model = ScorecardRegressor().fit(*flats(rows))
    assert amounts(model) == {"size > 90": 300, "area = north": -150}
    assert model.rules_.readout.base == pytest.approx(800, abs=5)


def test_the_prediction_is_the_base_plus_the_printed_amounts():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    model = ScorecardRegressor().fit(X, y)
    readout, by_hand = model.rules_.readout, np.full(len(X), model.rules_.readout.base)
    for rule in model.rules_:
        by_hand += rule.covers(model.rules_.table(X)) * rule.weight
    assert model.predict(X) == pytest.approx(by_hand.clip(readout.least, readout.most))
    assert len(model.rules_.combination.cards[0].lines) <= 12


def test_a_band_shows_the_mean_of_its_rows():
    X, y = flats()
    weights = np.random.default_rng(1).uniform(1, 5, len(y))
    model = ScorecardRegressor().fit(X, y, weights).rules_
    for line in model.combination.cards[0].lines:
        for place, band in enumerate(line.bands):
            own = line.places(model.table(X)) == place
            assert band.counts == (own.sum(),)
            mean = np.average(y[own], weights=weights[own]) if own.any() else None
            assert band.observed == (mean and pytest.approx(mean, rel=1e-5))


@pytest.mark.parametrize("seed", range(4))
def test_noise_gets_next_to_nothing(seed):
    rng = np.random.default_rng(seed)
    X, y = pd.DataFrame(rng.normal(size=(500, 10))), rng.lognormal(size=500)
    model = ScorecardRegressor().fit(X, y)
    assert np.std(model.predict(X)) < 0.1 * np.std(y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


@pytest.mark.parametrize("shape", [(100, 30), (300, 300)], ids=str)
def test_a_wide_table_does_not_fill_with_noise(shape):
    rng, (rows, columns) = np.random.default_rng(0), shape
    X = pd.DataFrame(rng.normal(size=(rows + 1_000, columns)))
    noise = rng.normal(size=len(X))
    for y, least in ((noise, -0.05), (X[0] + noise, 0.38)):
        assert ScorecardRegressor().fit(X[:rows], y[:rows]).score(X[rows:], y[rows:]) > least


def test_thousands_of_labels_that_tell_nothing_get_no_line():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20_000, 3)), columns=[*"abc"])
    y = 0.03 * X.sum(axis=1).to_numpy() + rng.normal(size=len(X))
    X["postcode"] = [f"z{code}" for code in rng.integers(2_000, size=len(X))]
    found = amounts(ScorecardRegressor().fit(X, y))
    assert found
    assert not any("postcode" in wording for wording in found)


def test_a_group_s_rows_are_not_separate_evidence():
    rng, person = np.random.default_rng(0), np.repeat(np.arange(100), 20)
    X = pd.DataFrame(rng.normal(size=(100, 10))[person])
    y = rng.normal(size=100)[person] + rng.normal(0, 0.3, len(X))
    assert not ScorecardRegressor().fit(X, y, groups=person).rules_


def test_a_small_linear_table_comes_near_a_linear_model():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(5_200, 4)))
    y = X @ [1, 0.8, 0.6, 0.4] + rng.normal(size=len(X))
    card, line = (m.fit(X[:200], y[:200]) for m in (ScorecardRegressor(), LinearRegression()))
    assert card.score(X[200:], y[200:]) > line.score(X[200:], y[200:]) - 0.06


def test_values_in_the_wrong_unit_are_named_and_change_nothing():
    X, y = flats()
    y.iloc[:20] *= 100
    with pytest.warns(RulelabWarning, match="rent is far beyond .* in 20 row"):
        model = ScorecardRegressor().fit(X, y)
    assert amounts(model) == {"size > 90": 300, "area = north": -150}
    assert model.rules_.readout.base == pytest.approx(800, abs=5)


def test_a_rare_band_far_from_the_rest_is_no_outlier():
    X, y = flats()
    is_dear = (X["size"] > 90) & (X["floor"] == 8)
    with warnings.catch_warnings(action="error", category=RulelabWarning):
        model = ScorecardRegressor().fit(X, y + 20_000 * is_dear)
    assert model.predict(X) == pytest.approx((y + 20_000 * is_dear).to_numpy(), rel=0.4)
    assert model.predict(X[is_dear]).mean() == pytest.approx(21_050, rel=0.02)


def test_a_second_kind_of_row_counts_in_the_mean():
    X, y = flats()
    y.iloc[:80] += 20_000
    with warnings.catch_warnings(action="error", category=RulelabWarning):
        assert ScorecardRegressor().fit(X, y).predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


@pytest.mark.filterwarnings("ignore:.* is far beyond")
def test_a_band_with_a_longer_tail_gets_its_mean():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(20_000, 2)), columns=["risky", "large"])
    y = 100 * rng.lognormal(0, 0.3 + X["risky"]) + 60 * X["large"]
    found = amounts(ScorecardRegressor().fit(X, y))
    wanted = LinearRegression().fit(X, y).coef_
    assert sorted(map(abs, found.values())) == pytest.approx(sorted(wanted), abs=11)


def test_a_long_tail_of_mostly_zeros_keeps_each_band_s_mean():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"loyal": rng.integers(2, size=40_000), "noise": rng.random(40_000)})
    y = (rng.random(len(X)) < 0.01 + 0.02 * X["loyal"]) * rng.lognormal(4, 0.8, len(X))
    model = ScorecardRegressor().fit(X, y)
    said = pd.Series(model.predict(X)).groupby(X["loyal"]).mean()
    assert said.to_numpy() == pytest.approx(y.groupby(X["loyal"]).mean(), rel=0.15)
    assert (model.predict_interval(X)[:, 0] == 0).all()


def test_counts_are_never_negative_and_their_interval_covers_nine_in_ten():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(9_000, 3)))
    y = rng.negative_binomial(2, 2 / (2 + np.exp(1 + X.sum(axis=1) / 2)))
    model = ScorecardRegressor().fit(X[:3_000], y[:3_000])
    assert model.predict(X).min() >= 0 == model.predict_interval(X).min()
    assert 0.87 < coverage(model, X[3_000:], y[3_000:]) < 0.93


def test_the_interval_of_a_rating_stays_on_its_scale():
    X, y = flats(noise=100)
    stars = (y / 100 - 5).round().clip(1, 5)
    model = ScorecardRegressor().fit(X, stars)
    assert (model.predict_interval(X).min(), model.predict_interval(X).max()) == (1, 5)
    assert "never goes below 1 or above 5" in str(model.rules_)
    assert ScorecardRegressor().fit(X, -((y / 400) ** 8)).predict_interval(X).max() <= 0


@pytest.mark.filterwarnings("ignore:column 'size' seems")
def test_the_interval_grows_with_the_errors():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.uniform(1, 10, 12_000)})
    y = X["size"] * rng.lognormal(0, 0.3, len(X))
    model, new = ScorecardRegressor().fit(X[:4_000], y[:4_000]), X.index >= 4_000
    for part in (X["size"] < 4, X["size"] > 7):
        assert 0.86 < coverage(model, X[new & part], y[new & part]) < 0.94


def test_the_interval_is_for_new_groups():
    def visits(people, seed):
        rng = np.random.default_rng(seed)
        person = np.repeat(np.arange(people), 12)
        X = pd.DataFrame(rng.normal(size=(people, 6))[person])
        y = X[0] + rng.normal(size=people)[person] + rng.normal(0, 0.1, len(X))
        return X, y, person

    X, y, person = visits(200, 0)
    model = ScorecardRegressor().fit(X, y, groups=person)
    assert 0.85 < coverage(model, *visits(1_000, 1)[:2]) < 0.95


def test_with_time_the_interval_is_for_later_rows():
    X, y = flats()
    y += 300 * (time := np.arange(len(y))) / len(y)
    plain, timed = (ScorecardRegressor().fit(X, y, time=each) for each in (None, time))
    assert coverage(timed, X[-200:], y[-200:]) > coverage(plain, X[-200:], y[-200:]) + 0.1


def test_weights_move_the_mean_and_their_unit_does_not_matter():
    X, y = flats()
    weights = np.where(is_high := X["noise"] > 0, 9.0, 1)
    y, X = y + 100 * is_high, X.drop(columns="noise")
    model = ScorecardRegressor().fit(X, y, weights)
    assert model.rules_.readout.base == pytest.approx(890, abs=6)
    assert 0.87 < coverage(model, X, y, weights) < 0.93
    assert ScorecardRegressor().fit(X, y, weights * 1024).rules_ == model.rules_


def test_a_sample_of_a_large_table_keeps_the_mean():
    X, y = flats(20_000)
    y *= np.random.default_rng(1).lognormal(0, 0.5, len(y))
    model = ScorecardRegressor(search_rows=4_000).fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.015)
    assert 0.87 < coverage(model, X, y) < 0.93


def test_a_direction_holds_against_the_data():
    X, y = flats()
    with pytest.warns(RulelabWarning, match="rent goes against the direction given for 'size'"):
        model = ScorecardRegressor(monotonic={"size": -1}).fit(X, y)
    assert (model.predict(X.assign(size=110)) <= model.predict(X.assign(size=30))).all()


def test_given_rules_are_fitted_and_fixed_amounts_stay():
    rules = ["size > 90", {"if": "area = north", "points": -120.25}]
    model = ScorecardRegressor(rules=rules).fit(*flats())
    assert amounts(model) == pytest.approx({"size > 90": 300, "area = north": -120.25}, abs=5)
    assert amounts(model)["area = north"] == -120.25
    grown = ScorecardRegressor(rules=["floor > 4"], grow=True).fit(*flats())
    assert amounts(grown) == {"floor > 4": 0, "size > 90": 300, "area = north": -150}
    with pytest.raises(InputError, match="`predict` names a class, and the target is a number"):
        ScorecardRegressor(rules=[{"if": "size > 90", "predict": 0}]).fit(*flats())


def test_given_rules_get_nearly_the_amounts_of_least_squares():
    X, y = flats(300)
    rules = ["size <= 30", "90 < size <= 115", "size > 115", "area = north"]
    model = ScorecardRegressor(rules=rules).fit(X, y)
    wanted = LinearRegression().fit(model.rules_.covers(X), y).coef_
    assert [*amounts(model).values()] == pytest.approx(wanted, abs=6)


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (-1, 0), (1, 1e9)])
def test_the_unit_of_the_target_does_not_matter(factor, shift):
    X, y = flats()
    model = ScorecardRegressor().fit(X, y * factor + shift)
    assert amounts(model) == pytest.approx(
        {"size > 90": 300 * factor, "area = north": -150 * factor}
    )
    assert model.score(X, y * factor + shift) > 0.95
    assert 0.87 < coverage(model, X, y * factor + shift) < 0.93


def test_the_order_of_rows_and_columns_does_not_matter():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    first, second = (ScorecardRegressor().fit(X.iloc[::s, ::s], y[::s]) for s in (1, -1))
    assert str(first.rules_) == str(second.rules_)


@pytest.mark.parametrize("y", [[2.5], [0, 0, 0], [1 / 3] * 9, [1, 4], [-3, 0, 8, 1e6]], ids=str)
def test_a_few_rows_or_one_value(y):
    X = pd.DataFrame({"x": np.arange(len(y))})
    model = ScorecardRegressor().fit(X, y)
    (low, high), said = model.predict_interval(X).T, model.predict(X)
    assert ((low <= said) & (said <= high)).all()
    assert said.mean() == pytest.approx(np.mean(y), rel=0.05)


def test_odd_columns_are_taken_as_they_are():
    X, y = flats(600)
    rng = np.random.default_rng(0)
    X["noise"] = rng.choice([np.inf, -np.inf, np.nan, 1e308, -1e308, 0], len(X))
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(400, size=600), "D")
    X["tags"] = [{"lift"} if own else set() for own in rng.random(600) < 0.3]
    X["empty"], X["same"] = np.nan, 1
    model = ScorecardRegressor().fit(X, y + 100 * X["tags"].map(len))
    assert amounts(model) == {"size > 90": 300, "area = north": -150, "tags contains lift": 100}


@pytest.mark.parametrize(("y", "message"), [(["a", "b"], "not 'a'"), ([1, np.inf], "not 'inf'")])
def test_a_target_must_hold_numbers(y, message):
    with pytest.raises(InputError, match=f"the target must hold finite numbers, {message}"):
        ScorecardRegressor().fit([[0], [1]], y)


def test_a_duration_is_a_number_of_days():
    X, y = flats(300)
    model = ScorecardRegressor().fit(X, pd.to_timedelta(y, "D"))
    assert amounts(model) == {"size > 90": 300, "area = north": -150}


def test_it_is_saved_and_pickled_whole(tmp_path):
    X, y = flats()
    model = ScorecardRegressor(max_lines=3).fit(X, y)
    rulelab.save(model, tmp_path / "rent.json")
    for copy in (rulelab.load(tmp_path / "rent.json"), pickle.loads(pickle.dumps(model))):
        assert (type(copy), copy.max_lines, str(copy.rules_)) == (type(model), 3, str(model.rules_))
        assert (copy.predict_interval(X) == model.predict_interval(X)).all()
    assert cross_val_score(model, X, y, cv=2).min() > 0.9


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_s_conventions():
    found = check_estimator(ScorecardRegressor(), on_fail=None)
    failed = {own["check_name"]: own["exception"] for own in found if own["status"] == "failed"}
    assert failed == {}
