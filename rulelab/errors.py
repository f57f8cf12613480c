"""What rulelab raises and warns with when the input is at fault."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MOST_NAMES_LISTED = 25


class InputError(ValueError):
    """Bad input. The message names the file, key or column, and the mend."""


class LimitError(InputError):
    """Input past a stated limit. The message names the setting to change."""


class RulelabWarning(UserWarning):
    """Something was left out or could not be done, and the result is still usable."""


def warn(message: str) -> None:
    warnings.warn(message, RulelabWarning, stacklevel=2)


def listing(names: Iterable[object]) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    hidden = len(texts) - _MOST_NAMES_LISTED
    return ", ".join(texts[:_MOST_NAMES_LISTED]) + (f" and {hidden} more" if hidden > 0 else "")


def unknown(what: str, name: object, choices: Iterable[object]) -> InputError:
    """The error for a name that does not exist, with the nearest one and those that do."""
    texts = [str(choice) for choice in choices]
    by_lower_case = {text.lower(): text for text in texts}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    return InputError(f"unknown {what} {str(name)!r}.{hint} Choose from: {listing(texts)}")


@contextmanager
def blaming(*where: object) -> Iterator[None]:
    """Put a file, and any place in it, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (": ".join(map(str, (*where, error))),)
        raise
