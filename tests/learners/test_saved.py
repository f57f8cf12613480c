import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import InputError, Rule, RuleLearner, RuleModel
from rulelab.learners.registry import LEARNERS, learner_class

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-format-1.json"
FORMAT_2 = FIXTURE.with_name("model-format-2.json")


def table(seed, rows=120):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
            "colour": random.choice(["röd", "1", 'a"b', None], rows),
            "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 99, rows), "D"),
            "tags": [set(random.choice(list("abc"), 2).tolist()) for _ in range(rows)],
        }
    )
    return X, (X["size"] > 0.3).astype(int) + (X["colour"] == "1") + (X["day"] > "2024-03-20")


def assert_is_current(path, stored):
    assert json.loads(path.read_bytes()) == json.loads(stored.read_bytes()) | {"format_version": 3}


def assert_survives(model, path):
    rulelab.save(model, path)
    loaded, (X, _) = rulelab.load(path), table(1)
    assert loaded.rules_ == model.rules_
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    return loaded


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "svm"])
def test_every_rule_learner_comes_back_the_same(name, tmp_path):
    X, y = table(0)
    model = learner_class(name)().fit(X, y.clip(0, 2))
    loaded = assert_survives(model, tmp_path / "m.json")
    assert len(loaded.rules_) > 0
    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())


class OneRule(RuleLearner):
    def learn(self, examples):
        rule = Rule([rulelab.Condition("size", ">", 0.1 + 0.2)], examples.target.labels[1])
        return RuleModel.counted([rule], examples, "first-match")


@pytest.mark.parametrize("labels", [("3", "7"), (3, 7), (3.0, 7.0), (False, True)])
def test_labels_keep_their_type(labels, tmp_path):
    X, y = table(0)
    assert_survives(OneRule().fit(X, [labels[n > 0] for n in y]), tmp_path / "m.json")


def test_format_1_loads_and_saves_again_whole(tmp_path):
    model = rulelab.load(FIXTURE)
    X = pd.DataFrame({"age": [70, 20], "plan": "basic", "joined": pd.NaT, "note": [set(), set()]})
    np.testing.assert_allclose(model.predict_proba(X), [[2 / 3, 1 / 3], [0, 1]])
    rulelab.save(model, tmp_path / "m.json")
    assert_is_current(tmp_path / "m.json", FIXTURE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 4', "newer rulelab"),
        ('"format_version": 1,', "", "format_version"),
        ('"model": {', '"model": ', "not JSON"),
        ('"first-match"', '"os.system"', "combiner"),
        ('"first-match"', '"points"', "weight must be"),
        ('"class_counts": [', f'"class_counts": [{"9" * 400}', "too large"),
        ('"op": "contains"', '"op": ">"', "cannot apply"),
        ('"2024-03-01"', '"soon"', "damaged"),
        ('"value": 50.0', '"value": NaN', "NaN"),
        ('"column": "plan"', '"column": "plane"', "unknown column"),
        ('"probabilities"', '"probability"', "probability"),
        ('"default": [0.0, 1.0]', '"default": [0.0, 0.0]', "not all 0"),
        ('"default": [0.0, 1.0]', '"default": [-1, 2]', "from 0 up"),
        ('"default": [0.0, 1.0]', '"default": [1.0]', "each class"),
    ],
    ids=lambda text: text[:30],
)
def test_damage_is_refused(old, new, message, tmp_path):
    (tmp_path / "m.json").write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        rulelab.load(tmp_path / "m.json")


def test_a_card_without_its_table_is_refused(tmp_path):
    card = FIXTURE.read_text().replace("first-match", "points")
    (tmp_path / "m.json").write_text(card.replace('"label":', '"weight": 1.0, "label":'))
    with pytest.raises(InputError, match="needs a table"):
        rulelab.load(tmp_path / "m.json")


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04pickle", b"[" * 100_000], ids=len)
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match="not a rulelab model"):
        rulelab.load(tmp_path / "m.json")


def test_a_refused_save_leaves_the_old_file(tmp_path):
    (tmp_path / "m.json").write_text("old")
    X, y = table(0)
    with pytest.raises(InputError, match="fitted rule learner"):
        rulelab.save(OneRule(), tmp_path / "m.json")
    with pytest.raises(InputError, match="text, numbers or booleans"):
        rulelab.save(OneRule().fit(X, pd.Series([(1, 2), (3, 4)])[y % 2]), tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_format_2_loads_and_saves_again_whole(tmp_path):
    model = rulelab.load(FORMAT_2)
    X = pd.DataFrame(
        {
            "income": [None, 1, 1, 1, 1],
            "purpose": ["car", "repairs", "new", "boat, small", None],
            "tags": [set(), {"a"}, {"a"}, {"a"}, set()],
        }
    )
    assert model.rules_.deciders(X).astype(int).tolist() == [
        [1, 0, 0, 0],
        [0, 1, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 0, 1],
        [0, 0, 0, 0],
    ]
    rulelab.save(model, tmp_path / "m.json")
    assert_is_current(tmp_path / "m.json", FORMAT_2)


@pytest.mark.parametrize(
    "test",
    [
        ("size", "in", (0, 1)),
        ("tags", "contains", "a"),
        ("day", "is missing"),
        ("tags", "is known"),
        ("colour", "one of", ("röd", 1)),
        ("colour", "none of", ('a"b',)),
    ],
)
def test_every_model_is_saved_in_the_current_format(test, tmp_path):
    learner = RuleLearner()
    learner.rules_ = RuleModel.from_rules([Rule([rulelab.Condition(*test)], 1)], *table(0))
    assert_survives(learner, tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_bytes())["format_version"] == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["car", "repairs"]', "[]", "takes a list"),
        ('["car", "repairs"]', '"car"', "takes a list"),
        ('"is missing"', '"is missing", "value": 1.0', "takes no value"),
        ('"is missing"', '">"', "takes one value"),
    ],
)
def test_damage_to_a_format_2_condition_is_refused(old, new, message, tmp_path):
    (tmp_path / "m.json").write_text(FORMAT_2.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        rulelab.load(tmp_path / "m.json")
