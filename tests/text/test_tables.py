import csv
import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

from rulelab.comparison.scores import read_scores, scores_frame
from rulelab.comparison.study import Study
from rulelab.reports.tables.views import VIEWS
from rulelab.resources import DATASETS
from rulelab.text.markup import html_table
from rulelab.text.spreadsheet import csv_text
from rulelab.text.tables import Shown, TextTable, number, p_value, render

TEXTS = ["<script>", "=1+1", "a_b & 50%", "x|y", r"\input{x}", "[a](b)", "*b* _i_ `c`", "$5 #1 ~^"]
TEXTS += ["&lt;", "007", "a--b", "β ≥ -2"]
AWKWARD = TextTable(
    ["<b>name</b>", "@value"], [[text, -0.02] for text in TEXTS], "50% of a_b", ["x < y & z"], [5]
)


def test_markdown_shows_text_as_it_was():
    tokens = MarkdownIt("commonmark").enable("table").parse(render(AWKWARD, "markdown"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    cells = [cell for text in TEXTS for cell in (text, "-0.02")]
    shown = ["".join(child.content for child in children) for children in inlines]
    assert shown == [AWKWARD.title, *AWKWARD.header, *cells, *AWKWARD.notes]


def test_html_shows_text_as_it_was():
    root = ElementTree.fromstring(f"<div>{html_table(AWKWARD)}</div>")
    shown = ["".join(each.itertext()) for each in root.iter() if each.tag in ("th", "td", "li")]
    cells = [cell for text in TEXTS for cell in (text, "-0.02")]
    assert shown == [*AWKWARD.header, *cells, *AWKWARD.notes]


def test_csv_guards_formulas_and_leaves_numbers_alone():
    header, *rows = csv.reader(io.StringIO(render(AWKWARD, "csv")))
    assert header == ["<b>name</b>", "'@value"]
    assert rows == [["'=1+1" if text == "=1+1" else text, "-0.02"] for text in TEXTS]


def test_programs_get_values_and_people_get_rounded_text():
    row = [number(1 / 3, 2), p_value(1e-5), np.int64(4), np.nan, None, Shown("1/2"), number(-1e-9)]
    table = TextTable(list("abcdefg"), [row])
    assert table.texts() == [["0.33", "<0.001", "4", "", "", "1/2", "0.000"]]
    (record,) = json.loads(render(table, "json"))
    assert list(record.values()) == [1 / 3, 1e-5, 4, None, None, "1/2", -1e-9]


def test_text_keeps_a_row_on_one_line_and_sends_no_control_codes():
    text = render(TextTable(["name", "n"], [["two\nlines\x1b[2J", 1], ["007", 22]]))
    assert [line.split() for line in text.splitlines()[2:]] == [
        ["two", "lines", "[2J", "1"],
        ["007", "22"],
    ]


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "latex"])
def test_a_table_without_rows_keeps_its_header(format):
    assert "rule" in render(TextTable(["rule"], []), format)


def test_latex_escapes():
    latex = render(AWKWARD, "latex")
    assert r"a\_b \& 50\% & $-$0.02 \\" in latex
    assert r"\textbackslash{}input\{x\}" in latex


def large_table():
    """50 data sets and 30 columns, with a value of its own in each cell."""
    labels = [f"a_{n // 6}[k={n % 6 // 2},m=[{n % 2}, 1]]" for n in range(30)]
    rows = [
        (f"d{d}", a, 0, 0, "COV", 100 * d + n + 0.5)
        for d in range(50)
        for n, a in enumerate(labels)
    ]
    return VIEWS["scores"](Study.of(scores_frame(rows)), False)[0]


def test_a_grid_has_a_spanning_head():
    heads = [["set"], ["a_b", "k", "1"], ["a_b", "k", "2"], ["c"]]
    latex = render(TextTable("wxyz", [], "Title", heads=heads, key="run:AUC"), "latex")
    assert r"\caption{Title}\label{tab:run:AUC}" in latex
    assert r" & \multicolumn{2}{c}{a\_b} &  \\ \cmidrule(lr){2-3}" in latex
    assert r"set & 1 & 2 & c \\" in latex


def test_the_parts_of_a_large_table_hold_each_cell_once():
    latex = render(large_table(), "latex")
    rows = "".join(re.findall(r"(?m)^d\d+ &.*", latex))
    cells = sorted(map(int, re.findall(r"(\d+)\.500", rows)))
    assert cells == [100 * d + n for d in range(50) for n in range(30)]
    assert max(map(len, re.findall(r"begin\{tabular\}\{(\w+)", latex))) < 12


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(tmp_path, packages):
    study = Study.of(read_scores(DATASETS / "published" / "apriori-sd.csv", table="9"))
    views = [VIEWS[name](study, False)[0] for name in ("summary", "scores", "ranks", "pairs")]
    body = "".join(render(table, "latex") for table in [AWKWARD, *views, large_table()])
    (tmp_path / "tables.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
        + f"\n{body}\\end{{document}}\n",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "too large" not in done.stdout
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "tables.aux").read_text())
    assert len(set(labels)) == body.count(r"\begin{table}")
    assert "graphicx" not in packages or "Overfull" not in done.stdout


def test_a_lone_sign_is_a_label_and_not_a_formula():
    assert csv_text([["+", "-", "-a", "+1+1"]]) == "+,-,'-a,'+1+1\n"
