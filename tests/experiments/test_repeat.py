import json
import shutil
import sys
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from rulelab.cli import main
from rulelab.data.catalogue import SUITES
from rulelab.experiments.config import Config, load_config
from rulelab.experiments.config.patterns import spelt_out
from rulelab.experiments.execution.plan import plan_experiment
from rulelab.experiments.plugins import versions
from rulelab.experiments.results.repeat import (
    CONFIG,
    REQUIREMENTS,
    repeat_files,
    warn_of_other_versions,
)
from tests.experiments.lab import TREE

TABLE = pd.DataFrame({"x": [n % 7 for n in range(40)], "y": ["a", "b"] * 20})
LEARNER = """
import tabulate, yaml
from sklearn.tree import DecisionTreeClassifier
from parts.depth import DEPTH

class Stump:
    def fit(self, X, y):
        self.tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit(X, y)
    def predict(self, X):
        return self.tree.predict(X)
"""
MEASURE = "import rulelab\nrows = rulelab.measure(higher_is_better=True)(lambda fold: len(fold.X))"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, ["run", *map(str, arguments), "-j", "1", "--trust"])
    assert result.exit_code == status, result.output
    return " ".join(result.stderr.split())


def test_a_published_folder_repeats_elsewhere(lab, tmp_path_factory, monkeypatch):
    for name in ("parts", "data"):
        (lab.path / name).mkdir()
    (lab.path / "stump.py").write_text(LEARNER)
    (lab.path / "parts" / "depth.py").write_text("DEPTH = 2")
    (lab.path / "counting.py").write_text(MEASURE)
    TABLE.to_csv(lab.path / "data" / "t.csv", index=False)
    asked = ["ACC", "TIME", "counting.rows"]
    lab.configure(datasets=["iris", "data/*.csv"], algorithms=["stump.Stump"], metrics=asked)
    lab.run()
    pins = (lab.out / "repeat" / "requirements.txt").read_text().splitlines()
    assert {f"{name}=={metadata.version(name)}" for name in ("pyyaml", "llvmlite")} <= set(pins)
    assert not any(line.startswith("rulelab") for line in pins)

    monkeypatch.chdir(tmp_path_factory.mktemp("reader"))
    assert "All 16 scores equal" in run(lab.out, "-o", "from-beside")
    shutil.copytree(lab.out, "paper", ignore=shutil.ignore_patterns("*.sqlite"))
    (lab.path / "stump.py").unlink()
    assert "data/t.csv, and a result folder holds no data" in run("paper", status=2)
    said = run("paper", "--data-dir", lab.path / "data")
    assert "All 16 scores equal" in said
    assert "pip install" not in said
    assert Path("results/exp-repeat/repeat/parts/depth.py").read_text() == "DEPTH = 2"
    assert not Path("paper/cells.sqlite").exists()

    TABLE[:32].to_csv("t.csv", index=False)
    Path("paper/repeat/requirements.txt").write_text("numpy==1.0\nabsent-package==2")
    said = run("paper", "--data-dir", ".")
    assert "absent-package 2 (none here)" in said
    assert "those of stump.Stump on t. The data is not the original's: t." in said


def test_a_folder_without_its_repeat_files_repeats_from_run_json(lab):
    lab.configure(algorithms=["ripper"])
    lab.run()
    shutil.rmtree(lab.out / "repeat")
    assert "All 8 scores equal" in run(lab.out, "-o", lab.path / "again")
    assert "holds no run.json" in run(lab.path, status=2)


def test_files_of_one_name_stay_apart_and_no_folder_of_the_machine_is_told(lab, monkeypatch):
    for name, rows in ("a", 40), ("b", 32):
        (lab.path / "data" / name).mkdir(parents=True)
        TABLE[:rows].to_csv(lab.path / "data" / name / "t.csv", index=False)
    lab.configure(datasets=[str(lab.path / "data/*/t.csv")], algorithms=[TREE])
    lab.run()
    published = [path for path in lab.out.rglob("*.*") if path.suffix != ".sqlite"]
    assert not any(lab.path.name.encode() in path.read_bytes() for path in published)
    monkeypatch.chdir(lab.path)
    assert "All 16 scores equal" in run("out", "--data-dir", "data")
    said = run("results/exp-repeat", "--data-dir", "data", "--datasets", "a/t.csv")
    assert "Wrote results/exp-repeat-repeat All 8 scores equal" in said
    assert "The original has 8 more" in said


def test_a_folder_from_before_rule_cover_repeats_as_it_counted(lab):
    lab.configure(algorithms=["ripper"], metrics=["SUP"], rule_cover="body")
    lab.run()
    shutil.rmtree(lab.out / "repeat")
    manifest = lab.manifest()
    del manifest["config"]["rule_cover"]
    (lab.out / "run.json").write_text(json.dumps(manifest))
    assert "All 4 scores equal" in run(lab.out, "-o", lab.path / "again")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package where an installer would, with its requirements and any other records."""
    (site := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(versions, "_distributions", lambda: {"ours": ["ours"]})

    def install(name, *requirements, **records):
        (info := site / f"{name}-1.dist-info").mkdir()
        lines = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {r}" for r in requirements)]
        for record, text in ({"METADATA": "\n".join(lines)} | records).items():
            (info / record).write_text(text)
        (site / f"{name}.py").write_text("from sklearn.dummy import DummyClassifier as Learner")
        return site / f"{name}.py"

    yield install
    sys.modules.pop("ours", None)


def ours():
    return plan_experiment(Config.of({"datasets": "iris", "algorithms": "ours.Learner"}))


@pytest.mark.parametrize("origin", ["archive_info", "dir_info", "vcs_info"])
def test_a_private_package_is_not_sought_in_the_registry_nor_known_by_its_number(install, origin):
    source = install("ours", "public", **{"direct_url.json": json.dumps({origin: {}})})
    install("public")
    lines = repeat_files(plan := ours())[REQUIREMENTS].splitlines()
    assert [line for line in lines if "ours" in line or "public" in line] == [
        "# ours==1 was not installed from a registry",
        "public==1",
    ]
    source.write_text(source.read_text() + "  # built again")
    assert ours().codes != plan.codes


@pytest.mark.filterwarnings("error::rulelab.errors.RulelabWarning")
def test_requirements_with_markers_are_pinned_with_them(install, tmp_path):
    here, elsewhere = 'python_version >= "3"', 'python_version < "3"'
    install("ours", f"x_here; {here}", f"x_not; {elsewhere}", "x_big[on]", "x_off; extra == 'on'")
    install("x_big", "x_on; extra == 'on'", f"x_big; {here}")
    for name in ("x_here", "x_not", "x_on", "x_off"):
        install(name)
    text = repeat_files(ours())[REQUIREMENTS]
    pins = [line for line in text.splitlines() if line.startswith("x-")]
    assert pins == ["x-big==1", f"x-here==1 ; {here}", "x-on==1"]
    (tmp_path / "repeat").mkdir()
    (tmp_path / REQUIREMENTS).write_text(f"{text}absent==1 ; {elsewhere}")
    warn_of_other_versions(tmp_path)


def test_the_written_config_reads_back_the_same(lab):
    awkward = [
        "1e-4",
        "007",
        "null",
        "yes",
        "a: b",
        "é #",
        "",
        1e-05,
        1e22,
        float("inf"),
        None,
        True,
    ]
    entry = lab.probe(label="no", depth={"values": awkward})
    config = Config.of({"datasets": "iris", "algorithms": [entry], "train_size": 0.5}, lab.config)
    plan = plan_experiment(config)
    lab.config.write_text(repeat_files(plan)[CONFIG], encoding="utf-8")
    assert load_config(lab.config).resolved() == plan.config.resolved()


def entries(lab, *datasets):
    config = Config.of({"datasets": list(datasets), "algorithms": "prie"}, lab.config)
    return [entry for _, entry in spelt_out(config, ())]


def test_suites_and_name_patterns(lab):
    found = entries(lab, "Two_Class", {"name": "german", "positive": "bad"}, "bundled")
    assert sorted(entry.name for entry in found) == sorted(SUITES["bundled"])
    assert (found[29].name, found[29].positive) == ("german", "bad")
    assert [len(SUITES[name]) for name in ("two-class", "apriori-sd")] == [30, 21]
    assert [entry.name for entry in entries(lab, "breast*")] == ["breast", "breast-w"]


def test_file_patterns(lab):
    for name in ("a/t.csv", "b/t.csv", "b/u.csv", "b/~$u.csv", "b/.u.csv", "odd[1].csv"):
        (lab.path / name).parent.mkdir(exist_ok=True)
        (lab.path / name).touch()
    found = entries(lab, {"path": "[ab]/**/*.csv", "target": "y"}, "odd[1].csv")
    assert [(entry.path, entry.name, entry.target) for entry in found] == [
        ("a/t.csv", "a/t.csv", "y"),
        ("b/t.csv", "b/t.csv", "y"),
        ("b/u.csv", None, "y"),
        ("odd[1].csv", None, None),
    ]
    assert len(entries(lab, str(lab.path / "b" / "*"))) == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("*.arff", "no file matches"),
        ("zz*", "no data set's name matches"),
        ({"path": "*.py", "name": "one"}, "takes no name"),
    ],
)
def test_refused_patterns(lab, entry, message):
    with pytest.raises(ValueError, match=message):
        entries(lab, entry)


def test_a_score_that_the_original_lacks_is_no_disagreement_but_a_lost_one_is(lab):
    lab.trouble("assert len(X) % 2")  # two of the four training folds
    lab.run(status=1)
    lab.trouble("")
    said = run(lab.out, "-o", lab.path / "mended")
    assert "All 4 scores equal the original's. The repeat has 4 that are empty" in said
    lab.trouble("assert len(X) % 2")
    assert "4 of 8 scores differ" in run(lab.path / "mended", "-o", lab.path / "again", status=1)
