import re
from xml.etree import ElementTree

import pandas as pd
import pytest

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.rules.card_html import totals_grid
from tests.export.models import TOTALLED

X = pd.DataFrame({"<b>": ["<i>&"] * 3 + ["x"] * 5})
Y = ["<u>", "<u>", "no", "<u>", "no", "no", "no", "no"]


def cells(model):
    root = ElementTree.fromstring(model._repr_html_())
    assert not [*root.iter("u")]
    remarks = "otherwise", "all rows", "any other"
    assert all(each.text.startswith(remarks) for each in root.iter("i"))
    return [["".join(cell.itertext()) for cell in row][:6] for row in root.iter("tr")], root


def test_a_list_shows_its_rules_and_users_text_stays_text():
    model = RuleModel.from_rules([Rule([Condition("<b>", "=", "<i>&")], "<u>")], X, Y)
    assert cells(model)[0][1:] == [
        ["1", model[0].wording, "<u>", "0.667", "3", "66.7%"],
        ["", "otherwise", "no", "0.800", "5", "80.0%"],
        ["", "all rows, for comparison", "", "", "8", ""],
    ]


def test_a_card_shows_its_points_and_table():
    rule = Rule([Condition("<b>", "=", "x")], "<u>", weight=-2)
    rows, root = cells(RuleModel.from_rules([rule], X, Y, "points"))
    assert rows == [
        ["line", "if", "points", "rows", "share", "rate of <u>"],
        ["1", rule.wording, "-2", "5", "62.5%", "20.0%"],
        ["", "any other <b>, or missing", "0", "3", "37.5%", "66.7%"],
        ["", "all rows", "", "8", "100.0%", "37.5%"],
    ]
    assert "-2 20% 0 66.67%" in " ".join(root.itertext())


@pytest.mark.parametrize("kind", [rulelab.Scorecard, rulelab.CN2])
def test_a_learner_shows_its_rules_once_it_has_some(kind, tmp_path):
    assert "sk-estimator" in kind()._repr_mimebundle_()["text/html"]
    learner = kind().fit(*rulelab.load_dataset("iris"))
    rulelab.save(learner, tmp_path / "m.json")
    for shown in (learner, rulelab.load(tmp_path / "m.json")):
        assert shown._repr_mimebundle_()["text/html"] == learner.rules_._repr_html_()
        assert shown._repr_html_() == learner.rules_._repr_html_()


def test_every_strip_of_the_risk_table_starts_with_its_labels():
    model = TOTALLED["risks"].model.combination
    grid = str(totals_grid(model, model.cards[0]))
    keys, columns = re.findall("<b>(.*?)</b>", grid), int(re.search(r"repeat\((\d+),", grid)[1])
    assert len(keys) > columns
    assert {*keys[::columns]} == {"total"}
    del keys[::columns]
    assert keys == model.lookup(model.cards[0]).fields["total"]
