import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab.cli import main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-format-1.json"
FORMAT_2 = FIXTURE.with_name("model-format-2.json")


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def predictions(*arguments):
    text = run("predict", *arguments).stdout
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(1, 301), "age": random.integers(18, 80, 300)})
    frame["plan"] = random.choice(["basic", "plus"], 300)
    chance = np.where(frame["age"] >= 60, 0.9, np.where(frame["plan"] == "basic", 0.3, 0.02))
    frame["status"] = np.where(random.random(300) < chance, "leave", "stay")
    frame.to_csv("shop.csv", index=False)
    return frame


@pytest.mark.parametrize("choice", [[], ["-a", "prie", "--set", "max_length=1"]])
def test_fit_prints_and_saves_what_predict_applies(shop, choice):
    result = run("fit", "shop.csv", "--target", "status", "-o", "m.json", *choice)
    model = rulelab.load("m.json")
    assert result.stdout == f"{model.rules_}\n"
    for understood in ("300 rows", "numeric: age", "nominal: plan", "'id' is left out"):
        assert result.stderr.count(understood) == 1
    out = predictions("m.json", "shop.csv")
    assert list(out) == ["prediction", "p_leave", "p_stay", "rules"]
    assert out["prediction"].tolist() == model.predict(shop).tolist()
    np.testing.assert_array_equal(out[["p_leave", "p_stay"]].map(float), model.predict_proba(shop))
    for named, deciders in zip(out["rules"], model.rules_.deciders(shop), strict=True):
        bodies = [f"{at + 1}: {model.rules_[at].body}" for at in np.flatnonzero(deciders)]
        assert named == ("; ".join(bodies) or "otherwise")


def test_a_new_file_is_read_as_the_training_file_was(tmp_path):
    (tmp_path / "new.csv").write_text(
        "Note;Joined;PLAN;age;who\n"
        ";;Basic;50,5;=1+1\n"
        ";01/04/2024;new plan;-1;007\n"
        "A REFUND, please;03/01/2024;;35;\n"
        ";;basic;;x\n"
    )
    out = predictions(FIXTURE, tmp_path / "new.csv", "--copy", "who")
    assert out["who"].tolist() == ["'=1+1", "007", "", "x"]
    assert out["prediction"].tolist() == ["leave", "leave", "leave", "stay"]
    assert out["rules"].str[:2].tolist() == ["1:", "2:", "3:", "ot"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("self,age,plan,joined,note\n1,70,basic,,\n,,,,\n2,70,basic,,\n,,,,\n", "1o1o"),
        ("Title\n\nage,plan,joined,note\n70,basic,,\n\n,,,\n70,basic,,\n\n", "1o1"),
    ],
)
def test_a_row_of_empty_cells_is_a_row_but_a_blank_line_is_not(tmp_path, text, rows):
    (tmp_path / "new.csv").write_text(text)
    assert "".join(predictions(FIXTURE, tmp_path / "new.csv")["rules"].str[0]) == rows


def test_one_column_with_gaps_and_any_name(shop):
    shop[["age", "status"]].rename(columns={"age": "self"}).to_csv("a.csv", index=False)
    run("fit", "a.csv", "-a", "prie", "-o", "m.json")
    Path("new.csv").write_text("self\n70\n\n20\n\n")
    assert predictions("m.json", "new.csv", "--copy", "self")["self"].tolist() == ["70", "", "20"]


def test_a_label_that_is_spelt_another_way_stops_predict(shop):
    run("fit", "shop.csv", "-a", "prie", "--drop", "id,age", "-o", "m.json")
    assert run("predict", "m.json", "shop.csv").stderr == ""
    shop.assign(plan=shop["plan"].str[0]).to_csv("new.csv", index=False)
    assert "which is new, and no row with" in run("predict", "m.json", "new.csv", code=2).stderr


def test_listed_labels_come_in_any_case_and_blank_cells_are_missing(tmp_path):
    (tmp_path / "new.csv").write_text(
        'income,purpose,tags\n,car,a\n1,REPAIRS,a\n1,new,a\n1,"Boat, Small",a\n1,?,\n'
    )
    assert predictions(FORMAT_2, tmp_path / "new.csv")["rules"].tolist() == [
        "1: income is missing",
        "2: purpose is one of car, repairs",
        '3: purpose is none of "boat, small", house',
        "4: tags is known",
        "otherwise",
    ]


@pytest.mark.parametrize(
    ("labels", "absent"),
    [
        (["car", "house"], []),
        (["auto", "house"], ["car or repairs"]),
        (["car", "home"], ["boat, small or house"]),
        (["car", "?"], []),  # the rows that `none of` left out may have had no label
    ],
)
def test_a_list_of_labels_that_no_row_has_is_warned_of(tmp_path, labels, absent):
    rows = "".join(f"1,{label},a\n" for label in labels * 50)
    (tmp_path / "new.csv").write_text(f"income,purpose,tags\n{rows}")
    warned = run("predict", FORMAT_2, tmp_path / "new.csv").stderr
    assert re.findall("purpose = (.*), which no row has", warned) == absent


def test_predict_loads_no_learner(tmp_path):
    (tmp_path / "new.csv").write_text("age,plan,joined,note\n70,basic,2024-01-01,a refund\n")
    script = (
        "import sys; from rulelab.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print(*sys.modules, file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "predict", FIXTURE, tmp_path / "new.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1].startswith("leave,")
    slow = {"numba", "sklearn", "scipy", "yaml", "jinja2", "rulelab.learners", "rulelab.engine"}
    assert not slow & set(done.stderr.split())


def test_labels_that_differ_by_case_stay_apart_in_predict(shop):
    shop.assign(plan=shop["status"].map({"leave": "Aa", "stay": "aa"})).to_csv("a.csv", index=False)
    run("fit", "a.csv", "--nominal=plan", "--keep=plan", "--drop=id,age", "-aprie", "-o", "m.json")
    assert predictions("m.json", "a.csv")["prediction"].tolist() == shop["status"].tolist()


def test_costs_move_the_saved_operating_point(shop):
    called = []
    for flags in (["--cost-fp", 1], ["--cost-fn", 8], ["--cost-fn", 8, "--prior", 0.0001]):
        assert "Operating point for leave" in run("fit", "shop.csv", "-o", "m.json", *flags).stdout
        out = predictions("m.json", "shop.csv")
        cutoff, chances = rulelab.load("m.json").rules_.cutoff, out["p_leave"].map(float)
        assert ((out["prediction"] == "leave") == (chances >= cutoff.probability)).all()
        assert chances.sum() == pytest.approx((shop["status"] == "leave").sum(), rel=0.02)
        called.append((out["prediction"] == "leave").sum())
    assert called[2] < called[0] < called[1]


def test_costs_among_many_classes_and_a_catalogue_name(shop):
    assert "--positive" in run("fit", "wine", "--cost-fn", 2, code=2).stderr
    run("fit", "wine", "--cost-fn", 2, "--positive", 2, "-o", "m.json")
    out = predictions("m.json", "wine")
    assert (len(out), set(out["prediction"])) == (178, {"2", "not 2"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit shop.csv -o ./shop.csv", "is an input"),
        ("fit shop.csv -o nowhere/m.json", "no folder"),
        ("fit absent.csv", "absent.csv: no such file"),
        ("fit germen", "Did you mean 'german'"),
        ("fit shop.csv -a pri", "Did you mean 'prie'"),
        ("fit shop.csv -a svm", "learns no rules"),
        ("fit shop.csv -a prie --set optimism=2", "optimism must be"),
        ("fit shop.csv -a prie --set optimsm=1", "Did you mean 'optimism'"),
        ("fit shop.csv --set max_length", "KEY=VALUE"),
        ("fit shop.csv --encoding klingon", "--encoding must name"),
        ("fit shop.csv --missing stay", "nothing to tell apart"),
        ("fit shop.csv --prior 30", "--prior must be"),
        ("fit shop.csv -a apriori-sd --cost-fn 2", "need a rule list"),
        ("predict m.json shop.csv", "lacks the columns 'joined', 'note'"),
        ("predict m.json shop.csv -o shop.csv", "is an input"),
        ("predict m.json shop.csv -o m.json", "is an input"),
        ("predict shop.csv m.json", "not a rulelab model"),
    ],
)
def test_bad_input_exits_2_and_changes_no_file(shop, arguments, message):
    Path("m.json").write_bytes(FIXTURE.read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(*arguments.split(), code=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("old", "new", "flags"),
    [
        ([1, 9, 9, -1], [1, 9, -1], ["--missing", "-1"]),
        (["a", "b", "b", "void"], ["A", "b", "void"], ["--missing", "void"]),
        (["Win cash", "see you", "hello you", "WIN big"], ["you!", "WIN", ""], ["--words", "x"]),
        (["a, b", "c", "c;d", "a"], ["d, c", "b|a"], ["--sets", "x"]),
        (["01/02/2020", "02/01/2020"] * 2, ["01/03/2020", "03/01/2020"], ["--date-order", "dmy"]),
        (
            ["2020-01-01", "2021-01-01", "2021-01-01", "1900-01-01"],
            ["2020-01-01", "2021-01-01", "1900-01-01"],
            ["--missing", "1900-01-01"],
        ),
        (["5%", "50%", "60%", "6%"], ["4%", "70%"], []),
    ],
)
def test_a_loaded_model_reads_a_frame_as_predict_reads_a_file(shop, old, new, flags):
    y = [0, 1, 0, 1] if "dmy" in flags else [0, 1, 1, int("--missing" in flags)]
    pd.DataFrame({"x": old * 20, "y": y * 20}).to_csv("old.csv", index=False)
    pd.DataFrame({"x": new, "other": 1}).to_csv("new.csv", index=False)
    run("fit", "old.csv", "-a", "cn2", "--keep", "x", "-o", "m.json", *flags)
    expected = predictions("m.json", "new.csv")["p_1"].map(float)
    assert expected.nunique() > 1
    chances = rulelab.load("m.json").predict_proba(pd.read_csv("new.csv"))
    np.testing.assert_array_equal(chances[:, 1], expected)


def test_a_loaded_model_that_is_fitted_again_forgets_its_file(shop):
    run("fit", "shop.csv", "-a", "cn2", "-o", "m.json", "--missing", "-1")
    X, y = pd.DataFrame({"age": [-1, 9] * 20 + [9]}), ["low", "high"] * 20 + ["high"]
    assert rulelab.load("m.json").fit(X, y).predict(X).tolist() == y


def test_a_first_row_of_dashes_is_left_out(tmp_path):
    (tmp_path / "new.csv").write_text("age,plan,joined,note\n-,,,\n70,basic,,\n")
    assert (
        "row 2 ('-') belongs to the header" in run("predict", FIXTURE, tmp_path / "new.csv").stderr
    )
