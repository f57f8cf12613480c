"""Which test spans data sets, and how twins count in it."""

import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulelab
from rulelab.comparison.significance import wilcoxon
from rulelab.data.catalogue import CATALOGUE, SUITES
from rulelab.experiments.config import Config, bundled_configs
from rulelab.experiments.results.repeat import config_in
from rulelab.reports.html.run import run_report
from tests.data.downloads import loopback_server  # noqa: F401
from tests.shell import run, table

RELEASED = Path(__file__).parents[1] / "fixtures" / "17a431b" / "plain"
PAPER = "published:apriori-sd"
OTHERS = [f"d{n}" for n in range(7)]
TWINS = ["crx", "Australian", "glass", "glass-rs", "openml-41"]
DUMMIES = [{"name": "sklearn.dummy.DummyClassifier", "grid": {"strategy": ["prior", "uniform"]}}]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drawn(names):
    values = np.random.default_rng(0).normal([80, 82, 83], 2, (len(names), 3))
    return pd.DataFrame(values, pd.Index(names, name="dataset"), list("abc"))


def saved(wide, name="scores.csv"):
    long = wide.reset_index().melt("dataset", var_name="algorithm").assign(metric="ACC")
    sizes = long.assign(metric="SIZE", value=long["value"] / 9)
    pd.concat([long, sizes, long.assign(metric="TRAIN_ACC")]).to_csv(name, index=False)
    return name


def said(*arguments):
    return " ".join(run("compare", *arguments).output.split())


def sheet(*arguments):
    return table("compare", *arguments, "--format", "csv")


def experiment(folder, datasets=("iris", "haberman"), **more):
    settings = {"algorithms": DUMMIES, "metrics": ["ACC"], "validation": {"folds": 2}}
    config = Config.of({"datasets": list(datasets), **settings, **more})
    return rulelab.run_experiment(config, folder, jobs=1)


def test_the_exact_wilcoxon_is_scipys_with_ties_and_zeros():
    rng = np.random.default_rng(0)
    for size in [2, 3, 4, 5, 6, 7] * 3:
        for gaps in (rng.integers(-2, 4, size).astype(float), rng.normal(1, 1, size + 6)):
            expected = stats.wilcoxon(gaps, zero_method="zsplit")
            assert wilcoxon(gaps) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("flags", "test", "is_corrected"),
    [
        ("", stats.wilcoxon, True),
        ("--holm", stats.wilcoxon, True),
        ("--no-holm", stats.wilcoxon, False),
        ("--test wilcoxon", stats.wilcoxon, False),
        ("--test paired-t", stats.ttest_rel, False),
        ("--test paired-t --holm", stats.ttest_rel, True),
    ],
)
def test_a_test_that_is_named_is_corrected_only_on_request(flags, test, is_corrected):
    wide = drawn(OTHERS)
    low, high = sorted(test(wide[label], wide["a"]).pvalue for label in "bc")
    arguments = saved(wide), "--metric", "ACC", *flags.split()
    expected = [2 * low, max(2 * low, high)] if is_corrected else [low, high]
    assert sorted(sheet(*arguments)["p"].dropna()) == pytest.approx(expected)
    assert ("Holm" in said(*arguments)) == is_corrected


@pytest.mark.parametrize(
    ("size", "flags", "least"),
    [(6, [], "0.0625"), (7, [], ""), (5, ["--no-holm"], "0.0625"), (6, ["--no-holm"], "")],
)
def test_too_few_data_sets_are_named_just_when_a_clean_sweep_falls_short(size, flags, least):
    arguments = saved(drawn(OTHERS[:size]) + np.array([0, 9, 9])), "--metric", "ACC", *flags
    assert (sheet(*arguments)["p"].min() >= 0.05) == bool(least)
    note = f"cannot fall below {least}"
    assert (note in said(*arguments)) == bool(least)
    assert (f"It takes {size + 1} data sets" in said(*arguments)) == bool(least)
    assert "Too few" not in said(*arguments, "--test", "paired-t")


def test_the_first_source_decides_and_anothers_test_is_named():
    new = experiment("new", ["heart", "vote"])
    assert "Wilcoxon signed-rank test over the means of 2" in run_report(new)
    assert "For the test of published, pass --test paired-t." in said("new", PAPER)
    assert "p: two-sided paired t-test" in said(PAPER, "new")
    assert "For the test of" not in said(PAPER, "--test", "wilcoxon")


def test_a_config_names_its_test_and_a_folder_does_not_cling_to_it():
    named = experiment("out", dataset_test="Paired T", twins="apart")
    assert "paired t-test over the means of 2 data sets." in said("out")
    assert config_in(named.path).dataset_test == "paired-t"
    assert experiment("out").manifest.testing == {"dataset_test": "wilcoxon-holm", "twins": "once"}
    with pytest.raises(rulelab.InputError, match="name the test with dataset_test"):
        experiment("out", test="wilcoxon")


def test_a_released_folder_keeps_its_test_when_read_repeated_and_resumed():
    shutil.copytree(RELEASED, "old")
    stored = pd.read_csv("old/tables/summary.csv")
    pd.testing.assert_frame_equal(sheet("old"), stored)
    assert sheet("old/folds.csv")["p"].equals(stored["p"])
    repeated = config_in(Path("old"))
    assert (repeated.dataset_test, repeated.twins) == ("paired-t", "apart")
    for _ in range(2):
        study = experiment("old", ["iris", "iris-binary"]).study
        assert (study.dataset_test, study.size(study.datasets)) == ("paired-t", 2)
    assert experiment("old", dataset_test="wilcoxon").study.dataset_test == "wilcoxon"


def test_the_papers_configs_and_figures_test_as_the_papers_did():
    for name in bundled_configs().keys() - {"field", "scorecard"}:
        config = rulelab.load_config(name)
        twins = "once" if name.endswith("-unseen") else "apart"  # those two lists are no paper's
        assert (config.dataset_test, config.twins) == ("paired-t", twins), name
    assert "Twins count apart, although they hold the same rows: mutagen and" in said(PAPER)
    assert set(sheet(PAPER, "--metric", "ACC", "--twins", "once")["datasets"]) == {22}


@pytest.mark.parametrize("view", ["summary", "pairs", "ranks", "curve", "gap"])
def test_twins_give_what_their_average_would_in_any_order(view):
    wide = drawn([*TWINS, *OTHERS])
    merged = wide.groupby(["credit"] * 2 + ["window"] * 3 + OTHERS).mean().rename_axis("dataset")
    expected = sheet(saved(merged, "merged.csv"), "--show", view)
    for order in (wide, wide[::-1]):
        pd.testing.assert_frame_equal(sheet(saved(order), "--show", view), expected)
    assert "Australian and crx; glass and glass-rs and" in said("scores.csv", "--show", view)
    assert set(sheet("scores.csv", "--show", view, "--twins", "apart")["datasets"]) == {12}


def test_the_average_row_is_what_is_tested_and_a_lone_twin_stands_for_its_set():
    wide = drawn(["crx", "australian", "d0"])
    shown = sheet(saved(wide), "--show", "scores", "--metric", "ACC").set_index("dataset")
    assert shown.loc["average", "b"] == pytest.approx(np.average(wide["b"], weights=[1, 1, 2]))
    wide.loc["crx", "b"] = np.nan
    found = sheet(saved(wide), "--metric", "ACC").set_index("algorithm").loc["b"]
    assert (found["datasets"], found["mean"]) == (2, pytest.approx(wide["b"].mean()))


@pytest.mark.parametrize(("gain", "wins"), [(9, 1), (0, 0), (-9, 0)])
def test_twins_are_a_significant_win_if_both_are(gain, wins):
    rows = [
        f"{name},{label},{fold},ACC,{70 + fold + (label == 'b') * lead}\n"
        for name, lead in [("crx", 9), ("australian", gain)]
        for label in "ab"
        for fold in range(3)
    ]
    Path("s.csv").write_text("dataset,algorithm,fold,metric,value\n" + "".join(rows))
    assert sheet("s.csv").loc[1, ["sig_wins", "sig_losses"]].tolist() == [wins, 0]


def test_twins_alone_allow_no_test_rank_or_interval():
    assert "<html" in run_report(experiment("out", ["iris", "iris-binary"]))
    file = saved(drawn(["crx", "australian"]))
    assert sheet(file)["p"].isna().all()
    assert sheet(file, "--show", "curve")["low"].isna().all()
    assert "as twins count once" in run("compare", file, "--show", "ranks", code=2).output


def test_a_run_knows_twins_by_what_it_read_and_not_by_their_names(server):
    rows = "1,a\n2,a\n2,b\n1,b\n" * 3
    Path("crx.csv").write_text("x,y\n" + rows)
    server.add_openml(61, "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n" + rows)
    flowers = {"openml": 61, "name": "flowers", "target": "y"}
    results = experiment("out", ["crx.csv", "australian", flowers, "IRIS-binary"])
    expected = [["crx"], ["australian"], ["flowers", "iris-binary"]]
    assert results.study.samples(results.study.datasets) == expected
    for source in ("out", "out/folds.csv"):
        assert set(sheet(source)["datasets"]) == {3}
    assert "australian and crx" not in said(saved(drawn(["crx", "australian"])), "out")


def test_the_catalogue_marks_just_the_bundled_sets_that_share_their_rows():
    """By the values of the most varied column, whatever its name and kind."""
    rows = {}
    for name in SUITES["bundled"]:
        X = rulelab.load_dataset(name)[0]
        rows[name] = Counter(str(cell).removesuffix(".0") for cell in X[X.nunique().idxmax()])
    for one, other in combinations(rows, 2):
        shared = (rows[one] & rows[other]).total() / max(rows[one].total(), rows[other].total())
        assert (shared > 0.9) == (other in CATALOGUE[one].twins), (one, other, shared)
    for name, entry in CATALOGUE.items():
        assert all({t, *CATALOGUE[t].twins} == {name, *entry.twins} for t in entry.twins)
    assert "twins: [australian]" in run("datasets", "show", "crx").output
