"""Numbers as people write them: 1,234.5 and 1.234,5, with a currency or a per cent sign."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.parts import Parts
from rulelab.data.values.texts import Text, Texts, bytes_of, first_with, matches, matching, only

UNIT = r"R\$|US\$|[€$£¥₹₽₺₩%]|EUR|USD|GBP|CHF|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
INFINITY = r"[-+]?(?i:inf|infinity)"
CODE = r"0\d+|\d{16,}"  # a leading zero, or more digits than a float holds
_GAPS = " '\u2019\u00a0\u202f\u2009"
_MINUS = "-−–"
_PLAIN = rf"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|{INFINITY}"
_BEFORE, _AFTER = f"(?:(?:{UNIT})[{_GAPS}]*)", f"(?:[{_GAPS}]?(?:{UNIT}))"
_WITH_UNIT = rf".*\d.*(?:{UNIT}).*|.*(?:{UNIT}).*\d.*"
_ZERO = f"{_BEFORE}-|-[{_GAPS}]*(?:{UNIT})"  # in Excel's accounting format
_UNIT_SIGNS = re.sub(r"[][|\\.?]", "", UNIT)
_DRESS = _UNIT_SIGNS + _GAPS + _MINUS + "+()"
# For each binary exponent, the power of ten that makes the first six or seven digits whole.
_SCALES = 10 ** (6 - np.floor(np.arange(-1022, 1026) * np.log10(2))).clip(0, 22)


def plain_numbers(texts: pa.Array, mark: str = ".") -> np.ndarray:
    """The numbers that are as programs write them, which is the usual case; NaN for the rest."""
    if mark != ".":  # swap the marks in the bytes, which is several times faster than replacing
        starts, data = bytes_of(texts)
        data = data ^ ((data | 2) == ord(".")).view(np.uint8) * 2  # the two differ in that bit
        texts = pa.LargeStringArray.from_buffers(len(texts), *map(pa.py_buffer, (starts, data)))
    if matches(texts[:50], rf"{_PLAIN}|\?|NA|").all():  # a failing cast is slow
        with suppress(pa.ArrowInvalid):
            gaps = is_gap(texts)
            return np.asarray((only(texts, ~gaps) if gaps.any() else texts).cast("f8"))
    return np.asarray(only(texts, matches(texts, _PLAIN)).cast(pa.float64()))


def is_gap(texts: pa.Array) -> np.ndarray:
    """The usual spellings of a missing number, found faster than a pattern would be."""
    gaps = np.asarray(pc.binary_length(texts)) < 3
    if gaps.any():
        gaps[gaps] = pc.is_in(texts.filter(gaps), pa.array(["", "NA", "?"]))
    return gaps


def written_numbers(texts: pa.Array, mark: str) -> np.ndarray:
    """The numbers under one decimal mark, without their units; NaN for each text that is none."""
    groups = {".": ",", ",": "."}[mark] + _GAPS
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}})"
    size = rf"{_BEFORE}?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?{_AFTER}?"
    fits = matches(texts, rf"{_BEFORE}?(?:[{_MINUS}+]?{size}|\({size}\)|{size}-){_AFTER}?")
    numbers, dressed = np.full(len(texts), np.nan), texts if fits.all() else texts.filter(fits)
    # Each step takes a pass over the texts, and is spared where no text has its sign.
    data = bytes_of(texts)[1].tobytes()
    digits = pc.replace_substring(dressed, "kr.", "") if b"k" in data else dressed
    digits = pc.utf8_trim(digits, _DRESS)
    for group in filter(partial(_may_hold, data), groups):
        digits = pc.replace_substring(digits, group, "")
    sizes = np.asarray(
        (pc.replace_substring(digits, ",", ".") if mark == "," else digits).cast("f8")
    )
    if _may_hold(data, f"{_MINUS}("):
        sizes = np.where(matches(dressed, rf"\D*[{_MINUS}(].*|.*-\D*"), -sizes, sizes)
    numbers[fits] = sizes
    if _may_hold(data, "-iI"):
        rest = texts.filter(~fits)
        infinite = only(rest, matches(rest, INFINITY)).cast(pa.float64())
        numbers[~fits] = np.where(matches(rest, _ZERO), 0, infinite)
    return numbers


def _may_hold(data: bytes, signs: Iterable[str]) -> bool:
    """By the last byte of each, since a single one is found fastest."""
    return any(sign.encode()[-1:] in data for sign in signs)


def unit_of(column: Texts) -> str:
    """Its first, if any."""
    if len(first := "".join(column.sample[:1])) < 50 and re.fullmatch(_WITH_UNIT, first, re.ASCII):
        return re.findall(UNIT, first)[0]
    found = first_with(column, matching(_WITH_UNIT))
    return re.findall(UNIT, Text.first(*found))[0] if found else ""


def numbers_in(text: Text, mark: str, unit: str) -> np.ndarray:
    """One in another unit is no number."""
    numbers = text.each(written_numbers, mark)
    return np.where(text.each(_in_other_unit, unit), np.nan, numbers) if unit else numbers


def _in_other_unit(texts: pa.Array, unit: str) -> np.ndarray:
    others = {*_UNIT_SIGNS} - {unit} | {*ascii_uppercase}  # as in A$
    if unit != "%" and not _may_hold(bytes_of(texts)[1].tobytes(), others):
        return np.zeros(len(texts), bool)
    is_other = ~matches(texts, f"(?:.*[^A-Z])?{re.escape(unit)}.*")
    if is_other.any():
        is_other &= matches(texts, f".*(?:{UNIT}).*")
    if unit == "%":  # among per cents, a bare 0.5 may be 50 of them
        is_other |= matches(texts, r"-?0?[.,]0*[1-9]\d*")
    return is_other


def widened(numbers: Parts[np.ndarray]) -> Parts[np.ndarray]:
    """As float64, with single precision back at its decimals: 0.2, and not 0.20000000298."""
    if (dtype := numbers.first.dtype) == np.float32:
        return numbers.map(lambda own: np.asarray(pa.array(own).cast(pa.string()).cast("f8")))
    if dtype == np.float16:
        return numbers.map(lambda own: own.astype(str).astype(float))
    numbers = numbers.map(lambda own: own.astype(float, copy=False))  # whole, in parts without gaps
    return numbers.map(_shortened) if _were_single(numbers) else numbers


def _were_single(numbers: Parts[np.ndarray]) -> bool:
    """Of the 52 bits after the point, single precision fills 23, and short binary fractions few."""
    used = length = 0
    for part in numbers:
        used, length = used | int(np.bitwise_or.reduce(part.view(np.int64))), length + len(part)
        if used % 2**29:
            return False
    start, step = 0, length // 999 + 1
    for part in numbers if used % 2**41 else ():
        if np.nan_to_num(np.modf(part[start::step])[0]).any():
            return True
        start = (start - len(part)) % step
    return False


def _shortened(numbers: np.ndarray) -> np.ndarray:
    short = np.rint(numbers * (scale := _SCALES[numbers.view(np.int64) >> 52 & 2047])) / scale
    with np.errstate(over="ignore"):
        return np.where(short.astype(np.float32) == numbers, short, numbers)
