import io
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from rulelab.cli import main

REFERENCE = Path(__file__).parents[1] / "comparison" / "reference"
DEMSAR, MOONS = REFERENCE / "demsar-2006.csv", REFERENCE / "corrected-t.csv"
PAPER = "published:apriori-sd"
RECORD = ["wins", "losses", "draws"]
SIGNIFICANT = ["sig_wins", "sig_losses"]

# The APRIORI-SD paper's Table 4, for APRIORI-C, RIPPER and CN2: p, w/l/d and significant w/l.
TABLE_4 = {
    "COV": ["0.000 1/22/0 1/17", "0.000 1/22/0 1/21", "0.000 1/22/0 1/21"],
    "SUP": ["0.022 7/16/0 1/7", "0.771 13/10/0 9/9", "0.616 11/12/0 9/9"],
    "SIZE": ["0.000 2/21/0 2/19", "0.035 3/20/0 2/19", "0.003 1/22/0 1/21"],
    "SIG": ["0.000 1/22/0 0/22", "0.000 1/22/0 1/21", "0.000 1/22/0 0/22"],
    "WRACC": ["0.000 0/22/1 0/11", "0.001 4/19/0 3/18", "0.000 3/20/0 3/19"],
    "ACC": ["0.039 13/10/0 7/0", "0.282 10/13/0 8/7", "0.489 8/15/0 6/10"],
    "AUC": ["0.190 6/10/0 4/6", "0.027 4/12/0 4/7", "0.871 11/5/0 9/6"],
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compare(*arguments, status=0):
    result = CliRunner().invoke(main, ["compare", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def said(*arguments, status=0):
    return " ".join(compare(*arguments, status=status).output.split())


def sheet(*arguments):
    return pd.read_csv(io.StringIO(compare(*arguments, "--format", "csv").stdout))


def row(algorithm, *arguments):
    return sheet(*arguments).set_index("algorithm").loc[algorithm]


def write(name, values, metric="ACC"):
    """`values` maps each algorithm to its value on each data set."""
    rows = [f"d{n},{a},{metric},{v}\n" for a, own in values.items() for n, v in enumerate(own)]
    Path(name).write_text("dataset,algorithm,metric,value\n" + "".join(rows))
    return name


def run(folder, algorithms, validation="{folds: 3}", status=0, more=""):
    Path("c.yaml").write_text(
        f"datasets: [iris]\nalgorithms: [{algorithms}]\nvalidation: {validation}\n"
        f"metrics: [ACC]\n{more}"
    )
    result = CliRunner().invoke(main, ["run", "c.yaml", "-o", folder, "-j", "1"])
    assert result.exit_code == status, result.output
    return folder


TREE = "{name: sklearn.tree.DecisionTreeClassifier, label: tree, random_state: 0}"
GUESS = "{name: sklearn.dummy.DummyClassifier, label: guess}"


def test_the_papers_table_4():
    table = sheet(PAPER, "--baseline", "apriori-sd")
    assert ",".join(table.columns) == (
        "metric,algorithm,baseline,datasets,mean,sd,p,wins,losses,draws,sig_wins,sig_losses"
    )
    found = {}
    for r in table.dropna().itertuples():
        counts = f"{r.wins:g}/{r.losses:g}/{r.draws:g} {r.sig_wins:g}/{r.sig_losses:g}"
        found.setdefault(r.metric, []).append(f"{r.p:.3f} {counts}")
    # The paper worked from unrounded means; those it prints tie on three data sets.
    rounded = {
        "SUP": ["0.025 6/16/1 1/7", "0.782 12/10/1 9/9", TABLE_4["SUP"][2]],
        "WRACC": [TABLE_4["WRACC"][0], "0.001 3/19/1 3/18", TABLE_4["WRACC"][2]],
    }
    assert found == TABLE_4 | rounded
    auc = row("apriori-sd", PAPER, "--metric", "auc")
    assert auc[["datasets", "mean", "sd"]].tolist() == pytest.approx([16, 82.80, 8.70], abs=5e-3)


def test_published_marks_hold_only_against_the_papers_baseline():
    arguments = PAPER, "--baseline", "cn2", "--metric", "ACC"
    assert row("apriori-sd", *arguments)[SIGNIFICANT].tolist() == [10, 6]
    assert row("ripper", *arguments)[SIGNIFICANT].isna().all()


def test_tables_select_from_several_papers():
    table = sheet("published:prie", PAPER, "--table", "iii,13", "--baseline", "prie")
    assert set(table["algorithm"]) == {"prie", "roccer", "apriori-sd", "apriori-c", "ripper", "cn2"}
    assert set(table["metric"]) == {"AUC"}


def test_fewer_rules_win_and_so_can_a_measure_of_the_users_own():
    values = {"B": [30] * 4, "A": [3] * 4}
    assert row("A", write("s.csv", values, "SIZE"))[RECORD].tolist() == [4, 0, 0]
    assert "--lower-is-better SECONDS" in said(write("t.csv", values, "seconds"))
    assert row("A", "t.csv")["wins"] == 0
    assert row("A", "t.csv", "--lower-is-better", "seconds")["wins"] == 4


@pytest.mark.parametrize("test", ["paired-t", "wilcoxon"])
def test_identical_scores_are_all_draws(test):
    found = row("b", write("s.csv", {"a": [70, 80, 90], "b": [70, 80, 90]}), "--test", test)
    assert found[["p", *RECORD]].tolist() == [1, 0, 0, 3]


def test_the_order_of_the_algorithms_changes_no_winner():
    values = {"a": [70, 80, 90, 60], "b": [75, 82, 97, 59]}
    files = write("ab.csv", values), write("ba.csv", dict(reversed(values.items())))
    assert row("b", files[0])[RECORD].tolist() == [3, 1, 0]
    assert row("a", files[1])[RECORD].tolist() == [1, 3, 0]
    for file in files:
        assert sheet(file, "--show", "ranks", "--diagram", f"{file}.svg")["algorithm"][0] == "b"
    assert Path("ab.csv.svg").read_bytes() == Path("ba.csv.svg").read_bytes()


def test_wilcoxon_with_holm_says_what_it_is():
    plain = sheet(DEMSAR, "--test", "wilcoxon")["p"]
    assert sheet(DEMSAR, "--test", "wilcoxon", "--holm")["p"].min() == pytest.approx(
        3 * plain.min()
    )
    assert "Wilcoxon signed-rank test over the means of 14 data sets, with Holm" in said(
        DEMSAR, "--test", "wilcoxon", "--holm"
    )


def test_ranks_and_all_pairs():
    text = said(DEMSAR, "--show", "ranks", "--show", "pairs")
    for part in ("C4.5+m+cf 1.964", "χ² = 9.28", "χ² = 10.23", "F = 3.69", "which is 1.25"):
        assert part in text
    pairs = sheet(DEMSAR, "--show", "pairs").set_index(["algorithm", "baseline"])
    assert len(pairs) == 12
    assert pairs.loc[("C4.5+m", "C4.5"), RECORD].tolist() == [10, 2, 2]
    assert pairs.loc[("C4.5", "C4.5+m"), RECORD].tolist() == [2, 10, 2]


def test_tests_within_a_data_set():
    arguments = "rbf", MOONS, "--baseline", "linear", "--show"
    assert row(*arguments, "folds")["t"] == pytest.approx(0.750, abs=5e-4)
    assert row(*arguments, "folds", "--fold-test", "paired-t")["significant"] == "better"
    assert row(*arguments, "bayes")["p_equivalent"] == pytest.approx(0.432, abs=5e-4)
    assert row(*arguments, "bayes", "--rope", 0)["p_better"] == pytest.approx(0.773, abs=5e-4)
    flipped = row(*arguments, "bayes", "--rope", 0, "--lower-is-better", "AUC")
    assert flipped["p_worse"] == pytest.approx(0.773, abs=5e-4)


def test_shared_labels_get_their_source_and_means_are_over_shared_data_sets():
    Path("mine.csv").write_text(
        "dataset,algorithm,metric,value\nVote,cn2,ACC,99\nwine,cn2,ACC,97\nother,cn2,ACC,10\n"
    )
    arguments = PAPER, "mine.csv", "--metric", "ACC"
    table = sheet(*arguments).set_index("algorithm")
    assert list(table.index) == ["apriori-sd", "apriori-c", "ripper", "published:cn2", "mine:cn2"]
    assert table.loc["mine:cn2", ["datasets", "mean"]].tolist() == [2, 98]
    assert table.loc["mine:cn2", SIGNIFICANT].isna().all()
    assert f"published figures ({PAPER}): apriori-sd, apriori-c" in said(*arguments)
    assert set(sheet(*arguments, "--baseline", "cn2")["baseline"]) == {"published:cn2"}


def test_folds_of_two_files_pair_only_if_vouched_for_and_numbered_alike():
    scores = pd.read_csv(MOONS)
    for name, own in scores.groupby("algorithm"):
        own.to_csv(f"{name}.csv", index=False)
    arguments = "linear.csv", "rbf.csv", "--show", "folds"
    assert "not known to be the same" in said(*arguments, status=2)
    assert row("rbf", *arguments, "--same-folds")["t"] == pytest.approx(0.750, abs=5e-4)
    scores[:-1].to_csv("short.csv", index=False)
    assert "the folds differ" in said("short.csv", "--show", "bayes", status=2)
    assert "a lost row or a misspelt label leaves: linear on moons" in said("short.csv")


def test_runs_pair_their_folds_only_when_these_hold_the_same_rows():
    first, same = run("first", GUESS), run("same", TREE)
    other = run("other", TREE, "{folds: 3, seed: 1}")
    assert row("tree", first, same)[["wins", "sig_wins"]].tolist() == [1, 1]
    found = row("tree", first, other, "--same-folds")
    assert found["wins"] == 1
    assert found[SIGNIFICANT].isna().all()
    assert "the folds differ" in said(first, other, "--show", "folds", status=2)
    assert list(sheet(same, other)["algorithm"]) == ["same:tree", "other:tree"]


def test_a_folder_gives_the_baseline_the_fold_test_and_the_test_share():
    settings = "baseline: tree\nfold_test: paired-t\n"
    folder = run("r", f"{GUESS}, {TREE}", "{holdout: 0.2, repeats: 4}", more=settings)
    assert compare(folder, "--format", "csv").stdout == Path("r/tables/summary.csv").read_text()
    plain = row("guess", folder, "--show", "folds")
    corrected = row("guess", folder, "--show", "folds", "--fold-test", "corrected-t")
    assert plain["baseline"] == "tree"
    assert plain["t"] / corrected["t"] == pytest.approx((1 + 4 * 0.25) ** 0.5)
    assert "needs the test share" in said("r/folds.csv", "--show", "folds", status=2)


@pytest.mark.parametrize("show", ["summary", "scores", "ranks", "pairs", "folds", "bayes"])
def test_every_view_in_every_format(show):
    scores = pd.read_csv(MOONS).replace({"rbf": "=a|b_&"})
    pd.concat([scores, scores.assign(dataset="again")]).to_csv("s.csv", index=False)
    spelt = {"text": "=a|b_&", "markdown": r"=a\|b\_&", "csv": "'=a|b_&"}
    for format, label in (spelt | {"latex": r"=a\textbar{}b\_\&"}).items():
        assert label in compare("s.csv", "--show", show, "--format", format).stdout
    records = json.loads(compare("s.csv", "--show", show, "--format", "json").stdout)
    assert next(iter(records[0])) == sheet("s.csv", "--show", show).columns[0]
    assert len(records) == len(sheet("s.csv", "--show", show))


def test_choosing_algorithms_and_data_sets():
    table = sheet(DEMSAR, "--algorithm", "C4.5+m,C4.5+cf", "--datasets", "set01,set02,set03")
    assert table[["algorithm", "baseline", "datasets"]].to_numpy().tolist() == [
        ["C4.5+m", "C4.5+m", 3],
        ["C4.5+cf", "C4.5+m", 3],
    ]


def test_fractions_are_read_as_the_percentages_that_they_stand_for():
    scores = {"a": [80, 90], "b": [0.85, 0.95]}
    assert row("b", write("s.csv", scores))[["mean", "wins"]].tolist() == [90, 2]
    assert "multiplied by 100" in compare("s.csv").stderr
    assert row("b", write("s.csv", scores, "PRAUC"))["losses"] == 2  # as with a rare class
    assert row("b", write("s.csv", {"b": scores["b"]}, "PRAUC"))["mean"] == 90
    assert row("b", write("s.csv", scores, "COV"))["losses"] == 2


@pytest.mark.parametrize("name", ["ranks.pdf", "ranks.svg", "ranks.png"])
def test_a_diagram_replaces_only_a_diagram(name):
    arguments = write("s.csv", {"a": [80, 90], "b": [70, 60]}), "--diagram", name
    compare(*arguments)
    Path(name).chmod(0o600)
    compare(*arguments)
    assert Path(name).stat().st_mode & 0o777 == 0o600
    paper = b"%PDF-1.5\nA paper that includes " + Path(name).read_bytes()
    Path(name).write_bytes(paper)
    compare(*arguments)
    assert Path(name).with_stem("ranks.old").read_bytes() == paper


def test_one_algorithm_is_still_compared_with_the_baseline():
    assert row("C4.5+m", DEMSAR, "--algorithm", "C4.5+m")[RECORD].tolist() == [10, 2, 2]


def test_a_value_too_large_to_square_is_refused():
    scores = write("s.csv", {"a": [1.7e308, 1], "b": [2, 3]}, "LOGLOSS")
    assert "row 2 has the value 1.7e+308" in said(scores, status=2)


def test_a_result_folder_edited_by_its_user():
    folder = Path(run("r", f"{GUESS}, {TREE}"))
    scores, manifest = folder / "folds.csv", folder / "run.json"
    scores.write_text(scores.read_text().replace("guess", "mine"))
    found = row("mine", folder)
    assert found[["baseline", "losses"]].tolist() == ["tree", 1]
    assert found[SIGNIFICANT].isna().all()  # nothing says that its folds are the run's
    assert row("mine", folder, "--same-folds")["sig_losses"] == 1
    written = json.loads(manifest.read_text())
    for key, value in [("fold_test", "t"), ("validation", {}), ("validation", {"folds": "3"})]:
        manifest.write_text(json.dumps(written | {key: value}))
        assert f"is not rulelab's ({key}" in said(folder, status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: no such file"),
        (["."], "lacks folds.csv"),
        (["published:pre"], "Did you mean 'published:prie'"),
        (["published:prie"], "--table: II, III, IV"),
        ([PAPER, PAPER], "given twice"),
        ([PAPER, "--table", "4"], "unknown --table '4'"),
        ([PAPER, "--table", "7,4"], "no source has 4"),
        ([DEMSAR, "--table", "4"], "no source has 4"),
        ([PAPER, "--baseline", "riper"], "Did you mean 'ripper'"),
        ([PAPER, "--metric", "F1"], "unknown metric 'F1'"),
        ([PAPER, "--datasets", "vot"], "Did you mean 'vote'"),
        ([PAPER, "--show", "folds"], "no per-fold scores"),
        ([PAPER, "--show", "scores", "--format", "csv"], "--metric"),
        ([PAPER, "--show", "ranks", "--show", "pairs", "--format", "json"], "one table"),
        ([PAPER, "--diagram", "d.svg"], "--metric"),
        ([DEMSAR, "--diagram", "d.jpg"], "svg, png, pdf"),
        ([MOONS, "--show", "ranks"], "two data sets"),
        ([MOONS, "--alpha", "5"], "between 0 and 1"),
        ([MOONS, "--rope", "1"], "--show bayes"),
    ],
)
def test_bad_input_is_refused_with_the_mend(arguments, message):
    assert message in said(*arguments, status=2)
