"""OpenML's suites in a config, from a server on loopback."""

import shutil

import numpy as np
import pytest

from rulelab.errors import InputError, RulelabWarning
from rulelab.experiments.config import Config
from rulelab.experiments.config.patterns import spelt_out
from rulelab.experiments.folder import ResultFolder
from rulelab.resources import cache_folder
from tests.data.downloads import loopback_server  # noqa: F401
from tests.shell import run

GUESS = "sklearn.dummy.DummyClassifier"


def arff(seed):
    rows = np.random.default_rng(seed).integers([999, 2, 3], size=(30, 3))
    header = "@relation r\n@attribute x real\n@attribute usual {0,1}\n@attribute other {0,1,2}\n"
    return f"{header}@data\n" + "".join(f"{x},{a},{b}\n" for x, a, b in rows)


@pytest.fixture(autouse=True)
def _suite(server, monkeypatch):
    monkeypatch.setattr("rulelab.data.catalogue.openml._PAUSES", (0, 0, 0))
    for id, name, target in [
        (901, "fruit", "usual"),
        (902, "nuts", "other"),
        (61, "iris", "usual"),
    ]:
        server.add_openml(id, arff(id), name=name, default_target_attribute="usual")
        server.add_task(id + 1000, id, target)
    server.add_suite(99, "OpenML-CC18", [1901, 1902, 1061])


def entries(*datasets):
    config = Config.of({"datasets": list(datasets), "algorithms": [GUESS]})
    return {entry.name: entry for _, entry in spelt_out(config, ())}


def test_the_made_up_task_is_one_that_the_openml_package_reads(server):
    from openml.tasks.functions import _create_task_from_xml

    task = _create_task_from_xml(server.files["/api/v1/xml/task/1902"])
    assert (task.dataset_id, task.target_name) == (902, "other")


@pytest.mark.parametrize(
    "entry",
    ["CC18", "cc-18", "OpenML-CC18", "openml:CC18", {"openml": "CC18"}, {"openml_suite": 99}],
)
def test_any_spelling_gives_the_tasks_and_caches_them_for_the_others(server, entry):
    found = entries(entry)
    assert [(name, e.openml, e.target) for name, e in found.items()] == [
        ("fruit", 901, "usual"),
        ("nuts", 902, "other"),
        ("iris", 61, "usual"),
    ]
    server.stop()
    assert entries("CC18", {"openml_suite": 99}) == found


def test_a_run_says_whose_folds_resumes_offline_and_repeats_without_the_suite(lab, server):
    lab.configure(datasets=["CC18"], algorithms=[GUESS], validation={"folds": 2})
    result = lab.run()
    assert "Data set 2 of 3: nuts" in result.stderr
    assert "by rulelab and not as in the OpenML task" in " ".join(result.stdout.split())
    manifest = ResultFolder(lab.out).manifest
    assert manifest.datasets["nuts"].classes == ["0", "1", "2"]
    assert [entry["openml_task"] for entry in manifest.config["datasets"]] == [1901, 1902, 1061]
    server.asked.clear()
    assert "Every cell is stored" in lab.run().stderr
    assert server.asked == []
    shutil.rmtree(cache_folder() / "openml")
    server.add_suite(99, "OpenML-CC18", [1901])
    again = run("run", lab.out, "-o", lab.path / "again", "-j", 1, "--trust")
    assert "All 12 scores equal" in again.stderr
    assert not any("study" in path or "task" in path for path in server.asked)


def test_only_the_members_that_run_are_downloaded(lab, server):
    lab.configure(datasets=["CC18"], algorithms=[GUESS])
    lab.run("--dry-run", "--datasets", "nuts")
    assert [path for path in server.asked if path.endswith(".arff")] == ["/902.arff"]


def test_a_regression_task_has_a_number_for_its_target_however_few_its_values(lab, server):
    server.add_task(7, 901, "other", (2, "Supervised Regression"))
    lab.configure(
        datasets=[{"openml_task": 7}], algorithms=["sklearn.dummy.DummyRegressor"], metrics=["MAE"]
    )
    assert "fruit: 4 folds" in lab.run("--dry-run").stdout


def test_other_entries_take_a_members_place_or_stand_beside_it():
    found = entries("CC18", {"name": "Nuts", "positive": 2}, {"openml": 901, "name": "own"}, "iri*")
    assert list(found) == ["iris-task-1061", "nuts", "own", "iris", "iris-binary"]
    assert (found["nuts"].positive, found["nuts"].target) == ("2", "other")
    assert "nuts" in entries("CC18", {"openml": 902})  # which has another target


def test_a_bundled_name_that_a_member_has_too_is_not_taken_for_it_in_silence():
    with pytest.warns(RulelabWarning, match=r"iris is rulelab's.*openml_task: 1061"):
        assert {"iris", "iris-task-1061"} < entries("CC18", "iris").keys()


def test_two_tasks_on_one_data_set_both_run_if_their_targets_differ(server):
    server.add_task(8, 901, "other")
    server.add_task(7, 901, "other")
    server.add_suite(5, "two", [1901, 7, 8])
    assert list(entries({"openml": "two"})) == ["fruit-task-1901", "fruit-task-7"]


@pytest.mark.parametrize("name", ["nuts", "N*", 902, "task-1902"])
def test_a_member_is_excluded(name):
    assert list(entries({"name": "CC18", "exclude": name})) == ["fruit", "iris"]


def test_a_bundled_suite_or_a_glob_takes_exclusions_too():
    assert list(entries({"name": "glass*", "exclude": ["*-rs"]})) == ["glass", "glass-binary"]
    left_out = entries("prie").keys() - entries({"name": "prie", "exclude": "crx, cmc"})
    assert left_out == {"crx", "cmc"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"openml_suite": 99, "exclude": "nut"}, "Did you mean 'nuts'"),
        ({"openml_suite": 99, "exclude": "*"}, "leaves no data set"),
        ({"name": "iris", "exclude": "x"}, "goes with a suite"),
        ({"name": "CC18", "target": "x"}, "takes no name, target or test"),
        ({"openml_task": 1902, "target": "usual"}, "has the target 'other'"),
        ({"suite": "CC18"}, "write a suite as"),
        ({"openml_suite": "runs"}, "is one of runs"),
        ({"openml_suite": "empty"}, "has no tasks"),
        ({"openml_suite": "login"}, "not a description of a suite"),
        ({"openml_suite": "odd"}, r"task 8, on fruit, is Clustering.*exclude: \[task-8\]"),
        ({"openml_suite": "lost"}, r"task 9 from .*404.*exclude: \[task-9\]"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(server, entry, message):
    server.add_task(8, 901, None, (5, "Clustering"))
    for id, (alias, tasks) in enumerate({"odd": [1902, 8], "lost": [1902, 9], "empty": []}.items()):
        server.add_suite(id + 1, alias, tasks)
    server.add_suite(4, "runs", [1901], of="run")
    server.files["/api/v1/xml/study/login"] = "<html>Please log in</html>"
    with pytest.raises(InputError, match=message):
        entries(entry)
    if "task-" in message:
        assert list(entries(entry | {"exclude": message[-8:-2]})) == ["nuts"]


def test_an_unknown_suite_and_a_silent_server_are_named_and_nothing_is_cached(server, monkeypatch):
    page = "<oml:error><oml:code>601</oml:code><oml:message>Study does not exist</oml:message>"
    server.faults = [(412, page)]
    with pytest.raises(InputError, match=r"suite OpenML-CC19 .*601, Study does not exist.*alias"):
        entries("OpenML-CC19")
    server.silent = True
    monkeypatch.setenv("RULELAB_MAX_SILENCE", "1")
    monkeypatch.setattr("rulelab.data.catalogue.openml._PATIENCE", 1.01)
    with pytest.raises(InputError, match=r"suite OpenML-CC18 .*no answer for 1 s"):
        entries("CC18")
    assert not list(cache_folder().rglob("*.json"))


def test_a_misspelt_name_reaches_no_server(lab, server):
    lab.configure(datasets=["irsi"], algorithms=[GUESS])
    assert "unknown data set" in lab.run(status=2).output
    assert server.asked == []
