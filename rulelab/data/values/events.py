"""As people write them: an event and censoring, the names of their columns, and horizons."""

import re

from rulelab.data.values.labels import as_text, meaning
from rulelab.errors import InputError

#: These mean an event, or none, only if the column is named after the event.
FLAGS = dict.fromkeys([1.0, "yes", "y", "t"], True) | dict.fromkeys([0.0, "no", "n", "f"], False)
_HAPPENED = "event dead died death deceased 1:deceased failed failure relapse relapsed churned"
_CENSORED = "censored censor alive living 0:living survived active"
_LABELS = FLAGS | dict.fromkeys(_HAPPENED.split(), True)
_LABELS |= dict.fromkeys([*_CENSORED.split(), "no event"], False)

_HORIZON = r"(?i)(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_UNITS = r"time|days|weeks?|months|years|yrs"  # a `year` is of the calendar
_UNIT = rf"{_UNITS}|day|month|year"
_ENDPOINT = r"os|pfs|rfs|dfs|efs|dss|surv(ival)?"
_EVENT = (
    r"deaths?|dead|died|deceased|mortality|event|cens(or(ed|ing)?)?|relapsed?|recur(red|rence)?"
    r"|progress(ed|ion)|arrest"
)
_FILLER = rf"{_ENDPOINT}|is|has|overall|vital|observed|flag|ind(icator)?|fu"
# How plainly a name says so, and what its words must then match, joined by spaces.
_TIMES = (
    (2, rf"(.+ )?(follow ?up|fu|{_ENDPOINT}) ?({_UNIT}|duration)( .+)?|follow ?up|lenfol|tte"),
    (2, rf"({_UNIT}) (to|until|of) (last )?({_EVENT}|follow ?up|{_ENDPOINT})( ({_UNIT}))?"),
    (2, rf"({_UNITS}) (followed( up)?|(in|on) (study|trial)|at risk|under observation)"),
    (1, rf"({_UNITS}) observed|obs(erv(ed|ation))? ?({_UNITS})"),
    (1, rf"(([a-z]{{1,2}}|{_EVENT}) ?time|(n )?({_UNITS})|survival)( (in )?({_UNIT}))?"),
    (0, rf"(duration|tenure|t)( (in )?({_UNIT}))?"),
)
_EVENTS = (
    (2, rf"({_EVENT})( ({_EVENT}|status))?|e"),
    (1, r"(f|fu)?stat(us)?|delta|outcome|failure|"),
)
#: Of a time and an event together.
PLAIN = 3


def happened(label: object) -> bool | None:
    """Whether the label means an event; None if it does not say."""
    return _LABELS.get(meaning(as_text(label)))


def horizons_in(given: object) -> tuple[float, ...]:
    """Those of a flag or a key: one, a list, or `365,1825`."""
    texts = [*map(str, given if isinstance(given, list | tuple) else [given])]
    for text in texts:
        if re.fullmatch(r"[1-9],\d{3}", text):
            one, two = text.replace(",", ""), text.replace(",", ", ")
            raise InputError(f"{text} may be one time or two. Write {one}, or '{two}'")
    times = [time.strip() for text in texts for time in text.split(",")]
    if not all(re.fullmatch(_HORIZON, time) for time in times):
        raise InputError("write times from 0 up, in the target's unit, such as 365,1825")
    return tuple(map(float, times))


def as_time(name: str) -> int:
    """2 for `futime`, 1 for `days`, 0 for `duration`, and less for what is no time."""
    words = _words(name)
    return next((plainness for plainness, form in _TIMES if re.fullmatch(form, words)), -PLAIN)


def has_time_word(name: str) -> bool:
    """As `loan_months` has. A `tenure` is how long a customer has stayed so far, so is none."""
    return as_time(name) > 0 or bool(re.search(rf"\b({_UNITS}|duration)\b", _words(name)))


def as_event(name: str) -> int:
    """2 for `died`, 1 for `status`, and else 0."""
    words = _words(name).split()
    own = " ".join(word for word in words if not re.fullmatch(_FILLER, word))
    if not own and not any(re.fullmatch(_ENDPOINT, word) for word in words):
        return 0
    return next((plainness for plainness, form in _EVENTS if re.fullmatch(form, own)), 0)


def as_pair(time: str, event: str) -> int:
    """How plainly the names say that one column is the time to the other."""
    if re.fullmatch(rf"({_UNIT}) (to|until) {_words(event)}", _words(time)):
        return PLAIN  # as days_to_churn and churn
    return as_time(time) + as_event(event)


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()
