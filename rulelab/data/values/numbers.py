"""Numbers as people write them: 1,234.5 and 1.234,5, with a currency or a per cent sign."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.values.texts import Text, matches

UNIT = r"R\$|US\$|[€$£¥₹₽₺₩%]|EUR|USD|GBP|CHF|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
INFINITY = r"[-+]?(?i:inf|infinity)"
CODE = r"0\d+|\d{16,}"  # a leading zero, or more digits than a float holds
_GAPS = " '\u2019\u00a0\u202f\u2009"
_MINUS = "-−–"
_PLAIN = rf"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|{INFINITY}"
_BEFORE, _AFTER = f"(?:(?:{UNIT})[{_GAPS}]*)", f"(?:[{_GAPS}]?(?:{UNIT}))"
_ZERO = f"{_BEFORE}-|-[{_GAPS}]*(?:{UNIT})"  # in Excel's accounting format
_DRESS = re.sub(r"[][|\\.?]", "", UNIT) + _GAPS + _MINUS + "+()"
# For each binary exponent, the power of ten that makes the first six or seven digits whole.
_SCALES = 10 ** (6 - np.floor(np.arange(-1022, 1026) * np.log10(2))).clip(0, 22)


def plain_numbers(texts: pa.Array, mark: str = ".") -> np.ndarray:
    """The numbers that are as programs write them, which is the usual case; NaN for the rest."""
    if mark != ".":  # swap the marks in the bytes, which is several times faster than replacing
        *others, data = texts.buffers()
        data = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b".,", b",.")))
        texts = pa.Array.from_buffers(texts.type, len(texts), [*others, data], offset=texts.offset)
    if matches(texts[:50], rf"{_PLAIN}|\?|NA|").all():  # a failing cast is slow
        with suppress(pa.ArrowInvalid):
            gaps = is_gap(texts)
            return np.asarray((pc.if_else(gaps, None, texts) if gaps.any() else texts).cast("f8"))
    return np.asarray(pc.if_else(matches(texts, _PLAIN), texts, None).cast(pa.float64()))


def is_gap(texts: pa.Array) -> np.ndarray:
    """The usual spellings of a missing number, found faster than a pattern would be."""
    gaps = np.asarray(pc.binary_length(texts)) < 3
    gaps[gaps] = pc.is_in(texts.filter(gaps), pa.array(["", "NA", "?"]))
    return gaps


def written_numbers(texts: pa.Array, mark: str) -> np.ndarray:
    """The numbers under one decimal mark, without their units; NaN for each text that is none."""
    groups = {".": ",", ",": "."}[mark] + _GAPS
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}})"
    size = rf"{_BEFORE}?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?{_AFTER}?"
    fits = matches(texts, rf"{_BEFORE}?(?:[{_MINUS}+]?{size}|\({size}\)|{size}-){_AFTER}?")
    dressed = texts.filter(fits)
    digits = pc.utf8_trim(pc.replace_substring(dressed, "kr.", ""), _DRESS)
    for group in groups if not matches(digits, rf"[\d{mark}]*").all() else ():
        digits = pc.replace_substring(digits, group, "")
    sizes = np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    numbers = np.full(len(texts), np.nan)
    numbers[fits] = np.where(matches(dressed, rf"\D*[{_MINUS}(].*|.*-\D*"), -sizes, sizes)
    rest = texts.filter(~fits)
    infinite = pc.if_else(matches(rest, INFINITY), rest, None).cast(pa.float64())
    numbers[~fits] = np.where(matches(rest, _ZERO), 0, infinite)
    return numbers


def numbers_in(text: Text, marks: str) -> tuple[dict[str, np.ndarray], str]:
    """A column's numbers under each mark, and its first unit. One in another unit is no number."""
    found = {mark: text.each(written_numbers, mark) for mark in marks}
    if not (has_unit := text.each(matches, rf".*\d.*(?:{UNIT}).*|.*(?:{UNIT}).*\d.*")).any():
        return found, ""
    unit = re.findall(UNIT, text.first(has_unit))[0]
    is_other = ~text.each(matches, f"(?:.*[^A-Z])?{re.escape(unit)}.*")
    if is_other.any():
        is_other &= text.each(matches, f".*(?:{UNIT}).*")
    if unit == "%":  # among per cents, a bare 0.5 may be 50 of them
        is_other |= text.each(matches, r"-?0?[.,]0*[1-9]\d*")
    return {mark: np.where(is_other, np.nan, numbers) for mark, numbers in found.items()}, unit


def widened(numbers: np.ndarray) -> np.ndarray:
    """As float64, with single precision back at its decimals: 0.2, and not 0.20000000298."""
    if numbers.dtype == np.float32:
        return np.asarray(pa.array(numbers).cast(pa.string()).cast(pa.float64()))
    if numbers.dtype != np.float64:
        return (numbers.astype(str) if numbers.dtype == np.float16 else numbers).astype(float)
    # Of the 52 bits after the point, single precision fills 23, and short binary fractions few.
    used = int(np.bitwise_or.reduce(bits := numbers.view(np.int64)))
    was_single = not used % 2**29 and used % 2**41
    if not was_single or not np.nan_to_num(np.modf(numbers[:: len(numbers) // 999 + 1])[0]).any():
        return numbers
    short = np.rint(numbers * (scale := _SCALES[bits >> 52 & 2047])) / scale
    with np.errstate(over="ignore"):
        return np.where(short.astype(np.float32) == numbers, short, numbers)
