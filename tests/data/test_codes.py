"""Postcodes and the like are labels, and no quantity is."""

import warnings

import numpy as np
import pandas as pd
import pytest

from rulelab.data.files import ReadOptions, read_dataset
from rulelab.data.files.roles import read_with_roles
from rulelab.data.table import Table
from rulelab.errors import RulelabWarning

ZIPS = [94103, 10001, 60614, 73301] * 5
CODES = (
    "zip Zip ZIP_CODE zipcode zip5 BorrZip billing_postal_code postcode PLZ código_postal NAICS "
    "naics2017 primary_sic MCC merchant_category_code county_fips FranchiseCode industry_code "
    "branch_no StoreNumber Store product_id"
)
QUANTITIES = (
    "zip_distance distance_to_zip median_income_zip n_zip zipper unzip lines_of_code code_length "
    "education_num education_code severity_code number_of_stores stores store_size branch_count "
    "years_at_postcode music basic area state 距离zip"
)


@pytest.mark.parametrize("name", CODES.split())
def test_whole_numbers_under_a_codes_name_are_labels(name):
    with pytest.warns(RulelabWarning, match="codes"):
        column = Table.of(pd.DataFrame({name: [*ZIPS, np.nan]})).columns[name]
    assert column.values == ("10001", "60614", "73301", "94103")
    assert column.codes[-1] == -1


def test_no_quantity_becomes_labels():
    X = pd.DataFrame(dict.fromkeys(QUANTITIES.split(), ZIPS))
    X = X.assign(mcc=np.arange(20) / 20, sic=np.arange(20) * 5, zip=[0, 1] * 10)
    assert set(Table.of(X).schema.values()) == {"numeric"}


@pytest.mark.parametrize("form", ["int", "float", "parquet"])
def test_a_file_gives_the_same_labels_however_it_writes_them(tmp_path, form):
    frame = pd.DataFrame({"zip": ZIPS, "y": ["a", "b"] * 10})
    if form == "parquet":
        frame.to_parquet(path := tmp_path / "t.parquet")
    else:
        frame.astype({"zip": form}).to_csv(path := tmp_path / "t.csv", index=False)
    data = read_dataset(path)
    assert data.X["zip"].tolist() == [*map(str, ZIPS)]
    assert "--numbers 'zip'" in data.notes[0]


def test_numbers_keeps_them_quantities_in_every_fold(tmp_path):
    frame = pd.DataFrame({"zip": ZIPS, "w": 1.5, "y": ["a", "b"] * 10})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    task = read_with_roles(path, {"weight": "w"}, options=ReadOptions(numbers=("zip",)))
    frame.attrs["numbers"] = ["zip"]
    for table in (task.take(np.arange(12)).typed().table, Table.of(frame)):
        assert table.schema["zip"] == "numeric"


@pytest.mark.parametrize("cell", [94103, 94103.0, "94103", "94103.0"])
def test_new_rows_match_in_any_type_and_an_older_model_keeps_its_numbers(cell):
    X = pd.DataFrame({"zip": [cell]})
    with warnings.catch_warnings(action="error"):
        labels = Table.of(X, {"zip": "nominal"}, {"zip": ["94103"]}).columns["zip"]
    assert labels.values == ("94103",)
    assert Table.of(X, {"zip": "numeric"}).columns["zip"].numbers == [94103]
