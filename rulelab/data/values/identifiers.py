"""Columns that name a row, or a case with several rows, rather than describe it."""

import re
from collections.abc import Collection
from itertools import pairwise
from statistics import median

import numpy as np
import pandas as pd

from rulelab.data.values.labels import Nominal, words

_PEOPLE = (
    "account|applicant|borrower|client|customer|cust|employee|household|member|participant|patient"
    "|person|respondent|student|subject|user|acct|subj|pat"
)
_THINGS = "case|invoice|loan|order|policy|record|row|serial|ticket"
_NUMBER = r"[\W_]?(id|number|num|nbr|no|nr)\.?$"
_KEY = r"(?i:(^|[\W_])(id|uid|uuid|guid|key)\.?$|^id[\W_])|[a-z]I[dD]$"
_ID_NAME = re.compile(
    rf"{_KEY}|(?i:(^|[\W_])(index|no|nr|ref)\.?$|^(row|#|column 1|unnamed: 0)$"
    rf"|({_PEOPLE}|{_THINGS}){_NUMBER})"
)
# Of a column that repeats, `body_mass_index` and `visit_no` say too little.
_PERSONS_ID = re.compile(rf"(?i)({_PEOPLE})({_NUMBER}|[\W_]?(code|key|ref|name)$)|^(mrn|ssn|pid)$")
_CASES_ID = re.compile(rf"{_KEY}|(?i:({_THINGS}){_NUMBER}|^(full[\W_]?)?name$)")
_PERSON = re.compile(rf"(?i)^({_PEOPLE})$")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|[\da-fA-F]{8}(-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}")
_NUMBER_NAME = re.compile(r"(?i)(number|num)$")  # may be a measure, as a Reynolds number is
_FEWEST_NAMED, _FEWEST_TEXTS, _FEWEST_COUNTED, _FEWEST_MESSAGES = 5, 10, 20, 50
_FEWEST_PEOPLE, _FEWEST_CASES = 10, 20
_NEARLY_ALL = 0.95  # a few people share a name, and a few rows are entered twice


def why_identifier(name: str, column: object, is_whole: bool = False) -> str | None:
    """The reason to take the column for an identifier, if there is one.

    The order of rows is evidence only where the table `is_whole`: a frame may be a shuffled fold.
    """
    if isinstance(column, Nominal):
        distinct = len(column.values)
        rows = np.count_nonzero(column.codes >= 0) if distinct >= _FEWEST_TEXTS else np.inf
        if distinct >= _NEARLY_ALL * rows:
            return "a different text in nearly every row"
        is_free = distinct >= max(_FEWEST_MESSAGES, rows / 2) and is_prose(column)
        return "free text that seldom repeats" if is_free else None
    is_named = is_named_as_identifier(name)
    if not isinstance(column, np.ndarray) or column.dtype.kind != "f" or not (is_named or is_whole):
        return None
    if not is_named and any(a >= b for a, b in pairwise(column[:5].tolist())):
        return None
    numbers = column[~np.isnan(column)]
    if len(numbers) < max(_FEWEST_NAMED, len(column) / 2) or (numbers != np.rint(numbers)).any():
        return None
    if is_named and len(pd.unique(numbers)) >= _NEARLY_ALL * len(numbers):
        return "a different whole number in nearly every row"
    if is_whole and len(numbers) >= _FEWEST_COUNTED and (steps := np.diff(numbers)).min() > 0:
        counts = _NUMBER_NAME.search(name) or (numbers[0] in (0, 1) and steps.max() == 1)
        return "it counts the rows" if counts else None
    return None


def names_cases(name: str, column: Nominal | np.ndarray) -> bool:
    """Whether a column that repeats says whose row it is, by its name or as e-mail addresses and
    UUIDs do. A `region_id` with more rows to a value than values is a category."""
    if isinstance(column, Nominal) and len(column.values) < _FEWEST_PEOPLE:
        return False
    is_persons = bool(_PERSONS_ID.search(name))
    is_cases = _CASES_ID.search(name) or _PERSON.search(name)
    if isinstance(column, Nominal):
        codes, sample = column.codes, column.values[:: len(column.values) // 20 + 1]
        rows, distinct = int(np.count_nonzero(codes >= 0)), len(column.values)
        is_coded = all(re.search(r"\d", label) for label in sample)
        is_persons = is_persons or all(map(_ADDRESS.fullmatch, sample))
    elif is_persons or is_cases:
        numbers = column[~np.isnan(column)]
        rows, distinct, is_coded = len(numbers), len(pd.unique(numbers)), True
        if (numbers != np.rint(numbers)).any():
            return False
    else:
        return False
    if not may_name_cases(distinct, rows):
        return False
    if is_persons or (is_coded and _PERSON.search(name)):
        return True
    return bool(is_cases) and distinct >= max(_FEWEST_CASES, rows**0.5)


def may_name_cases(distinct: int, rows: int) -> bool:
    return _FEWEST_PEOPLE <= distinct < _NEARLY_ALL * rows


def is_named_as_identifier(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_prose(column: object) -> bool:
    """Whether the column's labels are mostly of several words."""
    sample = column.values[:: len(column.values) // 50 + 1] if isinstance(column, Nominal) else [""]
    return median(len(words(text)) for text in sample) > 2


def kept(frame: pd.DataFrame, option: str = "keep") -> set[str]:
    """The columns that `frame.attrs[option]` names: in a list, or one a line."""
    names = frame.attrs.get(option, ())
    return set(names.split("\n") if isinstance(names, str) else map(str, names))


def settled(frame: pd.DataFrame, numbers: Collection[str] = ()) -> pd.DataFrame:
    """Mark the columns as judged, so that no sample of the rows judges them otherwise."""
    frame.attrs["keep"] = "\n".join(map(str, frame.columns))  # pandas copies a list at each step
    if numbers:  # which are quantities, although they are named as codes are
        frame.attrs["numbers"] = "\n".join(numbers)
    return frame
