"""What the text in a column is taken for."""

import csv
import datetime

import numpy as np
import pandas as pd
import pytest

from rulelab.data.files import ReadOptions, read_dataset, read_table
from rulelab.errors import InputError, RulelabWarning

pytestmark = pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")


@pytest.fixture
def write(tmp_path):
    def write(columns, separator=","):
        rows = len(next(iter(columns.values())))
        columns = {**columns, "k": ["k1"] * rows, "y": columns.get("y", (["p", "q"] * rows)[:rows])}
        frame = pd.DataFrame(columns)[[*(name for name in columns if name != "y"), "y"]]
        frame.to_csv(tmp_path / "a.csv", sep=separator, index=False, quoting=csv.QUOTE_MINIMAL)
        return tmp_path / "a.csv"

    return write


@pytest.fixture
def column(write):
    def column(cells, separator=",", **options):
        path = write({"a": cells}, separator)
        values = read_dataset(path, options=ReadOptions(**options)).X["a"].astype(object)
        return values.where(values.notna(), None).tolist()

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "+2.5", "-.5", "1e-3"], [1, 2.5, -0.5, 0.001]),
        (["1,234.5", "12", "1,00,000"], [1234.5, 12, 100000]),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        (["1 234,5", "1\u00a0000", "1'000"], [1234.5, 1000, 1000]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["$1,200.00", "-$5", "($7)"], [1200, -5, -7]),
        (["$ 1.50", "$-", "$   (5.00)"], [1.5, 0, -5]),
        (["CHF 1'200.50", "CHF 3"], [1200.5, 3]),
        (["1 200,50 zł", "#NV", "#WERT!"], [1200.5, None, None]),
        (["12%", "0.5 %"], [12, 0.5]),
        (["−3", "4-", "(5)"], [-3, -4, -5]),
        (["1", "NA", "None", "-", "?", "#N/A", "nan"], [1, *[None] * 6]),
        (["0.30000000000000004", "05"], [0.1 + 0.2, 5]),
    ],
)
def test_numbers(column, cells, expected):
    assert column(cells) == expected


@pytest.mark.parametrize(("text", "separator"), [("1,234", ","), ("1.234", ";"), ("1,234", "\t")])
def test_an_ambiguous_number_needs_the_option_or_another_column(column, write, text, separator):
    with pytest.raises(InputError, match=f"'{text}' in column 'a'.*--decimal"):
        column([text, "7"], separator)
    assert column([text, "7"], separator, decimal=text[1]) == [1.234, 7]
    other = "0.5" if "," in text else "0,5"
    path = write({"a": [text, "7"], "b": [other, "1"]}, separator)
    assert read_dataset(path).X["a"].tolist() == [1234, 7]


def test_a_decimal_comma_elsewhere_casts_doubt_on_a_point_between_commas(write):
    with pytest.raises(InputError, match=r"'51\.695' in column 'a'.*--decimal"):
        read_dataset(write({"a": ["51.695", "900"], "b": ["0,34", "1"]}))


def test_stray_text_among_numbers_is_named(column):
    cells = [*map(str, range(50, 70)), "about 5"]
    with pytest.raises(InputError, match=r"'about 5' \(row 22\).*--missing.*--nominal"):
        column(cells)
    assert column(cells, missing="about 5")[-2:] == [69, None]
    assert column(cells * 2, nominal="a") == cells * 2
    with pytest.raises(InputError, match=r"'refused'.*--missing"):
        column([*cells[:20], *["refused"] * 15])
    with pytest.warns(RulelabWarning, match="labels, not numbers, because of '5more'"):
        assert column(["2", "3", "4", "5more"]) == ["2", "3", "4", "5more"]
    with pytest.warns(RulelabWarning, match="because of '€3'"):
        column(["$1", "$2", "€3"])
    with pytest.warns(RulelabWarning, match=r"because of '0\.5'"):
        column(["20%", "0.5", "70%"])


def test_a_declared_missing_number_matches_with_decimals(column):
    assert column(["-1", "-1.0", "-1.5"], missing=[-1]) == [None, None, -1.5]


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-03-31", "2024-04-01 14:05"],
        ["2024-03-31T02:00:00+02:00", "2024-04-01T14:05:00Z"],
        ["2024-03-31 00:00:00 UTC", "2024-04-01 14:05:00 UTC"],
        ["31/03/2024", "01/04/2024 14:05:00"],
        ["3/31/24", "4/1/24 2:05 PM"],
        ["2024/3/31", "2024.04.01 14:05"],
        ["31-Mar-24", "Monday, April 1st, 2024 14:05"],
    ],
)
def test_dates(column, texts):
    assert column(texts) == [pd.Timestamp(2024, 3, 31), pd.Timestamp(2024, 4, 1, 14, 5)]


def test_doubtful_dates(column):
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        column(["01/01/2024", "01/02/2024"])
    assert column(["01/02/03"], date_order="dmy") == [pd.Timestamp(2003, 2, 1)]
    assert column(["01/02/03"], date_order="mdy") == [pd.Timestamp(2003, 1, 2)]
    assert column(["01/02/03"], date_order="ymd") == [pd.Timestamp(2001, 2, 3)]
    with pytest.raises(InputError, match=r"dates, but has '02/30/2024'"):
        column([*(f"{day}/01/2024" for day in range(1, 20)), "02/30/2024"])


def test_another_column_settles_the_order_of_a_date(write):
    for evident, month in [("31/01/2024", 2), ("01/31/2024", 1)]:
        dataset = read_dataset(write({"a": ["01/02/2024", "0000-00-00"], "b": [evident] * 2}))
        assert dataset.X["a"].dropna().dt.month.tolist() == [month]


@pytest.fixture
def in_2026(monkeypatch):
    class Then(datetime.date):
        today = staticmethod(lambda: datetime.date(2026, 6, 1))

    monkeypatch.setattr("rulelab.data.values.dates.date", Then)


@pytest.mark.parametrize(
    ("name", "years", "is_clear"),
    [
        ("a", [*range(1928, 1940), *range(1970, 1990)], True),
        ("a", range(1920, 2006), True),
        ("a", range(1940, 1961), True),
        ("a", range(1995, 2046), True),
        ("a", range(2018, 2031), True),
        ("a", [1960, *range(2015, 2025)], True),
        ("date of birth", range(1924, 1955), True),
        ("a", range(1924, 1955), False),  # or the ends of mortgages
        ("a", [*range(1920, 1930), *range(1970, 1980)], False),
        ("born", range(1925, 2025), False),
    ],
)
def test_years_of_two_digits_form_one_run(write, in_2026, name, years, is_clear):
    path = write({name: [f"15/03/{year % 100:02}" for year in years]})
    if not is_clear:
        with pytest.raises(InputError, match=r"may be in 19\d\d or in 20\d\d.*--first-year"):
            read_dataset(path)
    options = ReadOptions(first_year=None if is_clear else min(years))
    assert read_dataset(path, options=options).X[name].dt.year.tolist() == [*years]


def test_years_of_four_digits_stay_beside_those_of_two(column):
    assert [day.year for day in column(["15/03/2055", "15/03/55"])] == [2055, 1955]


@pytest.mark.parametrize(
    "layout", ["%b-%Y", "%b-%y", "%m/%Y", "%B %Y", "%Y-%m", "%Y/%m", "%Y-%b", "%b%Y", "%b '%y"]
)
def test_months_are_dates(column, layout):
    months = pd.date_range("1998-11-01", "2002-02-01", freq="MS")
    assert column(months.strftime(layout)) == [*months]


def test_what_only_looks_like_months_stays_labels(column):
    days = pd.date_range("2024-01-01", "2024-02-28").strftime("%b-%d")
    weeks, seasons = [f"2024-{n:02}" for n in range(1, 15)], ["2010-11", "2011-12", "2012-13"]
    for cells in (days, weeks, seasons, ["1/1000", "1/4000"], ["Oct-19", "20-29", "30-39"]):
        assert column([*cells] * 2) == [*cells] * 2


def test_serial_numbers_for_dates_are_pointed_out(write):
    with pytest.warns(RulelabWarning, match=r"'order_date' is read as numbers.*serial"):
        read_dataset(write({"order_date": [45439, 45440]}))
    read_dataset(write({"updates": [45439, 45440], "day": [1, 2]}))


def test_new_rows_without_any_value_are_kept_and_counted(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n,\n3,4\n")
    with pytest.warns(RulelabWarning, match=r"1 row with no value \(the first is row 3"):
        assert len(read_table(tmp_path / "a.csv", {"a": "numeric"})[0]) == 3


def test_labels_stay_as_written(column, write):
    assert column(["007", "12"]) == ["007", "12"]
    assert column(["١٢", "٣"]) == ["١٢", "٣"]
    assert column(["12345678901234567", "1"]) == ["12345678901234567", "1"]
    assert column(["None", "TRUE", "-", "", "N/A"]) == ["None", "TRUE", "-", None, None]
    with pytest.warns(RulelabWarning, match="--missing NA"):
        assert column(["NA", "EU"]) == ["NA", "EU"]
    classes = ["None", "007", "TRUE", "1.50"]
    assert read_dataset(write({"y": classes})).y.tolist() == classes


def test_letter_case(column):
    with pytest.warns(RulelabWarning, match="'RED' as 'red'"):
        assert column(["RED", "red", "red"]) == ["red"] * 3
    assert column(["Aa", "aa"], nominal="a") == ["Aa", "aa"]


def test_classes_take_their_usual_spelling(write):
    with pytest.warns(RulelabWarning, match=r"read '1' as '1\.0'\. If"):
        assert set(read_dataset(write({"y": ["1.0", "1.0", "1", "0.0"]})).y) == {"1.0", "0.0"}


def test_sets(column):
    cells = ["a, b c", "a;d|e", "['x', 'y']", ""]
    assert column(cells, sets="a") == [{"a", "b c"}, {"a", "d", "e"}, {"x", "y"}, set()]
    assert column(["It's FREE, free!"], words="a") == [{"it's", "free"}]


@pytest.mark.parametrize(
    ("name", "cells", "is_identifier"),
    [
        ("name", [f"person {n}" for n in range(30)], True),
        ("n", range(1, 31), True),
        ("CustomerID", range(900, 300, -20), True),
        ("paid", range(900, 300, -20), False),
        ("year", range(1990, 2020), False),
        ("shop_id", [1, 2, 3] * 10, False),
    ],
)
def test_identifiers(write, name, cells, is_identifier):
    path = write({name: cells})
    if is_identifier:
        with pytest.warns(RulelabWarning, match=f"'{name}' is left out as an identifier"):
            assert name not in read_dataset(path).X
    assert name in read_dataset(path, options=ReadOptions(keep=[name] * is_identifier)).X


def test_rows_without_a_class_are_counted_and_left_out(write):
    with pytest.warns(RulelabWarning, match="2 rows with no 'y'"):
        dataset = read_dataset(write({"a": [1, 2, 3, 4], "y": ["p", "", "?", "q"]}))
    assert (dataset.X["a"].tolist(), dataset.y.tolist()) == ([1, 4], ["p", "q"])


def test_a_target_that_is_not_classes(write):
    path = write({"y": [n / 2 for n in range(30)] * 2})
    with pytest.raises(InputError, match=r"30 different numbers.*high and low"):
        read_dataset(path)
    assert read_dataset(path, options=ReadOptions(nominal="y")).y.nunique() == 30
    with pytest.raises(InputError, match="15 different numbers"):
        read_dataset(write({"y": [n / 2 for n in range(15)]}))
    with pytest.raises(InputError, match="different text in nearly every row"):
        read_dataset(write({"y": [f"remark {n}" for n in range(30)]}))


def test_names_are_checked(write):
    path = write({"a": [1, 2], "b,c": [1, 2], "y": ["yes", "no"]})
    for arguments, message in [
        ({"target": "Y"}, "Did you mean 'y'"),
        ({"positive": "yess"}, "Choose from: no, yes"),
        ({"options": ReadOptions(drop="A")}, "--drop column 'A'"),
        ({"options": ReadOptions(sets="a", nominal="a")}, "Choose one"),
        ({"target": "y", "options": ReadOptions(drop="y")}, "cannot be dropped"),
    ]:
        with pytest.raises(InputError, match=message):
            read_dataset(path, **arguments)
    assert list(read_dataset(path, options=ReadOptions(drop=["a,k"])).X) == ["b,c"]
    assert list(read_dataset(path, options=ReadOptions(drop=["b,c"])).X) == ["a", "k"]
    assert read_dataset(write({"y": ["1.0", "0.0"]}), positive=1).positive == "1.0"


def test_new_rows_take_the_kinds_and_spellings_of_training(write):
    path = write({"ZIP": ["12", "13"], "n": ["007", "NA"], "c": ["RED", "null"]})
    kinds = {"zip": "nominal", "n": "numeric", "c": "nominal"}
    X, copied = read_table(path, kinds, known={"c": ["red", "null"]}, copied=["n"])
    assert X.iloc[0].tolist() == ["12", 7, "red"]
    assert X["c"].iloc[1] == "null"
    assert copied["n"].tolist() == ["007", "NA"]
    with pytest.warns(RulelabWarning, match="'red' only in another spelling"):
        X, _ = read_table(path, kinds, ReadOptions(nominal="c"), {"c": ["red"]})
    assert X["c"].iloc[0] == "RED"
    with pytest.raises(InputError, match=r"numbers, but has 'RED' \(row 2\)"):
        read_table(path, {"c": "numeric"})
    with pytest.raises(InputError, match="lacks the columns 'age', 'N'"):
        read_table(path, {"age": "numeric", "n": "numeric", "N": "numeric"})


def test_columns_that_share_their_calls_are_read_as_each_is_alone(tmp_path, monkeypatch):
    kinds = [["1", "22", "NA"], ["1.5", "-2.25", ""], ["$5", "$1,200.50", "($4)"], ["3 €", "4,5 €"]]
    kinds += [["13/02/21", "01/03/1999"], ["2020-01-02", "?"], ["a", "c", "b"], ["007", "1"]]
    rng = np.random.default_rng(0)
    cells = {f"c{at}": rng.choice(kinds[at % len(kinds)], 30) for at in range(24)}
    pd.DataFrame(cells | {"y": ["p", "q"] * 15}).to_csv(tmp_path / "a.csv", index=False)
    together = read_dataset(tmp_path / "a.csv")
    monkeypatch.setattr("rulelab.data.values.pool._MOST_ROWS", 0)
    alone = read_dataset(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(together.X, alone.X)
    assert (together.notes, together.X.attrs) == (alone.notes, alone.X.attrs)
