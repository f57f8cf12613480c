"""The cache: where it is, how files enter it, and how long a download may stall."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rulelab.drafts import drafting
from rulelab.errors import InputError
from rulelab.limits import Limit

SILENCE = Limit("RULELAB_MAX_SILENCE", 5, "seconds without an answer")


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("RULELAB_CACHE") or shared / "rulelab").expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".rulelab-{uuid.uuid4().hex}")
    try:
        with drafting(draft):
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # name the file that was meant
            error.filename = str(path)
        raise


def download_error(what: str, server: str, error: Exception, otherwise: str) -> InputError:
    """One line for a failed download, in place of the HTTP library's nested report."""
    import requests

    cause = " ".join(str(error).split())[:300].rstrip(".")
    if isinstance(error, requests.Timeout) or "timed out" in cause:
        cause = f"no answer for {SILENCE.value} s ({SILENCE.setting} sets the wait)"
    elif type(error) is requests.ConnectionError:
        cause = "no connection"
    elif isinstance(error, requests.exceptions.ChunkedEncodingError):
        cause = "the download was cut short"
    return InputError(f"cannot download {what} from {server}: {cause}. {otherwise}")
