"""Data sets from OpenML: downloaded once, then read from our own cache.

The openml package gives the user's server and key, but does not download: it sets no timeout,
hides a data set's status and refuses a file that is not UTF-8.
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

from rulelab.data.catalogue.downloads import SILENCE, download_error
from rulelab.data.dataset import Dataset
from rulelab.data.files import ReadOptions, read_dataset
from rulelab.drafts import replacing
from rulelab.errors import InputError, listing, warn
from rulelab.resources import cache_folder
from rulelab.sequences import grouped

if TYPE_CHECKING:
    import requests

_SERVER_SETTING = "RULELAB_OPENML_SERVER"
_FORMAT = 1
_OTHERWISE = "Check the id and the network, or use a local copy of the file"
_PAUSES = (0.5, 1, 2)  # seconds before each further try
_PATIENCE = 3  # a server that was silent gets one more try, and so many times the wait
_BUSY = re.compile(r"HTTP status (408|429|5\d\d)|OpenML's error 107")  # 107: its database is busy


def openml_dataset(
    id: int,
    target: str | None = None,
    positive: str | None = None,
    options: ReadOptions | None = None,
    numeric: bool | None = False,
    event: str | None = None,
    at: tuple[float, ...] = (),
) -> Dataset:
    """An OpenML data set, without the columns that OpenML marks as row ids or to be ignored.

    Our reader opens the ARFF file: openml's narrows integers and turns labels into booleans.
    """
    server = chosen_server()
    folder = cache_of(server) / str(id)
    about = _cached(folder) or _download(id, server, folder)
    target = target or about["target"]
    if not target or ("," in target and target == about["target"]):
        raise InputError(f"OpenML's data set {id} has no single default target; set `target`")
    dataset = read_dataset(folder / "dataset.arff", target, positive, options, numeric, event, at)
    ignored = [column for column in about["ignored"] if column in dataset.X]
    notes = [f"left out {listing(ignored)}, as OpenML advises"] if ignored else []
    if (status := about.get("status", "active")) != "active":
        note = f"OpenML's data set {id} is {status}, so it may be faulty. Seek another version"
        notes.append(note)
        warn(note)
    X = dataset.X.drop(columns=ignored)
    return replace(dataset, name=about["name"], X=X, notes=(*dataset.notes, *notes))


def chosen_server() -> str:
    return (os.environ.get(_SERVER_SETTING) or _settings().server).rstrip("/")


def cache_of(server: str) -> Path:
    """Ids mean different data on different servers, and one host may have several."""
    address = hashlib.sha256(server.encode()).hexdigest()[:12]
    return cache_folder() / "openml" / f"{urlsplit(server).hostname}-{address}"


def _settings() -> Any:
    import openml  # slow, so only when it is needed

    return openml.config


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


@contextmanager
def asking(
    what: str, expected: str, server: str, otherwise: str, offline: str = ""
) -> Iterator[Callable[..., bytes]]:
    """A way to get an address. A failure, or a reply that cannot be read, is one clear error."""
    key = _settings().apikey if server == _settings().server.rstrip("/") else ""
    try:
        with _session(server, key) as session:
            yield partial(_get, session)
    except InputError:
        raise
    except OSError as error:
        cause: Exception = type(error)(str(error).replace(key, "...")) if key else error
        advice = "The server is failing: try later" if _BUSY.search(str(error)) else otherwise
        raise download_error(what, server, cause, advice + offline) from None
    except (KeyError, ValueError, ElementTree.ParseError) as error:
        cause = ValueError(f"its answer is not a description of {expected}")
        raise download_error(what, server, cause, otherwise) from error


def fields_of(reply: bytes) -> dict[str, list[str]]:
    """The texts of its elements, at any depth, by their tags."""
    elements = ElementTree.fromstring(reply).iter()
    return grouped((each.tag.rpartition("}")[2], each.text or "") for each in elements)


def _download(id: int, server: str, folder: Path) -> dict[str, Any]:
    offline = _unattributed(server, folder)
    with asking(f"OpenML's data set {id}", "a data set", server, _OTHERWISE, offline) as get:
        fields = fields_of(get(f"{server}/data/{id}"))
        first = {name: texts[0] for name, texts in fields.items()}
        content = get(first["url"], first.get("md5_checksum"))
    with replacing(folder / "dataset.arff") as file:
        file.write(content)
    marked = ",".join(fields.get("row_id_attribute", []) + fields.get("ignore_attribute", []))
    about = {
        "format": _FORMAT,
        "name": first.get("name", str(id)),
        "target": first.get("default_target_attribute"),
        "ignored": [column.strip('" ') for column in marked.split(",") if column],
        "status": first.get("status", "active"),
        "sha256": _digest(folder / "dataset.arff"),
    }
    with replacing(folder / "description.json") as file:
        file.write(json.dumps(about, indent=2).encode())
    return about


def _unattributed(server: str, folder: Path) -> str:
    """The way on for someone offline, whose copy is in a cache that kept no server's address."""
    for host in (str(urlsplit(server).hostname), "default"):
        if _cached(earlier := folder.parents[1] / host / folder.name):
            return f". If the copy in {earlier} came from this server, move it to {folder}"
    return ""


def _session(server: str, key: str) -> "requests.Session":
    """It gives the key to `server` alone, wherever a description or a redirect leads."""
    import requests

    class Session(requests.Session):
        def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            if key:  # a redirect often repeats the query, and the key in it
                request.url = re.sub(rf"(api_key=)?{re.escape(key)}&?", "", str(request.url))
                is_elsewhere = self.should_strip_auth(server, request.url)
                request.prepare_url(request.url, {"api_key": None if is_elsewhere else key})
            return super().send(request, **options)

    return Session()


def _get(session: "requests.Session", url: str, md5: str | None = None) -> bytes:
    """A slow or failing server is asked again. One that cannot be reached is not."""
    import requests
    from urllib3.exceptions import MaxRetryError

    wait = SILENCE.value
    for pause in _PAUSES:
        try:
            return _answer(url, session, md5, wait)
        except requests.RequestException as error:
            is_unreached = isinstance(next(iter(error.args), None), MaxRetryError)
            is_refused = isinstance(error, requests.HTTPError) and not _BUSY.search(str(error))
            is_silent = "timed out" in str(error)
            is_silent_again = is_silent and wait > SILENCE.value
            if is_unreached or is_refused or is_silent_again or isinstance(error, ValueError):
                raise
            wait *= _PATIENCE if is_silent else 1
        time.sleep(pause)
    return _answer(url, session, md5, wait)


def _answer(url: str, session: "requests.Session", md5: str | None, wait: float) -> bytes:
    import requests

    response = session.get(url, timeout=wait or None)
    if not response.ok:
        said = re.search(r"code>(\d+)<.*?message>([^<]*)", response.text, re.DOTALL)
        status = f"HTTP status {response.status_code}"
        cause = f"OpenML's error {said[1]}, {said[2]} ({status})" if said else status
        raise requests.HTTPError(cause)
    if md5 and hashlib.md5(response.content, usedforsecurity=False).hexdigest() != md5:
        raise requests.RequestException("Checksum of the file differs from its description's")
    return response.content
