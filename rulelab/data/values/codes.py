"""Whole numbers that are codes, as postcodes are, and have no order to cut."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SYSTEMS = "zip|zcta|plz|postleitzahl|naics|sic|isic|nace|anzsic|mcc|fips|isco|icd|drg|cpt"
_KINDS = (
    "zip|post|postal|pin|area|country|state|county|city|region|district|province|municipality"
    "|branch|store|shop|outlet|office|agency|dealer|merchant|vendor|supplier|bank|sort|product"
    "|industry|sector|occupation|department|dept|diagnosis|procedure|currency|category|purpose"
)
_PLACES = "branch|store|shop|outlet|agency|dealer|merchant|vendor|supplier|department|dept"
_CODE = re.compile(
    rf"(?:^| )(?:(?:{_SYSTEMS}|{_KINDS}) ?(?:code|cd)|(?:{_SYSTEMS})|(?:code|codigo) postal"
    rf"|(?:{_PLACES}) ?(?:number|nbr|no|nr|id))$"
)


def is_named_as_code(name: str) -> bool:
    """By its last words, so that `home_zip` is one and `zip_distance` is not."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return bool(_CODE.search(" ".join(_WORD.findall(plain)).lower()))
