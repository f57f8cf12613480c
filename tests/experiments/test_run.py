import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

import rulelab
from rulelab.cli import main
from rulelab.experiments.config import load_config
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.runner import run_experiment
from rulelab.learners.registry import LEARNERS
from tests.experiments.lab import TREE


def values(lab, metric):
    return pd.read_csv(lab.out / "folds.csv").query("metric == @metric")["value"].tolist()


def folds(count):
    return StratifiedKFold(count, shuffle=True, random_state=0)


def test_scores_equal_scikit_learns(lab):
    lab.configure(datasets=["wine"], algorithms=[TREE | {"max_depth": 2}])
    assert "wine" in lab.run().stdout
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    scoring = {"ACC": "accuracy", "AUC": "roc_auc_ovr_weighted"}
    X, y = rulelab.load_dataset("wine")
    expected = cross_validate(tree, X, y, cv=folds(4), scoring=scoring, return_train_score=True)
    for metric in scoring:
        assert values(lab, metric) == pytest.approx(100 * expected[f"test_{metric}"])
    lab.configure(datasets=["wine"], algorithms=[TREE | {"max_depth": 2}], measure_on="train")
    lab.run()
    assert values(lab, "ACC") == pytest.approx(100 * expected["train_ACC"])


def test_tuning_equals_nested_cross_validation(lab):
    grid = {"max_depth": [1, 2, 4]}
    tuned = TREE | {"tune": grid | {"metric": "ACC", "folds": 3}}
    lab.configure(datasets=["wine"], algorithms=[tuned])
    assert "max_depth=" in lab.run().stdout
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=folds(3))
    nested = cross_validate(
        search, *rulelab.load_dataset("wine"), cv=folds(4), return_estimator=True
    )
    assert values(lab, "ACC") == pytest.approx(100 * nested["test_score"])
    choices = [fitted.best_params_["max_depth"] for fitted in nested["estimator"]]
    assert pd.read_csv(lab.out / "tuning.csv")["value"].tolist() == choices


def test_stored_rules_and_predictions_are_those_of_a_refit(lab):
    lab.configure(datasets=["heart"], algorithms=["prie"], validation={"holdout": 0.21})
    results = run_experiment(load_config(lab.config), lab.out)
    answers, rules = results.predictions("heart", "prie"), results.rules("heart", "prie")
    X, y = rulelab.load_dataset("heart")
    test = answers["row"]
    assert len(test) == round(0.21 * len(X))
    model = rulelab.PRIE().fit(X.drop(index=test), y.drop(index=test))
    assert np.array_equal(answers[["p_absent", "p_present"]], model.predict_proba(X.loc[test]))
    assert answers["actual"].tolist() == y[test].tolist()
    assert answers["prediction"].tolist() == model.predict(X.loc[test]).tolist()
    assert rules["rule"].tolist() == [rule.body for rule in model.rules_]
    covers = model.rules_.covers(X.loc[test])
    assert rules["n_present"].tolist() == covers[y[test] == "present"].sum(axis=0).tolist()
    assert str(model.rules_) in (lab.out / "rules" / "heart.txt").read_text(encoding="utf-8")


def test_any_number_of_workers_gives_the_same_bytes(lab):
    lab.configure(
        datasets=["iris", "vote"], algorithms=[lab.probe(), TREE | {"splitter": "random"}]
    )
    lab.run("-j", 3)
    assert len(set((lab.path / "fits").read_text().split())) == 3
    assert lab.scores() == lab.fresh_scores()


def test_only_missing_cells_are_computed(lab):
    both = {"datasets": ["iris", "wine"]}
    lab.configure(**both)
    assert "8 of 8 cells would run" in lab.run("--dry-run").stdout
    assert not lab.out.exists()
    lab.run()
    whole = lab.scores()
    assert lab.fits() == 8
    lab.run("--datasets", "Wine")
    assert b"iris" not in lab.scores()
    lab.configure(**both, algorithms=[lab.probe(label="renamed"), lab.probe(depth=1)])
    assert "8 of 16 cells would run" in lab.run("--dry-run").stdout
    lab.run()
    assert lab.fits() == 8
    lab.configure(**both, metrics=["BRIER"], time_limit=60)
    lab.run()
    assert not (lab.out / "tables" / "ACC.md").exists()
    lab.configure(**both)
    lab.run()
    assert (lab.fits(), lab.scores()) == (0, whole)
    lab.run("--force")
    assert (lab.fits(), lab.scores()) == (8, whole)


def test_edited_data_is_never_answered_from_the_store(lab):
    table = pd.DataFrame({"x": np.arange(40) % 7, "y": ["a", "b"] * 20})
    lab.configure(datasets=[{"path": str(lab.path / "t.csv")}, {"path": "u.csv", "optional": True}])
    fits = []
    for separator, first in [(",", 0), (";", 0), (",", 5)]:
        table.loc[0, "x"] = first
        table.to_csv(lab.path / "t.csv", sep=separator, index=False)
        assert "not run" in lab.run().stdout
        fits.append(lab.fits())
    assert fits == [4, 0, 4]
    assert lab.manifest()["config"]["datasets"][0] == {"path": "t.csv"}


def test_run_json_repeats_the_run(lab):
    lab.configure(algorithms=[TREE | {"grid": {"max_depth": [1, None]}}], validation={"seed": 5})
    lab.run()
    assert str(lab.path) not in (lab.out / "run.json").read_text()
    lab.configure(**lab.manifest()["config"])
    assert lab.fresh_scores() == lab.scores()


def test_a_folder_without_its_store_opens_and_reruns(lab):
    lab.run()
    before = lab.scores()
    (lab.out / "cells.sqlite").unlink()
    assert CliRunner().invoke(main, ["compare", str(lab.out)]).exit_code == 0
    assert ResultFolder(lab.out).predictions("iris", "probe").empty
    assert not (lab.out / "cells.sqlite").exists()
    lab.run()
    assert lab.scores() == before


def test_a_run_stops_before_it_replaces_scores_that_are_stored_nowhere_else(lab):
    lab.configure(datasets=["iris", "wine"], validation={"folds": 2})
    lab.run()
    copy = shutil.copytree(lab.out, lab.path / "copy", ignore=shutil.ignore_patterns("*.sqlite"))
    assert "loses" not in lab.run("--datasets", "iris").stderr
    said = lab.run("--datasets", "iris", "-o", copy, status=2).stderr
    assert "loses its scores for wine" in said
    assert not (copy / "cells.sqlite").exists()
    lab.run("--datasets", "iris", "-o", copy, "--force")
    assert b"wine" not in (copy / "folds.csv").read_bytes()


def test_a_report_goes_when_its_run_is_replaced(lab):
    lab.run()
    ResultFolder(lab.out).write({"report.html": "of four folds"})
    lab.run()
    assert (lab.out / "report.html").exists()
    lab.configure(validation={"folds": 2})
    lab.run()
    assert not (lab.out / "report.html").exists()


def test_a_folder_of_format_1_opens(lab):
    shutil.copytree(Path(__file__).parent / "format-1", lab.out)
    results = ResultFolder(lab.out)
    answers = results.predictions("iris", "1r")
    accuracy = 100 * (answers["actual"] == answers["prediction"]).mean()
    assert results.scores["value"].tolist() == pytest.approx([accuracy])
    assert len(results.rules("iris", "1r")) == 3
    lab.run()
    manifest = lab.out / "run.json"
    manifest.write_text(manifest.read_text().replace('"format": 3', '"format": 4'))
    with pytest.raises(rulelab.InputError, match="Upgrade"):
        ResultFolder(lab.out).cells("iris", "probe")


def test_the_starter_config_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [["init"], ["init"], ["run", "experiment.yaml", "--datasets", "iris"]]
    assert [CliRunner().invoke(main, command).exit_code for command in commands] == [0, 2, 0]
    assert (tmp_path / "results" / "experiment" / "tables" / "summary.tex").exists()


def test_algorithms_lists_parameters_and_defaults():
    listed = CliRunner().invoke(main, ["algorithms"]).stdout
    assert [line.split(":")[0] for line in listed.splitlines() if line[:1].strip()] == [*LEARNERS]
    assert "optimism: 0.5" in listed


def test_tables_name_the_convention_and_a_list_is_measured_by_the_rows_taken(lab):
    settings = {"algorithms": ["ripper"], "metrics": ["COV", "SIZE"]}
    lab.configure(**settings, rule_cover="Body")
    assert "counts every row" in " ".join(lab.run("-o", lab.path / "body").stdout.split())
    lab.configure(**settings)
    lab.run()
    assert "rule_cover: taken" in (lab.out / "tables" / "COV.md").read_text(encoding="utf-8")
    assert "rule_cover" not in (lab.out / "tables" / "SIZE.md").read_text(encoding="utf-8")
    scores = pd.read_csv(lab.out / "folds.csv").pivot(
        index="fold", columns="metric", values="value"
    )
    assert list(scores["COV"] * scores["SIZE"]) == pytest.approx([1] * 4)
