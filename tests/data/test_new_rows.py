"""New rows are read as the training file was, or refused, wherever a model meets them."""

import json
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab.data.files import ReadOptions, read_dataset, read_table
from rulelab.data.files.roles import read_with_roles
from rulelab.errors import InputError, RulelabWarning
from tests.shell import run, table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

SIZES = np.arange(120) % 40
Y = np.where(SIZES < 20, "low", "high")
BIRTHS = np.where(SIZES < 20, 1928 + SIZES % 12, 1950 + SIZES)
TRAINING = {
    "per cents": [f"{2 * n}%" for n in SIZES],
    "about 100%": [f"{100 + 2 * n}%" for n in SIZES],
    "points": 2 * SIZES,
    "fractions": SIZES / 50,
    "ratios": 1 + SIZES / 50,
    "commas": [f"{200 * n},5" for n in SIZES],
    "thousands": [f"{200 * n:,}.5" for n in SIZES],
    "dollars": [f"${n}" for n in SIZES],
    "births": [f"15/03/{year % 100}" for year in BIRTHS],
    "full births": [f"{year}-03-15" for year in BIRTHS],
}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, cells, y=("low", "high")):
    frame = pd.DataFrame({"a": cells, "y": y})
    frame.to_csv(name, index=False)
    return frame


def fit(training, *options):
    save("train.csv", TRAINING[training], Y)
    run("fit", "train.csv", "-a", "ripper", "--no-validate", "-o", "m.json", *options)


def predictions(*arguments):
    return table("predict", "m.json", *arguments)["prediction"].tolist()


@pytest.mark.parametrize(
    ("training", "cells"),
    [
        ("per cents", [12, 70]),
        ("points", ["12%", "70%"]),
        ("commas", ["3.000", "5.000"]),
        ("commas", ["3000.5", "5000.5"]),
        ("thousands", ["3,000", "5,000"]),
        ("dollars", ["3 USD", "30 USD"]),
        ("dollars", [3, 30]),
        ("births", ["15/03/30", "15/03/01"]),
        ("full births", ["15/03/30", "15/03/85"]),
        ("full births", ["Mar-30", "Mar-85"]),
    ],
)
def test_new_rows_are_read_as_in_training(training, cells):
    fit(training)
    frame = save("new.csv", cells)
    assert predictions("new.csv") == ["low", "high"]
    assert rulelab.load("m.json").predict(frame).tolist() == ["low", "high"]
    measures = table("evaluate", "m.json", "new.csv", "--format", "csv").set_index("metric")
    assert measures["value"]["ACC"] == 100
    both = read_with_roles(Path("train.csv"), {}, test=Path("new.csv")).X["a"]
    assert both.iloc[-2] <= both[:120][Y == "low"].max() < both.iloc[-1]


@pytest.mark.parametrize(
    ("training", "cells", "message"),
    [
        ("per cents", [0.12, 0.7], "seems to hold fractions"),
        ("per cents", [0.12, 1.1], "seems to hold fractions"),
        ("about 100%", [1.12, 1.7], "seems to hold fractions"),
        ("fractions", ["12%", "70%"], "12% may be 12 or 0.12"),
        ("fractions", ["0.5%", "0.7%"], "12% may be 12 or 0.12"),
        ("ratios", ["112%", "170%"], "12% may be 12 or 0.12"),
        ("dollars", ["¥3", "¥30"], "is in ¥, but was in"),
        ("dollars", ["3%", "30%"], "is in %, but was in"),
        ("full births", [44583, 44584], "44583.*serial number"),
    ],
)
def test_new_rows_in_another_unit_are_refused(training, cells, message):
    fit(training)
    frame = save("new.csv", cells)
    frame.to_parquet("new.parquet")
    for line in (
        "predict m.json new.csv -o out.csv",
        "predict m.json new.parquet",
        "evaluate m.json new.csv",
        "discover new.csv --model m.json",
    ):
        assert re.search(message, " ".join(run(*line.split(), code=2).stderr.split())), line
    assert not Path("out.csv").exists()
    with pytest.raises(InputError, match=message):
        rulelab.load("m.json").predict(frame)
    with pytest.raises(InputError, match=message):
        read_with_roles(Path("train.csv"), {}, test=Path("new.csv"))


@pytest.mark.parametrize(
    ("training", "cells", "expected"),
    [("per cents", [0.1, 0.7], ["low", "low"]), ("fractions", ["0.1%", "0.7%"], ["low", "high"])],
)
def test_percent_says_that_the_sign_makes_no_difference(training, cells, expected):
    fit(training)
    save("new.csv", cells)
    assert predictions("new.csv", "--percent", "a") == expected
    options = ReadOptions(percent="a")
    both = read_with_roles(Path("train.csv"), {}, options=options, test=Path("new.csv"))
    assert both.X["a"][-2:].tolist() == [0.1, 0.7]


def test_the_models_decimal_mark_yields_to_the_files_own():
    fit("points", "--decimal", ",")
    Path("one.csv").write_text("a\n5.000\n")
    Path("two.csv").write_text("a;b\n5.000;0.5\n")
    assert predictions("one.csv") == ["high"]
    assert predictions("one.csv", "--decimal", ".") == predictions("two.csv") == ["low"]
    pd.DataFrame({"a": [5.125, "5.125"]}).to_excel("a.xlsx", index=False)
    pd.DataFrame({"a": [5.125]}).to_json("a.json", orient="records")
    Path("a.tab").write_text("a\ty\nc\td\n\tclass\n5.125\tlow\n")
    pd.DataFrame({"a": [Decimal("5.000")]}).to_parquet("a.parquet")
    assert predictions("a.xlsx") == ["low", "high"]
    assert predictions("a.json") == predictions("a.tab") == predictions("a.parquet") == ["low"]


def test_a_model_that_remembers_no_century_keeps_the_usual_one_or_refuses():
    fit("full births")
    model = json.loads(Path("m.json").read_text())
    del model["reading"]["first_years"]
    Path("m.json").write_text(json.dumps(model | {"format_version": 2}))
    save("new.csv", ["15/03/50", "15/03/85"])
    assert predictions("new.csv") == ["low", "high"]
    save("new.csv", ["15/03/49", "15/03/85"])
    assert "--first-year" in run("predict", "m.json", "new.csv", code=2).stderr
    assert predictions("new.csv", "--first-year", 1920) == ["low", "high"]


def test_a_frame_learns_no_century_that_nothing_would_remember():
    with pytest.warns(RulelabWarning, match="may be in 1939 or in 2039.*read as labels"):
        model = rulelab.RIPPER().fit(pd.DataFrame({"a": TRAINING["births"]}), Y)
    assert model.rules_.schema == {"a": "nominal"}


def test_months_order_the_rows_in_time():
    pd.DataFrame({"t": ["Dec-23", "Feb-24", "Apr-23"], "a": 1, "y": "p"}).to_csv("a.csv")
    times = read_with_roles(Path("a.csv"), {"time": "t"}).roles["time"].values
    assert times.argsort().tolist() == [2, 0, 1]


def test_a_test_file_with_other_labels_is_refused_unless_chance_explains_it():
    save("train.csv", np.where(SIZES < 20, "north", "south"), Y)
    save("new.csv", ["N", "S"])
    with pytest.raises(InputError, match=r"'a' has none of the training file's labels.*keep"):
        read_with_roles(Path("train.csv"), {}, test=Path("new.csv"))
    read_with_roles(Path("train.csv"), {}, options=ReadOptions(keep="a"), test=Path("new.csv"))
    save("train.csv", [f"town {min(n, 50)}" for n in range(120)], Y)
    read_with_roles(Path("train.csv"), {}, test=Path("new.csv"))


BODY = "".join(f"{'ns'[n % 2]},{n},{n * n}.5,{'pq'[n % 2]}\n" for n in range(1, 21))


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (",-,-,\n", ""),
        ("-\n", ""),
        (",kg,EUR,\n", ""),
        ("", ",210,2880,\n,10.5,144,\n"),
        ("", ",,,\n,1,1.5,\n,20,400.5,\n"),
        ("", "All,210,2880,\nMittel,11,144,\n\nSource: a survey\n"),
        ("", ",,,\n,,,\n"),
    ],
)
def test_predict_sees_the_rows_that_fit_sees(above, below):
    Path("a.csv").write_text(f"c,a,b,y\n{above}{BODY}{below}")
    assert read_dataset("a.csv", options=ReadOptions(keep="a")).X["a"].tolist() == [*range(1, 21)]
    assert read_table("a.csv", {"a": "numeric"})[0]["a"].tolist() == [*range(1, 21)]


@pytest.mark.parametrize("last", [",7,3.5,", ",20,,", "n,210,2880,p", "new,20,400.5,", ",,,"])
def test_a_last_row_with_gaps_or_like_a_summary_is_data(last):
    Path("a.csv").write_text(f"c,a,b,y\n{BODY}{last}\n")
    assert len(read_table("a.csv", {"a": "numeric"})[0]) == 21


def test_a_sum_under_numbers_alone_is_no_row():
    rows = "".join(f"{n};{n},5\n" for n in range(1, 11))
    Path("a.csv").write_text(f"a;b\n{rows}55;60\n5,5;6\n")
    assert len(read_table("a.csv", {"a": "numeric"})[0]) == 10


@pytest.mark.filterwarnings("error:.*another spelling")
def test_a_test_file_names_the_classes_as_any_label_does():
    save("train.csv", SIZES, np.where(SIZES < 20, "007", "012"))
    Path("new.csv").write_text(Path("train.csv").read_text().replace(",007", ",7"))
    task = read_with_roles(Path("train.csv"), {}, test=Path("new.csv"))
    assert task.target.texts == ["007", "012"]
    assert task.y[: len(SIZES)].tolist() == task.y[len(SIZES) :].tolist()


@pytest.mark.parametrize("label", ["N/A", "null", "Total"])
def test_a_test_file_keeps_a_class_that_is_spelt_like_no_value(label):
    rows = "".join(f"{label if n % 2 else 'yes'},{n % 5}\n" for n in range(20))
    header = f"@relation r\n@attribute y {{yes,{label}}}\n@attribute a numeric\n@data\n"
    Path("train.arff").write_text(header + rows)
    Path("new.csv").write_text(f"y,a\nyes,1\n?,2\n{label},\n")
    task = read_with_roles(Path("train.arff"), {}, "y", test=Path("new.csv"), independent=True)
    assert task.target.series[20:].tolist() == ["yes", label]
