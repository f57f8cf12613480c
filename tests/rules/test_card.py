import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelab import Condition, Rule, RuleModel
from rulelab.data.table import Table
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.rules import totals
from rulelab.rules.model_file import SavedModel
from rulelab.rules.parser import Parser
from rulelab.rules.scale import Scale
from tests.rules.by_hand import by_hand, lines_in, totals_in

DAYS = ["2020-01-01", "2020-01-03"]
SCHEMA = {"x": "numeric", "day": "date", "job": "nominal", "tags": "set"}
EVERY_ROW = pd.DataFrame(
    product(
        [np.nan, 0, 1, 1.5, 2, 2.5, 3, 4],
        pd.to_datetime([None, "2019-12-31", DAYS[0], "2020-01-02", DAYS[1], "2020-01-04"]),
        [None, "a", "b", "c", "unseen"],
        [set(), {"u"}, {"v"}, {"u", "v"}, {"unseen"}],
    ),
    columns=list(SCHEMA),
)
TABLE = Table.of(EVERY_ROW, SCHEMA)
Y = np.where(np.random.default_rng(0).random(len(EVERY_ROW)) < 0.3, "bad", "good")
TASK = Task.of(EVERY_ROW, Y)
COMPARISONS = ["<", "<=", ">", ">=", "=", "!="]
CONDITIONS = [
    *(Condition("x", op, cut) for op in COMPARISONS for cut in (1, 2, 3)),
    *(Condition("day", op, day) for op in COMPARISONS for day in DAYS),
    *(Condition("job", op, job) for op in ("=", "!=") for job in "abc"),
    *(Condition("job", op, tuple(jobs)) for op in ("one of", "none of") for jobs in ("ab", "abc")),
    *(Condition("tags", "contains", tag) for tag in "uv"),
    *(Condition(name, op) for name in SCHEMA for op in ("is missing", "is known")),
    Condition("x", "in", (1, 3)),
    Condition("x", "none of", (1, 2)),
]
RULES = st.builds(
    Rule,
    st.lists(st.sampled_from(CONDITIONS), max_size=3),
    st.just("bad"),
    weight=st.integers(-40, 40),
)


def seen_totals(rules):
    found = sum((rule.weight * rule.covers(TABLE) for rule in rules), np.zeros(TABLE.n_rows, int))
    return sorted(set(found.tolist()))


def card(*rules):
    rules = [Rule([Condition(*c) for c in body], "bad", weight=worth) for worth, *body in rules]
    return RuleModel.from_rules(rules, EVERY_ROW, Y, "points")


@given(st.lists(RULES, max_size=10))
def test_the_totals_are_those_of_every_possible_row(rules):
    assert totals.possible_totals(rules) == seen_totals(rules)


@given(st.lists(RULES, min_size=4, max_size=10), st.integers(1, 12))
def test_past_the_limit_no_total_is_left_out(rules, steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(totals, "_MOST_STEPS", steps)
        patch.setattr(totals, "_MOST_MEMBERS", 1)
        assert set(totals.possible_totals(rules)) >= set(seen_totals(rules))


@settings(max_examples=50)
@given(st.lists(RULES, max_size=8))
def test_every_row_is_in_one_band_of_each_line_and_gets_its_points(rules):
    model = RuleModel.counted(rules, TASK, "points")
    (shown,) = (card for card in model.combination.cards if card.label == "bad")
    found, held = np.zeros(TABLE.n_rows), np.zeros((TABLE.n_rows, len(rules)), dtype=int)
    for line in shown.lines:
        left = np.ones(TABLE.n_rows, dtype=bool)
        for place, band in enumerate(line.bands):
            own = Rule(band.conditions, "").covers(TABLE) if band.conditions else left.copy()
            assert left[own].all()
            if band.conditions:
                read = Rule(Parser(TABLE).body(band.wording).conditions, "")
                assert np.array_equal(read.covers(TABLE), own)
            assert band.conditions or band is line.bands[-1]
            assert np.array_equal(line.places(TABLE) == place, own)
            assert band.counts == tuple(np.bincount(TASK.y[own], minlength=2))
            left &= ~own
            found += band.points * own
            held[np.ix_(own, [number - 1 for number in band.rules])] += 1
        assert not left.any()
    assert np.array_equal(held, model.covers(TABLE))
    assert np.array_equal(found, held @ [rule.weight for rule in rules])


def test_a_huge_tangled_card_has_its_totals():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((2000, 40))).add_prefix("x")
    rules = [
        Rule(
            [Condition(name, ">", random.random()) for name in random.choice(X.columns, 4)],
            "bad",
            weight=int(random.integers(-5, 6)),
        )
        for _ in range(200)
    ]
    seen = sum(rule.weight * rule.covers(Table.of(X)) for rule in rules)
    assert set(seen) <= set(totals.possible_totals(rules))


@pytest.mark.parametrize(
    ("conditions", "wording"),
    [
        ([("x", ">", 3), ("x", "<=", 7)], "3 < x <= 7"),
        ([("x", "<", 7), ("y", ">", 1), ("x", ">=", 3)], "3 <= x < 7 and y > 1"),
        ([("x", ">", 3), ("y", "<=", 7)], "x > 3 and y <= 7"),
        ([("x", ">", 3), ("x", ">", 4)], "x > 3 and x > 4"),
        ([("day", ">", "2020-01-01 12:00:00")], "day > 2020-01-01 12:00:00"),
        ([("s", "!=", ">=200"), ("s", "!=", "no cash")], 's != ">=200" and s != "no cash"'),
        ([("s", "one of", ("a b", "c", '5"', "d,e"))], 's is one of "a b", c, "5""", "d,e"'),
        ([("net pay", "=", "Month-to-month")], "net pay = Month-to-month"),
        ([("age>30", "=", 1), ("note", "contains", "and")], '"age>30" = 1 and note contains "and"'),
    ],
)
def test_wording(conditions, wording):
    assert Rule([Condition(*c) for c in conditions], "y").wording == wording


def test_programs_get_the_plain_body():
    model = card((1, ("x", ">", 1), ("x", "<=", 3), ("job", "!=", "no job")))
    assert model.to_frame()["rule"].tolist() == ["x > 1 and x <= 3 and job != no job"]
    assert '1 < x <= 3 and job != "no job"' in str(model)


@settings(max_examples=25)
@given(st.lists(RULES, min_size=1, max_size=8))
def test_the_printed_card_gives_the_models_answer(rules):
    model, rows = RuleModel.counted(rules, TASK, "points"), EVERY_ROW[::7]
    assert by_hand(str(model), rows)["bad"] == pytest.approx(model.probabilities(rows)[:, 0])


@pytest.mark.parametrize(
    ("rules", "bands"),
    [
        (
            [(2, ("x", ">", 3)), (1, ("x", ">", 1)), (9, ("x", "is missing"))],
            {"x <= 1": 0, "1 < x <= 3": 1, "x > 3": 3, "x is missing": 9},
        ),
        (
            [(1, ("x", ">=", 1), ("x", "<", 3)), (2, ("x", "=", 2))],
            {"x < 1": 0, "1 <= x < 2": 1, "x = 2": 3, "2 < x < 3": 1, "x >= 3": 0}
            | {"x is missing": 0},
        ),
        ([(1, ("x", "=", 1))], {"x = 1": 1, "x != 1": 0, "x is missing": 0}),
        ([(1, ("job", "is missing"))], {"job is known": 0, "job is missing": 1}),
        ([(1, ("job", "!=", "a"))], {"job = a": 0, "job != a": 1, "job is missing": 0}),
        (
            [(1, ("job", "one of", ("a", "b", "c"))), (1, ("job", "=", "b"))],
            {"job is one of a, c": 1, "job = b": 2, "job = unseen (or any other, or missing)": 0},
        ),
        (
            [(1, ("job", "is missing")), (2, ("job", "=", "b"))],
            {"job = b": 2, "job is missing": 1, "job is one of a, c, unseen (or any other)": 0},
        ),
        (
            [(1, ("x", ">", 2), ("job", "=", "a")), (2, ("job", "=", "b"), ("x", ">", 1))],
            {"x > 2 and job = a": 1, "job = b and x > 1": 2, "otherwise": 0},
        ),
    ],
)
def test_a_lines_bands(rules, bands):
    assert lines_in(str(card(*rules))) == [[*map(list, bands.items())]]


@pytest.mark.parametrize(
    ("others", "wording"),
    [
        ("b" * 5 + "c" * 4, "job = b (or any other, or missing)"),
        ("bcde" * 5, "job is one of b, c, d, e (or any other, or missing)"),
        ("bcdef" * 5, "any other job, or missing"),
        ("b" * 4, "any other job, or missing"),
    ],
)
def test_the_last_band_names_a_few_labels_that_enough_rows_had(others, wording, tmp_path):
    X = pd.DataFrame({"job": ["a", None, *others]})
    rules = [Rule([Condition("job", "=", "a")], "bad", weight=1)]
    model = RuleModel.from_rules(rules, X, ["bad"] + ["good"] * (len(X) - 1), "points")
    SavedModel.of(model, algorithm="scorecard", params={}).write(tmp_path / "card.json")
    (line,) = SavedModel.read(tmp_path / "card.json").model.combination.cards[0].lines
    assert (line.bands[-1].wording, line.bands[-1].counts) == (wording, (0, len(others) + 1))


def test_each_of_several_cards_names_its_own_other_labels():
    X = pd.DataFrame({"job": [*"abcdef" * 5]})
    lists = {"a": "abcd", "b": "abcde", "c": "f"}
    rules = [Rule([Condition("job", "one of", [*own])], y, weight=1) for y, own in lists.items()]
    cards = RuleModel.from_rules(rules, X, [*"abc" * 10], "points").combination.cards
    assert [card.lines[0].bands[-1].wording.partition(" (")[0] for card in cards] == [
        "job is one of e, f",
        "job = f",
        "any other job, or missing",
    ]


def test_a_saved_table_of_probabilities_fills_its_lines(tmp_path):
    model, path = full_card(), tmp_path / "card.json"
    SavedModel.of(model, algorithm="scorecard", params={}).write(path)
    numbers = [x for x in path.read_text(encoding="utf-8").splitlines() if x.strip()[:2] == "0."]
    assert 1 < len(numbers) < len(model.tables[0].probabilities) / 10
    assert max(map(len, numbers)) <= 100
    assert SavedModel.read(path).model == model


def test_rules_that_can_hold_together_and_make_no_bands_get_a_line_each():
    model = card(*((1, ("tags", "contains", tag)) for tag in "uv"), (2, ("tags", "is missing")))
    assert [[wording for wording, _ in bands] for bands in lines_in(str(model))] == [
        ["tags contains u", "tags is missing", "otherwise"],
        ["tags contains v", "otherwise"],
    ]


def test_a_band_is_printed_with_its_rows_rate_and_rules():
    text = str(card((1, ("x", ">", 1)), (-7, ("job", "=", "a")), (2, ("x", ">", 2))))
    rate = (Y[EVERY_ROW.x > 2] == "bad").mean()
    assert f" x > 2 +3 450 {rate:.1%} 1, 3 " in " ".join(text.split())


def test_a_long_list_wraps_between_its_labels():
    jobs = ("a", *(f"cook, grade {n}" for n in range(20)))
    model = card((1, ("job", "one of", jobs), ("x", ">", 1)))
    assert lines_in(str(model))[0][0][0] == model[0].wording
    assert all(len(text) <= 110 and text.count('"') % 2 == 0 for text in str(model).splitlines())


def test_a_card_without_its_bands_counts_shows_those_that_follow():
    def rows(model):
        return [sum(band.counts or [np.nan]) for band in model.combination.cards[0].lines[0].bands]

    rules, known = [*card((1, ("x", ">", 1)), (1, ("x", ">", 3)))], EVERY_ROW.x.notna()
    old = replace(RuleModel.from_rules(rules, EVERY_ROW, Y, "points"), band_counts=())
    np.testing.assert_equal(rows(old), [np.nan, 600, 150, np.nan])
    whole = RuleModel.from_rules(rules, EVERY_ROW[known], Y[known], "points")
    assert rows(replace(whole, band_counts=())) == [300, 600, 150, 0]


def full_card():
    """Ten lines on a column, and two on two of those. Each has four rules."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 5, (300, 10))).add_prefix("x")
    lines = [[[Condition(x, "in", (n, n + 1))] for n in range(4)] for x in X]
    lines += [[[*body, Condition("x2", ">", 1)] for body in line] for line in lines[:2]]
    rules = [Rule(b, "bad", weight=int(random.integers(-9, 10))) for line in lines for b in line]
    model = RuleModel.from_rules(rules, X, Y[:300], "points")
    (table,) = model.tables
    chances = np.linspace(0.001, 0.999, len(table.probabilities)).round(2)
    return replace(model, tables=(replace(table, probabilities=tuple(chances.tolist())),))


def test_a_full_card_has_just_the_totals_that_can_occur():
    model = full_card()
    corner = pd.DataFrame(product(range(5), repeat=3)).add_prefix("x")
    tangled = [rule for rule in model if rule.conditions[0].column in corner]
    sums = set(sum(rule.weight * rule.covers(Table.of(corner)) for rule in tangled).tolist())
    for start in range(12, 40, 4):
        sums = {a + b for a in sums for b in [0, *(rule.weight for rule in model[start:][:4])]}
    assert totals.possible_totals(model.rules) == sorted(sums)


def test_many_totals_are_printed_in_few_rows_with_their_scores():
    model = replace(full_card(), scale=Scale(600, 50, 20))
    text, (shown,) = str(model), model.combination.cards
    found = totals_in(text)
    assert len(shown.chances) > 100
    for total, p in shown.chances.items():
        assert found[total] == [p, round(600 + 20 * np.log2((1 - p) / p / 50))]
    table = text.split("\n\n")[-1].splitlines()
    assert len(table) <= 24
    assert max(map(len, table)) <= 100


def test_a_weighted_card_says_that_its_rates_are_not():
    plain = card((1, ("x", ">", 1)))
    weighted = RuleModel.from_rules(plain, EVERY_ROW, Y, "points", np.where(Y == "bad", 1, 9))
    for shown in (str, RuleModel._repr_html_):
        assert ["weights" in shown(model) for model in (plain, weighted)] == [False, True]


def test_policies_come_first_with_the_rows_that_they_take():
    tests = Condition("x", ">", 3), Condition("job", "=", "a")
    policies = [Rule([tests[0]], "good"), Rule([tests[1]], "bad")]
    model = RuleModel.counted(card((1, ("x", ">", 1))), TASK, "points", policies=policies)
    taken = (EVERY_ROW.job == "a") & ~(EVERY_ROW.x > 3)
    before = " ".join(str(model).partition("Card for")[0].split())
    assert f"2 job = a bad {taken.sum()} {(Y[taken] == 'bad').mean():.1%}" in before
    assert model.decision.startswith("Where no policy holds, predict")
    assert "job = a" in model._repr_html_()
    assert model.to_frame()[["rule", "class", "rows", "points", "policy"]].to_numpy().tolist() == [
        ["x > 1", "bad", 750, 1, False],
        ["x > 3", "good", 150, 0, True],
        ["job = a", "bad", 240, 0, True],
    ]


def test_a_joint_band_that_rules_labels_out_says_how_a_missing_one_counts():
    assert "A missing value" in str(card((1, ("job", "!=", "a"), ("x", ">", 1))))
    assert "A missing value" not in str(card((1, ("job", "=", "a"), ("x", ">", 1))))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: None, None),
        (lambda model: model.update(combiner="weighted-vote"), "only a card"),
        (lambda model: model["tables"].append(model["tables"][0]), "only a single card"),
        (lambda model: model["scale"].update(odds=0), "odds must be"),
        (lambda model: model["policies"][0].update(weight=2), "has no points"),
        (lambda model: model["policies"][0].update(taken=[1]), "each class"),
        (lambda model: model["policies"][0].update(counts=[-1, 2]), "from 0 up"),
        (lambda model: model["policies"][0]["conditions"][0].update(op=">"), "cannot apply"),
        (lambda model: model["band_counts"][0].update(counts=[1]), "each class"),
        (lambda model: model["band_counts"][0].update(counts=[-1, 2]), "from 0 up"),
    ],
)
def test_a_saved_card_comes_back_whole_or_is_refused(edit, message, tmp_path):
    policies, path = [Rule([Condition("job", "=", "a")], "bad")], tmp_path / "card.json"
    model = RuleModel.counted(card((1, ("x", ">", 1))), TASK, "points", policies=policies)
    model = replace(model, scale=Scale(600, 50, 20))
    SavedModel.of(model, algorithm="scorecard", params={}).write(path)
    content = json.loads(path.read_text(encoding="utf-8"))
    edit(content["model"])
    path.write_text(json.dumps(content), encoding="utf-8")
    if message is None:
        assert str(SavedModel.read(path).model) == str(model)
    else:
        with pytest.raises(InputError, match=message):
            SavedModel.read(path)
