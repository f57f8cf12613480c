"""Data sets from OpenML: downloaded once by the openml package, then read from our own cache."""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partialmethod
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rulelab.data.cache import SILENCE, cache_folder, download_error, replacing
from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_dataset
from rulelab.errors import InputError, listing

_SERVER_SETTING = "RULELAB_OPENML_SERVER"
_FORMAT = 1


def openml_dataset(
    id: int,
    target: str | None = None,
    positive: str | None = None,
    options: ReadOptions | None = None,
) -> Dataset:
    """An OpenML data set, without the columns that OpenML marks as row ids or to be ignored.

    Our reader opens the ARFF file: openml's narrows integers and turns labels into booleans.
    """
    # Ids mean different data on different servers.
    host = urlsplit(os.environ.get(_SERVER_SETTING, "")).hostname or "default"
    folder = cache_folder() / "openml" / host / str(id)
    about = _cached(folder) or _download(id, folder)
    target = target or about["target"]
    if not target or ("," in target and target == about["target"]):
        raise InputError(f"OpenML's data set {id} has no single default target; set `target`")
    dataset = read_dataset(folder / "dataset.arff", target, positive, options)
    ignored = [column for column in about["ignored"] if column in dataset.X]
    notes = [f"left out {listing(ignored)}, as OpenML advises"] if ignored else []
    X = dataset.X.drop(columns=ignored)
    return replace(dataset, name=about["name"], X=X, notes=(*dataset.notes, *notes))


def _cached(folder: Path) -> dict[str, Any] | None:
    """The description of a download, if the download is there and undamaged."""
    try:
        about = json.loads((folder / "description.json").read_bytes())
        intact = about["format"] == _FORMAT and about["sha256"] == _digest(folder / "dataset.arff")
    except (FileNotFoundError, ValueError, KeyError):
        return None
    return about if intact else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(id: int, folder: Path) -> dict[str, Any]:
    import openml  # takes seconds, so a cached data set does without

    server = os.environ.get(_SERVER_SETTING) or openml.config.server
    # openml deletes its cache of a data set on any error, so it only ever gets a scratch folder.
    with tempfile.TemporaryDirectory() as scratch, _openml_set_up(server, Path(scratch)):
        try:
            found = openml.datasets.get_dataset(id, download_data=True)
        except Exception as error:  # a bad answer surfaces as anything from KeyError to ExpatError
            otherwise = "Check the id and the network, or use a local copy of the file"
            raise download_error(f"OpenML's data set {id}", server, error, otherwise) from error
        with replacing(folder / "dataset.arff") as file:
            file.write(Path(str(found.data_file)).read_bytes())
    marked = [found.row_id_attribute, *(found.ignore_attribute or [])]
    about = {
        "format": _FORMAT,
        "name": found.name,
        "target": found.default_target_attribute,
        "ignored": [column for column in marked if column],
        "sha256": _digest(folder / "dataset.arff"),
    }
    with replacing(folder / "description.json") as file:
        file.write(json.dumps(about, indent=2).encode())
    return about


@contextmanager
def _openml_set_up(server: str, cache: Path) -> Iterator[None]:
    """One try, with a timeout, for the ARFF file: the only form whose MD5 openml checks.

    openml has only global settings and no timeout at all, so these are patched and put back.
    """
    from unittest.mock import patch

    import openml
    import requests

    settings: dict[str, Any] = {
        "server": server,
        "apikey": openml.config.apikey if server == openml.config.server else "",
        "connection_n_retries": 1,
        "_root_cache_directory": cache,
    }
    impatient_get = partialmethod(requests.Session.get, timeout=SILENCE.value or None)
    with (
        patch.multiple(openml.config, **settings),
        patch.object(requests.Session, "get", impatient_get),
        patch.dict(os.environ, OPENML_SKIP_PARQUET="true"),
        # It would set up the root logger, and warn there of every answer that is not gzipped.
        patch("openml._api_calls.logging", logging.Logger("openml", logging.ERROR)),
    ):
        yield
