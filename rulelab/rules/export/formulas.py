"""The parts of a workbook's formulas. They need Excel 2013.

Texts meet only in EXACT: `=` ignores letter case, and MATCH and COUNTIF see wildcards.
"""

import math
import re
from collections.abc import Iterable
from itertools import accumulate

from rulelab.data.values import labels

_LARGEST = 9.9e307
# A literal holds at most 255 characters, and a workbook's XML reads _x0041_ as A.
_CONTROLS = r"\x00-\x1f\x7f-\x9f\ufffe\uffff"
_PIECES = re.compile(rf"([{_CONTROLS}])|(_(?=x)|(?:(?!_x)[^{_CONTROLS}]){{1,120}})")


def text(value: str) -> str:
    pieces = [
        f"_xlfn.UNICHAR({ord(control)})" if control else '"' + plain.replace('"', '""') + '"'
        for control, plain in _PIECES.findall(value)
    ]
    return "&".join(pieces) or '""'


def number(value: float) -> str:
    bounded = math.copysign(_LARGEST, value) if math.isinf(value) else float(value)
    return repr(bounded).removesuffix(".0").upper()


def rounded(formula: str, decimals: int) -> str:
    """ROUND alone fails on more than 20 decimals in LibreOffice."""
    unit = number(10.0**decimals)
    return f"ROUND(({formula})*{unit},0)/{unit}" if decimals else f"ROUND({formula},0)"


def any_of(tests: Iterable[str]) -> str:
    first, *others = tests
    return f"OR({','.join([first, *others])})" if others else first


def among(cell: str, texts: Iterable[str]) -> str:
    return any_of(f"EXACT({cell},{text(each)})" for each in texts)


def listed(cell: str, cells: str) -> str:
    return f"SUMPRODUCT(--EXACT({cells},{cell}))>0"


def first(cases: Iterable[tuple[str, str]], otherwise: str) -> str:
    for test, value in reversed(list(cases)):
        otherwise = f"IF({test},{value},{otherwise})"
    return otherwise


def spaced(cell: str) -> str:
    """With each kind of blank as a plain space."""
    return replaced(cell, dict.fromkeys(labels.BLANKS.replace(" ", ""), " "))


def replaced(cell: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        cell = f"SUBSTITUTE({cell},{text(old)},{text(new)})"
    return cell


def depth(formula: str) -> int:
    """How deeply its brackets nest."""
    brackets = re.findall(r"[()]", re.sub(r'"[^"]*"', "", formula))
    return max(accumulate(1 if bracket == "(" else -1 for bracket in brackets), default=0)
