import re
from datetime import datetime, time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

import rulelab
from rulelab import InputError
from rulelab.cli import main
from rulelab.rules.export.sheet import put
from rulelab.rules.export.workbook import write_xlsx
from rulelab.rules.model_file import SavedModel
from tests.export.models import (
    DATES,
    GRID,
    LABELS,
    NUMBERS,
    POSTCODES,
    TOTALLED,
    WITHOUT_WORDS,
    edited_card,
    listed_with_cutoff,
    one_rule,
    predicted,
    random_model,
    random_rows,
    wide_card,
)
from tests.export.programs import recalculate

RELEASED = Path(__file__).parents[1] / "fixtures" / "42466d0"
RANDOM = [
    f"{combiner} {seed}"
    for combiner in ("points", "first-match", "first-match-per-class")
    for seed in range(5)
]
PER_CENTS = one_rule(NUMBERS, "x", ">", 7, percent=("x",), missing=("-99",))
COMMAS = one_rule(NUMBERS, "x", ">", 5, decimal=",")
EARLY = one_rule(DATES, "x", "<=", "1900-01-15", missing=("1900-01-01",))
# A model, the cells under `x`, and for each the prediction or the problem.
TYPED = {
    "blank is not 0": (one_rule(NUMBERS, "x", "<=", 0), [None, 0, "", "0"], "no yes no yes"),
    "blank is not large": (one_rule(NUMBERS, "x", ">", 5), [None, " ", "3", "10"], "no no no yes"),
    "errors": (one_rule(NUMBERS, "x", "is missing"), ["#N/A", "#DIV/0!", 0], "yes yes no"),
    "booleans": (one_rule(NUMBERS, "x", "=", 1), [True, False], "yes no"),
    "true labels": (one_rule(LABELS, "x", "=", "False"), [True, False, "FALSE"], "no yes yes"),
    "codes": (one_rule(LABELS, "x", "=", "007"), [7, "007", "7", 70], "yes yes no no"),
    "postcodes": (
        one_rule(POSTCODES, "zip", "=", "94103"),
        [94103, "94103", "94103.0", 941030],
        "yes yes yes no",
    ),
    "case": (one_rule(LABELS, "x", "=", "a b"), [" a b ", "A b", "a  b"], "yes no no"),
    "bands": (one_rule(LABELS, "x", "=", "1-2"), ["1-2", 0, "3-5"], "yes no no"),
    "wildcards": (one_rule(LABELS, "x", "=", "a*"), ["abc", "a*", "*"], "no yes no"),
    "long": (one_rule(LABELS, "x", "=", 'a"' * 200), ['a"' * 200, 'a"' * 199], "yes no"),
    "per cents": (PER_CENTS, [0.07, 0.08, 1.5, -99, -99, -99, "7%"], "no yes yes no no no no"),
    "per cents as values": (PER_CENTS, [0.06, 0.09], "no yes"),
    "plain per cents": (PER_CENTS, [7, 8, 0.5, 0], "no yes no no"),
    "small per cents": (one_rule(NUMBERS, "x", ">", 0.5, percent=("x",)), [0.5, 0.6], "no yes"),
    "decimal comma": (COMMAS, [5.125, "5.25", "0.125", "5000"], "yes yes no yes"),
    "cut-off": (listed_with_cutoff(), [3, 2, 1], "no yes yes"),
    "early days": (EARLY, [2, 16, 17, 61], "no yes no no"),
    "early days in Excel": (EARLY, [1, 15, 16, 61], "no yes no no"),
    "dates": (
        one_rule(DATES, "x", ">", "2020-01-01", missing=("2999-01-01",)),
        [datetime(2020, 1, 1), datetime(2020, 1, 1, 0, 0, 1), datetime(2999, 1, 1), None],
        "no yes no no",
    ),
}
UNREADABLE = {
    "text": (LABELS, ("=", "1-2"), [datetime(2026, 1, 2)]),
    "text. Format": (LABELS, ("!=", "8:30"), [time(8, 30), time(0, 0)]),
    "a plain number": (NUMBERS, (">", 5), ["1,5", "1-2", "abc", "12%", "1.2.3", "12:30"]),
    "a date": (
        DATES,
        (">", "2020-01-01"),
        ["01/02/2024", "2021-02-30", "2021-01-01 00:00:00.000+01:00", 20240131],
    ),
}


def paste(path, rows):
    """As a user would, at the cell that the first sheet names."""
    book = load_workbook(path)
    notes = " ".join(str(cell.value) for cell in book.worksheets[0]["A"])
    corner = book["Score"][re.search(r"yellow cell (\w+)", notes)[1]]
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            cell = corner.offset(down, across)
            if value in ("#N/A", "#DIV/0!"):
                cell.value = value
            else:
                put(cell, value, **({"number_format": "0%"} if value in (0.07, 0.08) else {}))
    for cell in (cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"):
        assert "CELL(" not in cell.value  # Excel on the web has only a part of it
        if "in Excel" in path.stem:  # whose calendar starts a day later than LibreOffice's
            cell.value = cell.value.replace("DATE(1900,1,1)", "1")
    book.save(path)


def random_case(name):
    combiner, seed = name.split()
    seed = [int(seed), len(combiner)]
    return random_model(seed, combiner, WITHOUT_WORDS), random_rows(seed, 40)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """For each case, the rows of the sheet Score as LibreOffice works them out."""
    cases = {}
    for name in RANDOM:
        saved, rows = random_case(name)
        cases[name] = saved, [list(rows), *rows.to_numpy().tolist()]
    for name, (saved, cells, _) in TYPED.items():
        cases[name] = saved, [["id", f" {min(saved.model.columns).upper()} "], *enumerate(cells)]
    for name, (X, condition, cells) in UNREADABLE.items():
        cases[name] = one_rule(X, "x", *condition), [["x"], *([cell] for cell in cells)]
    cases["thousands"] = COMMAS, [["x"], ["5.000"], ["-125.000"]]
    cases["150% or 1.5%"] = PER_CENTS, [["x"], [1.5]]
    cases["no column"] = one_rule(LABELS, "x", "!=", "a"), [["y", "x*"], ["b", "b"]]
    cases["two columns"] = one_rule(LABELS, "x", "!=", "a"), [["x", "x"], ["b", "b"]]
    X = pd.read_csv(RELEASED / "rows.csv").head(40).astype(object)
    for name in ("scorecard", "prie"):
        rows = [list(X), *X.where(X.notna(), None).to_numpy().tolist()]
        cases[name] = SavedModel.read(RELEASED / f"{name}.json"), rows
    saved, X = wide_card()
    X = X.astype(object).assign(zip=[z if z != z or int(z) % 2 else int(z) for z in X["zip"]])
    cases["wide"] = saved, [list(X), *X.where(X.notna(), None).to_numpy().tolist()]
    saved, X = edited_card()
    X = X[:100].astype(object)
    cases["edited"] = saved, [list(X), *X.where(X.notna(), None).to_numpy().tolist()]
    rows = [list(GRID), *GRID.astype(object).where(GRID.notna(), "NA").to_numpy().tolist()]
    cases |= {name: (saved, rows) for name, saved in TOTALLED.items()}
    written, done = tmp_path_factory.mktemp("written"), tmp_path_factory.mktemp("done")
    for name, (saved, rows) in cases.items():
        write_xlsx(saved, written / f"{name}.xlsx", len(rows))
        paste(written / f"{name}.xlsx", rows)
    recalculate(list(written.iterdir()), done)
    return {
        name: pd.read_excel(done / f"{name}.xlsx", "Score", engine="calamine", dtype=object)
        for name in cases
    }


def assert_same(sheet, wanted):
    found = sheet.iloc[: len(wanted), : len(wanted[0])].to_numpy().tolist()
    assert sheet["problem"].dropna().tolist() == []
    assert [row[0] for row in found] == [row[0] for row in wanted]
    assert [row[1:] for row in found] == [pytest.approx(row[1:], abs=1e-14) for row in wanted]
    assert sheet.iloc[len(wanted), : len(wanted[0])].isna().all()  # a row without cells


def test_pasted_rows_get_the_answers_of_predict(scored, subtests):
    for name in RANDOM:
        with subtests.test(name):
            assert_same(scored[name], predicted(*random_case(name)))
    for name in ("scorecard", "prie"):
        with subtests.test(name):
            rows = pd.read_csv(RELEASED / "rows.csv").head(40)
            assert_same(scored[name], predicted(SavedModel.read(RELEASED / f"{name}.json"), rows))
    for name, (_, cells, wanted) in TYPED.items():
        with subtests.test(name):
            assert scored[name]["prediction"][: len(cells)].tolist() == wanted.split()
    problems = {name: (f"x is not {name}", len(case[2])) for name, case in UNREADABLE.items()}
    problems |= dict.fromkeys(["no column", "two columns"], ("One column must be named x.", 1))
    problems["thousands"] = "x is not a plain number", 2
    problems["150% or 1.5%"] = "In Setup!C2, type 100", 1
    for name, (problem, count) in problems.items():
        with subtests.test(name):
            assert scored[name]["problem"][:count].str[: len(problem)].tolist() == [problem] * count
            assert scored[name]["prediction"][:count].isna().all()


def test_an_edited_card_with_a_policy_a_cutoff_and_a_scale(scored):
    saved, X = edited_card()
    assert_same(scored["edited"], predicted(saved, X[:100]))


@pytest.mark.parametrize("name", TOTALLED)
def test_amounts_and_risks_are_those_of_predict(scored, name):
    saved, sheet = TOTALLED[name], scored[name]
    names = [*dict.fromkeys([*saved.model.readout.names, "points"])]
    assert list(sheet)[: len(names) + 1] == [*names, "problem"]
    wanted = [row[: len(names)] for row in predicted(saved, GRID, "--explain")]
    found = sheet[names][: len(GRID)].to_numpy(float)
    assert found == pytest.approx(pd.DataFrame(wanted).to_numpy(), rel=1e-14, abs=0)


def test_a_wide_card_has_a_column_of_points_for_each_line(scored):
    saved, X = wide_card()
    model, sheet = saved.model, scored["wide"]
    assert_same(sheet, predicted(saved, X))
    worth = model.covers(X) * [rule.weight for rule in model]
    names = [", ".join(test.column for test in rule.conditions) for rule in model]
    lines = pd.DataFrame(worth, columns=names).T.groupby(level=0).sum().T.add_prefix("points: ")
    assert lines.shape[1] == 12
    assert sheet[list(lines)][: len(X)].to_numpy().tolist() == lines.to_numpy().tolist()
    policies = [
        1 if a > 8 else 2 if b > 6 and c == "No" else 0
        for a, b, c in X[["points", "x0", "policy"]].to_numpy()
    ]
    assert sheet["policy"][: len(X)].fillna(0).tolist() == policies
    assert {*policies} == {0, 1, 2}


def test_the_sheet_to_read_has_the_card_and_no_formula(tmp_path):
    X = pd.DataFrame({"=cmd()": ["+x", "b", "b", "_x0041_"]})
    rule = rulelab.Rule([rulelab.Condition("=cmd()", "=", "+x")], "=1+1", weight=3)
    model = rulelab.RuleModel.from_rules([rule], X, ["=1+1", "#N/A", "=1+1", "#N/A"], "points")
    rulelab.to_xlsx(model, tmp_path / "card.xlsx", rows=1)
    book = load_workbook(tmp_path / "card.xlsx")
    lines = [[cell for cell in row if cell is not None] for row in book["Card"].values]
    assert lines[2][0].startswith("To score rows")
    assert [1, '"=cmd()" = +x', 3, 1, 1, 1] in lines
    assert [[0, 3, pytest.approx(1 / 3)]] == [x[1:] for x in lines if "any other" in str(x[:1])]
    assert [0, "#N/A", 0.6667, 0.3333] in lines
    assert [3, "=1+1", 0, 1] in lines
    cells = [*(c for row in book["Card"] for c in row), *book["Score"][1], *book["Setup"]["F"]]
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_the_sheet_to_read_has_the_classes_that_a_cutoff_gives(tmp_path):
    write_xlsx(listed_with_cutoff(), tmp_path / "list.xlsx", 1)
    lines = load_workbook(tmp_path / "list.xlsx")["Rules"].values
    called = {line[0]: line[2] for line in lines if isinstance(line[0], int)}
    assert called == {1: "no", 2: "yes", 0: "yes"}


def test_a_workbook_with_rows_in_it_is_kept(tmp_path):
    command = ["export", str(RELEASED / "prie.json"), "--to", "xlsx", "--rows", "2"]
    command += ["-o", str(path := tmp_path / "list.xlsx")]
    for _ in range(2):
        assert CliRunner().invoke(main, command).exit_code == 0
    assert [each.name for each in tmp_path.iterdir()] == ["list.xlsx"]
    paste(path, [["id"], [1]])
    assert "kept as" in CliRunner().invoke(main, command).output
    assert (tmp_path / "list.old.xlsx").exists()


@pytest.mark.parametrize(
    ("model", "flags", "message"),
    [
        ("prie", "--to xlsx", "-o card.xlsx"),
        ("prie", "--to xlsx -o a.csv", "must end in .xlsx"),
        ("prie", "--to xlsx -o a.xlsx --rows 2000000", "--rows must be from 1 to"),
        ("prie", "--to xlsx -o a.xlsx --table t", "--table does not apply"),
        ("scorecard", "--to xlsx -o a.xlsx --explain", "--explain does not apply"),
        ("scorecard", "--to yaml --adverse yes", "--adverse does not apply"),
        ("scorecard", "--to yaml --rows 5", "--rows does not apply"),
        ("prie", "--to sql --rows 5", "--rows does not apply"),
        ("wvote", "--to xlsx -o a.xlsx", "a card or a list"),
    ],
)
def test_refusals(tmp_path, monkeypatch, model, flags, message):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["export", str(RELEASED / f"{model}.json"), *flags.split()])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.output


def test_what_formulas_cannot_do_is_refused(tmp_path):
    sets = one_rule(pd.DataFrame({"x": [{"a"}, {"b"}]}), "x", "contains", "a", words=("x",))
    with pytest.raises(InputError, match="cannot split column 'x'"):
        write_xlsx(sets, tmp_path / "a.xlsx", 1)
    with pytest.raises(InputError, match="longer formula"):
        write_xlsx(one_rule(LABELS, "x", "=", "a" * 9000), tmp_path / "a.xlsx", 1)
