import io
import re
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rulelab
from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.cli import main
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.scale import Scale
from tests.shell import run

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

GRID = pd.DataFrame(
    product([np.nan, *np.arange(-1, 5, 0.5)], [None, "car", "home", "boat", "other"]),
    columns=["late", "purpose"],
)


def card(*worths, X=GRID):
    """Each is (points, condition, ...), with a condition as its arguments."""
    rules = [Rule([Condition(*c) for c in body], "bad", weight=points) for points, *body in worths]
    return RuleModel.from_rules(rules, X, np.resize(["bad", "good"], len(X)), "points")


def explained(model, adverse=None, **row):
    points, *reasons = rulelab.explain(model, pd.DataFrame([row]), adverse).iloc[0]
    return [points, *filter(None, reasons)]


BANDS = [
    (2, ("late", ">=", 1)),
    (3, ("late", ">=", 3)),
    (-4, ("purpose", "one of", ("home", "car"))),
]


@pytest.mark.parametrize(
    ("late", "purpose", "wanted"),
    [
        (0, "car", [-4]),
        (1, "car", [-2, "late is at least 1 and below 3 (+2 points)"]),
        (
            4,
            "boat",
            [
                5,
                "late is at least 3 (+5 points)",
                "purpose is boat rather than car or home (+4 points)",
            ],
        ),
        (
            2,
            None,
            [2, "purpose is missing (+4 points)", "late is at least 1 and below 3 (+2 points)"],
        ),
    ],
)
def test_bands_give_one_reason_and_a_missed_rule_counts(late, purpose, wanted):
    assert explained(card(*BANDS), late=late, purpose=purpose) == wanted


def test_the_other_class_as_the_adverse_one_turns_the_reasons_round():
    wanted = [-2, "purpose is car (-4 points)", "late is at least 1 and below 3 (-3 points)"]
    assert explained(card(*BANDS), "good", late=1, purpose="car") == wanted
    with pytest.raises(InputError, match="unknown adverse class 'goof'"):
        explained(card(*BANDS), "goof", late=1, purpose="car")


def test_a_missed_pair_names_the_parts_that_were_missed():
    model = card((-2, ("late", "in", (1, 3)), ("purpose", "!=", "boat")))
    for late, purpose, wanted in [
        (0, "car", "late is at most 1"),
        (4, "boat", "late is above 3, and purpose is boat"),
        (2, None, "purpose is missing"),
    ]:
        assert explained(model, late=late, purpose=purpose) == [0, f"{wanted} (+2 points)"]


def test_a_tie_goes_by_the_order_of_the_card():
    rules = [(2, ("purpose", "=", "car")), (2, ("late", ">", 0))]
    wanted = ["purpose is car (+2 points)", "late is above 0 (+2 points)"]
    assert explained(card(*rules), late=1, purpose="car")[1:] == wanted
    assert explained(card(*rules[::-1]), late=1, purpose="car")[1:] == wanted[::-1]


def test_nobody_aims_for_a_missing_value_unless_the_line_has_no_better_known_one():
    rules = [(1, ("late", "<=", 1)), (3, ("late", ">", 1))]
    assert explained(card(*rules), late=0) == [1]
    assert explained(card(*rules), late=None) == [0]
    assert explained(card(*rules), late=2) == [3, "late is above 1 (+2 points)"]
    rewarded = card(*rules, (-1, ("late", "is missing")))
    assert explained(rewarded, late=0) == [1]
    assert explained(rewarded, late=2) == [3, "late is above 1 (+2 points)"]
    assert explained(card((-1, ("late", "is missing"))), late=0) == [0, "late is known (+1 point)"]
    pairs = [(points, test, ("purpose", "is known")) for points, test in rules]
    assert explained(card(*pairs), late=0, purpose="car") == [1]


def test_nobody_aims_for_a_label_that_no_row_had():
    rules = [(1, ("purpose", "=", "car")), (3, ("purpose", "one of", ("home", "boat", "other")))]
    model = card(*rules, X=GRID.dropna())
    assert explained(model, purpose="car") == [1]
    assert explained(model, purpose="boat") == [3, "purpose is boat rather than car (+2 points)"]


def test_a_long_list_of_better_labels_is_left_out():
    model = card((-1, ("purpose", "one of", ("car", *"abcd"))))
    assert explained(model, purpose="new") == [0, "purpose is new (+1 point)"]


def test_dates_and_sets_have_their_own_words():
    days = pd.to_datetime(["2024-01-01", "2020-01-01"])
    X = pd.DataFrame({"day": days, "note": [{"a"}, {"b"}]})
    rules = (
        (3, ("day", ">", "2023-05-01")),
        (1, ("note", "contains", "a")),
        (-1, ("note", "contains", "b")),
    )
    assert explained(card(*rules, X=X), **X.iloc[0]) == [
        4,
        "day is after 2023-05-01 (+3 points)",
        "note contains a (+1 point)",
        "note does not contain b (+1 point)",
    ]


LATE = st.tuples(
    st.just("late"), st.sampled_from(["<", "<=", ">", ">=", "=", "!="]), st.integers(0, 3)
) | st.sampled_from([("late", "in", (1, 3)), ("late", "is missing")])
PURPOSE = st.sampled_from(
    [
        *[("purpose", "=", "car"), ("purpose", "is known"), ("purpose", "is missing")],
        *[("purpose", "none of", ("car", "home")), ("purpose", "one of", ("car", "boat"))],
    ]
)
POINTS = st.integers(-5, 5)
CLAIMS = {"above": np.greater, "at least": np.greater_equal, "below": np.less}
CLAIMS |= {"at most": np.less_equal, "": np.equal, "not": np.not_equal}


def is_true(reason, row):
    """By reading its words."""
    for clause in reason.rpartition(" (")[0].split(", and "):
        name, claim = clause.split(" is ")
        if claim in ("missing", "known") or pd.isna(row[name]):
            found = claim == ("missing" if pd.isna(row[name]) else "known")
        elif name == "purpose":
            own, _, others = claim.partition(" rather than ")
            found = own == row[name] and own not in others
        else:
            parts = (re.fullmatch(r"(\D*?) ?(\d.*)", part) for part in claim.split(" and "))
            numbers = ((m[1], int(n)) for m in parts for n in re.findall(r"\d", m[2]))
            found = all(CLAIMS[words](row[name], number) for words, number in numbers)
        if not found:
            return False
    return True


@given(
    st.lists(
        st.tuples(POINTS, LATE | PURPOSE) | st.tuples(POINTS, LATE, PURPOSE), min_size=1, max_size=6
    )
)
def test_reasons_are_true_of_the_row_and_the_heaviest_comes_first(worths):
    model = card(*worths)
    found = rulelab.explain(model, GRID)
    assert found["points"].tolist() == (model.covers(GRID) @ [p for p, *_ in worths]).tolist()
    for row, (_, *reasons) in zip(GRID.to_dict("records"), found.to_numpy(), strict=True):
        assert all(is_true(reason, row) for reason in reasons if reason), (row, reasons)
        worth = [int(re.search(r"\(\+(\d+)", r)[1]) if r else 0 for r in reasons]
        assert worth == sorted(worth, reverse=True)


@given(st.lists(st.tuples(POINTS, LATE), min_size=1, max_size=5))
def test_a_reason_is_worth_what_the_best_value_would_gain(worths):
    model = card(*worths)
    totals = pd.Series(model.covers(GRID) @ [points for points, _ in worths])
    known = GRID["late"].notna()
    best = totals[known | ((totals < 0) & (totals[known].nunique() == 1))].min()
    worth = rulelab.explain(model, GRID)["reason_1"].str.extract(r"\(\+(\d+)")[0].fillna("0")
    assert worth.astype(int).tolist() == (totals - best).clip(lower=0).tolist()


def test_of_several_cards_that_of_the_predicted_class_explains():
    X, y = rulelab.load_dataset("iris")
    model = rulelab.Scorecard().fit(X, y)
    X.index += 1000
    found, said = rulelab.explain(model, X), model.predict(X)
    for label in model.classes_:
        own = model.rules_.covers(X) @ [
            rule.weight * (rule.label == label) for rule in model.rules_
        ]
        named = rulelab.explain(model, X, adverse=label)
        assert named["points"].tolist() == own.tolist()
        pd.testing.assert_frame_equal(found[said == label], named[said == label])


def test_a_policy_decides_which_of_several_cards_explains():
    X, y = pd.DataFrame({"x": [1, 2, 3], "z": [0, 0, 1]}), list("abc")
    rules = [Rule([Condition("x", "=", n)], c, weight=n) for n, c in enumerate(y, start=1)]
    model = RuleModel.from_rules(rules, X, y, "points")
    model = replace(model, policies=(Rule([Condition("z", ">", 0)], "a"),))
    assert explained(model, x=1, z=0) == [1, "x is 1 (+1 point)"]
    assert explained(model, x=3, z=1) == [0, "z is above 0 (policy: predict a)"]


def test_a_card_without_rules_has_no_reasons():
    assert rulelab.explain(card(), GRID[:2]).to_numpy().tolist() == [[0, "", "", ""]] * 2


def test_the_command_adds_four_columns_and_replaces_its_own_output(tmp_path, monkeypatch):
    def run(line):
        return CliRunner().invoke(main, line.split(), catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    learner = rulelab.RuleLearner()
    learner.rules_ = card(*BANDS)
    rulelab.save(learner, "m.json")
    GRID.assign(id=7).to_csv("rows.csv", index=False)
    plain, more = (run(f"predict m.json rows.csv --copy id {flag}") for flag in ("", "--explain"))
    assert "raises the chance of class bad" in more.stderr
    plain, more = (pd.read_csv(io.StringIO(r.stdout), keep_default_na=False) for r in (plain, more))
    pd.testing.assert_frame_equal(
        more, plain.join(rulelab.explain(learner, GRID)), check_dtype=False
    )
    for name in ("out.csv", "out.xlsx", "out.parquet") * 2:
        assert run(f"predict m.json rows.csv --explain -o {name}").exit_code == 0
    assert not list(tmp_path.glob("*.old*"))
    pd.testing.assert_frame_equal(
        pd.read_parquet("out.parquet"), more.iloc[:, 1:], check_dtype=False
    )

    learner.rules_ = RuleModel.from_rules(
        learner.rules_, GRID, np.resize(["bad", "good"], len(GRID))
    )
    rulelab.save(learner, "m.json")
    assert "reasons need a card" in run("predict m.json rows.csv --explain").stderr


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_predict_obeys_the_first_policy_and_gives_the_score(tmp_path, name):
    policies = (
        Rule([Condition("purpose", "=", "boat")], "good"),
        Rule([Condition("late", "<", 0)], "bad"),
    )
    plain = replace(card(*BANDS[:2]), cutoff=Cutoff("bad", 0.99))
    learner = rulelab.RuleLearner()
    learner.rules_ = replace(plain, policies=policies, scale=Scale(600, 50, 20))
    rulelab.save(learner, model := tmp_path / "m.json")
    rows = pd.DataFrame({"late": [-1, -1, 3, 3], "purpose": ["boat", "car", "boat", None]})
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    run("predict", model, data, "--explain", "-o", path := tmp_path / name)
    read = {".csv": pd.read_csv, ".xlsx": partial(pd.read_excel, engine="calamine")}
    found = read.get(path.suffix, pd.read_parquet)(path)
    assert list(found)[:6] == ["prediction", "p_bad", "p_good", "score", "rules", "points"]
    assert found["prediction"].tolist() == ["good", "bad", "good", "good"]
    assert found["p_bad"].tolist() == plain.probabilities(rows)[:, 0].tolist()
    doublings = np.log2(found["p_good"] / found["p_bad"] / 50)
    assert found["score"].dtype == int
    assert found["score"].tolist() == (600 + 20 * doublings).round().tolist()
    assert found["rules"].tolist() == [
        "policy 1: purpose = boat",
        "policy 2: late < 0",
        "policy 1: purpose = boat; 1: late >= 1; 2: late >= 3",
        "1: late >= 1; 2: late >= 3",
    ]
    assert found["reason_1"][1] == "late is below 0 (policy: predict bad)"
    assert found["reason_2"][2] == found["reason_1"][3] == "late is at least 3 (+5 points)"


def test_predict_gives_a_cards_long_list_by_its_size(tmp_path):
    learner = rulelab.RuleLearner()
    learner.rules_ = card((1, ("purpose", "one of", ("car", *(f"kind {n}" for n in range(30))))))
    rulelab.save(learner, model := tmp_path / "m.json")
    (data := tmp_path / "rows.csv").write_text("purpose\ncar\n")
    assert run("predict", model, data).stdout.endswith(",1: purpose is one of 31 values\n")
