"""One table, saved in the ways that people save tables, must always read the same."""

import bz2
import gzip
import io
import unicodedata
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, delimited, read_cells, read_dataset, read_table
from rulelab.data.files.layout import columns_of, table_of_rows
from rulelab.data.parts import Parts
from rulelab.data.values.options import Notes
from rulelab.errors import InputError, LimitError, RulelabWarning

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

CLEAN = "price,city,day,y\n1200.5,Köln,2024-01-31,yes\n-3,Leeds,2024-02-01,no\n,Köln,,no\n"
X = pd.DataFrame(
    {
        "price": [1200.5, -3, None],
        "city": ["Köln", "Leeds", "Köln"],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", None]),
    }
)
y = pd.Series(["yes", "no", "no"], name="y")
FINGERPRINT = Dataset("expected", X, y).task().fingerprint
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", target=None, positive=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name, target, positive, ReadOptions(**options))

    return read


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal comma": SEMICOLONS.replace("1200.5", "1.200,5"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "accents apart": unicodedata.normalize("NFD", CLEAN),
    "windows": CLEAN.encode("cp1252"),
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,,\nExported:,today,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,\n  \n") + ",,,\n\n",
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , ").replace("Leeds", '"Leeds"').replace('" ,', '",'),
    "spaces round quotes": CLEAN.replace("Leeds", ' "Leeds" ').replace("yes", '"yes" '),
    "dashes": CLEAN.replace("y\n", "y\n-----,----,---,-\n", 1) + "\n(3 rows affected)\n",
    "report's footer": CLEAN + '\n"Made by Ann, 1/2/2024"\nAcme\n',
    "total": CLEAN + "Total,,,3\n",
    "remark": CLEAN + "\nSource: our shop,,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "units": CLEAN.replace("y\n", "y\n(EUR),,[UTC],\n", 1),
    "repeated header": CLEAN.replace("yes\n", "yes\nprice,city,day,y\n"),
    "missing spellings": CLEAN.replace(",Köln,,", "NA,Köln,-,"),
    "stray commas": "price;city;day;y,\n1200,5;Köln;2024-01-31;yes\n-3;Leeds;2024-02-01;no,\n"
    ";Köln;;no,\n",
    "a lone dash": CLEAN.replace("y\n", "y\n-\n", 1),
    "letter case": CLEAN.replace(",Köln,,no", ",köln,,no"),
    "day first": CLEAN.replace("2024-01-31", "31.01.2024").replace("2024-02-01", "1.2.2024"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_table(read, form):
    dataset = read(SAME[form])
    assert dataset.task().fingerprint == FINGERPRINT, dataset.X


def test_rows_that_only_look_like_titles_totals_or_data(read):
    assert list(read("Sales, 2024\n\na,y\n1,p\n2,q\n").X) == ["a"]
    assert list(read("a,,y\n1,2,p\n4,5,q\n").X) == ["a", "column 2"]
    assert len(read("a,y\nlow,p\naverage,q\n").y) == 2
    assert list(read("a,b,y\na,b,p\nb,a,q\n").X) == ["a", "b"]


def test_a_survey_with_its_questions_under_the_header(read):
    body = "".join(f"2024-01-{n + 1:02},{n % 5},{'pq'[n % 2]}\n" for n in range(20))
    questions = 'Start,How many?,Again?\n"{""Id"":""s""}","{""Id"":""q1""}","{""Id"":""q2""}"\n'
    with pytest.warns(RulelabWarning, match="belongs to the header.*--header-row [23]"):
        dataset = read("day,Q1,Q2\n" + questions + body)
    assert dataset.task().fingerprint == read("day,Q1,Q2\n" + body).task().fingerprint
    assert len(read("day,Q1,Q2\nunknown,none,r\n" + body).y) == 21


def test_packed_files(read):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("inner.csv", CLEAN)
    assert read(archive.getvalue(), "a.zip").task().fingerprint == FINGERPRINT
    assert read(bz2.compress(CLEAN.encode()), "a.csv.bz2").task().fingerprint == FINGERPRINT
    dataset = read(gzip.compress(CLEAN.encode()), "a.CSV.gz")
    assert (dataset.name, dataset.task().fingerprint) == ("a", FINGERPRINT)


def test_parquet(read):
    assert read(X.assign(y=y).to_parquet(), "a.parquet").task().fingerprint == FINGERPRINT
    frame = pd.DataFrame({"tags": [["a", "b"], []], "on": [True, None], "y": [3, 7]}, index=[4, 9])
    dataset = read(frame.to_parquet(), "a.parquet", positive=7)
    assert dataset.X.columns.tolist() == ["tags", "on"]
    assert dataset.X["tags"].tolist() == [{"a", "b"}, set()]
    assert (dataset.y.tolist(), dataset.positive) == (["3", "7"], "7")


def test_other_formats(read):
    frame = X.assign(y=y)
    frame.to_feather(feather := io.BytesIO())
    for name, content in {
        "a.feather": feather.getvalue(),
        "a.json": frame.to_json(orient="records", date_format="iso", indent=1),
        "a.jsonl": frame.to_json(orient="records", date_format="iso", lines=True),
        "a.sas7bdat.gz": Path(__file__).with_name("clean.sas7bdat.gz").read_bytes(),  # by ReadStat
    }.items():
        assert read(content, name).task().fingerprint == FINGERPRINT, name


def test_json_records_keep_their_digits_and_may_lack_a_key(read, tmp_path):
    text = '{"id": 12345678901234567, "n": "n/a", "tags": ["a"], "y": 1}\n\n{"n": 1.234, "y": 0}'
    dataset = read(text, "a.json", drop="id")
    assert (dataset.X["n"].fillna(0).tolist(), dataset.X["tags"][0]) == ([0, 1.234], {"a"})
    assert read_cells(tmp_path / "a.json")["id"].tolist() == ["12345678901234567", ""]


def test_commas_that_are_not_stray(read):
    assert read("a,y,b\nx;1,p,\nx;2,q,\n", target="y").X["a"].tolist() == ["x;1", "x;2"]
    assert read("T;RH;y,,\n0,6;30,9;a\n1,5;2,5;b\n").X["RH"].tolist() == [30.9, 2.5]


def test_excel(read):
    pytest.importorskip("openpyxl")

    def workbook(*sheets):
        content = io.BytesIO()
        with pd.ExcelWriter(content) as writer:
            for sheet in sheets:
                X.assign(y=y).to_excel(
                    writer, sheet_name=sheet, index=False, startrow=2, startcol=1
                )
                writer.sheets[sheet]["A1"] = "A title"
        return content.getvalue()

    assert read(workbook("one"), "a.xlsx").task().fingerprint == FINGERPRINT
    assert read(workbook("one", "two"), "a.xlsx", sheet="two").task().fingerprint == FINGERPRINT
    with pytest.raises(InputError, match=r"one, two.*--sheet"):
        read(workbook("one", "two"), "a.xlsx")


def sheet(*rows, **formats):
    book, content = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, layout in formats.items():
        book.active[cell].number_format = layout
    book.save(content)
    return content.getvalue()


def test_excel_values_are_those_of_its_csv(read):
    rows = ["share", "zip", "kg", "typed", "y"], [0.07, 123, 1.234, "1,234", "p"]
    dataset = read(sheet(*rows, A2="0.0%", B2="00000"), "a.xlsx", decimal=",")
    assert dataset.X.iloc[0].tolist() == [7, "00123", 1.234, 1.234]


def test_new_rows_of_a_sheet_line_up_with_it(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(sheet(["a", "b"], [1, 2], [], [3], B9="0.0"))
    X, _ = read_table(tmp_path / "a.xlsx", {"a": "numeric"})
    assert X["a"].fillna(0).to_dict() == {2: 1, 3: 0, 4: 3}


def test_arff(read):
    text = """% A comment
        @RELATION 'a shop'
        @attribute price integer [0,9]
        @attribute 'city'\t{ 'Köln', Leeds }  % another
        @attribute day date "dd/MM/yyyy"
        @attribute y{yes,no}
        @data
        1200.5, 'Köln', 31/01/2024, yes
        -3\tLeeds\t01/02/2024\tno
        {0 ?, 2 ?, 3 no}
    """
    assert read(text, "a.arff").task().fingerprint == FINGERPRINT


def test_arff_quotes_and_sparse_rows(read):
    head = "@relation r\n@attribute a {'x, y','it\\'s 5%',NA}\n@attribute n real\n"
    head += "@attribute y {TRUE,007}\n@data\n"
    dataset = read(head + "'it\\'s 5%',1,007\n{}\n{0 'x, y', 1 2.5}\nNA,?,TRUE,{2}\n", "a.arff")
    assert dataset.X["a"].tolist() == ["it's 5%", "x, y", "x, y", "NA"]
    assert dataset.X["n"].tolist()[:3] == [1, 0, 2.5]
    assert dataset.y.tolist() == ["007", "TRUE", "TRUE", "TRUE"]
    for row, message in [
        ("NA,1,TRUE,9", "line 6 has 4 values"),
        ("z,1,TRUE", "line 6: 'z' in 'a'"),
        ("NA,one,TRUE", "'one' in 'n' should be a number"),
        ("{3 1}", "indexes below 3"),
    ]:
        with pytest.raises(InputError, match=message):
            read(head + row, "a.arff")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        ("a,y\n\n", "a.csv", "no rows"),
        ("a,y\n1,p\n2,q,r\n3,p\n", "a.csv", "row 3 has 3 cells"),
        ('a,y\n1,p\n2,"q\n3,p\n', "a.csv", "line 3 has a quote"),
        ("a,y\n" + "1,p\n" * 300 + '2,"q\n3,p\n', "a.csv", "line 302 has a quote"),
        ("a,a,y\n1,2,p\n", "a.csv", "more than one column is named 'a'"),
        ("5.1,3.5,p\n4.9,3.0,p\n", "a.csv", "--header-row 0"),
        ("a,y\n" + "1,0\n2,1\n" * 20 + "7,20\n", "a.csv", "only row 42 has y = 20.*--nominal"),
        ("a,y\n1,yes\n2,NA\n3,no\n", "a.csv", "'y' has 'NA'.*--missing NA.*--nominal"),
        ("a,y\n1,yes\n2,no.\n3,no\n", "a.csv", "sets 'no.' apart.*--nominal"),
        ('{"data": [{"a": 1, "y": 2}], "n": 1}', "a.json", "list of records"),
        (X.to_json(date_format="iso"), "a.json", "list of records"),
        ('{"a": 1}\n{"a": 1,}\n', "a.jsonl", "JSON.*line 2"),
        ("a b y\n1 2 p\n", "a.csv", "--separator"),
        (CLEAN.encode("utf-16-le"), "a.csv", "--encoding"),
        (bytes(range(256)), "a.csv", "--encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "a.csv.gz", "cannot be read"),
        (CLEAN, "a.parquet", "not a readable Parquet"),
        (CLEAN, "a.xlsx", "Excel"),
        (CLEAN, "a.xls", "Save it as"),
        (CLEAN, "a.arff", "line 1 should be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_file_and_the_cause(read, content, name, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(content, name)


def test_options_settle_how_a_file_is_written(read):
    assert read("a,y\nŁódź,p\n".encode("cp1250"), encoding="windows-1250").X["a"][0] == "Łódź"
    with pytest.raises(InputError, match=r"line 2 is not utf-8.*--encoding"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")
    assert read("5.1  3.5 p\n4.9 3.0 p\n", header_row=0, separator="space").X.shape == (2, 2)
    assert read("g,g,g,g\n" + CLEAN, header_row=2).task().fingerprint == FINGERPRINT
    assert list(read("0,1,y\n0,1,p\n1,0,q\n").X) == ["0", "1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "windows-1252"),
        ("a,y\n" + "1,0\n2,1\n3,2\n" * 20 + "60,20\n", "only row 62 has y = 20"),
        (CLEAN + "Total,,,3\n", "row 5 .'Total'"),
        ("y,a,b\np,1,2\nq,3\np,5,6\n", "fewer cells.*row 3"),
    ],
)
def test_assumptions_are_warned_of(read, content, message):
    with pytest.warns(RulelabWarning, match=message):
        read(content, target="y")


def test_limits(read, monkeypatch):
    monkeypatch.setenv("RULELAB_MAX_FILE_MB", "1")
    with pytest.raises(LimitError, match="RULELAB_MAX_FILE_MB"):
        read(gzip.compress(b"a,y\n" + b"1,p\n" * 500_000), "a.csv.gz")
    with pytest.raises(LimitError, match=r"600,000 columns.*RULELAB_MAX_CELLS"):
        read("," * 599_999)
    monkeypatch.setenv("RULELAB_MAX_CELLS", "5")
    sparse = "@attribute a real\n" * 6 + "@data\n{}"
    for content, name in [(CLEAN, "a.csv"), (sparse, "a.arff"), (X.to_parquet(), "a.parquet")]:
        with pytest.raises(LimitError, match="RULELAB_MAX_CELLS"):
            read(content, name)


def test_text_that_a_workbook_repeats_counts_towards_the_limit(read, monkeypatch):
    monkeypatch.setenv("RULELAB_MAX_FILE_MB", "1")
    with pytest.raises(LimitError, match="RULELAB_MAX_FILE_MB"):
        read(sheet(["a", "y"], *[["x" * 30_000, "p"]] * 40), "a.xlsx")


def test_cells_are_text_indexed_by_their_row(tmp_path):
    (tmp_path / "a.csv").write_text("Title\n\na,b\n007, NA\n\n1.50,\n")
    assert read_cells(tmp_path / "a.csv").to_dict("index") == {
        4: {"a": "007", "b": "NA"},
        6: {"a": "1.50", "b": ""},
    }


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.text('a ,"\n\r', max_size=3), min_size=2, max_size=2), max_size=4),
    st.sampled_from(["", "\n", "Title\r\n\r\n", '"Two\nlines"\n']),
)
def test_the_fast_parser_agrees_with_the_careful_one(rows, title):
    content = (title + pd.DataFrame([["b", "c"], *rows], columns=["x", "y"]).to_csv()).encode()
    careful = table_of_rows(delimited._rows(content, ","), None, Notes(""))
    fast = delimited.read_delimited(Parts.of(content), ReadOptions(), Notes("")).whole()
    pd.testing.assert_frame_equal(fast, careful)


@pytest.mark.parametrize("footer", ["\nSource: a survey\n", '"Note: a, b"\r\n\r\nBy us', "7,u\n"])
@pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")
def test_a_footer_leaves_the_rows_above_it_to_the_fast_parser(footer, monkeypatch):
    content = ("a,b,y\n" + "1,u,p\n2,v,q\n" * 200 + footer).encode()
    slow, fast = Notes(""), Notes("")
    careful = table_of_rows(delimited._rows(content, ","), None, slow)
    split = []
    monkeypatch.setattr(
        delimited,
        "columns_of",
        lambda rows, *rest: columns_of((split.append(row) or row for row in rows), *rest),
    )
    cells = delimited.read_delimited(Parts.of(content), ReadOptions(), fast).whole()
    pd.testing.assert_frame_equal(cells, careful)
    assert len(split) <= 3
    assert fast == slow != []


def test_the_fingerprint_follows_content():
    same = X.astype({"price": "Float64", "city": "category", "day": "datetime64[ns]"})
    assert Dataset("other", same, y.astype("category")).task().fingerprint == FINGERPRINT
    changed = [(X.assign(price=1), y), (X.assign(city="Köln"), y), (X.add_prefix("_"), y)]
    for columns, classes in [*changed, (X, y[::-1])]:
        assert Dataset("expected", columns, classes).task().fingerprint != FINGERPRINT


def test_full_width_letters_are_another_spelling(read):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "Leeds")
    with pytest.warns(RulelabWarning, match="as 'Leeds'"):
        assert read(f"city,y\nLeeds,a\nLeeds,b\n{wide},a\n").X["city"].nunique() == 1


def test_labels_that_differ_only_by_punctuation_are_kept_and_pointed_out(read):
    with pytest.warns(RulelabWarning, match=r"only punctuation sets 'Leeds\.' apart"):
        assert read("city,y\nLeeds,a\nLeeds.,b\nSt.,a\n").X["city"].nunique() == 3
