from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulelab import Condition, Rule, RuleModel
from rulelab.data.table import Table
from rulelab.data.task import Task
from rulelab.rules import totals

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


def test_a_columns_rules_stand_together_and_say_what_they_add_to():
    model = card(
        (1, ("x", ">", 1)),
        (-7, ("job", "=", "a")),
        (2, ("x", ">", 2)),
        (20, ("x", "is missing")),
        (1, ("x", ">", 3)),
    )
    (shown,) = model.combination.cards
    assert [[(line.number, line.aside) for line in group] for group in shown.groups] == [
        [
            (1, ""),
            (3, "on top of rule 1: +3 in all"),
            (4, ""),
            (5, "on top of rules 1 and 3: +4 in all"),
        ],
        [(2, "")],
    ]
    lines = [line.split() for line in str(model).splitlines()]
    assert lines[7] == f"3 x > 2 +2 450 {model[2].correct} (on top of rule 1: +3 in all)".split()
    assert lines[-2] == ["total", "-7", "-6", "-4", "-3", "0", "1", "3", "4", "13", "20"]
    said = model.probabilities(EVERY_ROW)[:, 0]
    found = model.covers(EVERY_ROW) @ model.to_frame()["points"]
    assert dict(zip(found, said, strict=True)) == pytest.approx(shown.chances)


@pytest.mark.parametrize("job", ["a", "long " * 12], ids=["on one line", "on two lines"])
def test_blank_lines_set_only_the_bands_apart(job):
    model = card(
        (1, ("job", "=", job), ("tags", "contains", "u")),
        (1, ("tags", "contains", "v")),
        (1, ("x", ">", 1)),
        (1, ("x", "<=", 0)),
        (1, ("day", "is missing")),
    )
    starts = [line[:3].strip() or line.strip()[:3] for line in str(model).splitlines()[6:]]
    assert [start for start in starts if start != "and"][:7] == ["1", "2", "", "3", "4", "", "5"]


def test_a_card_that_rules_labels_out_says_how_a_missing_one_counts():
    assert "A missing value" in str(card((1, ("job", "!=", "a"))))
    assert "A missing value" not in str(card((1, ("job", "=", "a"))))
