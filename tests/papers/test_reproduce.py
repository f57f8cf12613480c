"""`rulelab reproduce` on a few small data sets and two folds."""

import itertools
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab.cli import main
from rulelab.data import catalogue
from rulelab.data.catalogue import stats19
from rulelab.data.dataset import Dataset
from rulelab.data.folds import draw_folds
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.execution.plan import plan_experiment
from rulelab.experiments.folder import ResultFolder
from rulelab.learners.apriori_sd import AprioriSD
from rulelab.papers import parts, traffic
from rulelab.papers.claims import CLAIMS
from rulelab.papers.contradictions import most_possible
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.pages.claims import claims_files
from rulelab.papers.pages.experiments import experiments_page
from rulelab.papers.pages.readings import readings_page
from rulelab.papers.pages.summary import summary_files
from rulelab.papers.pages.traffic import traffic_files
from rulelab.papers.published import counts_of, published_study, published_table
from rulelab.papers.report import judge_all
from rulelab.papers.traffic import Traffic

PARTS = {part.folder: part for part in parts.PARTS}
SMALL = {name: ["echo", "iris-binary"] for name in ("uci", "uci-variants", "uci-leak")}
SMALL |= {name: ["haberman", "bupa"] for name in ("prie-roccer", "seeds/prie-roccer-1")}
SMALL["prie-unseen"] = ["echo", "wine"]
WHOLE = ("traffic", "traffic-no-aftermath", "prie-wvote-covtype")


def vehicles(rows):
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.choice(["a", "b"], rows) for name in ("road", "light", "kind")})
    X["collision_severity"] = X["light"]
    skids = random.random(rows) < np.where(X["road"] == "a", 0.6, 0.1)
    other = np.where(X["kind"] == "a", "Skidded", "Overturned")
    return X.assign(**{stats19.TARGET: np.where(skids, other, "No skidding")})


def reproduce(folder, *arguments):
    small = [
        replace(PARTS[name], changes={**PARTS[name].changes, "datasets": sets, "validation": split})
        for name, sets in SMALL.items()
        for split in [{**PARTS[name].changes.get("validation", {}), "folds": 2}]
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "PARTS", [*small, *map(PARTS.get, WHOLE)])
        patch.setenv("RULELAB_CACHE", str(folder.parent / "cache"))
        patch.delenv("RULELAB_DATA", raising=False)
        return CliRunner().invoke(main, ["reproduce", "-o", str(folder), "-j", "1", *arguments])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """The folder of a run with traffic data and --full, and what it printed."""
    data = tmp_path_factory.mktemp("data")
    vehicles(400).to_csv(data / "stats19.csv", index=False)
    folder = tmp_path_factory.mktemp("full") / "results"
    result = reproduce(folder, "--full", "--data-dir", str(data))
    assert result.exit_code == 0, result.output
    return folder, result.stdout


def test_it_prints_the_tables_the_comparison_and_the_verdicts(full):
    for text in ["WRACC", "Comparison with apriori-sd", "rule sets are smaller"]:
        assert text in full[1]


def test_every_link_leads_somewhere_and_every_figure_is_shown(full):
    folder, _ = full
    pages = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*.md"))
    links = set(re.findall(r"\]\(([^)#]+)", pages))
    assert [link for link in links if not (folder / link).exists()] == []
    assert links >= {f"figures/{path.name}" for path in (folder / "figures").iterdir()}
    assert str(folder.parent) not in pages
    for name, anchor in re.findall(r"\]\(([\w.-]+)#([\w-]+)", pages):
        headings = re.findall(r"(?m)^#+ (.*)", (folder / name).read_text(encoding="utf-8"))
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_committed_claims_are_made_from_the_committed_scores():
    results = Path(__file__).parents[2] / "results"
    evidence = Evidence(results, parts.PARTS)
    for name, text in claims_files(judge_all(evidence), evidence).items():
        assert text.splitlines() == (results / name).read_text(encoding="utf-8").splitlines()


def test_the_committed_summary_is_short_plain_and_made_from_the_committed_scores():
    results = Path(__file__).parents[2] / "results"
    evidence = Evidence(results, parts.PARTS)
    assert len(evidence.folders) == len(evidence.parts)
    text = summary_files(evidence, judge_all(evidence))["README.md"]
    assert text == (results / "README.md").read_text(encoding="utf-8")
    assert len(text.split()) <= 600
    assert (text.count("!["), text.count("\n|:-")) == (1, 2)
    assert "left out" not in text
    assert set(re.findall(r"[^\w\s]", text)) <= set("#*|:-.,;'()[]!/%")


@pytest.mark.parametrize("change", [('"taken"', '"body"'), ('"averaged"', '"own"')])
def test_scores_that_another_protocol_left_behind_are_not_used(full, tmp_path, change):
    shutil.copytree(full[0] / "uci", tmp_path / "uci")
    assert list(Evidence(tmp_path, parts.PARTS).folders) == ["uci"]
    manifest = tmp_path / "uci" / "run.json"
    manifest.write_text(manifest.read_text().replace(*change))
    assert list(Evidence(tmp_path, parts.PARTS).folders) == []


def test_each_class_asks_for_the_papers_share_of_its_rows_and_the_aftermath_can_go(full):
    run = ResultFolder(full[0] / "traffic").manifest
    trained = Traffic(full[0] / "traffic").classes["train"]
    for name, published in [("Skidded", 0.2207), ("Overturned", 0.0601)]:
        rows = run.algorithms[f"apriori-sd[positive={name}]"].params["min_support"] * trained.sum()
        assert rows / trained[name] == pytest.approx(0.01 / published, rel=0.01)
    without = ResultFolder(full[0] / "traffic-no-aftermath").manifest.datasets["stats19"]
    assert (run.datasets["stats19"].columns, without.columns) == (4, 3)
    assert without.folds_fingerprint == run.datasets["stats19"].folds_fingerprint


def test_a_rerun_on_a_fresh_clone_without_the_data_changes_nothing(full, tmp_path):
    clone = tmp_path / "results"
    shutil.copytree(full[0], clone, ignore=shutil.ignore_patterns("cells.sqlite", "rules"))
    before = contents(clone)
    assert reproduce(clone).exit_code == 0
    after = contents(clone)
    changed = {name for name in before if before[name] != after[name]}
    assert {name.rpartition("/")[2] for name in changed} <= {"run.json", "rulelab-files.json"}
    assert not any(name.startswith(("traffic/", "seeds/")) for name in changed)


def test_what_was_not_run_is_named_with_its_command(full, tmp_path):
    shutil.copytree(full[0] / "uci", tmp_path / "uci")
    evidence = Evidence(tmp_path, PARTS.values())
    judgements = judge_all(evidence)
    text = experiments_page(evidence)
    for command in ["datasets fetch stats19", "datasets fetch covtype", "reproduce --full"]:
        assert f"`rulelab {command}" in text
    assert {each.verdicts[0] for each in judgements["PRIE"]} == {"not testable"}
    assert "only 1 of 5" in summary_files(evidence, judgements)["README.md"]
    assert "Not run" in traffic_files(evidence)["traffic.md"]


def test_a_readme_of_the_users_is_refused_before_any_work(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    result = reproduce(tmp_path)
    assert result.exit_code == 2
    assert "README.md" in result.stderr
    assert contents(tmp_path) == {"README.md": b"mine"}


def test_traffic_figures_are_those_of_the_test_rows(full):
    X = vehicles(400)
    y = X.pop(stats19.TARGET)
    _, _, train, test = draw_folds(y, holdout=0.2106)[0]
    settings = {"min_support": 0.0001, "min_confidence": 0, "minimal": False, "stop": "gain"}
    model = AprioriSD(**settings, positive="Skidded").fit(X.iloc[train], y.iloc[train])
    covers, skidded = model.rules_.covers(X.iloc[test]), (y.iloc[test] == "Skidded").to_numpy()
    said = model.predict_proba(X.iloc[test])[:, list(model.classes_).index("Skidded")] > 0.5
    found = Traffic(full[0] / "traffic").means.loc["all", "Skidded"]
    assert found["SIZE"] == len(model.rules_) > 1
    assert found["COV"] == pytest.approx(covers.mean())
    assert found["PRECISION"] == pytest.approx(np.mean([skidded[c].mean() for c in covers.T]))
    assert found["ACC"] == pytest.approx((said == skidded).mean())
    assert found["UNPROVEN"] == 0


def test_rules_from_a_search_cut_short_are_marked(tmp_path):
    vehicles(400).to_csv(tmp_path / "stats19.csv", index=False)
    hasty = {"name": "apriori-sd", "search": "bound", "max_nodes": 2, "min_confidence": 0}
    part = replace(PARTS["traffic"], changes={"algorithms": [hasty | {"minimal": False}]})
    parts.run_part(part, tmp_path, [tmp_path], jobs=1)
    assert Traffic(tmp_path / "traffic").means["UNPROVEN"].sum() > 0


def test_national_files_are_sampled_down_to_the_papers_size(tmp_path, monkeypatch):
    X = vehicles(20_000)
    y = X.pop(stats19.TARGET)
    monkeypatch.setattr(traffic, "find_dataset", lambda *_: Dataset("stats19", X, y))
    config, sizes = traffic.fitted_to_data(PARTS["traffic"].settings(), [], tmp_path)
    fold = plan_experiment(config).batches[0].fold
    assert (len(fold.train), len(fold.test), sizes.sum()) == (5940, 1585, 7525)


def test_each_config_is_valid_and_has_its_tables_data_sets():
    def names(folder):
        return {entry.name for entry in PARTS[folder].settings().datasets}

    assert all(expand_algorithms(part.settings()) for part in PARTS.values())
    for folder in ("uci", "uci-variants", "uci-literal", "uci-readings"):
        assert names(folder) == set(published_study("apriori-sd").datasets)
    assert names("prie-wvote") | {"covtype"} == set(published_study("prie", "II").datasets)
    for folder, table in [("prie-roccer", "III"), ("prie-svm", "IV")]:
        assert names(folder) == set(published_study("prie", table).datasets)
    assert names("prie-readings") == names("prie-wvote") | names("prie-roccer")
    assert set(published_table("prie-table-i")["dataset"]) <= set(catalogue.CATALOGUE)


@pytest.mark.parametrize("paper", ["apriori-sd", "prie"])
def test_an_addition_is_tested_on_just_the_bundled_tables_that_its_paper_lacks(paper):
    entries = [entry for entry in catalogue.CATALOGUE.values() if entry.printed_as]
    shaping = {entry.origin for entry in entries if paper in entry.printed_as}
    others = {entry.name for entry in entries if entry.bundled and entry.origin not in shaping}
    found = {entry.name for entry in PARTS[f"{paper}-unseen"].settings().datasets}
    assert found == others - {"australian", "crx"}  # one table under two origins


def test_each_claim_names_algorithms_that_some_config_runs():
    labels = {a.label for part in PARTS.values() for a in expand_algorithms(part.settings())}
    checks = [check for group in CLAIMS.values() for claim in group for check in claim.checks]
    wanted = {name for c in checks for name in (c.subject, c.rival)}
    assert wanted <= labels


def test_every_reading_has_scores_among_the_committed_ones():
    text = readings_page(Evidence(Path(__file__).parents[2] / "results", parts.PARTS))
    assert re.findall(r"(?m)^\|[^|]+\|[ |]+$", text) == []
    for reading in ["footnote 4", "negated items", "no cap on conditions", "LEAK"]:
        assert f"| {reading}" in text


def test_our_own_scores_keep_to_the_bounds_that_the_published_ones_break():
    study = Evidence(Path(__file__).parents[2] / "results", parts.PARTS).uci_study("uci")
    for label, name in itertools.product(parts.PAPER_LEARNERS, study.datasets):
        counts, size = counts_of(name), study.means("SIZE", label)[name]
        shares = np.array([*counts.classes.values()]) / counts.rows
        for metric, most in most_possible(size, shares).items():
            assert study.means(metric, label).get(name, 0) <= most + 1e-9


def test_a_finding_is_left_out_when_the_scores_turn_against_it():
    evidence = Evidence(Path(__file__).parents[2] / "results", parts.PARTS)
    measured, published = evidence.sides["uci"]
    swap = {"ripper": "cn2", "cn2": "ripper"}
    scores = {(m, swap.get(a, a), d): score for (m, a, d), score in measured.results.items()}
    evidence.sides["uci"] = Sides(replace(measured, results=scores), published)
    text = summary_files(evidence, judge_all(evidence))["README.md"]
    assert "2 of our findings are left out" in text
    assert "not shown to beat RIPPER" not in text
    assert "than APRIORI-C's and CN2's" not in text


def test_the_leak_changes_nothing_but_the_cut_points(full):
    usual, leaky = (ResultFolder(full[0] / name) for name in ("uci", "uci-leak"))
    X, y = rulelab.load_dataset("iris-binary")
    cuts = {str(c) for own in rulelab.Discretizer().fit(X, y).cuts_.values() for c in own}
    said = " ".join(leaky.rules("iris-binary", "apriori-sd-leak")["rule"])
    assert set() < set(re.findall(r"\d[\d.]*", said)) <= {f"{float(cut):g}" for cut in cuts}
    for name, own in leaky.manifest.datasets.items():
        assert own.folds_fingerprint == usual.manifest.datasets[name].folds_fingerprint


def test_other_seeds_count_only_while_the_first_still_scores_as_it_did(full, tmp_path):
    folder = shutil.copytree(full[0], tmp_path / "results")
    second = ResultFolder(folder / "seeds" / "prie-roccer-1").study.means("AUC", "prie")
    shutil.rmtree(folder / "seeds" / "prie-roccer-1")
    assert Evidence(folder, parts.PARTS).seeds["III"][1].means("AUC", "prie") == second
    scores = pd.read_csv(folder / "prie-roccer" / "folds.csv")
    scores.loc[0, "value"] += 0.1
    scores.to_csv(folder / "prie-roccer" / "folds.csv", index=False)
    assert list(Evidence(folder, parts.PARTS).seeds["III"]) == [0]
