"""A frame is typed as a file is, in `fit` and in `predict`."""

import datetime
import io
import shlex
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from scipy.io import arff
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

import rulelab
from rulelab.cli import main
from rulelab.data.catalogue import CATALOGUE, find_dataset
from rulelab.data.files import ReadOptions, read_dataset
from rulelab.data.table import Table
from rulelab.data.task import Task
from rulelab.errors import InputError, RulelabWarning

pytestmark = pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")

ROWS = np.arange(200)
FLAG = ROWS % 2 == 0
Y = np.where(FLAG, "good", "bad")
NOISE = ROWS * 7 % 11


def fitted(column, y=Y, learner=rulelab.RIPPER):
    return learner().fit(pd.DataFrame({"a": column}), y)


def predicted(model, column):
    return model.predict(pd.DataFrame({"a": column})).tolist()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command among the files given as keywords, each NAME.csv."""
    monkeypatch.chdir(tmp_path)

    def command(line, **files):
        for name, content in files.items():
            text = (
                content if isinstance(content, str) else pd.DataFrame(content).to_csv(index=False)
            )
            (tmp_path / f"{name}.csv").write_text(text)
        return CliRunner().invoke(main, shlex.split(line))

    return command


def answers(result):
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), dtype=str)["prediction"].tolist()


@pytest.mark.parametrize("library", ["polars", "lazy", "arrow", "batch"])
@pytest.mark.parametrize("learner", [rulelab.RIPPER, rulelab.SVM])
def test_other_frames_are_read_by_name(library, learner):
    pl = pytest.importorskip("polars")
    make = {
        "polars": pl.DataFrame,
        "lazy": pl.LazyFrame,
        "arrow": pa.table,
        "batch": pa.record_batch,
    }
    make, a, b = make[library], FLAG * 5.0, NOISE
    model = learner().fit(make({"a": a, "b": b}), pl.Series(Y))
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.predict(make({"b": b, "a": a})).tolist() == Y.tolist()
    with pytest.raises(InputError, match="lacks the column"):
        model.predict(make({"c": a, "b": b}))
    nameless = learner().fit(np.column_stack([a, b]), Y)
    assert nameless.predict(make({"a": a, "b": b})).tolist() == Y.tolist()


def test_other_frames_keep_their_kinds():
    pl = pytest.importorskip("polars")
    cells = {
        "n": [1, None],
        "on": [True, None],
        "day": [datetime.date(9999, 12, 31), None],
        "tags": [["x", "y"], None],
        "code": pl.Series(["7", None], dtype=pl.Categorical),
    }
    for frame in (pl.DataFrame(cells), pl.DataFrame(cells).to_arrow()):
        table = Task.of(frame, [0, 1]).table
        assert list(table.schema.values()) == ["numeric", "nominal", "date", "set", "nominal"]
        day = table.columns["day"]
        assert day.from_number(day.numbers[0]) == "9999-12-31"


TRUTHS = [FLAG, FLAG * 1, FLAG * 1.0, pd.Categorical(FLAG * 1), np.where(FLAG, "TRUE", "FALSE")]


@pytest.mark.parametrize("learner", [rulelab.RIPPER, rulelab.SVM])
@pytest.mark.parametrize("trained", TRUTHS)
def test_true_and_one_are_the_same_in_any_type(trained, learner):
    model = fitted(trained, learner=learner)
    for given in TRUTHS:
        assert predicted(model, given[:3]) == Y[:3].tolist()


@pytest.mark.parametrize(("trained", "given"), [(FLAG, "1 0 1"), (FLAG * 1, "TRUE false True")])
def test_true_and_one_are_the_same_in_a_file(command, trained, given):
    command("fit a.csv --keep a -o m.json", a={"a": trained, "b": NOISE, "y": Y})
    result = command("predict m.json new.csv", new={"a": given.split(), "b": 1})
    assert (answers(result), result.stderr) == (Y[:3].tolist(), "")


def test_drift_that_cannot_be_settled_names_the_column(command):
    model = fitted(words := np.where(FLAG, "yes", "no"))
    for given in ([1, 0], [True, False], ["YES", "NO"]):
        with pytest.warns(RulelabWarning, match="column 'a'"):
            predicted(model, given)
    predicted(model, ["perhaps"])
    command("fit a.csv --keep a -o m.json", a={"a": words, "y": Y})
    assert "column 'a' holds" in command("predict m.json b.csv", b="a\n1\n0\n1\n").stderr
    model = fitted([{"free"} if flag else {"hi"} for flag in FLAG])
    assert predicted(model, ["free", "hi", "New York"])[:2] == ["good", "bad"]
    with pytest.raises(InputError, match="'a' holds text, such as 'hi, free', but the rules test"):
        predicted(model, ["hi, free"])


def test_codes_that_became_numbers_find_their_labels():
    assert predicted(fitted(np.where(FLAG, "007", "012")), [7, 12]) == ["good", "bad"]


@pytest.mark.parametrize("learner", [rulelab.Scorecard, rulelab.RIPPER, rulelab.PRIE])
def test_narrow_floats_give_the_same_answers_at_any_width(learner):
    exact = np.tile([0.1, 0.2, 0.3, 0.4], 50)
    narrow, y = exact.astype("f4"), np.where(exact > 0.2, "high", "low")
    forms = [exact, narrow, narrow.astype(float), pd.array(narrow, "Float32"), exact.astype("f2")]
    for trained in forms:
        model = fitted(trained, y, learner)
        assert [predicted(model, given) for given in forms] == [y.tolist()] * len(forms)


def test_numbers_that_single_precision_holds_exactly_are_not_rounded():
    for numbers in ([0.5, 2.0**30, 63 / 512, np.inf, np.nan], [2.0**24 + 2, 7], [0.1, 1 / 3]):
        found = Table.of(pd.DataFrame({"a": numbers})).columns["a"].numbers
        assert np.array_equal(found, numbers, equal_nan=True)


@pytest.mark.parametrize("dtype", ["str", object])
def test_numbers_and_dates_held_as_text_are_read_as_from_a_file(tmp_path, dtype):
    charges = [" " if n % 650 == 0 else f"{n * 1.25}" for n in range(7_000)]
    days = [f"{n % 28 + 1:02}/03/2024" for n in range(7_000)]
    X = pd.DataFrame({"charges": charges, "day": days}, dtype=dtype)
    X.assign(y=["p", "q"] * 3_500).to_csv(tmp_path / "a.csv", index=False)
    with pytest.warns(RulelabWarning, match="'(charges|day)' is text, and is read as") as caught:
        table = Table.of(X)
    assert (len(caught), table.schema) == (2, {"charges": "numeric", "day": "date"})
    assert np.isnan(table.columns["charges"].numbers).sum() == 11
    for other in (Table.of(read_dataset(tmp_path / "a.csv").X), Table.of(X, table.schema)):
        for name, column in table.columns.items():
            assert np.array_equal(column.numbers, other.columns[name].numbers, equal_nan=True)


def test_categories_codes_and_doubtful_text_stay_labels():
    X = pd.DataFrame({"c": pd.Categorical(ROWS.astype(str)), "few": (ROWS % 4).astype(str)})
    X["zip"] = [f"{n:05}" for n in ROWS]
    assert set(Table.of(X).schema.values()) == {"nominal"}
    for cells in ([*map(str, ROWS), "many"], [f"{n}%" for n in ROWS], [f"1,{n:03}" for n in ROWS]):
        with pytest.warns(RulelabWarning, match="column 'a'.*category.*read as labels"):
            assert Table.of(pd.DataFrame({"a": cells})).schema == {"a": "nominal"}


def test_a_model_from_padded_labels_matches_their_file(command):
    text = "n, work, y\n" + "1, Private, a\n1, State, b\n1, ?, b\n" * 30
    X = pd.read_csv(io.StringIO(text))
    y = X.pop(" y")
    with pytest.warns(RulelabWarning, match=r"'\?' is read as missing"):
        model = rulelab.RIPPER().fit(X, y)
    assert ([str(c.value) for c in model.rules_[0].conditions], model.rules_.classes) == (
        ["Private"],
        ("a", "b"),
    )
    assert model.predict(X).tolist() == y.tolist()
    rulelab.save(model, "m.json")
    assert answers(command("predict m.json a.csv", a=text)) == y.str.strip().tolist()
    command("fit a.csv --keep work -o file.json")
    assert rulelab.load("file.json").score(X, y) == 1


def test_a_model_from_bytes_matches_their_file(command, tmp_path):
    text = (
        "@relation r\n@attribute a {low,high}\n@attribute y {p,q}\n@data\n" + "low,p\nhigh,q\n" * 30
    )
    (tmp_path / "a.arff").write_text(text)
    X = pd.DataFrame(arff.loadarff("a.arff")[0])
    y = X.pop("y")
    rulelab.save(model := rulelab.RIPPER().fit(X, y), "m.json")
    assert answers(command("predict m.json a.arff")) == ["p", "q"] * 30
    assert model.score(X, y) == rulelab.load("m.json").score(X, y) == 1


def test_rules_that_name_padded_labels_or_the_text_of_bytes_still_hold():
    for label, cell in [(" Private", " Private"), ("b'low'", b"low"), ("?", "?")]:
        rule = rulelab.Rule((rulelab.Condition("a", "=", label),), "p")
        X = pd.DataFrame({"a": pd.Categorical([label, "other"])})
        model = rulelab.RuleModel.from_rules([rule], X, ["p", "q"])
        assert model.covers(pd.DataFrame({"a": [cell, cell]})).all()


def test_a_rule_that_names_the_empty_text_finds_it():
    table = Table.of(pd.DataFrame({"a": ["", " ", "x", None]}), {"a": "nominal"}, {"a": [""]})
    assert rulelab.Condition("a", "=", "").holds(table).tolist() == [True, True, False, False]


def test_padding_makes_no_other_class_and_a_blank_is_none():
    with pytest.warns(RulelabWarning, match="1 row"):
        task = Task.of(np.eye(4), ["a", " a", " ", "b "])
    assert (task.target.labels, task.y.tolist()) == (("a", "b"), [0, 0, 1])


@pytest.mark.parametrize("written", [FLAG * 1, FLAG * 1.0, np.where(FLAG, "TRUE", "FALSE")])
def test_a_files_classes_are_scored_in_any_type(command, written):
    X = pd.DataFrame({"a": FLAG * 3, "b": NOISE})
    command("fit a.csv --keep a -o m.json", a=X.assign(y=written))
    model = rulelab.load("m.json")
    assert [model.score(X, y) for y in (FLAG * 1, FLAG, written, 1 - FLAG)] == [1, 1, 1, 0]


@pytest.mark.parametrize("learner", [rulelab.Scorecard, rulelab.PRIE, rulelab.AprioriSD])
def test_cross_val_predict_renumbers_the_classes(learner):
    X = pd.DataFrame({"a": FLAG * 3, "b": NOISE})
    scores = cross_val_predict(learner(positive="bad"), X, Y, cv=2, method="predict_proba")
    assert roc_auc_score(Y == "bad", scores[:, 0]) == 1
    with pytest.raises(InputError, match="unknown positive class"):
        learner(positive="bad").fit(X, FLAG * 1)


MESSAGES = [f"call me about offer {n % 4_500} today" for n in range(5_000)]


@pytest.mark.parametrize(
    ("name", "cells", "advice"),
    [
        ("customer_id", 9_000 - 3 * ROWS, "keep"),
        ("EmployeeNumber", np.cumsum(1 + ROWS % 3), "keep"),
        ("name", [f"p{n}" for n in [*ROWS[:-4], 1, 2, 3, 4]], "keep"),
        ("message", MESSAGES, "--words"),
    ],
)
def test_one_policy_for_identifiers(tmp_path, name, cells, advice):
    X = pd.DataFrame({name: cells, "b": np.arange(len(cells)) % 3})
    y = np.arange(len(cells)) % 2
    X.assign(y=y).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.warns(RulelabWarning, match=f"{name}.*identifier.*{advice}"):
        assert list(Task.of(X, y).table.columns) == ["b"]
    with pytest.warns(RulelabWarning, match=f"{name}.*identifier.*{advice}"):
        assert list(read_dataset(path).X) == ["b"]
    X.attrs["keep"] = [name]
    for kept in (X, read_dataset(path, options=ReadOptions(keep=name)).X):
        assert list(Task.of(kept, y).table.columns) == [name, "b"]


def test_no_fold_judges_a_files_column_otherwise(tmp_path):
    X = pd.DataFrame({"shop_id": ROWS % 100, "town": [f"t{n % 100}" for n in ROWS], "y": Y})
    X.to_csv(tmp_path / "a.csv", index=False)
    half = read_dataset(tmp_path / "a.csv").task().take(ROWS[:100])
    assert list(Task.of(half.X, half.y).table.columns) == ["shop_id", "town"]


def test_no_bundled_column_looks_like_an_identifier():
    for name in (name for name, entry in CATALOGUE.items() if entry.bundled):
        dataset = find_dataset(name)
        assert (
            read_dataset(dataset, None, None, ReadOptions()).task().fingerprint
            == dataset.task().fingerprint
        )


def test_an_identifier_added_to_a_data_set_is_still_judged():
    X, y = rulelab.load_dataset("iris")
    with pytest.warns(RulelabWarning, match="customer_id"):
        assert len(Task.of(X.assign(customer_id=X.index), y).table.columns) == 4


def test_a_brand_called_total_is_a_row(command):
    brands = np.array(["Shell", "BP", "Total"])[ROWS % 3]
    for tested in ("Total", "Shell"):
        command("fit a.csv -o m.json", a={"brand": brands, "n": NOISE, "y": brands == tested})
        result = command("predict m.json b.csv", b="brand,n\nShell,20\nBP,30\nTotal,40\n")
        assert answers(result) == [str(brand == tested) for brand in brands[:3]]
    assert (
        len(answers(command("predict m.json b.csv", b="brand,n\nShell,20\nBP,30\nTotal,50\n"))) == 2
    )


def test_copies_from_parquet_are_exact(command):
    command("fit a.csv --keep a -o m.json", a={"a": FLAG, "y": Y})
    ids = [12345678901234567, None, 12345678901234569]
    new = {"id": pd.array(ids, "Int64"), "share": np.float32([0.1, 0.2, 1]), "a": FLAG[:3]}
    pd.DataFrame(new).to_parquet("new.parquet")
    lines = command("predict m.json new.parquet --copy id,share").stdout.splitlines()[1:]
    copied = [line.replace("'", "").split(",")[:2] for line in lines]
    assert copied == [[str(ids[0]), "0.1"], ["", "0.2"], [str(ids[2]), "1"]]


@pytest.mark.parametrize("comment", ["|1x3 Cross validator", "# saved today, by Ann"])
def test_comments_are_skipped_in_fit_and_predict(command, comment):
    body = "1,p,good\n2,q,bad\n" * 30
    for header, option in [("column 1,column 2,y\n", ""), ("", "--header-row 0")]:
        keep = "--keep 'column 1,column 2'"
        command(f"fit a.csv {keep} -o m.json {option}", a=f"{comment}\n{header}{body}")
        assert answers(command(f"predict m.json a.csv {option}")) == ["good", "bad"] * 30
    command("fit a.csv --keep a -o m.json", a={"a": FLAG * 2, "y": Y})
    assert answers(command("predict m.json b.csv", b=f"{comment}\na\n2\n0\n")) == ["good", "bad"]


def test_repeated_names_matter_only_where_they_differ_and_are_needed(command):
    model = fitted(FLAG)
    X = pd.DataFrame([[True, True, 1, 2]], columns=["a", "a", "score", "score"])
    assert model.predict(X).tolist() == ["good"]
    rulelab.save(model, "m.json")
    assert answers(command("predict m.json a.csv", a=X)) == ["good"]
    with warnings.catch_warnings(action="ignore"), pytest.raises(InputError, match="named score"):
        rulelab.RIPPER().fit(X, ["good"])


def test_days_learned_as_labels_match_typed_dates():
    days = pd.DataFrame({"a": ["2020-01-01", "2021-01-01"] * 20})
    model = rulelab.CN2().fit(days, ["p", "q"] * 20)
    assert model.predict(days.astype("datetime64[s]")).tolist() == ["p", "q"] * 20
