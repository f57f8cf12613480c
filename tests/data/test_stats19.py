import pandas as pd
import pytest
import yaml

from rulelab.data.catalogue import MissingDataset, find_dataset
from rulelab.data.catalogue.stats19 import CLASSES, TARGET
from rulelab.errors import InputError, RulelabWarning
from rulelab.resources import DATASETS
from tests.data.downloads import datasets_command, loopback_server  # noqa: F401

CODES = yaml.safe_load((DATASETS / "stats19-codes.yaml").read_bytes())
OFFICIAL = [f"dft-road-casualty-statistics-{table}-2024.csv" for table in CODES]
SHORT = ["collisions.csv", "vehicles.csv"]


def made_up(year=2024):
    """Two collisions, listed in another order than their eight vehicles."""
    first, second = f"{year}010000001", f"{year}01E000002"
    collisions = {
        "collision_index": [second, first],
        "longitude": [-1.5, -1.6],
        "time": ["00:05", "15:30"],
        "road_surface_conditions": [4, 9],
        "speed_limit": [99, 30],
        "junction_detail": [77, 0],
    }
    vehicles = {
        "collision_index": [first] * 3 + [second] * 5,
        "vehicle_reference": [1, 2, 3, 1, 2, 3, 4, 5],
        TARGET: [0, 9, 1, 2, 3, -1, 4, 5],
        "age_of_driver": [9, 50, -1, 99, 20, 50, 21, 22],
        "vehicle_type": 9,
    }
    return [
        pd.DataFrame(dict.fromkeys(CODES[table], 1) | columns)
        for table, columns in zip(CODES, [collisions, vehicles], strict=True)
    ]


def saved(folder, tables, names=SHORT, **how):
    folder.mkdir(exist_ok=True)
    for name, table in zip(names, tables, strict=True):
        table.to_csv(folder / name, index=False, **how)
    return folder


def serve(server):
    for name, table in zip(OFFICIAL, made_up(), strict=True):
        server.files[f"/{name}"] = table.to_csv(index=False)


def test_vehicles_get_their_collision_with_codes_decoded(tmp_path):
    dataset = find_dataset("stats19", saved(tmp_path, made_up()))
    found = dataset.X.astype(object).fillna("?").to_dict("list")
    assert dataset.y.tolist() == list(CLASSES)
    assert found["hour"] == [15, 15, 0, 0, 0, 0]
    assert found["road_surface_conditions"] == ["?"] * 2 + ["frost or ice"] * 4
    assert found["speed_limit"] == [30, 30, "?", "?", "?", "?"]
    assert found["junction_detail"] == ["no junction"] * 2 + ["code 77"] * 4
    assert found["age_of_driver"] == [9, "?", 99, 20, 21, 22]
    assert found["vehicle_type"] == ["car"] * 6
    assert not {"collision_index", "vehicle_reference", "longitude", TARGET} & found.keys()
    assert set(map(str, dataset.X.dtypes)) == {"category", "float64"}
    assert "2 of 8 vehicles" in dataset.notes[0]


@pytest.mark.parametrize("names", [SHORT, OFFICIAL, ["Collisions.CSV", "Vehicles.CSV"]])
@pytest.mark.parametrize("subfolder", ["", "stats19"])
def test_either_naming_works_in_the_folder_or_below(tmp_path, names, subfolder):
    saved(tmp_path / subfolder, made_up(), names)
    assert find_dataset("stats19", tmp_path).y.tolist() == list(CLASSES)


def test_files_saved_again_by_a_spreadsheet_give_the_same_table(tmp_path):
    clean = find_dataset("stats19", saved(tmp_path / "clean", made_up()))
    tables = [table.rename(columns=lambda c: c.title().replace("_", " ")) for table in made_up()]
    tables[0]["Time"] = ["12:05:00 AM", "3:30:00 PM"]
    saved(tmp_path, tables, sep=";", encoding="utf-8-sig")
    assert find_dataset("stats19", tmp_path).task().fingerprint == clean.task().fingerprint


def test_years_are_put_end_to_end(tmp_path):
    saved(tmp_path, made_up(), OFFICIAL)
    saved(tmp_path, made_up(2023), [name.replace("2024", "2023") for name in OFFICIAL])
    assert find_dataset("stats19", tmp_path).y.tolist() == list(CLASSES) * 2


def test_vehicles_without_a_collision_are_counted(tmp_path):
    collisions, vehicles = made_up()
    with pytest.warns(RulelabWarning, match="3 vehicles without a collision"):
        dataset = find_dataset("stats19", saved(tmp_path, [collisions[:1], vehicles]))
    assert dataset.y.tolist() == list(CLASSES[2:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: table.drop(columns="road_type"), "collisions.csv lacks road_type"),
        (lambda table: table.assign(collision_index="2.02401E+12"), "listed twice"),
        (lambda table: table.assign(road_type="Slip road"), "road_type must hold codes"),
        (lambda table: table.assign(time="teatime"), "time 'teatime'"),
        (lambda _: made_up(2023)[0], "same year"),
    ],
)
def test_files_that_do_not_fit_are_refused(tmp_path, spoil, cause):
    collisions, vehicles = made_up()
    with pytest.raises(InputError, match=cause):
        find_dataset("stats19", saved(tmp_path, [spoil(collisions), vehicles]))


def test_fetch_downloads_once_and_then_works_offline(server):
    serve(server)
    assert datasets_command("fetch", "stats19").exit_code == 0
    server.stop()
    assert datasets_command("fetch", "stats19").exit_code == 0
    assert find_dataset("stats19").y.tolist() == list(CLASSES)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda server: server.files.popitem(), "404"),
        (lambda server: server.files.update({f"/{OFFICIAL[1]}": "Log in"}), "not a STATS19 table"),
        (lambda server: setattr(server, "cut_short", True), "cut short"),
        (lambda server: setattr(server, "silent", True), "no answer for 1 s"),
    ],
)
def test_a_failed_fetch_adds_no_data_set_and_can_be_repeated(server, monkeypatch, fault, cause):
    monkeypatch.setenv("RULELAB_MAX_SILENCE", "1")
    serve(server)
    fault(server)
    result = datasets_command("fetch", "stats19")
    assert result.exit_code == 2
    assert cause in result.stderr
    with pytest.raises(MissingDataset):
        find_dataset("stats19")
    serve(server)
    server.silent = server.cut_short = False
    assert datasets_command("fetch", "stats19").exit_code == 0
    assert len(find_dataset("stats19").y) == 6
