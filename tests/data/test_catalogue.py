import gzip
import json
import os

import pandas as pd
import pytest
import yaml

import rulelab
from rulelab.data.catalogue import CATALOGUE, MissingDataset, find_dataset
from rulelab.data.catalogue.entries import Recipe
from rulelab.errors import InputError, RulelabWarning
from rulelab.resources import DATASETS, cache_folder
from tests.data.downloads import datasets_command, loopback_server  # noqa: F401

BUNDLED = [name for name, entry in CATALOGUE.items() if entry.bundled]


def folder_with(folder, name, text):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_data_is_what_the_catalogue_says(name):
    entry, dataset = CATALOGUE[name], find_dataset(name)
    kinds = [str(dtype) for dtype in dataset.X.dtypes]
    assert dataset.task().fingerprint == entry.fingerprint
    assert kinds.count("category") == entry.counts.nominal
    assert kinds.count("float64") == entry.counts.numeric == len(kinds) - entry.counts.nominal
    assert dataset.y.value_counts(dropna=False).to_dict() == entry.counts.classes
    assert (dataset.y.name, dataset.y.dtype) == (entry.target, "str")


def test_every_file_has_an_entry_and_both_papers_are_covered():
    assert sorted(DATASETS.glob("*.csv.gz")) == sorted(DATASETS / f"{n}.csv.gz" for n in BUNDLED)
    assert sum("apriori-sd" in entry.printed_as for entry in CATALOGUE.values()) == 23
    unbundled = "breast-wpbc covtype mutagen mutagen-f page-blocks stats19"
    assert sorted(CATALOGUE.keys() - BUNDLED) == unbundled.split()


def test_the_decimal_points_that_public_copies_lose_are_there():
    australian, _ = rulelab.load_dataset("australian")
    assert australian.loc[0, ["A2", "A3", "A7"]].tolist() == [22.08, 11.46, 1.585]
    assert australian["A2"].max() == 80.25
    assert rulelab.load_dataset("heart")[0]["oldpeak"].max() == 6.2


def test_waveform_follows_its_definition():
    X, y = rulelab.load_dataset("waveform")
    peaks = X.groupby(y)[["x7", "x11", "x15"]].mean().round().to_numpy().tolist()
    assert peaks == [[3, 2, 3], [4, 4, 1], [1, 4, 4]]
    assert X["x1"].std() == pytest.approx(1, abs=0.05)


def test_changing_a_loaded_table_does_not_change_the_next_load():
    X, _ = rulelab.load_dataset("iris")
    X.iloc[0, 0] = -1
    assert rulelab.load_dataset("iris")[0].iloc[0, 0] == 5.1


def test_writing_a_bundled_set_again_gives_the_same_content_and_no_timestamp(tmp_path):
    entry = CATALOGUE["hepatitis"]
    entry.write(tmp_path, *rulelab.load_dataset(entry.name))
    written, bundled = entry.path(tmp_path).read_bytes(), entry.path(DATASETS).read_bytes()
    assert gzip.decompress(written) == gzip.decompress(bundled)
    assert written[3:8] == bytes(5)  # gzip's flags and time


def test_recipe_steps_and_a_second_pass():
    X = pd.DataFrame({"id": range(7), "code1": [1.0, 2, None, 1, 2, 1, 1], "size": range(7)})
    y = pd.Series(["a", "b", "a", "c", None, "d", "a"])
    recipe = Recipe(6, ["id"], True, ["c"], {"ab": ["a", "b"]}, "ab", ["code*"])
    for _ in range(2):
        X, y = recipe.apply(X, y)
        assert X.to_dict("list") == {"code1": ["1", "2", "1"], "size": [0, 1, 5]}
        assert y.tolist() == ["ab", "ab", "rest"]


def test_lookup_order_is_bundled_folders_environment_cache(tmp_path, monkeypatch):
    def first_class(*folders):
        with pytest.warns(RulelabWarning, match="but the paper's has 5473 rows"):
            return rulelab.load_dataset("page-blocks", folders)[1][0]

    a, b, c = (folder_with(tmp_path / n, "page-blocks.csv", f"x,class\n1,{n}\n") for n in "abc")
    cached = pd.DataFrame({"x": [1.0]}), pd.Series(["cache"])
    CATALOGUE["page-blocks"].write(cache_folder() / "datasets", *cached)
    assert rulelab.load_dataset("page-blocks", tmp_path)[1][0] == "cache"
    monkeypatch.setenv("RULELAB_DATA", os.pathsep.join(map(str, [tmp_path, c, a])))
    assert [first_class(), first_class(b, a), first_class(tmp_path, a)] == ["c", "b", "a"]
    folder_with(a, "iris.csv", "x,class\n1,a\n")
    assert len(rulelab.load_dataset("iris", a)[1]) == 150


@pytest.mark.filterwarnings("ignore:covtype.csv has")
def test_an_original_in_a_data_folder_gets_its_recipe_and_target(tmp_path):
    text = "Cover_Type,Slope,Soil_Type1\n" + "1,3,0\n2,5,1\n" * 3000
    dataset = find_dataset("covtype", folder_with(tmp_path, "covtype.csv", text))
    assert dataset.y.tolist() == ["1", "2"] * 2500
    assert dataset.X["Soil_Type1"].cat.categories.tolist() == ["0", "1"]
    assert "but the paper's has" in dataset.notes[-1]


@pytest.mark.parametrize("name", ["mutagen", "churn"])
def test_any_file_in_a_data_folder_works_by_name(tmp_path, name):
    folder_with(tmp_path, f"{name.title()}.CSV", "age;left\n30;no\n41;yes\n")
    dataset = find_dataset(name, str(tmp_path))
    assert (dataset.name, dataset.X["age"].tolist()) == (name, [30, 41])
    assert dataset.y.tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("covtype", "rulelab datasets fetch covtype"),
        ("stats19", "rulelab datasets fetch stats19"),
        ("mutagen", "--data-dir with a folder that holds mutagen.arff"),
        ("germna", "Did you mean 'german'"),
    ],
)
def test_a_missing_set_says_how_to_add_it_and_asks_no_server(server, name, advice):
    with pytest.raises(MissingDataset, match=advice):
        find_dataset(name)
    assert server.asked == []


def test_a_mistyped_data_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="nowhere is not a folder"):
        find_dataset("covtype", [tmp_path / "nowhere"])


def test_the_listing_says_where_each_set_is(tmp_path):
    folder_with(tmp_path, "churn.csv", "x,class\n1,a\n")
    listed = json.loads(datasets_command("--data-dir", tmp_path, "--format", "json").stdout)
    rows = {row.pop("name"): list(row.values()) for row in listed}
    assert rows["german"] == [1000, 13, 7, 2, "apriori-sd prie", "bundled"]
    assert [rows["covtype"][-1], rows["churn"][-1]] == ["missing", str(tmp_path / "churn.csv")]
    assert "rulelab datasets fetch covtype" in datasets_command().stdout


def test_show_gives_credit_and_recipe():
    shown = yaml.safe_load(datasets_command("show", "vehicle-binary").stdout)["vehicle-binary"]
    assert "Turing Institute" in shown["credit"]
    assert (shown["recipe"], shown["counts"]["nominal"]) == ({"one_against_rest": "van"}, 0)


@pytest.mark.parametrize("name", ["mutagen", "covtyp"])
def test_fetch_refuses_a_bad_name_before_any_download(server, name):
    result = datasets_command("fetch", "page-blocks", name)
    assert (result.exit_code, server.asked) == (2, [])
    assert name in result.stderr


def test_fetching_a_bundled_set_downloads_nothing(server):
    assert (datasets_command("fetch", "iris").exit_code, server.asked) == (0, [])
