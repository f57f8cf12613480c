"""Each format and dialect is read as its own programs read it."""

import datetime
import gzip
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, content, read_cells, read_dataset, read_table
from rulelab.data.files.cells import cells_of
from rulelab.data.files.read import dataset_from
from rulelab.data.values.options import Notes
from rulelab.errors import InputError, LimitError, RulelabWarning

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", target=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name, target, None, ReadOptions(**options))

    return read


def values(dataset):
    X = dataset.X.astype(object)
    return X.where(X.notna(), None).to_dict("list") | {dataset.y.name: dataset.y.tolist()}


def test_a_stored_index_is_not_the_default_target(read):
    frame = pd.DataFrame({"region": ["n", "s"], "a": [1, 2], "y": ["p", "q"]})
    dataset = read(frame.set_index("region").to_parquet(), "a.parquet")
    assert (list(dataset.X), dataset.y.name) == (["region", "a"], "y")


def test_far_dates(read):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)]
    file = io.BytesIO()
    pq.write_table(pa.table({"a": days, "y": [0, 1]}), file, use_deprecated_int96_timestamps=True)
    assert values(read(file.getvalue(), "a.parquet"))["a"] == days
    text = "a,y\n9999-12-31,p\n2024-01-01T00:00:00.123456789Z,q\n"
    assert values(read(text))["a"][0] == days[0]


def test_keel(read):
    text = """@relation r
        @attribute Class{1, 2}
        @attribute Age integer [0, 99]
        @attribute Size real[0.5,9.0]
        @attribute Zone {10, 20}
        @attribute Spare real
        @inputs Age, Size, Zone
        @outputs Class
        @data
        1, 30, 0.5, <null>, 1
        2, <null>, 9.0, 20, 2
    """
    expected = {"Age": [30, None], "Size": [0.5, 9], "Zone": [None, "20"], "Class": ["1", "2"]}
    dataset = read(text, "a.dat")
    assert (values(dataset), dataset.y.name) == (expected, "Class")
    assert list(read(text, "a.dat", target="Zone", keep="Spare").X) == [
        "Class",
        "Age",
        "Size",
        "Spare",
    ]


@pytest.mark.parametrize(
    ("name", "types", "roles"),
    [
        ("a.tab", "d\tc\t1 2\ts\td", "c\t\t\tm\ti"),
        ("a.tsv", "discrete\tcontinuous\tdiscrete\tstring\tdiscrete", "class\t\t\tmeta\tignore"),
    ],
)
def test_orange(read, tmp_path, name, types, roles):
    text = f"y\tsize\tzone\twho\tspare\n{types}\n{roles}\n0\t007\t1\tAnn\tx\n1\t?\t~\tBo\tx\n"
    dataset = read(text, name)
    assert values(dataset) == {"size": [7, None], "zone": ["1", None], "y": ["0", "1"]}
    X, copied = read_table(tmp_path / name, {"size": "numeric"}, copied=["who"])
    assert (X.index.tolist(), copied["who"].tolist()) == ([4, 5], ["Ann", "Bo"])


def test_letters_that_only_look_like_oranges_header(read):
    assert read("a,y\nc,d\nm,c\nd,d\n").y.tolist() == ["d", "c", "d"]
    assert read("a\ty\nc\td\n\t\n1\tp\n2\tq\n", "a.tab").y.tolist() == ["p", "q"]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hi" she said', "fine"],
        ['"never closed', "fine"],
        ['"opens here', "fine", 'and closes there"'],
    ],
)
def test_bare_quotes_between_tabs_are_text(read, texts):
    lines = "y\ttext\n" + "".join(f"ham\t{text}\n" for text in texts)
    with pytest.warns(RulelabWarning, match="quotes"):
        assert values(read(lines, "a.tsv", "y"))["text"] == texts


def test_proper_quotes_between_tabs_enclose_cells(read):
    assert values(read('a\ty\n"two\nlines"\tp\n"a ""b"""\tq\n'))["a"] == ["two\nlines", 'a "b"']


@pytest.mark.parametrize("header", ['"age;""job"";""y"""', "age;job;y"])
def test_whole_lines_in_quotes(read, header):
    text = f'{header}\r\n"30;""admin"";""no"""\r\n"41;""cook, head"";""yes"""\r\n'
    assert values(read(text)) == {
        "age": [30, 41],
        "job": ["admin", "cook, head"],
        "y": ["no", "yes"],
    }


def test_one_column_of_quoted_text_is_not_split(tmp_path):
    (tmp_path / "a.csv").write_text('text\n"a, b"\n"c, d"\n')
    assert read_cells(tmp_path / "a.csv")["text"].tolist() == ["a, b", "c, d"]


def test_runs_of_blanks(read):
    text = '18.0   8   307.0\t"ford torino"\n 15.0 \t 4   97.0  \t"vw"  \n'
    found = values(read(text, separator="space", header_row=0))
    assert list(found.values()) == [[18, 15], [8, 4], [307, 97], ["ford torino", "vw"]]


@pytest.mark.parametrize("first", ["#", "#code", "# of items"])
def test_a_name_that_starts_like_a_comment(read, first):
    assert values(read(f"{first},a,y\n5,1,p\n3,2,q\n")) == {
        first: [5, 3],
        "a": [1, 2],
        "y": ["p", "q"],
    }
    assert len(read("#fff,1,p\n#000,2,q\n", header_row=0).y) == 2


def test_repeated_names(read):
    assert list(read("score,a,score,y\n1,5,2,p\n", drop="score").X) == ["a"]
    assert list(read("score,a,score,y\n1,5,1,p\n").X) == ["score", "a"]


@pytest.mark.parametrize("half", ["0.5", '"0,5"', "$0.50"])
def test_infinity_is_a_number(read, half):
    found = values(read(f"a,y\ninf,p\n-Inf,q\n{half},p\n+Infinity,q\n"))["a"]
    assert found == [np.inf, -np.inf, 0.5, np.inf]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_named_encoding_is_the_only_one(read, mark):
    with pytest.raises(InputError, match="line 3 is not utf-8"):
        read(mark + "a,y\nKöln,p\n".encode() + b"K\xf6ln,q\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("layout", "text", "expected"),
    [
        ("M/d/yyyy", "3/7/2024", "2024-03-07"),
        ("'yyyy-MM-dd hh:mm a'", "'2024-03-07 02:05 PM'", "2024-03-07 14:05"),
        ("\"yyyy-MM-dd'T'HH:mm:ssXXX\"", "2024-03-07T14:05:00+02:00", "2024-03-07 12:05"),
        ("'EEE, d MMMM yy HH:mm Z'", "'Thu, 7 March 24 14:05 -0100'", "2024-03-07 15:05"),
        ("", "2024-03-07T14:05:00", "2024-03-07 14:05"),
    ],
)
def test_wekas_dates(read, layout, text, expected):
    head = f"@relation r\n@attribute a date {layout}\n@attribute y {{p,q}}\n@data\n"
    found = values(read(f"{head}{text},p\n{{1 q}}\n?,q\n", "a.arff"))["a"]
    assert found == [pd.Timestamp(expected), pd.Timestamp(0), None]


def test_wekas_values(read):
    head = "@relation r\n@attribute a {'?',x}\n@attribute n real\n@attribute y {p q r}\n@data\n"
    found = values(read(f"{head}'?',NaN,p\n?,-Infinity,r\nx 1 q\n", "a.arff"))
    assert found == {"a": ["?", None, "x"], "n": [None, -np.inf, 1], "y": ["p", "r", "q"]}


def workbook(rows, change=lambda sheet: None):
    book, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def test_excels_merged_cells_escapes_and_formats(read):
    def change(sheet):
        sheet.merge_cells("A1:D1")
        sheet.merge_cells("A3:A4")
        for row, layout in [(3, "0.0%_);(0.0%)"), (4, "0.0%"), (5, "0%;[Red]-0%")]:
            sheet[f"C{row}"].number_format = layout

    rows = [["Title"], ["region", "size", "share", "y"], ["north", "big_x000D_", 0.07, "p"]]
    rows += [[None, "big", 0.5, "q"], ["south", "a_x005F_x000D_", -0.25, "p"]]
    found = values(read(workbook(rows, change), "a.xlsx"))
    assert found["region"] == ["north", "north", "south"]
    assert (found["size"][:2], found["share"]) == (["big", "big"], [7, 50, -25])


def with_saved_values(book, saved):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % saved, old.read(name)))
    return file.getvalue()


def test_formulas_need_their_saved_values(read):
    book = workbook([["a", "b", "y"], [1, "=A2*2", "p"], [1, "=A3*2", "q"]])
    for uncalculated in (book, with_saved_values(book, 0)):
        with pytest.raises(InputError, match=r"B2.*recalculate"):
            read(uncalculated, "a.xlsx")
    assert values(read(with_saved_values(book, 2), "a.xlsx"))["b"] == [2, 2]


def test_excels_far_corner(read):
    def format_far_cells(sheet):
        for row in range(1, 1_001):
            sheet[f"XFD{row}"].number_format = "0.0"

    rows = [["a", "y"], *[[n % 7, "pq"[n % 2]] for n in range(60)]]
    assert read(workbook(rows, format_far_cells), "a.xlsx").X.shape == (60, 1)
    with pytest.raises(InputError, match="cell XFD1048576"):
        read(workbook(rows, lambda sheet: sheet.cell(2**20, 2**14, "x")), "a.xlsx")


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.dta", "Stata"),
        ("a.sav", "SPSS"),
        ("a.xls", "Excel"),
        ("a.ods", "OpenDocument"),
        ("a.rds", ".rds"),
    ],
)
def test_a_refusal_names_the_format(read, name, format):
    with pytest.raises(InputError, match=format):
        read(b"a,y\n1,p\n", name)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.arff"])
def test_too_many_cells_are_refused_before_they_are_parsed(read, monkeypatch, name):
    monkeypatch.setattr(content, "_BLOCK", 1_000)
    monkeypatch.setattr("rulelab.data.files.cells.decode", lambda *_: pytest.fail("was read whole"))
    monkeypatch.setenv("RULELAB_MAX_CELLS", "9000")
    text = b"a,b,c,y\n" + b"1,2,3,p\n" * 2_500
    with pytest.raises(LimitError, match="RULELAB_MAX_CELLS"):
        read(gzip.compress(text) if name.endswith("gz") else text, name)


@pytest.mark.parametrize("text", ["{}", "Title\n\n{}", "{}1,2,3,p"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_one_row_too_many_is_refused_before_it_is_parsed(read, monkeypatch, text, end):
    monkeypatch.setattr(content, "_BLOCK", 2_000)
    monkeypatch.setenv("RULELAB_MAX_CELLS", "10000")
    assert len(read(("a,b,c,y\n" + "1,2,3,p\n" * 2_500).replace("\n", end)).y) == 2_500
    monkeypatch.setattr("rulelab.data.files.cells.decode", lambda *_: pytest.fail("was read whole"))
    rows = "a,b,c,y\n" + "1,2,3,p\n" * (2_500 + text.endswith("}"))
    with pytest.raises(LimitError, match="RULELAB_MAX_CELLS"):
        read(text.format(rows).replace("\n", end))


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "a.dta", "a.sav", "a.jsonl"])
def test_a_typed_file_is_refused_before_its_table_is_built(tmp_path, monkeypatch, name):
    frame, path = pd.DataFrame({"a": [1.5] * 6, "y": "p"}), tmp_path / name
    WRITERS[name](frame, path)
    monkeypatch.setenv("RULELAB_MAX_CELLS", "12")
    assert len(read_dataset(path).y) == 6
    monkeypatch.setenv("RULELAB_MAX_CELLS", "11")
    for builder in ("_cells", "_cells_of_batches", "_cells_of_frame"):
        monkeypatch.setattr(f"rulelab.data.files.typed.{builder}", None)
    with pytest.raises(LimitError, match="RULELAB_MAX_CELLS"):
        read_dataset(path)


def test_line_breaks_and_commas_in_cells_do_not_count_as_cells(read, monkeypatch):
    monkeypatch.setattr(content, "_BLOCK", 1_000)
    monkeypatch.setenv("RULELAB_MAX_CELLS", "2100")
    assert len(read("a,y\n" + '"x,\ny,\nz",p\n' * 1_000).y) == 1_000


def write_arff(frame, path, sparse=False):
    def text(cell):
        if pd.isna(cell):
            return "?"
        if isinstance(cell, str):
            return "'" + re.sub(r"(['\\])", r"\\\1", cell) + "'"
        return cell.isoformat() if isinstance(cell, pd.Timestamp) else repr(cell)

    lines = ["@relation r"]
    for name, column in frame.items():
        labels = "{" + ",".join(map(text, column.dropna().unique())) + "}"
        lines.append(
            f"@attribute {name} " + {"f": "real", "M": "date"}.get(column.dtype.kind, labels)
        )
    rows = [[*map(text, row)] for row in frame.itertuples(index=False)]
    sparse_rows = ["{" + ",".join(f"{at} {c}" for at, c in enumerate(row)) + "}" for row in rows]
    path.write_text(
        "\n".join([*lines, "@data", *(sparse_rows if sparse else map(",".join, rows))]), "utf-8"
    )


def write_orange(frame, path):
    header, body = frame.to_csv(sep="\t", index=False).split("\n", 1)
    types = "\t".join({"f": "c", "M": "t"}.get(dtype.kind, "d") for dtype in frame.dtypes)
    path.write_text(f"{header}\n{types}\n{chr(9) * (frame.shape[1] - 1)}class\n{body}", "utf-8")


def write_ods(frame, path):
    def cell(value):
        if pd.isna(value):
            return "<table:table-cell/>"
        if isinstance(value, str):
            typed = f'office:value-type="string"><text:p>{value}</text:p>'
        elif isinstance(value, float):
            typed = f'office:value-type="float" office:value="{value!r}">'
        else:
            typed = f'office:value-type="date" office:date-value="{value.isoformat()}">'
        return f"<table:table-cell {typed}</table:table-cell>"

    rows = ("".join(map(cell, row)) for row in [frame.columns, *frame.itertuples(index=False)])
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="s">{body}</table:table>')


def write_spss(frame, path):
    pytest.importorskip("pyreadstat").write_sav(frame, str(path))


WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "b.csv": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", na_rep="N/A"
    ),
    "c.csv": lambda frame, path: frame.to_csv(path, index=False, quoting=1, encoding="utf-16"),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso", double_precision=2
    ),
    "a.feather": lambda frame, path: frame.to_feather(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "a.sav": write_spss,
    "a.ods": write_ods,
    "a.arff": write_arff,
    "b.arff": lambda frame, path: write_arff(frame, path, sparse=True),
    "a.dat": write_arff,
    "a.tab": write_orange,
}
CELLS = {
    "float64": st.integers(-(10**9), 10**9).map(lambda n: n / 100),
    "str": st.sampled_from(
        ["red", "Köln", "a, b", "it's", 'a "b"', "x;y|z", "50% off", "日本", "None"]
    ),
    "datetime64[us]": st.dates(datetime.date(1950, 1, 1), datetime.date(2100, 1, 1)),
}


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(2, 9)), {}
    for at, dtype in enumerate(draw(st.lists(st.sampled_from([*CELLS]), min_size=1, max_size=4))):
        rest = st.lists(st.none() | CELLS[dtype], min_size=rows - 1, max_size=rows - 1)
        columns[f"v{at}"] = pd.Series([draw(CELLS[dtype]), *draw(rest)], dtype=dtype)
    classes = st.lists(st.sampled_from(["yes", "no"]), min_size=rows, max_size=rows)
    return pd.DataFrame(columns | {"y": draw(classes)})


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(tables())
def test_a_random_table_reads_back_the_same(tmp_path_factory, name, frame):
    WRITERS[name](frame, path := tmp_path_factory.mktemp("table") / name)
    X, y = frame.drop(columns="y"), frame["y"]
    dataset = read_dataset(path)
    assert dataset.task().fingerprint == Dataset("", X, y).task().fingerprint, dataset.X
    kinds = {n: {"f": "numeric", "M": "date"}.get(c.dtype.kind, "nominal") for n, c in X.items()}
    assert (
        Dataset("", read_table(path, kinds)[0], y).task().fingerprint == dataset.task().fingerprint
    )


@pytest.mark.parametrize(("mark", "cell"), [("-999", "-999.000"), ("-9.9", "-9.90")])
def test_a_missing_number_may_have_more_zeros(read, mark, cell):
    assert values(read(f"a,y\n1.5,p\n{cell},q\n", missing=[mark]))["a"] == [1.5, None]


def test_a_missing_day_among_typed_dates(read):
    frame = pd.DataFrame({"a": pd.to_datetime(["1900-01-01", "2020-01-01"]), "y": ["p", "q"]})
    dataset = read(frame.to_parquet(), "a.parquet", missing=["1900-01-01"])
    assert dataset.X["a"].isna().tolist() == [True, False]


def test_durations_keep_their_short_labels(read):
    frame = pd.DataFrame({"a": pd.to_timedelta([1, 2], "D"), "y": ["p", "q"]})
    assert values(read(frame.to_parquet(), "a.parquet"))["a"] == ["1 days", "2 days"]


def test_a_header_over_labels_may_start_like_a_comment(read):
    dataset = read("# of kids,y\n" + "one,p\ntwo,q\n" * 3)
    assert values(dataset) == {"# of kids": ["one", "two"] * 3, "y": ["p", "q"] * 3}


def test_stray_texts_are_found_when_they_come_first(read):
    cells = [*(f"w{n}" for n in range(60)), *(f"{n % 99}.25" for n in range(940))]
    with pytest.raises(InputError, match="must hold numbers, but has 'w0'"):
        read(pd.DataFrame({"a": cells, "y": ["p", "q"] * 500}).to_csv(index=False))


def test_a_tilde_is_missing_among_oranges_numbers(read):
    assert values(read("y\ta\nd\tc\nclass\np\t1\nq\t~\n", "a.tab"))["a"] == [1, None]


def test_a_short_arff_row_is_not_split_within_its_quotes(read):
    header = "@relation r\n@attribute a string\n@attribute b string\n@attribute y {p,q}\n@data\n"
    with pytest.raises(InputError, match="line 6 has 2 values"):
        read(header + "'x,z',p\nu,v,q\n", "a.arff")


def test_arff_years_of_two_digits_turn_as_others_do(read):
    header = "@relation r\n@attribute a date dd.MM.yy\n@attribute y {p,q}\n@data\n"
    assert read(header + "02.01.60,p\n02.01.20,q", "a.arff").X["a"].dt.year.tolist() == [1960, 2020]
    assert read(header + "02.01.45,p\n02.01.85,q", "a.arff").X["a"].dt.year.tolist() == [1945, 1985]


@pytest.mark.parametrize(
    ("layout", "order"),
    [
        ("%d/%m/%Y %H:%M:%S.%f", "dmy"),
        ("%m-%d-%y %I:%M %p", "mdy"),
        ("%y.%m.%d", "ymd"),
        ("%Y/%m/%d", "dmy"),
        ("%A, %B %d, %Y %I:%M:%S%p", "dmy"),
        ("%d%b%y", "mdy"),
    ],
)
def test_written_dates_agree_with_strptime(read, layout, order):
    seconds = np.random.default_rng(0).uniform(-6e8, 2.5e9, 500)
    texts = pd.to_datetime(seconds, unit="s").strftime(layout)
    content = pd.DataFrame({"a": texts, "y": ["p", "q"] * 250}).to_csv(index=False)
    expected = [datetime.datetime.strptime(text, layout) for text in texts]
    expected = [day.replace(day.year - 100 * (day.year >= 2050)) for day in expected]
    assert values(read(content, date_order=order, first_year=1950))["a"] == expected


def test_a_number_cell_beside_a_typed_decimal_comma_is_never_taken_for_thousands(tmp_path):
    frame = pd.DataFrame({"x": [1.234, "1,5", 2.345, "2,5"], "y": list("abab")})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    assert read_dataset(tmp_path / "a.xlsx").X["x"].tolist() == [1.234, 1.5, 2.345, 2.5]


def test_a_word_that_only_starts_like_a_month_makes_no_date(tmp_path):
    rows = "1 Marketing 20,1 Sept 20,a\n2 Decor 21,2 February 21,b\n" * 2
    (tmp_path / "a.csv").write_text("team,day,y\n" + rows)
    X = read_dataset(tmp_path / "a.csv").X
    assert (X["team"][0], X["day"][0]) == ("1 Marketing 20", pd.Timestamp(2020, 9, 1))


@pytest.mark.parametrize(
    ("name", "text", "weight"),
    [
        ("a.arff", "@attribute a real\n{Y}@data\n1,p,{9}\n2,q\n{0 3, 1 q}, { 5e-1 }", "weight"),
        (
            "a.arff",
            "@attribute Weight real\n{Y}@data\n1,p {9}\n2,q\n{0 3,1 q},{.5}",
            "row_weight",
        ),
        ("a.tab", "a\ty\tn\nc\td\t\n\t\tweight\n1\tp\t9\n2\tq\t1\n3\tq\t0.5\n", "n"),
    ],
)
def test_declared_weights_are_a_column_that_is_neither_target_nor_used(
    read, tmp_path, name, text, weight
):
    text = text.replace("{Y}", "@attribute y {p,q}\n")
    assert [*values(read(text, name)).values()] == [[1, 2, 3], ["p", "q", "q"]]
    kept = read(text, name, keep=weight)
    assert (kept.X[weight].tolist(), kept.y.name) == ([9, 1, 0.5], "y")
    cells_of(tmp_path / name, ReadOptions(), notes := Notes(name))
    assert notes.weight == weight


@pytest.mark.parametrize("name", ["a.dta", "a.sav"])
def test_value_labels_make_labels_unless_most_numbers_have_none(tmp_path, name):
    frame = pd.DataFrame({"age": [20, 35, 50, 99], "job": [1, 2, 3, 9], "y": [1, 2, 3, 4]})
    labels = {"age": {99: "99 or more"}, "job": {1: "cook", 2: "other", 3: "other"}, "y": {1: "no"}}

    def saved(rows):
        if name == "a.dta":
            rows.to_stata(tmp_path / name, write_index=False, value_labels=labels)
        else:
            write = pytest.importorskip("pyreadstat").write_sav
            write(rows, str(tmp_path / name), variable_value_labels=labels)
        return tmp_path / name

    assert values(read_dataset(saved(frame))) == {
        "age": [20, 35, 50, 99],
        "job": ["cook", "other", "other", "9"],
        "y": ["no", "2", "3", "4"],
    }
    for kind, expected in [("numeric", 99), ("nominal", "99 or more")]:
        assert read_table(saved(frame[3:]), {"AGE": kind})[0]["AGE"].tolist() == [expected]
    cells = cells_of(saved(frame), ReadOptions(), notes := Notes(name))
    repeated = dataset_from(cells.iloc[[3, 3, 0]], name, None, None, ReadOptions(), notes, False)
    assert repeated.X["age"].tolist() == [99, 99, 20]


def test_the_sheet_that_has_the_columns_is_read(read, tmp_path):
    rows = [["a", "b", "y"], *[[n % 7, n % 3, "pq"[n % 2]] for n in range(30)]]

    def beside(other, state="visible"):
        def change(sheet):
            first = sheet.parent.create_sheet("Read me", 0)
            first.sheet_state, sheet.parent.active = state, 1
            for row in other:
                first.append(row)

        return workbook(rows, change)

    glossary = [["Column", "Meaning"], ["a", "Age"], ["b", "Band"], ["y", "Outcome"]]
    for name in ("a.xlsx", "a.xls"):  # the second goes to the other library, which sees through it
        for book in beside([["Some words"]] * 20), beside(glossary), beside(rows, "hidden"):
            assert len(read(book, name).y) == 30
        with pytest.raises(InputError, match="several sheets"):
            read(beside(rows[:3]), name)
        with pytest.raises(InputError, match="several sheets"):
            read(book := beside([["c", "d"], *[[1, 2]] * 40]), name)
        assert len(read(book, name, target="y").y) == 30
        assert len(read_table(tmp_path / name, {"A": "numeric", "b": "numeric"})[0]) == 30
