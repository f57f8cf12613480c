"""Great Britain's road collisions as the APRIORI-SD paper's traffic study needs them.

One row a vehicle, with its collision's columns; the class says whether it skidded or overturned.
"""

import os
import re
from pathlib import Path

import pandas as pd
import yaml

from rulelab.data.catalogue.downloads import SILENCE, download_error
from rulelab.data.dataset import Dataset
from rulelab.data.files import read_cells
from rulelab.drafts import replacing
from rulelab.errors import InputError, listing, warn
from rulelab.limits import FILE_MB
from rulelab.resources import DATASETS

NAME = "stats19"
TARGET = "skidding_and_overturning"
# The paper's Table 5. A class's place is its code, both there and in the official files.
CLASSES = (
    "No skidding",
    "Skidded",
    "Skidded and overturned",
    "Jack-knifed",
    "Jack-knifed and overturned",
    "Overturned",
)
_KEY = "collision_index"
_YEAR = 2024
_OFFICIAL_URL = "https://data.dft.gov.uk/road-accidents-safety-data"
_OFFICIAL_FILE = "dft-road-casualty-statistics-{table}-{year}.csv"
_BLANKS = ("", "NULL", "NA", "-1")
_TABLES = ("collision", "vehicle")


def locate(folder: Path) -> Path | None:
    """The folder, or its stats19/ subfolder, if it holds both tables."""
    places = [place for place in (folder, folder / NAME) if place.is_dir()]
    return next((p for p in places if all(_files(p, table) for table in _TABLES)), None)


def read_stats19(folder: Path) -> Dataset:
    """Join and decode the files in a folder. Those of several years are put end to end."""
    codes = yaml.load((DATASETS / "stats19-codes.yaml").read_bytes(), yaml.CSafeLoader)
    collisions = _read(folder, "collision", [_KEY, "time", *codes["collision"]])
    vehicles = _read(folder, "vehicle", [_KEY, "vehicle_reference", TARGET, *codes["vehicle"]])
    _require_unique(folder, collisions[[_KEY]])
    _require_unique(folder, vehicles[[_KEY, "vehicle_reference"]])
    joined = vehicles.merge(collisions, on=_KEY)
    y = joined[TARGET].map({str(code): label for code, label in enumerate(CLASSES)}).astype("str")
    if y.isna().all():
        raise InputError(
            f"{folder}: no vehicle has both a collision and a code for {TARGET}. "
            "Use the two files of the same year, as published"
        )
    notes = [f"left out {y.isna().sum():,} of {len(y):,} vehicles, whose {TARGET} is not known"]
    if len(joined) < len(vehicles):
        notes.append(f"left out {len(vehicles) - len(joined):,} vehicles without a collision")
        warn(f"{folder}: {notes[-1]}")
    joined = joined[y.notna()].reset_index(drop=True)
    meanings = codes["collision"] | codes["vehicle"]
    columns = {name: _decode(folder, joined[name], meanings[name]) for name in meanings}
    X = pd.DataFrame({"hour": _hour(folder, joined["time"]), **columns})
    return Dataset(NAME, X, y.dropna().reset_index(drop=True), notes=tuple(notes))


def download(folder: Path) -> Path:
    """Get whichever of the two official files the folder lacks."""
    import requests

    server = (os.environ.get("RULELAB_STATS19_URL") or _OFFICIAL_URL).rstrip("/")
    for table in _TABLES:
        path = folder / _OFFICIAL_FILE.format(table=table, year=_YEAR)
        if path.is_file():
            continue
        try:
            _save(f"{server}/{path.name}", path)
        except requests.RequestException as error:
            otherwise = "Check the network, or pass --data-dir with a folder that holds both files"
            raise download_error(path.name, server, error, otherwise) from error
    return folder


def _save(url: str, path: Path) -> None:
    import requests

    with requests.get(url, stream=True, timeout=SILENCE.value or None) as response:
        response.raise_for_status()
        with replacing(path) as file:
            is_table = False
            for chunk in response.iter_content(1 << 20):
                is_table = is_table or _KEY.encode() in chunk
                file.write(chunk)
                FILE_MB.check(file.tell() / 1e6, url, "Use a smaller file through --data-dir")
            if not is_table:  # such as a proxy's login page, which must not be cached
                raise InputError(f"{url} is not a STATS19 table: it has no {_KEY} column")


def _files(folder: Path, table: str) -> list[Path]:
    official = _OFFICIAL_FILE.format(table=table, year=".+")
    names = re.compile(f"{table}s.csv|{official}", re.IGNORECASE)
    return sorted(path for path in folder.iterdir() if names.fullmatch(path.name))


def _read(folder: Path, table: str, columns: list[str]) -> pd.DataFrame:
    parts = []
    for path in _files(folder, table):
        cells = read_cells(path).rename(columns=lambda name: name.lower().replace(" ", "_"))
        if absent := [name for name in columns if name not in cells]:
            raise InputError(
                f"{path} lacks {listing(absent)}. Use a {table} file in the layout of {_YEAR}"
            )
        parts.append(cells[columns])
    return pd.concat(parts, ignore_index=True)


def _require_unique(folder: Path, keys: pd.DataFrame) -> None:
    if len(twice := keys[keys.duplicated()]):
        raise InputError(
            f"{folder}: {_KEY} {twice[_KEY].iloc[0]} is listed twice. Keep one copy of each year, "
            "as published: a spreadsheet rounds these numbers when it saves"
        )


def _decode(folder: Path, cells: pd.Series, meanings: dict) -> pd.Series:
    """Numbers or labels. A code that the table lacks stays apart from the rest, as `code 42`."""
    missing = [-1, *(code for code, label in meanings.items() if label is None)]
    try:
        numbers = cells.mask(cells.isin(_BLANKS)).astype(float)
    except ValueError as error:
        raise InputError(f"{folder}: {cells.name} must hold codes or numbers: {error}") from error
    numbers = numbers.mask(numbers.isin(missing))
    if meanings.get("number"):
        return numbers
    labels = {code: meanings.get(code, f"code {code:g}") for code in numbers.dropna().unique()}
    return numbers.map(labels).astype("str").astype("category")


def _hour(folder: Path, times: pd.Series) -> pd.Series:
    """0 to 23, from the official 15:30 or a spreadsheet's 3:30:00 PM."""
    parts = times.str.upper().str.extract(r"^(\d\d?):[\d:]+ ?([AP]M)?$")
    hour, half = parts[0].astype(float), parts[1]
    if len(odd := times[hour.isna() & ~times.isin(_BLANKS)]):
        raise InputError(f"{folder}: the time {odd.iloc[0]!r} must be written like 15:30")
    return hour.where(half.isna(), hour % 12 + 12 * (half == "PM"))
