"""What all downloads share: how long one may stall, and how its failure reads."""

from rulelab.errors import InputError
from rulelab.limits import Limit

SILENCE = Limit("RULELAB_MAX_SILENCE", 5, "seconds without an answer")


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
