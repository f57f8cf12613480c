"""No code that a result folder names runs without --trust, or a yes at the terminal."""

import json
import os
import pty
import shutil
import sys

import pytest

from rulelab.cli import main
from rulelab.experiments.folder import ResultFolder
from tests.experiments.lab import Lab
from tests.shell import run

THEIRS = """
from pathlib import Path

import rulelab
from sklearn.dummy import DummyClassifier as Learner

Path(__file__).with_name("ran").touch()
rows = rulelab.measure(higher_is_better=True)(lambda fold: len(fold.X))
"""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("author"))
    (lab.path / "theirs.py").write_text(THEIRS)
    lab.configure(algorithms=["theirs.Learner", "cart"], metrics=["AUC", "theirs.rows"])
    lab.run()
    return lab.out


@pytest.fixture
def paper(published, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(published, tmp_path / "paper")


def has_run(paper):
    return any(paper.rglob("ran"))


def configure(paper, **settings):
    usual = {"name": "x", "datasets": "iris", "algorithms": "cart"}
    (paper / "repeat/config.yaml").write_text(json.dumps(usual | settings))


@pytest.mark.parametrize("more", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("cwd", "name"),
    [
        (".", "paper"),
        (".", "paper/run.json"),
        (".", "paper/repeat/config.yaml"),
        (".", "link.yaml"),
        ("paper", "."),
        ("paper/repeat", "config.yaml"),
    ],
)
def test_no_way_of_naming_a_folder_runs_its_code(paper, monkeypatch, cwd, name, more):
    (paper.parent / "link.yaml").symlink_to(paper / "repeat/config.yaml")
    monkeypatch.chdir(cwd)
    before = set(paper.parent.rglob("*"))
    said = run("run", name, *more, code=2).stderr
    assert all(word in said for word in ("theirs.Learner", "theirs.py", "--trust"))
    assert set(paper.parent.rglob("*")) == before
    run("run", name, "--dry-run", "--trust")
    assert has_run(paper)


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithms": "sklearn.dummy.DummyClassifier"},
        {"metrics": "theirs.rows"},
        {"metrics": "TRAIN_theirs.rows"},
        {"algorithms": {"name": "prie", "tune": {"optimism": [0, 1], "metric": "theirs.rows"}}},
        {"algorithms": {"name": "prie", "optimism": "theirs.Learner", "nested": "optimism"}},
    ],
)
def test_an_import_path_counts_wherever_it_stands(paper, settings):
    configure(paper, **settings)
    assert "--trust" in run("run", paper, "--dry-run", code=2).stderr
    assert not has_run(paper)


def test_built_in_learners_and_measures_need_no_trust(paper):
    configure(paper, algorithms=["CART", "Apriori_SD"], metrics=["AUC", "f1_macro"])
    run("run", paper, "--dry-run")
    assert not has_run(paper)


def test_reading_a_folder_runs_nothing(paper):
    run("compare", paper, "--metric", "ROWS")
    run("report", paper)
    assert len(ResultFolder(paper).predictions("iris", "theirs.Learner")) == 150
    assert not has_run(paper)


@pytest.mark.parametrize(("answer", "is_yes"), [("y", True), ("n", False), ("", False)])
def test_a_terminal_is_asked(paper, monkeypatch, answer, is_yes):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "w") as typing, os.fdopen(terminal) as stdin:
        print(answer, file=typing, flush=True)
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(SystemExit) as ended:
            main(["run", "paper", "--dry-run"])
    assert (ended.value.code, has_run(paper)) == (0 if is_yes else 2, is_yes)
