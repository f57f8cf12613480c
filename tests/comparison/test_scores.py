import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulelab.comparison.scores import KEY, read_scores, scores_csv, scores_frame
from rulelab.errors import InputError, RulelabWarning
from rulelab.text.spreadsheet import guarded, unguarded

HEADER = "dataset,algorithm,metric,value\n"
CLEAN = HEADER + "iris,a,ACC,91.5\niris,b,ACC,\nwine,a,ACC,80\nwine,b,ACC,70.25\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        (tmp_path / "scores.csv").write_bytes(text.encode())
        return read_scores(tmp_path / "scores.csv", **settings)

    return read


def test_what_we_write_reads_back_the_same(read):
    names = ["=1+1", "'=x", "-a", "-1", "<script>", "a_b & 50%", "x|y", 'p[q="1",r=2]', "NA"]
    names += ["007", "7", "A", "a", "None", "naïve", "two\nlines"]
    values = [-0.02, None, 1 / 3, 1e-12, 12.345]
    scores = scores_frame(
        (dataset, algorithm, 0, fold, "WRACC", value)
        for dataset in names
        for algorithm in names
        for fold, value in enumerate(values)
    )
    text = scores_csv(scores)
    assert text == scores_csv(scores[::-1])
    assert "\n'=1+1,'=1+1,0,0,WRACC,-0.02\n'=1+1,'=1+1,0,1,WRACC,\n" in text
    expected = scores.sort_values(KEY, ignore_index=True)
    pd.testing.assert_frame_equal(read(text), expected, check_exact=True)


@given(st.text("'=+-@ \t1a."))
def test_guarding_can_be_undone(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(("=", "@"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(HEADER, "Data set, Algorithm ,METRIC,Value\n"),
        "My results\n\n" + CLEAN.replace("wine,a", "\n,,,\nwine,a"),
        CLEAN.replace("ACC", "Acc").replace("b,Acc,\n", "b,acc,NA\n"),
        CLEAN.replace("\n", ",remark\n"),
    ],
)
def test_files_as_people_save_them(read, text):
    pd.testing.assert_frame_equal(read(text), read(CLEAN))


def test_a_label_in_two_spellings_is_one_label(read):
    with pytest.warns(RulelabWarning, match="'iris' as 'Iris'"):
        assert set(read(CLEAN.replace("iris,b", "Iris,b"))["dataset"]) == {"Iris", "wine"}


def test_repeats_without_folds_are_one_split_each(read):
    scores = read("dataset,algorithm,repeat,metric,value\nx,a,1,ACC,5\nx,a,2,ACC,6\n")
    assert scores[["repeat", "fold"]].to_numpy().tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,a,b\niris,1,2\n", "no column 'algorithm', 'metric', 'value'"),
        (CLEAN + "iris,a,acc,3\n", "rows 2 and 6 both give ACC of 'a' on 'iris'"),
        (CLEAN.replace("80", "high"), r"'high' \(row 4\)"),
        (CLEAN.replace("80", "inf"), r"'inf' \(row 4\)"),
        (CLEAN.replace("wine,a", ",a"), "row 4 has no dataset"),
        ("Value," + HEADER + "1,x,a,ACC,2\n", "more than one column is named 'value'"),
        ("mark," + HEADER + "good,x,a,ACC,2\n", "row 2 has the mark 'good'"),
        ("fold," + HEADER + "1,x,a,ACC,2\n,x,a,ACC,2\n", "row 3 has no fold"),
        ("table," + HEADER + "I,x,a,ACC,2\nII,x,a,ACC,3\n", "--table: I, II"),
    ],
)
def test_bad_files_are_refused_with_the_place(read, text, message):
    with pytest.raises(InputError, match=f"scores.csv: .*{message}"):
        read(text)
