"""A model's rules as YAML, and that file read back."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelab import Condition, Rule, RuleModel
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.rules.card_file import CardFile
from rulelab.rules.doubts import doubts
from rulelab.rules.export.yaml_card import yaml_of
from rulelab.rules.given import given_rules
from rulelab.rules.model_file import SavedModel
from rulelab.rules.scale import Scale

X = pd.DataFrame({"x": np.arange(12.0), "job": pd.Categorical(["no", "007", "a, b"] * 4)})
Y = ["bad"] * 4 + ["good"] * 8
LOW, JOBS = Condition("x", "<=", 3), Condition("job", "one of", ["no", "a, b"])


def saved(rules, y=Y, combiner="points", X=X, params=None, **changes):
    model = replace(RuleModel.from_rules(rules, X, y, combiner), **changes)
    return SavedModel.of(model, algorithm="scorecard", params=params or {})


def read(text, folder):
    (path := folder / "card.yaml").write_text(text, encoding="utf-8")
    return CardFile.read(path)


@settings(max_examples=30)
@given(*[st.text("ab :#,'\"{}[]&*!-?|%@\\\n\x85\u2028\x1bé", min_size=1, max_size=5)] * 2)
def test_any_text_stays_valid_yaml_with_a_row_for_each_rule(tmp_path_factory, name, label):
    name, label = f"{name}n", f"{label.strip()}l"
    frame, y = pd.DataFrame({name: pd.Categorical([label, "z"] * 6)}), [label] * 4 + ["z"] * 8
    rule = Rule([Condition(name, "=", label)], label, weight=2)
    text = yaml_of(saved([rule], y, X=frame, policies=(replace(rule, weight=None),)))
    file = read(text, tmp_path_factory.mktemp("card"))
    assert file.entries == yaml.safe_load(text)["rules"]
    band, policy = given_rules(file.entries, Task.of(frame, y))
    assert band.conditions == policy.conditions == rule.conditions
    assert policy.predict == file.flags["positive"] == label


def test_each_rule_has_its_points_rows_and_rate():
    text = yaml_of(saved([Rule([LOW], "bad", weight=3), Rule([JOBS], "bad", weight=-1)]))
    rows = [" ".join(row.split()) for row in text.splitlines()]
    at = rows.index("- x <= 3 # +3 4 rows 100.0%")
    assert rows[at + 1 : at + 3] == ["", '- job is one of no, "a, b" # -1 8 rows 37.5%']


def test_a_second_export_keeps_what_was_given(tmp_path):
    entries = [
        {"if": "X ≤ 3", "points": 3},
        JOBS.wording,
        "job = 007",
        {"if": "x > 9", "points": 0},
    ]
    rules = [Rule([LOW], "good", weight=3), Rule([JOBS], "good", weight=-1)]
    params = {"rules": entries, "monotonic": {"x": -1}}
    file = read(yaml_of(saved(rules, params=params, scale=Scale(600, 50, 20))), tmp_path)
    assert file.entries == [
        {"if": "x <= 3", "points": "3", "card": "good"},
        {"if": "x > 9", "points": "0"},
        JOBS.wording,
        "job = 007",
    ]
    assert file.flags == {"positive": "good", "scale": "600:50:20", "decreasing": ("x",)}
    assert file.origin is None


def test_learned_rules_say_so_however_often_they_are_exported(tmp_path):
    rules = [Rule([LOW], "bad", weight=3)]
    first = read(yaml_of(saved(rules, params={"max_lines": 3})), tmp_path).origin
    assert (first.chose, first.among, first.settings) == (("x",), ("x", "job"), {"max_lines": 3})
    grown = saved([*rules, Rule([JOBS], "bad", weight=1)], params={"rules": ["x <= 3"]})
    second = read(yaml_of(grown.model_copy(update={"origin": first})), tmp_path).origin
    assert second == first.model_copy(
        update={"chose": ("x", "job"), "labels": {"job": ("a, b", "no")}}
    )


def test_a_list_of_several_classes_becomes_a_card_for_each(tmp_path):
    rules = [Rule([LOW], "a"), Rule([JOBS], "b"), Rule([LOW], "a"), Rule([], "c")]
    file = read(yaml_of(saved(rules, [*"abc"] * 4, "first-match")), tmp_path)
    assert file.entries == [{"if": "x <= 3", "card": "a"}, {"if": JOBS.wording, "card": "b"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no list of rules"),
        ("x > 3\nx > 5", "no list of rules"),
        ("\nrule:\n - x > 3", "line 2: unknown key 'rule'. Did you mean 'rules'"),
        ("rules:\n - x > 3\n - if: x > 5, points: 2", "line 3: .*{if: age > 30, points: 2}"),
        ("rules:\n - x > 3\n x > 5\n\n - x > 7", "line 3: .*after a dash"),
        ("- {if: x > 3, points: 2\n\n- x > 5", "line 1: "),
        ('- x > 3\n- "a b" > 5', "line 2: .*single quotes"),
        ("rules: [x > 3]\nscale: [1, 2]", "line 2: `scale` takes one value"),
        ("rules: [x > 3]\n\nlearned: yes", "line 3: `learned`"),
        ('{"format_version": 3}', "export --to yaml"),
    ],
)
def test_a_file_of_another_form_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"card\.yaml: .*{message}"):
        read(text, tmp_path)


@pytest.mark.parametrize(
    ("entries", "doubt"),
    [
        (["x <= 3", "3 < x <= 7", "x > 9", "job = no", "job = 007"], None),
        (["x > 3", "x > 7", "job != no", "job = 007"], None),
        (["x <= 5", "3 < x <= 7"], "3 < x <= 7 overlaps x <= 5 (rule 1), so 2 row(s)"),
        (["x <= 8", "3 < x <= 7"], "overlaps"),
        (["job in (no, 007)", 'job in (no, "a, b")'], "overlaps"),
        (["x <= 2", "3 < x <= 7"], "between x <= 2 (rule 1) and 3 < x <= 7, 1 row(s)"),
        (["x <= 1", "2 < x <= 5", "x > 9"], "between x <= 1 (rule 1) and 2 < x <= 5, 1 row(s)"),
        (["x > 3", "x > 90"], "no row has x > 90"),
    ],
)
def test_bands_that_no_longer_meet_are_named(entries, doubt):
    task = Task.of(X, Y)
    found = [*doubts(given_rules(entries, task), task.table)]
    assert len(found) == bool(doubt)
    assert all(each.startswith("rule 2: ") and doubt in each for each in found)


def test_an_exported_lines_own_bands_of_0_points_are_no_gaps(tmp_path):
    bands = [Condition("x", "<=", 1), *(Condition("x", "in", ends) for ends in [(3, 6), (6, 8)])]
    text, task = yaml_of(saved([Rule([band], "bad", weight=1) for band in bands])), Task.of(X, Y)
    for old, new, gaps in [("", "", 0), ("3 < x", "4 < x", 0), ("6 < x", "7 < x", 1)]:
        file = read(text.replace(old, new), tmp_path)
        rules = given_rules(file.entries, task)
        assert len([*doubts(rules, task.table, file.origin.shared)]) == gaps
