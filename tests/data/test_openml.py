import hashlib
import json
import os
import shutil

import pytest

import rulelab
from rulelab.data.catalogue import CATALOGUE, MissingDataset
from rulelab.data.catalogue.openml import openml_dataset
from rulelab.errors import InputError
from rulelab.resources import cache_folder
from tests.data.downloads import Server, datasets_command, loopback_server  # noqa: F401

ARFF = """@relation made-up
@attribute serial numeric
@attribute weight numeric
@attribute colour {grün,red}
@attribute answer numeric
@attribute ripe {TRUE,FALSE}
@data
7,200,grün,0,FALSE
9,255,red,1,TRUE
8,?,red,1,TRUE
"""
MARKS = {
    "default_target_attribute": "ripe",
    "row_id_attribute": "serial",
    "ignore_attribute": "answer",
}


def cached_files():
    return {path: path.read_bytes() for path in cache_folder().rglob("*") if path.is_file()}


def made_up_covtype(classes):
    names = [f"Measure{n}" for n in range(10)] + [f"Wilderness_Area{n}" for n in range(4)]
    names += [f"Soil_Type{n}" for n in range(40)]
    header = "".join(f"@attribute {name} numeric\n" for name in names)
    rows = "".join(f"{row % 2}," * 54 + f"{label}\n" for row, label in enumerate(classes))
    return f"@relation c\n{header}@attribute class {{1,2,3,4,5,6,7}}\n@data\n{rows}"


def test_values_and_labels_arrive_intact_from_the_arff_file(server, caplog):
    server.add_openml(5, ARFF, **MARKS)
    dataset = openml_dataset(5)
    assert (dataset.name, list(dataset.X)) == ("set5", ["weight", "colour"])
    assert (dataset.X["weight"] * 2).tolist()[:2] == [400, 510]
    assert dataset.X["colour"].tolist() == ["grün", "red", "red"]
    assert dataset.y.tolist() == ["FALSE", "TRUE", "TRUE"]
    assert "serial, answer" in dataset.notes[-1]
    assert server.asked == ["/api/v1/xml/data/5", "/5.arff"]
    assert "uncompressed" not in caplog.text


def test_the_cache_serves_without_a_request_and_survives_failures(server):
    server.add_openml(5, ARFF, **MARKS)
    fingerprint, files = openml_dataset(5).task().fingerprint, cached_files()
    assert (openml_dataset(5).task().fingerprint, len(server.asked)) == (fingerprint, 2)
    server.stop()
    with pytest.raises(InputError, match=r"data set 6 from .*: no connection"):
        openml_dataset(6)
    assert (openml_dataset(5).task().fingerprint, cached_files()) == (fingerprint, files)


@pytest.mark.parametrize("host", ["127.0.0.1", "default"])
def test_a_copy_from_an_unknown_server_is_used_only_once_it_is_moved(server, host):
    folder = cache_folder() / "openml" / host / "5"
    folder.mkdir(parents=True)
    (folder / "dataset.arff").write_bytes(ARFF.encode())
    digest = hashlib.sha256(ARFF.encode()).hexdigest()
    about = {"format": 1, "name": "fruit", "target": "ripe", "ignored": [], "sha256": digest}
    (folder / "description.json").write_text(json.dumps(about))
    server.stop()
    with pytest.raises(InputError, match=f"{host}/5 came from this server") as raised:
        openml_dataset(5)
    shutil.move(folder, str(raised.value).partition("move it to ")[2])
    assert openml_dataset(5).name == "fruit"


@pytest.fixture
def other():
    other = Server()
    yield other
    other.stop()


@pytest.fixture
def settings(server, monkeypatch):
    """The openml package's own, which name `server` and its key."""
    import openml

    monkeypatch.setattr(openml.config, "server", f"{server.url}/api/v1/xml")
    monkeypatch.setattr(openml.config, "apikey", "made-up")
    monkeypatch.delenv("RULELAB_OPENML_SERVER")
    return openml.config


@pytest.mark.parametrize("way", ["description", "redirect"])
def test_the_key_goes_to_its_server_alone(server, other, settings, way):
    other.add_openml(5, ARFF)
    where = {"url": f"{other.url}/5.arff"} if way == "description" else {}
    server.add_openml(5, ARFF, **MARKS, **where)
    server.moved["/5.arff"] = f"{other.url}/5.arff"
    assert len(openml_dataset(5).y) == 3
    assert other.asked == ["/5.arff"]
    assert {path.partition("?")[2] for path in server.asked} == {"api_key=made-up"}


def test_the_key_follows_a_redirect_within_its_server(server, settings):
    server.add_openml(5, ARFF, **MARKS, url=f"{server.url}/old")
    server.moved["/old"] = "/5.arff"
    openml_dataset(5)
    assert server.asked[-1] == "/5.arff?api_key=made-up"


@pytest.mark.parametrize("is_openmls_setting", [False, True])
def test_each_server_has_its_own_cache(server, other, settings, monkeypatch, is_openmls_setting):
    server.add_openml(5, ARFF, **MARKS, name="first")
    other.add_openml(5, ARFF, **MARKS, name="by path")
    other.files["/test/data/5"] = other.files["/api/v1/xml/data/5"]
    other.add_openml(5, ARFF, **MARKS, name="by port")

    def name_at(address):
        if is_openmls_setting:
            settings.server = address
        else:
            monkeypatch.setenv("RULELAB_OPENML_SERVER", address)
        return openml_dataset(5).name

    addresses = [f"{server.url}/api/v1/xml", f"{other.url}/api/v1/xml", f"{other.url}/test"]
    assert [*map(name_at, addresses)] == ["first", "by port", "by path"]
    assert (name_at(addresses[0] + "/"), len(server.asked)) == ("first", 2)


def test_a_damaged_cached_file_is_downloaded_again(server):
    server.add_openml(5, ARFF, **MARKS)
    openml_dataset(5)
    next(cache_folder().rglob("dataset.arff")).write_bytes(ARFF.replace("200", "2").encode())
    assert openml_dataset(5).X["weight"][0] == 200


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("rulelab.data.catalogue.openml._PAUSES", (0, 0, 0))


def error_page(code, message):
    return 412, f"<oml:error><oml:code>{code}</oml:code><oml:message>{message}</oml:message>"


def test_a_server_that_never_answers_is_given_up_after_a_second_try(server, monkeypatch):
    server.silent = True
    monkeypatch.setenv("RULELAB_MAX_SILENCE", "1")
    with pytest.raises(InputError, match="no answer for 1 s"):
        openml_dataset(5)
    assert len(server.asked) == 2


def test_a_slow_or_failing_server_is_asked_again(server, monkeypatch):
    monkeypatch.setenv("RULELAB_MAX_SILENCE", "1")
    server.add_openml(5, ARFF, **MARKS)
    server.faults = [(503, "Busy"), error_page(107, "Database error"), None, (), (502, "")]
    assert len(openml_dataset(5).y) == 3
    assert server.asked == ["/api/v1/xml/data/5"] * 4 + ["/5.arff"] * 2
    server.faults = [(503, "Busy")] * 9
    with pytest.raises(InputError, match="HTTP status 503"):
        openml_dataset(6)
    assert len(server.faults) == 5


def test_a_refusal_or_no_connection_is_not_tried_again(server, monkeypatch):
    monkeypatch.setattr("rulelab.data.catalogue.openml._PAUSES", ["would fail, if slept"])
    server.faults = [error_page(111, "Unknown dataset")]
    with pytest.raises(InputError, match="error 111, Unknown dataset"):
        openml_dataset(5)
    server.stop()
    with pytest.raises(InputError, match="no connection"):
        openml_dataset(5)


def test_a_deactivated_data_set_is_warned_of_from_the_cache_too(server):
    server.add_openml(5, ARFF, status="deactivated", **MARKS)
    for _ in range(2):
        with pytest.warns(rulelab.RulelabWarning, match="data set 5 is deactivated"):
            openml_dataset(5)
    assert len(server.asked) == 2


def test_a_file_that_is_not_utf_8_is_read_as_any_other_file(server):
    server.add_openml(5, ARFF.encode("cp1252"), **MARKS)
    with pytest.warns(rulelab.RulelabWarning, match="not UTF-8"):
        assert openml_dataset(5).X["colour"][0] == "grün"


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("/5.arff", ARFF.replace("200", "201"), "Checksum"),
        ("/api/v1/xml/data/5", "<html>Please log in</html>", "data set 5"),
    ],
)
def test_a_wrong_answer_is_refused_and_not_cached(server, path, content, cause):
    server.add_openml(5, ARFF, **MARKS)
    server.files[path] = content
    with pytest.raises(InputError, match=f"cannot download .*{cause}"):
        openml_dataset(5)
    assert cached_files() == {}


@pytest.mark.parametrize("marks", [{}, {"default_target_attribute": "ripe,colour"}])
def test_without_one_default_target_it_must_be_named(server, marks):
    server.add_openml(5, ARFF, **marks)
    with pytest.raises(InputError, match="set `target`"):
        openml_dataset(5)
    assert openml_dataset(5, "colour", "red").y.tolist() == ["grün", "red", "red"]


def test_the_callers_own_openml_settings_are_kept_and_not_sent_elsewhere(server, monkeypatch):
    import openml
    import requests

    def settings():
        return openml.config.get_config_as_dict(), dict(os.environ), requests.Session.get

    monkeypatch.setattr(openml.config, "apikey", "made-up")
    before = settings()
    with pytest.raises(InputError, match="HTTP status 404"):
        openml_dataset(5)
    assert (settings(), server.asked) == (before, ["/api/v1/xml/data/5"])


def test_fetch_applies_the_recipe_and_the_set_then_loads_offline(server):
    counts = CATALOGUE["covtype"].counts.classes
    classes = [label for label, rows in counts.items() for _ in range(rows)]
    server.add_openml(1596, made_up_covtype([*classes, "1", "2"]), default_target_attribute="class")
    assert datasets_command("fetch", "covtype").exit_code == 0
    server.stop()
    assert datasets_command("fetch", "covtype").exit_code == 0
    X, y = rulelab.load_dataset("covtype")
    assert (y.name, y.tolist()) == ("Cover_Type", classes)
    assert X.select_dtypes("category").shape == (5000, 44)


def test_fetch_refuses_data_with_other_counts(server):
    server.add_openml(1596, made_up_covtype("112"), default_target_attribute="class")
    result = datasets_command("fetch", "covtype")
    assert result.exit_code == 2
    assert "3 rows (1: 2, 2: 1)" in result.stderr
    with pytest.raises(MissingDataset):
        rulelab.load_dataset("covtype")
