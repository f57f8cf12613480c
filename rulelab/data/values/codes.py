"""Whole numbers that are codes, as postcodes are, and have no order to cut."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SYSTEMS = "zip|zcta|plz|postleitzahl|naics|isic|nace|anzsic|fips|isco|code postal|codigo postal"
_SHORT = "sic|mcc"  # which are also measures, in per cent
_NUMBERED = "branch|store|shop|outlet|agency|dealer|merchant|vendor|supplier|department|dept"
_CODED = (
    f"{_NUMBERED}|post|postal|pin|area|country|state|county|city|region|district|province|office"
    "|municipality|location|site|bank|sort|product|item|industry|sector|occupation|job|franchise"
    "|diagnosis|procedure|icd|drg|cpt|currency|category|type|purpose|reason|channel|campaign|error"
)
# Only these may come first, as anything else may be what is measured: `median_income_zip`.
_WHOSE = (
    f"{_CODED}|{_SYSTEMS}|home|work|billing|bill|shipping|ship|to|mailing|delivery|pickup|dropoff"
    "|origin|destination|dest|customer|cust|client|borrower|borr|applicant|member|patient|user"
    "|buyer|seller|employer|business|company|property|residence|address|addr|primary|secondary"
    "|main|current|us"
)
_NAME = re.compile(
    rf"(?:(?:{_WHOSE}) ?){{0,3}}(?:(?:{_SYSTEMS}|(?P<short>{_SHORT}))"
    rf"|(?:{_SYSTEMS}|{_SHORT}|{_CODED}) ?(?:code|cd|id)|(?:{_NUMBERED}) ?(?:number|nbr|no|nr))"
    "|store|branch"
)


def _match(name: str) -> re.Match[str] | None:
    if name.isascii():
        return _NAME.fullmatch(" ".join(_WORD.findall(name)).lower())
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    is_latin = all(letter.isascii() for letter in plain if letter.isalpha())
    return _NAME.fullmatch(" ".join(_WORD.findall(plain)).lower()) if is_latin else None


def is_named_as_code(name: str) -> bool:
    """`home_zip` is, and `zip_distance` is not."""
    return bool(_match(name))


def are_codes(name: str, numbers: np.ndarray) -> bool:
    """Two values may be a flag, and are cut no differently as labels."""
    if numbers.dtype != float or not (named := _match(name)):
        return False
    distinct = np.unique(numbers[~np.isnan(numbers)])
    is_whole = np.isfinite(distinct).all() and (distinct == np.rint(distinct)).all()
    return bool(len(distinct) > 2 and is_whole and (not named["short"] or distinct[-1] > 100))


def names_codes(name: str, labels: Collection[str]) -> bool:
    """Whether a model's `labels` for a column are such codes, which match 94103.0 too."""
    return all(label.isdecimal() for label in labels) and is_named_as_code(name)
