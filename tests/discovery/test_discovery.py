import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulelab
from rulelab.errors import InputError
from rulelab.rules.condition import Condition
from tests.discovery.planted import LAYOUTS, customers, planted, recovered


def noise(rows, seed, share=0.3):
    random = np.random.default_rng(seed)
    return customers(rows, random), np.where(random.random(rows) < share, "yes", "no")


def bodies(found):
    return [subgroup.rule.body for subgroup in found]


def labelled(inside, seed=0, share=0.7, base=0.1):
    return np.random.default_rng(seed).random(len(inside)) < np.where(inside, share, base)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_planted_subgroups_are_found_with_their_own_conditions_and_nothing_else(layout):
    X, y = planted(layout, share=0.6)
    found = rulelab.discover(X, y)
    assert (recovered(found, layout, X), len(found)) == (3, 3)


def test_a_class_of_two_percent():
    X, y = planted("nominal", base=0.001, share=0.09)
    assert 0.015 < (y == "yes").mean() < 0.025
    assert recovered(rulelab.discover(X, y), "nominal", X) == 3


def test_shuffled_classes_give_nothing():
    X, y = rulelab.load_dataset("heart")
    runs = [
        rulelab.discover(X, np.random.default_rng(seed).permutation(list(y))) for seed in range(40)
    ]
    assert sum(map(bool, runs)) <= 2


def test_every_figure_agrees_with_a_recount():
    X, y = planted("overlapping", rows=1500, share=0.6)
    found = rulelab.discover(X, y, top=3)
    assert len(found) == found.tested > 1
    held, yes = X.index.isin(found.held_out), (y == "yes").to_numpy()
    assert abs(yes[held].sum() - yes.sum() / 2) <= 1
    left, raw = held, []
    for subgroup, inside, row in zip(
        found, found.rules.covers(X).T, found.to_frame().itertuples(), strict=True
    ):
        share, base = yes[held & inside].mean(), yes[held].mean()
        assert row.rows == inside.sum()
        assert (row.share, row.base_share, row.lift, row.wracc) == pytest.approx(
            (share, base, share / base, inside[held].mean() * (share - base))
        )
        test = stats.binomtest(yes[held & inside].sum(), (held & inside).sum())
        assert subgroup.interval == pytest.approx(tuple(test.proportion_ci(method="wilson")))
        tables = [pd.crosstab(inside[among], yes[among]) for among in (held, left)]
        raw.append(max(stats.fisher_exact(t, alternative="greater").pvalue for t in tables))
        left = left & ~inside
    holm = np.maximum.accumulate(np.sort(raw) * np.arange(len(raw), 0, -1))
    assert sorted(s.p for s in found) == pytest.approx(holm, rel=1e-6, abs=0)


def test_the_held_out_rows_do_not_reach_the_search():
    X, y = planted("numeric", rows=3000, share=0.8)
    X["x0"] = X.x0.round(1)  # so that finer columns settle the split, whatever this one holds
    found = rulelab.discover(X, y)
    moved = X.copy()
    moved.loc[found.held_out, "x0"] = (y[found.held_out] == "yes") * 9.0
    assert bodies(rulelab.discover(moved, y)) == bodies(found) != []


def test_a_pattern_in_the_searched_rows_alone_is_not_confirmed():
    X, y = noise(1000, 0)
    X["x0"] = X.x0.round(2)  # so that finer columns settle the split, whatever this one holds
    searched = ~X.index.isin(rulelab.discover(X, y).held_out)
    X["x0"] += 3 * ((y == "yes") & searched)
    found = rulelab.discover(X, y)
    assert found.tested
    assert not found
    assert "did not bear" in found.summary


def test_a_stand_in_for_a_subgroup_is_not_a_second_one():
    X, _ = noise(6000, 1)
    X["near_age"] = X.age + np.random.default_rng(1).normal(0, 6, len(X))
    X["retired"] = X.age >= 67
    assert bodies(rulelab.discover(X, labelled(X.age >= 50))) == ["age >= 50"]


def test_bounds_are_round_unless_the_data_says_otherwise():
    X, _ = noise(6000, 2)
    X["joined"] = pd.Timestamp("2019-01-01") + pd.to_timedelta(X.score * 2000, unit="D")
    X = X.drop(columns="score")
    for inside, body in [
        (X.income <= 25000, "income <= 25000"),
        (X.age >= 47, "age >= 47"),
        (X.x1 <= -0.5, "x1 <= -0.5"),
        (X.joined < "2020-03-01", "joined < 2020-03-01"),
    ]:
        assert bodies(rulelab.discover(X, labelled(inside), positive=True))[0] == body


def test_sets_missing_values_and_infinity():
    random = np.random.default_rng(1)
    tags = [set(random.choice(list("abcdefgh"), 2)) for _ in range(2000)]
    numbers = random.choice([np.nan, np.inf, -np.inf, *range(30)], 2000)
    X = pd.DataFrame({"tags": tags, "n": numbers, "empty": np.nan, "same": "k"})
    y = labelled(np.array(["a" in own for own in tags]) & (numbers >= 10), share=0.9)
    assert bodies(rulelab.discover(X, y)) == ["n >= 10 and tags contains a"]


def test_copied_rows_confirm_nothing():
    X, y = noise(300, 3)
    X, y = pd.concat([X] * 10), np.tile(y, 10)
    found = rulelab.discover(X, y)
    assert not found
    assert any("2,700 of 3,000 rows repeat" in note for note in found.notes)
    assert rulelab.discover(X, y, keep_duplicates=True)


def test_rows_that_coincide_in_coarse_columns_are_separate_cases():
    X = noise(3000, 4)[0][["plan", "region"]]
    found = rulelab.discover(X, X.plan == "basic")
    assert bodies(found) == ["plan = basic"]
    assert any("taken for separate cases" in note for note in found.notes)


@pytest.mark.parametrize(("rows", "positives"), [(2, 1), (5, 2), (40, 20), (2000, 6), (500, 1)])
def test_too_little_data_says_so(rows, positives):
    found = rulelab.discover(noise(rows, 5)[0], np.arange(rows) < positives, positive=True)
    assert "too small" in found.summary
    assert found.too_small == (True,)
    assert found.to_frame().shape == (0, 8)


@pytest.mark.parametrize("columns", [slice(None), slice(0)])
def test_enough_data_with_nothing_in_it_says_that(columns):
    X, y = noise(2000, 6)
    assert rulelab.discover(X.iloc[:, columns], y).summary.startswith("No subgroup")


def test_which_classes_are_searched():
    X, y = rulelab.load_dataset("iris")
    assert {s.rule.label for s in rulelab.discover(X, y)} == set(y)
    assert len(rulelab.discover(X, y, top=2)) == 2
    assert rulelab.discover(X, y, positive="Iris-setosa").targets == ("Iris-setosa",)
    assert rulelab.discover(X, np.where(y == "Iris-setosa", 7, 3)).targets == (7,)


def test_classes_without_a_subgroup_are_named():
    X, y = noise(3000, 7)
    y = np.where(X.age >= 70, "old", np.where(X.index < 4, "rare", "rest"))
    y[100:1000:3] = "any"
    notes = rulelab.discover(X, y).notes
    assert "Too few rows to confirm a subgroup for: rare." in notes
    assert any(note.startswith("No subgroup held up for: any") for note in notes)


def test_limits_and_seeds():
    X, y = planted("nominal", rows=3000)
    short = rulelab.discover(X, y, top=2, max_length=1)
    assert [len(rule.conditions) for rule in short.rules] == [1, 1]
    first, again, other = (rulelab.discover(X, y, random_state=s).to_frame() for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"top": 0}, "top must be"),
        ({"max_length": 1.5}, "max_length must be"),
        ({"random_state": -1}, "random_state must be"),
        ({"positive": "yess"}, "Did you mean 'yes'"),
        ({"y": ["no"] * 50}, "every row has the class no"),
    ],
)
def test_bad_input(arguments, message):
    X, y = noise(50, 0)
    with pytest.raises(InputError, match=message):
        rulelab.discover(X, **{"y": y} | arguments)


def test_max_cuts_bounds_the_thresholds_tried():
    X = pd.DataFrame({"n": np.arange(2000) % 100})
    y = labelled((X["n"] < 10) | (X["n"] >= 90))  # which one cut, at the median, cannot see
    fine, coarse = (rulelab.discover(X, y, positive=True, max_cuts=n) for n in (255, 1))
    assert (len(fine), len(coarse)) == (2, 0)


def test_missing_values_lists_and_flags_have_conditions_of_their_own():
    X, _ = noise(6000, 8)
    X["income"], X["member"] = X.income.mask(X.score < 0.2), (X.x0 > 0).astype(int)
    X = X.drop(columns=["score", "x0"])
    for inside, body in [
        (X.income.isna(), "income is missing"),
        (X.income.notna() & (X.plan == "pro"), "plan = pro and income is known"),
        (X.job.isin(["j2", "j5", "j7"]), "job is one of j2, j5, j7"),
        (~X.job.isin(["j2", "j5"]) & (X.age >= 50), "job is none of j2, j5 and age >= 50"),
        (X.region != "west", "region != west"),
        (X.member == 1, "member = 1"),
        (X.age == 40, "age = 40"),
    ]:
        (found,) = bodies(rulelab.discover(X, labelled(inside), positive=True))
        assert sorted(found.split(" and ")) == sorted(body.split(" and "))


@pytest.mark.parametrize("codes", [(1, 2), (-1, 1), (0, 10), (0.25, 1 / 3)], ids=str)
def test_a_bound_on_two_values_names_the_one_it_keeps(codes):
    X = noise(1000, 12)[0]
    X = X[["plan", "x1"]].assign(sex=np.where(X.score < 0.1, np.nan, np.where(X.x0 > 0, *codes)))
    for code in codes:
        (rule,) = rulelab.discover(X, labelled(X.sex == code), positive=True).rules
        assert rule.conditions == (Condition("sex", "=", code),)


def test_a_core_follows_its_parent_and_is_tested_against_the_rest_of_it():
    X, _ = noise(4000, 9)
    basic, old = X.plan == "basic", X.age >= 50
    y = labelled(basic, share=np.where(old, 0.75, 0.4))
    found = rulelab.discover(X, y, top=2)
    assert bodies(found) == ["plan = basic", "plan = basic and age >= 50"]
    assert [s.parent for s in found] == [None, 0]
    among = X.index.isin(found.held_out) & basic
    fisher = stats.fisher_exact(pd.crosstab(old[among], y[among]), alternative="greater")
    assert found.subgroups[1].p == pytest.approx(fisher.pvalue, rel=1e-6, abs=0)
    assert found.subgroups[1].comparison.rest.value == y[among & ~old].mean()
    assert bodies(rulelab.discover(X, y, top=1)) == ["plan = basic"]


def test_a_core_in_the_searched_rows_alone_is_not_confirmed():
    X, _ = noise(4000, 10)
    y = labelled(X.plan == "basic", share=0.5)
    searched = ~X.index.isin(rulelab.discover(X, y).held_out)
    shift = 0.7 * (y - 0.5) * (X.plan == "basic")
    everywhere, found = (
        rulelab.discover(X.assign(x0=(X.x0 + s).round(2)), y) for s in (shift, shift * searched)
    )
    assert [s.parent for s in everywhere] == [None, 0]
    assert found.tested == everywhere.tested
    assert bodies(found) == ["plan = basic"]


def test_a_notebook_shows_the_table_and_keeps_text_as_text():
    X, _ = noise(2000, 11)
    X = X.rename(columns={"plan": "<b>"})
    page = rulelab.discover(X, labelled(X["<b>"] == "pro"))._repr_html_()
    assert all(text in page for text in ("</table>", "&lt;b&gt;&quot; = pro", "WRAcc", "Holm"))
    assert "<b>" not in page
    assert "</table>" not in rulelab.discover(*noise(50, 0))._repr_html_()
