"""Whatever rulelab prints as a rule, it reads back; and a mistake gets a message."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelab import Condition, Rule
from rulelab.data.table import Nominal, Numeric, SetValued, Table
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.rules.given import given_rules
from rulelab.rules.profile import without_profiles

X = pd.DataFrame(
    {
        "LOAN": [1100.0, 5000, 20000, 89900],
        "share": [0.1, 0.3, 0.5, np.nan],
        "JOB": pd.Categorical(["Sales", "Self", "R and D", "a, b"]),
        "code": pd.Categorical(["007", "NA", "no", "<=50K"]),
        "profit and loss": [1, 2, 3, 40],
        "paid in full": [True, False, True, False],
        "flag": [0, 1, 0, 1],
        "day": pd.to_datetime(["2024-01-05", "2024-03-31", "2024-06-01", None]),
        "tags": [{"red"}, {"red", "blue"}, set(), {"blue"}],
    }
)
TASK = Task.of(X, pd.Series(["bad", "good", "good", "good"], name="BAD"))

PIECES = ["a", "B", "b", "7", " ", " and ", " or ", " is ", " in ", " then ", "if ", ",", ", ", '"']
PIECES += ["'", "<", "<=", " = ", "≥", "(", ")", "is missing", " one of ", "é", ":", "#", "\x1b"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).map(str.strip)
NUMBERS = st.floats(-1e300, 1e300)
DAYS = st.sampled_from(["1999-12-31", "2024-03-31", "2024-03-31 12:30:00"])


@st.composite
def rules_and_tasks(draw):
    names = draw(st.lists(TEXTS.filter(bool), min_size=4, max_size=4, unique=True))
    labels = tuple(sorted(draw(st.sets(TEXTS.filter(bool), min_size=1, max_size=4))))
    label, two = st.sampled_from(labels), np.arange(2)
    columns = [Numeric(1.0 * two), Numeric(1.0 * two, "date"), Nominal(0 * two, labels)]
    table = Table(dict(zip(names, [*columns, SetValued(two, 0 * two, labels)], strict=True)), 2)
    conditions = []
    for at in draw(st.lists(st.integers(0, 3), min_size=1, max_size=3, unique=True)):
        value = [NUMBERS, DAYS, label, label][at]
        tests = {"is missing": st.just(()), "is known": st.just(())}
        tests |= dict.fromkeys(["contains"] if at == 3 else ["=", "!="], value)
        if at < 3:
            tests |= dict.fromkeys(["one of", "none of"], st.lists(value, min_size=1, max_size=3))
        if at < 2:
            tests |= dict.fromkeys(["<", "<=", ">", ">="], value)
            tests["in"] = st.lists(value, min_size=2, max_size=2, unique=True).map(sorted)
        op = draw(st.sampled_from(sorted(tests)))
        conditions.append(Condition(names[at], op, draw(tests[op])))
    return Rule(conditions, "yes"), Task.of(table, ["yes", "no"])


@settings(max_examples=50)
@given(rules_and_tasks())
def test_a_printed_rule_reads_back(drawn):
    rule, task = drawn
    for text in (rule.wording, str(rule), rule):
        assert given_rules([text], task)[0].conditions == rule.conditions
    # Without quotes, two rules may have one text.
    (read,) = given_rules([rule.body], task)
    assert rule.body in (Rule(read.conditions, "").body, read.wording)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("loan==5000", "LOAN = 5000"),
        ("LOAN ≥ 5,000 AND job ≠ sales", "LOAN >= 5000 and JOB != Sales"),
        ("LOAN <> $20,000.50", "LOAN != 20000.5"),
        ("share ≤ 30%", "share <= 0.3"),
        ("share > 0,25", "share > 0.25"),
        ("7000 >= LOAN > 3e3", "3000 < LOAN <= 7000"),
        ("5000 < LOAN", "LOAN > 5000"),
        ("LOAN between 1 and 2 and flag = yes", "1 <= LOAN <= 2 and flag = 1"),
        ("JOB in ('Sales', 'a, b')", 'JOB is one of Sales, "a, b"'),
        ("JOB not in [self,R and D]", 'JOB is none of Self, "R and D"'),
        ("JOB = R and D and profit and loss > 2", 'JOB = "R and D" and "profit and loss" > 2'),
        ("JOB is “Self”", "JOB = Self"),
        ("(JOB is not Self) & (share IS NOT NULL)", "JOB != Self and share is known"),
        ("code is one of 007, NA, no, <=50K", 'code is one of 007, NA, no, "<=50K"'),
        ("paid in full = yes", "paid in full = True"),
        ("day < 31/03/2024", "day < 2024-03-31"),
        ("tags contains RED", "tags contains red"),
        ("3: LOAN > 5", "LOAN > 5"),
        ("IF LOAN > 5 THEN bad", "LOAN > 5"),
    ],
)
def test_it_takes_what_people_type(typed, meant):
    assert given_rules([typed], TASK)[0].entry == meant


def test_points_policies_and_cards_are_plain_data_that_reads_back():
    entries = [
        {"if": "loan < 5000", "points": "+2"},
        {"if": "LOAN < 5000", "predict": "BAD"},
        {"if": "if flag = 1 then good", "points": 0},
    ]
    rules = given_rules(entries, TASK)
    assert [rule[1:4] for rule in rules] == [
        (2, None, None),
        (None, "bad", None),
        (0, None, "good"),
    ]
    assert given_rules(json.loads(json.dumps([rule.entry for rule in rules])), TASK) == rules


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("LAON > 5", "unknown column 'LAON'. Did you mean 'LOAN'"),
        ("JOB = Sales and 3 < LAON <= 5", "unknown column 'LAON'. Did you mean 'LOAN'"),
        ("5 < LAON", "unknown column 'LAON'"),
        ("LAON > 5 and JOB = Sales", "unknown column 'LAON'"),
        ("JOB is one of Sales, Slef", "unknown JOB label 'Slef'. Did you mean 'Self'"),
        ("JOB = null", "write: JOB is missing"),
        ("JOB > 3", "JOB holds labels, which have no order"),
        ("JOB contains Sal", "`contains` tests a set"),
        ("tags = red", "tags contains"),
        ("LOAN > 5k", "LOAN holds numbers, and '5k' is not one"),
        ("LOAN > nan", "'nan' is not one"),
        ("LOAN >", "a value for LOAN is lacking"),
        ("LOAN > 500,000", "may mean 500 or 500000"),
        ("day > 01/02/2024", "not clearly one"),
        ("7 < LOAN <= 3", "no value satisfies 7 < LOAN <= 3"),
        ("JOB = Sales and JOB = Self", "no value satisfies"),
        ("LOAN > 5 or flag = 1", "a rule has no `or`"),
        ("JOB = Sales or JOB = Self", "a rule has no `or`"),
        ("JOB = Sales or Self", "JOB is one of Sales, Self"),
        ("JOB = Sales (or any other, or missing)", "the rows that are left"),
        ("JOB is one of Sales, Self (or any other)", "the rows that are left"),
        ("any other JOB, or missing", "the rows that are left"),
        ("BAD = bad", "'BAD', which is the target"),
        ("LOAN", "'LOAN' is not a condition"),
        ("1 = FLAG", "flag = 1 is at rule 1 already"),
        (None, "this is empty"),
        ({"if": "LOAN > 5", "point": 2}, "unknown key 'point'. Did you mean 'points'"),
        ({"if": "LOAN > 5", "points": 2.5}, "whole number from -1000 to 1000, not 2.5"),
        ({"if": "LOAN > 5", "points": 1001}, "whole number"),
        ({"if": "LOAN > 5", "points": True}, "whole number"),
        ({"if": "LOAN > 5", "points": 1, "predict": "bad"}, "both"),
        ({"if": "LOAN > 5", "predict": "bda"}, "unknown class 'bda'. Did you mean 'bad'"),
        ({"if": "JOB is one of Sales", "Self": None}, "a comma ends the rule"),
        ({"LOAN > 5": 2}, "at its colon"),
        ({"points": 2}, "no `if`"),
    ],
)
def test_a_mistake_gets_its_place_and_a_mend(entry, message):
    with pytest.raises(InputError, match=r"^rule 2: ") as raised:
        given_rules(["flag = 1", entry], TASK)
    assert message in str(raised.value)


def test_a_fold_may_lack_a_label_or_a_class():
    entries = ["JOB in (Sales, Mgr) and LOAN > 5", {"if": "flag = 1", "predict": "ugly"}]
    with without_profiles(), warnings.catch_warnings(action="error"):
        (rule,) = given_rules(entries, TASK)
    assert rule.wording == "JOB is one of Sales, Mgr and LOAN > 5"
