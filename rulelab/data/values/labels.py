"""Nominal values and sets: their spellings, and which spellings mean the same."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

BLANKS = " \t\r\n\u00a0\u202f\u2009\u200b\ufeff\x1a"
# Missing in every column, with spreadsheets' errors in their most used languages.
MISSING = {"", "?", "n/a", "N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "#N/A", "#NULL!"}
MISSING |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!"}
MISSING |= {"#N/D", "#N/B", "#VALEUR!", "#VALOR!", "#¡VALOR!", "#¡DIV/0!", "#VALORE!", "#WAARDE!"}
# Missing among numbers and dates, in any letter case, but these may well be labels.
NO_VALUE = {"na", "n/a", "n.a.", "nan", "nat", "none", "null", "nil", "missing", "unknown"}
NO_VALUE |= {"-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00"}

_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_NOT_PLAIN = [*"\t\n\v\f\r\x1c\x1d\x1e\x1f", "  ", ".0", ",0"]
_TRUTHS = {"true": 1.0, "false": 0.0}
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from East Asian keyboards
composed = partial(unicodedata.normalize, "NFC")  # macOS may store accents apart from letters


@dataclass(frozen=True, eq=False)
class Nominal:
    """`codes[row]` indexes the sorted `values`, or is -1 where the cell is missing."""

    codes: np.ndarray
    values: tuple[str, ...]
    kind: Literal["nominal"] = "nominal"

    @property
    def numbers(self) -> np.ndarray:
        """The codes, with NaN where missing."""
        return np.where(self.codes < 0, np.nan, self.codes)


def as_text(value: object) -> str:
    """The one spelling of a nominal value, so that 3, 3.0, "3", " 3" and b"3" are the same."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return text.strip(BLANKS)


def tidy(name: str) -> str:
    """A column's name without padding or line breaks."""
    return composed(" ".join(name.strip(BLANKS).split()))


def key(label: str) -> str:
    """What the spellings of one label share: `Yes` and `yes`, `1` and `1.0`."""
    label = label if label.isascii() else label.translate(_NARROW)
    whole = _WHOLE_NUMBER.fullmatch(label)
    return whole[1] if whole else " ".join(composed(label).casefold().split())


def whole(label: str) -> str:
    """Without any zeros after the point."""
    found = _WHOLE_NUMBER.fullmatch(label)
    return found[1] if found else label


def meaning(label: str) -> str | float:
    """What survives a change of type: `TRUE` is 1, `007` is 7, and `b'low'` is `low`."""
    text = key(label[2:-1] if label.startswith("b'") else label).removesuffix(" 00:00:00")
    return float(text) if _NUMBER.fullmatch(text) else _TRUTHS.get(text, text)


def _keys(labels: list[str]) -> list[str]:
    joined = "\0".join(labels)  # most labels need no step but one, which can take all at once
    is_plain = joined.isascii() and not any(map(joined.__contains__, _NOT_PLAIN))
    return joined.lower().split("\0") if is_plain and labels else [*map(key, labels)]


def usual_spellings(labels: list[str], rows: np.ndarray) -> list[str]:
    """For each label, its spelling that has most rows; on a tie, the first in code point order."""
    if len(set(keys := _keys(labels))) == len(keys):
        return labels
    usual: dict[str, str] = {}
    for _, label, shared in sorted(zip(-rows, labels, keys, strict=True)):
        usual.setdefault(shared, label)
    return [usual[shared] for shared in keys]


def known_spellings(labels: Iterable[str], known: Iterable[str]) -> list[str]:
    """Each label as it is spelt among `known`, where just one of those matches."""
    matches: dict[str, list[str]] = {}
    for label in dict.fromkeys(known):
        matches.setdefault(key(label), []).append(label)
    found = ((label, matches.get(key(label), [])) for label in labels)
    return [same[0] if len(same) == 1 else label for label, same in found]


def respelt(name: Any, choices: Iterable[str]) -> Any:
    """The one choice that differs from `name` only in case or word separators, or else `name`."""

    def plain(text: Any) -> str:
        return str(text).strip().lower().replace("-", "_").replace(" ", "_")

    matches = [choice for choice in choices if plain(choice) == plain(name)]
    return matches[0] if len(matches) == 1 else name


def punctuated(labels: Iterable[str], known: Iterable[str]) -> list[str]:
    """The labels that would be among `known` but for a mark at their ends, as `North.` would."""
    bare = {new: text for new in labels if (text := new.strip(".,;:!*'\"")) and text != new}
    keys = set(map(key, known if bare else ()))
    return [label for label, text in bare.items() if key(text) in keys]


def differ_beyond_spelling(labels: Collection[object]) -> bool:
    """Whether the labels stay apart when letter case is ignored."""
    distinct = [*{str(label) for label in set(labels) if label == label}]
    return len(set(_keys(distinct))) == len(distinct)


def tags(text: str) -> frozenset[str]:
    """The items of `a, b`, `a;b`, `a|b` or `["a", "b"]`."""
    inside = text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else text
    return frozenset(tag.strip(" '\"") for tag in re.split("[,;|]", composed(inside))) - {""}


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(composed(text).lower()))
